package sql

import (
	"slices"

	"github.com/gosql/gosql/catalyst/analyzer"
	"github.com/gosql/gosql/catalyst/ast"
	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/text"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/sql/internal/native"
)

// NA handles the missing values of a DataFrame, which are NULL and NaN.
// Each method looks at the columns that it is given, or else at all.
type NA struct {
	df *DataFrame
}

// NA returns the methods for missing values.
func (df *DataFrame) NA() NA {
	return NA{df}
}

func isPresent(column *analyzer.Column) Column {
	c := columnOf(column)
	if column.Type().IsFloating() {
		return c.IsNotNull().And(c.IsNaN().Not())
	}
	return c.IsNotNull()
}

// Drop drops the rows in which any value is missing.
func (na NA) Drop(columns ...string) *DataFrame {
	return na.keep(columns, Lit(true), func(all, present Column) Column { return all.And(present) }, func(all Column) Column { return all })
}

// DropBelow drops the rows that have fewer than least values. With 1, those in which all are missing.
func (na NA) DropBelow(least int, columns ...string) *DataFrame {
	add := func(count, present Column) Column { return count.Add(present.Cast(types.Int)) }
	return na.keep(columns, Lit(0), add, func(count Column) Column { return count.Ge(least) })
}

func (na NA) keep(names []string, start Column, add func(folded, present Column) Column, test func(folded Column) Column) *DataFrame {
	names = slices.Clone(names)
	return na.df.then(func(b *builder, input ast.Query, at ast.At) ast.Query {
		folded := start
		for _, column := range b.named(na.df, names, at) {
			folded = add(folded, isPresent(column))
		}
		return &ast.Select{At: at, From: input, Where: b.expr(test(folded)), Pipe: true}
	})
}

// Fill replaces missing values with value, in the columns of its kind: numbers for a number, strings
// for a string, and so on. It is an error if a column that is named is of another kind, or if one
// cannot hold the value, as an INT cannot hold 0.5.
func (na NA) Fill(value any, columns ...string) *DataFrame {
	return na.rewrite(value, value, columns, func(column *analyzer.Column, _ Column) Column { return isPresent(column).Not() })
}

// Replace is like [NA.Fill] for the values that equal old. replacement may be nil.
func (na NA) Replace(old, replacement any, columns ...string) *DataFrame {
	return na.rewrite(old, replacement, columns, func(column *analyzer.Column, old Column) Column { return columnOf(column).Eq(old) })
}

// rewrite puts replacement where matches holds, in the columns of the kind of model.
func (na NA) rewrite(model, replacement any, names []string, matches func(column *analyzer.Column, model Column) Column) *DataFrame {
	names = slices.Clone(names)
	modelValue, modelErr := native.Value(model, "the value")
	value, err := native.Value(replacement, "the value")
	return na.df.Session().newFrame(func(b *builder, at ast.At) ast.Query {
		check(modelErr, at)
		check(err, at)
		if modelValue.Null || !value.Null && !sameKind(modelValue.Type, value.Type) {
			fail(at, invalidArgument, "the value must not be nil, and a replacement must be of its kind")
		}
		chosen := b.named(na.df, names, at)
		changed := 0
		block := b.mapColumns(na.df, at, func(column *analyzer.Column) ast.Expr {
			if !slices.ContainsFunc(chosen, column.Same) || !sameKind(column.Type(), modelValue.Type) {
				return resolved(column, at)
			}
			changed++
			filler := b.exactly(value, column, at)
			return b.expr(When(matches(column, Lit(modelValue)), filler).Otherwise(columnOf(column)).As(column.Name()))
		})
		if changed < len(slices.Compact(slices.Sorted(slices.Values(names)))) {
			fail(at, "DATATYPE_MISMATCH.UNEXPECTED_INPUT_TYPE", "not all of %v are columns that take a %s", names, modelValue.Type.SQL())
		}
		return block
	})
}

func sameKind(a, b *types.Type) bool {
	return a.IsNumeric() && b.IsNumeric() || a.Kind == b.Kind
}

// exactly returns value as the type of column, which must hold it. A float may round it.
func (b *builder) exactly(value columnar.Value, column *analyzer.Column, at ast.At) Column {
	converted := Lit(value).TryCast(column.Type())
	same, err := b.statement.Analyzer.Value(b.expr(converted.EqNullSafe(value)), nil)
	check(err, at)
	if same.Int == 0 && !column.Type().IsFloating() {
		fail(at, "CAST_OVERFLOW", "the column %s is %s, which cannot hold %s", column.Name(), column.Type().SQL(), text.Literal(value))
	}
	return converted
}
