package sql

import (
	"context"
	"slices"

	"github.com/gosql/gosql/catalyst"
	"github.com/gosql/gosql/catalyst/analyzer"
	"github.com/gosql/gosql/catalyst/ast"
	"github.com/gosql/gosql/internal/sqlerr"
	"github.com/gosql/gosql/sources"
	"github.com/gosql/gosql/sql/internal/engine"
)

// Limits on what one DataFrame is made of.
const (
	// maxDepth bounds a chain of steps, and the nesting of a column.
	maxDepth = 20_000
	// maxExpressions bounds the columns of one step, each use of a shared one counted.
	maxExpressions = 2_000_000
)

// An analysis is the result of one step. It is used again for as long as its inputs are the same,
// so that a step keeps its random seeds, and an action analyzes only what is new.
type analysis struct {
	result *analyzer.Result
	inputs []dependency
}

type dependency struct {
	frame  *DataFrame
	result *analyzer.Result
}

// A resolver analyzes DataFrames for one action. Its methods panic as [check] does.
type resolver struct {
	statement *engine.Statement
	results   map[*DataFrame]*analyzer.Result
	// parts has a statement for each state of the session that a step was made in.
	parts map[*engine.State]*engine.Statement
	depth int
	// inView is set while the results of [Session.SQL] are part of a view, and so read their tables as they are now.
	inView bool
}

func newResolver(statement *engine.Statement) *resolver {
	return &resolver{statement: statement, results: map[*DataFrame]*analyzer.Result{}, parts: map[*engine.State]*engine.Statement{}}
}

func (r *resolver) in(state *engine.State) *engine.Statement {
	if r.parts[state] == nil {
		r.parts[state] = r.statement.In(state)
	}
	return r.parts[state]
}

func (r *resolver) descend(at func() ast.At) {
	r.depth++
	if r.depth > maxDepth {
		fail(at(), sqlerr.LimitExceeded, "steps and columns are nested more than %d deep", maxDepth)
	}
}

// resolve returns the rows of df, from its cache if it has one.
func (r *resolver) resolve(df *DataFrame) *analyzer.Result {
	if r.results[df] == nil {
		r.descend(df.site.at)
		inView := r.inView
		r.inView = inView && df.cache.Load() == nil // or the view and the actions would evict each other's rows
		r.results[df] = r.throughCache(df, r.analyze(df))
		r.inView = inView
		r.depth--
	}
	return r.results[df]
}

func (r *resolver) analyze(df *DataFrame) *analyzer.Result {
	if df.fixed != nil && (!r.inView || df.build == nil) {
		return df.fixed.Result
	}
	known := df.analysis.Load()
	changed := func(input dependency) bool { return r.resolve(input.frame) != input.result }
	if known != nil && !df.reads && !slices.ContainsFunc(known.inputs, changed) {
		return known.result
	}
	at := df.site.at()
	check(r.statement.Context.Err(), at)
	b := &builder{resolver: r, statement: r.in(df.state)}
	fresh := &analysis{result: b.step(df.build(b, at), at)}
	fresh.inputs = b.inputs
	for {
		if known != nil && slices.Equal(known.inputs, fresh.inputs) && (!df.reads || sameRows(known.result, fresh.result)) {
			return known.result
		}
		if df.analysis.CompareAndSwap(known, fresh) {
			return fresh.result
		}
		known = df.analysis.Load()
	}
}

// sameRows reports whether two analyses of a table found the same files. A database is asked
// for its rows by each scan, so it is enough that it would be asked the same.
func sameRows(a, b *analyzer.Result) bool {
	return a.Schema().Equal(b.Schema()) && slices.EqualFunc(a.Relations(), b.Relations(), func(x, y catalyst.Relation) bool {
		first, isRemote := x.(sources.Remote)
		second, bothRemote := y.(sources.Remote)
		if isRemote && bothRemote {
			return first.Schema().Equal(second.Schema()) && first.Statement(&sources.Request{}) == second.Statement(&sources.Request{})
		}
		return x == y
	})
}

// query returns what computes the rows of result.
func (r *resolver) query(state *engine.State, result *analyzer.Result, at ast.At) *engine.Query {
	query, err := r.in(state).Analyze(&ast.ResolvedQuery{At: at, Plan: result})
	check(err, at)
	return query
}

// A builder makes the tree of one step.
type builder struct {
	*resolver
	// statement has the session's state at the time of the step.
	statement   *engine.Statement
	inputs      []dependency
	expressions int
}

