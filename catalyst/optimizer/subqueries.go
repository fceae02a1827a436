package optimizer

import (
	"slices"

	"github.com/gosql/gosql/catalyst/expr"
	"github.com/gosql/gosql/catalyst/plan"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/internal/sqlerr"
)

// decorrelate turns lateral joins, and all subqueries but uncorrelated scalar ones, into plain joins.
// It works from the inside out: to an inner subquery, the columns of queries further out are constants.
var decorrelate = bottomUp("Decorrelate", func(o *optimizer, n plan.Node) plan.Node {
	return lifter{o, needsJoin}.lift(n)
})

func needsJoin(s *plan.Subquery) bool {
	return s.Kind != plan.Scalar || len(s.Params) > 0
}

// A lifter replaces the subqueries that it wants by columns of joins.
type lifter struct {
	*optimizer
	wants func(*plan.Subquery) bool
}

func (l lifter) wantsSome(e expr.Expr) bool {
	return expr.Any(e, func(node expr.Expr) bool {
		subquery, ok := node.(*plan.Subquery)
		return ok && l.wants(subquery)
	})
}

// lift rewrites the node n itself.
func (l lifter) lift(n plan.Node) plan.Node {
	if j, ok := n.(*plan.Join); ok && (j.Lateral || l.wantsSome(j.Cond) || l.wantsSome(j.Test)) {
		return restrict(l.liftJoin(j), n.Output())
	}
	if !slices.ContainsFunc(plan.Expressions(n), l.wantsSome) {
		return n
	}
	switch n := n.(type) {
	case *plan.Filter:
		return restrict(l.liftFilter(n.Input, n.Cond), n.Output())
	case *plan.Values:
		return l.lift(expandValues(n))
	}
	input := plan.Inputs(n)[0]
	lifted := plan.MapExpressions(n, func(e expr.Expr) expr.Expr {
		return l.replace(e, func(*plan.Subquery) *plan.Node { return &input })
	})
	return restrict(withInput(lifted, input), n.Output())
}

// expandValues computes the rows of v from an input, to which joins can add what they use.
func expandValues(v *plan.Values) plan.Node {
	if len(v.Rows) == 1 {
		return &plan.Project{Input: oneRow(), Items: define(v.Columns, v.Rows[0])}
	}
	return &plan.Expand{Input: oneRow(), Columns: v.Columns, Projections: v.Rows}
}

// replace joins each subquery of e to the plan that host names for it, and returns e over the joins' columns.
func (l lifter) replace(e expr.Expr, host func(*plan.Subquery) *plan.Node) expr.Expr {
	return expr.Transform(e, func(node expr.Expr) expr.Expr {
		subquery, ok := node.(*plan.Subquery)
		if !ok || !l.wants(subquery) {
			return node
		}
		input := host(subquery)
		if subquery.Kind == plan.Scalar {
			*input, node = l.joinScalar(passArguments(*input, subquery))
			return node
		}
		join := &plan.Join{Kind: plan.Mark, Mark: expr.NewColumn("mark", types.Boolean)}
		*input = l.joinPredicate(join, *input, subquery)
		return join.Mark
	})
}

// liftFilter applies the conditions that need no subquery first, so that less is asked of the others.
func (l lifter) liftFilter(input plan.Node, cond expr.Expr) plan.Node {
	early, late := split(expr.Conjuncts(cond), true, func(term expr.Expr) bool { return !l.wantsSome(term) })
	input = filter(input, early...)
	for _, term := range late {
		join := &plan.Join{Kind: plan.Semi}
		tested := term
		if not, ok := expr.AsCall(term, expr.OpNot); ok {
			join.Kind, tested = plan.Anti, not.Args[0]
		}
		subquery, ok := tested.(*plan.Subquery)
		if ok && subquery.Kind != plan.Scalar && !slices.ContainsFunc(subquery.Children(), l.wantsSome) {
			input = l.joinPredicate(join, input, subquery)
			continue
		}
		term = l.replace(term, func(*plan.Subquery) *plan.Node { return &input })
		input = filter(input, term)
	}
	return input
}

func (l lifter) liftJoin(j *plan.Join) plan.Node {
	if j.Lateral {
		left, right := hoistLookups(j.Left, j.Right)
		j = withSides(j, left, right, expr.Conjuncts(j.Cond))
	}
	if j.Kind == plan.Inner && j.Lateral {
		return l.liftFilter(l.joinLateral(j.Left, j.Right), j.Cond)
	}
	if j.Kind == plan.Inner {
		return l.liftFilter(withSides(j, j.Left, j.Right, nil), j.Cond)
	}
	left, right := j.Left, j.Right
	host := func(subquery *plan.Subquery) *plan.Node {
		switch {
		case !expr.Uses(subquery, outputSet(right)):
			return &left
		case !expr.Uses(subquery, outputSet(left)):
			return &right
		}
		panic(sqlerr.New("UNSUPPORTED_SUBQUERY_EXPRESSION_CATEGORY.UNSUPPORTED_CORRELATED_EXPRESSION_IN_JOIN_CONDITION",
			"a subquery in the condition of an outer, semi or anti join cannot use columns of both sides"))
	}
	lifted := *plan.MapExpressions(j, func(e expr.Expr) expr.Expr { return l.replace(e, host) }).(*plan.Join)
	lifted.Left, lifted.Right, lifted.Lateral = left, right, false
	if !j.Lateral {
		return &lifted
	}
	if j.Kind == plan.LeftOuter && condition(expr.Conjuncts(lifted.Cond)) == nil && yieldsOneRow(right) {
		return l.joinLateral(left, right)
	}
	d := l.newDependence(left)
	return d.join(&lifted, d.unnest(right))
}

