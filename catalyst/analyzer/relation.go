package analyzer

import (
	"slices"
	"strings"

	"github.com/gosql/gosql/catalyst/ast"
	"github.com/gosql/gosql/catalyst/expr"
	"github.com/gosql/gosql/catalyst/plan"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/internal/sqlerr"
)

// An attribute is a name by which a column is known.
type attribute struct {
	name      string
	qualifier ast.Name
	column    *expr.Column
	// repeat marks the second a of SELECT a, a, which does not make the name ambiguous.
	repeat bool
	// unstarred marks a column that * leaves out, as it does that of a time window.
	unstarred bool
}

// A relation is a bound query. It is never changed once made.
type relation struct {
	// node yields the columns of all attributes, in any order, and may yield others.
	node  plan.Node
	attrs []attribute
	// hidden are reached only by a qualified name, as the right key of a USING join is.
	hidden []attribute
	// block is the SELECT that made the relation, as long as ORDER BY can still see its input.
	block *block
}

// unit returns the relation of one row and no columns.
func unit() *relation {
	return &relation{node: &plan.Values{Rows: [][]expr.Expr{{}}}}
}

// relationOf returns the relation that knows the columns of node by their own names.
func relationOf(node plan.Node, qualifier ast.Name) *relation {
	return &relation{node: node, attrs: attributesOf(node.Output(), qualifier)}
}

func attributesOf(columns []*expr.Column, qualifier ast.Name) []attribute {
	attrs := make([]attribute, len(columns))
	for i, column := range columns {
		attrs[i] = attribute{name: column.Name, qualifier: qualifier, column: column}
	}
	return attrs
}

// over returns r with another plan that yields the same columns.
func (r *relation) over(node plan.Node) *relation {
	changed := *r
	changed.node = node
	return &changed
}

// withColumns returns a relation with the names of r, for the given columns of node.
func (r *relation) withColumns(node plan.Node, columns []*expr.Column) *relation {
	attrs := slices.Clone(r.attrs)
	for i := range attrs {
		attrs[i].column = columns[i]
	}
	return &relation{node: node, attrs: attrs}
}

// newColumns returns a new column for each attribute.
func (r *relation) newColumns() []*expr.Column {
	columns := make([]*expr.Column, len(r.attrs))
	for i, attr := range r.attrs {
		columns[i] = expr.NewColumn(attr.name, attr.column.T)
	}
	return columns
}

func (r *relation) types() []*types.Type {
	list := make([]*types.Type, len(r.attrs))
	for i, attr := range r.attrs {
		list[i] = attr.column.T
	}
	return list
}

// exact returns a plan that yields just the attributes, in order and under their names.
func (r *relation) exact() plan.Node {
	items := make([]expr.Named, len(r.attrs))
	seen := make(expr.Set, len(r.attrs))
	for i, attr := range r.attrs {
		items[i] = expr.Named{Column: attr.column, Expr: attr.column}
		if seen.Has(attr.column) || attr.name != attr.column.Name {
			items[i] = expr.Name(attr.name, attr.column)
		}
		seen[attr.column.ID] = attr.column
	}
	return project(r.node, items)
}

// separated returns r over its exact plan, in which each attribute has a column of its own.
func (r *relation) separated() *relation {
	node := r.exact()
	return r.withColumns(node, node.Output())
}

// converted is like exact, and casts the columns to the given types.
func (s *statement) converted(r *relation, to []*types.Type, pos sqlerr.Pos) plan.Node {
	node := r.exact()
	items := expr.PassThrough(node.Output())
	for i, item := range items {
		if cast := s.rules.Cast(item.Column, to[i], pos); cast != expr.Expr(item.Column) {
			items[i] = expr.Name(item.Column.Name, cast)
		}
	}
	return project(node, items)
}

// project returns the projection of input, or input itself if that changes nothing.
func project(input plan.Node, items []expr.Named) plan.Node {
	if slices.Equal(expr.Defined(items), input.Output()) {
		return input
	}
	return &plan.Project{Input: input, Items: items}
}

