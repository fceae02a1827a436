package sorting

import (
	"math"
	"math/bits"
	"math/rand/v2"
	"sort"

	"github.com/gosql/gosql/catalyst/expr"
	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/radix"
	"github.com/gosql/gosql/exec/exchange"
	"github.com/gosql/gosql/exec/operator"
	"github.com/gosql/gosql/internal/memory"
	"github.com/gosql/gosql/internal/simd"
	"github.com/gosql/gosql/rdd"
)

const (
	// usualRanges is the most ranges of a ranged exchange, unless they would not fit in memory.
	usualRanges = 512
	maxRanges   = 1 << 14
	// samplesPerRange makes the ranges even to within about a quarter.
	samplesPerRange = 16
)

// Ranged shuffles rows of a layout into buckets that follow each other in its order. Rows with equal
// keys share a bucket. It runs input at once, to draw the limits of the buckets from its rows.
func Ranged(q *operator.Query, layout *Layout, input *operator.Rows) (*rdd.RDD[*exchange.Block], error) {
	rows, err := q.Collect(input)
	if err != nil {
		return nil, err
	}
	limits, err := drawLimits(q, layout, rows)
	if err != nil {
		return nil, err
	}
	return rdd.Build(rangedRows{q, limits, q.Drain(rows, "Sort")}), nil
}

type rangedRows struct {
	q      *operator.Query
	limits *limits
	input  *operator.Rows
}

func (r rangedRows) Build() *rdd.RDD[*exchange.Block] {
	reducers := min(len(r.limits.words), 4*r.q.Partitions)
	return exchange.Shuffle(r.q, r.input, r.limits.buckets(), reducers, func(_ *rdd.Task, w *exchange.Writer) (operator.Emit, error) {
		return r.limits.router(w), nil
	})
}

// allTie reports whether part is one bucket of rows that all equal a limit, and so needs no sorting.
func allTie(part exchange.Part) bool {
	return part.To == part.From+1 && part.From%2 == 1
}

// limits has the greatest keys of each range but the last. The number of ranges is a power of two.
// Each has two buckets: the rows below its limit, and those equal to it, of which there may be very many.
type limits struct {
	layout *Layout
	keys   []*columnar.Vector
	// words has the lead word of each limit, and one that stands for the last range's.
	words []uint64
	// ends has, for each limit, the next one with another word.
	ends []int32
}

func (l *limits) buckets() int {
	return 2 * len(l.words)
}

// router returns the function that adds batches to their buckets of w.
func (l *limits) router(w *exchange.Writer) operator.Emit {
	var items []radix.Item
	var targets []int32
	return func(b *columnar.Batch) error {
		keys := l.layout.KeysOf(b)
		items, targets = radix.LeadWords(items, keys[0], l.layout.Directions[0]), memory.Reuse(targets, b.Rows)
		l.assign(targets, items, keys)
		return w.Add(b, targets)
	}
}

func drawLimits(q *operator.Query, layout *Layout, rows *operator.Table) (*limits, error) {
	wanted := max(min(2*rows.Rows/PartRows, usualRanges-1), int(min(2*rows.Bytes/exchange.PartBytes(q), maxRanges-1)))
	buckets := 1 << bits.Len(uint(wanted))
	l := &limits{layout: layout, words: make([]uint64, buckets), ends: make([]int32, buckets)}
	if buckets == 1 {
		return l, nil
	}
	sample, err := sampler{layout, rows.Rows/(buckets*samplesPerRange) + 1}.ofTable(q, rows)
	if err != nil {
		return nil, err
	}
	order := (&radix.Sorter{Directions: layout.Directions}).Order(sample.Columns, sample.Rows)
	picks := make([]int32, buckets-1)
	for i := range picks {
		picks[i] = order[(i+1)*len(order)/buckets]
	}
	var chosen columnar.Batch
	chosen.Take(sample, picks)
	l.keys = chosen.Columns
	for i, it := range radix.LeadWords(nil, l.keys[0], layout.Directions[0]) {
		l.words[i] = it.Word
	}
	l.ends[buckets-1] = int32(buckets - 1)
	for i := buckets - 2; i >= 0; i-- {
		l.ends[i] = int32(i + 1)
		if l.words[i] == l.words[i+1] {
			l.ends[i] = l.ends[i+1]
		}
	}
	return l, nil
}

// A sampler takes the keys of one row in about every stride.
type sampler struct {
	layout *Layout
	stride int
}

func (s sampler) ofTable(q *operator.Query, table *operator.Table) (*columnar.Batch, error) {
	if !table.Stored() {
		return s.of(func(emit operator.Emit) error { return table.Each(math.MaxInt, emit) })
	}
	samples, err := rdd.RunJobWith(q.Context, q.Replay(table, "Sample"), s, func(_ *rdd.Task, s sampler, in operator.Input) (*columnar.Batch, error) {
		return s.of(in)
	})
	if err != nil {
		return nil, err
	}
	all := samples[0].EmptyLike()
	for _, sample := range samples {
		all.AppendBatch(sample)
	}
	return all, nil
}

func (s sampler) of(in operator.Input) (*columnar.Batch, error) {
	layout, stride := s.layout, s.stride
	sample := operator.Pick(&columnar.Batch{}, columnar.NewBatch(expr.Types(layout.Values)), layout.Keys).EmptyLike()
	var rows []int32
	next := 0
	random := rand.New(rand.NewPCG(1, 1))
	return sample, in(func(b *columnar.Batch) error {
		// The step varies, so as not to fall in with a pattern in the rows.
		for rows = rows[:0]; next < b.Rows; next += 1 + random.IntN(2*stride) {
			rows = append(rows, int32(next))
		}
		sample.AppendRows(&columnar.Batch{Columns: layout.KeysOf(b)}, rows)
		next -= b.Rows
		return nil
	})
}

// assign sets the bucket of each row, in the first range whose limit is not below its keys.
func (l *limits) assign(buckets []int32, items []radix.Item, keys []*columnar.Vector) {
	words := l.words
	clear(buckets)
	// One step for all rows at a time, so that their loads overlap.
	for step := int32(len(words) / 2); step > 0; step /= 2 {
		for i, it := range items {
			buckets[i] += step & -int32(simd.Bit(words[buckets[i]+step-1] < it.Word))
		}
	}
	for i, it := range items {
		first := int(buckets[i])
		buckets[i] *= 2
		if words[first] != it.Word {
			continue
		}
		further, equal := sort.Find(int(l.ends[first])-first, func(k int) int {
			return radix.CompareRows(l.layout.Directions, keys, i, l.keys, first+k)
		})
		buckets[i] += int32(2*further + simd.Bit(equal))
	}
}
