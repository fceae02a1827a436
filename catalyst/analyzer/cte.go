package analyzer

import (
	"slices"

	"github.com/gosql/gosql/catalyst/ast"
	"github.com/gosql/gosql/catalyst/expr"
	"github.com/gosql/gosql/catalyst/plan"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/internal/sqlerr"
)

// A commonTable is one definition of a WITH clause, linked to those visible before it.
type commonTable struct {
	name     string
	previous *commonTable
	id       expr.ID
	// rel is the definition, whose plan yields exactly its columns. While a recursive definition is
	// being bound it is the anchor, or nil if that is not known yet.
	rel *relation
	// open marks a recursive definition that is being bound, and used that it has referred to itself.
	open, used bool
	// inline marks a definition whose rows may differ from one use to the next, or never end.
	inline bool
}

func (e *env) findCommon(name ast.Name) *commonTable {
	for t := e.tables; t != nil && len(name) == 1; t = t.previous {
		if e.sameName(t.name, name[0]) {
			return t
		}
	}
	return nil
}

func (e *env) useCommon(t *commonTable, pos sqlerr.Pos) *relation {
	t.used = true
	if t.rel == nil {
		fail(pos, "INVALID_RECURSIVE_CTE", "%s can refer to itself only in the last input of a UNION ALL that is its whole definition", t.name)
	}
	if t.inline {
		rel, _ := e.copied(t.rel, pos)
		return rel
	}
	ref := &plan.Ref{ID: t.id, Name: t.name, Columns: t.rel.newColumns()}
	for i := range ref.Columns {
		ref.Indexes = append(ref.Indexes, i)
	}
	e.keepDeclared(t.rel.attrs, ref.Columns)
	return t.rel.withColumns(ref, ref.Columns)
}

func (e *env) with(q *ast.With) *relation {
	return e.within(q, func(inner *env) *relation { return inner.query(q.Body) })
}

// within binds the definitions of q, and then whatever body binds with them in sight.
func (e *env) within(q *ast.With, body func(*env) *relation) *relation {
	inner := *e
	var defined []*commonTable
	seen := map[string]bool{}
	for _, def := range q.Tables {
		if seen[e.fold(def.Name)] {
			fail(def.Pos, "DUPLICATED_CTE_NAMES", "WITH defines %s twice", def.Name)
		}
		seen[e.fold(def.Name)] = true
		t := &commonTable{name: def.Name, previous: inner.tables, id: expr.NewID()}
		before := inner
		inner.tables = t
		if after := inner; q.Recursive {
			after.defineRecursive(t, def)
		} else {
			if def.MaxRecursion != 0 {
				fail(def.Pos, "INVALID_RECURSIVE_CTE", "MAX RECURSION LEVEL needs WITH RECURSIVE")
			}
			t.rel = named(before.query(def.Query), def)
		}
		t.inline = t.inline || before.varies(t.rel.node) || plan.HasStream(t.rel.node)
		defined = append(defined, t)
	}
	rel := body(&inner)
	return &relation{node: placeDefinitions(rel.node, defined), attrs: rel.attrs}
}

// named returns the relation of a definition under its names.
func named(rel *relation, def ast.CommonTable) *relation {
	requireNames(rel, def.Columns, aliasArity, def.Pos)
	return rel.as(ast.Name{def.Name}, def.Columns).separated()
}

// varies reports whether n uses the row of an outer query, or the last round of a recursion.
func (e *env) varies(n plan.Node) bool {
	if (e.outer != nil || e.params != nil) && len(plan.FreeColumns(n)) > 0 {
		return true
	}
	for t := e.tables; t != nil; t = t.previous {
		if t.open && t.used && refersTo(n, t.id) {
			return true
		}
	}
	return false
}

func refersTo(n plan.Node, id expr.ID) bool {
	uses := map[expr.ID]int{}
	countRefs(n, uses)
	return uses[id] > 0
}

func countRefs(n plan.Node, uses map[expr.ID]int) {
	plan.Walk(n, func(node plan.Node) {
		if ref, ok := node.(*plan.Ref); ok {
			uses[ref.ID]++
		}
	})
}

