package javaregex

import (
	"strconv"
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"
)

// class reads a class, after its opening bracket.
func (t *translator) class() set {
	t.enter()
	negated := t.accept("^")
	members := t.members(true)
	for t.accept("&&") {
		if other := t.members(false); other != nil {
			members = members.intersect(other)
		}
	}
	if !t.accept("]") {
		t.fail("a class is not closed")
	}
	t.depth--
	if negated {
		return members.complement()
	}
	return members
}

// members reads a class up to its end or an intersection. A bracket that comes first is a member.
func (t *translator) members(first bool) set {
	var members set
	for ; t.more() && (first || t.rest[0] != ']') && !strings.HasPrefix(t.rest, "&&"); first = false {
		if t.accept("[") {
			members = append(members, t.class()...).tidy()
			continue
		}
		member, single := t.member()
		if single && len(t.rest) > 1 && t.rest[1] != ']' && t.rest[1] != '[' && t.accept("-") {
			high, single := t.member()
			if !single || high[0].lo < member[0].lo {
				t.fail("a range of characters is out of order")
				return nil
			}
			member[0].hi = high[0].hi
		}
		members = append(members, t.cased(member)...)
	}
	return members
}

func (t *translator) member() (s set, single bool) {
	if t.accept(`\`) {
		return t.escapedSet()
	}
	c := t.next()
	return set{{c, c}}, true
}

// escapedSet reads, after a backslash, a named class or a single character.
func (t *translator) escapedSet() (s set, single bool) {
	c := t.next()
	s = shorthand(c|0x20, t.on("U"))
	if c == 'p' || c == 'P' {
		s = t.property()
	}
	switch {
	case s == nil:
		c = t.escapedChar(c)
		return set{{c, c}}, true
	case unicode.IsUpper(c):
		return t.cased(s).complement(), false
	}
	return s, false
}

func (t *translator) property() set {
	name := string(t.next())
	if name == "{" {
		name = t.until("}")
	}
	s := property(name)
	if s == nil && !t.on("U") {
		s = posix(name)
	}
	if s == nil {
		t.fail("the property %q is not supported", name)
	}
	return s
}

func (t *translator) escapedChar(c rune) rune {
	switch at := strings.IndexRune("tnrfae", c); {
	case at >= 0:
		return rune("\t\n\r\f\a\x1b"[at])
	case c == 'c':
		return t.next() ^ 0x40
	case c == '0':
		digits := min(len(t.rest)-len(strings.TrimLeft(t.rest, "01234567")), 3)
		if digits == 3 && t.rest[0] > '3' {
			digits = 2
		}
		return t.codePoint(t.take(digits), 8)
	case c == 'x' && t.accept("{"):
		return t.codePoint(t.until("}"), 16)
	case c == 'x':
		return t.codePoint(t.take(2), 16)
	case c == 'u':
		c = t.codePoint(t.take(4), 16)
		if utf16.IsSurrogate(c) && t.accept(`\u`) {
			c = utf16.DecodeRune(c, t.codePoint(t.take(4), 16))
		}
	case c < utf8.RuneSelf && (unicode.IsLetter(c) || unicode.IsDigit(c)):
		t.fail(`the escape \%c is not supported`, c)
	}
	return c
}

func (t *translator) take(n int) string {
	if n > len(t.rest) {
		t.fail("it ends too soon")
		return ""
	}
	text := t.rest[:n]
	t.rest = t.rest[n:]
	return text
}

func (t *translator) codePoint(digits string, base int) rune {
	c, err := strconv.ParseUint(digits, base, 31)
	if err != nil || c > unicode.MaxRune {
		t.fail("%q is not a code point", digits)
		return 0
	}
	return rune(c)
}
