package engine

import (
	"context"
	"runtime"

	"github.com/gosql/gosql/exec"
	"github.com/gosql/gosql/exec/operator"
	"github.com/gosql/gosql/internal/sqlerr"
	"github.com/gosql/gosql/rdd"
)

// Lasting runs the stages that the rows of q depend on, and returns the rows for any number of jobs.
// What they hold is freed when they are unreachable.
func (q *Query) Lasting(ctx context.Context) (rows *operator.Rows, err error) {
	defer sqlerr.Recover(&err)
	_, chosen, err := q.Plans()
	if err != nil {
		return nil, err
	}
	lasting, cancel := context.WithCancel(context.WithoutCancel(ctx))
	stop := context.AfterFunc(ctx, cancel)
	execution := q.Execution(lasting, chosen)
	inner, err := execution.Rows()
	if !stop() {
		err = ctx.Err()
	}
	if err != nil {
		execution.Close()
		return nil, err
	}
	owned := &ownedRows{rows: inner.KeepShuffles()}
	runtime.AddCleanup(owned, (*exec.Execution).Close, execution)
	return rdd.Build(owned), nil
}

// runLasting is like [Query.Run], with rows that are still good afterwards.
func (q *Query) runLasting(ctx context.Context, use Consumer) error {
	rows, err := q.Lasting(ctx)
	if err != nil {
		return err
	}
	return use(ctx, rows)
}

// ownedRows is reachable for as long as its rows are, or a task is computing them.
type ownedRows struct {
	rows *operator.Rows
}

func (o *ownedRows) Build() *operator.Rows {
	return rdd.Pipe(o.rows, "DataFrame", func(_ *rdd.Task, in operator.Input, emit operator.Emit) error {
		defer runtime.KeepAlive(o)
		return in(emit)
	})
}
