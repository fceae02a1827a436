package analyzer

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/gosql/gosql/catalyst"
	"github.com/gosql/gosql/catalyst/ast"
	"github.com/gosql/gosql/catalyst/coerce"
	"github.com/gosql/gosql/catalyst/expr"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/internal/sqlerr"
)

// bind resolves an expression that yields one value.
func (s *scope) bind(e ast.Expr) expr.Expr {
	if key := s.shadowedKey(e); key != nil {
		return key
	}
	switch e := e.(type) {
	case *ast.Literal:
		return s.constantOf(e)
	case *ast.Interval:
		return expr.Constant(interval(e))
	case *ast.Parameter:
		return s.parameterValue(e)
	case *ast.Column:
		return s.column(e).value
	case *ast.ResolvedExpr:
		return s.resolvedColumn(e).value
	case *ast.Call:
		return s.call(e)
	case *ast.Cast:
		return s.cast(e)
	case *ast.Case:
		return s.caseWhen(e)
	case *ast.In:
		args, _ := s.arguments(e.List)
		return s.apply(expr.OpIn, e.Pos, s.padded(slices.Insert(args, 0, s.bind(e.Expr)), e.Pos)...)
	case *ast.LikeAny:
		return s.likeAny(e)
	case *ast.Subquery, *ast.Exists:
		return s.subquery(e)
	case *ast.InQuery:
		return s.logic(e, false, false)
	case *ast.Row:
		return s.row(e)
	case *ast.Field:
		return s.outerLookup(s.field(s.bind(e.Expr), e.Name, e.Pos))
	case *ast.Subscript:
		whole := s.bind(e.Expr)
		s.picksField[e] = whole.Type().Kind == types.KindStruct
		return s.outerLookup(s.subscript(whole, s.bind(e.Index), e.Pos))
	case *ast.Alias:
		return s.bind(e.Expr)
	case *ast.Star:
		fail(e.Pos, "INVALID_USAGE_OF_STAR_OR_REGEX", "* cannot be used here")
	case *ast.Lambda:
		fail(e.Pos, "INVALID_LAMBDA_FUNCTION_CALL.NON_HIGHER_ORDER_FUNCTION", "a lambda can only be the argument of a function that takes one")
	case *ast.MultiAlias:
		fail(e.Pos, "MULTI_ALIAS_WITHOUT_GENERATOR", "only a generator, such as explode, can have a list of names")
	case *ast.NamedArg:
		fail(e.Pos, "NAMED_PARAMETERS_NOT_SUPPORTED", "a named argument cannot be used here")
	case *ast.TableArg:
		fail(e.Pos, "UNSUPPORTED_SUBQUERY_EXPRESSION_CATEGORY.UNSUPPORTED_TABLE_ARGUMENT", "this function does not take a table")
	}
	panic(fmt.Sprintf("unknown expression %T", e))
}

func (s *scope) bindAll(list []ast.Expr) []expr.Expr {
	bound := make([]expr.Expr, len(list))
	for i, e := range list {
		bound[i] = s.bind(e)
	}
	return bound
}

// condition binds e, and fails with the given class unless it is a boolean.
func (s *scope) condition(e ast.Expr, class sqlerr.Class) expr.Expr {
	cond := s.readAs(s.logic(e, false, true), types.Boolean, e.Position())
	if kind := cond.Type().Kind; kind != types.KindBoolean && kind != types.KindNull {
		fail(e.Position(), class, "the condition must be a BOOLEAN, but is %s", cond.Type().SQL())
	}
	return s.rules.Cast(cond, types.Boolean, e.Position())
}

// apply binds a call of a built-in function.
func (s *statement) apply(name string, pos sqlerr.Pos, args ...expr.Expr) expr.Expr {
	return s.invoke(&catalyst.Invocation{Name: name, Args: args, Pos: pos})
}

func (s *statement) invoke(call *catalyst.Invocation) expr.Expr {
	call.Session = s.Session
	bound, err := s.Functions.Bind(call)
	check(err, call.Pos)
	return s.bounded(bound, call.Pos)
}

func (s *scope) row(r *ast.Row) expr.Expr {
	call := s.invocation(&ast.Call{At: r.At, Name: "struct", Args: r.Items})
	if r.Numbered {
		for i := range call.Labels {
			call.Labels[i] = "f" + strconv.Itoa(i+1)
		}
	}
	return s.invoke(call)
}

func (s *scope) cast(c *ast.Cast) expr.Expr {
	rules := s.rules
	if c.Try {
		rules.Mode = expr.Try
	}
	return s.requireFields(explicitCast(rules, s.bind(c.Expr), plainType(c.Type), c.Pos), c.Type, "", c.Pos)
}

