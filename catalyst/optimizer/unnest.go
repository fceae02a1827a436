package optimizer

import (
	"slices"

	"github.com/gosql/gosql/catalyst/expr"
	"github.com/gosql/gosql/catalyst/plan"
	"github.com/gosql/gosql/columnar/types"
)

// unnest frees n of outer columns. The result has the columns of n and maybe more, in any order.
func (d *dependence) unnest(n plan.Node) unnested {
	if !d.dependent(n) {
		return unnested{node: n}
	}
	switch n := n.(type) {
	case *plan.Filter:
		u := d.unnest(n.Input)
		correlated, own := partition(expr.Conjuncts(n.Cond), d.correlated)
		return unnested{filter(u.node, own...), slices.Concat(u.conds, correlated)}
	case *plan.Values:
		return d.unnest(expandValues(n))
	case *plan.Aggregate:
		return d.unnestAggregate(n)
	case *plan.Limit:
		return d.unnestLimit(n)
	case *plan.Join:
		return d.unnestJoin(n)
	case *plan.Union:
		params := d.paramsUnder(n)
		inputs := mapSlice(n.Inputs, func(input plan.Node) plan.Node { return d.carry(input, params) })
		columns, conds := carrying(n.Columns, params)
		return unnested{&plan.Union{Inputs: inputs, Columns: columns}, conds}
	case *plan.With:
		return d.unnestWith(n)
	case *plan.Recursive:
		params := d.paramsUnder(n)
		d.tables[n.ID] = carried{params, len(n.Columns)}
		columns, conds := carrying(n.Columns, params)
		return unnested{&plan.Recursive{ID: n.ID, Name: n.Name, Anchor: d.carry(n.Anchor, params), Step: d.carry(n.Step, params), Columns: columns}, conds}
	case *plan.Ref:
		table := d.tables[n.ID]
		columns, conds := carrying(n.Columns, table.params)
		indexes := slices.Concat(n.Indexes, firstPositions(table.offset + len(table.params))[table.offset:])
		return unnested{&plan.Ref{ID: n.ID, Name: n.Name, Columns: columns, Indexes: indexes}, conds}
	default:
		return d.unnestUnary(n)
	}
}

// carry returns a plan of the columns of n, followed by the values of params that each row is for.
func (d *dependence) carry(n plan.Node, params []*expr.Column) plan.Node {
	node, values := d.bindAll(d.unnest(n), params)
	return restrict(node, slices.Concat(n.Output(), values))
}

// carrying appends a column for each of params, and returns the conditions that tie the two.
func carrying(columns, params []*expr.Column) ([]*expr.Column, []expr.Expr) {
	values := fresh(params)
	return slices.Concat(columns, values), pairwise(expr.OpNullSafeEqual, values, params)
}

// open unnests the input of n, and rewrites the expressions of n in terms of the result.
func (d *dependence) open(n plan.Node) (plan.Node, unnested) {
	u, bound := d.bind(d.unnest(plan.Inputs(n)[0]), d.paramsOf(plan.Expressions(n)...))
	return plan.MapExpressions(n, bound.apply), u
}

// keeping adds to items those of columns that they do not yield yet.
func keeping(items []expr.Named, columns []*expr.Column) []expr.Named {
	yielded := expr.SetOf(expr.Defined(items))
	return slices.Concat(items, expr.PassThrough(where(columns, func(c *expr.Column) bool { return !yielded.Has(c) })))
}

func (d *dependence) unnestUnary(n plan.Node) unnested {
	n, u := d.open(n)
	switch n := n.(type) {
	case *plan.Project:
		return unnested{&plan.Project{Input: u.node, Items: keeping(n.Items, u.tested())}, u.conds}
	case *plan.Expand:
		tested := u.tested()
		copies := fresh(tested)
		projections := mapSlice(n.Projections, func(row []expr.Expr) []expr.Expr { return slices.Concat(row, expr.List(tested)) })
		expand := &plan.Expand{Input: u.node, Columns: slices.Concat(n.Columns, copies), Projections: projections}
		return unnested{expand, substitutionOf(define(tested, copies)).applyAll(u.conds)}
	case *plan.Window:
		u, keys := d.keyed(u)
		return unnested{plan.MapExpressions(withInput(n, u.node), func(e expr.Expr) expr.Expr {
			window := *e.(*expr.Window)
			window.Partition = slices.Concat(expr.List(keys), window.Partition)
			return &window
		}), u.conds}
	default:
		return unnested{withInput(n, u.node), u.conds}
	}
}

