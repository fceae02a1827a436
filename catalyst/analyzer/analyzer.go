// Package analyzer binds an unresolved tree to a resolved plan, in one pass, with Spark's rules
// for names, types and column names.
//
// Each query becomes a relation: a plan, and the names by which its columns are known. Each
// expression is bound in a scope, which lists the relations, aliases and lambda parameters that it
// can see. Within the package the first error abandons the statement with a panic, which every
// exported function recovers.
package analyzer

import (
	"github.com/gosql/gosql/catalyst"
	"github.com/gosql/gosql/catalyst/ast"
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
}

// A Result is an analyzed query. As the Plan of an [ast.ResolvedQuery] it is the input of another,
// and keeps its qualifiers. A column of Plan may be the Value of an [ast.ResolvedExpr].
type Result struct {
	// Plan has the result's column names; see [plan.Schema].
	Plan plan.Node
}

// Query analyzes q.
func (a *Analyzer) Query(q ast.Query) (result *Result, err error) {
	return nil, sqlerr.New(sqlerr.Unsupported, "queries")
}

// Value evaluates e, which uses no column and no subquery. If t is not nil the value is converted
// as when it is stored in a column of that type.
func (a *Analyzer) Value(e ast.Expr, t *types.Type) (value columnar.Value, err error) {
	return value, sqlerr.New(sqlerr.Unsupported, "constants")
}

// Type returns the type that values of a declared type have: CHAR and VARCHAR become STRING.
func (a *Analyzer) Type(t *types.Type) *types.Type {
	return t
}

// A Target is the table of an INSERT.
type Target struct {
	Name string
	// Columns has the declared types, CHAR and VARCHAR included.
	Columns types.Schema
	// Partitions names the partition columns.
	Partitions []string
	// Defaults, if not nil, has the default of each column, or nil for NULL.
	Defaults []ast.Expr
	// NotNull, if not nil, says which columns refuse NULL.
	NotNull []bool
}

// Insert analyzes the query of an INSERT. The plan yields the target's columns in order, those of
// static partitions included. static has the value of each static partition column, by its position.
func (a *Analyzer) Insert(insert *ast.Insert, target Target) (rows plan.Node, static map[int]columnar.Value, err error) {
	return nil, nil, sqlerr.New(sqlerr.Unsupported, "INSERT")
}

// Function checks the body of a SQL function. It returns a table function's columns, or one
// column of a scalar function's type.
func (a *Analyzer) Function(function *catalyst.SQLFunction) (returns types.Schema, err error) {
	return nil, sqlerr.New(sqlerr.Unsupported, "SQL functions")
}

// Column binds e against the columns of input, for a DataFrame's Col.
func (a *Analyzer) Column(input *Result, e ast.Expr) (bound expr.Expr, err error) {
	return nil, sqlerr.New(sqlerr.Unsupported, "columns")
}
