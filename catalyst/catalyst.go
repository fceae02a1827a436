// Package catalyst declares what the analyzer and the optimizer need from the layers above them.
// The trees, the analyzer and the optimizer are the packages below it.
package catalyst

import (
	"github.com/gosql/gosql/catalyst/expr"
	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/types"
)

// A Relation is a table as the planner sees it.
type Relation interface {
	Schema() types.Schema
	// Statistics estimates the table and the given columns.
	Statistics(columns []int) columnar.Statistics
}

// An Evaluator computes constant expressions with the kernels that run queries.
type Evaluator interface {
	// Evaluate returns the value of e, which uses no column.
	Evaluate(e expr.Expr) (columnar.Value, error)
}
