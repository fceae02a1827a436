package ml

import (
	"github.com/gosql/gosql/catalyst/expr"
	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/exec/function"
	"github.com/gosql/gosql/internal/sqlerr"
	"github.com/gosql/gosql/ml/internal/data"
	"github.com/gosql/gosql/rdd"
	"github.com/gosql/gosql/sql"
)

const invalidModel sqlerr.Class = "ML_INVALID_MODEL"

var vectorType = types.Array(types.Double)

// A computation is a vectorized function of some columns. It is plain data, so that it can reach an executor.
type computation interface {
	// bind checks and casts the arguments, and returns the type of the result.
	bind(b *function.Binder) *types.Type
	// newKernel is called once for each task. Its kernel sees NULLs too.
	newKernel() function.Kernel
}

// call returns c applied to the named columns.
func call(name string, c computation, columns ...string) sql.Column {
	args := make([]sql.Column, len(columns))
	for i, column := range columns {
		args[i] = sql.Col(column)
	}
	return sql.NewEngineUDF(definer{name, rdd.NewBroadcast(c)}).Call(args...)
}

type definer struct {
	name        string
	computation *rdd.Broadcast[computation]
}

// Define implements [sql.Definer].
func (d definer) Define() function.Def {
	return function.Def{
		Name: d.name, Usage: d.name + "(...)", HandlesNulls: true,
		Bind: func(b *function.Binder) (expr.Expr, error) {
			return b.Call(d.computation.Value().bind(b)), nil
		},
		Compile: func(*function.Site) (function.Kernel, error) {
			return d.computation.Value().newKernel(), nil
		},
	}
}

// requireValid abandons the binding of a model that neither Fit nor Load made as it is.
func requireValid(b *function.Binder, model Model) {
	if !model.valid() {
		b.Check(errInvalid(model))
	}
}

func errInvalid(model Model) error {
	return sqlerr.New(invalidModel, "the fields of the %s do not make a model", nameOf(model))
}

// bindVector makes argument i, the named column, an ARRAY<DOUBLE>.
func bindVector(b *function.Binder, i int, column string) {
	if !data.IsVector(b.Type(i)) {
		b.Check(data.NotVector(column, b.Type(i)))
	}
	b.Cast(i, vectorType)
}

// bindNumber makes argument i, the named column, a DOUBLE.
func bindNumber(b *function.Binder, i int, column string) {
	if !data.IsNumber(b.Type(i)) {
		b.Check(data.WrongType(column, b.Type(i), "a number").WithHint("Cast it, or index it with a StringIndexer."))
	}
	b.Cast(i, types.Double)
}

// makeVectors gives each row of out a vector of the given width, and returns all their values, which hold anything.
func makeVectors(out *columnar.Vector, width int) []float64 {
	spans := columnar.Values[columnar.Span](out)
	for row := range spans {
		spans[row] = columnar.MakeSpan(row*width, width)
	}
	out.Children[0].Grow(len(spans) * width)
	return columnar.Values[float64](out.Children[0])
}

// vectorAt returns one row of an ARRAY<DOUBLE>.
func vectorAt(v *columnar.Vector, row int) []float64 {
	span := v.Span(row)
	return columnar.Values[float64](v.Children[0])[span.Start():span.End()]
}
