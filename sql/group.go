package sql

import (
	"slices"

	"github.com/gosql/gosql/catalyst/analyzer"
	"github.com/gosql/gosql/catalyst/ast"
	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/internal/sqlerr"
)

// GroupedData is a DataFrame whose rows are in groups, waiting for [GroupedData.Agg]. It is immutable.
type GroupedData struct {
	df   *DataFrame
	kind ast.GroupingKind
	keys []Column
	// pivots has the column of each call of Pivot.
	pivots []Column
	values []Column
}

// GroupBy groups the rows that agree in the given columns.
func (df *DataFrame) GroupBy(columns ...any) GroupedData {
	return GroupedData{df: df, kind: ast.GroupKeys, keys: columnsOf(columns)}
}

// Rollup groups by each prefix of the columns, for subtotals and a total.
func (df *DataFrame) Rollup(columns ...any) GroupedData {
	return GroupedData{df: df, kind: ast.GroupRollup, keys: columnsOf(columns)}
}

// Cube groups by each subset of the columns.
func (df *DataFrame) Cube(columns ...any) GroupedData {
	return GroupedData{df: df, kind: ast.GroupCube, keys: columnsOf(columns)}
}

// Agg aggregates all rows into one.
func (df *DataFrame) Agg(aggregates ...Column) *DataFrame {
	return df.GroupBy().Agg(aggregates...)
}

// Pivot makes the aggregates a column for each of the given values of column. With no values it takes
// the column's distinct ones, up to 10,000, which the first action finds with a query of its own.
func (g GroupedData) Pivot(column any, values ...any) GroupedData {
	g.pivots = append(slices.Clip(g.pivots), columnsOf([]any{column})...)
	g.values = literals(values)
	return g
}

// Count returns the keys of each group, and its number of rows as the column count.
func (g GroupedData) Count() *DataFrame {
	return g.Agg(Call("count", Col("*")).As("count"))
}

// Agg returns a row for each group: its keys, and then the aggregates.
func (g GroupedData) Agg(aggregates ...Column) *DataFrame {
	aggregates = slices.Clone(aggregates)
	return g.df.then(func(b *builder, input ast.Query, at ast.At) ast.Query {
		keys := b.exprs(g.keys)
		if g.pivots != nil {
			return g.pivot(b, &ast.Pivot{At: at, Input: input, Aggregates: b.exprs(aggregates)}, keys)
		}
		by := &ast.GroupBy{At: at}
		for _, key := range keys {
			by.Items = append(by.Items, ast.Grouping{Keys: []ast.Expr{withoutAlias(key)}})
		}
		if g.kind != ast.GroupKeys || len(keys) == 0 {
			by.Items = []ast.Grouping{{Kind: g.kind, Items: by.Items}}
		}
		return &ast.Select{At: at, From: input, Items: slices.Concat(keys, b.exprs(aggregates)), GroupBy: by}
	})
}

func (g GroupedData) pivot(b *builder, pivot *ast.Pivot, keys []ast.Expr) ast.Query {
	if g.kind != ast.GroupKeys || len(g.pivots) != 1 {
		fail(pivot.At, sqlerr.Unsupported, "Pivot takes one column, once, and only after GroupBy")
	}
	values := g.values
	if len(values) == 0 {
		values = b.distinctValues(g.df, g.pivots[0], pivot.At)
	}
	pivot.For, pivot.Values = b.exprs(g.pivots), b.exprs(values)
	pivot.GroupBy = &ast.GroupBy{At: pivot.At, Items: []ast.Grouping{{Keys: keys}}}
	return pivot
}

func (b *builder) distinctValues(df *DataFrame, column Column, at ast.At) []Column {
	const most = 10_000
	distinct := df.Select(column.As("value")).Distinct().OrderBy("value").Limit(most + 1)
	b.expr(column) // for any DataFrame that it uses
	var values []Column
	err := b.query(distinct.state, b.resolve(distinct), at).Batches(b.statement.Context, func(batch *columnar.Batch) error {
		for i := range batch.Rows {
			values = append(values, Lit(batch.Columns[0].Value(i)))
		}
		return nil
	})
	check(err, at)
	if len(values) > most {
		fail(at, sqlerr.LimitExceeded, "the column to pivot has more than %d distinct values", most)
	}
	return values
}

// Unpivot turns columns into rows. Each row becomes one for each of the columns values, with the
// columns ids, that column's name as nameColumn, and its value, even if NULL, as valueColumn.
// With no values it takes all columns but ids.
func (df *DataFrame) Unpivot(ids, values []string, nameColumn, valueColumn string) *DataFrame {
	kept, turned := columnsOf([]any{ids}), columnsOf([]any{values})
	return df.then(func(b *builder, input ast.Query, at ast.At) ast.Query {
		unpivot := &ast.Unpivot{At: at, Input: input, IncludeNulls: true, NameColumn: nameColumn, ValueColumns: []string{valueColumn}}
		unpivot.IDs = append([]ast.Expr{}, b.exprs(kept)...)
		for _, column := range b.exprs(turned) {
			unpivot.Groups = append(unpivot.Groups, ast.UnpivotGroup{Columns: []ast.Expr{column}})
		}
		return unpivot
	})
}

// columnOf returns a Column for one that has been analyzed.
func columnOf(column *analyzer.Column) Column {
	return newColumn(func(_ *builder, at ast.At) ast.Expr { return resolved(column, at) })
}

// named returns the columns of df with the given names, or else all.
func (b *builder) named(df *DataFrame, names []string, at ast.At) []*analyzer.Column {
	result := b.result(df, at)
	var columns []*analyzer.Column
	for _, name := range names {
		columns = append(columns, b.column(result, name, at))
	}
	if len(names) == 0 {
		for _, column := range result.Columns() {
			columns = append(columns, &column)
		}
	}
	return columns
}
