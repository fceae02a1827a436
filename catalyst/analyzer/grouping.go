package analyzer

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/gosql/gosql/catalyst/ast"
	"github.com/gosql/gosql/catalyst/expr"
	"github.com/gosql/gosql/catalyst/plan"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/internal/sqlerr"
)

// A grouping collects the keys and the aggregates of one aggregation.
type grouping struct {
	*statement
	input plan.Node
	// columns are those of input.
	columns  expr.Set
	keys     []expr.Named
	keyIndex expr.Map[int]
	// chains has the positions of the keys that apply a commutative operator.
	chains     map[chain][]int
	aggregates []expr.Named
	// aggregateIndex has the column of each of aggregates.
	aggregateIndex expr.Map[*expr.Column]
	// sets lists the keys of each grouping set, and is nil for a plain GROUP BY.
	sets [][]int
	// id has a bit for each key that is not in the row's set, the first key's being the highest.
	id *expr.Column
	// written is whether there is a GROUP BY clause.
	written bool
	// alwaysTotal is whether an empty set has a row even if there is no input.
	alwaysTotal bool
}

// Limits on grouping sets. The second is the number of bits in an id.
const (
	maxGroupingSets = 1 << 16
	maxGroupingKeys = 64
)

// ungroupedLater is the class for a column that a clause after SELECT uses, and that is not a key.
const ungroupedLater sqlerr.Class = "UNRESOLVED_COLUMN.WITH_SUGGESTION"

func (s *statement) newGrouping(input plan.Node) *grouping {
	return &grouping{statement: s, input: input, chains: map[chain][]int{}, columns: expr.SetOf(input.Output())}
}

// clone returns a copy that aggregates can be added to.
func (g *grouping) clone(s *statement) *grouping {
	if g == nil {
		return nil
	}
	copied := *g
	copied.statement = s
	copied.aggregates = slices.Clip(g.aggregates)
	copied.aggregateIndex = expr.Map[*expr.Column]{}
	for _, aggregate := range g.aggregates {
		copied.aggregateIndex.Put(aggregate.Expr, aggregate.Column)
	}
	return &copied
}

// groupBy binds the GROUP BY of q, if it has one.
func (s *scope) groupBy(q *ast.Select, items []*item) *grouping {
	g := s.newGrouping(s.input.node)
	by := q.GroupBy
	if by == nil {
		return g
	}
	g.written = true
	all := &ast.Column{At: by.At, Name: ast.Name{"all"}}
	keys := s.in(inGroupBy)
	keys.aliases = map[string][]*item{}
	for _, it := range items {
		if !it.passes && !it.generated() {
			keys.aliases[s.fold(it.name)] = append(keys.aliases[s.fold(it.name)], it)
		}
	}
	switch {
	case by.All && s.find(s.input, all.Name).attrs != nil:
		g.addKey(keys.bind(all), by.Pos)
	case by.All:
		g.inferKeys(items, by.Pos)
	default:
		g.addClause(by, func(key ast.Expr) expr.Expr {
			position, ok := ordinal(key)
			switch {
			case !ok || s.Session.NoGroupByOrdinals:
				return keys.bind(key)
			case slices.ContainsFunc(q.Items, isStar):
				fail(key.Position(), "STAR_GROUP_BY_POS", "GROUP BY cannot use a position when the select list has a *")
			case position < 1 || position > len(items):
				fail(key.Position(), "GROUP_BY_POS_OUT_OF_RANGE", "GROUP BY position %d is not between 1 and %d", position, len(items))
			}
			return items[position-1].asKey(key.Position(), "GROUP_BY_POS_AGGREGATE")
		})
	}
	for _, key := range g.keys {
		s.refuseOuterReferences(key.Expr, "GROUP BY", by.Pos)
	}
	return g
}

func isStar(e ast.Expr) bool {
	_, ok := e.(*ast.Star)
	return ok
}

// ordinal returns the value of e if it is an INT literal.
func ordinal(e ast.Expr) (int, bool) {
	literal, ok := e.(*ast.Literal)
	if !ok || literal.Type.Kind != types.KindInt {
		return 0, false
	}
	position, err := strconv.Atoi(literal.Text)
	return position, err == nil
}

