package sql

import (
	"slices"
	"strings"

	"github.com/gosql/gosql/catalyst/analyzer"
	"github.com/gosql/gosql/catalyst/ast"
	"github.com/gosql/gosql/catalyst/expr"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/internal/sqlerr"
	"github.com/gosql/gosql/sql/internal/native"
	"github.com/gosql/gosql/sql/parser"
)

// A Column is an expression over the columns of a DataFrame. It is immutable, and belongs to no session.
//
// Where a method of Column takes an any, it takes a Column or else a Go value, as [Lit] does. So
// Col("a").Eq("b") compares a with the string "b", and Col("a").Eq(Col("b")) compares two columns.
// Package functions has a constructor for each built-in function.
type Column struct {
	node *columnNode
}

type columnNode struct {
	site  site
	build func(b *builder, at ast.At) ast.Expr
	// order is set by Asc and Desc, and operand is then what is sorted.
	order   *ast.SortItem
	operand Column
}

func newColumn(build func(b *builder, at ast.At) ast.Expr) Column {
	return Column{&columnNode{site: caller(), build: build}}
}

// Col returns the column with a name. Dots separate a table's alias, a column and its fields, so a
// name that has one is written in backquotes. "*" and "t.*" stand for all columns.
func Col(name string) Column {
	return newColumn(func(_ *builder, at ast.At) ast.Expr { return reference(name, at) })
}

func reference(name string, at ast.At) ast.Expr {
	if name == "*" {
		return &ast.Star{At: at}
	}
	if qualifier, isStar := strings.CutSuffix(name, ".*"); isStar {
		return &ast.Star{At: at, Qualifier: splitName(qualifier, at)}
	}
	return &ast.Column{At: at, Name: splitName(name, at)}
}

// splitName cuts a name at the dots outside backquotes. Unlike in SQL, spaces and keywords need no quotes.
func splitName(name string, at ast.At) ast.Name {
	var parts ast.Name
	var part []byte
	quoted := false
	for i := 0; i < len(name); i++ {
		switch c := name[i]; {
		case c == '`' && quoted && strings.HasPrefix(name[i+1:], "`"):
			part = append(part, c)
			i++
		case c == '`' && (quoted || len(part) == 0):
			quoted = !quoted
		case c == '.' && !quoted:
			parts = append(parts, string(part))
			part = nil
		default:
			part = append(part, c)
		}
	}
	if quoted {
		fail(at, "INVALID_ATTRIBUTE_NAME_SYNTAX", "the name %s has a backquote that is not closed", name)
	}
	return append(parts, string(part))
}

// Lit returns a constant, of the type that the package's table gives its Go type, except that an
// int is an INT where it fits. nil is NULL, and a Column is returned as it is.
func Lit(value any) Column {
	if c, ok := value.(Column); ok {
		return c
	}
	constant, err := native.Value(value, "the literal")
	return newColumn(func(_ *builder, at ast.At) ast.Expr {
		check(err, at)
		return &ast.ResolvedExpr{At: at, Value: analyzer.Constant(expr.Constant(constant))}
	})
}

// Expr parses a SQL expression, such as "price * 2 AS doubled". Never build one from untrusted text: use [Lit].
func Expr(text string) Column {
	return newColumn(func(b *builder, at ast.At) ast.Expr {
		parsed, err := parser.Expr(text, b.statement.ParserOptions())
		checkParsed(err, at)
		quote(parsed.Position().Source, at)
		return parsed
	})
}

// Call calls a function by name: a built-in one, a registered [UDF], or one made by CREATE FUNCTION.
func Call(name string, args ...Column) Column {
	args = slices.Clone(args)
	return newColumn(func(b *builder, at ast.At) ast.Expr {
		parts := splitName(strings.ToLower(name), at)
		call := &ast.Call{At: at, Name: parts.Last(), Args: b.exprs(args)}
		if len(parts) > 1 {
			call.Qualifier = parts[:len(parts)-1]
		}
		return call
	})
}

func literals(values []any) []Column {
	columns := make([]Column, len(values))
	for i, value := range values {
		columns[i] = Lit(value)
	}
	return columns
}

// columnsOf reads the arguments of a method of DataFrame: names, Columns, and slices of either.
func columnsOf(args []any) []Column {
	columns := make([]Column, 0, len(args))
	for _, arg := range args {
		switch arg := arg.(type) {
		case Column:
			columns = append(columns, arg)
		case string:
			columns = append(columns, Col(arg))
		case []Column:
			columns = append(columns, arg...)
		case []string:
			for _, name := range arg {
				columns = append(columns, Col(name))
			}
		default:
			columns = append(columns, mistake("NOT_COLUMN_OR_STR", "a column is a name or a Column, not a Go %T; a constant is made by Lit", arg))
		}
	}
	return columns
}

// mistake returns a column that fails the query that uses it.
func mistake(class sqlerr.Class, format string, args ...any) Column {
	err := sqlerr.New(class, format, args...)
	return newColumn(func(_ *builder, at ast.At) ast.Expr { panic(err.At(at.Pos)) })
}

// As names the column. A generator such as posexplode takes a name for each of its columns.
func (c Column) As(name string, more ...string) Column {
	names := append([]string{name}, more...)
	return newColumn(func(b *builder, at ast.At) ast.Expr {
		if len(names) > 1 {
			return &ast.MultiAlias{At: at, Expr: b.unnamed(c), Names: names}
		}
		return &ast.Alias{At: at, Expr: b.unnamed(c), Name: name}
	})
}

// Cast converts to a type: a [*types.Type], or its name in SQL, such as "decimal(10,2)".
func (c Column) Cast(to any) Column {
	return c.cast(to, false)
}

