// Package cost estimates how many rows, and how many different values, a logical plan yields.
// It works from what files say of themselves: row counts, ranges, NULL counts and dictionary sizes.
package cost

import (
	"math"

	"github.com/gosql/gosql/catalyst/expr"
	"github.com/gosql/gosql/catalyst/plan"
)

// Guesses for what nothing tells.
const (
	unknownRows     = 1000
	rowsPerGenerate = 4
	recursionRounds = 10
	maxRows         = 1e60 // keeps products finite
)

// An Estimator remembers its estimates. It is not safe for concurrent use.
type Estimator struct {
	known  map[plan.Node]*Estimate
	tables map[expr.ID]plan.Node
}

// NewEstimator returns an estimator that knows nothing yet.
func NewEstimator() *Estimator {
	return &Estimator{known: map[plan.Node]*Estimate{}, tables: map[expr.ID]plan.Node{}}
}

// Declare notes the shared tables of a whole plan, so that any part of it can be estimated by itself.
func (e *Estimator) Declare(root plan.Node) {
	plan.Walk(root, e.declare)
}

func (e *Estimator) declare(n plan.Node) {
	switch n := n.(type) {
	case *plan.With:
		e.tables[n.ID] = n.Def
	case *plan.Recursive:
		e.tables[n.ID] = n.Anchor
	}
}

// Rows estimates the number of rows of n. It is at least 1.
func (e *Estimator) Rows(n plan.Node) float64 {
	return e.Of(n).Rows
}

// Distinct estimates the number of different combinations of keys over the rows of n.
func (e *Estimator) Distinct(n plan.Node, keys []expr.Expr) float64 {
	return e.Of(n).Distinct(keys)
}

// Of returns the estimate for n, which the caller must not change.
func (e *Estimator) Of(n plan.Node) *Estimate {
	if known := e.known[n]; known != nil {
		return known
	}
	e.declare(n)
	estimate := e.estimate(n)
	estimate.Rows = min(max(estimate.Rows, 1), maxRows)
	e.known[n] = estimate
	return estimate
}

func (e *Estimator) estimate(n plan.Node) *Estimate {
	switch n := n.(type) {
	case *plan.Scan:
		return ofScan(n)
	case *plan.Values:
		return &Estimate{Rows: float64(len(n.Rows))}
	case *plan.Range:
		rows := max(math.Ceil((float64(n.End)-float64(n.Start))/float64(n.Step)), 1)
		ids := baseColumn(rows, n.Column.ID)
		ids.guessed = false
		ids.ranged = true
		ids.low = float64(min(n.Start, n.End))
		ids.high = float64(max(n.Start, n.End))
		return &Estimate{Rows: rows, columns: map[expr.ID]column{n.Column.ID: ids}}
	case *plan.Project:
		return e.Of(n.Input).project(n.Items)
	case *plan.Filter:
		return e.Of(n.Input).filter(n.Cond)
	case *plan.Join:
		return ofJoin(n, e.Of(n.Left), e.Of(n.Right))
	case *plan.Aggregate:
		return e.Of(n.Input).group(n)
	case *plan.Expand:
		input := e.Of(n.Input)
		parts := make([]*Estimate, len(n.Projections))
		for i := range parts {
			parts[i] = input
		}
		return concatenate(n.Columns, parts, n.Projections)
	case *plan.Union, *plan.SetOp:
		var parts []*Estimate
		var values [][]expr.Expr
		for _, input := range plan.Inputs(n) {
			parts = append(parts, e.Of(input))
			values = append(values, expr.List(input.Output()))
		}
		return concatenate(n.Output(), parts, values)
	case *plan.Generate:
		return e.Of(n.Input).withRows(e.Rows(n.Input) * rowsPerGenerate)
	case *plan.Limit:
		rows := e.Rows(n.Input) - float64(n.Offset)
		if n.Count != plan.NoLimit {
			rows = min(rows, float64(n.Count))
		}
		return e.Of(n.Input).sample(rows)
	case *plan.Sample:
		return e.Of(n.Input).sample(e.Rows(n.Input) * n.Fraction)
	case *plan.With:
		return e.Of(n.Body)
	case *plan.Recursive:
		return &Estimate{Rows: e.Rows(n.Anchor) + recursionRounds*e.Rows(n.Step)}
	case *plan.Ref:
		return e.ofRef(n)
	default:
		return e.Of(plan.Inputs(n)[0])
	}
}

func (e *Estimator) ofRef(ref *plan.Ref) *Estimate {
	def := e.tables[ref.ID]
	if def == nil {
		return &Estimate{Rows: unknownRows}
	}
	output := def.Output()
	items := make([]expr.Named, len(ref.Columns))
	for i, c := range ref.Columns {
		items[i] = expr.Named{Column: c, Expr: output[ref.Indexes[i]]}
	}
	return e.Of(def).project(items)
}