func (b *builder) step(q ast.Query, at ast.At) *analyzer.Result {
	result, err := b.statement.Analyzer.Step(q)
	check(err, at)
	return result
}

// result returns the analysis of a DataFrame that the step uses.
func (b *builder) result(df *DataFrame, at ast.At) *analyzer.Result {
	if df == nil || df.session == nil {
		fail(at, invalidArgument, "the DataFrame is nil, or is not from a session")
	}
	if df.session.inner.Engine != b.statement.Session.Engine {
		fail(at, "SESSION_NOT_SAME", "the DataFrames are from unrelated sessions")
	}
	input := dependency{df, b.resolve(df)}
	if len(b.inputs) == 0 || b.inputs[len(b.inputs)-1] != input {
		b.inputs = append(b.inputs, input)
	}
	return input.result
}

func (b *builder) input(df *DataFrame, at ast.At) ast.Query {
	return &ast.ResolvedQuery{At: at, Plan: b.result(df, at)}
}

// column finds a column of a result by its name.
func (b *builder) column(of *analyzer.Result, name string, at ast.At) *analyzer.Column {
	column, err := b.statement.Analyzer.Column(of, &ast.Column{At: at, Name: splitName(name, at)})
	check(err, at)
	return column
}

func (b *builder) expr(c Column) ast.Expr {
	if c.node == nil {
		panic(sqlerr.New(invalidArgument, "a Column was never given a value"))
	}
	at := c.node.site.at()
	b.expressions++
	if b.expressions > maxExpressions {
		fail(at, sqlerr.LimitExceeded, "the columns of one step expand to more than %d expressions", maxExpressions)
	}
	b.descend(func() ast.At { return at })
	e := c.node.build(b, at)
	b.depth--
	return e
}

func (b *builder) exprs(columns []Column) []ast.Expr {
	var list []ast.Expr
	for _, c := range columns {
		list = append(list, b.expr(c))
	}
	return list
}

func (b *builder) unnamed(c Column) ast.Expr {
	return withoutAlias(b.expr(c))
}

func withoutAlias(e ast.Expr) ast.Expr {
	if alias, ok := e.(*ast.Alias); ok {
		return alias.Expr
	}
	return e
}

func (b *builder) sortItems(keys []Column) []ast.SortItem {
	var items []ast.SortItem
	for _, key := range keys {
		item := ast.SortItem{NullsFirst: true}
		if key.node != nil && key.node.order != nil {
			item, key = *key.node.order, key.node.operand
		}
		item.Expr = b.unnamed(key)
		items = append(items, item)
	}
	return items
}

// begin starts the statement of an action.
func (df *DataFrame) begin(ctx context.Context) (*engine.Statement, error) {
	if df == nil || df.session == nil {
		return nil, sqlerr.New(invalidArgument, "the DataFrame is nil, or is not from a session")
	}
	return df.session.inner.Begin(ctx, engine.Parameters{}), ctx.Err()
}

// query analyzes df for an action.
func (df *DataFrame) query(ctx context.Context) (query *engine.Query, err error) {
	if df != nil && df.fixed != nil && df.cache.Load() == nil {
		return df.fixed, nil
	}
	statement, err := df.begin(ctx)
	if err != nil {
		return nil, err
	}
	err = attempt(func() {
		r := newResolver(statement)
		query = r.query(df.state, r.resolve(df), ast.At{})
	})
	return query, sqlerr.Locate(err, df.site.at().Pos)
}

// deferred returns df as part of a statement, which analyzes it when it needs to.
func (df *DataFrame) deferred(at ast.At) ast.Query {
	return df.deferredIn(at, false, nil)
}

func (df *DataFrame) deferredIn(at ast.At, view bool, globals *engine.Views) ast.Query {
	return &ast.ResolvedQuery{At: at, Plan: engine.Defer(globals, func(statement *engine.Statement) (result *analyzer.Result, err error) {
		r := newResolver(statement)
		r.inView = view
		err = attempt(func() { result = r.resolve(df) })
		return result, err
	})}
}

// analyzing returns the step that analyzes the query of a statement again.
func analyzing(tree ast.Query, parameters engine.Parameters) func(*builder, ast.At) ast.Query {
	return func(b *builder, at ast.At) ast.Query {
		analyzer := *b.statement.Analyzer
		analyzer.Positional, analyzer.Named = parameters.Positional, parameters.Named
		result, err := analyzer.Query(tree)
		check(err, at)
		return &ast.ResolvedQuery{At: at, Plan: result}
	}
}
