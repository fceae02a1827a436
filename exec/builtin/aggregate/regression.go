package aggregate

import (
	"math"

	"github.com/gosql/gosql/catalyst/expr"
	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/exec/function"
	"github.com/gosql/gosql/internal/sqlerr"
)

// The cells of a [comoments], after rowCount. y is the first argument and x the second; sxy is the sum of
// the products of their distances from the means.
const (
	meanY = iota + 1
	meanX
	syy
	sxx
	sxy
	comomentCells
)

const (
	pairsDoc = " Rows in which either is NULL are left out."
	pairRows = "(1, 3), (2, 4), (6, 14), (7, NULL)"
)

func regressions() []function.Def {
	correlation := declareComoment("corr", "Pearson's correlation of y and x", "0.994", nil)
	correlation.Accumulate = accumulateCorrelation
	return []function.Def{
		correlation,
		declareComoment("covar_pop", "the covariance of y and x in a population", "10.667", func(s []float64) (float64, bool) {
			return s[sxy] / s[rowCount], true
		}),
		declareComoment("covar_samp", "the covariance of y and x in a sample", "16.0", func(s []float64) (float64, bool) {
			return s[sxy] / (s[rowCount] - 1), s[rowCount] > 1
		}),
		declareComoment("regr_slope", "the slope of the least-squares line of y on x", "2.286", func(s []float64) (float64, bool) {
			return s[sxy] / s[sxx], s[sxx] != 0
		}),
		declareComoment("regr_intercept", "where the least-squares line of y on x meets x = 0", "0.143", func(s []float64) (float64, bool) {
			return s[meanY] - float64(s[sxy]/s[sxx]*s[meanX]), s[sxx] != 0
		}),
		declareComoment("regr_r2", "the share of the variance of y that its least-squares line on x explains", "0.988", func(s []float64) (float64, bool) {
			if s[syy] == 0 {
				return 1, s[sxx] != 0
			}
			return s[sxy] * s[sxy] / (s[syy] * s[sxx]), s[sxx] != 0
		}),
		declareComoment("regr_sxx", "the sum of the squared distances of x from its mean", "14.0", cell(sxx)),
		declareComoment("regr_syy", "the sum of the squared distances of y from its mean", "74.0", cell(syy)),
		declareComoment("regr_sxy", "the sum of the products of the distances of y and x from their means", "32.0", cell(sxy)),
		declarePaired("regr_count", "the number of pairs of y and x", "3", func(b *function.Binder) expr.Expr {
			return b.Apply("count", b.Args...)
		}),
		declarePaired("regr_avgx", "the mean of x", "3.0", averageOfPaired(1)),
		declarePaired("regr_avgy", "the mean of y", "7.0", averageOfPaired(0)),
	}
}

func cell(index int) func([]float64) (float64, bool) {
	return func(s []float64) (float64, bool) { return s[index], true }
}

func declareComoment(name, what, want string, formula func([]float64) (float64, bool)) function.Def {
	return function.Def{
		Name:     name,
		Usage:    name + "(y, x)",
		Doc:      "Returns " + what + "." + pairsDoc,
		Examples: example("round("+name+"(y, x), 3)", pairRows, want),
		Bind:     bindDoubles(2),
		Accumulate: func(*expr.Aggregate) (function.Accumulator, error) {
			return skipNulls(2, &comoments{tuples{width: comomentCells, formula: formula}})
		},
	}
}

func declarePaired(name, what, want string, bind func(*function.Binder) expr.Expr) function.Def {
	return function.Def{
		Name:     name,
		Usage:    name + "(y, x)",
		Doc:      "Returns " + what + "." + pairsDoc,
		Examples: example(name+"(y, x)", pairRows, want),
		Bind: func(b *function.Binder) (expr.Expr, error) {
			b.Arity(2, 2)
			b.ExpectNumeric(0)
			b.ExpectNumeric(1)
			return bind(b), nil
		},
	}
}

func averageOfPaired(i int) func(*function.Binder) expr.Expr {
	return func(b *function.Binder) expr.Expr {
		return b.Apply("avg", expr.If(expr.IsNotNull(b.Args[1-i]), b.Args[i], expr.Null(b.Type(i))))
	}
}

// A comoments is like [moments], for pairs.
type comoments struct{ tuples }

func (c *comoments) Update(groups function.Groups, args []*columnar.Vector) error {
	ys, xs := columnar.Values[float64](args[0]), columnar.Values[float64](args[1])
	if groups.Count == 1 && len(ys) >= twoPassRows {
		centerY, centerX := meanOf(ys), meanOf(xs)
		var yy, xx, xy float64
		for i := range ys {
			dy, dx := ys[i]-centerY, xs[i]-centerX
			yy += float64(dy * dy)
			xx += float64(dx * dx)
			xy += float64(dy * dx)
		}
		mergeComoments(c.cells, []float64{float64(len(ys)), centerY, centerX, yy, xx, xy})
		return nil
	}
	for i, g := range groups.IDs {
		s := (*[comomentCells]float64)(c.of(int(g)))
		y := ys[i]
		x := xs[i]
		s[rowCount]++
		dy, dx := y-s[meanY], x-s[meanX]
		s[meanY] += dy / s[rowCount]
		s[meanX] += dx / s[rowCount]
		s[syy] += float64(dy * (y - s[meanY]))
		s[sxx] += float64(dx * (x - s[meanX]))
		s[sxy] += float64(dy * (x - s[meanX]))
	}
	return nil
}

func (c *comoments) Merge(groups function.Groups, state []*columnar.Vector) error {
	for i, g := range groups.IDs {
		mergeComoments(c.of(int(g)), c.read(state, i))
	}
	return nil
}

func mergeComoments(s, other []float64) {
	a, b := s[rowCount], other[rowCount]
	if a == 0 {
		copy(s, other)
		return
	}
	dy, dx := other[meanY]-s[meanY], other[meanX]-s[meanX]
	stepY, stepX := dy/(a+b), dx/(a+b)
	s[syy] = s[syy] + other[syy] + float64(dy*stepY*a*b)
	s[sxx] = s[sxx] + other[sxx] + float64(dx*stepX*a*b)
	s[sxy] = s[sxy] + other[sxy] + float64(dy*stepX*a*b)
	s[meanY] += float64(stepY * b)
	s[meanX] += float64(stepX * b)
	s[rowCount] = a + b
}

// A strictCorrelation fails where a correlation divides by zero, as Spark does in ANSI mode.
type strictCorrelation struct{ comoments }

func accumulateCorrelation(call *expr.Aggregate) (function.Accumulator, error) {
	c := comoments{tuples{width: comomentCells, formula: func(s []float64) (float64, bool) {
		return s[sxy] / math.Sqrt(s[syy]*s[sxx]), s[rowCount] > 1 && s[syy]*s[sxx] != 0
	}}}
	if call.Mode == expr.ANSI {
		return skipNulls(2, &strictCorrelation{c})
	}
	return skipNulls(2, &c)
}

func (c *strictCorrelation) Result(from int, out *columnar.Vector) error {
	for i := range out.Len() {
		if s := c.of(from + i); s[rowCount] > 1 && s[syy]*s[sxx] == 0 {
			return sqlerr.New("DIVIDE_BY_ZERO", "corr divides by zero, as all the values of one argument are equal").
				WithHint("try_divide(covar_pop(y, x), stddev_pop(y) * stddev_pop(x)) gives NULL instead")
		}
	}
	return c.comoments.Result(from, out)
}
