package scan

import (
	"context"

	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/exec/operator"
	"github.com/gosql/gosql/physical"
	"github.com/gosql/gosql/rdd"
	"github.com/gosql/gosql/sources"
	"github.com/gosql/gosql/sources/inmemory"
)

// A Computed relation has its rows in an RDD. A scan joins that RDD's stage, and asks for no split or reader.
type Computed interface {
	// Rows returns flat batches of all columns.
	Rows(ctx context.Context) (*operator.Rows, error)
}

func computed(q *operator.Query, n *physical.Scan, relation Computed, request *sources.Request, runtime []runtimeFilter) (*operator.Rows, error) {
	rows, err := relation.Rows(q.Context)
	if err != nil {
		return nil, err
	}
	return rdd.PipeIndexed(rows, "Scan "+n.Name, func(t *rdd.Task, partition int, in operator.Input, emit operator.Emit) error {
		reader := inmemory.NewReader(request)
		s, err := newScanner(q.Env(partition), n, runtime, reader)
		if err != nil {
			return err
		}
		return in(func(batch *columnar.Batch) error {
			reader.Show(batch)
			return s.drain(t, emit)
		})
	}), nil
}
