package analyzer

import (
	"slices"

	"github.com/gosql/gosql/catalyst/ast"
	"github.com/gosql/gosql/catalyst/expr"
	"github.com/gosql/gosql/catalyst/plan"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/internal/sqlerr"
)

var setOpNames = [...]string{ast.Union: "UNION", ast.Intersect: "INTERSECT", ast.Except: "EXCEPT"}

func (e *env) setOp(q *ast.SetOp) *relation {
	inputs := make([]*relation, len(q.Inputs))
	for i, input := range q.Inputs {
		inputs[i] = e.query(input)
	}
	return e.combine(q, inputs)
}

// combine applies the operator of q to inputs.
func (e *env) combine(q *ast.SetOp, inputs []*relation) *relation {
	if q.ByName {
		inputs = e.alignByName(q, inputs)
	}
	if q.Converter != "" {
		inputs = e.applyConverter(q, inputs)
	}
	if q.Kind == ast.Union {
		return e.union(q, inputs)
	}
	left := inputs[0]
	for i, right := range inputs[1:] {
		common := e.widenTypes(q, left.types(), right, i+1)
		requireComparable(common, q.Pos)
		op := &plan.SetOp{Left: e.converted(left, common, q.Pos), Right: e.converted(right, common, q.Pos), Except: q.Kind == ast.Except, All: q.All}
		op.Columns = newColumnsLike(op.Left)
		left = combined(op, left, right)
	}
	return left
}

func (e *env) union(q *ast.SetOp, inputs []*relation) *relation {
	common := inputs[0].types()
	for i, input := range inputs[1:] {
		common = e.widenTypes(q, common, input, i+1)
	}
	union := &plan.Union{}
	for _, input := range inputs {
		union.Inputs = append(union.Inputs, e.converted(input, common, q.Pos))
	}
	union.Columns = newColumnsLike(union.Inputs[0])
	rel := combined(union, inputs...)
	if !q.All {
		return e.distinct(rel, q.Pos)
	}
	return rel
}

// combined returns the relation of a set operation, whose names are those of its first input.
func combined(node plan.Node, inputs ...*relation) *relation {
	rel := inputs[0].withColumns(node, node.Output())
	for i := range rel.attrs {
		rel.attrs[i].repeat = rel.attrs[i].repeat && !slices.ContainsFunc(inputs, func(r *relation) bool { return !r.attrs[i].repeat })
	}
	return rel
}

func newColumnsLike(n plan.Node) []*expr.Column {
	return relationOf(n, nil).newColumns()
}

// widenTypes returns the types that hold both known and the columns of input, which is q.Inputs[at].
func (e *env) widenTypes(q *ast.SetOp, known []*types.Type, input *relation, at int) []*types.Type {
	pos := q.Inputs[at].Position()
	requireWidth(q, len(known), input, pos)
	for i, attr := range input.attrs {
		common, ok := e.rules.Common(known[i], attr.column.T)
		if !ok && sameShape(known[i], attr.column.T) {
			continue
		}
		if !ok {
			fail(pos, "INCOMPATIBLE_COLUMN_TYPE", "column %d of this input of %s is %s, but was %s before it", i+1, setOpNames[q.Kind], attr.column.T.SQL(), known[i].SQL())
		}
		known[i] = common
	}
	return known
}

// sameShape reports whether a and b differ at most in the names of fields.
func sameShape(a, b *types.Type) bool {
	return a.Equal(b) || a.IsNested() && a.Kind == b.Kind && slices.EqualFunc(a.Children(), b.Children(), sameShape)
}

func requireWidth(q *ast.SetOp, width int, input *relation, pos sqlerr.Pos) {
	if len(input.attrs) != width {
		fail(pos, "NUM_COLUMNS_MISMATCH", "this input of %s has %d columns, but the first has %d", setOpNames[q.Kind], len(input.attrs), width)
	}
}

// alignByName puts the columns of all inputs in one order.
func (e *env) alignByName(q *ast.SetOp, inputs []*relation) []*relation {
	var names []string
	seen := map[string]bool{}
	for i, input := range inputs {
		pos := q.Inputs[i].Position()
		if name, repeated := e.repeatedName(input.names()); repeated {
			fail(pos, "COLUMN_ALREADY_EXISTS", "columns cannot be matched by name, because two are named %s", name)
		}
		if !q.AllowMissing {
			requireWidth(q, len(inputs[0].attrs), input, pos)
		}
		for _, attr := range input.attrs {
			if !seen[e.fold(attr.name)] {
				names = append(names, attr.name)
				seen[e.fold(attr.name)] = true
			}
		}
	}
	aligned := make([]*relation, len(inputs))
	for i, input := range inputs {
		var items []expr.Named
		for k, name := range names {
			var value expr.Expr = expr.Null(types.Null)
			if at := e.named(input, name); at != nil {
				value = input.attrs[at[0]].column
			} else if !q.AllowMissing {
				fail(q.Inputs[i].Position(), "UNRESOLVED_COLUMN_AMONG_FIELD_NAMES", "this input has no column named %s", name)
			}
			if i > 0 {
				value = e.reordered(value, aligned[0].attrs[k].column.T, q.Pos)
			}
			items = append(items, expr.Name(name, value))
		}
		aligned[i] = relationOf(&plan.Project{Input: input.node, Items: items}, nil)
	}
	return aligned
}
