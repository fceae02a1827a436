// Package analyzer binds an unresolved tree to a resolved plan, in one pass, with Spark's rules
// for names, types and column names.
//
// Each query becomes a relation: a plan, and the names by which its columns are known. Each
// expression is bound in a scope, which lists the relations, aliases and lambda parameters that it
// can see. Within the package the first error abandons the statement with a panic, which every
// exported function recovers.
package analyzer

import (
	"errors"

	"github.com/gosql/gosql/catalyst"
	"github.com/gosql/gosql/catalyst/ast"
	"github.com/gosql/gosql/catalyst/coerce"
	"github.com/gosql/gosql/catalyst/expr"
	"github.com/gosql/gosql/catalyst/plan"
	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/internal/sqlerr"
)

// An Analyzer binds statements under one state of a session. Its methods do not change it.
type Analyzer struct {
	Catalog   catalyst.Catalog
	Parser    catalyst.Parser
	Functions catalyst.Functions
	Evaluator catalyst.Evaluator
	Session   *catalyst.Session
	// Positional and Named are the values of the statement's parameters.
	Positional []columnar.Value
	Named      map[string]columnar.Value

	// inference is set while a statement is described.
	inference *Inference
}

// A Result is an analyzed query. As the Plan of an [ast.ResolvedQuery] it is the input of another,
// and keeps its qualifiers.
type Result struct {
	// Plan has the result's column names; see [plan.Schema].
	Plan plan.Node
	// Declared has, for each column, the type of the table's column that it is, if that has a CHAR or a VARCHAR in it.
	Declared []*types.Type

	relation *relation
	inputs   []resultInput
}

// Query analyzes q.
func (a *Analyzer) Query(q ast.Query) (result *Result, err error) {
	defer sqlerr.Recover(&err)
	e := a.newEnv()
	rel := e.query(q)
	result = &Result{Plan: e.finish(rel), relation: rel, inputs: e.inputs}
	for _, attr := range rel.attrs {
		result.Declared = append(result.Declared, e.declaredType(attr.column))
	}
	return result, nil
}

// Value evaluates value, which uses no column and no subquery. If t is not nil the value is converted
// as when it is stored in a column of that type.
func (a *Analyzer) Value(value ast.Expr, t *types.Type) (result columnar.Value, err error) {
	defer sqlerr.Recover(&err)
	e := a.newEnv()
	pos := value.Position()
	bound := e.scope(unit(), inConstant).bind(value)
	if expr.Any(bound, is[*plan.Subquery]) {
		fail(pos, "INVALID_DEFAULT_VALUE.SUBQUERY_EXPRESSION", "a subquery is not allowed here")
	}
	if t != nil {
		bound = e.store(bound, types.Field{Name: "the value", Type: t}, false, pos)
	}
	return e.evaluate(bound, pos), nil
}

// Type returns the type that values of a declared type have: CHAR and VARCHAR become STRING.
func (a *Analyzer) Type(t *types.Type) *types.Type {
	return plainType(t)
}

// A statement is the state that all parts of one analysis share.
type statement struct {
	*Analyzer
	rules coerce.Rules
	// size counts the relations bound or copied so far.
	size int
	// sizes has the number of nodes in each large expression.
	sizes map[expr.Expr]int
	// indexes has, for wide relations, the positions of the attributes of each name.
	indexes map[*relation]map[string][]int
	// qualifierLength has the number of leading parts of a name that named a table.
	qualifierLength map[*ast.Column]int
	// shifts has the types of the operands of each addition to a date or a timestamp, which its name depends on.
	shifts map[*ast.Call][]*types.Type
	// picksField marks the subscripts of structs, which are named as fields are.
	picksField map[*ast.Subscript]bool
	// correlations has the outer columns that each subquery uses, for its name.
	correlations map[ast.Expr][]*expr.Column
	// declared has the type of each column that was declared with a CHAR or a VARCHAR in it.
	declared map[expr.ID]*types.Type
	// readers has the [ast.Literal.Reader] of each literal that has one.
	readers map[expr.Expr]string
	// distincts are the aggregations that stand for DISTINCT.
	distincts     map[*plan.Aggregate]bool
	hasSubqueries bool
	resolvedInputs
}

// An env is what a query can see of the text around it.
type env struct {
	*statement
	tables *commonTable
	// outer is set within a subquery.
	outer *boundary
	// params is set within the body of a SQL function.
	params *parameters
	origin catalyst.Origin
	// depth counts the enclosing views and SQL functions.
	depth int
}

