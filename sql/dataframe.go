package sql

import (
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/gosql/gosql/catalyst/analyzer"
	"github.com/gosql/gosql/catalyst/ast"
	"github.com/gosql/gosql/sql/internal/engine"
)

// A DataFrame is a lazy, immutable table. It is safe for concurrent use.
//
// A method that returns a DataFrame does no work and cannot fail. An action, which takes a context,
// checks the whole chain and computes its rows. If a step is wrong, the action's error has the file
// and line of that step.
//
// Where a method takes columns as any, each is a name as [Col] reads it, a [Column], or a slice of either.
type DataFrame struct {
	session *Session
	// state is the session's when the step was made.
	state *engine.State
	site  site
	build func(b *builder, at ast.At) ast.Query
	// reads marks a step that looks up tables or files, which each action does again.
	reads bool
	// union is set for a step that later unions may be merged with.
	union *union
	// fixed is the result of a statement, and text its SQL. Only a view then uses the build, which a query has.
	fixed *engine.Query
	text  string
	// written counts the rows that the statement wrote.
	written int64

	analysis atomic.Pointer[analysis]
	cache    atomic.Pointer[frameCache]
}

func (s *Session) newFrame(build func(b *builder, at ast.At) ast.Query) *DataFrame {
	if s == nil {
		return &DataFrame{}
	}
	return &DataFrame{session: s, state: s.inner.Snapshot(), site: caller(), build: build}
}

// then returns the next step of a chain.
func (df *DataFrame) then(build func(b *builder, input ast.Query, at ast.At) ast.Query) *DataFrame {
	return df.Session().newFrame(func(b *builder, at ast.At) ast.Query { return build(b, b.input(df, at), at) })
}

// Session returns the session that df was made in.
func (df *DataFrame) Session() *Session {
	if df == nil {
		return nil
	}
	return df.session
}

// TimeZone returns the zone in which its timestamps are shown: the session's, when it was made.
func (df *DataFrame) TimeZone() *time.Location {
	if df.Session() == nil {
		return time.UTC
	}
	return df.state.Settings.Zone
}

// Col returns a column of this very DataFrame, which tells it from another's of the same name in a
// join. If both sides of a join come from df, and neither is df itself, use [DataFrame.As] instead.
func (df *DataFrame) Col(name string) Column {
	if name == "*" || strings.HasSuffix(name, ".*") {
		return mistake("INVALID_USAGE_OF_STAR_OR_REGEX", `a DataFrame's Col takes one column; name the DataFrame with As("t"), and select "t.*"`)
	}
	return newColumn(func(b *builder, at ast.At) ast.Expr { return resolved(b.column(b.result(df, at), name, at), at) })
}

func resolved(column *analyzer.Column, at ast.At) ast.Expr {
	return &ast.ResolvedExpr{At: at, Value: column}
}

// Scalar returns the value of a DataFrame of one column and at most one row, as a subquery.
func (df *DataFrame) Scalar() Column {
	return newColumn(func(b *builder, at ast.At) ast.Expr { return &ast.Subquery{At: at, Query: b.input(df, at)} })
}

// Exists returns whether df has a row, as a subquery.
func (df *DataFrame) Exists() Column {
	return newColumn(func(b *builder, at ast.At) ast.Expr { return &ast.Exists{At: at, Query: b.input(df, at)} })
}

// As gives the DataFrame a name that qualifies its columns, as in Col("t.id").
func (df *DataFrame) As(alias string) *DataFrame {
	return df.then(func(_ *builder, input ast.Query, at ast.At) ast.Query {
		return &ast.Aliased{At: at, Input: input, Name: alias}
	})
}

// ToDF renames all columns, in order.
func (df *DataFrame) ToDF(names ...string) *DataFrame {
	names = append([]string{}, names...)
	return df.then(func(_ *builder, input ast.Query, at ast.At) ast.Query {
		return &ast.Aliased{At: at, Input: input, Columns: names}
	})
}

// Select computes the given columns. If they are aggregates, it yields one row.
func (df *DataFrame) Select(columns ...any) *DataFrame {
	items := columnsOf(columns)
	return df.then(func(b *builder, input ast.Query, at ast.At) ast.Query {
		return &ast.Select{At: at, From: input, Items: b.exprs(items)}
	})
}

