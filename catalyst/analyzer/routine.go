package analyzer

import (
	"slices"

	"github.com/gosql/gosql/catalyst"
	"github.com/gosql/gosql/catalyst/ast"
	"github.com/gosql/gosql/catalyst/expr"
	"github.com/gosql/gosql/catalyst/plan"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/internal/sqlerr"
)

const invalidFunctionBody sqlerr.Class = "USER_DEFINED_FUNCTIONS.CANNOT_CONTAIN_COMPLEX_FUNCTIONS"

// parameters are those of the SQL function whose body is being bound.
type parameters struct {
	function *ast.CreateFunction
	values   []expr.Expr
}

// Function checks the body of a SQL function. It returns a table function's columns, or one
// column of a scalar function's type.
func (a *Analyzer) Function(function *catalyst.SQLFunction) (returns types.Schema, err error) {
	defer sqlerr.Recover(&err)
	e := a.newEnv()
	def := function.Definition
	if name, repeated := e.repeatedName(definedNames(def.Params)); repeated {
		fail(def.Pos, "DUPLICATE_ROUTINE_PARAMETER_NAMES", "the function has two parameters named %s", name)
	}
	if name, repeated := e.repeatedName(definedNames(def.Columns)); repeated {
		fail(def.Pos, "DUPLICATE_ROUTINE_RETURNS_COLUMNS", "the function returns two columns named %s", name)
	}
	checkSignature(def)
	values := make([]expr.Expr, len(def.Params))
	for i, param := range def.Params {
		values[i] = expr.NewColumn(param.Name, param.Type)
		if param.Default != nil {
			if expr.Any(e.argument(e.defaultOf(function, param), param), is[*plan.Subquery]) {
				fail(param.Pos, "USER_DEFINED_FUNCTIONS.NOT_A_VALID_DEFAULT_EXPRESSION", "the default of %s cannot have a subquery", param.Name)
			}
		} else if i > 0 && def.Params[i-1].Default != nil {
			fail(param.Pos, "USER_DEFINED_FUNCTIONS.NOT_A_VALID_DEFAULT_PARAMETER_POSITION", "%s follows a parameter with a default, so it needs one too", param.Name)
		}
	}
	if def.Query != nil {
		return plan.Schema(inBody(e, function, values, def.Pos, (*env).tableBody).exact()), nil
	}
	return types.Schema{{Name: def.Name.Last(), Type: inBody(e, function, values, def.Pos, (*env).scalarBody).Type()}}, nil
}

// checkSignature refuses the constraints that a call would not enforce.
func checkSignature(def *ast.CreateFunction) {
	columns := slices.Concat(def.Params, def.Columns)
	if def.Returns != nil {
		columns = append(columns, ast.ColumnDef{At: def.At, Type: def.Returns})
	}
	for _, column := range columns {
		if column.NotNull {
			fail(column.Pos, "USER_DEFINED_FUNCTIONS.NOT_NULL_ON_FUNCTION_PARAMETERS", "%s cannot be NOT NULL in a function", column.Name)
		}
		if hasBound(column.Type, types.Fixed, types.Varying) {
			fail(column.Pos, "UNSUPPORTED_CHAR_OR_VARCHAR_AS_STRING", "a function cannot take or return %s; use STRING", column.Type.SQL())
		}
	}
}

func definedNames(columns []ast.ColumnDef) []string {
	var names []string
	for _, column := range columns {
		names = append(names, column.Name)
	}
	return names
}

func (e *env) parameter(name ast.Name) (reference, bool) {
	if e.params == nil {
		return reference{}, false
	}
	def := e.params.function
	for at := min(len(name)-1, 1); at >= 0; at-- {
		i := slices.IndexFunc(def.Params, func(param ast.ColumnDef) bool { return e.sameName(param.Name, name[at]) })
		if i >= 0 && e.qualifies(name[:at], def.Name) {
			return reference{value: e.params.values[i], at: at}, true
		}
	}
	return reference{}, false
}

// inBody binds a function's body, given the value of each parameter.
func inBody[T any](e *env, function *catalyst.SQLFunction, values []expr.Expr, pos sqlerr.Pos, bind func(*env, *ast.CreateFunction) T) T {
	return stored(e, function.Origin, pos, func(e *env) T {
		e.params = &parameters{function: function.Definition, values: values}
		return bind(e, function.Definition)
	})
}

func (e *env) scalarBody(def *ast.CreateFunction) expr.Expr {
	body := e.scope(unit(), inFunctionBody).bind(def.Body)
	if def.Returns == nil {
		return body
	}
	return explicitCast(e.rules, body, def.Returns, def.Body.Position())
}

