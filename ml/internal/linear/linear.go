// Package linear fits linear and logistic regressions, with Spark's objectives.
//
// As in Spark, a feature that never varies gets the coefficient 0.
package linear

import (
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/gosql/gosql/ml/internal/data"
)

// Params are the settings of one fit.
type Params struct {
	RegParam, ElasticNet          float64
	FitIntercept, Standardization bool
	MaxIter                       int
	Tol                           float64
}

// A Result has a row of coefficients and an intercept for each output.
type Result struct {
	Coefficients [][]float64
	Intercepts   []float64
	Progress
}

// A basis is a choice of units for the coefficients in which the objective curves about equally
// along each, with the penalties in those units.
type basis struct {
	// A coefficient is its scale times the value that is searched for. The scale of a constant feature is 0.
	scale  []float64
	l1, l2 []float64
	// origin is where the intercept is measured while searching: the mean, or zero if there is none.
	origin  []float64
	moments *data.Moments
	// curvature is about the second derivative of one row's loss.
	curvature float64
}

// newBasis returns the basis for features with the given deviations. The two parts of the penalty
// are multiplied by l1 and l2.
func newBasis(m *data.Moments, deviations []float64, p Params, curvature, l1, l2 float64) *basis {
	n := len(deviations)
	b := &basis{
		scale: make([]float64, n), l1: make([]float64, n), l2: make([]float64, n), origin: make([]float64, n),
		moments: m, curvature: curvature,
	}
	if p.FitIntercept {
		copy(b.origin, m.Mean)
	}
	for j, deviation := range deviations {
		if deviation == 0 {
			continue
		}
		unit := 1.0
		if p.Standardization {
			unit = deviation
		}
		ridge := l2 * p.RegParam * (1 - p.ElasticNet) * unit * unit
		b.scale[j] = 1 / math.Sqrt(curvature*deviation*deviation+ridge)
		b.l1[j] = l1 * p.RegParam * p.ElasticNet * unit * b.scale[j]
		b.l2[j] = ridge * b.scale[j] * b.scale[j]
	}
	return b
}

// product returns the mean product of columns i and j, where j <= i, about the given points.
func (b *basis) product(i, j int, aboutI, aboutJ float64) float64 {
	m := b.moments
	return m.Products[i][j]/m.Rows + (m.Mean[i]-aboutI)*(m.Mean[j]-aboutJ)
}

// hessian returns the second derivatives of the smooth part of the objective, taking the curvature to be constant.
func (b *basis) hessian() *mat.SymDense {
	h := mat.NewSymDense(len(b.scale), nil)
	for i, scale := range b.scale {
		for j := range i + 1 {
			h.SetSym(i, j, b.curvature*b.product(i, j, b.origin[i], b.origin[j])*scale*b.scale[j])
		}
		h.SetSym(i, i, h.At(i, i)+b.l2[i])
		if scale == 0 {
			h.SetSym(i, i, 1)
		}
	}
	return h
}