// fold returns the form of a name under which it is compared.
func (s *statement) fold(name string) string {
	if s.Session.CaseSensitive {
		return name
	}
	return strings.ToLower(name)
}

func (s *statement) sameName(a, b string) bool {
	return a == b || !s.Session.CaseSensitive && strings.EqualFold(a, b)
}

// qualifies reports whether written, such as t or db.t, names the table with the given full name.
func (s *statement) qualifies(written, full ast.Name) bool {
	return len(written) <= len(full) && slices.EqualFunc(written, full[len(full)-len(written):], s.sameName)
}

// indexedWidth is the number of attributes from which a lookup by name uses a map.
const indexedWidth = 64

// named returns the positions of the attributes that have the given name.
func (s *statement) named(r *relation, name string) []int {
	if len(r.attrs) < indexedWidth {
		var positions []int
		for i := range r.attrs {
			if s.sameName(r.attrs[i].name, name) {
				positions = append(positions, i)
			}
		}
		return positions
	}
	index := s.indexes[r]
	if index == nil {
		index = make(map[string][]int, len(r.attrs))
		for i, attr := range r.attrs {
			key := s.fold(attr.name)
			index[key] = append(index[key], i)
		}
		s.indexes[r] = index
	}
	return index[s.fold(name)]
}

// A match is the attributes that a dotted name may mean.
type match struct {
	attrs []attribute
	// at is the position of the attribute's own name. Qualifiers come before it, and fields after.
	at int
}

func (m match) unique() bool {
	return len(m.attrs) == 1
}

// find looks up a dotted name, taking as many of its parts for a qualifier as it can.
func (s *statement) find(r *relation, name ast.Name) match {
	for at := len(name) - 1; at >= 0; at-- {
		var found []attribute
		consider := func(attr attribute) {
			known := slices.ContainsFunc(found, func(other attribute) bool {
				return attr.repeat || other.column.ID == attr.column.ID
			})
			if !known && s.qualifies(name[:at], attr.qualifier) {
				found = append(found, attr)
			}
		}
		for _, i := range s.named(r, name[at]) {
			consider(r.attrs[i])
		}
		for _, attr := range r.hidden {
			if at > 0 && s.sameName(attr.name, name[at]) {
				consider(attr)
			}
		}
		if found != nil {
			return match{attrs: found, at: at}
		}
	}
	return match{}
}

// String returns the attribute as a query could name it.
func (a attribute) String() string {
	if len(a.qualifier) == 0 {
		return types.QuoteIfNeeded(a.name)
	}
	return quoted(ast.Name{a.qualifier.Last(), a.name})
}

func quoted(name ast.Name) string {
	parts := make([]string, len(name))
	for i, part := range name {
		parts[i] = types.QuoteIfNeeded(part)
	}
	return strings.Join(parts, ".")
}

// copied returns a copy of r in which every column is new, and the new column for each old one.
func (s *statement) copied(r *relation, pos sqlerr.Pos) (*relation, map[expr.ID]*expr.Column) {
	plan.Walk(r.node, func(plan.Node) { s.grow(pos) })
	s.hasSubqueries = true
	node := plan.Copy(r.node)
	columns := map[expr.ID]*expr.Column{}
	old := r.node.Output()
	for i, column := range node.Output() {
		columns[old[i].ID] = column
	}
	renamed := func(attrs []attribute) []attribute {
		attrs = slices.Clone(attrs)
		for i := range attrs {
			attrs[i].column = columns[attrs[i].column.ID]
		}
		return attrs
	}
	return &relation{node: node, attrs: renamed(r.attrs), hidden: renamed(r.hidden)}, columns
}

// edited returns a copy of x that change has been applied to.
func edited[T any](x *T, change func(*T)) *T {
	changed := *x
	change(&changed)
	return &changed
}
