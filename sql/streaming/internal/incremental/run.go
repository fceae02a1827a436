package incremental

import (
	"context"
	"slices"

	"github.com/gosql/gosql/catalyst/analyzer"
	"github.com/gosql/gosql/catalyst/plan"
	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/internal/memory"
	"github.com/gosql/gosql/internal/sqlerr"
	"github.com/gosql/gosql/sources"
	"github.com/gosql/gosql/sources/inmemory"
	"github.com/gosql/gosql/sql/internal/engine"
	"github.com/gosql/gosql/sql/streaming/internal/state"
)

// A Batch is what one micro-batch works on.
type Batch struct {
	// Rows has the new rows of each of the plan's inputs, or nil if there are none.
	Rows   []sources.Relation
	Tables []*state.Table
	// Watermark evicts state. Rows are late by Previous, which is the Watermark of the batch before: so what
	// one operator evicts is not late for the next.
	Watermark, Previous int64
}

// A Run is a micro-batch whose stateful operators have run.
type Run struct {
	Batch
	// Result is the batch's output.
	Result *engine.Query
	// LateRows counts those that were dropped.
	LateRows int64

	plan      *Plan
	observers []*observer
	cleanups  []func()
}

// Run takes a batch through the stateful operators, which change the tables. The caller closes the run.
func (p *Plan) Run(batch Batch) (_ *Run, err error) {
	r := &Run{Batch: batch, plan: p}
	defer func() {
		if err != nil {
			r.Close()
		}
	}()
	defer sqlerr.Recover(&err)
	for _, step := range p.steps {
		if err := step.run(r); err != nil {
			return nil, err
		}
	}
	r.Result = r.query(p.result)
	return r, nil
}

// Close frees what the result is computed from.
func (r *Run) Close() {
	for _, cleanup := range slices.Backward(r.cleanups) {
		cleanup()
	}
	r.cleanups = nil
}

func (r *Run) context() context.Context {
	return r.plan.statement.Context
}

func (r *Run) query(n plan.Node) *engine.Query {
	return r.plan.statement.Query(&analyzer.Result{Plan: n})
}

// each runs a part of the plan, and gives its rows to use in order, in flat batches.
func (r *Run) each(n plan.Node, use func(*columnar.Batch) error) error {
	return r.query(n).Batches(r.context(), use)
}

// isLate reports whether row i of a vector of moments is behind the watermark at an operator.
func (r *Run) isLate(moments *columnar.Vector, i int, at lag) bool {
	return expiryAt(moments, i, 0) <= r.Previous-at.behind
}

// An output gathers what a stateful operator yields in one batch.
type output struct {
	batches     []*columnar.Batch
	reservation *memory.Reservation
}

// output returns where the rows of a step's scan go.
func (r *Run) output(scan *plan.Scan) *output {
	o := &output{reservation: r.plan.statement.Session.Memory.Reserve("the output of a micro-batch")}
	r.cleanups = append(r.cleanups, o.reservation.Release)
	scan.Relation = inmemory.Later(plan.Schema(scan), assumedRows, &o.batches)
	return o
}

// assumedRows is the planner's estimate for a step's output.
const assumedRows = 1 << 12

// add copies some rows.
func (o *output) add(rows int, columns ...[]*columnar.Vector) error {
	if rows == 0 {
		return nil
	}
	copied := (&columnar.Batch{Rows: rows, Columns: slices.Concat(columns...)}).Clone()
	o.batches = append(o.batches, copied)
	return o.reservation.Resize(o.reservation.Size() + copied.Size())
}

// take returns the picked rows of some columns.
func take(columns []*columnar.Vector, picked []int32) []*columnar.Vector {
	var taken columnar.Batch
	taken.Take(&columnar.Batch{Columns: columns}, picked)
	return taken.Columns
}
