// Package exchange moves rows between stages. A map task sorts its rows into numbered buckets, and
// each reducer takes a range of buckets, which it can work through a few at a time within the cache.
// What the budget has no room for waits on disk.
package exchange

import (
	"slices"

	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/exec/operator"
	"github.com/gosql/gosql/exec/spill"
	"github.com/gosql/gosql/internal/memory"
	"github.com/gosql/gosql/rdd"
)

// HashBuckets is the usual number of buckets for hashed keys.
const HashBuckets = 1 << bucketBits

const bucketBits = 8

// A Writer takes the rows of one map task. It cuts them into runs: chunks whose pieces are the buckets,
// each with its rows in order of arrival.
type Writer struct {
	buckets     int
	reservation *memory.Reservation
	staged      *columnar.Batch
	targets     []int32
	order       []int32
	// pile is nil once the blocks own it.
	pile *spill.Pile
	runs []*spill.Chunk
	// skip is how many bits of a hash have been used up by earlier rounds.
	skip uint
}

// NewWriter returns a writer with that many buckets. Close it when the task ends.
func NewWriter(q *operator.Query, buckets int) *Writer {
	return &Writer{buckets: buckets, reservation: q.Memory.Reserve("a shuffle"), pile: q.NewPile()}
}

// Add copies the rows of b, each to the given bucket.
func (w *Writer) Add(b *columnar.Batch, buckets []int32) error {
	w.targets = append(w.targets, buckets...)
	return w.stage(b)
}

// AddHashed copies the rows of b, each to the bucket that its hash picks. That uses the hash's low half,
// which a hash table does not.
func (w *Writer) AddHashed(b *columnar.Batch, hashes []uint64) error {
	first := len(w.targets)
	w.targets = memory.Extend(w.targets, first+len(hashes))
	targets, buckets, skip := w.targets[first:], uint64(w.buckets), w.skip&31
	for i, hash := range hashes {
		targets[i] = int32(uint64(uint32(hash)<<skip) * buckets >> 32)
	}
	return w.stage(b)
}

func (w *Writer) stage(b *columnar.Batch) error {
	if w.staged == nil {
		w.staged = b.EmptyLike()
	}
	w.staged.AppendBatch(b)
	if w.staged.Rows+b.Rows > operator.ChunkRows || w.staged.Used() >= operator.ChunkBytes {
		if err := w.endRun(); err != nil {
			return err
		}
	}
	return w.reservation.Resize(w.staged.Size())
}

// endRun sorts the staged rows by bucket, by counting.
func (w *Writer) endRun() error {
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
	sorted := w.staged.EmptyLike()
	if slices.IsSorted(w.targets) {
		sorted, w.staged = w.staged, sorted
	} else {
		sorted.ReserveLike(w.staged, w.staged.Rows)
		sorted.AppendRows(w.staged, order)
		w.staged.Clear()
	}
	w.targets = w.targets[:0]
	run, err := w.pile.Add(sorted, starts[:w.buckets+1])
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

// Gather returns the blocks of one reducer, in map order.
func Gather[B any](in rdd.Input[B]) ([]B, error) {
	var blocks []B
	err := in(func(block B) error {
		blocks = append(blocks, block)
		return nil
	})
	return blocks, err
}
