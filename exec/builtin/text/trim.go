package text

import (
	"slices"
	"strings"

	"github.com/gosql/gosql/catalyst/expr"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/exec/function"
)

func trimFunctions() []function.Def {
	return []function.Def{
		trimFunction("trim", "both ends", "BOTH", "a-b", true, true),
		trimFunction("ltrim", "the start", "LEADING", "a-b-+", true, false),
		trimFunction("rtrim", "the end", "TRAILING", "+-a-b", false, true),
		{
			Name: "btrim", Usage: "btrim(str[, characters])",
			Doc:      "Drops any of the characters, or spaces, from both ends of str.",
			Examples: function.Shows("btrim('+-a-b-+', '-+')", "a-b"),
			Bind: func(b *function.Binder) (expr.Expr, error) {
				b.Arity(1, 2)
				slices.Reverse(b.Args)
				return b.Apply("trim", b.Args...), nil
			},
		},
	}
}

func trimFunction(name, where, keyword, want string, leading, trailing bool) function.Def {
	return function.Def{
		Name: name, Usage: name + "([characters, ]str)", Infallible: true,
		Doc:      "Drops any of the characters, or spaces, from " + where + " of str. Also written trim(" + keyword + " characters FROM str).",
		Examples: function.Shows(name+"('-+', '+-a-b-+')", want),
		Bind: func(b *function.Binder) (expr.Expr, error) {
			slices.Reverse(b.Args)
			return signature(types.String, 1, types.String, types.String)(b)
		},
		Compile: cutting(func(text string, r row) (from, to int) {
			characters := r.textOr(1, " ")
			if trailing {
				text = strings.TrimRight(text, characters)
			}
			if leading {
				from = len(text) - len(strings.TrimLeft(text, characters))
			}
			return from, len(text)
		}),
	}
}
