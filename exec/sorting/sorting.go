// Package sorting orders rows: whole tables, single partitions, and the first few rows of an order.
// Every sort is stable.
package sorting

import (
	"slices"

	"github.com/gosql/gosql/catalyst/expr"
	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/radix"
	"github.com/gosql/gosql/exec/exchange"
	"github.com/gosql/gosql/exec/operator"
	"github.com/gosql/gosql/internal/memory"
	"github.com/gosql/gosql/physical"
	"github.com/gosql/gosql/rdd"
)

// PartRows is about how many rows are sorted at once, so that they stay in the cache.
const PartRows = 1 << 15

// A Layout describes rows that carry their sort keys: the input's columns, and then the keys that are not among them.
type Layout struct {
	// Values gives each column from the input's.
	Values []expr.Expr
	// Keys has the position of each key.
	Keys       []int
	Directions []radix.Direction
	input      []*expr.Column
}

// Directions returns the direction of each key.
func Directions(keys []expr.SortKey) []radix.Direction {
	directions := make([]radix.Direction, len(keys))
	for i, key := range keys {
		directions[i] = radix.Direction{Descending: key.Descending, NullsFirst: key.NullsFirst}
	}
	return directions
}

// NewLayout returns the layout for sorting rows of the input columns by keys.
func NewLayout(input []*expr.Column, keys []expr.SortKey) *Layout {
	l := &Layout{Values: expr.List(input), Directions: Directions(keys), input: input}
	for _, key := range keys {
		l.Keys = append(l.Keys, expr.Intern(&l.Values, key.Expr))
	}
	return l
}

// Apply returns input in this layout.
func (l *Layout) Apply(q *operator.Query, input *operator.Rows) *operator.Rows {
	if len(l.Values) == len(l.input) {
		return input
	}
	return q.Project(input, l.Values, l.input)
}

// KeysOf returns the key columns of b.
func (l *Layout) KeysOf(b *columnar.Batch) []*columnar.Vector {
	return operator.Pick(&columnar.Batch{}, b, l.Keys).Columns
}

// A Buffer holds rows of a layout, and sorts them. It is for one task.
type Buffer struct {
	Rows        *columnar.Batch
	layout      *Layout
	batchSize   int
	sorter      radix.Sorter
	reservation *memory.Reservation
	out         columnar.Batch
}

// NewBuffer returns an empty buffer. Close it when the task ends.
func NewBuffer(q *operator.Query, layout *Layout) *Buffer {
	rows := columnar.NewBatch(expr.Types(layout.Values))
	sorter := radix.Sorter{Directions: layout.Directions}
	return &Buffer{Rows: rows, layout: layout, batchSize: q.BatchSize, sorter: sorter, reservation: q.Memory.Reserve("sorting the rows of one key range or window partition")}
}

// sorterBytes is the memory that sorting takes for each row.
const sorterBytes = 36

// Add copies the rows of b.
func (s *Buffer) Add(b *columnar.Batch) error {
	s.Rows.AppendBatch(b)
	return s.reservation.Resize(s.Rows.Size() + sorterBytes*int64(s.Rows.Rows))
}

// Load makes the buffer hold the rows of part.
func (s *Buffer) Load(t *rdd.Task, part exchange.Part) error {
	s.Rows.Clear()
	s.sorter.Task = t
	if s.reservation.TryResize(max(s.reservation.Size(), part.Bytes)) {
		for _, column := range s.Rows.Columns {
			column.Reserve(part.Rows, 0)
		}
	}
	return part.Each(t, s.batchSize, s.Add)
}

// Order returns the rows in order. The result is good until the next call.
func (s *Buffer) Order() []int32 {
	return s.sorter.Order(s.layout.KeysOf(s.Rows), s.Rows.Rows)
}

// Close gives back the buffer's reservation.
func (s *Buffer) Close() {
	s.reservation.Release()
}

// emit passes that many first columns of the given rows to emit.
func (s *Buffer) emit(t *rdd.Task, rows []int32, columns int, emit operator.Emit) error {
	input := &columnar.Batch{Columns: s.Rows.Columns[:columns]}
	for chunk := range slices.Chunk(rows, s.batchSize) {
		if err := t.Err(); err != nil {
			return err
		}
		s.out.Take(input, chunk)
		if err := emit(&s.out); err != nil {
			return err
		}
	}
	return nil
}

// Global returns the rows of input in order, across partitions. It carries out n and the ranged exchange below it.
func Global(q *operator.Query, n *physical.Sort, input *operator.Rows) (*operator.Rows, error) {
	layout := NewLayout(n.Output(), n.Keys)
	ranged, err := Ranged(q, layout, layout.Apply(q, input))
	if err != nil {
		return nil, err
	}
	return InOrder(q, layout, ranged, len(layout.input)), nil
}

// InOrder sorts the buckets of a ranged exchange, and returns that many first columns of the layout.
func InOrder(q *operator.Query, layout *Layout, ranged *rdd.RDD[*exchange.Block], columns int) *operator.Rows {
	return rdd.Build(sortedRanges{q, layout, ranged, columns})
}

type sortedRanges struct {
	q       *operator.Query
	layout  *Layout
	ranged  *rdd.RDD[*exchange.Block]
	columns int
}

func (s sortedRanges) Build() *operator.Rows {
	return exchange.Reduce(s.ranged, "Sort", func(t *rdd.Task, _ int, all exchange.Part, emit operator.Emit) error {
		return sortRanges(s.q, t, s.layout, all, s.columns, emit)
	})
}

func sortRanges(q *operator.Query, t *rdd.Task, layout *Layout, all exchange.Part, columns int, emit operator.Emit) error {
	buffer := NewBuffer(q, layout)
	defer buffer.Close()
	var out columnar.Batch
	for part := range all.Split(PartRows, exchange.PartBytes(q)) {
		var err error
		if allTie(part) {
			err = part.Each(t, q.BatchSize, func(b *columnar.Batch) error {
				out.Rows, out.Columns = b.Rows, b.Columns[:columns]
				return emit(&out)
			})
		} else if err = buffer.Load(t, part); err == nil {
			err = buffer.emit(t, buffer.Order(), columns, emit)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// WithinPartitions orders each partition of input.
func WithinPartitions(q *operator.Query, n *physical.Sort, input *operator.Rows) *operator.Rows {
	layout := NewLayout(n.Output(), n.Keys)
	return rdd.Pipe(layout.Apply(q, input), "Sort", func(t *rdd.Task, in operator.Input, emit operator.Emit) error {
		rows, err := q.Keep(in)
		if err != nil {
			return err
		}
		defer rows.Release()
		limits, err := drawLimits(q, layout, rows)
		if err != nil {
			return err
		}
		fill := func(w *exchange.Writer) error {
			defer rows.Release()
			return rows.Each(q.BatchSize, limits.router(w))
		}
		return exchange.Locally(q, limits.buckets(), fill, func(all exchange.Part) error {
			return sortRanges(q, t, layout, all, len(layout.input), emit)
		})
	})
}