// TryCast is like [Column.Cast], and yields NULL for a value that cannot be converted.
func (c Column) TryCast(to any) Column {
	return c.cast(to, true)
}

func (c Column) cast(to any, try bool) Column {
	return newColumn(func(b *builder, at ast.At) ast.Expr {
		t, _ := to.(*types.Type)
		if name, isName := to.(string); isName {
			var err error
			t, err = parser.Type(name, b.statement.ParserOptions())
			checkParsed(err, at)
		}
		if t == nil {
			fail(at, "NOT_DATATYPE_OR_STR", "a type is a string or a *types.Type, not %#v", to)
		}
		operand := b.expr(c)
		if alias, named := operand.(*ast.Alias); named {
			return &ast.Alias{At: alias.At, Name: alias.Name, Expr: &ast.Cast{At: at, Expr: alias.Expr, Type: t, Try: try}}
		}
		return &ast.Cast{At: at, Expr: operand, Type: t, Try: try}
	})
}

// Field returns a field of a struct, or that field of each struct in an array.
func (c Column) Field(name string) Column {
	return newColumn(func(b *builder, at ast.At) ast.Expr { return &ast.Field{At: at, Expr: b.unnamed(c), Name: name} })
}

// Item returns an element of an array, counted from 0, or the value for a key in a map.
func (c Column) Item(key any) Column {
	index := Lit(key)
	return newColumn(func(b *builder, at ast.At) ast.Expr {
		return &ast.Subscript{At: at, Expr: b.unnamed(c), Index: b.unnamed(index)}
	})
}

// When starts a CASE, which is NULL if no condition holds. Go on with [Column.When] and [Column.Otherwise].
func When(cond Column, value any) Column {
	return newColumn(func(_ *builder, at ast.At) ast.Expr { return &ast.Case{At: at} }).When(cond, value)
}

// When adds a branch to the result of [When].
func (c Column) When(cond Column, value any) Column {
	then := Lit(value)
	return c.branch(func(b *builder, e *ast.Case) {
		e.Whens = append(e.Whens, ast.When{Cond: b.expr(cond), Then: b.expr(then)})
	})
}

// Otherwise gives the result of [When] its value for when no condition holds.
func (c Column) Otherwise(value any) Column {
	otherwise := Lit(value)
	return c.branch(func(b *builder, e *ast.Case) { e.Else = b.expr(otherwise) })
}

func (c Column) branch(add func(*builder, *ast.Case)) Column {
	return newColumn(func(b *builder, at ast.At) ast.Expr {
		e, ok := b.expr(c).(*ast.Case)
		if !ok || e.Else != nil || e.Operand != nil {
			fail(at, invalidArgument, "When and Otherwise can only follow When")
		}
		add(b, e)
		return e
	})
}

// Distinct makes an aggregate function see each value once, as in Count(x).Distinct().
func (c Column) Distinct() Column {
	return c.clause("Distinct", func(_ *builder, call *ast.Call) { call.Distinct = true })
}

// Where makes an aggregate function see only the rows for which cond holds, as SQL's FILTER does.
func (c Column) Where(cond Column) Column {
	return c.clause("Where", func(b *builder, call *ast.Call) {
		if call.Filter == nil {
			call.Filter = b.expr(cond)
		} else {
			call.Filter = &ast.Call{At: call.At, Name: expr.OpAnd, Syntax: ast.Operator, Args: []ast.Expr{call.Filter, b.expr(cond)}}
		}
	})
}

// IgnoreNulls makes a function such as first or lag skip NULLs.
func (c Column) IgnoreNulls() Column {
	return c.clause("IgnoreNulls", func(_ *builder, call *ast.Call) { call.Nulls = ast.IgnoreNulls })
}

// WithinGroup orders the rows for a function such as listagg or percentile_cont.
func (c Column) WithinGroup(order ...any) Column {
	keys := columnsOf(order)
	return c.clause("WithinGroup", func(b *builder, call *ast.Call) { call.WithinGroup = append(call.WithinGroup, b.sortItems(keys)...) })
}

// Over computes an aggregate or window function for each row, over a window.
func (c Column) Over(window Window) Column {
	return c.clause("Over", func(b *builder, call *ast.Call) {
		if call.Over != nil {
			fail(call.At, invalidArgument, "the call has a window already")
		}
		call.Over = window.build(b, call.At)
	})
}

// clause changes a call. Each build makes a new tree, so it does that in place.
func (c Column) clause(method string, change func(*builder, *ast.Call)) Column {
	return newColumn(func(b *builder, at ast.At) ast.Expr {
		e := b.expr(c)
		call, ok := withoutAlias(e).(*ast.Call)
		if !ok || call.Syntax == ast.Operator {
			fail(at, invalidArgument, "%s must follow the call of an aggregate or window function", method)
		}
		change(b, call)
		return e
	})
}

// Asc sorts in ascending order with NULLs first, which is the default.
func (c Column) Asc() Column {
	return c.sorted(ast.SortItem{NullsFirst: true})
}

// AscNullsLast sorts in ascending order with NULLs last.
func (c Column) AscNullsLast() Column {
	return c.sorted(ast.SortItem{})
}

// Desc sorts in descending order with NULLs last.
func (c Column) Desc() Column {
	return c.sorted(ast.SortItem{Descending: true})
}

// DescNullsFirst sorts in descending order with NULLs first.
func (c Column) DescNullsFirst() Column {
	return c.sorted(ast.SortItem{Descending: true, NullsFirst: true})
}

func (c Column) sorted(order ast.SortItem) Column {
	key := mistake(invalidArgument, "a column with a sort order can only be a key of a sort")
	key.node.order, key.node.operand = &order, c
	return key
}
