package rdd

import (
	"reflect"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/gosql/gosql/internal/scratch"
)

// A shuffle is the boundary between two stages: it keeps the blocks that its map tasks wrote.
type shuffle struct {
	id     int // of the RDD that reads it
	name   string
	parent *node
	write  func(t *Task) (*mapOutput, error)

	// writing is held by the job that runs the map stage. It is a channel so that waiting can be cancelled.
	writing chan struct{}
	// generation counts the times that a nondeterministic map stage has started over.
	generation atomic.Int64
	counted    ledger

	mu      sync.Mutex
	outputs []*mapOutput // by map task; nil where missing
	present int
	version int64 // of the parent, when the outputs were written
	account *account
}

// A mapOutput is what one map task wrote.
type mapOutput struct {
	blocks any // a slice with one block for each reducer
	size   int64
}

// release lets the blocks free what they hold outside the Go heap.
func (o *mapOutput) release() {
	for _, block := range reflect.ValueOf(o.blocks).Seq2() {
		if holder, ok := block.Interface().(interface{ Release() }); ok && !block.IsZero() {
			holder.Release()
		}
	}
}

// volume returns the bytes of the blocks, wherever they are.
func (o *mapOutput) volume() (bytes int64) {
	for _, block := range reflect.ValueOf(o.blocks).Seq2() {
		if measured, ok := block.Interface().(interface{ Volume() int64 }); ok && !block.IsZero() {
			bytes += measured.Volume()
		}
	}
	return max(bytes, o.size)
}

// A lostError says that a task's input is gone. The scheduler writes it again and retries the task.
type lostError struct {
	shuffle *shuffle // nil if the input was replaced rather than lost
}

func (*lostError) Error() string {
	return "shuffle output was lost"
}

// Shuffle ends a stage. Each partition of r is a map task, in which write returns one block for each
// reducer. Partition p of the result holds block p of every map task, in map order.
//
// Blocks are handed over as they are, and may be read again by a retry or a later job, so readers
// must not change them. They are kept until the result is unreachable or [RDD.FreeShuffles] is called.
// A non-nil block with a method Size() int64 counts that many bytes against the memory budget meanwhile,
// and one with a method Release() has it called when the block is dropped. Events report the
// size, or Volume() int64 of a block that keeps its data elsewhere.
func Shuffle[T, B any](r *RDD[T], name string, reducers int, write func(t *Task, in Input[T]) ([]B, error)) *RDD[B] {
	n := newNode(r.node.context, name, reducers, r.node)
	n.needPartitions(reducers)
	s := &shuffle{id: n.id, name: name, parent: r.node, writing: make(chan struct{}, 1)}
	s.outputs = make([]*mapOutput, r.node.partitions)
	s.write = func(t *Task) (*mapOutput, error) {
		blocks, err := write(t, r.input(t, t.partition))
		if err != nil {
			return nil, err
		}
		if len(blocks) != reducers {
			return nil, invalidArgument("%s wrote %d blocks for %d reducers", name, len(blocks), reducers)
		}
		return &mapOutput{blocks: blocks, size: sizeOfBlocks(blocks)}, nil
	}
	n.shuffle, n.nondeterministic = s, false
	n.code, n.travels = []any{write}, reflect.TypeFor[B]()
	if r.node.nondeterministic {
		n.volatile = append(n.volatile, s)
	}
	return &RDD[B]{node: n, compute: func(t *Task, partition int, emit func(B) error) error {
		outputs, ok := s.snapshot()
		if !ok {
			return &lostError{s}
		}
		for _, output := range outputs {
			if err := t.Err(); err != nil {
				return err
			}
			if err := emit(output.blocks.([]B)[partition]); err != nil {
				return err
			}
		}
		return nil
	}}
}

func sizeOfBlocks[B any](blocks []B) int64 {
	var size int64
	for _, block := range blocks {
		sized, ok := any(block).(interface{ Size() int64 })
		if !ok {
			continue
		}
		if value := reflect.ValueOf(sized); value.Kind() != reflect.Pointer || !value.IsNil() {
			size += sized.Size()
		}
	}
	return size
}

// FreeShuffles drops the output of every shuffle in r's lineage at once, and gives its memory back.
// A job that needs it afterwards writes it again.
func (r *RDD[T]) FreeShuffles() {
	r.node.walk(func(n *node) bool {
		if n.shuffle != nil {
			n.shuffle.free()
		}
		return !n.keepsShuffles || n == r.node
	})
}

// KeepShuffles returns the elements of r as an RDD that shields r's lineage from
// [RDD.FreeShuffles] of any RDD that is made from it.
func (r *RDD[T]) KeepShuffles() *RDD[T] {
	kept := Pipe(r, "KeepShuffles", func(_ *Task, in Input[T], emit func(T) error) error { return in(emit) })
	kept.node.keepsShuffles = true
	return kept
}

// snapshot returns every map task's output, if all are there and were made from the current input.
func (s *shuffle) snapshot() ([]*mapOutput, bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.outputs, s.present == len(s.outputs) && (s.present == 0 || s.version == s.parent.version())
}

func (s *shuffle) complete() bool {
	_, ok := s.snapshot()
	return ok
}

// plan returns the map tasks to run. It first drops outputs that a new run would not agree with.
func (s *shuffle) plan() []int {
	s.mu.Lock()
	defer s.mu.Unlock()
	if version := s.parent.version(); s.parent.nondeterministic || s.version != version {
		s.freeLocked()
		s.version = version
		s.generation.Add(1)
	}
	var missing []int
	for i, output := range s.outputs {
		if output == nil {
			missing = append(missing, i)
		}
	}
	return missing
}

func (s *shuffle) put(partition int, output *mapOutput) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if err := s.accountLocked().grow(output.size); err != nil {
		return err
	}
	s.outputs[partition] = output
	s.present++
	return nil
}

func (s *shuffle) openedAccount() *account {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.accountLocked()
}

func (s *shuffle) accountLocked() *account {
	if s.account == nil {
		s.account = openAccount(s.parent.context.store, "the shuffle for "+s.name, s, (*shuffle).free)
	}
	return s.account
}

func (s *shuffle) free() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.freeLocked()
}

func (s *shuffle) freeLocked() {
	s.dropLocked(func(int) bool { return true })
	if s.account != nil {
		_ = s.account.close() // the data is not wanted, so failing to close its file loses nothing
	}
}

// discard gives up a file that could not be read, unless another task has done so.
func (s *shuffle) discard(damaged *scratch.File) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.uses(damaged) {
		s.freeLocked()
	}
}

// uses reports whether some output lies in file.
func (s *shuffle) uses(file *scratch.File) bool {
	return slices.ContainsFunc(s.outputs, func(output *mapOutput) bool {
		if output == nil {
			return false
		}
		blocks, _ := output.blocks.([]*block)
		return slices.ContainsFunc(blocks, func(b *block) bool { return b.liesIn(file) })
	})
}

// drop forgets the outputs of the map tasks for which lost is true.
func (s *shuffle) drop(lost func(partition int) bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.dropLocked(lost)
}

func (s *shuffle) dropLocked(lost func(partition int) bool) {
	if s.present == 0 {
		return
	}
	s.outputs = slices.Clone(s.outputs) // readers hold the old slice
	var size int64
	for i, output := range s.outputs {
		if output != nil && lost(i) {
			size += output.size
			output.release()
			s.outputs[i] = nil
			s.present--
		}
	}
	s.account.shrink(size)
}
