package optimizer

import (
	"cmp"
	"math/bits"
	"slices"

	"github.com/gosql/gosql/catalyst/cost"
	"github.com/gosql/gosql/catalyst/expr"
	"github.com/gosql/gosql/catalyst/plan"
)

// A relationSet has a bit for each relation of a join graph.
type relationSet uint64

const maxRelations = 64

func (s relationSet) has(t relationSet) bool { return s&t == t }

func (s relationSet) single() bool { return s&(s-1) == 0 }

func (s relationSet) first() int { return bits.TrailingZeros64(uint64(s)) }

// A relation is an input of a tree of joins.
type relation struct {
	node     plan.Node
	estimate *cost.Estimate
	// attached is set for the right side of a semi, anti, mark or left outer join. That join can be
	// applied to any tree that has the relations needs, and multiplies its rows by growth.
	attached *plan.Join
	needs    relationSet
	growth   float64
}

// A predicate is a condition that is applied as soon as the relations needs are joined.
type predicate struct {
	cond  expr.Expr
	needs relationSet
	// operands has the relations of each side of an equality.
	operands    [2]relationSet
	selectivity float64
}

// A link is what two relations are compared on: a pair of columns for each class of equal columns that both have.
type link struct {
	a, b    int
	classes []int
	keys    []cost.Key
	// all is the selectivity of the keys together, and each that of each by itself.
	all  float64
	each []float64
}

// A joinGraph is a tree of joins taken apart.
type joinGraph struct {
	*optimizer
	relations  []relation
	predicates []predicate
	// classes are the groups of columns that are all equal.
	classes [][]*expr.Column
	links   []link
	// owners has the relation of each column, and renamed what the projections within the tree did.
	owners  map[expr.ID]relationSet
	renamed substitution
	// equalities are the conditions that classes come from. guards has the relations of every condition so far.
	equalities []expr.Expr
	guards     []relationSet
	// counted has the estimates that have been asked for.
	counted map[relationSet]float64
}

// reorderable reports whether n is a join that can trade places with others.
func reorderable(n plan.Node) bool {
	switch n := n.(type) {
	case *plan.Join:
		return n.Kind != plan.FullOuter && n.Kind != plan.RightOuter && n.Kind != plan.Single && !volatile(n)
	case *plan.Filter:
		return expr.Deterministic(n.Cond) && reorderable(n.Input)
	case *plan.Project:
		return every(expr.Definitions(n.Items), isColumn) && reorderable(n.Input)
	}
	return false
}

// newJoinGraph takes the tree n apart. It has leaf rewrite each relation.
func (o *optimizer) newJoinGraph(n plan.Node, leaf func(plan.Node) plan.Node) *joinGraph {
	g := &joinGraph{optimizer: o, owners: map[expr.ID]relationSet{}, renamed: substitution{}}
	g.gather(n, maxRelations, leaf)
	g.connect()
	return g
}

func (g *joinGraph) all() relationSet {
	return relationSet(1)<<len(g.relations) - 1
}

// gather adds the tree n to g, as at most room relations, and returns those.
func (g *joinGraph) gather(n plan.Node, room int, leaf func(plan.Node) plan.Node) relationSet {
	if room < 2 || !reorderable(n) {
		return g.addRelation(leaf(n), n.Output())
	}
	switch n := mapSubqueries(n, leaf).(type) {
	case *plan.Project:
		set := g.gather(n.Input, room, leaf)
		for _, item := range n.Items {
			g.renamed[item.Column.ID] = g.renamed.apply(item.Expr)
		}
		return set
	case *plan.Filter:
		set := g.gather(n.Input, room, leaf)
		g.addConditions(n.Cond, set)
		return set
	default:
		j := n.(*plan.Join)
		left := g.gather(j.Left, room-1, leaf)
		if j.Kind != plan.Inner {
			return left | g.attach(j, left, leaf(j.Right))
		}
		set := left | g.gather(j.Right, room-bits.OnesCount64(uint64(left)), leaf)
		g.addConditions(j.Cond, set)
		return set
	}
}

