package operator

import (
	"github.com/gosql/gosql/catalyst/expr"
	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/exec/eval"
	"github.com/gosql/gosql/rdd"
)

// Project returns the values of list for each row of input, which has the given columns.
func (q *Query) Project(input *Rows, list []expr.Expr, columns []*expr.Column) *Rows {
	return rdd.Build(projected{q, input, list, columns})
}

type projected struct {
	q       *Query
	input   *Rows
	list    []expr.Expr
	columns []*expr.Column
}

func (p projected) Build() *Rows {
	return p.q.Step(p.input, "Project", func(_ *rdd.Task, env eval.Env, emit Emit) (Emit, error) {
		return Projection(env, p.list, p.columns, emit)
	})
}

// Projection returns the function that passes the values of list, for each batch, to emit.
func Projection(env eval.Env, list []expr.Expr, columns []*expr.Column, emit Emit) (Emit, error) {
	program, err := env.Compile(list, columns)
	var out columnar.Batch
	return func(b *columnar.Batch) (err error) {
		if out.Columns, err = program.Run(b); err != nil {
			return err
		}
		out.Rows = b.Rows
		return emit(&out)
	}, err
}
