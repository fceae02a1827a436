package linear

import (
	"context"
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/gosql/gosql/internal/sqlerr"
	"github.com/gosql/gosql/ml/internal/data"
)

// MaxSquaresWidth is the most features of a linear regression, which holds a product for each pair.
const MaxSquaresWidth = 4096

// LeastSquares fits a linear regression from the moments of all pairs of columns, the last being the label.
// Its objective is the root of the mean squared error.
//
// Spark divides the label by its deviation s before it applies regParam/s. In the label's own units
// that leaves the L1 part as it is, and divides the L2 part by s.
func LeastSquares(ctx context.Context, m *data.Moments, p Params) (*Result, error) {
	width := len(m.Mean) - 1
	deviations := make([]float64, width+1)
	for j := range deviations {
		deviations[j] = math.Sqrt(m.Squares(j) / m.Rows)
	}
	unit, origin := deviations[width], 0.0
	if p.FitIntercept {
		origin = m.Mean[width]
	}
	result := &Result{Coefficients: [][]float64{make([]float64, width)}, Intercepts: []float64{origin}, Progress: Progress{Converged: true}}
	if unit == 0 {
		unit = math.Abs(m.Mean[width] - origin)
		if unit == 0 {
			return result, nil
		}
		if p.RegParam > 0 {
			return nil, sqlerr.New(data.CannotFit, "the label never varies, so regParam has no scale").WithHint("Set regParam to 0, or fit an intercept.")
		}
	}

	b := newBasis(m, deviations[:width], p, 1, 1/unit, 1/unit)
	hessian := b.hessian()
	target := mat.NewVecDense(width, nil)
	x := result.Coefficients[0]
	for j, scale := range b.scale {
		target.SetVec(j, b.product(width, j, origin, b.origin[j])*scale/unit)
	}
	atZero := b.product(width, width, origin, origin) / unit / unit / 2
	if !data.Finite(atZero) || !data.AllFinite(hessian.RawSymmetric().Data) {
		return nil, data.ErrOverflow
	}
	quadratic := func(x, gradient []float64) (float64, error) {
		at, slope := mat.NewVecDense(width, x), mat.NewVecDense(width, gradient)
		slope.MulVec(hessian, at)
		value := atZero + mat.Dot(at, slope)/2 - mat.Dot(at, target)
		slope.SubVec(slope, target)
		return value, ctx.Err()
	}
	var err error
	if floats.Max(b.l1) > 0 {
		result.Progress, err = minimize(quadratic, x, b.l1, p)
	} else {
		err = solve(mat.NewVecDense(width, x), hessian, target)
	}
	if err != nil {
		return nil, err
	}

	loss, err := quadratic(x, make([]float64, width))
	for j := range x {
		loss -= b.l2[j] * x[j] * x[j] / 2
		x[j] *= b.scale[j] * unit
	}
	result.Objective = math.Sqrt(max(2*loss, 0)) * unit
	result.Intercepts[0] -= floats.Dot(x, b.origin)
	return result, err
}

// solve solves the normal equations. If features are collinear it finds the shortest solution.
func solve(x *mat.VecDense, a *mat.SymDense, b *mat.VecDense) error {
	const wellConditioned, negligible = 1e11, 1e-14
	var cholesky mat.Cholesky
	if cholesky.Factorize(a) && cholesky.Cond() < wellConditioned {
		return cholesky.SolveVecTo(x, b)
	}
	var eigen mat.EigenSym
	if !eigen.Factorize(a, true) {
		return sqlerr.New(data.CannotFit, "the normal equations cannot be solved")
	}
	var vectors mat.Dense
	eigen.VectorsTo(&vectors)
	values := eigen.Values(nil)
	for i, value := range values {
		if value > negligible*values[len(values)-1] {
			x.AddScaledVec(x, mat.Dot(vectors.ColView(i), b)/value, vectors.ColView(i))
		}
	}
	return nil
}
