package operator

import (
	"github.com/gosql/gosql/catalyst/expr"
	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/rdd"
)

// Project returns the values of list for each row of input, which has the given columns.
func (q *Query) Project(input *Rows, list []expr.Expr, columns []*expr.Column) *Rows {
	return Step(input, "Project", func(t *rdd.Task, emit Emit) (Emit, error) {
		return q.Projection(t, list, columns, emit)
	})
}

// Projection returns the function that passes the values of list, for each batch, to emit.
func (q *Query) Projection(t *rdd.Task, list []expr.Expr, columns []*expr.Column, emit Emit) (Emit, error) {
	program, err := q.Env(t).Compile(list, columns)
	var out columnar.Batch
	return func(b *columnar.Batch) (err error) {
		if out.Columns, err = program.Run(b); err != nil {
			return err
		}
		out.Rows = b.Rows
		return emit(&out)
	}, err
}
