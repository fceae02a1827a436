// Package exchange moves rows between stages. A map task sorts its rows into numbered buckets, and
// each reducer takes a range of buckets, which it can work through a few at a time within the cache.
package exchange

import (
	"iter"

	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/exec/operator"
	"github.com/gosql/gosql/internal/memory"
	"github.com/gosql/gosql/rdd"
)

// HashBuckets is the usual number of buckets for hashed keys.
const HashBuckets = 256

// A run holds up to runRows rows, or about runBytes bytes.
const (
	runRows  = 1 << 17
	runBytes = 8 << 20
)

// A run is some rows in the order of their buckets, and within a bucket in order of arrival.
type run struct {
	rows *columnar.Batch
	// starts has the first row of each bucket, and then the number of rows.
	starts []int32
}

// A Writer takes the rows of one map task.
type Writer struct {
	buckets     int
	reservation *memory.Reservation
	staged      *columnar.Batch
	targets     []int32
	order       []int32
	runs        []run
	runsSize    int64
}

// NewWriter returns a writer with that many buckets. Close it when the task ends.
func NewWriter(q *operator.Query, buckets int) *Writer {
	return &Writer{buckets: buckets, reservation: q.Memory.Reserve("shuffle")}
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
	targets, buckets := w.targets[first:], uint64(w.buckets)
	for i, hash := range hashes {
		targets[i] = int32(uint64(uint32(hash)) * buckets >> 32)
	}
	return w.stage(b)
}

func (w *Writer) stage(b *columnar.Batch) error {
	if w.staged == nil {
		w.staged = b.EmptyLike()
	}
	w.staged.AppendBatch(b)
	if w.staged.Rows+b.Rows > runRows || w.staged.Used() >= runBytes {
		w.endRun()
	}
	return w.reservation.Resize(w.runsSize + w.staged.Size())
}

// endRun sorts the staged rows by bucket, by counting.
func (w *Writer) endRun() {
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
	sorted.ReserveLike(w.staged, w.staged.Rows)
	sorted.AppendRows(w.staged, order)
	w.runs = append(w.runs, run{rows: sorted, starts: starts[:w.buckets+1]})
	w.runsSize += sorted.Size()
	w.staged.Clear()
	w.targets = w.targets[:0]
}

// Blocks ends the writing, and returns a block for each reducer, with the buckets shared out in order.
// The shuffle that takes the blocks accounts for their memory from then on.
func (w *Writer) Blocks(reducers int) []*Block {
	if len(w.targets) > 0 {
		w.endRun()
	}
	blocks := make([]*Block, reducers)
	for i := range blocks {
		blocks[i] = &Block{runs: w.runs, from: i * w.buckets / reducers, to: (i + 1) * w.buckets / reducers}
		blocks[i].size = w.runsSize / int64(reducers)
	}
	return blocks
}

// Close gives back the writer's reservation.
func (w *Writer) Close() {
	w.reservation.Release()
}

// A Block is the rows that one map task has for one reducer.
type Block struct {
	runs     []run
	from, to int
	size     int64
}

// Size returns the block's share of its map task's memory, in bytes.
func (b *Block) Size() int64 {
	return b.size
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

// A Part is all rows of some neighbouring buckets.
type Part struct {
	Rows     int
	runs     []run
	from, to int
}

// Place returns the number of rows, of all reducers, in the buckets before p, and in all buckets.
func (p Part) Place() (before, total int64) {
	for _, r := range p.runs {
		before += int64(r.starts[p.from])
		total += int64(r.rows.Rows)
	}
	return before, total
}

// Parts divides a reducer's blocks into parts that are not empty, in the order of their buckets.
// A part ends with the bucket that brings it to the given number of rows.
func Parts(blocks []*Block, rows int) iter.Seq[Part] {
	return func(yield func(Part) bool) {
		if len(blocks) == 0 {
			return
		}
		part := Part{from: blocks[0].from, to: blocks[0].from}
		for _, block := range blocks {
			part.runs = append(part.runs, block.runs...)
		}
		for part.to < blocks[0].to {
			for _, r := range part.runs {
				part.Rows += int(r.starts[part.to+1] - r.starts[part.to])
			}
			part.to++
			if part.Rows >= rows || part.to == blocks[0].to && part.Rows > 0 {
				if !yield(part) {
					return
				}
				part.Rows, part.from = 0, part.to
			}
		}
	}
}

// Each passes the rows of p to emit, flat, at most size at a time. Rows of one bucket keep their order.
func (p Part) Each(t *rdd.Task, size int, emit operator.Emit) error {
	var slice columnar.Batch
	for _, r := range p.runs {
		if err := t.Err(); err != nil {
			return err
		}
		for from, to := int(r.starts[p.from]), int(r.starts[p.to]); from < to; from += size {
			slice.Slice(r.rows, from, min(from+size, to))
			if err := emit(&slice); err != nil {
				return err
			}
		}
	}
	return nil
}
