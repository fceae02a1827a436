package javaregex

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Limits on a pattern.
const (
	maxNesting    = 200
	maxTranslated = 16 << 20
)

// A translator rewrites a Java pattern with its flags applied and its classes spelled out, in syntax that Go
// and regexp2 share. What Go lacks comes out in regexp2's syntax, which Go then refuses.
type translator struct {
	rest string
	// exact asks for the anchors that take look-around. The plain ones are right for most text.
	exact bool
	// flags has the letters of the flags that are on.
	flags  string
	depth  int
	out    []byte
	groups int
	names  map[string]int
	// lineAnchors is set if the plain translation is not right for text that has a line end.
	lineAnchors bool
	// wordAnchors is set if it is not right for text past ASCII.
	wordAnchors bool
	err         error
}

func translate(pattern string, exact bool) *translator {
	t := &translator{rest: expandQuotes(pattern), exact: exact, names: map[string]int{}}
	t.alternatives()
	if t.rest != "" {
		t.fail("a parenthesis closes no group")
	}
	return t
}

// expandQuotes replaces \Q...\E with escaped characters.
func expandQuotes(pattern string) string {
	var out []byte
	for {
		at := strings.IndexByte(pattern, '\\')
		if at < 0 || at == len(pattern)-1 {
			return string(out) + pattern
		}
		if pattern[at+1] != 'Q' {
			out = append(out, pattern[:at+2]...)
			pattern = pattern[at+2:]
			continue
		}
		out = append(out, pattern[:at]...)
		var quoted string
		quoted, pattern, _ = strings.Cut(pattern[at+2:], `\E`)
		for _, c := range quoted {
			out = fmt.Appendf(out, `\x{%x}`, c)
		}
	}
}

// fail records the first problem, and ends the reading.
func (t *translator) fail(format string, args ...any) {
	if t.err == nil {
		t.err = fmt.Errorf(format, args...)
	}
	t.rest = ""
}

func (t *translator) on(flag string) bool {
	return strings.Contains(t.flags, flag)
}

func (t *translator) accept(prefix string) (found bool) {
	t.rest, found = strings.CutPrefix(t.rest, prefix)
	return found
}

func (t *translator) next() rune {
	if t.rest == "" {
		t.fail("it ends too soon")
	}
	c, size := utf8.DecodeRuneInString(t.rest)
	t.rest = t.rest[size:]
	return c
}

func (t *translator) until(end string) string {
	text, rest, found := strings.Cut(t.rest, end)
	t.rest = rest
	if !found {
		t.fail("a %s is missing", end)
	}
	return text
}

func (t *translator) emit(text string) {
	t.out = append(t.out, text...)
	if len(t.out) > maxTranslated {
		t.fail("it is too large")
	}
}

// more skips any comments, and reports whether there is more to read.
func (t *translator) more() bool {
	for t.on("x") {
		t.rest = strings.TrimLeft(t.rest, " \t\n\v\f\r")
		if !t.accept("#") {
			break
		}
		_, t.rest, _ = strings.Cut(t.rest, "\n")
	}
	return t.rest != ""
}

func (t *translator) enter() {
	t.depth++
	if t.depth > maxNesting {
		t.fail("it nests more than %d deep", maxNesting)
	}
}

func (t *translator) alternatives() {
	for t.more() && t.rest[0] != ')' {
		if t.accept("|") {
			t.emit("|")
			continue
		}
		start := len(t.out)
		t.atom()
		if len(t.out) > start {
			t.quantifier(start)
		}
	}
}

func (t *translator) atom() {
	switch c := t.next(); c {
	case '(':
		t.group()
	case '[':
		t.emit(t.class().String())
	case '.':
		if t.on("s") {
			t.emit(set(nil).complement().String())
		} else {
			t.emit(t.lineEnds().complement().String())
		}
	case '^', '$':
		t.anchor(c, t.on("m"))
	case '\\':
		t.escape()
	case '*', '+', '?', '{':
		t.fail("%c has nothing to repeat", c)
	default:
		t.emit(t.cased(set{{c, c}}).String())
	}
}

func (t *translator) lineEnds() set {
	if t.on("d") {
		return ranges("\n\n")
	}
	return ranges(lineEnds)
}

func (t *translator) cased(s set) set {
	switch {
	case !t.on("i"):
		return s
	case t.on("u") || t.on("U"):
		return s.folded(unicode.MaxRune)
	}
	return s.folded(unicode.MaxASCII)
}

