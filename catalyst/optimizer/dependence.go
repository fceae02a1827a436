package optimizer

import (
	"slices"

	"github.com/gosql/gosql/catalyst/expr"
	"github.com/gosql/gosql/catalyst/plan"
	"github.com/gosql/gosql/internal/sqlerr"
)

// A dependence removes the uses that one plan makes of the columns of another, the outer one.
//
// Conditions on outer columns are pulled up until they can be a join's. Where an operator computes
// with an outer column, or a condition cannot pass it, the column is bound: to an inner column that
// a condition equates with it, or failing that by a join with the domain, which is the distinct values
// that the outer plan has for it (Neumann and Kemper, "Unnesting Arbitrary Queries").
type dependence struct {
	*optimizer
	outer  plan.Node
	params expr.Set
	// shared identifies the outer plan once a domain reads it. It is then computed once, for both uses.
	shared expr.ID
	// tables has the outer columns that each dependent With or Recursive carries after its own.
	tables map[expr.ID]carried
}

type carried struct {
	params []*expr.Column
	offset int
}

// An unnested plan uses no outer column. For an outer row, it stands for those of its rows that meet conds.
type unnested struct {
	node  plan.Node
	conds []expr.Expr
}

func (o *optimizer) newDependence(outer plan.Node) *dependence {
	return &dependence{optimizer: o, outer: outer, params: outputSet(outer), tables: map[expr.ID]carried{}}
}

// join completes j as the join of the outer plan with u.
func (d *dependence) join(j *plan.Join, u unnested) plan.Node {
	conds := append(slices.Clip(u.conds), j.Cond)
	if d.shared == 0 {
		return withSides(j, d.outer, u.node, conds)
	}
	columns := d.outer.Output()
	outer := &plan.Ref{ID: d.shared, Name: "outer", Columns: columns, Indexes: firstPositions(len(columns))}
	return &plan.With{ID: d.shared, Name: outer.Name, Def: plan.Copy(d.outer), Body: withSides(j, outer, u.node, conds)}
}

// domain returns the distinct values of params.
func (d *dependence) domain(params []*expr.Column) plan.Node {
	if d.shared == 0 {
		d.shared = expr.NewID()
	}
	values := &plan.Ref{ID: d.shared, Name: "outer", Columns: fresh(params)}
	for _, param := range params {
		if !param.T.Orderable() {
			panic(sqlerr.New("UNSUPPORTED_SUBQUERY_EXPRESSION_CATEGORY.UNSUPPORTED_CORRELATED_REFERENCE_DATA_TYPE",
				"this subquery cannot use the outer column %s, because values of type %s cannot be compared", param.Name, param.T))
		}
		values.Indexes = append(values.Indexes, expr.IndexOf(d.outer.Output(), param.ID))
	}
	return &plan.Aggregate{Input: values, Keys: expr.PassThrough(values.Columns)}
}

func (d *dependence) correlated(e expr.Expr) bool {
	return expr.Uses(e, d.params)
}

// paramsOf returns the outer columns that the expressions use.
func (d *dependence) paramsOf(list ...expr.Expr) []*expr.Column {
	return where(expr.References(list...).Sorted(), d.params.Has)
}

// paramsUnder returns the outer columns that the rows of n depend on.
func (d *dependence) paramsUnder(n plan.Node) []*expr.Column {
	var list []expr.Expr
	plan.Walk(n, func(node plan.Node) {
		list = append(list, plan.Expressions(node)...)
		if ref, ok := node.(*plan.Ref); ok {
			list = append(list, expr.List(d.tables[ref.ID].params)...)
		}
	})
	return d.paramsOf(list...)
}

func (d *dependence) dependent(n plan.Node) bool {
	return len(d.paramsUnder(n)) > 0
}

// asKey matches the equality of something of the inner plan with something of the outer row alone.
func (d *dependence) asKey(cond expr.Expr, inside expr.Set) (op string, inner, outer expr.Expr, ok bool) {
	equality, ok := asEquality(cond)
	if !ok || !expr.Deterministic(cond) {
		return "", nil, nil, false
	}
	for i, inner := range equality.Args {
		if outer := equality.Args[1-i]; !d.correlated(inner) && !expr.Uses(outer, inside) {
			return equality.Name, inner, outer, true
		}
	}
	return "", nil, nil, false
}

