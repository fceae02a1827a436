package javaregex

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"
)

// A set is characters as ranges. After tidy, they are in order and apart.
type set []span

type span struct{ lo, hi rune }

// ranges returns the set whose ranges are each two characters of pairs.
func ranges(pairs string) set {
	var s set
	for pair := range slices.Chunk([]rune(pairs), 2) {
		s = append(s, span{pair[0], pair[1]})
	}
	return s
}

func tables(list ...*unicode.RangeTable) set {
	var s set
	add := func(lo, hi, stride rune) {
		for ; stride > 1 && lo < hi; lo += stride {
			s = append(s, span{lo, lo})
		}
		s = append(s, span{lo, hi})
	}
	for _, table := range list {
		for _, r := range table.R16 {
			add(rune(r.Lo), rune(r.Hi), rune(r.Stride))
		}
		for _, r := range table.R32 {
			add(rune(r.Lo), rune(r.Hi), rune(r.Stride))
		}
	}
	return s
}

func (s set) tidy() set {
	slices.SortFunc(s, func(a, b span) int { return cmp.Compare(a.lo, b.lo) })
	merged := s[:0]
	for _, next := range s {
		if last := len(merged) - 1; last >= 0 && next.lo <= merged[last].hi+1 {
			merged[last].hi = max(merged[last].hi, next.hi)
		} else {
			merged = append(merged, next)
		}
	}
	return merged
}

func (s set) complement() set {
	var others set
	var next rune
	for _, r := range s.tidy() {
		if r.lo > next {
			others = append(others, span{next, r.lo - 1})
		}
		next = r.hi + 1
	}
	if next <= unicode.MaxRune {
		others = append(others, span{next, unicode.MaxRune})
	}
	return others
}

func (s set) intersect(other set) set {
	return append(s.complement(), other.complement()...).complement()
}

// folded adds the other cases of the characters, up to limit.
func (s set) folded(limit rune) set {
	for _, r := range s {
		for c := r.lo; c <= min(r.hi, limit); c++ {
			for other := unicode.SimpleFold(c); other != c; other = unicode.SimpleFold(other) {
				if other <= limit {
					s = append(s, span{other, other})
				}
			}
		}
	}
	return s
}

// String spells the set so that both Go and regexp2 read it.
func (s set) String() string {
	s = slices.Clone(s).tidy()
	switch {
	case len(s) == 0:
		return `[^\x{0}-\x{10ffff}]`
	case len(s) == 1 && s[0].lo == s[0].hi:
		return fmt.Sprintf(`\x{%x}`, s[0].lo)
	}
	text := []byte{'['}
	for _, r := range s {
		text = fmt.Appendf(text, `\x{%x}-\x{%x}`, r.lo, r.hi)
	}
	return string(append(text, ']'))
}

const lineEnds = "\n\n\r\r\u0085\u0085\u2028\u2029"

// shorthand returns the set of \d, \w, \s, \h or \v, given the letter, or nil.
func shorthand(letter rune, wide bool) set {
	switch {
	case letter == 'd' && wide:
		return tables(unicode.Nd)
	case letter == 'd':
		return ranges("09")
	case letter == 'w' && wide:
		return append(property("IsAlphabetic"), tables(unicode.M, unicode.Nd, unicode.Pc, unicode.Join_Control)...)
	case letter == 'w':
		return ranges("09AZ__az")
	case letter == 's' && wide:
		return tables(unicode.White_Space)
	case letter == 's':
		return ranges("\t\r  ")
	case letter == 'h':
		return ranges("\t\t  \u00a0\u00a0\u1680\u1680\u180e\u180e\u2000\u200a\u202f\u202f\u205f\u205f\u3000\u3000")
	case letter == 'v':
		return ranges("\v\f" + lineEnds)
	}
	return nil
}

// posix returns the ASCII class with the given name, or nil.
func posix(name string) set {
	return ranges(map[string]string{
		"Lower": "az", "Upper": "AZ", "ASCII": "\x00\x7f", "Alpha": "azAZ", "Digit": "09", "Alnum": "azAZ09",
		"Punct": "!/:@[`{~", "Graph": "!~", "Print": " ~", "Blank": "\t\t  ", "Cntrl": "\x00\x1f\x7f\x7f",
		"XDigit": "09afAF", "Space": "\t\r  ",
	}[name])
}

// property returns the set of a Unicode category, script or binary property, or nil.
func property(name string) set {
	key, value, keyed := strings.Cut(name, "=")
	if !keyed {
		value, keyed = strings.CutPrefix(name, "Is")
	} else if !slices.Contains([]string{"sc", "script", "gc", "general_category"}, strings.ToLower(key)) {
		return nil
	}
	if table := unicode.Categories[value]; table != nil {
		return tables(table)
	}
	if !keyed {
		return nil
	}
	switch strings.ToLower(value) {
	case "alphabetic":
		return tables(unicode.L, unicode.Nl, unicode.Other_Alphabetic)
	case "letter":
		return tables(unicode.L)
	case "digit":
		return tables(unicode.Nd)
	case "lowercase":
		return tables(unicode.Ll, unicode.Other_Lowercase)
	case "uppercase":
		return tables(unicode.Lu, unicode.Other_Uppercase)
	case "punctuation":
		return tables(unicode.P)
	case "control":
		return tables(unicode.Cc)
	case "white_space", "whitespace":
		return tables(unicode.White_Space)
	case "ideographic":
		return tables(unicode.Ideographic)
	}
	for script, table := range unicode.Scripts {
		if strings.EqualFold(script, value) {
			return tables(table)
		}
	}
	return nil
}
