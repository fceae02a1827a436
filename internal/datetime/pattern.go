package datetime

import (
	"cmp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/gosql/gosql/internal/sqlerr"
)

// A Pattern is a compiled pattern of Java's DateTimeFormatter, as Spark restricts it, with English names.
// It is immutable.
type Pattern struct {
	steps []step
	// hasEra makes a year count within its era.
	hasEra bool
	// layout is a quicker way for most values, or nil.
	layout *layout
}

// A step is a run of one pattern letter, a bracket of an optional section or, if letter is 0, literal text.
type step struct {
	letter byte
	count  int
	text   string
	// reserved is how many digits a number leaves for the fixed-width numbers right after it.
	reserved int
}

// longestRun returns the most times that a pattern letter may repeat, or 0 for any other letter.
func longestRun(letter byte) int {
	switch letter {
	case 'a', 'F':
		return 1
	case 'd', 'H', 'h', 'k', 'K', 'm', 's', 'V':
		return 2
	case 'D':
		return 3
	case 'G', 'M', 'L', 'E', 'Q', 'q', 'z', 'O':
		return 4
	case 'X', 'x', 'Z':
		return 5
	case 'y':
		return 6
	case 'S':
		return 9
	}
	return 0
}

// The classes of the error in a pattern that means nothing, and in one that only Spark 2 took.
const (
	InvalidPattern  = "INVALID_DATETIME_PATTERN.WITH_SUGGESTION"
	OutdatedPattern = "INCONSISTENT_BEHAVIOR_CROSS_VERSION.DATETIME_PATTERN_RECOGNITION"
)

// maxOptionals is how deep optional sections may nest.
const maxOptionals = 100

// problem returns the class of the error in a run of letters, or "".
func (s step) problem(parsing bool) sqlerr.Class {
	among := func(letters string) bool { return strings.IndexByte(letters, s.letter) >= 0 }
	switch {
	case among("ABnNp"), parsing && among("Qq"):
		return "INVALID_DATETIME_PATTERN.ILLEGAL_CHARACTER"
	case among("ec"):
		return "INCONSISTENT_BEHAVIOR_CROSS_VERSION.DATETIME_WEEK_BASED_PATTERN"
	case among("YWwu"), parsing && among("EF"):
		return OutdatedPattern
	case among("Qq") && s.count > 4:
		return "INVALID_DATETIME_PATTERN.LENGTH"
	case s.count > longestRun(s.letter) && among("aFdHhkKmsDGMLEzZyS"):
		return OutdatedPattern
	case s.count > longestRun(s.letter), s.letter == 'V' && s.count == 1, s.letter == 'O' && s.count != 1 && s.count != 4:
		return InvalidPattern
	}
	return ""
}

// FormatPattern compiles a pattern for [Pattern.Append].
func FormatPattern(text string) (*Pattern, error) {
	return compilePattern(text, false)
}

// ParsePattern compiles a pattern for [Pattern.Parse], which takes no weekday and no quarter.
func ParsePattern(text string) (*Pattern, error) {
	return compilePattern(text, true)
}

func compilePattern(text string, parsing bool) (*Pattern, error) {
	refuse := func(class sqlerr.Class, part string) (*Pattern, error) {
		return nil, sqlerr.New(class, "the datetime pattern %q cannot have %q", text, part).
			WithHint("a pattern looks like yyyy-MM-dd'T'HH:mm:ss.SSSXXX, with literal letters between single quotes")
	}
	p, depth := new(Pattern), 0
	for rest := text; rest != ""; {
		c, size := rest[0], 1
		switch {
		case c|0x20-'a' < 26:
			size = len(rest) - len(strings.TrimLeft(rest, rest[:1]))
			s := step{letter: c, count: size}
			if class := s.problem(parsing); class != "" {
				return refuse(class, rest[:size])
			}
			p.steps = append(p.steps, s)
			p.hasEra = p.hasEra || c == 'G'
		case c == '\'':
			size = quotedSize(rest)
			if size == 0 {
				return refuse(InvalidPattern, rest)
			}
			p.addLiteral(cmp.Or(strings.ReplaceAll(rest[1:size-1], "''", "'"), "'"))
		case c == '[' && depth < maxOptionals:
			p.steps = append(p.steps, step{letter: c})
			depth++
		case c == ']' && depth > 0:
			p.steps = append(p.steps, step{letter: c})
			depth--
		case strings.IndexByte("[]{}#", c) >= 0:
			return refuse(OutdatedPattern, rest[:1])
		default:
			p.addLiteral(rest[:1])
		}
		rest = rest[size:]
	}
	p.reserveDigits()
	p.layout = layoutOf(p.steps)
	return p, nil
}

// quotedSize returns the length of the quoted text that pattern starts with, or 0 if it does not end.
func quotedSize(pattern string) int {
	for at := 1; at < len(pattern); at++ {
		if strings.HasPrefix(pattern[at:], "''") {
			at++
		} else if pattern[at] == '\'' {
			return at + 1
		}
	}
	return 0
}

func (p *Pattern) addLiteral(text string) {
	const longest = 64 // keeps the joining linear
	if last := len(p.steps) - 1; last >= 0 && p.steps[last].letter == 0 && (len(p.steps[last].text) < longest || !utf8.RuneStart(text[0])) {
		p.steps[last].text += text
		return
	}
	p.steps = append(p.steps, step{text: text})
}

// digits returns how many digits a step reads, or zeros if it is no number.
func (s *step) digits() (least, most int) {
	const unlimited = 18
	switch s.letter {
	case 'S':
		return 1, s.count
	case 'y':
		if s.count != 2 {
			return s.count, unlimited
		}
	case 'D':
		if s.count > 1 {
			return s.count, 3
		}
	case 'M', 'L':
		if s.count > 2 {
			return 0, 0
		}
	case 'd', 'H', 'h', 'k', 'K', 'm', 's':
	default:
		return 0, 0
	}
	if s.count == 1 {
		return 1, unlimited
	}
	return 2, 2
}

func (p *Pattern) reserveDigits() {
	following := 0
	for i := range slices.Backward(p.steps) {
		p.steps[i].reserved = following
		if least, most := p.steps[i].digits(); least == most && least > 0 {
			following += least
		} else {
			following = 0
		}
	}
}