// bind gives u a column that holds the value of each of params, and applies the conditions that use no others.
func (d *dependence) bind(u unnested, params []*expr.Column) (unnested, substitution) {
	if len(params) == 0 {
		return u, nil
	}
	bound, links, rest := d.equated(u, expr.SetOf(params))
	var domain plan.Node
	if len(bound) < len(params) {
		// With the columns of the other conditions too, the join with the domain has their equalities as keys.
		others := where(d.paramsOf(u.conds...), func(param *expr.Column) bool { return param.T.Orderable() })
		params = expr.SetOf(slices.Concat(params, others)).Sorted()
		domain = d.domain(params)
		bound = substitutionOf(define(params, domain.Output()))
		links = pairwise(expr.OpNullSafeEqual, domain.Output(), params)
		rest = u.conds
	}
	wanted := expr.SetOf(params)
	settled, open := partition(rest, func(cond expr.Expr) bool { return every(d.paramsOf(cond), wanted.Has) })
	settled = bound.applyAll(settled)
	if domain == nil {
		return unnested{filter(u.node, settled...), append(links, open...)}, bound
	}
	return unnested{&plan.Join{Left: u.node, Right: domain, Cond: condition(settled)}, append(links, open...)}, bound
}

// equated finds the columns of u that can stand in for some of wanted, and the conditions that say so.
func (d *dependence) equated(u unnested, wanted expr.Set) (bound substitution, links, rest []expr.Expr) {
	inside := outputSet(u.node)
	bound = substitution{}
	links, rest = partition(u.conds, func(cond expr.Expr) bool {
		_, inner, outer, _ := d.asKey(cond, inside)
		column, innerIsColumn := inner.(*expr.Column)
		param, outerIsColumn := outer.(*expr.Column)
		if !innerIsColumn || !outerIsColumn || !inside.Has(column) || !wanted.Has(param) ||
			bound[param.ID] != nil || !interchangeable(param.T) || !param.T.Equal(column.T) {
			return false
		}
		bound[param.ID] = column
		return true
	})
	return bound, links, rest
}

// bindAll binds params, which include all that u uses. For an outer row, u is then just the rows
// whose returned columns are not distinct from params.
func (d *dependence) bindAll(u unnested, params []*expr.Column) (plan.Node, []*expr.Column) {
	u, bound := d.bind(u, params)
	var conds []expr.Expr
	for _, link := range u.conds {
		if op, inner, _, _ := d.asKey(link, outputSet(u.node)); op == expr.OpEqual {
			conds = append(conds, expr.IsNotNull(inner))
		}
	}
	columns := fresh(params)
	return plan.Extend(filter(u.node, conds...), define(columns, bound.applyAll(expr.List(params)))...), columns
}

// keyed rewrites u so that the rows for any one outer row are a whole group of rows that agree on
// the returned columns. An operator that works on each such group by itself can go under the conditions.
func (d *dependence) keyed(u unnested) (unnested, []*expr.Column) {
	inside := outputSet(u.node)
	u, _ = d.bind(u, d.paramsOf(where(u.conds, func(cond expr.Expr) bool {
		_, _, _, isKey := d.asKey(cond, inside)
		return !isKey && expr.Uses(cond, inside)
	})...))
	inside = outputSet(u.node)
	var computed []expr.Named
	conds := mapSlice(u.conds, func(cond expr.Expr) expr.Expr {
		op, inner, outer, ok := d.asKey(cond, inside)
		if !ok || isColumn(inner) || !expr.Uses(inner, inside) {
			return cond
		}
		key := expr.Name("key", inner)
		computed = append(computed, key)
		return expr.Compare(op, key.Column, outer)
	})
	u = unnested{plan.Extend(u.node, computed...), conds}
	return u, u.tested()
}

// tested returns the columns of u that its conditions use.
func (u unnested) tested() []*expr.Column {
	return where(u.node.Output(), expr.References(u.conds...).Has)
}
