package optimizer

import (
	"slices"

	"github.com/gosql/gosql/catalyst/expr"
	"github.com/gosql/gosql/catalyst/plan"
	"github.com/gosql/gosql/columnar/types"
)

// pruneFields narrows the types of scanned columns to the struct fields that the plan uses. It
// follows a value through field access, projections and explode; any other use needs all of it.
var pruneFields = rule{"PruneFields", func(_ *optimizer, root plan.Node) plan.Node {
	readsStruct := func(n plan.Node) bool {
		return is[*plan.Scan](n) && slices.ContainsFunc(n.Output(), func(c *expr.Column) bool { return c.T.Contains(types.KindStruct) })
	}
	if !anyNode(root, readsStruct) {
		return root
	}
	p := fieldPruner{used: map[expr.ID]*usage{}, retyped: map[expr.ID]*expr.Column{}}
	p.useOutput(root)
	plan.Walk(root, p.noteUses)
	return p.rewrite(root)
}}

// A usage says which parts of a value are used. An array has its elements' usage as part 0.
type usage struct {
	whole bool
	parts map[int]*usage
}

func (u *usage) part(i int) *usage {
	if u.parts == nil {
		u.parts = map[int]*usage{}
	}
	if u.parts[i] == nil {
		u.parts[i] = &usage{}
	}
	return u.parts[i]
}

func (u *usage) add(other *usage) {
	u.whole = u.whole || other.whole
	for i, part := range other.parts {
		u.part(i).add(part)
	}
}

// narrow returns t less the fields that are not used.
func (u *usage) narrow(t *types.Type) *types.Type {
	switch {
	case u.whole:
		return t
	case t.Kind == types.KindArray:
		return types.Array(u.part(0).narrow(t.Elem))
	case t.Kind != types.KindStruct || len(t.Fields) == 0 || repeatsName(t):
		return t
	}
	if len(u.parts) == 0 {
		u.part(0) // a field must be read to tell whether the struct is NULL
	}
	var fields []types.Field
	for i, field := range t.Fields {
		if part := u.parts[i]; part != nil {
			fields = append(fields, types.Field{Name: field.Name, Type: part.narrow(field.Type)})
		}
	}
	return types.Struct(fields...)
}

func repeatsName(t *types.Type) bool {
	names := mapSlice(t.Fields, func(field types.Field) string { return field.Name })
	slices.Sort(names)
	return len(slices.Compact(names)) < len(t.Fields)
}

type fieldPruner struct {
	used    map[expr.ID]*usage
	retyped map[expr.ID]*expr.Column
}

// usageOf returns the usage of a column or of a field of one. For any other e it is nil.
func (p fieldPruner) usageOf(e expr.Expr) *usage {
	switch e := e.(type) {
	case *expr.Column:
		if p.used[e.ID] == nil {
			p.used[e.ID] = &usage{}
		}
		return p.used[e.ID]
	case *expr.Field:
		if parent := p.usageOf(e.Arg); parent != nil {
			return parent.part(e.Index)
		}
	}
	return nil
}

// use notes that the parts wanted of e are used.
func (p fieldPruner) use(e expr.Expr, wanted *usage) {
	if u := p.usageOf(e); u != nil {
		u.add(wanted)
		return
	}
	call, ok := e.(*expr.Call)
	testsNull := ok && (call.Name == expr.OpIsNull || call.Name == expr.OpIsNotNull)
	for _, child := range e.Children() {
		p.use(child, &usage{whole: !testsNull})
	}
}

func (p fieldPruner) useOutput(n plan.Node) {
	for _, column := range n.Output() {
		p.usageOf(column).whole = true
	}
}

// noteUses must see a node before its inputs.
func (p fieldPruner) noteUses(n plan.Node) {
	for _, subquery := range plan.Subqueries(n) {
		p.useOutput(subquery.Plan)
	}
	switch n := n.(type) {
	case *plan.Project:
		for _, item := range n.Items {
			p.use(item.Expr, p.usageOf(item.Column))
		}
		return
	case *plan.Generate:
		if explodesArray(n) {
			p.use(n.Generator.Args[0], &usage{parts: map[int]*usage{0: p.usageOf(n.Columns[len(n.Columns)-1])}})
			return
		}
	case *plan.With:
		p.useOutput(n.Def)
	case *plan.Union, *plan.Recursive:
		for _, input := range plan.Inputs(n) {
			p.useOutput(input)
		}
	}
	for _, e := range plan.Expressions(n) {
		p.use(e, &usage{whole: true})
	}
}

// explodesArray reports whether the last column of g is each element of its one argument.
func explodesArray(g *plan.Generate) bool {
	return slices.Contains([]string{"explode", "explode_outer", "posexplode", "posexplode_outer"}, g.Generator.Name) &&
		g.Generator.Args[0].Type().Kind == types.KindArray
}

func (p fieldPruner) rewrite(n plan.Node) plan.Node {
	switch n := plan.MapExpressions(mapChildren(n, p.rewrite), p.rewriteExpr).(type) {
	case *plan.Scan:
		scan := *n
		scan.Columns = mapSlice(n.Columns, func(c *expr.Column) *expr.Column { return p.retype(c, p.usageOf(c).narrow(c.T)) })
		return &scan
	case *plan.Project:
		return &plan.Project{Input: n.Input, Items: mapSlice(n.Items, func(item expr.Named) expr.Named {
			return expr.Named{Column: p.retype(item.Column, item.Expr.Type()), Expr: item.Expr}
		})}
	case *plan.Generate:
		if !explodesArray(n) {
			return n
		}
		last, generator := len(n.Columns)-1, *n.Generator
		columns, fields := slices.Clone(n.Columns), slices.Clone(generator.T.Fields)
		columns[last] = p.retype(columns[last], generator.Args[0].Type().Elem)
		fields[last].Type = columns[last].T
		generator.T = types.Struct(fields...)
		return &plan.Generate{Input: n.Input, Generator: &generator, Columns: columns, Outer: n.Outer}
	default:
		return n
	}
}

func (p fieldPruner) retype(column *expr.Column, t *types.Type) *expr.Column {
	if t.Equal(column.T) {
		return column
	}
	p.retyped[column.ID] = &expr.Column{ID: column.ID, Name: column.Name, T: t}
	return p.retyped[column.ID]
}

func (p fieldPruner) rewriteExpr(e expr.Expr) expr.Expr {
	switch e := e.(type) {
	case *expr.Column:
		if retyped := p.retyped[e.ID]; retyped != nil {
			return retyped
		}
	case *expr.Field:
		before := e.Arg.Type()
		arg := p.rewriteExpr(e.Arg)
		if after := arg.Type(); len(after.Fields) != len(before.Fields) {
			return &expr.Field{Arg: arg, Index: slices.IndexFunc(after.Fields, func(f types.Field) bool { return f.Name == before.Fields[e.Index].Name })}
		}
		return &expr.Field{Arg: arg, Index: e.Index}
	}
	return expr.MapChildren(e, p.rewriteExpr)
}
