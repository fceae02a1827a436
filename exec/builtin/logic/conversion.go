package logic

import (
	"github.com/gosql/gosql/catalyst/expr"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/exec/function"
)

func conversions() []function.Def {
	return []function.Def{
		conversion(types.Boolean, "'yes'", "true"),
		conversion(types.TinyInt, "'-8'", "-8"),
		conversion(types.SmallInt, "300.9", "300"),
		conversion(types.Int, "' 42 '", "42"),
		conversion(types.BigInt, "3e9", "3000000000"),
		conversion(types.Decimal(10, 0), "2.5", "3"),
		conversion(types.Float, "'0.25'", "0.25"),
		conversion(types.Double, "12345678", "1.2345678E7"),
		conversion(types.String, "array(1, NULL)", "[1, null]"),
		conversion(types.Binary, "'bytes'", "bytes"),
		conversion(types.Date, "'2024-2-9'", "2024-02-09"),
		conversion(types.Timestamp, "'2024-02-09T08:30'", "2024-02-09 08:30:00"),
		{
			Name:     "typeof",
			Usage:    "typeof(x)",
			Doc:      "Returns the name of the type of x, without evaluating x.",
			Examples: function.Shows("typeof(map('a', 1.5))", "map<string,decimal(2,1)>"),
			Bind: func(b *function.Binder) (expr.Expr, error) {
				b.Arity(1, 1)
				return expr.Text(b.Type(0).String()), nil
			},
		},
	}
}

// conversion declares the function that casts to t and is named after it.
func conversion(t *types.Type, sample, want string) function.Def {
	name := t.Kind.String()
	return function.Def{
		Name:     name,
		Usage:    name + "(x)",
		Doc:      "Returns CAST(x AS " + t.SQL() + ").",
		Examples: function.Shows(name+"("+sample+")", want),
		Bind: func(b *function.Binder) (expr.Expr, error) {
			b.Arity(1, 1)
			return b.Coercion().Explicit(b.Args[0], t, b.Pos)
		},
	}
}
