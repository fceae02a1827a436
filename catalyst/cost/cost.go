// Package cost estimates how many rows, and how many different values, a logical plan yields.
package cost

import (
	"github.com/gosql/gosql/catalyst/expr"
	"github.com/gosql/gosql/catalyst/plan"
)

// An Estimator remembers its estimates. It is not safe for concurrent use.
type Estimator struct{}

// NewEstimator returns an estimator that knows nothing yet.
func NewEstimator() *Estimator {
	return &Estimator{}
}

// Rows estimates the number of rows of n.
func (e *Estimator) Rows(n plan.Node) float64 {
	if scan, ok := n.(*plan.Scan); ok {
		return scan.Relation.Statistics(nil).Rows
	}
	rows := 1.0
	for _, input := range plan.Inputs(n) {
		rows = max(rows, e.Rows(input))
	}
	return rows
}

// Distinct estimates the number of different combinations of keys over the rows of n.
func (e *Estimator) Distinct(n plan.Node, _ []expr.Expr) float64 {
	return e.Rows(n)
}
