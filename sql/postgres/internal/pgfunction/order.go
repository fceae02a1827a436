package pgfunction

import (
	"github.com/gosql/gosql/catalyst/expr"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/exec/function"
)

// orderings declares what orders arrays, within which NULL is the greatest value, where in Spark it is the least.
func orderings() []function.Def {
	defs := []function.Def{
		Lowered("array key", 1, 1, func(b *function.Binder) expr.Expr { return arrayKey(b, b.Args[0]) }),
		extreme("min"), extreme("max"),
	}
	for _, op := range []string{"<", "<=", ">", ">="} {
		defs = append(defs, Lowered(op, 2, 2, func(b *function.Binder) expr.Expr {
			if b.Type(0).Kind != types.KindArray || b.Type(1).Kind != types.KindArray {
				return b.Apply(op, b.Args...)
			}
			b.Unify(b.Args)
			return b.Apply(op, arrayKey(b, b.Args[0]), arrayKey(b, b.Args[1]))
		}))
	}
	return defs
}

func extreme(name string) function.Def {
	return aggregate(name, 0, func(b *function.Binder) expr.Expr {
		if b.Type(0).Kind != types.KindArray {
			return b.Apply(name, b.Args...)
		}
		return b.Apply(name+"_by", b.Args[0], arrayKey(b, b.Args[0]))
	})
}

// arrayKey returns a value that Spark orders as PostgreSQL orders e.
func arrayKey(b *function.Binder, e expr.Expr) expr.Expr {
	if e.Type().Kind != types.KindArray {
		return e
	}
	return b.Apply("transform", e, lambda(func(element expr.Expr) expr.Expr {
		return b.Apply("named_struct", expr.Text("missing"), expr.IsNull(element), expr.Text("value"), arrayKey(b, element))
	}))
}
