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
	parent, reader *node
	write          func(t *Task) (*mapOutput, error)
	// split passes a block to send, whole or as several, on its way to another executor.
	split func(block any, send func(block any) error) error
	// located is set in an executor.
	located atomic.Pointer[located]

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
	// remote is set instead in the driver of a cluster.
	remote *remoteOutput
}

// release lets the blocks free what they hold outside the Go heap.
func (o *mapOutput) release() {
	if o.remote != nil {
		o.remote.release()
		return
	}
	for _, block := range reflect.ValueOf(o.blocks).Seq2() {
		if holder, ok := block.Interface().(interface{ Release() }); ok && !block.IsZero() {
			holder.Release()
		}
	}
}

// volume returns the bytes of the blocks, wherever they are.
func (o *mapOutput) volume() (bytes int64) {
	if o.remote != nil {
		return o.remote.volume
	}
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
	// remote is set on the way from the process that missed the input to the driver.
	remote *loss
	// cause says what became of an executor.
	cause string
}

// describe returns what the driver must know of the loss.
func (e *lostError) describe() *loss {
	switch {
	case e.remote != nil:
		return e.remote
	case e.shuffle != nil && e.shuffle.reader.context.worker != nil:
		return &loss{shuffle: e.shuffle.reader.id, holder: e.shuffle.reader.context.worker.Address}
	}
	return &loss{}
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
	return Build(shuffled[T, B]{r, name, reducers, write})
}

type shuffled[T, B any] struct {
	r        *RDD[T]
	name     string
	reducers int
	write    func(t *Task, in Input[T]) ([]B, error)
}

func (recipe shuffled[T, B]) Build() *RDD[B] {
	r := recipe.r
	s := newShuffle(r.node, recipe.name, recipe.reducers, func(t *Task) (any, error) { return recipe.write(t, r.input(t, t.partition)) })
	return &RDD[B]{node: s.reader, compute: func(t *Task, partition int, emit func(B) error) error {
		return s.read(t, partition, func(block any) error {
			typed, _ := block.(B) // a nil interface is no B
			return emit(typed)
		})
	}}
}

// newShuffle returns a shuffle with the node that reads it. write returns a slice of blocks.
func newShuffle(parent *node, name string, reducers int, write func(t *Task) (blocks any, err error)) *shuffle {
	n := newNode(parent.context, name, reducers, parent)
	n.needPartitions(reducers)
	s := &shuffle{parent: parent, reader: n, writing: make(chan struct{}, 1), outputs: make([]*mapOutput, parent.partitions)}
	s.split = func(block any, send func(any) error) error { return send(block) }
	s.write = func(t *Task) (*mapOutput, error) {
		blocks, err := write(t)
		if err != nil {
			return nil, err
		}
		if written := reflect.ValueOf(blocks).Len(); written != reducers {
			return nil, invalidArgument("%s wrote %d blocks for %d reducers", name, written, reducers)
		}
		return &mapOutput{blocks: blocks, size: sizeOfBlocks(blocks)}, nil
	}
	n.shuffle, n.nondeterministic = s, false
	if parent.nondeterministic {
		n.volatile = append(n.volatile, s)
	}
	return s
}

// read pushes a reducer's block of each map task to emit.
func (s *shuffle) read(t *Task, reducer int, emit func(block any) error) error {
	if t.assigned != nil {
		return s.reader.context.worker.readShuffle(t, s, reducer, emit)
	}
	outputs, ok := s.snapshot()
	if !ok {
		return &lostError{shuffle: s}
	}
	for _, output := range outputs {
		if err := t.Err(); err != nil {
			return err
		}
		if err := emit(output.block(reducer)); err != nil {
			return err
		}
	}
	return nil
}

func (o *mapOutput) block(reducer int) any {
	return reflect.ValueOf(o.blocks).Index(reducer).Interface()
}

func sizeOfBlocks(blocks any) (size int64) {
	for _, block := range reflect.ValueOf(blocks).Seq2() {
		sized, ok := block.Interface().(interface{ Size() int64 })
		if value := reflect.ValueOf(sized); ok && (value.Kind() != reflect.Pointer || !value.IsNil()) {
			size += sized.Size()
		}
	}
	return size
}

// FreeShuffles drops the output of every shuffle in r's lineage at once, and gives its memory back.
// A job that needs it afterwards writes it again.
func (r *RDD[T]) FreeShuffles() {
	var units []int
	r.node.walk(func(n *node) bool {
		if n.shuffle != nil {
			n.shuffle.free()
		}
		if n.unit != nil && n.unit.published.Load() && n.unit.nodes[0] == n {
			units = append(units, n.id)
		}
		return !n.keepsShuffles || n == r.node
	})
	if len(units) > 0 {
		r.node.context.driver.pool.releaseEverywhere(release{units: units})
	}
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
		s.account = openAccount(s.parent.context.store, "the shuffle for "+s.reader.name, s, (*shuffle).free)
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
