package connector

import (
	"context"

	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/internal/memory"
	"github.com/gosql/gosql/sources"
	"github.com/gosql/gosql/sources/inmemory"
)

// A Part is some rows of a micro-batch that one task makes or fetches, as plain data. Its cost is about their number.
type Part interface {
	sources.Split
	Open() (Cursor, error)
}

// A Cursor steps through a [Part].
type Cursor interface {
	// Fill appends some rows to an empty batch, or none at the end.
	Fill(ctx context.Context, batch *columnar.Batch) error
	Close()
}

// Parts is a relation that tasks read a piece at a time, so that a backlog of any size takes little memory.
type Parts struct {
	Columns types.Schema
	List    []Part
}

// Schema implements [sources.Relation].
func (p *Parts) Schema() types.Schema {
	return p.Columns
}

// Statistics implements [sources.Relation].
func (p *Parts) Statistics(columns []int) columnar.Statistics {
	statistics := columnar.Statistics{Columns: make([]columnar.ColumnStatistics, len(columns))}
	for _, part := range p.List {
		statistics.Rows += float64(part.Cost())
	}
	return statistics
}

// Splits implements [sources.Relation].
func (p *Parts) Splits(context.Context, *sources.Request) ([]sources.Split, error) {
	splits := make([]sources.Split, len(p.List))
	for i, part := range p.List {
		splits[i] = part
	}
	return splits, nil
}

// NewReader implements [sources.Relation].
func (p *Parts) NewReader(req *sources.Request, budget *memory.Budget) (sources.Reader, error) {
	return &partReader{Reader: inmemory.NewReader(req), batch: columnar.NewBatch(p.Columns.Types()), held: budget.Reserve("stream source")}, nil
}

type partReader struct {
	*inmemory.Reader
	ctx    context.Context
	cursor Cursor
	batch  *columnar.Batch
	held   *memory.Reservation
}

func (r *partReader) Open(ctx context.Context, split sources.Split, _ []sources.Predicate) (err error) {
	r.leave()
	r.ctx = ctx
	r.cursor, err = split.(Part).Open()
	return err
}

// leave ends the part that is being read.
func (r *partReader) leave() {
	if r.cursor != nil {
		r.cursor.Close()
		r.cursor = nil
	}
	r.batch.Clear()
	r.Show(r.batch)
}

func (r *partReader) Next() (int, error) {
	if rows, err := r.Reader.Next(); rows > 0 || err != nil {
		return rows, err
	}
	r.batch.Clear()
	if err := r.cursor.Fill(r.ctx, r.batch); err != nil {
		return 0, err
	}
	if err := r.held.Resize(r.batch.Size()); err != nil {
		return 0, err
	}
	r.Show(r.batch)
	return r.Reader.Next()
}

func (r *partReader) Close() error {
	r.leave()
	r.held.Release()
	return nil
}

// CutRange cuts the numbers in [from, to) into ranges that are worth a task each, and calls add for each.
func CutRange(from, to int64, add func(from, to int64)) {
	const leastRows, mostParts = 1 << 17, 256
	for step := max(leastRows, (to-from)/mostParts+1); from < to; from += min(step, to-from) {
		add(from, from+min(step, to-from))
	}
}
