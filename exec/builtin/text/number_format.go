package text

import (
	"bytes"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/gosql/gosql/internal/decimal"
	"github.com/gosql/gosql/internal/sqlerr"
)

// A numberFormat is a format of to_number and to_char.
type numberFormat struct {
	text string
	// tokens has a byte for each part of the format: one of ",.$S", M for MI, < and > for PR, and for a digit
	// 0 if it must be there, or else 9.
	tokens string
	// whole and scale count the digits before the point and after it.
	whole, scale int
}

var numberFormatShape = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^[MS]?\$?[09,]*\.?[09,]*\$?[MS>]?$`)
})

func parseNumberFormat(text string) (*numberFormat, error) {
	tokens := strings.NewReplacer("MI", "M", "PR", ">", "G", ",", "D", ".", "M", "?", ">", "?").Replace(strings.ToUpper(text))
	if subclass, problem := numberFormatProblem(tokens); problem != "" {
		return nil, sqlerr.New("INVALID_FORMAT."+subclass, "the number format %q %s", text, problem)
	}
	f := &numberFormat{text: text}
	marked := []byte(tokens)
	point := strings.IndexByte(tokens+".", '.')
	for i, c := range marked {
		switch {
		case !isDigit(c):
		case i > point:
			f.scale++
		default:
			f.whole++
			if i > 0 && isDigit(marked[i-1]) {
				marked[i] = marked[i-1] // the first digit of a group speaks for it
			}
		}
	}
	f.tokens = string(marked)
	if strings.HasSuffix(tokens, ">") {
		f.tokens = "<" + f.tokens
	}
	return f, nil
}

func numberFormatProblem(tokens string) (subclass sqlerr.Class, problem string) {
	dollar := strings.IndexByte(tokens, '$')
	whole, fraction, _ := strings.Cut(tokens, ".")
	repeated := func(token string) bool { return strings.Count(tokens, token) > 1 }
	switch digits := strings.Trim(whole, "MS$>"); {
	case tokens == "":
		return "EMPTY", "is empty"
	case !strings.ContainsAny(tokens, "09"):
		return "WRONG_NUM_DIGIT", "has no digit"
	case dollar > strings.IndexAny(tokens, "09"):
		return "CUR_MUST_BEFORE_DIGIT", "must have its $ before the digits"
	case dollar > len(whole):
		return "CUR_MUST_BEFORE_DEC", "must have its $ before the point"
	case strings.Contains(digits, ",,") || strings.Trim(digits, ",") != digits:
		return "CONT_THOUSANDS_SEPS", "must have digits on both sides of each separator"
	case strings.Contains(fraction, ","):
		return "THOUSANDS_SEPS_MUST_BEFORE_DEC", "has a separator after the point"
	case slices.ContainsFunc([]string{".", "S", "M", "$", ">"}, repeated):
		return "WRONG_NUM_TOKEN", "repeats a point, a sign or a $"
	case !numberFormatShape().MatchString(tokens):
		return "UNEXPECTED_TOKEN", "must have the form [MI|S] [$] [0|9|G|,]... [.|D] [0|9]... [PR|MI|S]"
	}
	return "", ""
}

// read returns the unscaled value of text.
func (f *numberFormat) read(text string) (decimal.Int128, bool) {
	var negative, opened, afterPoint bool
	accept := func(prefix string) (found bool) {
		text, found = strings.CutPrefix(text, prefix)
		return found
	}
	number := []byte{'0'}
	for tokens := f.tokens; tokens != ""; {
		size := 1
		switch tokens[0] {
		case '.':
			afterPoint = accept(".")
			number = append(number, '.')
		case '$':
			if !accept("$") {
				return decimal.Int128{}, false
			}
		case 'S', 'M':
			if tokens[0] == 'M' || !accept("+") {
				negative = negative != accept("-")
			}
		case '<':
			opened = accept("<")
		case '>':
			if opened != accept(">") {
				return decimal.Int128{}, false
			}
			negative = negative != opened
		default:
			size = len(tokens) - len(strings.TrimLeft(tokens, "09,"))
			rest := strings.TrimLeft(text, "0123456789, \t\n\r")
			digits := strings.Join(strings.Fields(text[:len(text)-len(rest)]), "")
			inFraction := bytes.IndexByte(number, '.') >= 0
			if !groupsFit(digits, tokens[:size], !inFraction) || inFraction && !afterPoint && digits != "" {
				return decimal.Int128{}, false
			}
			number = appendReplaced(number, digits, ",", "")
			text = rest
		}
		tokens = tokens[size:]
	}
	value, err := decimal.Parse(string(number), f.scale)
	if negative {
		value = value.Neg()
	}
	return value, err == nil && text == "" && bytes.ContainsAny(number[1:], "0123456789")
}

// groupsFit compares the groups of digits with those of the format, from the right.
func groupsFit(digits, format string, zerosRequired bool) bool {
	groups, wanted := strings.Split(digits, ","), strings.Split(format, ",")
	missing := len(wanted) - len(groups)
	for i, want := range wanted {
		size := 0
		if i >= missing {
			size = len(groups[i-missing])
		}
		if size > len(want) || size < len(want) && want[0] == '0' && zerosRequired {
			return false
		}
	}
	return missing >= 0
}

// A numberLine is a number being written. Signs stay next to the digits, and blanks go outside them.
type numberLine []byte

func (l numberLine) endsWith(choices string) bool {
	return len(l) > 0 && strings.IndexByte(choices, l[len(l)-1]) >= 0
}

func (l numberLine) blank() numberLine {
	return slices.Insert(l, len(bytes.TrimRight(l, "+-<")), ' ')
}

func (l numberLine) sign(c byte) numberLine {
	l = l.withoutLonePoint()
	return slices.Insert(l, len(bytes.TrimRight(l, " ")), c)
}

func (l numberLine) withoutLonePoint() numberLine {
	if at := bytes.IndexByte(l, '.'); at >= 0 && (at == len(l)-1 || l[at+1] == ' ') {
		l[at] = ' '
	}
	return l
}

func (f *numberFormat) write(n numeral) []byte {
	whole := strings.TrimLeft(n.whole, "0")
	fraction := strings.TrimRight(n.fraction, "0")
	digits := strings.Repeat("#", f.whole+f.scale)
	if len(whole) <= f.whole && len(fraction) <= f.scale {
		digits = strings.Repeat(" ", f.whole-len(whole)) + whole + fraction + strings.Repeat("0", f.scale-len(fraction))
	}
	var line numberLine
	for _, token := range []byte(f.tokens) {
		switch {
		case token == '9' && digits[0] == ' ':
			line = line.blank()
			digits = digits[1:]
		case token == '0' && digits[0] == ' ':
			line = append(line, '0')
			digits = digits[1:]
		case isDigit(token):
			line = append(line, digits[0])
			digits = digits[1:]
		case token == ',' && !line.endsWith("0123456789"):
			line = line.blank()
		case token == '.' && line.endsWith(" "):
			line = append(line[:len(line)-1], '0', '.')
		case (token == 'S' || token == 'M') && n.negative:
			line = line.sign('-')
		case token == 'S':
			line = line.sign('+')
		case token == 'M':
			line = append(line, ' ')
		case token == '>' && n.negative:
			line = line.sign('>')
		case token == '>':
			line = append(line, "  "...)
		case token != '<' || n.negative:
			line = append(line, token)
		}
	}
	return line.withoutLonePoint()
}
