package analyzer

import (
	"math"
	"slices"
	"strings"

	"github.com/gosql/gosql/catalyst"
	"github.com/gosql/gosql/catalyst/ast"
	"github.com/gosql/gosql/catalyst/expr"
	"github.com/gosql/gosql/catalyst/plan"
	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/internal/sqlerr"
)

// A ParameterKind says what a parameter of a [TableFunction] takes.
type ParameterKind uint8

// The kinds of parameter.
const (
	ConstantParameter ParameterKind = iota
	TableParameter
	NameParameter // a bare name, or a string that holds one
)

// A Parameter is one of a [TableFunction].
type Parameter struct {
	// Name is in lower case.
	Name string
	Kind ParameterKind
	// Type is what a constant is cast to, or nil to leave it as it is.
	Type     *types.Type
	Optional bool
}

// A TableFunction is a function in FROM that a library supplies.
type TableFunction struct {
	Parameters []Parameter
	// Bind returns the rows of a call, and computes none.
	Bind func(TableArguments) (*Result, error)
}

// TableArguments are those of one call, by the names of their parameters.
type TableArguments struct {
	// Tables are plans that need nothing of the query around the call.
	Tables map[string]*Result
	// Values has no NULL. While a statement is described it lacks those that depend on placeholders.
	Values map[string]columnar.Value
}

// A TableFunctionCatalog is a catalog that has the table functions of libraries.
type TableFunctionCatalog interface {
	// TableFunction returns nil if there is none of that name.
	TableFunction(name string) (*TableFunction, error)
}

// libraryTable binds a call of a library's table function, or returns nil if c is not one.
func (e *env) libraryTable(c *ast.Call) *relation {
	catalog, ok := e.Catalog.(TableFunctionCatalog)
	if !ok || c.Qualifier != nil {
		return nil
	}
	function, err := catalog.TableFunction(c.Name)
	check(err, c.Pos)
	if function == nil {
		return nil
	}
	refuseClauses(c)
	arguments := TableArguments{Tables: map[string]*Result{}, Values: map[string]columnar.Value{}}
	for i, arg := range e.placeArguments(c, function.names()) {
		switch param := function.Parameters[i]; {
		case arg == nil && param.Optional:
		case arg == nil:
			fail(c.Pos, "REQUIRED_PARAMETER_NOT_FOUND", "the parameter %s of %s is required", param.Name, c.Name)
		case param.Kind == TableParameter:
			arguments.Tables[param.Name] = e.tableArgument(c, param, arg)
		default:
			if value := e.constantArgument(c, param, arg); !value.Null {
				arguments.Values[param.Name] = value
			}
		}
	}
	result, err := function.Bind(arguments)
	check(err, c.Pos)
	rel, _ := e.copied(result.bound(), c.Pos)
	return rel.as(nil, nil)
}

func (f *TableFunction) names() []string {
	names := make([]string, len(f.Parameters))
	for i, param := range f.Parameters {
		names[i] = param.Name
	}
	return names
}

// placeArguments returns the argument of c for each of the named parameters, or nil where it has none.
func (s *statement) placeArguments(c *ast.Call, names []string) []ast.Expr {
	if len(c.Args) > len(names) {
		fail(c.Pos, "WRONG_NUM_ARGS.WITHOUT_SUGGESTION", "%s takes %d arguments, but got %d", c.Name, len(names), len(c.Args))
	}
	placed := make([]ast.Expr, len(names))
	byName := false
	for i, arg := range c.Args {
		pos := arg.Position()
		if named, ok := arg.(*ast.NamedArg); ok {
			byName, arg = true, named.Value
			i = slices.IndexFunc(names, func(name string) bool { return s.sameName(name, named.Name) })
		} else if byName {
			fail(pos, "UNEXPECTED_POSITIONAL_ARGUMENT", "a positional argument follows a named one")
		}
		if i < 0 {
			fail(pos, "UNRECOGNIZED_PARAMETER_NAME", "the parameters of %s are %s", c.Name, strings.Join(names, ", "))
		}
		if placed[i] != nil {
			fail(pos, "DUPLICATE_ROUTINE_PARAMETER_ASSIGNMENT", "the parameter %s is given twice", names[i])
		}
		placed[i] = arg
	}
	return placed
}

// tableArgument binds TABLE(query) as a plan of its own, with a copy of each common table that it uses.
func (e *env) tableArgument(c *ast.Call, param Parameter, arg ast.Expr) *Result {
	pos := arg.Position()
	table, ok := arg.(*ast.TableArg)
	if !ok {
		panic(sqlerr.New("UNEXPECTED_INPUT_TYPE", "%s: the argument %s must be a table", c.Name, param.Name).
			At(pos).WithHint("Write TABLE name, or TABLE (SELECT ...)."))
	}
	rel := e.query(table.Query)
	if e.varies(rel.node) {
		fail(pos, unsupportedSubquery+"UNSUPPORTED_TABLE_ARGUMENT",
			"%s: a TABLE argument cannot use an outer column, a function's parameter, or a recursive table within its own definition", c.Name)
	}
	var visible []*commonTable
	for t := e.tables; t != nil; t = t.previous {
		visible = append(visible, t)
	}
	slices.Reverse(visible)
	rel, _ = e.copied(&relation{node: placeDefinitions(rel.node, visible), attrs: rel.attrs}, pos)
	return &Result{Plan: e.finish(rel), relation: rel}
}

