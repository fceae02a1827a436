package sql

import (
	"context"
	"iter"
	"reflect"

	"github.com/gosql/gosql/catalyst/ast"
	"github.com/gosql/gosql/internal/sqlerr"
	"github.com/gosql/gosql/sql/internal/native"
)

// A Dataset is a DataFrame whose rows are values of T, by the rules of [Collect].
//
// Its functions run in parallel, once for each row that is needed. The optimizer cannot see into
// them, so a condition that can be a [Column] is faster in [Dataset.Where].
type Dataset[T any] struct {
	df *DataFrame
}

// As returns df as a Dataset. An action reports it if the columns do not suit T.
func As[T any](df *DataFrame) Dataset[T] {
	return Dataset[T]{df}
}

// DF returns the DataFrame, for all that does not need T.
func (d Dataset[T]) DF() *DataFrame {
	return d.df
}

// ToJSON returns each row as a JSON object, whatever its columns. Unlike in Spark, NULL fields and microseconds are kept.
func (df *DataFrame) ToJSON() Dataset[string] {
	const local = "yyyy-MM-dd'T'HH:mm:ss.SSSSSS"
	options := Call("map", Lit("ignoreNullFields"), Lit("false"), Lit("timestampFormat"), Lit(local+"XXXXX"), Lit("timestampNTZFormat"), Lit(local))
	return As[string](df.Select(Call("to_json", Call("struct", Col("*")), options).As("value")))
}

// A rowUDF is a Dataset's function, in one of its two forms.
type rowUDF[T, U any] struct {
	name     string
	plain    func(T) U
	fallible func(T) (U, error)
}

func (u rowUDF[T, U]) Build() *UDF {
	if u.fallible == nil {
		u.fallible = infallible(u.plain)
	}
	function := newRowFunction(u.name, []reflect.Type{reflect.TypeFor[T]()}, reflect.TypeFor[U](), unaryLoop(u.fallible))
	function.wholeRow = true
	return function.udf()
}

// callOnRows returns the call of f, in a step whose input is that of d.
func callOnRows[T, U any](d Dataset[T], f rowUDF[T, U]) Column {
	t := reflect.TypeFor[T]()
	udf := BuildUDF(volatileUDF{f})
	return newColumn(func(b *builder, at ast.At) ast.Expr {
		columns := b.result(d.df, at).Columns()
		_, err := native.NewDecoder[T](b.result(d.df, at).Schema(), native.Options{Zone: b.statement.Settings.Zone})
		check(err, at)
		check(udf.check(), at)
		var row ast.Expr = &ast.Row{At: at, Items: []ast.Expr{&ast.Star{At: at}}}
		if !native.TakesAllColumns(t) {
			row = resolved(&columns[0], at)
		}
		return &ast.Call{At: at, Name: udf.id, Args: []ast.Expr{row}}
	})
}

// Filter keeps the rows for which keep returns true.
func (d Dataset[T]) Filter(keep func(T) bool) Dataset[T] {
	return d.Where(callOnRows(d, rowUDF[T, bool]{name: "Filter", plain: keep}))
}

// Where keeps the rows for which cond, a [Column] or a string of SQL, is true.
func (d Dataset[T]) Where(cond any) Dataset[T] {
	return As[T](d.df.Filter(cond))
}

// Map returns what f makes of each row, with columns as in [FromSlice].
func Map[T, U any](d Dataset[T], f func(T) U) Dataset[U] {
	return spread[U](d.df, callOnRows(d, rowUDF[T, U]{name: "Map", plain: f}))
}

// MapErr is like [Map] for a function whose error fails the query.
func MapErr[T, U any](d Dataset[T], f func(T) (U, error)) Dataset[U] {
	return spread[U](d.df, callOnRows(d, rowUDF[T, U]{name: "Map", fallible: f}))
}

// FlatMap returns all the values that f makes of each row.
func FlatMap[T, U any](d Dataset[T], f func(T) []U) Dataset[U] {
	return spread[U](d.df, Call("explode", callOnRows(d, rowUDF[T, []U]{name: "FlatMap", plain: f})))
}

// spread makes rows of a column of U.
func spread[U any](df *DataFrame, value Column) Dataset[U] {
	t := reflect.TypeFor[U]()
	df = df.Select(value.As("value"))
	switch {
	case !native.IsRecord(t):
		return As[U](df)
	case t.Kind() == reflect.Pointer:
		return As[U](df.Session().failed(sqlerr.New("ENCODER_NOT_FOUND", "a row cannot be nil, so the function must return a %s", t.Elem())))
	}
	return As[U](df.Select("value.*"))
}

// OrderBy sorts the rows, as [DataFrame.OrderBy] does.
func (d Dataset[T]) OrderBy(columns ...any) Dataset[T] {
	return As[T](d.df.OrderBy(columns...))
}

// Limit keeps the first n rows.
func (d Dataset[T]) Limit(n int) Dataset[T] {
	return As[T](d.df.Limit(n))
}

// Distinct keeps one of each set of rows that agree in all columns.
func (d Dataset[T]) Distinct() Dataset[T] {
	return As[T](d.df.Distinct())
}

// Union appends the rows of other, whose columns match by name.
func (d Dataset[T]) Union(other Dataset[T]) Dataset[T] {
	return As[T](d.df.UnionByName(other.df))
}

// Collect returns all rows.
func (d Dataset[T]) Collect(ctx context.Context) ([]T, error) {
	return Collect[T](ctx, d.df)
}

// All yields the rows as they are computed; see the function [All].
func (d Dataset[T]) All(ctx context.Context) iter.Seq2[T, error] {
	return All[T](ctx, d.df)
}

// Take returns the first n rows.
func (d Dataset[T]) Take(ctx context.Context, n int) ([]T, error) {
	return d.Limit(n).Collect(ctx)
}

// First returns the first row, or [ErrNoRows].
func (d Dataset[T]) First(ctx context.Context) (T, error) {
	return First[T](ctx, d.df)
}

// Count returns the number of rows.
func (d Dataset[T]) Count(ctx context.Context) (int64, error) {
	if _, err := queryAs[T](ctx, d.df, caller()); err != nil {
		return 0, err
	}
	return d.df.Count(ctx)
}
