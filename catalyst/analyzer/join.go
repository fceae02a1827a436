package analyzer

import (
	"slices"

	"github.com/gosql/gosql/catalyst/ast"
	"github.com/gosql/gosql/catalyst/expr"
	"github.com/gosql/gosql/catalyst/plan"
	"github.com/gosql/gosql/internal/sqlerr"
)

var joinKinds = [...]plan.JoinKind{
	ast.InnerJoin: plan.Inner,
	ast.CrossJoin: plan.Inner,
	ast.LeftJoin:  plan.LeftOuter,
	ast.RightJoin: plan.RightOuter,
	ast.FullJoin:  plan.FullOuter,
	ast.SemiJoin:  plan.Semi,
	ast.AntiJoin:  plan.Anti,
}

func (e *env) join(q *ast.Join) *relation {
	left := e.query(q.Left)
	join := &plan.Join{Kind: joinKinds[q.Kind], Left: left.node}
	var right *relation
	if q.Lateral {
		right = e.lateral(left, q, join)
	} else {
		right = e.query(q.Right)
	}
	join.Right = right.node
	if q.Natural || q.Using != nil {
		return e.joinUsing(q, join, left, right)
	}
	both := &relation{node: join, attrs: slices.Concat(left.attrs, right.attrs), hidden: slices.Concat(left.hidden, right.hidden)}
	if q.On != nil {
		pair := both.over(&plan.Join{Left: left.node, Right: right.node})
		join.Cond = e.scope(pair, inJoin).condition(q.On, "JOIN_CONDITION_IS_NOT_BOOLEAN_TYPE")
		if isRandom(join.Cond) {
			fail(q.On.Position(), "INVALID_NON_DETERMINISTIC_EXPRESSIONS", "the condition of a join must be deterministic; move the rest to WHERE or a subquery")
		}
		checkJoinSubqueries(join, q.On.Position())
	}
	if !join.Kind.YieldsRight() {
		return &relation{node: join, attrs: left.attrs, hidden: left.hidden}
	}
	return both.over(asGenerate(join))
}

// lateral binds the right side of a lateral join.
func (e *env) lateral(left *relation, q *ast.Join, join *plan.Join) *relation {
	if join.Kind != plan.Inner && join.Kind != plan.LeftOuter {
		fail(q.Pos, "INVALID_LATERAL_JOIN_TYPE", "a LATERAL join must be an inner, cross or left join")
	}
	if q.Natural || q.Using != nil {
		fail(q.Pos, "UNSUPPORTED_FEATURE.LATERAL_JOIN_USING", "a LATERAL join cannot be NATURAL or have USING")
	}
	inner := e.scope(left, inFrom).enclose()
	right := inner.query(q.Right)
	join.Left = plan.Extend(left.node, inner.outer.computed...)
	join.Lateral = slices.ContainsFunc(join.Left.Output(), plan.FreeColumns(right.node).Has)
	inner.outer.check(right.node, q.Right.Position())
	if join.Lateral && !atMostOneRow(left.node) && !deterministic(right.node) {
		fail(q.Right.Position(), unsupportedSubquery+"NON_DETERMINISTIC_LATERAL_SUBQUERIES", "a correlated LATERAL subquery must be deterministic")
	}
	return right
}

// atMostOneRow reports whether n is known to yield at most one row.
func atMostOneRow(n plan.Node) bool {
	switch n := n.(type) {
	case *plan.Values:
		return len(n.Rows) <= 1
	case *plan.Aggregate:
		return len(n.Keys) == 0
	case *plan.Limit:
		return n.Count == 1 || atMostOneRow(n.Input)
	case *plan.Project, *plan.Filter, *plan.Sort:
		return atMostOneRow(plan.Inputs(n)[0])
	default:
		return false
	}
}

func deterministic(n plan.Node) bool {
	result := true
	plan.Walk(n, func(node plan.Node) {
		for _, e := range plan.Expressions(node) {
			result = result && !isRandom(e)
		}
	})
	return result
}

// asGenerate turns the lateral join with a generator into the generator itself.
func asGenerate(join *plan.Join) plan.Node {
	right, ok := join.Right.(*plan.Generate)
	if !ok || !join.Lateral || join.Kind == plan.LeftOuter && len(expr.Conjuncts(join.Cond)) > 0 {
		return join
	}
	if values, ok := right.Input.(*plan.Values); !ok || len(values.Columns) > 0 || len(values.Rows) != 1 {
		return join
	}
	generate := *right
	generate.Input = join.Left
	generate.Outer = right.Outer || join.Kind == plan.LeftOuter
	if join.Cond == nil {
		return &generate
	}
	return &plan.Filter{Input: &generate, Cond: join.Cond}
}

// joinUsing joins on columns of the same name, which come first and only once.
func (e *env) joinUsing(q *ast.Join, join *plan.Join, left, right *relation) *relation {
	names := q.Using
	if q.Natural {
		for i, attr := range left.attrs {
			if e.named(left, attr.name)[0] == i && e.named(right, attr.name) != nil {
				names = append(names, attr.name)
			}
		}
	}
	var conds []expr.Expr
	var keys, hidden []attribute
	var merged []expr.Named
	isKey := expr.Set{}
	for _, name := range names {
		l := e.usingColumn(left, name, "left", q.Pos)
		r := e.usingColumn(right, name, "right", q.Pos)
		isKey[l.column.ID], isKey[r.column.ID] = l.column, r.column
		x, y := e.comparedBy(q.Comparer, l.column, r.column, q.Pos)
		conds = append(conds, e.apply(expr.OpEqual, q.Pos, e.padded([]expr.Expr{x, y}, q.Pos)...))
		sides := e.convertAll(q.Converter, []expr.Expr{l.column, r.column}, q.Pos)
		value := sides[0]
		switch join.Kind {
		case plan.FullOuter:
			value = e.apply(expr.OpCoalesce, q.Pos, sides...)
		case plan.RightOuter:
			value = sides[1]
		}
		switch value {
		case l.column:
			keys, hidden = append(keys, l), append(hidden, r)
		case r.column:
			keys, hidden = append(keys, r), append(hidden, l)
		default:
			key := expr.Name(l.name, value)
			merged = append(merged, key)
			keys = append(keys, attribute{name: l.name, column: key.Column})
			hidden = append(hidden, l, r)
		}
	}
	if conds != nil {
		join.Cond = expr.And(conds...)
	}
	rest := slices.Concat(left.attrs, right.attrs)
	hidden = slices.Concat(hidden, left.hidden, right.hidden)
	if !join.Kind.YieldsRight() {
		rest, hidden = rest[:len(left.attrs)], left.hidden
	}
	rest = slices.DeleteFunc(rest, func(attr attribute) bool { return isKey.Has(attr.column) })
	return &relation{node: plan.Extend(join, merged...), attrs: append(keys, rest...), hidden: hidden}
}

func (e *env) usingColumn(r *relation, name, side string, pos sqlerr.Pos) attribute {
	if e.named(r, name) == nil {
		panic(sqlerr.New("UNRESOLVED_USING_COLUMN_FOR_JOIN", "the %s side of the join has no column named %s", side, name).
			At(pos).WithHint(suggest(name, r.names())))
	}
	attr, _ := e.mustFind(r, ast.Name{name}, pos)
	return attr
}

func (r *relation) names() []string {
	names := make([]string, len(r.attrs))
	for i, attr := range r.attrs {
		names[i] = attr.name
	}
	return names
}