// asKey returns the value of an item that GROUP BY names, or fails with the class if it aggregates.
func (it *item) asKey(pos sqlerr.Pos, class sqlerr.Class) expr.Expr {
	switch {
	case it.aggregates():
		fail(pos, class, "cannot group by %s, which has an aggregate function", it.name)
	case it.generated():
		fail(pos, "UNSUPPORTED_GENERATOR.OUTSIDE_SELECT", "cannot group by %s, which a generator yields; use LATERAL VIEW", it.name)
	case expr.Any(it.value, is[*expr.Window]):
		fail(pos, misplaced, "cannot group by %s, which has a window function", it.name)
	case it.level > 0:
		fail(pos, "UNSUPPORTED_FEATURE.LATERAL_COLUMN_ALIAS_IN_GROUP_BY", "cannot group by %s, which uses the alias of another item", it.name)
	}
	return it.value
}

// inferKeys groups by all items that do not aggregate.
func (g *grouping) inferKeys(items []*item, pos sqlerr.Pos) {
	for _, it := range items {
		if !it.aggregates() && it.level == 0 && !expr.Any(it.value, is[*expr.Window]) {
			g.addKey(it.asKey(pos, misplaced), it.pos)
		}
	}
	if g.keys != nil {
		return
	}
	for _, it := range items {
		g.clone(g.statement).lift(it.value, "UNRESOLVED_ALL_IN_GROUP_BY", it.pos)
	}
}

// addClause adds the keys and the grouping sets of by, binding each key with bind.
func (g *grouping) addClause(by *ast.GroupBy, bind func(ast.Expr) expr.Expr) {
	sets := [][]int{nil}
	plain := true
	for _, grouping := range by.Items {
		plain = plain && grouping.Kind == ast.GroupKeys
		sets = product(sets, g.setsOf(grouping, bind, by.Pos), by.Pos)
	}
	if plain {
		return
	}
	if len(g.keys) > maxGroupingKeys {
		fail(by.Pos, "GROUPING_SIZE_LIMIT_EXCEEDED", "grouping sets can have at most %d keys", maxGroupingKeys)
	}
	g.sets = sets
	g.alwaysTotal = by.AlwaysTotal && slices.ContainsFunc(sets, func(set []int) bool { return len(set) == 0 })
	g.id = expr.NewColumn("grouping_id", types.BigInt)
	for i, key := range g.keys {
		g.keys[i].Column = expr.NewColumn(key.Column.Name, key.Column.T)
	}
}

func (g *grouping) setsOf(grouping ast.Grouping, bind func(ast.Expr) expr.Expr, pos sqlerr.Pos) [][]int {
	var keys []int
	for _, key := range grouping.Keys {
		keys = append(keys, g.addKey(bind(key), key.Position()))
	}
	if grouping.Kind == ast.GroupKeys {
		return [][]int{keys}
	}
	var members [][]int
	for _, member := range grouping.Items {
		members = append(members, g.setsOf(member, bind, pos)...)
	}
	sets := [][]int{nil}
	switch grouping.Kind {
	case ast.GroupRollup:
		for _, member := range members {
			sets = slices.Insert(sets, 0, slices.Concat(sets[0], member))
		}
	case ast.GroupCube:
		for _, member := range members {
			sets = product(sets, [][]int{member, nil}, pos)
		}
	default:
		sets = members
	}
	return sets
}

// product returns the union of each set of a with each set of b.
func product(a, b [][]int, pos sqlerr.Pos) [][]int {
	if len(a)*len(b) > maxGroupingSets {
		fail(pos, sqlerr.LimitExceeded, "there are more than %d grouping sets", maxGroupingSets)
	}
	var sets [][]int
	for _, first := range a {
		for _, second := range b {
			sets = append(sets, slices.Concat(first, second))
		}
	}
	return sets
}

// addKey returns the position of the key e, which it adds if it is new.
func (g *grouping) addKey(e expr.Expr, pos sqlerr.Pos) int {
	if at, ok := g.key(e); ok {
		return at
	}
	if e.Type().Contains(types.KindVariant) {
		fail(pos, "GROUP_EXPRESSION_TYPE_IS_NOT_ORDERABLE", "cannot group by a value of type %s", e.Type().SQL())
	}
	key := expr.Name("key", e)
	if isRagged(e) {
		key = expr.Name("key", g.unpadded(e, pos))
	} else if column, ok := e.(*expr.Column); ok && g.columns.Has(column) && !e.Type().Contains(types.KindMap) {
		key.Column = column
	}
	if call, ok := e.(*expr.Call); ok && isCommutative(call) {
		g.chains[chainOf(call)] = append(g.chains[chainOf(call)], len(g.keys))
	}
	g.keyIndex.Put(e, len(g.keys))
	g.keys = append(g.keys, key)
	return len(g.keys) - 1
}

func (g *grouping) isKey(e expr.Expr) bool {
	_, ok := g.key(e)
	return ok
}

