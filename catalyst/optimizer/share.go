package optimizer

import (
	"slices"

	"github.com/gosql/gosql/catalyst/expr"
	"github.com/gosql/gosql/catalyst/plan"
)

// shareAggregates computes, in one pass, the aggregates that read the same join of the same tables.
// Those without keys may differ in their filters, which become FILTER clauses. Those with keys must
// have the same keys and rows, and a total of those rows is computed from their groups.
var shareAggregates = costed(rule{"ShareAggregates", func(o *optimizer, root plan.Node) plan.Node {
	var candidates []*scanAggregate
	plan.Walk(root, func(n plan.Node) {
		if candidate, ok := asScanAggregate(n); ok {
			candidates = append(candidates, candidate)
		}
	})
	slices.SortStableFunc(candidates, func(a, b *scanAggregate) int { return len(b.keys) - len(a.keys) })
	var families []*family
	for _, candidate := range candidates {
		if !slices.ContainsFunc(families, func(f *family) bool { return f.admit(candidate) }) {
			families = append(families, newFamily(candidate))
		}
	}
	families = where(families, func(f *family) bool { return len(f.members) > 1 })
	if len(families) == 0 {
		return root
	}
	refs := map[plan.Node]plan.Node{}
	defs := mapSlice(families, func(f *family) *plan.With { return f.merge(o, refs) })
	var replace func(n plan.Node) plan.Node
	replace = func(n plan.Node) plan.Node {
		if ref := refs[n]; ref != nil {
			return ref
		}
		return mapChildren(n, replace)
	}
	root = replace(root)
	for _, with := range defs {
		with.Body, root = root, with
	}
	return root
}})

// maxFamily bounds how many filters are evaluated for each row of a shared pass.
const maxFamily = 32

// A scanAggregate is an aggregate over filtered inner joins of scans, in terms of the scans' columns.
type scanAggregate struct {
	node             *plan.Aggregate
	scans            []*plan.Scan
	conds            []expr.Expr
	keys, aggregates []expr.Expr
}

func asScanAggregate(n plan.Node) (*scanAggregate, bool) {
	a, ok := n.(*plan.Aggregate)
	if !ok || len(a.Aggregates) == 0 {
		return nil, false
	}
	s := &scanAggregate{node: a}
	definitions := substitution{}
	if !s.gather(a.Input, definitions) {
		return nil, false
	}
	s.keys = definitions.applyAll(expr.Definitions(a.Keys))
	s.aggregates = definitions.applyAll(expr.Definitions(a.Aggregates))
	return s, every(s.conds, copyable) && every(s.keys, copyable) &&
		every(s.aggregates, func(call expr.Expr) bool { return every(call.Children(), copyable) })
}

func (s *scanAggregate) gather(n plan.Node, definitions substitution) bool {
	if !every(plan.Inputs(n), func(input plan.Node) bool { return s.gather(input, definitions) }) {
		return false
	}
	switch n := n.(type) {
	case *plan.Scan:
		s.scans = append(s.scans, n)
		return true
	case *plan.Filter:
		s.conds = append(s.conds, definitions.applyAll(expr.Conjuncts(n.Cond))...)
		return true
	case *plan.Join:
		s.conds = append(s.conds, definitions.applyAll(expr.Conjuncts(n.Cond))...)
		return n.Kind == plan.Inner
	case *plan.Project:
		return every(n.Items, func(item expr.Named) bool {
			definitions[item.Column.ID] = definitions.apply(item.Expr)
			return size(definitions[item.Column.ID]) <= maxSubstituted
		})
	}
	return false
}

// A family is the aggregates that will share a pass, in terms of its own scans.
type family struct {
	scans   []*plan.Scan
	members []*scanAggregate
}

func newFamily(first *scanAggregate) *family {
	f := &family{scans: mapSlice(first.scans, func(scan *plan.Scan) *plan.Scan { return &plan.Scan{Name: scan.Name, Relation: scan.Relation} })}
	f.members = append(f.members, f.translate(first))
	return f
}

