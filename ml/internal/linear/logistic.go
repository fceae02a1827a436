package linear

import (
	"context"
	"iter"
	"math"
	"slices"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/lapack/lapack64"

	"github.com/gosql/gosql/ml/internal/data"
	"github.com/gosql/gosql/rdd"
)

// whitenedWidth is the most features for which a pass over all their pairs saves more passes than it costs.
const whitenedWidth = 256

// A logistic is the objective of a logistic regression. Its variables are, for each output, a value
// for each feature and one for the intercept.
type logistic struct {
	*basis
	set          *data.Set
	fitIntercept bool
	// whitening, if not nil, is the Cholesky factor of the basis's Hessian. Searching in its terms
	// takes about as few steps for correlated features as for independent ones.
	whitening *blas64.Triangular
}

// Logistic fits a logistic regression to a centered set of two classes or more. It has one output
// if it is binomial, and otherwise one for each class.
func Logistic(ctx context.Context, set *data.Set, binomial bool, p Params) (*Result, error) {
	width, outputs := set.Width, set.NumClasses()
	whiten := width <= whitenedWidth && p.RegParam*p.ElasticNet == 0
	moments, err := set.Measure(ctx, whiten)
	if err != nil {
		return nil, err
	}
	deviations := make([]float64, width)
	for j := range deviations {
		deviations[j] = moments.Deviation(j)
	}
	curvature, share := 1/float64(outputs), moments.Mean[width]
	if binomial {
		outputs, curvature = 1, share*(1-share)
	}
	l := &logistic{basis: newBasis(moments, deviations, p, curvature, 1, 1), set: set, fitIntercept: p.FitIntercept}
	if whiten {
		l.whiten()
	}
	x := make([]float64, outputs*(width+1))
	if binomial && p.FitIntercept {
		x[width] = math.Log(share/(1-share)) / l.interceptScale()
	}
	evaluate := func(x, gradient []float64) (float64, error) { return l.evaluate(ctx, x, gradient) }
	progress, err := minimize(evaluate, x, slices.Repeat(append(l.l1, 0), outputs), p)
	if err != nil {
		return nil, err
	}

	result := &Result{Progress: progress}
	_, weights := l.weights(x)
	for row := range slices.Chunk(weights, width+1) {
		result.Coefficients = append(result.Coefficients, row[:width:width])
		result.Intercepts = append(result.Intercepts, row[width]-floats.Dot(row[:width], l.origin))
	}
	// Adding a constant to all intercepts changes nothing, so Spark reports those that sum to zero.
	// Coefficients that no penalty pins down sum to zero already, as every step does.
	if !binomial {
		floats.AddConst(-floats.Sum(result.Intercepts)/float64(outputs), result.Intercepts)
	}
	return result, nil
}

func (l *logistic) whiten() {
	const ridge = 1e-8 // for collinear features
	h := l.hessian()
	for i := range l.scale {
		h.SetSym(i, i, h.At(i, i)*(1+ridge))
	}
	if factor, ok := lapack64.Potrf(h.RawSymmetric()); ok {
		l.whitening = &factor
	}
}

func (l *logistic) interceptScale() float64 {
	if !l.fitIntercept {
		return 0
	}
	return 1 / math.Sqrt(l.curvature)
}

func (l *logistic) unwhiten(transpose blas.Transpose, x []float64) {
	if l.whitening != nil {
		blas64.Trsv(transpose, *l.whitening, blas64.Vector{N: len(x), Data: x, Inc: 1})
	}
}

// weights returns the variables in the units of the basis, and in those of the features.
func (l *logistic) weights(x []float64) (scaled, weights []float64) {
	width := l.set.Width
	scaled = slices.Clone(x)
	weights = make([]float64, len(x))
	for at := 0; at < len(x); at += width + 1 {
		l.unwhiten(blas.NoTrans, scaled[at:][:width])
		floats.MulTo(weights[at:][:width], scaled[at:][:width], l.scale)
		weights[at+width] = x[at+width] * l.interceptScale()
	}
	return scaled, weights
}

// evaluate is one pass over the rows.
func (l *logistic) evaluate(ctx context.Context, x, gradient []float64) (float64, error) {
	width, rows := l.set.Width, float64(l.set.Rows)
	scaled, weights := l.weights(x)
	parts, err := rdd.MapPartitionsWith(l.set.Blocks, scoring{rdd.NewBroadcast(weights), l.origin}, score).Collect(ctx)
	if err != nil {
		return 0, err
	}
	value := 0.0
	clear(gradient)
	for _, part := range parts {
		value += part.loss / rows
		floats.AddScaled(gradient, 1/rows, part.gradient)
	}
	for at := 0; at < len(x); at += width + 1 {
		for j, w := range scaled[at:][:width] {
			value += l.l2[j] * w * w / 2
			gradient[at+j] = gradient[at+j]*l.scale[j] + l.l2[j]*w
		}
		l.unwhiten(blas.Trans, gradient[at:][:width])
		gradient[at+width] *= l.interceptScale()
	}
	return value, nil
}

type scoring struct {
	weights *rdd.Broadcast[[]float64]
	origin  []float64
}

// A scored is the sum of the losses of some rows, and its gradient.
type scored struct {
	loss     float64
	gradient []float64
}

func score(_ *rdd.Task, env scoring, blocks iter.Seq[*data.Block], emit func(scored) error) error {
	weights := env.weights.Value()
	width := len(env.origin)
	sum := scored{gradient: make([]float64, len(weights))}
	margins := make([][]float64, len(weights)/(width+1))
	offset := make([]float64, width)
	var losses losses
	for b := range blocks {
		floats.SubTo(offset, b.Center, env.origin)
		for k := range margins {
			w := weights[k*(width+1):]
			margins[k] = b.Combine(margins[k], w[:width], w[width]+floats.Dot(w[:width], offset))
		}
		sum.loss += losses.toResiduals(margins, b.Y)
		for k, residuals := range margins {
			gradient := sum.gradient[k*(width+1):]
			total := floats.Sum(residuals)
			for j := range width {
				gradient[j] += floats.Dot(residuals, b.Column(j)) + total*offset[j]
			}
			gradient[width] += total
		}
	}
	return emit(sum)
}
