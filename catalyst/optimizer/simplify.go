package optimizer

import (
	"slices"

	"github.com/gosql/gosql/catalyst/expr"
	"github.com/gosql/gosql/catalyst/plan"
)

// simplifyExpressions folds constants and rewrites each expression to its plainest form.
var simplifyExpressions = bottomUp("SimplifyExpressions", func(o *optimizer, n plan.Node) plan.Node {
	return mapValues(n, o.simplify)
})

func (o *optimizer) simplify(e expr.Expr) expr.Expr {
	return expr.Transform(e, o.simplifyNode)
}

// simplifyNode simplifies a node whose operands are simple already.
func (o *optimizer) simplifyNode(e expr.Expr) expr.Expr {
	switch node := e.(type) {
	case *expr.Call:
		e = simplifyCall(node)
	case *expr.Case:
		e = simplifyCase(node)
	case *expr.Cast:
		if node.Arg.Type().Equal(node.To) {
			return node.Arg
		}
	}
	return o.fold(e)
}

// fold computes a node whose operands are literals. One that fails stays, since it may never be evaluated.
func (o *optimizer) fold(e expr.Expr) expr.Expr {
	switch e.(type) {
	case *expr.Call, *expr.Cast, *expr.Field:
		if !every(e.Children(), expr.IsLiteral) || !expr.Deterministic(e) {
			return e
		}
		if value, err := o.Evaluator.Evaluate(e); err == nil {
			value.Type = e.Type()
			return expr.Constant(value)
		}
	}
	return e
}

func simplifyCall(call *expr.Call) expr.Expr {
	if call.Strict && !call.Volatile && slices.ContainsFunc(call.Args, isNullLiteral) {
		return expr.Null(call.T)
	}
	if _, ok := expr.Mirror(call.Name); ok {
		return simplifyComparison(call)
	}
	switch call.Name {
	case expr.OpAnd:
		return conjunction(call.Args...)
	case expr.OpOr:
		return disjunction(call.Args...)
	case expr.OpNot:
		return negate(call.Args[0])
	case expr.OpIn:
		return simplifyIn(call)
	case expr.OpCoalesce:
		return simplifyCoalesce(call)
	}
	return call
}

func simplifyCoalesce(call *expr.Call) expr.Expr {
	args := where(call.Args, func(arg expr.Expr) bool { return !isNullLiteral(arg) })
	if last := slices.IndexFunc(args, expr.IsLiteral); last >= 0 {
		args = args[:last+1]
	}
	switch {
	case len(args) == 0:
		return expr.Null(call.T)
	case len(args) == 1 && args[0].Type().Equal(call.T):
		return args[0]
	case len(args) < len(call.Args):
		return call.WithChildren(args)
	}
	return call
}

// simplifyCase drops the branches that are never taken.
func simplifyCase(c *expr.Case) expr.Expr {
	var args []expr.Expr
	otherwise := c.Else()
	for i := range c.Branches() {
		when, then := c.Branch(i)
		if expr.Equal(when, expr.True) && then.Type().Equal(c.Type()) {
			otherwise = then
			break
		}
		if !neverTrue(when) {
			args = append(args, when, then)
		}
	}
	switch len(args) {
	case 0:
		return otherwise
	case len(c.Args) - 1:
		return c
	}
	return &expr.Case{Args: append(args, otherwise)}
}

func neverTrue(cond expr.Expr) bool {
	return isNullLiteral(cond) || expr.Equal(cond, expr.False)
}