// placeDefinitions puts each definition that body uses once in the place of its reference, and
// those that it uses more often above it.
func placeDefinitions(body plan.Node, defined []*commonTable) plan.Node {
	uses := map[expr.ID]int{}
	countRefs(body, uses)
	once := map[expr.ID]plan.Node{}
	for _, t := range slices.Backward(defined) {
		if uses[t.id] == 0 {
			continue
		}
		countRefs(t.rel.node, uses)
		if uses[t.id] == 1 {
			once[t.id] = t.rel.node
		} else {
			body = &plan.With{ID: t.id, Name: t.name, Def: t.rel.node, Body: body}
		}
	}
	if len(once) == 0 {
		return body
	}
	var place func(plan.Node) plan.Node
	place = func(n plan.Node) plan.Node {
		ref, ok := n.(*plan.Ref)
		if !ok || once[ref.ID] == nil {
			return mapSubqueries(plan.MapInputs(n, place), func(s *plan.Subquery) *plan.Subquery { return withPlan(s, place(s.Plan)) })
		}
		def := place(once[ref.ID])
		items := expr.PassThrough(def.Output())
		for i := range items {
			items[i].Column = ref.Columns[i]
		}
		return &plan.Project{Input: def, Items: items}
	}
	return place(body)
}

// defineRecursive binds a definition that may refer to itself.
func (e *env) defineRecursive(t *commonTable, def ast.CommonTable) {
	t.open = true
	rel := e.recursiveBody(t, def, def.Query)
	t.rel = named(rel, def)
	t.open = false
	t.inline = t.used
}

func (e *env) recursiveBody(t *commonTable, def ast.CommonTable, q ast.Query) *relation {
	if with, ok := q.(*ast.With); ok {
		return e.within(with, func(inner *env) *relation { return inner.recursiveBody(t, def, with.Body) })
	}
	union, ok := q.(*ast.SetOp)
	if !ok || union.Kind != ast.Union || union.ByName {
		return e.query(q)
	}
	last := len(union.Inputs) - 1
	var inputs []*relation
	for _, input := range union.Inputs[:last] {
		inputs = append(inputs, e.query(input))
	}
	anchor := inputs[0]
	if last > 1 {
		anchor = e.combine(union, inputs)
	}
	if union.WideRecursion {
		anchor = e.withWideIntegers(anchor, union.Pos)
	}
	t.rel = named(anchor, def)
	step := e.query(union.Inputs[last])
	pos := union.Inputs[last].Position()
	if !t.used {
		return e.combine(union, append(inputs, step))
	}
	if !union.All {
		fail(union.Pos, "UNION_NOT_SUPPORTED_IN_RECURSIVE_CTE", "a recursive definition needs UNION ALL")
	}
	e.checkRecursion(step.node, t, true, pos)
	for i, common := range e.widenTypes(union, anchor.types(), step, last) {
		first := anchor.attrs[i].column.T
		if rounds := union.WideRecursion && first.Kind == types.KindDecimal && common.Kind == first.Kind; !rounds && !common.Equal(first) {
			panic(sqlerr.New("CANNOT_MERGE_INCOMPATIBLE_DATA_TYPE", "column %d of %s starts as %s, and becomes %s", i+1, t.name, first.SQL(), common.SQL()).
				At(pos).WithHint("Cast it in the first input of UNION ALL."))
		}
	}
	node := &plan.Recursive{ID: t.id, Name: t.name, Anchor: t.rel.node, Step: e.converted(step, anchor.types(), pos), Columns: t.rel.newColumns(), MaxLevel: def.MaxRecursion}
	return relationOf(node, nil)
}

// checkRecursion refuses a reference to t from where one round's rows cannot stand for all of them.
func (e *env) checkRecursion(n plan.Node, t *commonTable, allowed bool, pos sqlerr.Pos) {
	for _, subquery := range plan.Subqueries(n) {
		e.checkRecursion(subquery.Plan, t, allowed, pos)
	}
	switch n := n.(type) {
	case *plan.Ref:
		if n.ID == t.id && !allowed {
			fail(pos, "INVALID_RECURSIVE_REFERENCE.PLACE", "%s cannot refer to itself under an aggregate, a window or a sort, or on the optional side of a join", t.name)
		}
	case *plan.Join:
		e.checkRecursion(n.Left, t, allowed && n.Kind != plan.RightOuter && n.Kind != plan.FullOuter, pos)
		e.checkRecursion(n.Right, t, allowed && (n.Kind == plan.Inner || n.Kind == plan.RightOuter), pos)
		return
	case *plan.Aggregate:
		allowed = allowed && e.distincts[n]
	case *plan.Window, *plan.Sort:
		allowed = false
	}
	for _, input := range plan.Inputs(n) {
		e.checkRecursion(input, t, allowed, pos)
	}
}