func (t *translator) anchor(c rune, multiline bool) {
	end := t.lineEnds().String()
	pair := `\r\n|`
	notInPair := `(?!(?<=\r)\n)`
	if t.on("d") {
		pair, notInPair = "", ""
	}
	t.lineAnchors = t.lineAnchors || multiline || c == '$'
	switch {
	case c == '^' && multiline: // never at the end, even of empty text
		t.emit(`(?:(?:\A|(?<=` + end + `))` + notInPair + `(?!\z))`)
	case c == '^':
		t.emit(`(?:\A)`)
	case !t.exact:
		t.emit(`(?:\z)`)
	case multiline:
		t.emit(`(?:` + notInPair + `(?=` + end + `|\z))`)
	default:
		t.emit(`(?:` + notInPair + `(?=(?:` + pair + end + `)?\z))`)
	}
}

func (t *translator) quantifier(start int) {
	if !t.more() || strings.IndexByte("*+?{", t.rest[0]) < 0 {
		return
	}
	quantifier := string(t.next())
	if quantifier == "{" {
		bounds := t.until("}")
		low, high, _ := strings.Cut(bounds, ",")
		least, err := strconv.ParseUint(low, 10, 31)
		most, highErr := strconv.ParseUint(cmp.Or(high, low), 10, 31)
		if err != nil || highErr != nil || most < least {
			t.fail("{%s} is not a count", bounds)
		}
		quantifier = fmt.Sprintf("{%d%s}", least, bounds[len(low):])
		if high != "" {
			quantifier = fmt.Sprintf("{%d,%d}", least, most)
		}
	}
	t.emit(quantifier)
	switch {
	case t.accept("?"):
		t.emit("?")
	case t.accept("+"):
		t.out = append(slices.Insert(t.out, start, '(', '?', '>'), ')')
	}
}

func (t *translator) group() {
	outer := t.flags
	kind := ""
	for _, special := range [...]string{"?:", "?=", "?!", "?>", "?<=", "?<!"} {
		if kind == "" && t.accept(special) {
			kind = special
		}
	}
	switch {
	case kind != "":
	case t.accept("?<"):
		name := t.until(">")
		if _, taken := t.names[name]; taken || name == "" {
			t.fail("the group name %q is empty or taken", name)
		}
		t.groups++
		t.names[name] = t.groups
	case t.accept("?"):
		if t.setFlags() == ')' {
			return
		}
		kind = "?:"
	default:
		t.groups++
	}
	t.enter()
	t.emit("(" + kind)
	t.alternatives()
	if !t.accept(")") {
		t.fail("a group is not closed")
	}
	t.emit(")")
	t.depth--
	t.flags = outer
}

// setFlags reads flags, and returns the ) or : after them.
func (t *translator) setFlags() rune {
	for enable := true; t.err == nil; {
		switch c := t.next(); {
		case c == ')' || c == ':':
			return c
		case c == '-':
			enable = false
		case strings.ContainsRune("idmsuxU", c):
			t.flags = strings.ReplaceAll(t.flags, string(c), "")
			if enable {
				t.flags += string(c)
			}
		default:
			t.fail("%c is not a flag", c)
		}
	}
	return ')'
}

// escape reads what follows a backslash outside a class.
func (t *translator) escape() {
	switch {
	case t.accept("A"):
		t.anchor('^', false)
	case t.accept("Z"):
		t.anchor('$', false)
	case t.accept("z"):
		t.emit(`(?:\z)`)
	case t.accept("b"):
		t.boundary(`\b`, `(?<=%[1]s)(?!%[1]s)|(?<!%[1]s)(?=%[1]s)`)
	case t.accept("B"):
		t.boundary(`\B`, `(?<=%[1]s)(?=%[1]s)|(?<!%[1]s)(?!%[1]s)`)
	case t.accept("R"):
		t.emit(`(?:\r\n|` + shorthand('v', false).String() + `)`)
	case t.accept("k<"):
		name := t.until(">")
		if t.names[name] == 0 {
			t.fail("there is no group named %q", name)
		}
		t.reference(t.names[name])
	case t.rest != "" && t.rest[0] >= '1' && t.rest[0] <= '9':
		group := int(t.next() - '0')
		for t.rest != "" && t.rest[0]-'0' <= 9 && group*10+int(t.rest[0]-'0') <= t.groups {
			group = group*10 + int(t.next()-'0')
		}
		t.reference(group)
	default:
		s, _ := t.escapedSet()
		t.emit(t.cased(s).String())
	}
}

func (t *translator) boundary(plain, lookAround string) {
	t.wordAnchors = true
	if t.exact {
		plain = fmt.Sprintf(lookAround, `[\p{L}\p{Nd}\p{Mn}_]`)
	}
	t.emit("(?:" + plain + ")")
}

func (t *translator) reference(group int) {
	flags := ""
	if t.on("i") {
		flags = "i"
	}
	t.emit(fmt.Sprintf(`(?%s:\k<%d>)`, flags, group))
}