func (g *joinGraph) addRelation(n plan.Node, columns []*expr.Column) relationSet {
	set := relationSet(1) << len(g.relations)
	g.relations = append(g.relations, relation{node: n, estimate: g.estimator.Of(n)})
	for _, column := range columns {
		g.owners[column.ID] = set
	}
	return set
}

func (g *joinGraph) attach(j *plan.Join, left relationSet, right plan.Node) relationSet {
	growth := g.estimator.Rows(j) / g.estimator.Rows(j.Left)
	j = plan.MapExpressions(j, g.renamed.apply).(*plan.Join)
	cond := expr.And(j.Cond, j.Test)
	needs := g.relationsOf(cond)
	if needs == 0 || canFail(cond) {
		needs = left
	}
	set := g.addRelation(right, right.Output())
	if j.Mark != nil {
		g.owners[j.Mark.ID] = set
	}
	added := &g.relations[set.first()]
	added.attached, added.needs, added.growth = j, needs, growth
	g.guards = append(g.guards, needs|set)
	return set
}

func (g *joinGraph) relationsOf(e expr.Expr) relationSet {
	var set relationSet
	for id := range expr.References(e) {
		set |= g.owners[id]
	}
	return set
}

func (g *joinGraph) isAttached(set relationSet) bool {
	return set.single() && g.relations[set.first()].attached != nil
}

// addConditions adds the terms of a condition that was applied to the join of the relations under.
func (g *joinGraph) addConditions(cond expr.Expr, under relationSet) {
	for _, term := range g.renamed.applyAll(expr.Conjuncts(cond)) {
		p := predicate{cond: term, needs: g.relationsOf(term)}
		if a, b, ok := asColumnEquality(term); ok && !p.needs.single() && !g.isAttached(g.owners[a.ID]) && !g.isAttached(g.owners[b.ID]) {
			g.equalities, g.guards = append(g.equalities, term), append(g.guards, p.needs)
			continue
		}
		equality, equates := asEquality(term)
		if equates {
			p.operands = [2]relationSet{g.relationsOf(equality.Args[0]), g.relationsOf(equality.Args[1])}
		}
		switch {
		case p.needs == 0, canFail(term) && (!equates || p.needs.single()):
			p.needs = under
		case equates:
			for i, operand := range equality.Args {
				if canFail(operand) {
					p.needs |= g.guarded(p.operands[i]) & under
				}
			}
		}
		if early, ok := asOffsetKey(term); ok && p.needs != p.operands[0]|p.operands[1] && p.operands[0] != 0 && p.operands[1] != 0 {
			p.cond, p.needs = early, p.operands[0]|p.operands[1]
		}
		p.selectivity = g.selectivity(p)
		g.predicates, g.guards = append(g.predicates, p), append(g.guards, p.needs)
	}
}

// asOffsetKey rewrites an equality like a = b + 1 so that it needs no guard: a sum that is too
// large for the type equals no value of it.
func asOffsetKey(cond expr.Expr) (expr.Expr, bool) {
	equality, ok := expr.AsCall(cond, expr.OpEqual)
	isOffset := func(e expr.Expr) bool {
		call, ok := e.(*expr.Call)
		return ok && (call.Name == "+" || call.Name == "-") && call.T.IsIntegral() && every(call.Args, isLeaf)
	}
	if !ok || !slices.ContainsFunc(equality.Args, isOffset) || !slices.ContainsFunc(equality.Args, isColumn) {
		return nil, false
	}
	return nullOnFailure(cond)
}

// guarded adds to set the relations whose joins decide which of its rows come this far.
func (g *joinGraph) guarded(set relationSet) relationSet {
	for before := relationSet(0); before != set; {
		before = set
		for _, guard := range g.guards {
			if guard&set != 0 {
				set |= guard
			}
		}
	}
	return set
}

