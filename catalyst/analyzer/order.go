package analyzer

import (
	"slices"

	"github.com/gosql/gosql/catalyst/ast"
	"github.com/gosql/gosql/catalyst/expr"
	"github.com/gosql/gosql/catalyst/plan"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/internal/sqlerr"
)

// A trailer binds the keys of a clause that follows a query, such as ORDER BY. They may use the
// query's columns and, when it is a SELECT, those of its input and further aggregates.
type trailer struct {
	*scope
	rel *relation
}

func (e *env) trailer(rel *relation) trailer {
	s := e.scope(rel, inOrderBy)
	if b := rel.block; b != nil {
		s.input = b.input
		s.output = rel
		s.outputFirst = true
		s.seesBehind = b.group == nil
		s.group = b.group.clone(e.statement)
		s.subqueries = b.keySubqueries
	}
	return trailer{scope: s, rel: rel}
}

// key binds one key.
func (t trailer) key(e ast.Expr) expr.Expr {
	bound := t.bind(e)
	pos := e.Position()
	t.refuseOuterReferences(bound, "ORDER BY", pos)
	b := t.rel.block
	if b != nil && b.hasWindows && expr.Any(bound, is[*expr.Aggregate]) {
		class := misplaced
		if t.group != nil && !expr.SetOf(expr.Defined(slices.Concat(t.group.keys, t.group.aggregates))).Covers(bound) {
			class = ungroupedLater
		}
		panic(sqlerr.New(class, "ORDER BY cannot have an aggregate function when the select list has a window function").
			At(pos).WithHint("Give the aggregate an alias in the select list, and order by that."))
	}
	bound = t.group.lift(bound, ungroupedLater, pos)
	if b == nil {
		return bound
	}
	for _, attr := range t.rel.attrs {
		if bound == expr.Expr(attr.column) {
			return bound
		}
	}
	for _, it := range b.items {
		if expr.Equal(it.value, bound) {
			return it.column
		}
	}
	return bound
}

// input returns the query, made to yield all that keys use, and the keys over it.
func (t trailer) input(keys []expr.Expr) (*relation, []expr.Expr) {
	rel := t.rel.over(t.rel.node)
	if rel.block != nil {
		extended := *rel.block
		extended.group = t.group
		rel.node = widen(rel.node, expr.References(keys...), t.group)
		rel.block = &extended
	}
	var computed []expr.Named
	for i, key := range keys {
		if !expr.Deterministic(key) || expr.Any(key, is[*plan.Subquery]) {
			computed = append(computed, expr.Name("key", key))
			keys[i] = computed[len(computed)-1].Column
		}
	}
	rel.node = plan.Extend(rel.node, computed...)
	return rel, keys
}

func (e *env) sort(q *ast.Sort) *relation {
	return e.sorted(e.query(q.Input), q)
}

func (e *env) sorted(input *relation, q *ast.Sort) *relation {
	t := e.trailer(input)
	var keys []expr.SortKey
	for _, item := range q.Items {
		position, isOrdinal := ordinal(item.Expr)
		switch {
		case q.All && !t.knows(item.Expr):
			for _, attr := range input.attrs {
				keys = append(keys, e.rowKey(sortKey(attr.column, item), item))
			}
		case !isOrdinal || e.Session.NoOrderByOrdinals:
			keys = append(keys, e.rowKey(sortKey(t.key(item.Expr), item), item))
		case position < 1 || position > len(input.attrs):
			fail(item.Expr.Position(), "ORDER_BY_POS_OUT_OF_RANGE", "ORDER BY position %d is not between 1 and %d", position, len(input.attrs))
		default:
			keys = append(keys, e.rowKey(sortKey(input.attrs[position-1].column, item), item))
		}
	}
	if keys == nil {
		return input
	}
	rel, values := t.input(expr.SortExprs(keys))
	return rel.over(&plan.Sort{Input: rel.node, Keys: expr.WithSortExprs(keys, values), WithinPartitions: q.WithinPartitions})
}

// rowKey makes a key that orders rows follow the dialect's order of arrays and of CHAR.
func (s *statement) rowKey(key expr.SortKey, item ast.SortItem) expr.SortKey {
	if item.ArrayKey != "" && key.Expr.Type().Kind == types.KindArray {
		key.Expr = s.apply(item.ArrayKey, item.Expr.Position(), key.Expr)
	}
	key.Expr = s.unpadded(key.Expr, item.Expr.Position())
	return key
}

// knows reports whether e names a column that the clause can use.
func (t trailer) knows(e ast.Expr) bool {
	ref, ok := t.attribute(e.(*ast.Column))
	if !ok || t.group == nil {
		return ok
	}
	return t.group.isKey(ref.value) || !expr.Uses(ref.value, t.group.columns)
}

