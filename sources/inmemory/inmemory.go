// Package inmemory makes a table of batches that are held in memory.
package inmemory

import (
	"context"
	"slices"
	"sync/atomic"

	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/internal/memory"
	"github.com/gosql/gosql/sources"
)

// A Relation is a [sources.Relation] over flat batches that never change.
type Relation struct {
	schema   types.Schema
	estimate float64
	load     func(context.Context) ([]*columnar.Batch, error)
	// loading is a lock that a caller can stop waiting for.
	loading chan struct{}
	batches atomic.Pointer[[]*columnar.Batch]
}

// New returns the relation of the given batches.
func New(schema types.Schema, batches []*columnar.Batch) *Relation {
	r := Lazy(schema, 0, nil)
	r.batches.Store(&batches)
	return r
}

// Lazy returns a relation of about the given number of rows, which load computes when they are
// first scanned. If that fails, the next scan tries again.
func Lazy(schema types.Schema, rows float64, load func(context.Context) ([]*columnar.Batch, error)) *Relation {
	return &Relation{schema: schema, estimate: rows, load: load, loading: make(chan struct{}, 1)}
}

// Loaded reports whether the rows have been computed.
func (r *Relation) Loaded() bool {
	return r.batches.Load() != nil
}

// Batches returns the rows.
func (r *Relation) Batches(ctx context.Context) ([]*columnar.Batch, error) {
	select {
	case r.loading <- struct{}{}:
		defer func() { <-r.loading }()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	if !r.Loaded() {
		batches, err := r.load(ctx)
		if err != nil {
			return nil, err
		}
		r.batches.Store(&batches)
	}
	return *r.batches.Load(), nil
}

// Schema implements [sources.Relation].
func (r *Relation) Schema() types.Schema {
	return r.schema
}

// Statistics implements [sources.Relation].
func (r *Relation) Statistics(columns []int) columnar.Statistics {
	statistics := columnar.Statistics{Rows: r.estimate, Columns: make([]columnar.ColumnStatistics, len(columns))}
	if batches := r.batches.Load(); batches != nil {
		statistics.Rows = 0
		for _, batch := range *batches {
			statistics.Rows += float64(batch.Rows)
		}
	}
	return statistics
}

// A split is one batch.
type split struct {
	index, rows int
}

func (s split) Cost() int64 {
	return int64(s.rows)
}

// Splits implements [sources.Relation].
func (r *Relation) Splits(ctx context.Context, _ *sources.Request) ([]sources.Split, error) {
	batches, err := r.Batches(ctx)
	splits := make([]sources.Split, len(batches))
	for i, batch := range batches {
		splits[i] = split{i, batch.Rows}
	}
	return splits, err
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
func (r *Reader) Open(ctx context.Context, s sources.Split, _ []sources.Predicate) error {
	batches, err := r.relation.Batches(ctx)
	if err != nil {
		return err
	}
	r.Show(batches[s.(split).index])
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
