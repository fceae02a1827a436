// Package inmemory makes a table of batches that are held in memory.
package inmemory

import (
	"context"
	"slices"

	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/internal/memory"
	"github.com/gosql/gosql/sources"
)

// A Relation is a [sources.Relation] over flat batches that never change.
type Relation struct {
	schema types.Schema
	rows   float64
	// batches is a closure, which no cluster copies to its executors: the driver scans the rows.
	batches func() []*columnar.Batch
}

// New returns the relation of the given batches.
func New(schema types.Schema, batches []*columnar.Batch) *Relation {
	rows := 0
	for _, batch := range batches {
		rows += batch.Rows
	}
	return Later(schema, float64(rows), &batches)
}

// Later returns a relation of about the given number of rows, which are in *batches by the time that it is scanned.
func Later(schema types.Schema, rows float64, batches *[]*columnar.Batch) *Relation {
	return &Relation{schema: schema, rows: rows, batches: func() []*columnar.Batch { return *batches }}
}

// Schema implements [sources.Relation].
func (r *Relation) Schema() types.Schema {
	return r.schema
}

// Statistics implements [sources.Relation].
func (r *Relation) Statistics(columns []int) columnar.Statistics {
	return columnar.Statistics{Rows: r.rows, Columns: make([]columnar.ColumnStatistics, len(columns))}
}

// A split is one batch.
type split struct {
	index, rows int
}

func (s split) Cost() int64 {
	return int64(s.rows)
}

// Splits implements [sources.Relation].
func (r *Relation) Splits(context.Context, *sources.Request) ([]sources.Split, error) {
	batches := r.batches()
	splits := make([]sources.Split, len(batches))
	for i, batch := range batches {
		splits[i] = split{i, batch.Rows}
	}
	return splits, nil
}

// NewReader implements [sources.Relation].
func (r *Relation) NewReader(req *sources.Request, _ *memory.Budget) (sources.Reader, error) {
	reader := NewReader(req)
	reader.relation = r
	return reader, nil
}

// NewReader returns a reader of no relation, which is given its batches by [Reader.Show].
func NewReader(req *sources.Request) *Reader {
	return &Reader{request: req, views: make([]views, len(req.Columns))}
}

// A Reader is a [sources.Reader] of one flat batch at a time.
type Reader struct {
	relation *Relation
	request  *sources.Request
	views    []views
	// columns are those of the request, for the whole split.
	columns        []*columnar.Vector
	from, to, rows int
}

type views struct {
	slice, taken columnar.Vector
}

// Open implements [sources.Reader].
func (r *Reader) Open(_ context.Context, s sources.Split, _ []sources.Predicate) error {
	r.Show(r.relation.batches()[s.(split).index])
	return nil
}

// Show moves to the start of a batch. Only the columns of the request are looked at.
func (r *Reader) Show(batch *columnar.Batch) {
	r.columns, r.to, r.rows = r.columns[:0], 0, batch.Rows
	for _, column := range r.request.Columns {
		r.columns = append(r.columns, narrow(batch.Columns[column.Index], column.Type))
	}
}

// narrow returns v without the struct fields, at any depth, that t lacks.
func narrow(v *columnar.Vector, t *types.Type) *columnar.Vector {
	if !t.IsNested() || t.Equal(v.Type) {
		return v
	}
	view := new(columnar.Vector)
	view.Alias(v)
	view.Type, view.Children = t, nil
	for i, child := range t.Children() {
		if t.Kind == types.KindStruct {
			name := t.Fields[i].Name
			i = slices.IndexFunc(v.Type.Fields, func(f types.Field) bool { return f.Name == name })
		}
		view.Children = append(view.Children, narrow(v.Children[i], child))
	}
	return view
}

// Next implements [sources.Reader].
func (r *Reader) Next() (int, error) {
	r.from, r.to = r.to, min(r.to+r.request.BatchSize, r.rows)
	return r.to - r.from, nil
}

// Column implements [sources.Reader].
func (r *Reader) Column(i int, rows []int32) (*columnar.Vector, error) {
	views := &r.views[i]
	views.slice.Slice(r.columns[i], r.from, r.to)
	views.slice.Type = r.request.Columns[i].Type
	if rows == nil {
		return &views.slice, nil
	}
	views.taken.Take(&views.slice, rows)
	return &views.taken, nil
}

// Close implements [sources.Reader].
func (r *Reader) Close() error {
	return nil
}
