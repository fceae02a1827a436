package exchange

import (
	"iter"

	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/exec/hashtable"
	"github.com/gosql/gosql/exec/operator"
	"github.com/gosql/gosql/exec/spill"
	"github.com/gosql/gosql/rdd"
)

// A Part is all rows of the buckets from From up to To.
type Part struct {
	From, To int
	Rows     int
	// Bytes is about the memory that the rows need.
	Bytes int64
	runs  []*spill.Chunk
	// earlier and later count the rows of other reducers that the runs lack.
	earlier, later int64
}

// Whole returns all rows of a reducer's blocks.
func Whole(blocks []*Block) Part {
	var all Part
	for _, block := range blocks {
		all.From = block.from
		all.To = block.to
		all.runs = append(all.runs, block.runs...)
		all.earlier += block.earlier
		all.later += block.later
	}
	return all.Buckets(all.From, all.To)
}

// Buckets returns the part of the same shuffle that has the given buckets.
func (p Part) Buckets(from, to int) Part {
	part := Part{From: from, To: to, runs: p.runs, earlier: p.earlier, later: p.later}
	for _, run := range p.runs {
		rows := run.Starts[to] - run.Starts[from]
		part.Rows += int(rows)
		part.Bytes += run.Bytes * int64(rows) / int64(run.Rows())
	}
	return part
}

// Split cuts p into parts, in order, that have at most so many rows and bytes, or else one bucket.
// They may be empty.
func (p Part) Split(rows int, bytes int64) iter.Seq[Part] {
	return func(yield func(Part) bool) {
		if p.Rows <= rows && p.Bytes <= bytes {
			yield(p)
			return
		}
		part := Part{From: p.From, To: p.From, runs: p.runs, earlier: p.earlier, later: p.later}
		for ; part.To < p.To; part.To++ {
			next := p.Buckets(part.To, part.To+1)
			if part.To > part.From && (part.Rows+next.Rows > rows || part.Bytes+next.Bytes > bytes) {
				if !yield(part) {
					return
				}
				part.From, part.Rows, part.Bytes = part.To, 0, 0
			}
			part.Rows += next.Rows
			part.Bytes += next.Bytes
		}
		yield(part)
	}
}

// Place returns the number of rows, of all reducers, in the buckets before p, and in all buckets.
func (p Part) Place() (before, total int64) {
	before, total = p.earlier, p.earlier+p.later
	for _, run := range p.runs {
		before += int64(run.Starts[p.From])
		total += int64(run.Rows())
	}
	return before, total
}

// Each passes the rows of p to emit, flat, at most size at a time. Rows of one bucket keep their order.
func (p Part) Each(t *rdd.Task, size int, emit operator.Emit) error {
	var reader spill.Reader
	for _, run := range p.runs {
		if err := t.Err(); err != nil {
			return err
		}
		if err := reader.Pieces(run, p.From, p.To, size, emit); err != nil {
			return err
		}
	}
	return nil
}

// workingCopies is about how many times its own size a part takes up while an operator works on it.
const workingCopies = 3

// PartBytes returns the size of the largest part that a task should work on at once.
func PartBytes(q *operator.Query) int64 {
	return q.TaskMemory() / workingCopies
}

// EachHashed calls use with parts of p, none empty, of about so many rows. The rows were shuffled by the
// hash of the columns at keys. A bucket too large for a task is shuffled again by more bits of that hash,
// so only the rows of one key can make a part that is.
func (p Part) EachHashed(q *operator.Query, t *rdd.Task, rows int, keys []int, use func(Part) error) error {
	return p.eachHashed(q, t, rows, keys, 0, use)
}

// maxSkip leaves a bucket's worth of the hash's low half.
const maxSkip = 32 - bucketBits

func (p Part) eachHashed(q *operator.Query, t *rdd.Task, rows int, keys []int, skip uint, use func(Part) error) error {
	for part := range p.Split(rows, PartBytes(q)) {
		var err error
		switch {
		case part.Rows == 0:
		case part.Bytes <= PartBytes(q), len(keys) == 0, skip == maxSkip, skip > 0 && part.Rows > p.Rows/2:
			err = use(part)
		default:
			err = part.reshuffle(q, t, keys, skip+bucketBits, func(finer Part) error {
				return finer.eachHashed(q, t, rows, keys, skip+bucketBits, use)
			})
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (p Part) reshuffle(q *operator.Query, t *rdd.Task, keys []int, skip uint, use func(Part) error) error {
	return Locally(q, HashBuckets, func(w *Writer) error {
		w.skip = skip
		return p.Each(t, q.BatchSize, w.ByColumns(keys))
	}, use)
}

// ByColumns returns the function that adds batches to w by the hash of the columns at keys.
func (w *Writer) ByColumns(keys []int) operator.Emit {
	var hasher hashtable.Hasher
	var picked columnar.Batch
	return func(b *columnar.Batch) error {
		return w.AddHashed(b, hasher.Hash(operator.Pick(&picked, b, keys).Columns, b.Rows))
	}
}

// Locally sorts rows into buckets within one task: fill adds them to a writer, and use is given them all.
func Locally(q *operator.Query, buckets int, fill func(*Writer) error, use func(Part) error) error {
	w := NewWriter(q, buckets)
	defer w.Close()
	if err := fill(w); err != nil {
		return err
	}
	blocks, err := w.Blocks(1)
	if err != nil {
		return err
	}
	defer blocks[0].Release()
	return use(Whole(blocks))
}

// Reduce returns the rows that reduce makes of each reducer's part of a shuffle.
func Reduce(shuffled *rdd.RDD[*Block], name string, reduce func(t *rdd.Task, partition int, all Part, emit operator.Emit) error) *operator.Rows {
	return rdd.PipeIndexed(shuffled, name, func(t *rdd.Task, partition int, in rdd.Input[*Block], emit operator.Emit) error {
		blocks, err := rdd.Gather(in)
		if err != nil {
			return err
		}
		return reduce(t, partition, Whole(blocks), emit)
	})
}
