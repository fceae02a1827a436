package functions

import (
	"fmt"
	"strings"
	"sync"

	"github.com/gosql/gosql/catalyst/expr"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/exec/function"
	"github.com/gosql/gosql/internal/javaregex"
	"github.com/gosql/gosql/internal/sqlerr"
)

func regexps() []function.Def {
	position := fallible(computed("match position", "sulll", types.BigInt, nil))
	position.Compile = func(site *function.Site) (function.Kernel, error) {
		compile := function.Remembered(javaregex.Compile)
		return eachRow(func(r *row) {
			var re *javaregex.Regexp
			if re, r.err = compile(r.text(1)); r.err == nil {
				matchPosition(r, re)
			}
		})(site)
	}
	return []function.Def{
		position,
		fallible(computed("java pattern", "u", types.String, javaPattern)),
		fallible(computed("without sharp s", "uu", types.String, refuseSharpS)),
		define("rlike", "uu|u", func(b binder, x []expr.Expr) expr.Expr { return b.Apply("rlike", b.search(x[0], x[1], tail(x, 2))...) }),
		define("regexp_like", "uu|u", func(b binder, x []expr.Expr) expr.Expr { return b.number(b.own("rlike", x...)) }),
		define("regexp_substr", "su|llu", func(b binder, x []expr.Expr) expr.Expr {
			search := b.search(x[0], b.startingAt(x[1], tail(x, 2)), tail(x, 4))
			if len(x) > 3 {
				return b.Apply("try_element_at", b.Apply("regexp_extract_all", search[0], search[1], integer(0)), b.convert(b.own("greatest", x[3], integer(1)), 'i'))
			}
			return b.onceEach(search, nil, func(x []expr.Expr) expr.Expr {
				return expr.If(b.Apply("rlike", x...), b.Apply("regexp_extract", x[0], x[1], integer(0)), expr.Null(types.String))
			})
		}),
		define("regexp_instr", "su|lllu", func(b binder, x []expr.Expr) expr.Expr {
			options := []expr.Expr{bigint(1), bigint(1), bigint(0)}
			copy(options, x[2:])
			return b.own("match position", append(b.search(x[0], x[1], tail(x, 5)), options...)...)
		}),
		define("regexp_replace", "sus|llu", func(b binder, x []expr.Expr) expr.Expr {
			if len(x) > 4 {
				if occurrence := b.required(x[4], "an occurrence"); occurrence.Null || occurrence.Int != 0 {
					b.refuse("an occurrence other than 0")
				}
			}
			search := b.search(x[0], b.startingAt(x[1], tail(x, 3)), tail(x, 5))
			return b.Once(search[0], func(text expr.Expr) expr.Expr {
				// MySQL puts nothing in empty text.
				return b.Apply("regexp_replace", text, search[1], b.own("repeat", x[2], b.Apply("!=", text, expr.Text(""))))
			})
		}),
	}
}

// tail returns the optional arguments from index i on.
func tail(x []expr.Expr, i int) []expr.Expr {
	return x[min(i, len(x)):]
}

// startingAt keeps a pattern from matching before a position, if one is given. It still sees the text there.
func (b binder) startingAt(pattern expr.Expr, position []expr.Expr) expr.Expr {
	if len(position) == 0 {
		return pattern
	}
	switch from := b.required(position[0], "a position"); {
	case from.Null:
		return expr.Null(types.String)
	case from.Int < 1:
		b.Fail("INVALID_PARAMETER_VALUE", "the position must be 1 or more, but is %d", from.Int)
	case from.Int > 1:
		return b.Apply("concat", expr.Text(fmt.Sprintf("(?<=(?s:.{%d}))(?:", from.Int-1)), pattern, expr.Text(")"))
	}
	return pattern
}

// search returns a text and a pattern as the built-in functions take them, given perhaps a match type.
func (b binder) search(text, pattern expr.Expr, matchType []expr.Expr) []expr.Expr {
	if len(matchType) > 0 {
		pattern = b.Apply("concat", b.flags(matchType[0]), pattern)
	}
	pattern = b.folded(b.own("java pattern", pattern))
	if known, ok := b.constant(pattern); !ok || strings.Contains(known.Text, "(?i") {
		text = b.own("without sharp s", text, pattern)
	}
	return []expr.Expr{text, pattern}
}

func (b binder) flags(matchType expr.Expr) expr.Expr {
	letters := b.required(matchType, "a match type")
	if letters.Null {
		return expr.Null(types.String)
	}
	var flags strings.Builder
	for _, c := range letters.Text {
		at := strings.IndexRune("cimnu", c)
		if at < 0 {
			b.Fail("INVALID_PARAMETER_VALUE", "%q is not a match type; those are c, i, m, n and u", c)
		}
		flags.WriteString([]string{"(?-i)", "(?i)", "(?m)", "(?s)", "(?d)"}[at])
	}
	return expr.Text(flags.String())
}

// refuseSharpS passes on a text, unless a pattern that ignores case may take ß for ss, as only MySQL's does.
func refuseSharpS(r *row) {
	text, pattern := r.text(0), r.text(1)
	r.setText(text)
	meets := func(x, y string) bool { return strings.Contains(x, "ß") && strings.Contains(strings.ToLower(y), "ss") }
	if strings.Contains(pattern, "(?i") && (meets(text, pattern) || meets(pattern, text)) {
		r.err = sqlerr.New(sqlerr.Unsupported, "a regular expression cannot match ß with ss, as in %q", text).WithHint("Use REPLACE(text, 'ß', 'ss').")
	}
}

// matchPosition takes a text, its pattern, where to start, which match to find, and 1 for the end of that.
func matchPosition(r *row, re *javaregex.Regexp) {
	from, toEnd := r.long(2), r.long(4)
	if from < 1 || toEnd != 0 && toEnd != 1 {
		r.err = sqlerr.New("INVALID_PARAMETER_VALUE", "REGEXP_INSTR needs a position of 1 or more and an option of 0 or 1, not %d and %d", from, toEnd)
		return
	}
	text := r.text(0)[offsetOf(r.text(0), from-1):]
	re.Reset(text)
	r.setLong(0)
	for range max(r.long(3), 1) {
		var found bool
		if found, r.err = re.Next(); !found {
			return
		}
	}
	start, end := re.Group(0)
	r.setLong(from + length(text[:[...]int{start, end}[toEnd]]))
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
