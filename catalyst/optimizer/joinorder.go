package optimizer

import (
	"math"
	"slices"

	"github.com/gosql/gosql/catalyst/expr"
	"github.com/gosql/gosql/catalyst/plan"
)

// reorderJoins picks the cheapest shape for each tree of inner joins, and the place in it of each
// semi, anti, mark and left outer join. It tries all bushy trees of a few relations; more than that
// are first joined greedily until few are left.
var reorderJoins = costed(rule{"ReorderJoins", (*optimizer).reorder})

// maxExhaustive is the most trees whose every order is tried.
const maxExhaustive = 10

// What a row costs.
const (
	scanCost   = 0.5
	buildCost  = 4
	probeCost  = 1
	outputCost = 1
	// riskCost is charged for a row that a key filter is expected to remove, in case it does not.
	riskCost = 0.1
)

// A joinTree is one way to join a set of relations.
type joinTree struct {
	set         relationSet
	left, right *joinTree
	// neighbours are the relations that a class of equal columns ties to set.
	neighbours relationSet
	rows       float64
	// flow is the cost that shrinks with the rows that the tree yields, when a join above pushes a
	// filter of its keys down to the scans. fixed is the rest.
	fixed, flow float64
}

func (t *joinTree) cost() float64 {
	return t.fixed + t.flow
}

func (o *optimizer) reorder(n plan.Node) plan.Node {
	if !reorderable(n) {
		return mapChildren(n, o.reorder)
	}
	g := o.newJoinGraph(n, o.reorder)
	joined := g.build(g.cheapest(g.all()))
	output := n.Output()
	items := define(output, g.renamed.applyAll(expr.List(output)))
	if every(items, passesThrough) {
		return restrict(joined, output)
	}
	return &plan.Project{Input: joined, Items: items}
}

// cheapest returns the best way to join a set of relations.
func (g *joinGraph) cheapest(set relationSet) *joinTree {
	trees := where(g.leaves(), func(t *joinTree) bool { return set.has(t.set) })
	for len(trees) > maxExhaustive {
		trees = g.joinBestPair(trees)
	}
	if best := g.search(trees, false); best != nil {
		return best
	}
	return g.search(trees, true)
}

func (g *joinGraph) leaves() []*joinTree {
	trees := make([]*joinTree, len(g.relations))
	for i, r := range g.relations {
		t := &joinTree{set: 1 << i, rows: r.estimate.Rows, flow: g.work(r.node)}
		if r.attached == nil {
			t.rows = g.rows(t.set)
		}
		trees[i] = t
	}
	for _, l := range g.links {
		trees[l.a].neighbours |= 1 << l.b
		trees[l.b].neighbours |= 1 << l.a
	}
	return trees
}

// work estimates the cost of computing a relation.
func (g *joinGraph) work(n plan.Node) float64 {
	inputs := plan.Inputs(n)
	if len(inputs) == 0 {
		return scanCost * g.estimator.Rows(n)
	}
	total := 0.0
	for _, input := range inputs {
		total += g.work(input)
	}
	if is[*plan.Aggregate](n) {
		total += probeCost*g.estimator.Rows(inputs[0]) + buildCost*g.estimator.Rows(n)
	}
	return total
}

// joinable reports whether right can be joined to left, and whether by hashing. Unless cross is
// set, some condition must tie the two.
func (g *joinGraph) joinable(left, right *joinTree, cross bool) (ok, hashed bool) {
	if g.isAttached(left.set) {
		return false, false
	}
	if g.isAttached(right.set) {
		return left.set.has(g.relations[right.set.first()].needs), true
	}
	if left.neighbours&right.set != 0 {
		return true, true
	}
	for i := range g.predicates {
		if p := &g.predicates[i]; p.appliesBetween(left.set, right.set) {
			a, b := p.operands[0], p.operands[1]
			if a != 0 && b != 0 && (left.set.has(a) && right.set.has(b) || left.set.has(b) && right.set.has(a)) {
				return true, true
			}
			ok = true
		}
	}
	return ok || cross, false
}

func (p *predicate) appliesBetween(left, right relationSet) bool {
	return (left | right).has(p.needs) && !left.has(p.needs) && !right.has(p.needs)
}

// join costs the join of two trees, which yields so many rows. The smaller side is built, and a
// filter of its keys thins the other at its scans, unless that one's unmatched rows are wanted.
func (g *joinGraph) join(left, right *joinTree, rows float64, hashed bool) joinTree {
	t := joinTree{set: left.set | right.set, left: left, right: right, neighbours: left.neighbours | right.neighbours, rows: rows}
	build, probe := right, left
	if left.rows < right.rows {
		build, probe = left, right
	}
	passing := min(rows/probe.rows, 1)
	if build.neighbours&probe.set != 0 {
		passing = max(passing, g.passing(build.set, probe.set))
	}
	if attached := g.relations[right.set.first()].attached; right.set.single() && attached != nil && attached.Kind != plan.Semi && probe == left {
		passing = 1
	}
	probing := probe.rows * probeCost
	if !hashed {
		passing, probing = 1, probing*build.rows
	}
	t.fixed = build.cost() + buildCost*build.rows + probe.fixed + riskCost*rows
	t.flow = passing*(probe.flow+probing) + outputCost*rows
	return t
}