// constantArgument evaluates a name or a constant. The result is NULL only while a statement is described.
func (e *env) constantArgument(c *ast.Call, param Parameter, arg ast.Expr) columnar.Value {
	pos := arg.Position()
	if param.Kind == NameParameter {
		if name, ok := arg.(*ast.Column); ok {
			return columnar.StringValue(name.Name.String())
		}
		param.Type = types.String
	}
	bound := e.scope(unit(), inFrom).bind(arg)
	if !foldable(bound) {
		fail(pos, "NON_FOLDABLE_ARGUMENT", "%s: the argument %s must be a constant", c.Name, param.Name)
	}
	if param.Type != nil {
		bound = e.readAs(bound, param.Type, pos)
		if from := bound.Type(); !e.rules.Implicit(from, param.Type) || param.Type.IsIntegral() && from.IsNumeric() && !from.IsIntegral() {
			fail(pos, "UNEXPECTED_INPUT_TYPE", "%s: the argument %s must be %s, but is %s", c.Name, param.Name, param.Type.SQL(), from.SQL())
		}
		strict := e.rules
		strict.Mode = expr.ANSI
		bound = strict.Cast(bound, param.Type, pos)
	}
	value := e.evaluate(bound, pos)
	if value.Null && e.inference == nil {
		fail(pos, "UNEXPECTED_INPUT_TYPE", "%s: the argument %s must not be NULL", c.Name, param.Name)
	}
	return value
}

func (e *env) tableFunction(c *ast.Call) *relation {
	kind, function, ok := e.findFunction(c)
	switch {
	case function != nil:
		return e.tableFunctionBody(function, c)
	case c.Name == "range" && c.Qualifier == nil:
		return e.rangeTable(c)
	case !ok || kind != catalyst.GeneratorFunction:
		if rel := e.libraryTable(c); rel != nil {
			return rel
		}
		refuseLeftOut(c.Name, c.Pos)
		panic(sqlerr.New("UNRESOLVABLE_TABLE_VALUED_FUNCTION", "no table function named %s", quoted(functionName(c))).
			At(c.Pos).WithHint(namesakeHint(c.Name)))
	}
	input := unit()
	return relationOf(e.scope(input, inFrom).generator(c, nil, "").over(input.node), nil)
}

// rangeTable binds range([start,] end [, step [, partitions]]).
func (e *env) rangeTable(c *ast.Call) *relation {
	if len(c.Args) < 1 || len(c.Args) > 4 {
		fail(c.Pos, "WRONG_NUM_ARGS.WITHOUT_SUGGESTION", "range: got %d arguments; the form is range([start, ]end[, step[, partitions]])", len(c.Args))
	}
	args := []int64{0, 0, 1, 0}
	given := args
	if len(c.Args) == 1 {
		given = args[1:]
	}
	for i, arg := range e.scope(unit(), inFrom).bindAll(c.Args) {
		pos := c.Args[i].Position()
		if !foldable(arg) {
			fail(pos, "NON_FOLDABLE_ARGUMENT", "range: argument %d must be a constant", i+1)
		}
		if !e.rules.Implicit(arg.Type(), types.BigInt) {
			fail(pos, "UNEXPECTED_INPUT_TYPE", "range: argument %d must be a BIGINT, but is %s", i+1, arg.Type().SQL())
		}
		value := e.evaluate(e.rules.Cast(arg, types.BigInt, pos), pos)
		if value.Null {
			fail(pos, "UNEXPECTED_INPUT_TYPE", "range: argument %d must not be NULL", i+1)
		}
		given[i] = value.Int
	}
	if args[2] == 0 || len(c.Args) == 4 && (args[3] < 1 || args[3] > math.MaxInt32) {
		fail(c.Pos, "FAILED_FUNCTION_CALL", "range: the step must not be 0, and the number of partitions must be a positive INT")
	}
	return relationOf(&plan.Range{Column: expr.NewColumn("id", types.BigInt), Start: args[0], End: args[1], Step: args[2], Partitions: int(args[3])}, nil)
}

func (e *env) lateralView(q *ast.LateralView) *relation {
	input := e.from(q.Input)
	if kind, _ := e.lookup(q.Generator); kind != catalyst.GeneratorFunction {
		fail(q.Generator.Pos, "UNSUPPORTED_GENERATOR.NOT_GENERATOR", "LATERAL VIEW needs a generator, such as explode, and %s is not one", q.Generator.Name)
	}
	g := e.scope(input, inFrom).generator(q.Generator, q.Columns, "UDTF_ALIAS_NUMBER_MISMATCH")
	g.outer = g.outer || q.Outer
	attrs := slices.Concat(input.attrs, attributesOf(g.columns, qualifierOf(q.Name)))
	return &relation{node: g.over(input.node), attrs: attrs, hidden: input.hidden}
}
