package rdd

import (
	"errors"
	"reflect"
	"slices"

	"github.com/gosql/gosql/internal/memory"
	"github.com/gosql/gosql/internal/scratch"
)

// exchange shuffles elements: route sends each of a map task's to a reducer. Elements stay in memory
// while the budget has room, and otherwise go to disk.
func exchange[U any](parent *node, name string, reducers int, route func(t *Task, send func(reducer int, item U) error) error) *RDD[U] {
	f := formatOf[U]()
	var s *shuffle
	s = newShuffle(parent, name, reducers, func(t *Task) (any, error) {
		reservation := parent.context.store.budget.Reserve("the shuffle for " + name)
		defer reservation.Release()
		w := newBlockWriter(f, reducers)
		err := route(t, func(reducer int, item U) error {
			if w.add(reducer, item) {
				return settle(w, s, reservation)
			}
			return nil
		})
		if err == nil {
			err = settle(w, s, reservation)
		}
		return w.finish(), err
	})
	s.split = func(b any, send func(any) error) error {
		return f.eachChunk(b.(*block), func(items []U) error { return send(&block{chunks: []chunk{{items: items}}}) })
	}
	s.reader.travels = reflect.TypeFor[U]()
	return &RDD[U]{node: s.reader, compute: func(t *Task, partition int, emit func(U) error) error {
		return s.readBlocks(t, partition, func(b *block) error { return f.read(t, b, emit) })
	}}
}

// readBlocks is like read for the blocks of an exchange. It gives up a file that proves damaged.
func (s *shuffle) readBlocks(t *Task, reducer int, use func(*block) error) error {
	var damaged *scratch.File
	err := s.read(t, reducer, func(b any) error {
		err := use(b.(*block))
		damaged = b.(*block).damagedFile(err)
		return err
	})
	if damaged != nil {
		s.discard(damaged)
		return &lostError{shuffle: s}
	}
	return err
}

// settle pays for what w holds, or moves it to the shuffle's file.
func settle[T any](w *blockWriter[T], s *shuffle, reservation *memory.Reservation) error {
	store := s.parent.context.store
	if reservation.TrySpare(w.size) {
		return nil
	}
	if w.format.err != nil {
		if err := store.resize(reservation, w.size); err != nil {
			return errors.Join(err, w.format.err)
		}
		return nil
	}
	defer reservation.Release()
	return w.spill(s.openedAccount())
}

// damagedFile returns the file that err complains of, if b lies in it.
func (b *block) damagedFile(err error) *scratch.File {
	if unreadable, ok := errors.AsType[*scratch.UnreadableError](err); ok && b.liesIn(unreadable.File) {
		return unreadable.File
	}
	return nil
}

func (b *block) liesIn(file *scratch.File) bool {
	return b != nil && slices.ContainsFunc(b.chunks, func(c chunk) bool { return c.extent.File == file })
}

// summarize computes one summary of each partition of r in a stage of its own. The result has one
// partition, which holds them in order.
func summarize[T, S any](r *RDD[T], name string, summary func(t *Task, in Input[T]) (S, error)) *RDD[S] {
	return exchange(r.node, name, 1, func(t *Task, send func(int, S) error) error {
		s, err := summary(t, r.input(t, t.partition))
		if err != nil {
			return err
		}
		return send(0, s)
	})
}

// withSummaries is like [narrow], for tasks that also read summaries.
func withSummaries[T, S, U any](r *RDD[T], name string, summaries *RDD[S], compute func(t *Task, partition int, emit func(U) error) error) *RDD[U] {
	return &RDD[U]{node: newNode(r.node.context, name, r.node.partitions, r.node, summaries.node), compute: compute}
}
