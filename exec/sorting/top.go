package sorting

import (
	"slices"
	"sync/atomic"

	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/radix"
	"github.com/gosql/gosql/exec/operator"
	"github.com/gosql/gosql/internal/memory"
	"github.com/gosql/gosql/internal/simd"
	"github.com/gosql/gosql/physical"
	"github.com/gosql/gosql/rdd"
	"github.com/gosql/gosql/sources"
)

// topSlack is how many rows, beyond twice those wanted, are gathered before the worst are dropped.
const topSlack = 64

// Top carries out n. It publishes its filter, and then calls input to compile the rows below it.
func Top(q *operator.Query, n *physical.TopN, input func() (*operator.Rows, error)) (*operator.Rows, error) {
	layout := NewLayout(n.Output(), n.Keys)
	filter := rdd.NewBroadcast[operator.RuntimeFilter](&threshold{direction: layout.Directions[0]})
	q.Filters[n.Filter] = filter
	rows, err := input()
	if err != nil || n.Count == 0 {
		return q.Empty("TopN"), err
	}
	rows = rdd.Build(topRows{q, layout, int(n.Count), filter, layout.Apply(q, rows)})
	q.OnClose(rows.FreeShuffles)
	return rows, nil
}

type topRows struct {
	q      *operator.Query
	layout *Layout
	count  int
	filter *operator.SharedFilter
	input  *operator.Rows
}

func (r topRows) Build() *operator.Rows {
	q, layout, shared := r.q, r.layout, r.filter.Value().(*threshold)
	best := rdd.Shuffle(r.input, "TopN", 1, func(_ *rdd.Task, in operator.Input) ([]*columnar.Batch, error) {
		top := newTop(q, layout, r.count, shared)
		defer top.Close()
		err := in(top.add)
		top.trim()
		return []*columnar.Batch{top.Rows}, err
	})
	return rdd.Pipe(best, "TopN", func(t *rdd.Task, in operator.Input, emit operator.Emit) error {
		top := newTop(q, layout, r.count, shared)
		defer top.Close()
		if err := in(top.add); err != nil {
			return err
		}
		order := top.Order()
		return top.emit(t, order[:min(len(order), top.count)], len(layout.input), emit)
	})
}

// A top keeps the best rows that one task has seen, and some worse ones until it has enough to sort.
type top struct {
	*Buffer
	count  int
	shared *threshold
	test   func([]bool, *columnar.Vector)
	// full is set once the first count rows are in order: a row that does not beat the last of them is out.
	full   bool
	spare  *columnar.Batch
	flags  []bool
	rows   []int32
	picked columnar.Batch
	flat   []columnar.Vector
}

func newTop(q *operator.Query, layout *Layout, count int, shared *threshold) *top {
	t := &top{Buffer: NewBuffer(q, layout), count: count, shared: shared, test: shared.NewTest()}
	t.spare = t.Rows.EmptyLike()
	t.flat = make([]columnar.Vector, len(layout.Keys))
	return t
}

func (t *top) add(b *columnar.Batch) error {
	t.flags = memory.Reuse(t.flags, b.Rows)
	t.test(t.flags, b.Columns[t.layout.Keys[0]])
	t.rows = simd.Select(memory.Reuse(t.rows, b.Rows), t.flags)
	if t.full && len(t.rows) > 0 {
		keys, kept := t.layout.KeysOf(b), t.layout.KeysOf(t.Rows)
		for k, key := range keys {
			keys[k] = key.Flat(&t.flat[k])
		}
		t.rows = slices.DeleteFunc(t.rows, func(row int32) bool {
			return radix.CompareRows(t.layout.Directions, keys, int(row), kept, t.count-1) >= 0
		})
	}
	if len(t.rows) == 0 {
		return nil
	}
	t.picked.Take(b, t.rows)
	if err := t.Add(&t.picked); err != nil {
		return err
	}
	if t.Rows.Rows >= 2*t.count+topSlack {
		t.trim()
	}
	return nil
}

// trim drops all but the best rows.
func (t *top) trim() {
	if t.Rows.Rows < t.count {
		return
	}
	t.spare.Clear()
	t.spare.AppendRows(t.Rows, t.Order()[:t.count])
	t.Rows, t.spare, t.full = t.spare, t.Rows, true
	t.shared.lower(t.Rows.Columns[t.layout.Keys[0]].Value(t.count - 1))
}

// A threshold is a value of the first key that enough rows, in some task, are at least as good as.
// It implements [operator.RuntimeFilter].
type threshold struct {
	direction radix.Direction
	current   atomic.Pointer[bar]
}

type bar struct {
	value columnar.Value
	word  uint64
}

func (t *threshold) lower(value columnar.Value) {
	next := &bar{value: value, word: radix.LeadWords(nil, value.Vector(), t.direction)[0].Word}
	for {
		current := t.current.Load()
		if current != nil && current.word <= next.word || t.current.CompareAndSwap(current, next) {
			return
		}
	}
}

// Predicates implements [operator.RuntimeFilter]. No predicate can let NULLs through.
func (t *threshold) Predicates(column int) []sources.Predicate {
	current := t.current.Load()
	if current == nil || current.value.Null || t.direction.NullsFirst {
		return nil
	}
	op := sources.LessOrEqual
	if t.direction.Descending {
		op = sources.GreaterOrEqual
	}
	return []sources.Predicate{{Column: column, Op: op, Values: []columnar.Value{current.value}}}
}

// NewTest implements [operator.RuntimeFilter].
func (t *threshold) NewTest() func([]bool, *columnar.Vector) {
	var items []radix.Item
	var flat columnar.Vector
	return func(flags []bool, keys *columnar.Vector) {
		current := t.current.Load()
		if current == nil {
			simd.Fill(flags, true)
			return
		}
		items = radix.LeadWords(items, keys.Flat(&flat), t.direction)
		for i, it := range items {
			flags[i] = it.Word <= current.word
		}
	}
}
