package analyzer

import (
	"cmp"
	"slices"
	"strings"

	"github.com/gosql/gosql/catalyst"
	"github.com/gosql/gosql/catalyst/ast"
	"github.com/gosql/gosql/catalyst/expr"
	"github.com/gosql/gosql/catalyst/plan"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/internal/sqlerr"
)

// call binds a call of a scalar, aggregate or window function.
func (s *scope) call(c *ast.Call) expr.Expr {
	if isGroupingCall(c) {
		return s.groupingCall(c)
	}
	if in, _ := comparedInQuery(c); in != nil || isConnective(c) {
		return s.logic(c, false, false)
	}
	kind, function := s.lookup(c)
	switch {
	case function != nil:
		return s.once(c.Pos, func() expr.Expr { return s.scalarFunction(function, c) })
	case kind == catalyst.GeneratorFunction && s.clause == inFunctionBody:
		fail(c.Pos, invalidFunctionBody, "%s yields rows, so it belongs in a function that returns a table", c.Name)
	case kind == catalyst.GeneratorFunction:
		fail(c.Pos, "UNSUPPORTED_GENERATOR.NESTED_IN_EXPRESSIONS", "%s yields rows, so it must be a whole item of SELECT, or be in FROM", c.Name)
	case c.Over != nil && kind == catalyst.ScalarFunction && c.WithinGroup != nil:
		fail(c.Pos, "INVALID_SQL_SYNTAX.FUNCTION_WITH_UNSUPPORTED_SYNTAX", "%s does not take WITHIN GROUP", c.Name)
	case c.Over != nil && kind == catalyst.ScalarFunction:
		fail(c.Pos, "UNSUPPORTED_EXPR_FOR_WINDOW", "%s is not an aggregate or window function", c.Name)
	case c.Over != nil:
		return s.window(c, kind)
	case kind == catalyst.WindowFunction:
		fail(c.Pos, "WINDOW_FUNCTION_WITHOUT_OVER_CLAUSE", "%s needs an OVER clause", c.Name)
	case kind == catalyst.AggregateFunction:
		return s.aggregate(c)
	}
	call := s.invocation(c)
	name := c.Name[strings.LastIndexByte(c.Name, '.')+1:] // a dialect's comparisons see CHAR values as the built-in ones do
	if _, comparison := expr.Mirror(name); comparison || name == "between" || name == expr.OpIn && name != c.Name {
		call.Args = s.padded(call.Args, c.Pos)
	} else if slices.Contains(unifying, name) {
		call.Args = s.alike(call.Args, c.Pos)
	}
	if (c.Name == "+" || c.Name == "-") && len(call.Args) == 2 && isShift(c.Name, call.Args[0].Type(), call.Args[1].Type()) {
		s.shifts[c] = expr.Types(call.Args)
	}
	return s.invoke(call)
}

// lookup finds a function: a built-in one's kind, or else its SQL definition.
func (e *env) lookup(c *ast.Call) (catalyst.FunctionKind, *catalyst.SQLFunction) {
	kind, function, ok := e.findFunction(c)
	if !ok {
		refuseLeftOut(c.Name, c.Pos)
		panic(sqlerr.New("UNRESOLVED_ROUTINE", "no function named %s", quoted(functionName(c))).
			At(c.Pos).WithHint(cmp.Or(namesakeHint(c.Name), sqlerr.DidYouMean(c.Name, e.Functions.Names()))))
	}
	return kind, function
}

func (e *env) findFunction(c *ast.Call) (catalyst.FunctionKind, *catalyst.SQLFunction, bool) {
	if c.Syntax == ast.Operator {
		return catalyst.ScalarFunction, nil, true
	}
	kind, builtin := e.Functions.Kind(c.Name)
	if base, outer := strings.CutSuffix(c.Name, "_outer"); outer && !builtin {
		kind, _ = e.Functions.Kind(base)
		builtin = kind == catalyst.GeneratorFunction
	}
	builtin = builtin && e.qualifies(c.Qualifier, ast.Name{"system", "builtin"})
	function, err := e.Catalog.Function(functionName(c), e.origin)
	if builtin && (function == nil || !function.Definition.Temporary) {
		return kind, nil, true
	}
	check(err, c.Pos)
	return catalyst.ScalarFunction, function, function != nil
}

func functionName(c *ast.Call) ast.Name {
	return append(slices.Clip(c.Qualifier), c.Name)
}

// invocation binds the arguments and clauses of c, all but OVER.
func (s *scope) invocation(c *ast.Call) *catalyst.Invocation {
	call := &catalyst.Invocation{Name: c.Name, Distinct: c.Distinct, IgnoreNulls: c.Nulls == ast.IgnoreNulls, Pos: c.Pos}
	if !countsRows(c) {
		call.Args, call.Labels = s.arguments(c.Args)
	} else if star := c.Args[0].(*ast.Star); star.Qualifier != nil {
		fail(star.Pos, "INVALID_USAGE_OF_STAR_OR_REGEX", "count(%s.*) could mean rows or values: write count(*), or list the columns", star.Qualifier)
	} else {
		call.Args = []expr.Expr{expr.Int(types.Int, 1)}
	}
	for i, arg := range c.Args {
		if named, ok := arg.(*ast.NamedArg); ok {
			if call.Keywords == nil {
				call.Keywords = make([]string, len(call.Args))
			}
			call.Keywords[len(call.Args)-len(c.Args)+i] = named.Name
		}
	}
	if c.Filter != nil {
		call.Filter = s.in(inFilter).condition(c.Filter, "INVALID_AGGREGATE_FILTER.NOT_BOOLEAN")
		if isRandom(call.Filter) {
			fail(c.Filter.Position(), "INVALID_AGGREGATE_FILTER.NON_DETERMINISTIC", "the condition of FILTER must be deterministic")
		}
	}
	call.WithinGroup = s.sortKeys(c.WithinGroup)
	if c.Unpadded {
		for i, arg := range call.Args {
			call.Args[i] = s.unpadded(arg, c.Pos)
		}
		for i, key := range call.WithinGroup {
			call.WithinGroup[i].Expr = s.unpadded(key.Expr, c.Pos)
		}
	}
	return call
}

