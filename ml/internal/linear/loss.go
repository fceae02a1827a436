package linear

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/gosql/gosql/internal/memory"
	"github.com/gosql/gosql/ml/internal/kernel"
)

// A Softmax turns margins into probabilities, block after block.
type Softmax struct {
	// Of each row, the highest margin, and the sum of the exponentials of the margins less that.
	highest, total []float64
}

// Apply replaces the margins of each class with its probabilities.
func (s *Softmax) Apply(margins [][]float64) {
	s.highest = append(s.highest[:0], margins[0]...)
	for _, output := range margins[1:] {
		highest := s.highest[:len(output)]
		for row, margin := range output {
			highest[row] = max(highest[row], margin)
		}
	}
	s.total = memory.ExtendZeroed(s.total[:0], len(s.highest))
	for _, output := range margins {
		floats.Sub(output, s.highest)
		kernel.Exp(output)
		floats.Add(s.total, output)
	}
	for _, output := range margins {
		floats.Div(output, s.total)
	}
}

// losses is scratch space for the log loss of a block.
type losses struct {
	Softmax
	own []float64
}

// toResiduals turns the margins of each output into its probability, less 1 for the rows of its
// class, and returns the sum of the rows' losses. A lone output is class 1, against a margin of 0.
func (l *losses) toResiduals(margins [][]float64, labels []float64) (loss float64) {
	if len(margins) == 1 {
		return l.binomial(margins[0], labels)
	}
	l.own = memory.Reuse(l.own, len(labels))
	for row, label := range labels {
		l.own[row] = margins[int(label)][row]
	}
	l.Apply(margins)
	for row, label := range labels {
		loss += l.highest[row] - l.own[row]
		margins[int(label)][row]--
	}
	return loss + sumOfLogs(l.total)
}

func (l *losses) binomial(margins, labels []float64) float64 {
	total := memory.Reuse(l.total, len(margins))
	for row, margin := range margins {
		total[row] = -math.Abs(margin)
	}
	kernel.Exp(total)
	loss := 0.0
	for row, margin := range margins {
		loss += (margin+math.Abs(margin))/2 - labels[row]*margin
		total[row]++
		margins[row] = 0.5 - labels[row] + math.Copysign(1/total[row]-0.5, margin)
	}
	l.total = total
	return loss + sumOfLogs(total)
}

// sumOfLogs takes one logarithm for many values. None is below 1 or above the number of classes, so
// their product is finite.
func sumOfLogs(values []float64) (sum float64) {
	const run = 64
	for start := 0; start < len(values); start += run {
		sum += math.Log(floats.Prod(values[start:min(start+run, len(values))]))
	}
	return sum
}