// SelectExpr is like [DataFrame.Select] for SQL expressions.
func (df *DataFrame) SelectExpr(expressions ...string) *DataFrame {
	items := make([]Column, len(expressions))
	for i, text := range expressions {
		items[i] = Expr(text)
	}
	return df.Select(items)
}

// Filter keeps the rows for which cond is true. It is a [Column], or a string of SQL.
func (df *DataFrame) Filter(cond any) *DataFrame {
	var where Column
	switch cond := cond.(type) {
	case string:
		where = Expr(cond)
	case Column:
		where = cond
	default:
		where = mistake("NOT_COLUMN_OR_STR", "a condition is a Column or a string of SQL, not a Go %T", cond)
	}
	return df.then(func(b *builder, input ast.Query, at ast.At) ast.Query {
		return &ast.Select{At: at, From: input, Where: b.expr(where), Pipe: true}
	})
}

// Where is another name for [DataFrame.Filter].
func (df *DataFrame) Where(cond any) *DataFrame {
	return df.Filter(cond)
}

func (b *builder) sameName(x, y string) bool {
	return x == y || !b.statement.Settings.Binding.CaseSensitive && strings.EqualFold(x, y)
}

// mapColumns selects what change makes of each column of df. It drops one for which that is nil.
func (b *builder) mapColumns(df *DataFrame, at ast.At, change func(*analyzer.Column) ast.Expr) *ast.Select {
	columns := b.result(df, at).Columns()
	block := &ast.Select{At: at, From: b.input(df, at), Items: make([]ast.Expr, 0, len(columns)+1), Pipe: true}
	for i := range columns {
		if item := change(&columns[i]); item != nil {
			block.Items = append(block.Items, item)
		}
	}
	return block
}

// WithColumn adds a column at the end, or replaces the one of the same name where it stands.
func (df *DataFrame) WithColumn(name string, value Column) *DataFrame {
	return df.Session().newFrame(func(b *builder, at ast.At) ast.Query {
		item := &ast.Alias{At: at, Expr: b.unnamed(value), Name: name}
		replaces := false
		block := b.mapColumns(df, at, func(column *analyzer.Column) ast.Expr {
			if b.sameName(column.Name(), name) {
				replaces = true
				return item
			}
			return resolved(column, at)
		})
		if !replaces {
			block.Items = []ast.Expr{&ast.Star{At: at}, item}
		}
		return block
	})
}

// Rename renames a column. Unlike in Spark, it is an error if there is none of that name.
func (df *DataFrame) Rename(name, to string) *DataFrame {
	return df.Session().newFrame(func(b *builder, at ast.At) ast.Query {
		found := false
		block := b.mapColumns(df, at, func(column *analyzer.Column) ast.Expr {
			if b.sameName(column.Name(), name) {
				found = true
				return &ast.Alias{At: at, Expr: resolved(column, at), Name: to}
			}
			return resolved(column, at)
		})
		if !found {
			block.Items = []ast.Expr{&ast.Column{At: at, Name: ast.Name{name}}}
			b.step(block, at)
			fail(at, "UNRESOLVED_COLUMN.WITHOUT_SUGGESTION", "no column named %s", name)
		}
		return block
	})
}

// Drop leaves out columns. As in Spark, a string drops every column of exactly that name, which may be
// none. A [Column] drops the one that it refers to, such as one side's key after a join.
func (df *DataFrame) Drop(columns ...any) *DataFrame {
	var names []string
	var others []any
	for _, column := range columns {
		switch column := column.(type) {
		case string:
			names = append(names, column)
		case []string:
			names = append(names, column...)
		default:
			others = append(others, column)
		}
	}
	references := df.Select(others...)
	return df.Session().newFrame(func(b *builder, at ast.At) ast.Query {
		dropped, all := b.result(references, at).Columns(), b.result(df, at).Columns()
		for _, column := range dropped {
			if !slices.ContainsFunc(all, func(other analyzer.Column) bool { return other.Same(&column) }) {
				fail(at, invalidArgument, "%s cannot be dropped, since it is not a column of the DataFrame", column.Name())
			}
		}
		return b.mapColumns(df, at, func(column *analyzer.Column) ast.Expr {
			if slices.ContainsFunc(names, func(name string) bool { return b.sameName(name, column.Name()) }) ||
				slices.ContainsFunc(dropped, func(other analyzer.Column) bool { return other.Same(column) }) {
				return nil
			}
			return resolved(column, at)
		})
	})
}