// Limits on what views, common tables, SQL functions and repeated operands may expand to.
const (
	maxDepth          = 100
	maxSize           = 500_000
	maxExpressionSize = 2_000_000
)

func (a *Analyzer) newEnv() *env {
	return &env{statement: &statement{
		Analyzer:        a,
		rules:           a.Session.Coercion(),
		sizes:           map[expr.Expr]int{},
		indexes:         map[*relation]map[string][]int{},
		qualifierLength: map[*ast.Column]int{},
		shifts:          map[*ast.Call][]*types.Type{},
		picksField:      map[*ast.Subscript]bool{},
		correlations:    map[ast.Expr][]*expr.Column{},
		declared:        map[expr.ID]*types.Type{},
		distincts:       map[*plan.Aggregate]bool{},
	}}
}

// stored binds the text of a view or a function, which sees nothing of its caller and keeps its own settings.
func stored[T any](e *env, origin catalyst.Origin, pos sqlerr.Pos, bind func(*env) T) T {
	if e.depth >= maxDepth {
		fail(pos, "VIEW_EXCEED_MAX_NESTED_DEPTH", "views and functions are nested more than %d deep, or refer to themselves", maxDepth)
	}
	e.grow(pos)
	if origin.Session != nil {
		caller, rules := e.Analyzer, e.rules
		defer func() { e.Analyzer, e.rules = caller, rules }()
		e.Analyzer = edited(caller, func(a *Analyzer) { a.Session = origin.Session })
		e.rules = e.Session.Coercion()
	}
	return bind(&env{statement: e.statement, origin: origin, depth: e.depth + 1})
}

func (s *statement) grow(pos sqlerr.Pos) {
	s.size++
	if s.size > maxSize {
		fail(pos, sqlerr.LimitExceeded, "the statement expands to more than %d operators", maxSize)
	}
}

// bounded returns e unless it is too large. An operand that is used twice, as that of CASE x WHEN
// is, counts twice, because everything that walks the tree pays for it twice.
func (s *statement) bounded(e expr.Expr, pos sqlerr.Pos) expr.Expr {
	if s.sizeOf(e) > maxExpressionSize {
		fail(pos, sqlerr.LimitExceeded, "the expression expands to more than %d operations", maxExpressionSize)
	}
	return e
}

func (s *statement) sizeOf(e expr.Expr) int {
	const worthKeeping = 32
	if size, ok := s.sizes[e]; ok {
		return size
	}
	size := 1
	for _, child := range e.Children() {
		size += s.sizeOf(child)
	}
	if size >= worthKeeping {
		s.sizes[e] = size
	}
	return size
}

// finish returns the plan of a whole statement.
func (s *statement) finish(rel *relation) plan.Node {
	node := rel.exact()
	if s.hasSubqueries {
		node = separateSubqueries(node)
	}
	return node
}

// evaluate returns the value of a constant expression.
func (s *statement) evaluate(e expr.Expr, pos sqlerr.Pos) columnar.Value {
	if literal, ok := e.(*expr.Literal); ok {
		return literal.Value
	}
	value, err := s.Evaluator.Evaluate(e)
	check(err, pos)
	return value
}

func fail(pos sqlerr.Pos, class sqlerr.Class, format string, args ...any) {
	panic(sqlerr.New(class, format, args...).At(pos))
}

// check abandons the statement if err is not nil.
func check(err error, pos sqlerr.Pos) {
	if err == nil {
		return
	}
	if known, ok := errors.AsType[*sqlerr.Error](sqlerr.Locate(err, pos)); ok {
		panic(known)
	}
	fail(pos, sqlerr.Internal, "%w", err)
}

// attempt returns the error that f abandons the statement with, if any.
func attempt(f func()) (err error) {
	defer sqlerr.Recover(&err)
	f()
	return nil
}

// is reports whether e is a T.
func is[T expr.Expr](e expr.Expr) bool {
	_, ok := e.(T)
	return ok
}

// foldable reports whether e is a constant expression.
func foldable(e expr.Expr) bool {
	return len(expr.References(e)) == 0 && expr.Deterministic(e) && !expr.Any(e, func(node expr.Expr) bool {
		return is[*plan.Subquery](node) || is[*expr.Window](node) || isAggregate(node)
	})
}
