package linear

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/optimize"

	"github.com/gosql/gosql/ml/internal/data"
)

// An objective returns the value of a smooth function at x, and fills in its gradient.
type objective func(x, gradient []float64) (float64, error)

// history is how many steps a quasi-Newton method remembers.
const history = 15

// Progress is how far a search came.
type Progress struct {
	Iterations int
	Converged  bool
	Objective  float64
}

// A search is a minimization under way.
type search struct {
	Params
	Progress
	slope float64
}

// reach records a point, and reports whether the search is over. The test is Spark's.
func (s *search) reach(value float64, gradient []float64) bool {
	const flat = 1e-8
	s.Objective = value
	s.slope = floats.Norm(gradient, 2)
	s.Converged = s.slope <= max(s.Tol*math.Abs(value), flat)
	return s.Converged || s.Iterations >= s.MaxIter
}

// stall ends a search that finds no lower point. That is the minimum if rounding can explain it.
func (s *search) stall() Progress {
	const hiddenByRounding = 1e-6
	s.Converged = s.slope <= hiddenByRounding*max(math.Abs(s.Objective), 1)
	return s.Progress
}

// minimize moves x to where f plus the sum of l1[i]·|x[i]| is least.
func minimize(f objective, x, l1 []float64, p Params) (Progress, error) {
	gradient := make([]float64, len(x))
	value, err := f(x, gradient)
	if err != nil {
		return Progress{}, err
	}
	if !data.Finite(value) || !data.AllFinite(gradient) {
		return Progress{}, data.ErrOverflow
	}
	s := &search{Params: p}
	at := &optimize.Location{X: slices.Clone(x), F: value, Gradient: gradient}
	if floats.Max(l1) > 0 {
		return s.byOrthants(f, x, l1, at)
	}
	return s.smoothly(f, x, at)
}

// smoothly runs L-BFGS. It drives the method itself, since optimize.Minimize calls f on goroutines of its own.
func (s *search) smoothly(f objective, x []float64, at *optimize.Location) (Progress, error) {
	const mostTrials = 40
	if s.reach(at.F, at.Gradient) {
		return s.Progress, nil
	}
	method := optimize.LinesearchMethod{
		NextDirectioner: &optimize.LBFGS{Store: history},
		Linesearcher:    &optimize.MoreThuente{DecreaseFactor: 1e-4},
	}
	operation, stalled := method.Init(at)
	for trials := 0; stalled == nil && trials < mostTrials; operation, stalled = method.Iterate(at) {
		if operation == optimize.MajorIteration {
			copy(x, at.X)
			s.Iterations++
			trials = 0
			if s.reach(at.F, at.Gradient) {
				return s.Progress, nil
			}
			continue
		}
		var err error
		if at.F, err = f(at.X, at.Gradient); err != nil {
			return Progress{}, err
		}
		trials++
	}
	return s.stall(), nil
}

// byOrthants runs OWL-QN, which gonum lacks: L-BFGS whose steps stop where a coordinate would change its sign.
func (s *search) byOrthants(f objective, x, l1 []float64, at *optimize.Location) (Progress, error) {
	const mostTrials, sufficient = 40, 1e-4
	var past []change
	value := at.F + penalty(x, l1)
	gradient := at.Gradient
	for {
		steepest := pseudoGradient(x, gradient, l1)
		if s.reach(value, steepest) {
			return s.Progress, nil
		}
		direction := descend(steepest, past)
		for i := range direction {
			if x[i] == 0 && l1[i] > 0 && direction[i]*steepest[i] >= 0 {
				direction[i] = 0
			}
		}
		next := change{step: make([]float64, len(x)), turn: make([]float64, len(x))}
		step := 1.0
		for trials := 0; ; trials++ {
			if trials == mostTrials {
				return s.stall(), nil
			}
			for i := range x {
				at.X[i] = x[i] + step*direction[i]
				if l1[i] > 0 && at.X[i]*x[i] < 0 {
					at.X[i] = 0
				}
			}
			smooth, err := f(at.X, next.turn)
			if err != nil {
				return Progress{}, err
			}
			floats.SubTo(next.step, at.X, x)
			if lower := smooth + penalty(at.X, l1); lower < value && lower <= value+sufficient*floats.Dot(steepest, next.step) {
				value = lower
				break
			}
			step /= 2
		}
		copy(x, at.X)
		for i, slope := range next.turn {
			next.turn[i], gradient[i] = slope-gradient[i], slope
			if next.step[i] == 0 { // the curvature that matters is among the coordinates that move
				next.turn[i] = 0
			}
		}
		next.curvature = floats.Dot(next.step, next.turn)
		if next.curvature > 0 {
			past = append(past[max(0, len(past)+1-history):], next)
		}
		s.Iterations++
	}
}

func penalty(x, l1 []float64) (sum float64) {
	for i, weight := range l1 {
		sum += weight * math.Abs(x[i])
	}
	return sum
}

// pseudoGradient returns the shortest subgradient.
func pseudoGradient(x, gradient, l1 []float64) []float64 {
	steepest := make([]float64, len(x))
	for i, slope := range gradient {
		if x[i] != 0 {
			steepest[i] = slope + math.Copysign(l1[i], x[i])
		} else {
			steepest[i] = math.Copysign(max(math.Abs(slope)-l1[i], 0), slope)
		}
	}
	return steepest
}

// A change is one step, how the gradient turned over it, and their product.
type change struct {
	step, turn []float64
	curvature  float64
}

// descend returns the quasi-Newton direction.
func descend(gradient []float64, past []change) []float64 {
	direction := floats.ScaleTo(make([]float64, len(gradient)), -1, gradient)
	if len(past) == 0 {
		return direction
	}
	shares := make([]float64, len(past))
	for i, c := range slices.Backward(past) {
		shares[i] = floats.Dot(c.step, direction) / c.curvature
		floats.AddScaled(direction, -shares[i], c.turn)
	}
	last := past[len(past)-1]
	floats.Scale(last.curvature/floats.Dot(last.turn, last.turn), direction)
	for i, c := range past {
		floats.AddScaled(direction, shares[i]-floats.Dot(c.turn, direction)/c.curvature, c.step)
	}
	return direction
}
