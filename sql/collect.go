package sql

import (
	"context"
	"iter"
	"reflect"
	"slices"
	"sync/atomic"

	"github.com/gosql/gosql/catalyst/analyzer"
	"github.com/gosql/gosql/catalyst/ast"
	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/internal/sqlerr"
	"github.com/gosql/gosql/rdd"
	"github.com/gosql/gosql/sources"
	"github.com/gosql/gosql/sources/inmemory"
	"github.com/gosql/gosql/sql/internal/engine"
	"github.com/gosql/gosql/sql/internal/native"
)

// ErrNoRows is the error of [First] for a DataFrame with no rows. Match it with [errors.Is].
var ErrNoRows error = &sqlerr.Error{Class: "EMPTY_COLLECTION", Msg: "the DataFrame has no rows"}

// A typedQuery is a query whose rows have been found to suit T.
type typedQuery[T any] struct {
	*engine.Query
	decoding[T]
}

// A decoding is how rows become values of T.
type decoding[T any] struct {
	schema  types.Schema
	options native.Options
	// place gives the position of errors.
	place interface{ at() ast.At }
}

func queryAs[T any](ctx context.Context, df *DataFrame, at site) (*typedQuery[T], error) {
	query, err := df.query(ctx)
	if err != nil {
		return nil, err
	}
	options := native.Options{Zone: df.TimeZone()}
	if _, err := native.NewDecoder[T](query.Schema(), options); err != nil {
		return nil, sqlerr.Locate(err, at.at().Pos)
	}
	if used := native.ColumnsUsed(query.Schema(), reflect.TypeFor[T]()); used != nil {
		query = query.Narrowed(used)
	}
	return &typedQuery[T]{Query: query, decoding: decoding[T]{query.Schema(), options, at}}, nil
}

// newDecoder returns a decoder for one task.
func (q decoding[T]) newDecoder() native.Decoder[T] {
	decode, err := native.NewDecoder[T](q.schema, q.options)
	return func(batch *columnar.Batch, out []T) error {
		if err == nil {
			err = decode(batch, out)
		}
		if err != nil {
			return sqlerr.Locate(err, q.place.at().Pos)
		}
		return nil
	}
}

// newSlicer is like newDecoder, and makes a slice for each batch.
func (q decoding[T]) newSlicer() func(*columnar.Batch) ([]T, error) {
	decode := q.newDecoder()
	return func(batch *columnar.Batch) ([]T, error) {
		values := make([]T, batch.Rows)
		return values, decode(batch, values)
	}
}

// Collect returns all rows of df as values of T, in order. T is a struct, whose fields take the
// columns of their names; or [Row]; or any type that suits the only column. The package's
// documentation has the rules. The rows do not count against the session's memory limit.
func Collect[T any](ctx context.Context, df *DataFrame) ([]T, error) {
	q, err := queryAs[T](ctx, df, caller())
	if err != nil {
		return nil, err
	}
	// Batches are compact and free of pointers. Once all are here, the result is allocated just once.
	ctx = df.describe(ctx)
	var batches []*columnar.Batch
	starts := []int{0}
	err = q.Batches(ctx, func(batch *columnar.Batch) error {
		batches, starts = append(batches, batch), append(starts, starts[len(batches)]+batch.Rows)
		return nil
	})
	if err != nil {
		return nil, err
	}
	q.options.Borrow = true
	values := make([]T, starts[len(batches)])
	var next atomic.Int64
	drain := func(stop func() error) error {
		decode := q.newDecoder()
		for i := int(next.Add(1) - 1); i < len(batches); i = int(next.Add(1) - 1) {
			if err := decode(batches[i], values[starts[i]:]); err != nil {
				return err
			}
			if err := stop(); err != nil {
				return err
			}
			batches[i] = nil
		}
		return nil
	}
	if cluster := df.session.inner.Cluster; len(values) > columnar.BatchSize {
		tasks := rdd.Local(cluster, "Collect", cluster.Cores(), func(t *rdd.Task, _ int, _ func(struct{}) error) error { return drain(t.Err) })
		_, err = tasks.Collect(ctx)
	} else {
		err = drain(ctx.Err)
	}
	if err != nil {
		return nil, err
	}
	return values, nil
}

// All is like [Collect], and yields the rows as they are computed, in bounded memory.
// An error is the last thing yielded. Leaving the loop cancels the query.
func All[T any](ctx context.Context, df *DataFrame) iter.Seq2[T, error] {
	at := caller()
	return iterate(func(send func(T) error) error {
		q, err := queryAs[T](ctx, df, at)
		if err != nil {
			return err
		}
		return engine.Stream(df.describe(ctx), q.Query, q.newSlicer, func(values []T) error { return sendAll(values, send) })
	})
}

func sendAll[T any](values []T, send func(T) error) error {
	for i := range values {
		if err := send(values[i]); err != nil {
			return err
		}
	}
	return nil
}

// First is like [Collect] for the first row. If there is none it returns [ErrNoRows].
func First[T any](ctx context.Context, df *DataFrame) (first T, err error) {
	values, err := Collect[T](ctx, df.Limit(1))
	switch {
	case err != nil:
		return first, err
	case len(values) == 0:
		return first, ErrNoRows
	}
	return values[0], nil
}

// FromSlice returns a DataFrame of a copy of values. A struct gives a column for each field, and
// any other type the one column value.
func FromSlice[T any](s *Session, values []T) *DataFrame {
	const splitRows = 16 * columnar.BatchSize
	encoder, err := native.NewEncoder(reflect.TypeFor[T](), "the value")
	if err != nil {
		return s.failed(err)
	}
	var batches []*columnar.Batch
	for chunk := range slices.Chunk(values, splitRows) {
		batch, err := encoder.Batch(reflect.ValueOf(chunk))
		if err != nil {
			return s.failed(err)
		}
		batches = append(batches, batch)
	}
	return s.scan("slice", inmemory.New(encoder.Schema(), batches))
}

func (s *Session) scan(name string, relation sources.Relation) *DataFrame {
	return s.newFrame(func(_ *builder, at ast.At) ast.Query {
		return &ast.ResolvedQuery{At: at, Plan: analyzer.Scan(name, relation)}
	})
}

// failed returns a DataFrame whose actions fail.
func (s *Session) failed(err error) *DataFrame {
	return s.newFrame(func(_ *builder, at ast.At) ast.Query { panic(failure{sqlerr.Locate(err, at.Pos)}) })
}

// unknownRows is the estimate for a table that tells nothing of its size.
const unknownRows = 1 << 20
