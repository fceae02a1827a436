package exchange

import (
	"cmp"

	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/exec/hashtable"
	"github.com/gosql/gosql/exec/operator"
	"github.com/gosql/gosql/physical"
	"github.com/gosql/gosql/rdd"
)

// Repartition carries out a hash or round-robin exchange that stands by itself.
func Repartition(q *operator.Query, n *physical.Exchange, input *operator.Rows) *operator.Rows {
	partitions := cmp.Or(n.Partitions, q.Partitions)
	if n.Distribution != physical.Hash && q.Cluster.Distributed() {
		input = input.Nondeterministic() // where a row is dealt depends on its order, which a rerun under other memory may change
	}
	shuffled := Shuffle(q, input, partitions, partitions, func(t *rdd.Task, w *Writer) (operator.Emit, error) {
		if n.Distribution == physical.Hash {
			return byHash(q, t, n, w)
		}
		next := t.Partition()
		var buckets []int32
		return func(b *columnar.Batch) error {
			buckets = buckets[:0]
			for range b.Rows {
				next++
				buckets = append(buckets, int32(next%partitions))
			}
			return w.Add(b, buckets)
		}, nil
	})
	return Reduce(shuffled, "Exchange", func(t *rdd.Task, _ int, all Part, emit operator.Emit) error {
		return all.Each(t, q.BatchSize, emit)
	})
}

// Shuffle ends a stage. For each map task, start returns the function that adds its batches to the writer.
func Shuffle(q *operator.Query, input *operator.Rows, buckets, reducers int, start func(*rdd.Task, *Writer) (operator.Emit, error)) *rdd.RDD[*Block] {
	return rdd.Shuffle(input, "Exchange", reducers, func(t *rdd.Task, in operator.Input) ([]*Block, error) {
		w := NewWriter(q, buckets)
		defer w.Close()
		add, err := start(t, w)
		if err != nil {
			return nil, err
		}
		if err := in(add); err != nil {
			return nil, err
		}
		return w.Blocks(reducers)
	})
}

// byHash returns the function that adds batches to w by the hash of the keys of n.
func byHash(q *operator.Query, t *rdd.Task, n *physical.Exchange, w *Writer) (operator.Emit, error) {
	program, err := q.Env(t.Partition()).Compile(n.Keys, n.Input.Output())
	var hasher hashtable.Hasher
	return func(b *columnar.Batch) error {
		keys, err := program.Run(b)
		if err != nil {
			return err
		}
		return w.AddHashed(b, hasher.Hash(keys, b.Rows))
	}, err
}
