package scan

import (
	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/exec/operator"
	"github.com/gosql/gosql/rdd"
	"github.com/gosql/gosql/sources/inmemory"
)

// A Computed relation has its rows in an RDD. A scan joins that RDD's stage, and asks for no split or reader.
type Computed interface {
	// Rows returns flat batches of all columns, for q. If it has the choice, they are in at most that many partitions.
	Rows(q *operator.Query, partitions int) (*operator.Rows, error)
}

type computedScan struct {
	scan
	input *operator.Rows
}

func (c computedScan) Build() *operator.Rows {
	return rdd.PipeIndexed(c.input, "Scan "+c.node.Name, func(t *rdd.Task, partition int, in operator.Input, emit operator.Emit) error {
		reader := inmemory.NewReader(c.request)
		s, err := newScanner(c.q.Env(partition), c.node, c.runtime, reader)
		if err != nil {
			return err
		}
		return in(func(batch *columnar.Batch) error {
			reader.Show(batch)
			return s.drain(t, emit)
		})
	})
}