// countsRows reports whether c is count(*).
func countsRows(c *ast.Call) bool {
	if c.Name != "count" || len(c.Args) != 1 || c.Distinct {
		return false
	}
	star, ok := c.Args[0].(*ast.Star)
	return ok && star.Except == nil
}

// arguments binds a list in which * stands for columns. It also returns the name of each, if it has one.
func (s *scope) arguments(list []ast.Expr) (args []expr.Expr, labels []string) {
	for _, arg := range list {
		if named, ok := arg.(*ast.NamedArg); ok {
			arg = named.Value
		}
		switch arg := arg.(type) {
		case *ast.Star:
			for _, expanded := range s.star(arg) {
				args, labels = append(args, expanded.value), append(labels, expanded.name)
			}
		case *ast.Lambda:
			args, labels = append(args, s.lambda(arg)), append(labels, "")
		default:
			args, labels = append(args, s.bind(arg)), append(labels, label(arg))
		}
	}
	return args, labels
}

func (s *scope) sortKeys(items []ast.SortItem) []expr.SortKey {
	var keys []expr.SortKey
	for _, item := range items {
		keys = append(keys, sortKey(s.bind(item.Expr), item))
	}
	return keys
}

func sortKey(e expr.Expr, item ast.SortItem) expr.SortKey {
	if !e.Type().Orderable() {
		fail(item.Expr.Position(), "DATATYPE_MISMATCH.INVALID_ORDERING_TYPE", "values of type %s cannot be ordered", e.Type().SQL())
	}
	return expr.SortKey{Expr: e, Descending: item.Descending, NullsFirst: item.NullsFirst}
}

// isRandom reports whether e has a call that Spark counts as nondeterministic, which encryption is not.
func isRandom(e expr.Expr) bool {
	return expr.Any(e, func(node expr.Expr) bool {
		call, ok := node.(*expr.Call)
		return ok && call.Volatile && call.Name != expr.OpEncrypt
	})
}

// aggregate binds a call of an aggregate function over the rows of a group.
func (s *scope) aggregate(c *ast.Call) expr.Expr {
	call := s.perRow().invocation(c)
	if c.Name == "count" && len(call.Args) == 0 {
		fail(c.Pos, "WRONG_NUM_ARGS.WITH_SUGGESTION", "count needs an argument; count(*) counts rows")
	}
	if c.Name == "mode" && slices.ContainsFunc(slices.Concat(call.Args, expr.SortExprs(call.WithinGroup)), isRagged) {
		fail(c.Pos, sqlerr.Unsupported, "mode does not support char values of several lengths; cast them to text, or to char(n)")
	}
	if slices.ContainsFunc(call.Args, isRandom) {
		fail(c.Pos, "AGGREGATE_FUNCTION_WITH_NONDETERMINISTIC_EXPRESSION", "the arguments of %s must be deterministic; compute them in a subquery", c.Name)
	}
	bound := s.invoke(call)
	if s.outer != nil {
		if column := s.outerAggregate(bound, c.Pos); column != nil {
			return column
		}
	}
	if class := s.clause.noAggregates; class != "" {
		fail(c.Pos, class, "the aggregate function %s is not allowed in %s", c.Name, s.clause.name)
	}
	if len(s.lambdas) > 0 && slices.ContainsFunc(s.lambdas, expr.References(bound).Has) {
		fail(c.Pos, misplaced, "the aggregate function %s cannot use the parameter of a lambda", c.Name)
	}
	return bound
}

// A generator is a bound call that yields rows.
type generator struct {
	call    *expr.Call
	columns []*expr.Column
	outer   bool
}

// isGenerator reports whether c calls a built-in generator.
func (e *env) isGenerator(c *ast.Call) bool {
	kind, _, ok := e.findFunction(c)
	return ok && kind == catalyst.GeneratorFunction && c.Over == nil
}

// generator binds c, and gives its columns the names, if there are any, or fails with the class mismatch.
func (s *scope) generator(c *ast.Call, names []string, mismatch sqlerr.Class) *generator {
	inner := *s
	inner.noAliases = "UNSUPPORTED_FEATURE.LATERAL_COLUMN_ALIAS_IN_GENERATOR"
	call := inner.invocation(c)
	g := &generator{}
	call.Name, g.outer = strings.CutSuffix(c.Name, "_outer")
	g.call = s.invoke(call).(*expr.Call)
	fields := g.call.T.Fields
	if names == nil {
		names = fieldNames(fields)
	}
	if len(names) != len(fields) {
		fail(c.Pos, mismatch, "%s yields %d columns, but has %d names", c.Name, len(fields), len(names))
	}
	for i, field := range fields {
		g.columns = append(g.columns, expr.NewColumn(names[i], field.Type))
	}
	return g
}

func (g *generator) over(input plan.Node) *plan.Generate {
	return &plan.Generate{Input: input, Generator: g.call, Columns: g.columns, Outer: g.outer}
}
