package functions

import (
	"slices"
	"unicode/utf8"

	"github.com/gosql/gosql/catalyst/expr"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/exec/function"
)

func patterns() []function.Def {
	return []function.Def{
		define("like", "aau", bindLike("like")),
		define("ilike", "aau", bindLike("ilike")),
		computed("like pattern", "uu", types.String, likePattern),
		computed("byte letters", "b", types.String, byteLetters),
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
