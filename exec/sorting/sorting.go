// Package sorting orders rows: whole tables, single partitions, and the first few rows of an order.
// Every sort is stable.
package sorting

import (
	"slices"

	"github.com/gosql/gosql/catalyst/expr"
	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/exec/exchange"
	"github.com/gosql/gosql/exec/operator"
	"github.com/gosql/gosql/internal/memory"
	"github.com/gosql/gosql/physical"
	"github.com/gosql/gosql/rdd"
)

// PartRows is about how many rows are sorted at once, so that they stay in the cache.
const PartRows = 1 << 14

// A Layout describes rows that carry their sort keys: the input's columns, and then the keys that are not among them.
type Layout struct {
	// Values gives each column from the input's.
	Values []expr.Expr
	// Keys has the position of each key.
	Keys       []int
	Directions []Direction
	input      []*expr.Column
}

// NewLayout returns the layout for sorting rows of the input columns by keys.
func NewLayout(input []*expr.Column, keys []expr.SortKey) *Layout {
	l := &Layout{Values: expr.List(input), Directions: Directions(keys), input: input}
	for _, key := range keys {
		at := slices.IndexFunc(l.Values, func(e expr.Expr) bool { return expr.Equal(e, key.Expr) })
		if at < 0 {
			at, l.Values = len(l.Values), append(l.Values, key.Expr)
		}
		l.Keys = append(l.Keys, at)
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
	sorter      Sorter
	reservation *memory.Reservation
	out         columnar.Batch
}

// NewBuffer returns an empty buffer. Close it when the task ends.
func NewBuffer(q *operator.Query, layout *Layout) *Buffer {
	rows := columnar.NewBatch(expr.Types(layout.Values))
	sorter := Sorter{Directions: layout.Directions}
	return &Buffer{Rows: rows, layout: layout, batchSize: q.BatchSize, sorter: sorter, reservation: q.Memory.Reserve("sort")}
}

// sorterBytes is the memory that sorting takes for each row.
const sorterBytes = 36

// Add copies the rows of b.
func (s *Buffer) Add(b *columnar.Batch) error {
	s.Rows.AppendBatch(b)
	return s.reservation.Resize(s.Rows.Size() + sorterBytes*int64(s.Rows.Rows))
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
	return rdd.Pipe(ranged, "Sort", func(t *rdd.Task, in rdd.Input[*exchange.Block], emit operator.Emit) error {
		return EachPart(q, t, layout, in, func(rows *Buffer, _ exchange.Part) error {
			return rows.emit(t, rows.Order(), columns, emit)
		})
	})
}

// EachPart calls use with the rows of a reducer, a few whole buckets at a time, in the order of the buckets.
func EachPart(q *operator.Query, t *rdd.Task, layout *Layout, in rdd.Input[*exchange.Block], use func(*Buffer, exchange.Part) error) error {
	blocks, err := exchange.Gather(in)
	if err != nil {
		return err
	}
	buffer := NewBuffer(q, layout)
	defer buffer.Close()
	for part := range exchange.Parts(blocks, PartRows) {
		buffer.Rows.Clear()
		if err := part.Each(t, part.Rows, buffer.Add); err != nil {
			return err
		}
		if err := use(buffer, part); err != nil {
			return err
		}
	}
	return nil
}

// WithinPartitions orders each partition of input.
func WithinPartitions(q *operator.Query, n *physical.Sort, input *operator.Rows) *operator.Rows {
	layout := NewLayout(n.Output(), n.Keys)
	return rdd.Pipe(layout.Apply(q, input), "Sort", func(t *rdd.Task, in operator.Input, emit operator.Emit) error {
		buffer := NewBuffer(q, layout)
		defer buffer.Close()
		if err := in(buffer.Add); err != nil {
			return err
		}
		return buffer.emit(t, buffer.Order(), len(layout.input), emit)
	})
}
