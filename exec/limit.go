package exec

import (
	"errors"
	"math"

	"github.com/gosql/gosql/catalyst/plan"
	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/exec/operator"
	"github.com/gosql/gosql/physical"
	"github.com/gosql/gosql/rdd"
)

// limit streams its input in order, as a job within its one task, and stops it once it has enough.
func limit(q *operator.Query, n *physical.Limit, input *operator.Rows) *operator.Rows {
	end := int64(math.MaxInt64)
	if n.Count != plan.NoLimit && n.Count < end-n.Offset {
		end = n.Offset + n.Count
	}
	input = rdd.Build(heads{input, end})
	q.OnClose(input.FreeShuffles)
	rows := rdd.Local(q.Cluster, "Limit", 1, func(t *rdd.Task, _ int, emit operator.Emit) error {
		if end == n.Offset {
			return nil
		}
		produce := func(_ *rdd.Task, in operator.Input, send operator.Emit) error {
			return in(func(b *columnar.Batch) error { return send(b.Clone()) })
		}
		all := func(consume operator.Emit) error { return rdd.Stream(t.Context(), input, produce, consume) }
		return between(all, n.Offset, end, emit)
	})
	if !input.Deterministic() || q.Cluster.Distributed() {
		return rows.Nondeterministic() // which rows come first may change when a lost executor's are computed again
	}
	return rows
}

// heads keeps that many first rows of each partition.
type heads struct {
	input *operator.Rows
	rows  int64
}

func (h heads) Build() *operator.Rows {
	return rdd.Pipe(h.input, h.input.Name(), func(_ *rdd.Task, in operator.Input, emit operator.Emit) error {
		return between(in, 0, h.rows, emit)
	})
}

// between passes rows [from, to) of in to emit, and reads no further.
func between(in operator.Input, from, to int64, emit operator.Emit) error {
	enough := errors.New("enough rows") // this call's own, as limits may be nested
	var slice columnar.Batch
	var seen int64
	err := in(func(b *columnar.Batch) error {
		first, last := max(from-seen, 0), min(to-seen, int64(b.Rows))
		seen += int64(b.Rows)
		if first < last {
			slice.Slice(b, int(first), int(last))
			if err := emit(&slice); err != nil {
				return err
			}
		}
		if seen >= to {
			return enough
		}
		return nil
	})
	if errors.Is(err, enough) {
		return nil
	}
	return err
}