// key returns the position of the key that e is, with the operands of a commutative operator in any order.
func (g *grouping) key(e expr.Expr) (int, bool) {
	if at, ok := g.keyIndex.Get(e); ok {
		return at, true
	}
	call, ok := e.(*expr.Call)
	if !ok || len(g.keys) == 0 {
		return 0, false
	}
	if mirrored, ok := expr.Mirror(call.Name); ok {
		return g.keyIndex.Get(expr.Compare(mirrored, call.Args[1], call.Args[0]))
	}
	candidates := g.chains[chainOf(call)]
	if candidates == nil {
		return 0, false
	}
	operands := chainOperands(nil, call, call)
	for _, at := range candidates {
		if sameOperands(operands, chainOperands(nil, call, g.keys[at].Expr)) {
			return at, true
		}
	}
	return 0, false
}

// keyValue returns what e, which is the key at a position, is for a group. A ragged key has the padding of one of its rows.
func (g *grouping) keyValue(e expr.Expr, at int, pos sqlerr.Pos) expr.Expr {
	key := g.keys[at].Column
	if !isRagged(e) {
		return key
	}
	return expr.If(expr.IsNull(key), expr.Null(e.Type()), g.addAggregate(g.apply("min", pos, e).(*expr.Aggregate)))
}

// liftItem lifts an item of the select list.
func (g *grouping) liftItem(e expr.Expr, pos sqlerr.Pos) expr.Expr {
	if at, ok := g.key(e); ok {
		return g.keyValue(e, at, pos)
	}
	if g.written && (g.keys != nil || g.sets != nil) {
		return g.lift(e, "MISSING_AGGREGATION", pos)
	}
	return g.lift(e, "MISSING_GROUP_BY", pos)
}

// lift rewrites e, which is bound to the input, to use the keys and aggregates instead. It fails with
// the class ungrouped for any other column of the input. A nil g only refuses aggregates.
func (g *grouping) lift(e expr.Expr, ungrouped sqlerr.Class, pos sqlerr.Pos) expr.Expr {
	if g == nil {
		if expr.Any(e, is[*groupingCall]) {
			failWithoutSets(pos)
		}
		if expr.Any(e, isAggregate) {
			fail(pos, misplaced, "an aggregate function is not allowed here, because the rows are not grouped")
		}
		return e
	}
	// A literal stays one, because some functions need a constant argument.
	if at, ok := g.key(e); ok && !is[*expr.Literal](e) {
		return g.keyValue(e, at, pos)
	}
	switch e := e.(type) {
	case *expr.Aggregate:
		return g.addAggregate(e)
	case *groupingCall:
		return g.groupingValue(e)
	case *plan.Subquery:
		if e.Kind == plan.Scalar && ungrouped != ungroupedLater {
			ungrouped = "SCALAR_SUBQUERY_IS_IN_GROUP_BY_OR_AGGREGATE_FUNCTION"
		}
	case *expr.Column:
		if g.columns.Has(e) {
			panic(sqlerr.New(ungrouped, "%s is neither grouped nor aggregated", types.QuoteIfNeeded(e.Name)).At(pos).
				WithHint(fmt.Sprintf("Add it to GROUP BY, or use any_value(%s).", types.QuoteIfNeeded(e.Name))))
		}
	}
	return expr.MapChildren(e, func(child expr.Expr) expr.Expr { return g.lift(child, ungrouped, pos) })
}

func (g *grouping) addAggregate(aggregate *expr.Aggregate) *expr.Column {
	if column, ok := g.aggregateIndex.Get(aggregate); ok {
		return column
	}
	named := expr.Name(aggregate.Name, aggregate)
	g.aggregateIndex.Put(aggregate, named.Column)
	g.aggregates = append(g.aggregates, named)
	return named.Column
}

// shadowedKey returns the key that e is, in a HAVING where an alias hides a column that the key uses.
func (s *scope) shadowedKey(e ast.Expr) expr.Expr {
	if s.group == nil || s.output == nil || s.outputFirst || !s.group.shadowedBy(s.output) {
		return nil
	}
	var bound expr.Expr
	err := attempt(func() { bound = s.perRow().bind(e) })
	if err != nil || !s.group.isKey(bound) {
		return nil
	}
	return bound
}

// shadowedBy reports whether output has a name that a computed key uses for a column of the input.
func (g *grouping) shadowedBy(output *relation) bool {
	return slices.ContainsFunc(g.keys, func(key expr.Named) bool {
		return !is[*expr.Column](key.Expr) && expr.Any(key.Expr, func(e expr.Expr) bool {
			column, ok := e.(*expr.Column)
			return ok && g.named(output, column.Name) != nil
		})
	})
}
