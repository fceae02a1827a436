package functions

import (
	"slices"
	"strings"
	"sync"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/gosql/gosql/catalyst/expr"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/exec/function"
	"github.com/gosql/gosql/internal/sqlerr"
)

func patterns() []function.Def {
	return []function.Def{
		define("like", "aau", bindLike("like")),
		define("ilike", "aau", bindLike("ilike")),
		computed("like pattern", "uu", types.String, likePattern),
		fallible(computed("java pattern", "u", types.String, javaPattern)),
		computed("byte letters", "b", types.String, byteLetters),
		computed("character position", "ul", types.BigInt, characterPosition),
		define("rlike", "uu", func(b binder, x []expr.Expr) expr.Expr { return b.Apply("rlike", x[0], b.regexp(x[1])) }),
		define("regexp_like", "uu|u", bindRegexpLike),
		define("regexp_substr", "su", func(b binder, x []expr.Expr) expr.Expr {
			return b.onceEach([]expr.Expr{x[0], b.regexp(x[1])}, nil, func(x []expr.Expr) expr.Expr {
				return expr.If(b.Apply("rlike", x...), b.Apply("regexp_extract", x[0], x[1], integer(0)), expr.Null(types.String))
			})
		}),
		define("regexp_instr", "su", func(b binder, x []expr.Expr) expr.Expr {
			return b.Once(x[0], func(text expr.Expr) expr.Expr {
				return b.own("character position", text, b.Apply("regexp_instr", text, b.regexp(x[1])))
			})
		}),
		define("regexp_replace", "sus|i", func(b binder, x []expr.Expr) expr.Expr {
			x[1] = b.regexp(x[1])
			return b.Apply("regexp_replace", x...)
		}),
	}
}

// folded returns the value of e if it is a constant, so that a pattern is compiled just once.
func (b binder) folded(e expr.Expr) expr.Expr {
	if value, ok := b.constant(e); ok {
		return expr.Constant(value)
	}
	return e
}

func bindLike(builtIn string) binding {
	return func(b binder, x []expr.Expr) expr.Expr {
		if slices.ContainsFunc(x, isBinaryString) {
			x[0], x[1] = b.own("byte letters", x[0]), b.own("byte letters", x[1])
		}
		return b.Apply(builtIn, b.text(x[0]), b.folded(b.own("like pattern", x[1], x[2])))
	}
}

// byteLetters makes a character of each byte, so that _ matches one byte of a binary string.
func byteLetters(r *row) {
	out := r.scratch[:0]
	for _, c := range r.args[0].Bytes(r.i) {
		out = utf8.AppendRune(out, rune(c))
	}
	r.setBuilt(out)
}

// characterPosition converts a position that counts the UTF-16 units of a string, as Java does.
func characterPosition(r *row) {
	position, passed := r.long(1), int64(0)
	for _, c := range r.text(0) {
		if passed++; passed < position {
			position -= int64(utf16.RuneLen(c) - 1)
		}
	}
	r.setLong(position)
}

// likePattern respells a pattern for the built-in LIKE. In MySQL an escape may stand before any
// character, and at the end it is itself.
func likePattern(r *row) {
	pattern := r.text(0)
	escape := r.text(1)
	out := r.scratch[:0]
	for i := 0; i < len(pattern); i++ {
		escaped := pattern[i:i+1] == escape && i+1 < len(pattern) && escape != "%"
		if escaped {
			i++
		}
		if c := pattern[i]; c == '\\' || escaped && (c == '%' || c == '_') {
			out = append(out, '\\')
		}
		out = append(out, pattern[i])
	}
	r.setBuilt(out)
}

func (b binder) regexp(pattern expr.Expr) expr.Expr {
	return b.folded(b.own("java pattern", pattern))
}

// posixClasses respells the classes that Java's patterns lack. Any other escape stays whole.
var posixClasses = sync.OnceValue(func() *strings.Replacer {
	return strings.NewReplacer(`\\`, `\\`, `\[`, `\[`,
		"[:alpha:]", `\p{L}`, "[:alnum:]", `\p{L}\p{Nd}`, "[:digit:]", `\p{Nd}`, "[:upper:]", `\p{Lu}`, "[:lower:]", `\p{Ll}`,
		"[:space:]", `\s`, "[:blank:]", `\p{Zs}\t`, "[:cntrl:]", `\p{Cc}`, "[:punct:]", `\p{P}`, "[:xdigit:]", "0-9a-fA-F",
		"[:word:]", `\w`, "[:ascii:]", `\x00-\x7F`,
		"[:graph:]", `\p{L}\p{M}\p{N}\p{P}\p{S}`, "[:print:]", `\p{L}\p{M}\p{N}\p{P}\p{S}\p{Zs}`,
		"[[:<:]]", `\b(?=\w)`, "[[:>:]]", `\b(?<=\w)`)
})

// javaPattern respells a regular expression for the built-in functions, which read Java's. There \w,
// its kin and (?i) know only ASCII unless told otherwise.
func javaPattern(r *row) {
	for _, unknown := range [...]string{"[:^", "]--["} {
		if strings.Contains(r.text(0), unknown) {
			r.err = sqlerr.New(sqlerr.Unsupported, "%s in a regular expression is not supported in the MySQL dialect", unknown)
		}
	}
	pattern := posixClasses().Replace(r.text(0))
	out := r.scratch[:0]
	for _, needsUnicode := range [...]string{`\w`, `\W`, `\d`, `\D`, `\s`, `\S`, `\b`, `\B`, `\p`, `\P`, "(?"} {
		if strings.Contains(pattern, needsUnicode) {
			out = append(out, "(?U)"...)
			break
		}
	}
	r.setBuilt(append(out, pattern...))
}

func bindRegexpLike(b binder, x []expr.Expr) expr.Expr {
	pattern := x[1]
	if len(x) == 3 {
		matchType := b.required(x[2], "a match type")
		if matchType.Null {
			return expr.Null(types.Int)
		}
		var flags strings.Builder
		for _, c := range matchType.Text {
			at := strings.IndexRune("cimnu", c)
			if at < 0 {
				b.Fail("INVALID_PARAMETER_VALUE", "%q is not a match type; those are c, i, m, n and u", c)
			}
			flags.WriteString([]string{"(?-i)", "(?i)", "(?m)", "(?s)", "(?d)"}[at])
		}
		pattern = b.Apply("concat", expr.Text(flags.String()), pattern)
	}
	return b.number(b.Apply("rlike", x[0], b.regexp(pattern)))
}
