// Package functions has a constructor for each built-in function of SQL, for use in DataFrames.
// Programs often import it as F.
//
// Every argument is a [sql.Column]: [Col] for a column and [Lit] for a constant, so that a name is never
// taken for a string, nor a string for a name. A function's argument is made by [sql.Lambda]. What follows
// a call in SQL is a method of the result: Distinct, Where, IgnoreNulls, WithinGroup and Over.
// Operators are methods of [sql.Column] too.
//
// The types and the number of the arguments are checked by the action, whose error has the line of the call.
package functions

import "github.com/gosql/gosql/sql"

//go:generate go run ./internal/generate

// Col is [sql.Col].
func Col(name string) sql.Column {
	return sql.Col(name)
}

// Lit is [sql.Lit].
func Lit(value any) sql.Column {
	return sql.Lit(value)
}

// Expr is [sql.Expr].
func Expr(text string) sql.Column {
	return sql.Expr(text)
}

// When is [sql.When].
func When(cond sql.Column, value any) sql.Column {
	return sql.When(cond, value)
}

// CountAll is count(*).
func CountAll() sql.Column {
	return sql.Call("count", sql.Col("*"))
}

// CountDistinct counts the distinct values, or combinations of them, in which none is NULL.
func CountDistinct(x sql.Column, more ...sql.Column) sql.Column {
	return call("count", more, x).Distinct()
}

// Grouping is 1 if a row of a rollup or a cube is a total over key, and otherwise 0.
func Grouping(key sql.Column) sql.Column {
	return sql.Call("grouping", key)
}

// GroupingID has the [Grouping] of each key as a bit, the first key's being the highest.
func GroupingID(keys ...sql.Column) sql.Column {
	return sql.Call("grouping_id", keys...)
}

func call(name string, more []sql.Column, required ...sql.Column) sql.Column {
	return sql.Call(name, append(required, more...)...)
}