func explicitCast(rules coerce.Rules, e expr.Expr, to *types.Type, pos sqlerr.Pos) expr.Expr {
	converted, err := rules.Explicit(e, to, pos)
	check(err, pos)
	return converted
}

func (s *scope) caseWhen(c *ast.Case) expr.Expr {
	if c.Operand == nil {
		return s.branches(c, nil)
	}
	operand := s.bind(c.Operand)
	if c.Comparer == "" || expr.Deterministic(operand) {
		return s.branches(c, operand)
	}
	value := expr.NewColumn("value", operand.Type())
	return s.apply("let", c.Pos, operand, &expr.Lambda{Params: []*expr.Column{value}, Body: s.branches(c, value)})
}

// branches binds a CASE whose operand, which may be nil, is bound already.
func (s *scope) branches(c *ast.Case, operand expr.Expr) expr.Expr {
	var args, values []expr.Expr
	for _, when := range c.Whens {
		if operand != nil {
			pos := when.Cond.Position()
			args = append(args, s.apply(cmp.Or(c.Comparer, expr.OpEqual), pos, s.padded([]expr.Expr{operand, s.bind(when.Cond)}, pos)...))
		} else {
			args = append(args, s.condition(when.Cond, "DATATYPE_MISMATCH.UNEXPECTED_INPUT_TYPE"))
		}
		args, values = append(args, nil), append(values, s.bind(when.Then))
	}
	var otherwise expr.Expr = expr.Null(types.Null)
	if c.Else != nil {
		otherwise = s.bind(c.Else)
	}
	values = s.convertAll(c.Converter, s.alike(slices.Insert(values, 0, otherwise), c.Pos), c.Pos)
	values = append(values[1:], values[0])
	results := expr.Types(values)
	common, ok := s.rules.Common(results...)
	if !ok {
		fail(c.Pos, "DATATYPE_MISMATCH.DATA_DIFF_TYPES", "the results of CASE must have a common type, but are %s", typeNames(results))
	}
	for i := 1; i < len(args); i += 2 {
		args[i] = s.rules.Cast(values[i/2], common, c.Pos)
	}
	return s.bounded(&expr.Case{Args: append(args, s.rules.Cast(values[len(values)-1], common, c.Pos))}, c.Pos)
}

// typeNames lists the distinct types.
func typeNames(list []*types.Type) string {
	var names []string
	for _, t := range list {
		if name := t.SQL(); !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return strings.Join(names, ", ")
}

func (s *scope) likeAny(like *ast.LikeAny) expr.Expr {
	name := "like"
	if like.IgnoreCase {
		name = "ilike"
	}
	value := s.bind(like.Expr)
	terms := s.bindAll(like.Patterns)
	for i, pattern := range terms {
		terms[i] = s.apply(name, like.Pos, value, pattern)
		if like.Not {
			terms[i] = expr.Not(terms[i])
		}
	}
	if like.All {
		return expr.And(terms...)
	}
	return expr.Or(terms...)
}

// lambdaOf returns a lambda argument whose body is made by body.
func lambdaOf(names []string, body func(params []*expr.Column) expr.Expr) *catalyst.OpenLambda {
	return &catalyst.OpenLambda{Arity: len(names), Bind: func(paramTypes ...*types.Type) (lambda *expr.Lambda, err error) {
		defer sqlerr.Recover(&err)
		params := make([]*expr.Column, len(names))
		for i, name := range names {
			params[i] = expr.NewColumn(name, paramTypes[i])
		}
		return &expr.Lambda{Params: params, Body: body(params)}, nil
	}}
}

func (s *scope) lambda(l *ast.Lambda) expr.Expr {
	if name, repeated := s.repeatedName(l.Params); repeated {
		fail(l.Pos, "INVALID_LAMBDA_FUNCTION_CALL.DUPLICATE_ARG_NAMES", "the lambda has two parameters named %s", name)
	}
	return lambdaOf(l.Params, func(params []*expr.Column) expr.Expr {
		inner := *s
		inner.lambdas = slices.Concat(s.lambdas, params)
		return inner.bind(l.Body)
	})
}

// repeatedName returns a name that is in names twice.
func (s *statement) repeatedName(names []string) (string, bool) {
	seen := make(map[string]bool, len(names))
	for _, name := range names {
		if seen[s.fold(name)] {
			return name, true
		}
		seen[s.fold(name)] = true
	}
	return "", false
}