func (e *env) tableBody(def *ast.CreateFunction) *relation {
	rel := e.query(def.Query)
	if def.Columns == nil {
		if block, ok := def.Query.(*ast.Select); ok && slices.ContainsFunc(block.Items, isUnnamed) {
			fail(block.Pos, "USER_DEFINED_FUNCTIONS.SQL_TABLE_UDF_MISSING_COLUMN_NAMES", "give each computed column an alias, or list the columns after RETURNS TABLE")
		}
		return rel.as(ast.Name{def.Name.Last()}, nil)
	}
	requireNames(rel, definedNames(def.Columns), "USER_DEFINED_FUNCTIONS.RETURN_COLUMN_COUNT_MISMATCH", def.Pos)
	items := make([]expr.Named, len(def.Columns))
	for i, column := range def.Columns {
		items[i] = expr.Name(column.Name, explicitCast(e.rules, rel.attrs[i].column, column.Type, column.Pos))
	}
	return relationOf(&plan.Project{Input: rel.node, Items: items}, ast.Name{def.Name.Last()})
}

func isUnnamed(item ast.Expr) bool {
	_, several := item.(*ast.MultiAlias)
	return label(item) == "" && !several && !isStar(item)
}

func (e *env) defaultOf(function *catalyst.SQLFunction, param ast.ColumnDef) expr.Expr {
	return stored(e, function.Origin, param.Pos, func(e *env) expr.Expr { return e.scope(unit(), inConstant).bind(param.Default) })
}

func (e *env) argument(value expr.Expr, param ast.ColumnDef) expr.Expr {
	return explicitCast(e.rules, value, param.Type, param.Pos)
}

// functionArguments returns the value of each parameter in a call.
func (s *scope) functionArguments(function *catalyst.SQLFunction, c *ast.Call) []expr.Expr {
	refuseClauses(c)
	params := function.Definition.Params
	values := make([]expr.Expr, len(params))
	for i, arg := range s.placeArguments(c, definedNames(params)) {
		if arg != nil {
			values[i] = s.bind(arg)
		}
	}
	byName := slices.ContainsFunc(c.Args, func(arg ast.Expr) bool {
		_, named := arg.(*ast.NamedArg)
		return named
	})
	for i, param := range params {
		switch {
		case values[i] != nil:
		case param.Default != nil:
			values[i] = s.defaultOf(function, param)
		case byName:
			fail(c.Pos, "REQUIRED_PARAMETER_NOT_FOUND", "the parameter %s of %s is required", param.Name, c.Name)
		default:
			fail(c.Pos, "WRONG_NUM_ARGS.WITHOUT_SUGGESTION", "%s takes %d arguments, but got %d", c.Name, len(params), len(c.Args))
		}
		param.Pos = c.Pos
		values[i] = s.argument(values[i], param)
	}
	return values
}

// scalarFunction returns the body of a function with the arguments of c in it.
func (s *scope) scalarFunction(function *catalyst.SQLFunction, c *ast.Call) expr.Expr {
	def := function.Definition
	if def.Query != nil {
		fail(c.Pos, "UNRESOLVED_ROUTINE", "%s returns a table, so it belongs in FROM", c.Name)
	}
	args := s.functionArguments(function, c)
	values := slices.Clone(args)
	for i, arg := range args {
		if !foldable(arg) {
			values[i] = expr.NewColumn(def.Params[i].Name, arg.Type())
		}
	}
	body := inBody(s.env, function, values, c.Pos, (*env).scalarBody)
	definitions := map[expr.ID]expr.Expr{}
	for i, value := range values {
		switch param, ok := value.(*expr.Column); {
		case ok && !expr.Deterministic(args[i]):
			body = s.let(param, args[i], body, c.Pos)
		case ok:
			definitions[param.ID] = args[i]
		}
	}
	return s.bounded(expr.Substitute(body, definitions), c.Pos)
}

// let returns body with param set to value, which is evaluated only once.
func (s *statement) let(param *expr.Column, value, body expr.Expr, pos sqlerr.Pos) expr.Expr {
	if expr.Any(body, is[*plan.Subquery]) {
		fail(pos, sqlerr.Unsupported, "a function with a subquery cannot take a nondeterministic argument")
	}
	lambda := lambdaOf([]string{param.Name}, func(params []*expr.Column) expr.Expr {
		return expr.Substitute(body, map[expr.ID]expr.Expr{param.ID: params[0]})
	})
	return s.subscript(s.apply("transform", pos, s.apply("array", pos, value), lambda), expr.Int(types.Int, 0), pos)
}

// tableFunctionBody returns the query of a function with the arguments of c in it.
func (e *env) tableFunctionBody(function *catalyst.SQLFunction, c *ast.Call) *relation {
	if function.Definition.Query == nil {
		fail(c.Pos, "UNRESOLVABLE_TABLE_VALUED_FUNCTION", "%s returns a value, so it cannot be in FROM", c.Name)
	}
	args := e.scope(unit(), inFrom).functionArguments(function, c)
	var computed []expr.Named
	for i, arg := range args {
		if !foldable(arg) {
			computed = append(computed, expr.Name(function.Definition.Params[i].Name, arg))
			args[i] = computed[len(computed)-1].Column
		}
	}
	rel := inBody(e, function, args, c.Pos, (*env).tableBody)
	if computed == nil {
		return rel
	}
	return rel.over(&plan.Join{Left: plan.Extend(unit().node, computed...), Right: rel.node, Lateral: true})
}