// passing estimates the share of the rows of probe that get past the key filters of build. Each
// filter works in one scan, so it cannot see which values of different relations go together.
func (g *joinGraph) passing(build, probe relationSet) float64 {
	share := 1.0
	done := make([]int, 0, 8)
	for i := range g.links {
		l := &g.links[i]
		pair := relationSet(1)<<l.a | relationSet(1)<<l.b
		if pair&build == 0 || pair&probe == 0 || slices.Contains(done, l.classes[0]) {
			continue
		}
		done = append(done, l.classes...)
		share *= min(g.rowsOf(build|pair)/g.rowsOf(pair&probe), 1)
	}
	return share
}

// joinBestPair joins the two trees whose join has the fewest rows.
func (g *joinGraph) joinBestPair(trees []*joinTree) []*joinTree {
	best := joinTree{rows: math.Inf(1)}
	for _, cross := range []bool{false, true} {
		for i, left := range trees {
			for k, right := range trees {
				if i == k || k < i && !g.isAttached(right.set) {
					continue
				}
				if ok, hashed := g.joinable(left, right, cross); ok {
					if rows := g.rowsOf(left.set | right.set); rows < best.rows || best.set == 0 {
						best = g.join(left, right, rows, hashed)
					}
				}
			}
		}
		if best.set != 0 {
			break
		}
	}
	trees[slices.Index(trees, best.left)] = &best
	return slices.DeleteFunc(trees, func(t *joinTree) bool { return t == best.right })
}

// search finds the cheapest join of all trees, from the cheapest of each subset. It is nil if there is none.
func (g *joinGraph) search(trees []*joinTree, cross bool) *joinTree {
	best := make([]*joinTree, 1<<len(trees))
	for i, t := range trees {
		best[1<<i] = t
	}
	for subset := 1; subset < len(best); subset++ {
		for part := (subset - 1) & subset; part > subset^part; part = (part - 1) & subset {
			left, right := best[subset^part], best[part]
			if left == nil || right == nil {
				continue
			}
			if g.isAttached(left.set) {
				left, right = right, left
			}
			ok, hashed := g.joinable(left, right, cross)
			if !ok {
				continue
			}
			if best[subset] == nil {
				first := g.join(left, right, g.rowsOf(left.set|right.set), hashed)
				best[subset] = &first
			} else if t := g.join(left, right, best[subset].rows, hashed); t.cost() < best[subset].cost() {
				*best[subset] = t
			}
		}
	}
	return best[len(best)-1]
}

// rowsOf is rows, remembered.
func (g *joinGraph) rowsOf(set relationSet) float64 {
	if g.counted == nil {
		g.counted = map[relationSet]float64{}
	}
	if g.counted[set] == 0 {
		g.counted[set] = g.rows(set)
	}
	return g.counted[set]
}

// build makes the plan of a tree. The smaller side of an inner join is its right.
func (g *joinGraph) build(t *joinTree) plan.Node {
	if t.left == nil {
		return filter(g.relations[t.set.first()].node, g.conditions(func(p *predicate) bool { return p.needs == t.set })...)
	}
	left, right := t.left, t.right
	if g.isAttached(right.set) {
		r := g.relations[right.set.first()]
		join := withSides(r.attached, g.build(left), r.node, expr.Conjuncts(r.attached.Cond))
		return filter(join, g.conditions(func(p *predicate) bool { return t.set.has(p.needs) && !left.set.has(p.needs) })...)
	}
	if left.rows < right.rows {
		left, right = right, left
	}
	conds := append(g.keysBetween(left.set, right.set), g.conditions(func(p *predicate) bool { return p.appliesBetween(left.set, right.set) })...)
	return &plan.Join{Left: g.build(left), Right: g.build(right), Cond: condition(conds)}
}

func (g *joinGraph) conditions(applies func(*predicate) bool) []expr.Expr {
	var conds []expr.Expr
	for i := range g.predicates {
		if applies(&g.predicates[i]) {
			conds = append(conds, g.predicates[i].cond)
		}
	}
	return conds
}

// keysBetween returns an equality for each class that has columns on both sides.
func (g *joinGraph) keysBetween(left, right relationSet) []expr.Expr {
	var conds []expr.Expr
	done := map[int]bool{}
	for _, l := range g.links {
		forward := left.has(1<<l.a) && right.has(1<<l.b)
		backward := left.has(1<<l.b) && right.has(1<<l.a)
		for k, key := range l.keys {
			if done[l.classes[k]] || !forward && !backward {
				continue
			}
			done[l.classes[k]] = true
			if backward {
				key.Left, key.Right = key.Right, key.Left
			}
			conds = append(conds, expr.Compare(expr.OpEqual, key.Left, key.Right))
		}
	}
	return conds
}