// unnestLimit numbers the rows of the input for each outer row, and keeps those within the limit.
func (d *dependence) unnestLimit(limit *plan.Limit) unnested {
	var u unnested
	var order []expr.SortKey
	if sort, ok := sortOnTop(limit.Input); ok {
		var opened plan.Node
		opened, u = d.open(sort)
		order = opened.(*plan.Sort).Keys
	} else {
		u = d.unnest(limit.Input)
	}
	u, keys := d.keyed(u)
	numbered, number := d.numberRows(u.node, keys, order)
	var conds []expr.Expr
	bound := func(op string, rows int64) {
		// A bound beyond the number's type is compared as BIGINT.
		if rows == int64(int32(rows)) || number.T.Equal(types.BigInt) {
			conds = append(conds, expr.Compare(op, number, expr.Int(number.T, rows)))
		} else {
			conds = append(conds, expr.Compare(op, &expr.Cast{Arg: number, To: types.BigInt}, expr.Int(types.BigInt, rows)))
		}
	}
	if limit.Offset > 0 {
		bound(expr.OpGreater, limit.Offset)
	}
	if limit.Count != plan.NoLimit {
		bound(expr.OpLessOrEqual, limit.Offset+limit.Count)
	}
	return unnested{filter(numbered, conds...), u.conds}
}

// sortOnTop rewrites a plan whose rows are in order as a sort of those rows, which may have more columns.
func sortOnTop(n plan.Node) (*plan.Sort, bool) {
	switch n := n.(type) {
	case *plan.Sort:
		return n, true
	case *plan.Project, *plan.Filter, *plan.Limit:
		sort, ok := sortOnTop(plan.Inputs(n)[0])
		if !ok {
			return nil, false
		}
		input := withInput(n, sort.Input)
		switch n := n.(type) {
		case *plan.Project:
			keys := where(sort.Input.Output(), expr.References(expr.SortExprs(sort.Keys)...).Has)
			input = &plan.Project{Input: sort.Input, Items: keeping(n.Items, keys)}
		case *plan.Limit:
			input = withInput(n, sort)
		}
		return &plan.Sort{Input: input, Keys: sort.Keys}, true
	}
	return nil, false
}

func (d *dependence) unnestAggregate(a *plan.Aggregate) unnested {
	if len(a.Keys) > 0 {
		return d.group(a)
	}
	groups, results := d.groupTotal(a)
	all, bound := d.bind(unnested{node: oneRow()}, d.paramsOf(groups.conds...))
	join := &plan.Join{Kind: plan.LeftOuter, Left: all.node, Right: groups.node, Cond: condition(bound.applyAll(groups.conds))}
	return unnested{plan.Extend(join, results...), all.conds}
}

// group computes a for all outer rows at once, by adding keys.
func (d *dependence) group(a *plan.Aggregate) unnested {
	opened, u := d.open(a)
	a = opened.(*plan.Aggregate)
	u, keys := d.keyed(u)
	return unnested{&plan.Aggregate{Input: u.node, Keys: keeping(a.Keys, keys), Aggregates: a.Aggregates}, u.conds}
}

