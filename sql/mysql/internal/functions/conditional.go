package functions

import (
	"slices"

	"github.com/gosql/gosql/catalyst/expr"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/exec/function"
)

func conditionals() []function.Def {
	coalesce := func(b binder, x []expr.Expr) expr.Expr {
		return b.oneOf(x, func(values []expr.Expr) expr.Expr { return b.Apply(expr.OpCoalesce, values...) })
	}
	return []function.Def{
		define("coalesce", "a*", coalesce),
		define("ifnull", "aa", coalesce),
		define("nullif", "aa", func(b binder, x []expr.Expr) expr.Expr {
			return b.Once(x[0], func(value expr.Expr) expr.Expr {
				return b.caseWhen([]expr.Expr{b.compare("=", value, x[1]), expr.Null(value.Type()), value})
			})
		}),
		define("case when", "aaa*", func(b binder, x []expr.Expr) expr.Expr { return b.caseWhen(x) }),
		define("case of", "aaaa*", func(b binder, x []expr.Expr) expr.Expr {
			return b.Once(x[0], func(value expr.Expr) expr.Expr {
				for i := 1; i < len(x)-1; i += 2 {
					left, right := value, x[i]
					switch { // unlike =, CASE makes a date neither of its text nor of a number
					case isText(left.Type()) && right.Type().IsDatetime():
						right = b.text(right)
					case left.Type().IsDatetime() && right.Type().IsNumeric():
						left = b.number(left)
					}
					x[i] = b.compare("=", left, right)
				}
				return b.caseWhen(x[1:])
			})
		}),
		define("as common", "aa*", func(b binder, x []expr.Expr) expr.Expr { return b.unified(x)[0] }),
		define("greatest", "aa*", extreme("greatest")),
		define("least", "aa*", extreme("least")),
		define("field", "aa*", bindField),
		define("interval", "nn*", bindInterval),
	}
}

// unified converts values to the one type that MySQL gives a choice among them: a string, unless
// all are numbers, all dates or all times.
func (b binder) unified(values []expr.Expr) []expr.Expr {
	values = slices.Clone(values)
	all := func(test func(*types.Type) bool) bool {
		return !slices.ContainsFunc(expr.Types(values), func(t *types.Type) bool { return t.Kind != types.KindNull && !test(t) })
	}
	first := values[max(slices.IndexFunc(values, func(e expr.Expr) bool { return e.Type().Kind != types.KindNull }), 0)].Type()
	letter := byte('u')
	switch {
	case all(func(t *types.Type) bool { return t.Kind == first.Kind }), first.IsNested():
		letter = 'a'
	case all(func(t *types.Type) bool { return t.IsNumeric() || t.Kind == types.KindBoolean }):
		letter = 'n'
	case all((*types.Type).IsDatetime):
		letter = 't'
	}
	for i, value := range values {
		values[i] = b.convert(value, letter)
	}
	b.Unify(b.keepingScale(values...))
	return values
}

// keepingScale converts values in place where Spark's common type would give up digits after the point for more whole ones.
func (b binder) keepingScale(values ...expr.Expr) []expr.Expr {
	scale := 0
	for _, value := range values {
		scale = max(scale, value.Type().Scale)
	}
	if common, ok := b.Coercion().Common(expr.Types(values)...); ok && common.Kind == types.KindDecimal && common.Scale < scale {
		for i, value := range values {
			values[i] = b.Converted(value, types.Decimal(types.MaxPrecision, scale))
		}
	}
	return values
}

// oneOf returns what choose makes of the unified values. A quotient keeps its unseen digits through it.
func (b binder) oneOf(values []expr.Expr, choose func([]expr.Expr) expr.Expr) expr.Expr {
	shown := b.unified(values)
	if !shown[0].Type().IsNumeric() {
		return choose(shown)
	}
	exact, _ := expr.MapList(values, unrounded)
	return b.shownTo(choose(b.unified(exact)), shown[0].Type().Scale)
}

// caseWhen takes conditions and their results in turn, and then the ELSE result.
func (b binder) caseWhen(args []expr.Expr) expr.Expr {
	last := len(args) - 1
	var results []expr.Expr
	for i := 1; i <= last+1; i += 2 {
		results = append(results, args[min(i, last)])
	}
	return b.oneOf(results, func(results []expr.Expr) expr.Expr {
		chosen := slices.Clone(args)
		for i, result := range results {
			chosen[min(2*i+1, last)] = result
		}
		return &expr.Case{Args: chosen}
	})
}

// extreme binds GREATEST or LEAST, which is NULL if any argument is.
func extreme(builtIn string) binding {
	return func(b binder, x []expr.Expr) expr.Expr {
		has := func(test func(*types.Type) bool) bool { return slices.ContainsFunc(expr.Types(x), test) }
		if has(isText) && has((*types.Type).IsNumeric) {
			b.refuse("a mixture of strings and numbers")
		}
		if has((*types.Type).IsDatetime) {
			hasTime := has(func(t *types.Type) bool { return t.IsDatetime() && t.Kind != types.KindDate })
			for i, e := range x {
				if isText(e.Type()) || e.Type().IsNumeric() {
					x[i] = b.own("datetime or error", b.dateText(e))
				}
				if !hasTime {
					x[i] = b.date(x[i])
				}
			}
		}
		return b.oneOf(x, func(values []expr.Expr) expr.Expr {
			return b.onceEach(values, nil, func(values []expr.Expr) expr.Expr {
				missing, _ := expr.MapList(values, func(e expr.Expr) expr.Expr { return expr.IsNull(e) })
				return expr.If(expr.Or(missing...), expr.Null(values[0].Type()), b.Apply(builtIn, values...))
			})
		})
	}
}

// onceEach is [function.Binder.Once] for several values. body gets done, and then their stand-ins.
func (b binder) onceEach(values, done []expr.Expr, body func([]expr.Expr) expr.Expr) expr.Expr {
	if len(values) == 0 {
		return body(done)
	}
	return b.Once(values[0], func(value expr.Expr) expr.Expr { return b.onceEach(values[1:], append(done, value), body) })
}

func bindField(b binder, x []expr.Expr) expr.Expr {
	if slices.ContainsFunc(expr.Types(x), (*types.Type).IsNumeric) {
		x, _ = expr.MapList(x, b.number)
	} else {
		x, _ = expr.MapList(x, b.text)
	}
	return b.Once(x[0], func(value expr.Expr) expr.Expr {
		var args []expr.Expr
		for i, item := range x[1:] {
			args = append(args, b.compare("=", value, item), integer(i+1))
		}
		return &expr.Case{Args: append(args, integer(0))}
	})
}

// bindInterval counts the bounds that come before the first one above the value, or gives -1 for NULL.
func bindInterval(b binder, x []expr.Expr) expr.Expr {
	return b.Once(x[0], func(value expr.Expr) expr.Expr {
		args := []expr.Expr{expr.IsNull(value), integer(-1)}
		for i, bound := range x[1:] {
			args = append(args, b.compare("<", value, bound), integer(i))
		}
		return &expr.Case{Args: append(args, integer(len(x)-1))}
	})
}