func (g *joinGraph) selectivity(p predicate) float64 {
	a, b := p.operands[0], p.operands[1]
	if a != 0 && b != 0 && a != b && a.single() && b.single() {
		operands := p.cond.Children()
		return cost.KeySelectivity(g.relations[a.first()].estimate, g.relations[b.first()].estimate, []cost.Key{{Left: operands[0], Right: operands[1]}})
	}
	var inputs []*cost.Estimate
	for set := g.relationsOf(p.cond); set != 0; set &= set - 1 {
		inputs = append(inputs, g.relations[set.first()].estimate)
	}
	return cost.Selectivity(p.cond, inputs...)
}

// connect finds the classes and the links, once all conditions are known.
func (g *joinGraph) connect() {
	g.classes = equalColumns(g.equalities)
	members := make([]map[int]*expr.Column, len(g.relations))
	for c, class := range g.classes {
		for _, column := range class {
			owner := g.owners[column.ID]
			if members[owner.first()] == nil {
				members[owner.first()] = map[int]*expr.Column{}
			}
			if other := members[owner.first()][c]; other != nil {
				// First among the predicates, as it may guard them.
				p := predicate{cond: expr.Compare(expr.OpEqual, other, column), needs: owner}
				p.selectivity = g.selectivity(p)
				g.predicates = slices.Insert(g.predicates, 0, p)
			} else {
				members[owner.first()][c] = column
			}
		}
	}
	for a := range g.relations {
		for b := range a {
			g.link(a, b, members[a], members[b])
		}
	}
	// Composite keys come first, since their parts are not independent. Among the others, the
	// least selective links are the ones that hold: the rest follow from them.
	slices.SortStableFunc(g.links, func(x, y link) int {
		return cmp.Or(cmp.Compare(len(y.keys), len(x.keys)), cmp.Compare(y.all, x.all))
	})
}

func (g *joinGraph) link(a, b int, ofA, ofB map[int]*expr.Column) {
	l := link{a: a, b: b}
	left, right := g.relations[a].estimate, g.relations[b].estimate
	for c := range g.classes {
		if ofA[c] != nil && ofB[c] != nil {
			key := cost.Key{Left: ofA[c], Right: ofB[c]}
			l.classes, l.keys = append(l.classes, c), append(l.keys, key)
			l.each = append(l.each, cost.KeySelectivity(left, right, []cost.Key{key}))
		}
	}
	if len(l.keys) > 0 {
		l.all = cost.KeySelectivity(left, right, l.keys)
		g.links = append(g.links, l)
	}
}

// rows estimates the join of a set of relations, whatever the order.
func (g *joinGraph) rows(set relationSet) float64 {
	rows := 1.0
	for rest := set; rest != 0; rest &= rest - 1 {
		if r := &g.relations[rest.first()]; r.attached != nil {
			rows *= r.growth
		} else {
			rows *= r.estimate.Rows
		}
	}
	for _, p := range g.predicates {
		if set.has(p.needs) {
			rows *= p.selectivity
		}
	}
	type component struct {
		class     int
		relations relationSet
	}
	components := make([]component, 0, 32)
	// unite notes that the relations pair agree on a class, and reports whether that is news.
	unite := func(class int, pair relationSet) bool {
		kept := components[:0]
		news, merged := true, pair
		for _, c := range components {
			if c.class == class && c.relations&pair != 0 {
				news = news && !c.relations.has(pair)
				merged |= c.relations
			} else {
				kept = append(kept, c)
			}
		}
		components = append(kept, component{class, merged})
		return news
	}
	for i := range g.links {
		l := &g.links[i]
		pair := relationSet(1)<<l.a | relationSet(1)<<l.b
		if !set.has(pair) {
			continue
		}
		share := 1.0
		for k, class := range l.classes {
			if unite(class, pair) {
				share *= l.each[k]
			}
		}
		rows *= max(share, l.all)
	}
	return max(rows, 1)
}