// groupTotal groups an aggregate that has no keys. Such an aggregate yields a row even when it has
// no input, so an outer join must read the groups, and results then gives the columns of a that
// are not simply NULL for an outer row with no group.
func (d *dependence) groupTotal(a *plan.Aggregate) (groups unnested, results []expr.Named) {
	rows := expr.Name("rows", countRows())
	grouped := &plan.Aggregate{Input: a.Input, Aggregates: []expr.Named{rows}}
	for _, item := range a.Aggregates {
		call := item.Expr.(*expr.Aggregate)
		if nullForNoRows(call) {
			grouped.Aggregates = append(grouped.Aggregates, item)
			continue
		}
		partial := expr.Name(item.Column.Name, call)
		grouped.Aggregates = append(grouped.Aggregates, partial)
		result := expr.Expr(expr.Coalesce(partial.Column, expr.Int(types.BigInt, 0)))
		if call.Name != "count" {
			result = expr.If(expr.IsNull(rows.Column), overNoRows(call), partial.Column)
		}
		results = append(results, expr.Named{Column: item.Column, Expr: result})
	}
	return d.group(grouped), results
}

func nullForNoRows(call *expr.Aggregate) bool {
	switch call.Name {
	case "sum", "min", "max":
		return true
	}
	return false
}

// overNoRows returns the value of an aggregate that has no input, as its own kernel gives it.
func overNoRows(call *expr.Aggregate) expr.Expr {
	empty := &plan.Values{Columns: expr.References(call).Sorted()}
	return plan.NewSubquery(plan.Scalar, plan.Copy(&plan.Aggregate{Input: empty, Aggregates: []expr.Named{expr.Name("empty", call)}}))
}

func (d *dependence) unnestJoin(j *plan.Join) unnested {
	if j.Kind == plan.RightOuter {
		j = mirrored(j)
	}
	left, right := d.unnest(j.Left), d.unnest(j.Right)
	switch j.Kind {
	case plan.Inner:
		correlated, own := partition(expr.Conjuncts(j.Cond), d.correlated)
		join := withSides(j, left.node, right.node, append(d.sharedKeys(left, right), own...))
		return unnested{join, slices.Concat(left.conds, right.conds, correlated)}
	case plan.FullOuter:
		params := d.paramsUnder(j)
		leftNode, leftValues := d.bindAll(left, params)
		rightNode, rightValues := d.bindAll(right, params)
		cond := substitutionOf(define(params, leftValues)).apply(expr.And(j.Cond))
		join := withSides(j, leftNode, rightNode, append(pairwise(expr.OpNullSafeEqual, leftValues, rightValues), cond))
		values, conds := carrying(nil, params)
		either := mapSlice(firstPositions(len(params)), func(i int) expr.Expr { return expr.Coalesce(leftValues[i], rightValues[i]) })
		return unnested{plan.Extend(join, define(values, either)...), conds}
	default:
		join := withSides(j, left.node, right.node, append(slices.Clip(right.conds), j.Cond))
		left, bound := d.bind(left, d.paramsOf(plan.Expressions(join)...))
		join.Left = left.node
		return unnested{plan.MapExpressions(join, bound.apply), left.conds}
	}
}

// sharedKeys equates the columns of two plans that their conditions equate with the same outer value.
func (d *dependence) sharedKeys(left, right unnested) []expr.Expr {
	var conds []expr.Expr
	for _, leftCond := range left.conds {
		op, a, x, ok := d.asKey(leftCond, outputSet(left.node))
		for _, rightCond := range right.conds {
			if _, b, y, both := d.asKey(rightCond, outputSet(right.node)); ok && both && expr.Equal(x, y) && copyable(a) && copyable(b) {
				conds = append(conds, expr.Compare(op, a, b))
			}
		}
	}
	return conds
}

func (d *dependence) unnestWith(w *plan.With) unnested {
	def, body := w.Def, w.Body
	if params := d.paramsUnder(def); len(params) > 0 {
		d.tables[w.ID] = carried{params, len(def.Output())}
		def = d.carry(def, params)
		// A subquery that reads the table is now correlated.
		body = transform(body, lifter{d.optimizer, func(s *plan.Subquery) bool { return d.dependent(s.Plan) }}.lift)
	}
	u := d.unnest(body)
	return unnested{&plan.With{ID: w.ID, Name: w.Name, Def: def, Body: u.node}, u.conds}
}