// passArguments returns the plan of s in terms of the columns of input, to which it adds any that are missing.
func passArguments(input plan.Node, s *plan.Subquery) (extended, body plan.Node) {
	arguments := substitution{}
	var computed []expr.Named
	for i, param := range s.Params {
		arg := s.Args[i]
		if !isLeaf(arg) {
			computed = append(computed, expr.Name(param.Name, arg))
			arg = computed[len(computed)-1].Column
		}
		arguments[param.ID] = arg
	}
	body = plan.Transform(s.Plan, func(n plan.Node) plan.Node { return plan.MapExpressions(n, arguments.apply) })
	return hoistLookups(plan.Extend(input, computed...), body)
}

// hoistLookups has outer compute what inner looks up in its maps. The values can form a domain, which a map cannot.
func hoistLookups(outer, inner plan.Node) (extended, rewritten plan.Node) {
	columns := outputSet(outer)
	opaque := expr.SetOf(where(outer.Output(), func(c *expr.Column) bool { return !c.T.Orderable() }))
	if len(opaque) == 0 {
		return outer, inner
	}
	var lookups []expr.Named
	hoist := func(e expr.Expr) expr.Expr {
		if !e.Type().Orderable() || !expr.Uses(e, opaque) || !columns.Covers(e) || !copyable(e) {
			return e
		}
		at := slices.IndexFunc(lookups, func(item expr.Named) bool { return expr.Equal(item.Expr, e) })
		if at < 0 {
			at, lookups = len(lookups), append(lookups, expr.Name("lookup", e))
		}
		return lookups[at].Column
	}
	inner = plan.Transform(inner, func(n plan.Node) plan.Node {
		return mapValues(n, func(e expr.Expr) expr.Expr { return expr.Transform(e, hoist) })
	})
	return plan.Extend(outer, lookups...), inner
}

// joinPredicate completes a semi, anti or mark join of input with an EXISTS or IN subquery.
func (o *optimizer) joinPredicate(join *plan.Join, input plan.Node, s *plan.Subquery) plan.Node {
	input, body := passArguments(input, s)
	if s.Kind == plan.Exists {
		body = existenceOf(body)
		if len(s.Params) == 0 {
			body = &plan.Limit{Input: body, Count: 1}
		}
	} else if test := condition(pairwise(expr.OpEqual, s.Operands, body.Output())); join.Kind == plan.Semi {
		join.Cond = test
	} else {
		join.Test = test
	}
	d := o.newDependence(input)
	return d.join(join, d.unnest(body))
}

// existenceOf strips the operators that have no bearing on whether n has a row.
func existenceOf(n plan.Node) plan.Node {
	switch n := n.(type) {
	case *plan.Project, *plan.Sort, *plan.Window:
		return existenceOf(plan.Inputs(n)[0])
	case *plan.Limit:
		if n.Offset == 0 && n.Count != 0 {
			return existenceOf(n.Input)
		}
	case *plan.Aggregate:
		if len(n.Keys) == 0 {
			return oneRow()
		}
		return existenceOf(n.Input)
	}
	return n
}

func yieldsOneRow(n plan.Node) bool {
	switch n := n.(type) {
	case *plan.Project:
		return yieldsOneRow(n.Input)
	case *plan.Aggregate:
		return len(n.Keys) == 0
	case *plan.Values:
		return len(n.Rows) == 1
	}
	return false
}

// joinScalar joins input with the plan of a scalar subquery, and returns the subquery's value too.
func (o *optimizer) joinScalar(input, body plan.Node) (plan.Node, expr.Expr) {
	if !yieldsOneRow(body) {
		d := o.newDependence(input)
		return d.join(&plan.Join{Kind: plan.Single}, d.unnest(body)), body.Output()[0]
	}
	if project, ok := body.(*plan.Project); ok {
		// The value is computed where the subquery stood, under any CASE that guards it.
		return o.joinLateral(input, project.Input), project.Items[0].Expr
	}
	return o.joinLateral(input, body), body.Output()[0]
}

// joinLateral pairs each row of left with the rows that right yields for it. The operators at the
// top of right that work row by row need no join: they run on the pairs.
func (o *optimizer) joinLateral(left, right plan.Node) plan.Node {
	d := o.newDependence(left)
	if v, ok := right.(*plan.Values); ok && len(v.Rows) == 1 {
		return plan.Extend(left, define(v.Columns, v.Rows[0])...)
	}
	if d.dependent(right) {
		switch right := right.(type) {
		case *plan.Project:
			return &plan.Project{Input: o.joinLateral(left, right.Input), Items: append(expr.PassThrough(left.Output()), right.Items...)}
		case *plan.Filter, *plan.Generate:
			return withInput(right, o.joinLateral(left, plan.Inputs(right)[0]))
		case *plan.Aggregate:
			if len(right.Keys) == 0 {
				groups, results := d.groupTotal(right)
				return plan.Extend(d.join(&plan.Join{Kind: plan.LeftOuter}, groups), results...)
			}
		}
	}
	return d.join(&plan.Join{Kind: plan.Inner}, d.unnest(right))
}
