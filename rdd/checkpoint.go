package rdd

import (
	"cmp"
	"context"
	"errors"
	"runtime"

	"github.com/gosql/gosql/internal/sqlerr"
)

// A checkpoint is the partitions of an RDD that has no lineage to fall back on.
type checkpoint struct {
	account *account
	blocks  []*block
}

// Checkpoint computes r now, writes it to local disk, and returns an RDD that reads it from there
// and has no lineage. That bounds the lineage of a loop, and fixes a nondeterministic RDD's elements.
// On a cluster that is the driver's disk, which no loss of an executor touches.
// The data lasts until the result is unreachable or the context is closed.
func (r *RDD[T]) Checkpoint(ctx context.Context) (*RDD[T], error) {
	f := formatOf[T]()
	if err := cmp.Or(r.node.err, f.err); err != nil {
		return nil, err
	}
	c, saved := r.node.context, &checkpoint{}
	saved.account = openAccount(c.store, "Checkpoint", saved, func(*checkpoint) {})
	blocks, err := unbox[*block](r.runAction(ctx, inDriver, actionFunc[T, *block](func(_ *Task, in Input[T]) (*block, error) {
		w := newBlockWriter(f, 1)
		err := in(func(item T) error {
			if w.add(0, item) {
				return w.spill(saved.account)
			}
			return nil
		})
		if err == nil {
			err = w.spill(saved.account)
		}
		return w.finish()[0], err
	})))
	if err != nil {
		return nil, errors.Join(err, saved.account.close())
	}
	saved.blocks = blocks
	result := Local(c, "Checkpoint", len(blocks), func(t *Task, partition int, emit func(T) error) error {
		b := saved.blocks[partition]
		err := f.read(t, b, emit)
		runtime.KeepAlive(saved)
		if b.damagedFile(err) != nil {
			return sqlerr.New("CHECKPOINT_RDD_BLOCK_ID_NOT_FOUND", "partition %d of a checkpoint is lost: %v", partition, err)
		}
		return err
	})
	result.node.partitioner = r.node.partitioner
	return result, nil
}