// translate returns s over the family's scans, to which it adds the columns that they lack.
func (f *family) translate(s *scanAggregate) *scanAggregate {
	columns := substitution{}
	for i, scan := range s.scans {
		shared := f.scans[i]
		for k, index := range scan.Indexes {
			if !slices.Contains(shared.Indexes, index) {
				shared.Indexes, shared.Columns = append(shared.Indexes, index), append(shared.Columns, fresh(scan.Columns[k:k+1])...)
			}
			columns[scan.Columns[k].ID] = shared.Columns[slices.Index(shared.Indexes, index)]
		}
	}
	return &scanAggregate{node: s.node, conds: columns.applyAll(s.conds), keys: columns.applyAll(s.keys), aggregates: columns.applyAll(s.aggregates)}
}

func (f *family) admit(s *scanAggregate) bool {
	first := f.members[0]
	if len(f.members) == maxFamily || !slices.EqualFunc(s.scans, f.scans, func(a, b *plan.Scan) bool { return a.Relation == b.Relation }) {
		return false
	}
	s = f.translate(s)
	mayDiffer := func(cond expr.Expr) bool {
		return len(first.keys) == 0 && slices.ContainsFunc(f.scans, func(scan *plan.Scan) bool { return outputSet(scan).Covers(cond) })
	}
	within := func(a, b []expr.Expr) bool {
		return every(a, func(cond expr.Expr) bool { return contains(b, cond) || mayDiffer(cond) })
	}
	_, totals := f.totalOfGroups(s)
	if !totals && !slices.EqualFunc(s.keys, first.keys, expr.Equal) || !within(s.conds, first.conds) || !within(first.conds, s.conds) {
		return false
	}
	f.members = append(f.members, s)
	return true
}

// totalOfGroups splits an aggregate without keys, in a family that has some.
func (f *family) totalOfGroups(s *scanAggregate) (*twoSteps, bool) {
	if len(s.keys) > 0 || len(f.members[0].keys) == 0 {
		return nil, false
	}
	return inTwoSteps(define(s.node.Output(), s.aggregates), nil)
}

// merge returns the shared table, without a body, and puts in refs what replaces each member.
func (f *family) merge(o *optimizer, refs map[plan.Node]plan.Node) *plan.With {
	first := f.members[0]
	common := where(first.conds, func(cond expr.Expr) bool {
		return every(f.members, func(m *scanAggregate) bool { return contains(m.conds, cond) })
	})
	merged := &plan.Aggregate{Keys: define(fresh(expr.Defined(first.node.Keys)), first.keys)}
	with := &plan.With{ID: expr.NewID(), Name: "shared", Def: merged}
	var wanted []expr.Expr
	var positions expr.Map[int]
	for _, m := range f.members {
		own := where(m.conds, func(cond expr.Expr) bool { return !contains(common, cond) })
		wanted = append(wanted, expr.And(own...))
		ref := &plan.Ref{ID: with.ID, Name: with.Name, Columns: m.node.Output(), Indexes: firstPositions(len(m.keys))}
		refs[m.node] = ref
		aggregates := m.aggregates
		if steps, ok := f.totalOfGroups(m); ok {
			aggregates = expr.Definitions(steps.partials)
			ref.Columns = expr.Defined(steps.partials)
			refs[m.node] = steps.finish(ref, nil)
		}
		for _, aggregate := range aggregates {
			call := *aggregate.(*expr.Aggregate)
			call.Filter = condition(append(slices.Clip(own), call.Filter))
			at, seen := positions.Get(&call)
			if !seen {
				at = len(merged.Keys) + len(merged.Aggregates)
				positions.Put(&call, at)
				merged.Aggregates = append(merged.Aggregates, expr.Name(call.Name, &call))
			}
			ref.Indexes = append(ref.Indexes, at)
		}
	}
	var joined plan.Node = f.scans[0]
	for _, scan := range f.scans[1:] {
		joined = &plan.Join{Left: joined, Right: scan}
	}
	// Each FILTER decides for itself. These conditions only drop early the rows that none wants.
	for _, scan := range f.scans {
		common = append(common, o.screens(scan, expr.Or(wanted...), outputSet(scan))...)
	}
	merged.Input = filter(joined, common...)
	return with
}
