// Package exchange moves rows between stages. A map task sorts its rows into numbered buckets, and
// each reducer takes a range of buckets, which it can work through a few at a time within the cache.
// What the budget has no room for waits on disk.
package exchange

import (
	"sync"

	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/exec/operator"
	"github.com/gosql/gosql/exec/spill"
	"github.com/gosql/gosql/internal/memory"
)

// HashBuckets is the usual number of buckets for hashed keys.
const HashBuckets = 1 << bucketBits

const bucketBits = 8

// A Writer takes the rows of one map task. It cuts them into runs: chunks whose pieces are the buckets,
// each with its rows in order of arrival.
type Writer struct {
	buckets     int
	reservation *memory.Reservation
	// workspace is nil once the writer is closed.
	*workspace
	// pile is nil once the blocks own it.
	pile *spill.Pile
	runs []*spill.Chunk
	// skip is how many bits of a hash have been used up by earlier rounds.
	skip uint
}

// A workspace is where a run is put together. It passes from one writer to the next.
type workspace struct {
	// staged has the rows that wait, in some of vectors, and targets their buckets.
	staged         columnar.Batch
	vectors        []*columnar.Vector
	targets, order []int32
	packer         spill.Packer
}

var workspaces = sync.Pool{New: func() any { return new(workspace) }}

// NewWriter returns a writer with that many buckets. Close it when the task ends.
func NewWriter(q *operator.Query, buckets int) *Writer {
	return &Writer{buckets: buckets, reservation: q.Memory.Reserve("a shuffle"), workspace: workspaces.Get().(*workspace), pile: q.NewPile()}
}

// Add copies the rows of b, each to the given bucket.
func (w *Writer) Add(b *columnar.Batch, buckets []int32) error {
	w.targets = append(w.targets, buckets...)
	return w.stage(b)
}

// AddHashed copies the rows of b, each to the bucket that its hash picks. That uses the hash's low half,
// which a hash table does not.
func (w *Writer) AddHashed(b *columnar.Batch, hashes []uint64) error {
	w.aim(hashes)
	return w.stage(b)
}

// AddRun is like [Writer.AddHashed] for rows that are about a chunk by themselves, and copies them only once.
func (w *Writer) AddRun(b *columnar.Batch, hashes []uint64) error {
	if err := w.endRun(); err != nil {
		return err
	}
	w.aim(hashes)
	return w.keep(b)
}

func (w *Writer) aim(hashes []uint64) {
	first := len(w.targets)
	w.targets = memory.Extend(w.targets, first+len(hashes))
	targets, buckets, skip := w.targets[first:], uint64(w.buckets), w.skip&31
	for i, hash := range hashes {
		targets[i] = int32(uint64(uint32(hash)<<skip) * buckets >> 32)
	}
}

func (w *Writer) stage(b *columnar.Batch) error {
	if w.staged.Rows == 0 {
		w.shapeLike(b)
	}
	w.staged.AppendBatch(b)
	// Room that an earlier writer has left is not this one's to pay for.
	size := min(w.staged.Size(), 2*int64(w.staged.Used()))
	if w.staged.Rows+b.Rows > operator.ChunkRows || w.staged.Used() >= operator.ChunkBytes {
		if err := w.endRun(); err != nil {
			return err
		}
	}
	return w.reservation.Resize(max(size, w.reservation.Size()))
}

func (w *workspace) shapeLike(b *columnar.Batch) {
	for i, column := range b.Columns {
		if i == len(w.vectors) {
			w.vectors = append(w.vectors, new(columnar.Vector))
		}
		w.vectors[i].Reset(column.Type, 0)
	}
	w.staged.Columns = w.vectors[:len(b.Columns)]
}

func (w *Writer) endRun() error {
	err := w.keep(&w.staged)
	w.staged.Rows = 0
	return err
}

// keep makes a run of the rows that targets is for. It sorts them by bucket, by counting.
func (w *Writer) keep(rows *columnar.Batch) error {
	if len(w.targets) == 0 {
		return nil
	}
	starts := make([]int32, w.buckets+2)
	for _, bucket := range w.targets {
		starts[bucket+2]++
	}
	for i := 1; i < len(starts); i++ {
		starts[i] += starts[i-1]
	}
	w.order = memory.Reuse(w.order, len(w.targets))
	order, next := w.order, starts[1:]
	for row, bucket := range w.targets {
		order[next[bucket]] = int32(row)
		next[bucket]++
	}
	w.targets = w.targets[:0]
	run, err := w.pile.AddPacked(&w.packer, rows, order, starts[:w.buckets+1])
	w.runs = append(w.runs, run)
	return err
}

// Blocks ends the writing, and returns a block for each reducer, with the buckets shared out in order.
func (w *Writer) Blocks(reducers int) ([]*Block, error) {
	if err := w.endRun(); err != nil {
		return nil, err
	}
	blocks := make([]*Block, reducers)
	for i := range blocks {
		blocks[i] = &Block{pile: w.pile, runs: w.runs, from: i * w.buckets / reducers, to: (i + 1) * w.buckets / reducers}
	}
	w.pile = nil
	return blocks, nil
}

// Close frees what the writer holds, but for the blocks that it has returned.
func (w *Writer) Close() {
	w.reservation.Release()
	if w.pile != nil {
		w.pile.Release()
	}
	if w.workspace != nil {
		w.staged.Rows, w.targets = 0, w.targets[:0]
		workspaces.Put(w.workspace)
		w.workspace = nil
	}
}

// A Block is the rows that one map task has for one reducer.
type Block struct {
	pile     *spill.Pile
	runs     []*spill.Chunk
	from, to int
	// The runs of a block from another executor have only its own buckets. Then earlier and later count
	// the rows that its map task had for the reducers before and after.
	earlier, later int64
}

// Release frees all rows of the block's map task. A shuffle calls it when it drops that task's output.
func (b *Block) Release() {
	b.pile.Release()
}

// Volume estimates the bytes of the block's rows, in memory or on disk, for a shuffle's events.
func (b *Block) Volume() (bytes int64) {
	for _, run := range b.runs {
		bytes += run.Bytes * int64(run.Starts[b.to]-run.Starts[b.from]) / int64(max(1, run.Starts[len(run.Starts)-1]))
	}
	return bytes
}
