package logic

import (
	"slices"

	"github.com/gosql/gosql/catalyst/expr"
	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/exec/function"
	"github.com/gosql/gosql/internal/memory"
	"github.com/gosql/gosql/internal/simd"
)

func extremes() []function.Def {
	return []function.Def{
		extreme("greatest", expr.OpGreater, function.Shows("greatest(3, NULL, 7.5)", "7.5")),
		extreme("least", expr.OpLess, function.Shows("least('pear', 'fig', NULL)", "fig")),
	}
}

// extreme declares the function that keeps, of its arguments, the first that no other beats under op.
func extreme(name, op string, examples []function.Example) function.Def {
	return function.Def{
		Name:         name,
		Usage:        name + "(a, b, ...)",
		Doc:          "Returns the " + name + " argument, skipping NULLs.",
		Examples:     examples,
		HandlesNulls: true,
		Infallible:   true,
		Bind:         bindExtreme,
		Compile: func(*function.Site) (function.Kernel, error) {
			return (&contest{beats: comparer{swap: op == expr.OpLess}}).run, nil
		},
	}
}

func bindExtreme(b *function.Binder) (expr.Expr, error) {
	b.Arity(2, function.Many)
	common, ok := b.Coercion().CommonWithoutStrings(expr.Types(b.Args)...)
	if !ok {
		b.Fail("DATATYPE_MISMATCH.DATA_DIFF_TYPES", "arguments must have a common type, but are %s", expr.Join(expr.Types(b.Args)))
	}
	b.ExpectOrderable(common)
	for i := range b.Args {
		b.Cast(i, common)
	}
	return b.Call(common), nil
}

// A contest sets each argument in turn against the best so far.
type contest struct {
	beats comparer
	wins  []bool
}

func (c *contest) run(out *columnar.Vector, args []*columnar.Vector) error {
	c.wins = memory.Reuse(c.wins, out.Len())
	out.Reset(out.Type, 0)
	out.AppendVector(args[0])
	plain := !slices.ContainsFunc(args, func(v *columnar.Vector) bool { return v.Valid != nil || v.Wide() })
	for _, arg := range args[1:] {
		c.beats.run(c.wins, arg, out)
		switch layout := out.Layout(); {
		case plain && (layout == columnar.LayoutInt32 || layout == columnar.LayoutFloat32):
			replaceWhere(columnar.Values[int32](out), columnar.Values[int32](arg), c.wins)
		case plain && (layout == columnar.LayoutInt64 || layout == columnar.LayoutFloat64):
			replaceWhere(columnar.Values[int64](out), columnar.Values[int64](arg), c.wins)
		default:
			for i, wins := range c.wins {
				if !arg.IsNull(i) && (wins || out.IsNull(i)) {
					out.SetRow(i, arg, i)
				}
			}
		}
	}
	return nil
}

func replaceWhere[T simd.Integer](out, in []T, flags []bool) {
	for i, flag := range flags {
		out[i] ^= (out[i] ^ in[i]) & -T(simd.Bit(flag))
	}
}