// OrderBy sorts the rows, by each column ascending unless it says otherwise, as [Column.Desc] does.
func (df *DataFrame) OrderBy(columns ...any) *DataFrame {
	return df.sort(columnsOf(columns), false)
}

// Sort is another name for [DataFrame.OrderBy].
func (df *DataFrame) Sort(columns ...any) *DataFrame {
	return df.OrderBy(columns...)
}

// SortWithinPartitions sorts each partition by itself.
func (df *DataFrame) SortWithinPartitions(columns ...any) *DataFrame {
	return df.sort(columnsOf(columns), true)
}

func (df *DataFrame) sort(keys []Column, withinPartitions bool) *DataFrame {
	return df.then(func(b *builder, input ast.Query, at ast.At) ast.Query {
		return &ast.Sort{At: at, Input: input, Items: b.sortItems(keys), WithinPartitions: withinPartitions}
	})
}

// Limit keeps the first n rows.
func (df *DataFrame) Limit(n int) *DataFrame {
	return df.then(func(_ *builder, input ast.Query, at ast.At) ast.Query {
		return &ast.Limit{At: at, Input: input, Count: ast.IntLiteral(at, int64(n))}
	})
}

// Offset skips the first n rows.
func (df *DataFrame) Offset(n int) *DataFrame {
	return df.then(func(_ *builder, input ast.Query, at ast.At) ast.Query {
		return &ast.Limit{At: at, Input: input, Offset: ast.IntLiteral(at, int64(n))}
	})
}

// Distinct keeps one of each set of equal rows.
func (df *DataFrame) Distinct() *DataFrame {
	return df.then(func(b *builder, input ast.Query, at ast.At) ast.Query {
		if engine.Streaming != nil && b.result(df, at).IsStream() {
			return &ast.Deduplicate{At: at, Input: input}
		}
		return &ast.Select{At: at, From: input, Items: []ast.Expr{&ast.Star{At: at}}, Distinct: true}
	})
}

// DropDuplicates keeps one row, which may be any, of each set that agree in the given columns, or in all.
func (df *DataFrame) DropDuplicates(columns ...any) *DataFrame {
	keys := columnsOf(columns)
	if len(keys) == 0 {
		return df.Distinct()
	}
	isFirst := ordinalAmong(keys).Eq(1)
	return df.then(func(b *builder, input ast.Query, at ast.At) ast.Query {
		if engine.Streaming != nil && b.result(df, at).IsStream() {
			return &ast.Deduplicate{At: at, Input: input, Keys: b.exprs(keys)}
		}
		return &ast.Select{At: at, From: input, Items: []ast.Expr{&ast.Star{At: at}}, Qualify: b.expr(isFirst)}
	})
}

// ordinalAmong numbers the rows that agree in keys, from 1.
func ordinalAmong(keys []Column) Column {
	return Call("row_number").Over(PartitionBy(keys).OrderBy(keys[0]))
}

// Repartition shuffles the rows into n partitions: by the hash of the given columns, or else evenly.
// With columns, n may be 0 to leave the number to the engine.
func (df *DataFrame) Repartition(n int, columns ...any) *DataFrame {
	return df.repartition(n, columnsOf(columns), false)
}

// Coalesce merges neighbouring partitions until there are at most n, with no shuffle.
func (df *DataFrame) Coalesce(n int) *DataFrame {
	return df.repartition(n, nil, true)
}

func (df *DataFrame) repartition(n int, keys []Column, coalesce bool) *DataFrame {
	const maxPartitions = 1 << 20
	return df.then(func(b *builder, input ast.Query, at ast.At) ast.Query {
		if n < 0 || n == 0 && len(keys) == 0 || n > maxPartitions {
			fail(at, invalidArgument, "the number of partitions must be from 1 to %d, but is %d", maxPartitions, n)
		}
		return &ast.Repartition{At: at, Input: input, Keys: b.exprs(keys), Partitions: n, Coalesce: coalesce}
	})
}
