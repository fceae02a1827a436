package sorting

import (
	"math/bits"
	"sort"

	"github.com/gosql/gosql/catalyst/expr"
	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/exec/exchange"
	"github.com/gosql/gosql/exec/operator"
	"github.com/gosql/gosql/internal/memory"
	"github.com/gosql/gosql/internal/simd"
	"github.com/gosql/gosql/rdd"
)

const (
	// maxRanges is the most buckets of a ranged exchange.
	maxRanges = 512
	// samplesPerRange makes the ranges even to within about a quarter.
	samplesPerRange = 16
)

// Ranged shuffles rows of a layout into buckets that follow each other in its order. Rows with equal
// keys share a bucket. It runs input at once, to draw the limits of the buckets from its rows.
func Ranged(q *operator.Query, layout *Layout, input *operator.Rows) (*rdd.RDD[*exchange.Block], error) {
	stores, err := q.Collect(input, "sort")
	if err != nil {
		return nil, err
	}
	limits := drawLimits(layout, stores)
	buckets := len(limits.words)
	return exchange.Shuffle(q, q.Replay(stores, "Sort"), buckets, min(buckets, 4*q.Partitions),
		func(_ *rdd.Task, w *exchange.Writer) (operator.Emit, error) {
			var items []item
			var targets []int32
			return func(b *columnar.Batch) error {
				keys := layout.KeysOf(b)
				items, targets = leadWords(items, keys[0], layout.Directions[0]), memory.Reuse(targets, b.Rows)
				limits.assign(targets, items, keys)
				return w.Add(b, targets)
			}, nil
		}), nil
}

// limits has the greatest keys of each bucket but the last. The number of buckets is a power of two.
type limits struct {
	directions []Direction
	keys       []*columnar.Vector
	// words has the lead word of each limit, and one that stands for the last bucket's.
	words []uint64
	// ends has, for each limit, the next one with another word.
	ends []int32
}

func drawLimits(layout *Layout, stores []*operator.Store) *limits {
	total := 0
	for _, store := range stores {
		total += store.Rows
	}
	buckets := min(1<<bits.Len(uint(total/PartRows)), maxRanges)
	l := &limits{directions: layout.Directions, words: make([]uint64, buckets), ends: make([]int32, buckets)}
	if buckets == 1 {
		return l
	}
	sample := sampleKeys(layout, stores, total/(buckets*samplesPerRange))
	order := (&Sorter{Directions: layout.Directions}).Order(sample.Columns, sample.Rows)
	for i := range buckets - 1 {
		order[i] = order[(i+1)*len(order)/buckets]
	}
	var chosen columnar.Batch
	chosen.Take(sample, order[:buckets-1])
	l.keys = chosen.Columns
	for i, it := range leadWords(nil, l.keys[0], layout.Directions[0]) {
		l.words[i] = it.word
	}
	l.ends[buckets-1] = int32(buckets - 1)
	for i := buckets - 2; i >= 0; i-- {
		if l.ends[i] = int32(i + 1); l.words[i] == l.words[i+1] {
			l.ends[i] = l.ends[i+1]
		}
	}
	return l
}

// sampleKeys returns the keys of one row in about every stride.
func sampleKeys(layout *Layout, stores []*operator.Store, stride int) *columnar.Batch {
	types := expr.Types(layout.Values)
	sample := operator.Pick(&columnar.Batch{}, columnar.NewBatch(types), layout.Keys).EmptyLike()
	var rows []int32
	next := 0
	for _, store := range stores {
		for _, chunk := range store.Chunks {
			// The step varies, so as not to fall in with a pattern in the rows.
			for rows = rows[:0]; next < chunk.Rows; next += stride - (sample.Rows+len(rows))%3 {
				rows = append(rows, int32(next))
			}
			sample.AppendRows(&columnar.Batch{Columns: layout.KeysOf(chunk)}, rows)
			next -= chunk.Rows
		}
	}
	return sample
}

// assign sets the bucket of each row: the first whose limit is not below its keys.
func (l *limits) assign(buckets []int32, items []item, keys []*columnar.Vector) {
	words := l.words
	clear(buckets)
	// One step for all rows at a time, so that their loads overlap.
	for step := int32(len(words) / 2); step > 0; step /= 2 {
		for i, it := range items {
			buckets[i] += step & -int32(simd.Bit(words[buckets[i]+step-1] < it.word))
		}
	}
	for i, it := range items {
		if first := int(buckets[i]); words[first] == it.word {
			buckets[i] += int32(sort.Search(int(l.ends[first])-first, func(k int) bool {
				return compareRows(l.directions, l.keys, first+k, keys, i) >= 0
			}))
		}
	}
}
