package files

import (
	"context"
	"slices"

	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/internal/memory"
	"github.com/gosql/gosql/sources"
)

// A partitioned relation adds, to the columns of the files, those that the names of their folders give.
type partitioned struct {
	data   sources.Relation
	schema types.Schema
	// origins has, for each column, its position in data, or ^i for partition column i.
	origins []int
	// values has the partition values of each file.
	values [][]columnar.Value
}

// over returns data with the partition columns: where declared has them, or else after the others.
// A partition column hides a stored column of its name.
func (p *partitions) over(data sources.Relation, declared types.Schema) sources.Relation {
	if len(p.columns) == 0 {
		return data
	}
	r := &partitioned{data: data, values: p.values, schema: slices.Clone(declared)}
	if declared == nil {
		r.schema = slices.Clone(data.Schema())
	}
	for _, column := range p.columns {
		if at := indexOf(r.schema, column.Name); at >= 0 {
			r.schema[at].Type = column.Type
		} else {
			r.schema = append(r.schema, column)
		}
	}
	stored := 0
	for _, column := range r.schema {
		at := indexOf(p.columns, column.Name)
		if at >= 0 {
			r.origins = append(r.origins, ^at)
		} else {
			r.origins = append(r.origins, stored)
		}
		if at < 0 || declared == nil {
			stored++
		}
	}
	return r
}

func (r *partitioned) Schema() types.Schema {
	return r.schema
}

func (r *partitioned) Statistics(columns []int) columnar.Statistics {
	var stored []int
	for _, column := range columns {
		if r.origins[column] >= 0 {
			stored = append(stored, r.origins[column])
		}
	}
	inner := r.data.Statistics(stored)
	statistics := columnar.Statistics{Rows: inner.Rows, Columns: make([]columnar.ColumnStatistics, len(columns))}
	for i, column := range columns {
		if origin := r.origins[column]; origin < 0 {
			statistics.Columns[i] = r.partitionStatistics(^origin)
		} else if len(inner.Columns) > 0 {
			statistics.Columns[i], inner.Columns = inner.Columns[0], inner.Columns[1:]
		}
	}
	return statistics
}

func (r *partitioned) partitionStatistics(column int) columnar.ColumnStatistics {
	var values []columnar.Value
	for _, file := range r.values {
		if !file[column].Null {
			values = append(values, file[column])
		}
	}
	if len(values) == 0 {
		return columnar.ColumnStatistics{}
	}
	slices.SortFunc(values, columnar.Value.Compare)
	values = slices.CompactFunc(values, columnar.Value.Identical)
	return columnar.ColumnStatistics{Min: values[0], Max: values[len(values)-1], Distinct: float64(len(values))}
}

// inner returns the part of a request that concerns the files' own columns.
func (r *partitioned) inner(req *sources.Request) *sources.Request {
	inner := *req
	inner.Columns = nil
	inner.Predicates = r.innerPredicates(req.Predicates)
	for _, column := range req.Columns {
		column.Index = r.origins[column.Index]
		if column.Index >= 0 {
			inner.Columns = append(inner.Columns, column)
		}
	}
	return &inner
}

func (r *partitioned) innerPredicates(predicates []sources.Predicate) []sources.Predicate {
	var inner []sources.Predicate
	for _, predicate := range predicates {
		predicate.Column = r.origins[predicate.Column]
		if predicate.Column >= 0 {
			inner = append(inner, predicate)
		}
	}
	return inner
}

// prunes reports whether the partition of a split fails one of the predicates.
func (r *partitioned) prunes(split sources.Split, predicates []sources.Predicate) bool {
	values := r.values[split.(sources.FileSplit).File()]
	return slices.ContainsFunc(predicates, func(p sources.Predicate) bool {
		origin := r.origins[p.Column]
		return origin < 0 && !p.Matches(values[^origin])
	})
}

func (r *partitioned) Seeks() bool {
	return sources.Seeks(r.data)
}

func (r *partitioned) Splits(ctx context.Context, req *sources.Request) ([]sources.Split, error) {
	splits, err := r.data.Splits(ctx, r.inner(req))
	return slices.DeleteFunc(slices.Clone(splits), func(s sources.Split) bool { return r.prunes(s, req.Predicates) }), err
}

func (r *partitioned) NewReader(req *sources.Request, budget *memory.Budget) (sources.Reader, error) {
	inner, err := r.data.NewReader(r.inner(req), budget)
	if err != nil {
		return nil, err
	}
	reader := &partitionReader{Reader: inner, relation: r, constants: make([]constant, len(req.Columns))}
	stored := 0
	for _, column := range req.Columns {
		origin := r.origins[column.Index]
		if origin >= 0 {
			origin = stored
			stored++
		}
		reader.origins = append(reader.origins, origin)
	}
	return reader, nil
}

type partitionReader struct {
	sources.Reader
	relation *partitioned
	// origins has, for each requested column, its position in the inner request, or ^i for partition column i.
	origins   []int
	constants []constant
	// values is nil if the split is pruned.
	values []columnar.Value
	rows   int
}

// A constant is one value repeated, and a view of as many rows of it as are asked for.
type constant struct {
	repeated *columnar.Vector
	view     columnar.Vector
}

func (r *partitionReader) Open(ctx context.Context, split sources.Split, predicates []sources.Predicate) error {
	if r.relation.prunes(split, predicates) {
		r.values = nil
		return nil
	}
	r.values = r.relation.values[split.(sources.FileSplit).File()]
	clear(r.constants)
	return r.Reader.Open(ctx, split, r.relation.innerPredicates(predicates))
}

func (r *partitionReader) Next() (rows int, err error) {
	if r.values == nil {
		return 0, nil
	}
	r.rows, err = r.Reader.Next()
	return r.rows, err
}

// FirstRow implements [sources.Numbered], if the relation seeks.
func (r *partitionReader) FirstRow() int64 {
	return r.Reader.(sources.Numbered).FirstRow()
}

func (r *partitionReader) Column(i int, rows []int32) (*columnar.Vector, error) {
	origin := r.origins[i]
	if origin >= 0 {
		return r.Reader.Column(origin, rows)
	}
	n, c := r.rows, &r.constants[i]
	if rows != nil {
		n = len(rows)
	}
	if c.repeated == nil || c.repeated.Len() < n {
		c.repeated = r.values[^origin].Repeat(r.rows)
	}
	c.view.Slice(c.repeated, 0, n)
	return &c.view, nil
}
