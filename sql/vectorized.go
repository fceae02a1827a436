package sql

import (
	"context"

	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/exec/function"
	"github.com/gosql/gosql/internal/sqlerr"
	"github.com/gosql/gosql/rdd"
	"github.com/gosql/gosql/sql/internal/engine"
)

// ToBatchRDD is like [ToRDD] for the rows as they are, in batches that are not empty and are good only
// until the next. As with [DataFrame.Batches], the layout may change.
func ToBatchRDD(ctx context.Context, df *DataFrame) (*rdd.RDD[*columnar.Batch], error) {
	query, err := df.query(ctx)
	if err != nil {
		return nil, err
	}
	return query.Lasting(df.describe(ctx))
}

// FromBatchRDD is like [FromRDD] for flat batches with the given columns, none of them empty.
func FromBatchRDD(s *Session, columns types.Schema, batches *rdd.RDD[*columnar.Batch]) *DataFrame {
	if s == nil || batches == nil || batches.Context() != s.RDDContext() {
		return s.failed(errForeignRDD())
	}
	rows := batches.KeepShuffles()
	compute := func(context.Context) (*rdd.RDD[*columnar.Batch], error) { return rows, nil }
	return s.scan("rdd", &engine.Computed{Columns: columns, Estimate: unknownRows, Compute: compute})
}

func errForeignRDD() error {
	return sqlerr.New(invalidArgument, "the RDD must be one of the session's RDDContext")
}

// A Definer is plain data from which any process of the program can declare a function.
type Definer interface {
	Define() function.Def
}

// NewEngineUDF returns a function that is declared as the built-in ones are, over the engine's own
// vectors. It is for the libraries above this package, and is no part of the API.
func NewEngineUDF(definer Definer) *UDF {
	return BuildUDF(engineUDF{definer})
}

type engineUDF struct {
	definer Definer
}

func (u engineUDF) Build() *UDF {
	return newUDF(u.definer.Define(), nil)
}
