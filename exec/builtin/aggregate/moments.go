package aggregate

import (
	"math"
	"slices"

	"github.com/gosql/gosql/catalyst/expr"
	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/exec/function"
	"github.com/gosql/gosql/internal/memory"
)

// twoPassRows is the size from which a batch of one group is summarized by itself and then merged,
// which takes the division out of the loop.
const twoPassRows = 128

// A tuples holds some doubles for each group, the first of which counts its rows.
type tuples struct {
	width int
	cells []float64
	// formula returns the result for a group that has rows, and whether it has one.
	formula func(cells []float64) (float64, bool)
	other   []float64
}

func (t *tuples) of(g int) []float64 {
	return t.cells[g*t.width : (g+1)*t.width]
}

// read returns row i of partial state.
func (t *tuples) read(state []*columnar.Vector, i int) []float64 {
	t.other = t.other[:0]
	for _, column := range state {
		t.other = append(t.other, columnar.Values[float64](column)[i])
	}
	return t.other
}

func (t *tuples) Resize(groups int) {
	t.cells = memory.ExtendZeroed(t.cells, groups*t.width)
}

func (t *tuples) StateTypes() []*types.Type {
	return slices.Repeat([]*types.Type{types.Double}, t.width)
}

func (t *tuples) State(from int, out []*columnar.Vector) error {
	for c, column := range out {
		values := columnar.Values[float64](column)
		for i := range values {
			values[i] = t.cells[(from+i)*t.width+c]
			if c == 0 && values[i] == 0 {
				column.SetNull(i)
			}
		}
	}
	return nil
}

func (t *tuples) Result(from int, out *columnar.Vector) error {
	result := columnar.Values[float64](out)
	for i := range result {
		var defined bool
		if cells := t.of(from + i); cells[0] > 0 {
			result[i], defined = t.formula(cells)
		}
		if !defined {
			out.SetNull(i)
		}
	}
	return nil
}

func (t *tuples) Size() int64 {
	return sizeOf(t.cells)
}

// The cells of a [moments]: m2 is the sum of squared distances from the mean, and so on.
const (
	rowCount = iota
	mean
	m2
	m3
	m4
)

func momentFunctions() []function.Def {
	return []function.Def{
		declareMoment("var_pop", "the variance of a population", "14.0", m2, func(s []float64) (float64, bool) {
			return s[m2] / s[rowCount], true
		}),
		declareMoment("var_samp", "the variance of a sample", "21.0", m2, func(s []float64) (float64, bool) {
			return s[m2] / (s[rowCount] - 1), s[rowCount] > 1
		}, "variance"),
		declareMoment("stddev_pop", "the standard deviation of a population", "3.742", m2, func(s []float64) (float64, bool) {
			return math.Sqrt(s[m2] / s[rowCount]), true
		}),
		declareMoment("stddev_samp", "the standard deviation of a sample", "4.583", m2, func(s []float64) (float64, bool) {
			return math.Sqrt(s[m2] / (s[rowCount] - 1)), s[rowCount] > 1
		}, "stddev", "std"),
		declareMoment("skewness", "the skewness of a population", "0.382", m3, func(s []float64) (float64, bool) {
			return math.Sqrt(s[rowCount]) * s[m3] / math.Sqrt(s[m2]*s[m2]*s[m2]), s[m2] != 0
		}),
		declareMoment("kurtosis", "the excess kurtosis of a population", "-1.5", m4, func(s []float64) (float64, bool) {
			return s[rowCount]*s[m4]/(s[m2]*s[m2]) - 3, s[m2] != 0
		}),
	}
}

func declareMoment(name, what, want string, highest int, formula func([]float64) (float64, bool), aliases ...string) function.Def {
	return function.Def{
		Name:     name,
		Aliases:  aliases,
		Usage:    name + "(x)",
		Doc:      "Returns " + what + ".",
		Examples: example("round("+name+"(x), 3)", "1, 4, 10", want),
		Bind:     bindDoubles(1),
		Accumulate: func(*expr.Aggregate) (function.Accumulator, error) {
			return skipNulls(1, &moments{tuples{width: highest + 1, formula: formula}})
		},
	}
}

func bindDoubles(arity int) func(*function.Binder) (expr.Expr, error) {
	return func(b *function.Binder) (expr.Expr, error) {
		b.Arity(arity, arity)
		for i := range arity {
			b.Expect(i, types.Double)
		}
		return b.Aggregate(types.Double), nil
	}
}

// A moments keeps central moments by Welford's method, which loses no digits to a large mean.
type moments struct{ tuples }

func (m *moments) Update(groups function.Groups, args []*columnar.Vector) error {
	values := columnar.Values[float64](args[0])
	if groups.Count == 1 && len(values) >= twoPassRows {
		center := meanOf(values)
		var squares, cubes, fourths float64
		for _, x := range values {
			d := x - center
			squares += float64(d * d)
			cubes += float64(d * d * d)
			fourths += float64(d * d * (d * d))
		}
		mergeMoments(m.cells, []float64{float64(len(values)), center, squares, cubes, fourths})
		return nil
	}
	for i, g := range groups.IDs {
		s := m.of(int(g))
		s[rowCount]++
		delta := values[i] - s[mean]
		step := delta / s[rowCount]
		s[mean] += step
		s[m2] += float64(delta * (delta - step))
		if len(s) > m3 {
			s[m3] = s[m3] - float64(3*step*s[m2]) + float64(delta*(float64(delta*delta)-float64(step*step)))
		}
		if len(s) > m4 {
			s[m4] = s[m4] - float64(4*step*s[m3]) - float64(6*(step*step)*s[m2]) + float64(delta*(float64(delta*(delta*delta))-float64(step*(step*step))))
		}
	}
	return nil
}

// meanOf is exact if the values are all equal, so that their variance is exactly 0.
func meanOf(values []float64) float64 {
	origin, sum := values[0], 0.0
	for _, x := range values {
		sum += x - origin
	}
	return origin + sum/float64(len(values))
}

func (m *moments) Merge(groups function.Groups, state []*columnar.Vector) error {
	for i, g := range groups.IDs {
		mergeMoments(m.of(int(g)), m.read(state, i))
	}
	return nil
}

func mergeMoments(s, other []float64) {
	a, b := s[rowCount], other[rowCount]
	if a == 0 {
		copy(s, other)
		return
	}
	delta := other[mean] - s[mean]
	step := delta / (a + b)
	if len(s) > m4 {
		s[m4] = s[m4] + other[m4] + float64(step*step*step*delta*a*b*(float64(a*a)-float64(a*b)+float64(b*b))) +
			float64(6*step*step*(float64(a*a*other[m2])+float64(b*b*s[m2]))) + float64(4*step*(float64(a*other[m3])-float64(b*s[m3])))
	}
	if len(s) > m3 {
		s[m3] = s[m3] + other[m3] + float64(step*step*delta*a*b*(a-b)) + float64(3*step*(float64(a*other[m2])-float64(b*s[m2])))
	}
	s[m2] = s[m2] + other[m2] + float64(delta*step*a*b)
	s[mean] += float64(step * b)
	s[rowCount] = a + b
}