func (e *env) repartitioned(input *relation, q *ast.Repartition) *relation {
	t := e.trailer(input)
	var keys []expr.Expr
	for _, key := range q.Keys {
		keys = append(keys, t.key(key))
	}
	rel, keys := t.input(keys)
	return rel.over(&plan.Repartition{Input: rel.node, Keys: keys, Partitions: q.Partitions, Coalesce: q.Coalesce})
}

// hint applies a hint about partitions. The others are advice that changes no result.
func (e *env) hint(input *relation, hint ast.Hint) *relation {
	if !slices.Contains([]string{"COALESCE", "REPARTITION", "REPARTITION_BY_RANGE", "REBALANCE"}, hint.Name) {
		return input
	}
	q := &ast.Repartition{At: hint.At, Keys: hint.Args, Coalesce: hint.Name == "COALESCE"}
	if len(q.Keys) > 0 {
		if count, ok := ordinal(q.Keys[0]); ok && count > 0 {
			q.Partitions, q.Keys = count, q.Keys[1:]
		}
	}
	for _, key := range q.Keys {
		if _, ok := key.(*ast.Column); !ok {
			fail(key.Position(), "INVALID_HINT_PARAMETER", "%s takes a positive number of partitions, and then columns", hint.Name)
		}
	}
	switch {
	case q.Coalesce && (q.Partitions == 0 || len(q.Keys) > 0):
		fail(hint.Pos, "INVALID_HINT_PARAMETER", "COALESCE takes just a number of partitions")
	case hint.Name == "REPARTITION_BY_RANGE" && len(q.Keys) == 0:
		fail(hint.Pos, "INVALID_HINT_PARAMETER", "REPARTITION_BY_RANGE needs a column")
	case hint.Name == "REPARTITION_BY_RANGE":
		return e.rangePartitioned(input, q)
	}
	return e.repartitioned(input, q)
}

// rangePartitioned sorts, which leaves a range of keys in each partition, and then merges neighbours.
func (e *env) rangePartitioned(input *relation, q *ast.Repartition) *relation {
	sort := &ast.Sort{At: q.At}
	for _, key := range q.Keys {
		sort.Items = append(sort.Items, ast.SortItem{Expr: key, NullsFirst: true})
	}
	rel := e.sorted(input, sort)
	if q.Partitions == 0 {
		return rel
	}
	return rel.over(&plan.Repartition{Input: rel.node, Partitions: q.Partitions, Coalesce: true})
}

func (e *env) limit(q *ast.Limit) *relation {
	input := e.query(q.Input)
	limit := &plan.Limit{Input: input.node, Count: plan.NoLimit}
	if q.Count != nil {
		limit.Count = e.rowCount(input, q.Count, "LIMIT", q.Lenient, plan.NoLimit)
	}
	if q.Offset != nil {
		limit.Offset = e.rowCount(input, q.Offset, "OFFSET", q.Lenient, 0)
	}
	return input.over(limit)
}

// rowCount evaluates the operand of LIMIT or OFFSET. If it is lenient, NULL stands for absent.
func (e *env) rowCount(input *relation, count ast.Expr, keyword string, lenient bool, absent int64) int64 {
	bound := e.scope(input, inConstant).bind(count)
	pos := count.Position()
	if !foldable(bound) {
		fail(pos, "INVALID_LIMIT_LIKE_EXPRESSION.IS_UNFOLDABLE", "%s must be a constant", keyword)
	}
	// A client's integer parameter is often a BIGINT whatever its size.
	_, isParameter := count.(*ast.Parameter)
	lenient = lenient || isParameter && e.inference != nil
	if lenient {
		bound = explicitCast(e.strictRules(), bound, types.BigInt, pos)
	} else if t := bound.Type(); t.Kind != types.KindInt && (!isParameter || !t.IsIntegral()) {
		fail(pos, "INVALID_LIMIT_LIKE_EXPRESSION.DATA_TYPE", "%s must be an INT, but is %s", keyword, t.SQL())
	}
	value := e.evaluate(bound, pos)
	if value.Null && lenient {
		return absent
	}
	if value.Null {
		fail(pos, "INVALID_LIMIT_LIKE_EXPRESSION.IS_NULL", "%s must not be NULL", keyword)
	}
	if value.Int < 0 {
		fail(pos, "INVALID_LIMIT_LIKE_EXPRESSION.IS_NEGATIVE", "%s must not be negative, but is %d", keyword, value.Int)
	}
	return value.Int
}
