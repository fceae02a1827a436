package sql

import (
	"context"
	"iter"
	"slices"

	"github.com/apache/arrow/go/v17/arrow"

	"github.com/gosql/gosql/catalyst/analyzer"
	"github.com/gosql/gosql/catalyst/ast"
	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/arrowconv"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/internal/memory"
	"github.com/gosql/gosql/internal/sqlerr"
	"github.com/gosql/gosql/sources"
	"github.com/gosql/gosql/sources/custom"
	"github.com/gosql/gosql/sources/inmemory"
	"github.com/gosql/gosql/sql/internal/native"
)

// ReadTable returns the rows of a table that the program supplies. Each action reads it again.
// To query it in SQL, make a temporary view of the result.
func (s *Session) ReadTable(table custom.Table) *DataFrame {
	return s.newFrame(func(b *builder, at ast.At) ast.Query {
		relation := &userTable{table: table, rows: unknownRows, options: native.Options{Zone: b.statement.Settings.Zone}}
		check(relation.guard(func() (err error) {
			if sized, ok := table.(custom.Sized); ok {
				relation.rows = float64(max(0, sized.EstimateRows()))
			}
			relation.schema, err = arrowconv.FromSchema(table.Schema())
			return err
		}), at)
		for i, field := range relation.schema {
			if slices.ContainsFunc(relation.schema[:i], func(other types.Field) bool { return other.Name == field.Name }) {
				fail(at, "COLUMN_ALREADY_EXISTS", "the table has two columns named %s", field.Name)
			}
		}
		return &ast.ResolvedQuery{At: at, Plan: analyzer.Scan("custom", relation)}
	})
}

// A userTable is a [custom.Table] as a [sources.Relation].
type userTable struct {
	table   custom.Table
	schema  types.Schema
	rows    float64
	options native.Options
	// enforced are the filters that the table has taken on.
	enforced []custom.Predicate
}

func (t *userTable) guard(f func() error) error {
	return guard("FAILED_READ_SOURCE", "a custom table", f)
}

func (t *userTable) Schema() types.Schema {
	return t.schema
}

func (t *userTable) Statistics(columns []int) columnar.Statistics {
	return columnar.Statistics{Rows: t.rows, Columns: make([]columnar.ColumnStatistics, len(columns))}
}

var userOps = map[sources.Op]custom.Op{
	sources.In: custom.In, sources.NotEqual: custom.NotEqual, sources.StartsWith: custom.StartsWith,
	sources.Less: custom.Less, sources.LessOrEqual: custom.LessOrEqual,
	sources.Greater: custom.Greater, sources.GreaterOrEqual: custom.GreaterOrEqual,
	sources.IsNull: custom.IsNull, sources.IsNotNull: custom.IsNotNull,
}

// request translates a request. A predicate that has no Go form is left out, as any hint may be.
func (t *userTable) request(req *sources.Request, predicates []sources.Predicate) custom.Request {
	request := custom.Request{Limit: req.Limit, Filters: slices.Clone(t.enforced)}
	for _, column := range req.Columns {
		request.Columns = append(request.Columns, t.schema[column.Index].Name)
	}
	for _, p := range predicates {
		field := t.schema[p.Column]
		values, err := goValues(field, p.Values, t.options)
		if op, known := userOps[p.Op]; known && err == nil {
			request.Filters = append(request.Filters, custom.Predicate{Column: field.Name, Op: op, Values: values})
		}
	}
	return request
}

// Enforcing implements [sources.Enforcer].
func (t *userTable) Enforcing(p sources.Predicate) (sources.Relation, bool) {
	enforcer, able := t.table.(custom.Enforcer)
	if !able {
		return nil, false
	}
	narrowed := *t
	narrowed.enforced = t.request(&sources.Request{}, []sources.Predicate{p}).Filters
	enforces := len(narrowed.enforced) > len(t.enforced)
	if err := t.guard(func() error {
		enforces = enforces && enforcer.Enforces(narrowed.enforced[len(t.enforced)])
		return nil
	}); err != nil {
		panic(err) // which fails the planning of the query
	}
	return &narrowed, enforces
}

type userSplit struct {
	split custom.Split
}

func (userSplit) Cost() int64 {
	return 1
}

func (t *userTable) Splits(ctx context.Context, req *sources.Request) (splits []sources.Split, err error) {
	err = t.guard(func() error {
		given, err := t.table.Splits(ctx, t.request(req, req.Predicates))
		for _, split := range given {
			splits = append(splits, userSplit{split})
		}
		return err
	})
	return splits, err
}

func (t *userTable) NewReader(req *sources.Request, _ *memory.Budget) (sources.Reader, error) {
	return &userReader{Reader: inmemory.NewReader(req), table: t, request: req, stop: func() {}}, nil
}

// A userReader shows the records of a split, one at a time.
type userReader struct {
	*inmemory.Reader
	table   *userTable
	request *sources.Request
	next    func() (arrow.Record, error, bool)
	stop    func()
}

func (r *userReader) Open(ctx context.Context, split sources.Split, predicates []sources.Predicate) error {
	if err := r.Close(); err != nil {
		return err
	}
	r.next, r.stop = iter.Pull2(func(yield func(arrow.Record, error) bool) {
		// A panic is caught on this side, where its stack is.
		stopped := false
		err := r.table.guard(func() error {
			for record, err := range r.table.table.Read(ctx, r.table.request(r.request, predicates), split.(userSplit).split) {
				if err == nil && record == nil {
					err = sqlerr.New(invalidArgument, "the record is nil")
				}
				stopped = err == nil && !yield(record, nil)
				if stopped || err != nil {
					return err
				}
			}
			return nil
		})
		if err != nil && !stopped {
			yield(nil, err)
		}
	})
	return nil
}

func (r *userReader) Next() (int, error) {
	for {
		if rows, err := r.Reader.Next(); rows > 0 || err != nil {
			return rows, err
		}
		record, err, more := r.next()
		if !more || err != nil {
			return 0, err
		}
		batch := &columnar.Batch{Rows: int(record.NumRows()), Columns: make([]*columnar.Vector, len(r.table.schema))}
		for _, column := range r.request.Columns {
			field := r.table.schema[column.Index]
			found := record.Schema().FieldIndices(field.Name)
			if len(found) != 1 {
				return 0, sqlerr.New("ARROW_TYPE_MISMATCH", "a record of a custom table has %d columns named %s", len(found), field.Name)
			}
			if batch.Columns[column.Index], err = arrowconv.Vector(record.Column(found[0]), field.Type); err != nil {
				return 0, err
			}
		}
		r.Show(batch)
	}
}

func (r *userReader) Close() error {
	r.stop()
	return nil
}
