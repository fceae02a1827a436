package sql

import (
	"context"
	"reflect"

	"github.com/gosql/gosql/catalyst/ast"
	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/exec/operator"
	"github.com/gosql/gosql/rdd"
	"github.com/gosql/gosql/sql/internal/native"
)

// FromRDD returns a DataFrame of the elements of r, with columns as in [FromSlice]. It is lazy, and has
// the partitions of r, which must have been made in [Session.RDDContext].
func FromRDD[T any](s *Session, r *rdd.RDD[T]) *DataFrame {
	encoder, err := native.NewEncoder(reflect.TypeFor[T](), "the value")
	if s == nil || r == nil || r.Context() != s.RDDContext() {
		err = errForeignRDD()
	}
	if err != nil {
		return s.failed(err)
	}
	return FromBatchRDD(s, encoder.Schema(), rdd.Build(encodedRDD[T]{r}))
}

type encodedRDD[T any] struct {
	values *rdd.RDD[T]
}

func (e encodedRDD[T]) Build() *operator.Rows {
	encoder, _ := native.NewEncoder(reflect.TypeFor[T](), "the value") // FromRDD has checked T
	return rdd.Pipe(e.values, "FromRDD", func(_ *rdd.Task, in rdd.Input[T], emit operator.Emit) error {
		values := make([]T, 0, columnar.BatchSize)
		flush := func() error {
			batch, err := encoder.Batch(reflect.ValueOf(values))
			values = values[:0]
			if err != nil {
				return err
			}
			return emit(batch)
		}
		err := in(func(value T) error {
			values = append(values, value)
			if len(values) < cap(values) {
				return nil
			}
			return flush()
		})
		if err != nil {
			return err
		}
		return flush()
	})
}

// ToRDD returns the rows of df as an RDD, converted as by [Collect]. It runs now what the rows depend
// on, such as the small side of a join, and the rest in each action of the RDD.
func ToRDD[T any](ctx context.Context, df *DataFrame) (*rdd.RDD[T], error) {
	q, err := queryAs[T](ctx, df, caller())
	if err != nil {
		return nil, err
	}
	rows, err := q.Lasting(df.describe(ctx))
	if err != nil {
		return nil, err
	}
	q.place = fixedSite(q.place.at())
	return rdd.Build(decodedRDD[T]{rows, q.decoding}), nil
}

// A fixedSite is a [site] that has been read, and so means the same in another process.
type fixedSite ast.At

func (s fixedSite) at() ast.At {
	return ast.At(s)
}

type decodedRDD[T any] struct {
	rows     *operator.Rows
	decoding decoding[T]
}

func (d decodedRDD[T]) Build() *rdd.RDD[T] {
	return rdd.Pipe(d.rows, "ToRDD", func(_ *rdd.Task, in operator.Input, emit func(T) error) error {
		slice := d.decoding.newSlicer()
		return in(func(batch *columnar.Batch) error {
			values, err := slice(batch)
			if err != nil {
				return err
			}
			return sendAll(values, emit)
		})
	})
}
