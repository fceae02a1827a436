package text

import (
	"unicode"
	"unicode/utf8"

	"github.com/gosql/gosql/catalyst/expr"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/exec/function"
)

func maskFunctions() []function.Def {
	keywords := []function.Keyword{
		{Name: "str"}, {Name: "upperChar", Default: expr.Text("X")}, {Name: "lowerChar", Default: expr.Text("x")},
		{Name: "digitChar", Default: expr.Text("n")}, {Name: "otherChar", Default: expr.Null(types.String)},
	}
	return []function.Def{{
		Name: "mask", Usage: "mask(str[, upperChar[, lowerChar[, digitChar[, otherChar]]]])", HandlesNulls: true, Infallible: true,
		Doc: "Hides the capitals, small letters, digits and other characters of str behind a constant character for each kind, " +
			"by default X, x, n and NULL. NULL leaves that kind as it is.",
		Examples: function.Shows("mask('Box 42-b', digitChar => '#')", "Xxx ##-x"),
		Keywords: keywords,
		Bind: func(b *function.Binder) (expr.Expr, error) {
			b.Arity(1, len(keywords))
			for _, missing := range keywords[len(b.Args):] {
				b.Args = append(b.Args, missing.Default)
			}
			for i := range b.Args {
				if kind := b.Type(i).Kind; kind != types.KindString && kind != types.KindNull {
					b.Mismatch(i, "STRING")
				}
				b.Cast(i, types.String)
			}
			for i := 1; i < len(b.Args); i++ {
				if cover := b.Constant(i); !cover.Null && inChars.count(cover.Text) != 1 {
					b.Fail("DATATYPE_MISMATCH.INPUT_SIZE_NOT_ONE", "%s must be one character", keywords[i].Name)
				}
			}
			return b.Call(types.String), nil
		},
		Compile: building(mask),
	}}
}

func mask(dst []byte, r row) ([]byte, error) {
	if r.isNull(0) {
		return nil, errNull
	}
	for _, c := range r.text(0) {
		cover := 4
		switch {
		case unicode.IsUpper(c):
			cover = 1
		case unicode.IsLower(c):
			cover = 2
		case unicode.IsDigit(c):
			cover = 3
		}
		if r.isNull(cover) {
			dst = utf8.AppendRune(dst, c)
		} else {
			dst = append(dst, r.bytes(cover)...)
		}
	}
	return dst, nil
}
