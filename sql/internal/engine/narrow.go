package engine

import (
	"github.com/gosql/gosql/catalyst/analyzer"
	"github.com/gosql/gosql/catalyst/expr"
	"github.com/gosql/gosql/catalyst/plan"
)

// Narrowed returns the query of the columns of q at some positions.
func (q *Query) Narrowed(positions []int) *Query {
	output := q.Plan.Output()
	kept := make([]*expr.Column, len(positions))
	for i, position := range positions {
		kept[i] = output[position]
	}
	narrowed := *q
	narrowed.Result = &analyzer.Result{Plan: &plan.Project{Input: q.Plan, Items: expr.PassThrough(kept)}}
	return &narrowed
}
