package exec

import (
	"github.com/gosql/gosql/catalyst/expr"
	"github.com/gosql/gosql/catalyst/plan"
	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/exec/operator"
	"github.com/gosql/gosql/rdd"
)

func values(q *operator.Query, n *plan.Values) *operator.Rows {
	return rdd.New(q.Cluster, "Values", 1, func(_ *rdd.Task, partition int, emit operator.Emit) error {
		env := q.Env(partition)
		b := columnar.NewBatch(expr.Types(n.Columns))
		b.Rows = len(n.Rows)
		for _, row := range n.Rows {
			for c, e := range row {
				value, err := env.Constant(e)
				if err != nil {
					return err
				}
				b.Columns[c].AppendValue(value)
			}
		}
		return b.Split(q.BatchSize, emit)
	})
}

const (
	// rangeTaskRows is the fewest rows of a range that are worth a task.
	rangeTaskRows = 1 << 17
	// maxRangeTasks bounds the partitions of a huge range.
	maxRangeTasks = 1 << 12
)

func numbers(q *operator.Query, n *plan.Range, partitions int) *operator.Rows {
	count := rangeLength(n)
	partitions = int(min(uint64(partitions), count/rangeTaskRows+1, maxRangeTasks))
	if n.Partitions > 0 {
		partitions = n.Partitions
	}
	// first returns count*partition/partitions without overflow.
	first := func(partition int) uint64 {
		p, all := uint64(partition), uint64(partitions)
		return count/all*p + count%all*p/all
	}
	return rdd.New(q.Cluster, "Range", partitions, func(t *rdd.Task, partition int, emit operator.Emit) error {
		b := columnar.NewBatch([]*types.Type{types.BigInt})
		for at, end := first(partition), first(partition+1); at < end; at += uint64(b.Rows) {
			b.Rows = int(min(uint64(q.BatchSize), end-at))
			b.Columns[0].Reset(types.BigInt, b.Rows)
			slots := columnar.Values[int64](b.Columns[0])
			next := n.Start + int64(at)*n.Step
			for i := range slots {
				slots[i] = next
				next += n.Step
			}
			b.Columns[0].SetBounds(min(slots[0], slots[b.Rows-1]), max(slots[0], slots[b.Rows-1]))
			if err := t.Err(); err != nil {
				return err
			}
			if err := emit(b); err != nil {
				return err
			}
		}
		return nil
	})
}

func rangeLength(n *plan.Range) uint64 {
	switch {
	case n.Step > 0 && n.End > n.Start:
		return (uint64(n.End-n.Start)-1)/uint64(n.Step) + 1
	case n.Step < 0 && n.End < n.Start:
		return (uint64(n.Start-n.End)-1)/uint64(-n.Step) + 1
	default:
		return 0
	}
}
