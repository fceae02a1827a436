package pgfunction

import (
	"cmp"
	"fmt"
	"regexp"
	"regexp/syntax"
	"strings"
	"sync"
	"unicode"
)

func isWordRune(r rune) bool {
	return r == '_' || unicode.IsLetter(r) || r >= 0 && unicode.In(r, unicode.Nd, unicode.Nl, unicode.Other_Alphabetic)
}

// classes has what Go needs within brackets for each class that it takes to be of ASCII alone.
var classes = sync.OnceValue(func() map[string]string {
	const (
		space   = `\t-\r \x{1680}\x{2000}-\x{2006}\x{2008}-\x{200A}\x{2028}\x{2029}\x{205F}\x{3000}`
		visible = `\pL\pM\pN\pP\pS`
	)
	var marks []rune
	for r := range rune(unicode.MaxRune/8 + 1) { // the first planes hold them all
		if unicode.Is(unicode.Other_Alphabetic, r) {
			marks = append(marks, r)
		}
	}
	alpha := `\pL\p{Nl}` + string(marks)
	word := alpha + `\p{Nd}_`
	return map[string]string{
		`\w`: word, `\W`: complement(word), `\s`: space, `\S`: complement(space), "[:word:]": word, "[:space:]": space,
		"[:alpha:]": alpha, "[:alnum:]": alpha + `\p{Nd}`, "[:upper:]": `\p{Lu}`, "[:lower:]": `\p{Ll}`,
		"[:punct:]": `\pP\pS\p{No}`, "[:graph:]": visible, "[:print:]": visible + `\p{Zs}`,
	}
})

// complement lists the ranges that members leaves out.
func complement(members string) string {
	class, _ := syntax.Parse("[^"+members+"]", syntax.Perl) // they are all valid
	var out strings.Builder
	for i := 0; i < len(class.Rune); i += 2 {
		fmt.Fprintf(&out, `\x{%x}-\x{%x}`, class.Rune[i], class.Rune[i+1])
	}
	return out.String()
}

// token matches the next unit of a pattern.
var token = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(?s:\\x[[:xdigit:]]+|\\u[[:xdigit:]]{4}|\\U[[:xdigit:]]{8}|\[\[:[<>]:]]|\[:[a-z]+:]|\\?.)`)
})

// translatePattern respells the escapes and classes that Go reads otherwise. With byLine, [^x] matches no line break.
func translatePattern(pattern string, byLine bool) string {
	anywhere := map[string]string{`\b`: `\x08`, `\B`: `\\`}
	boundaries := map[string]string{`\y`: "y", `\Y`: "Y", `\m`: "m", `\M`: "M", "[[:<:]]": "m", "[[:>:]]": "M"}
	var out strings.Builder
	classStart, negated := -1, false
	for i := 0; i < len(pattern); {
		read := token().FindString(pattern[i:])
		inClass := classStart >= 0
		written := cmp.Or(anywhere[read], read)
		switch {
		case len(read) > 2 && read[0] == '\\' && strings.IndexByte("xuU", read[1]) >= 0:
			written = `\x{` + read[2:] + "}"
		case inClass && len(read) > 1:
			written = cmp.Or(classes()[read], written)
		case inClass && read == "]" && i > classStart:
			classStart = -1
		case inClass:
		case read == "[":
			negated = strings.HasPrefix(pattern[i:], "[^")
			classStart = i + 1
			if negated {
				classStart++
			}
		case boundaries[read] != "":
			written = "(?P<" + boundaryGroup + boundaries[read] + ">)"
		case read == `\Z`:
			written = `\z`
		case read[0] == '\\' && classes()[read] != "":
			written = "[" + classes()[read] + "]"
		}
		if byLine && negated && i == classStart {
			// The line break goes first, so what is special only there must be escaped.
			if read == "]" || read == "-" {
				written = `\` + read
			}
			written = `\n` + written
		}
		out.WriteString(written)
		i += len(read)
	}
	return out.String()
}
