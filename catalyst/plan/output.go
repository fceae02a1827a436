package plan

import (
	"slices"

	"github.com/gosql/gosql/catalyst/expr"
	"github.com/gosql/gosql/columnar/types"
)

// Schema returns the names and types of a node's columns.
func Schema(n Node) types.Schema {
	columns := n.Output()
	schema := make(types.Schema, len(columns))
	for i, column := range columns {
		schema[i] = types.Field{Name: column.Name, Type: column.T}
	}
	return schema
}

// YieldsRight reports whether a join of this kind has the right input's columns in its output.
func (k JoinKind) YieldsRight() bool {
	return k != Semi && k != Anti && k != Mark
}

// Output implements [Node].
func (j *Join) Output() []*expr.Column {
	switch j.Kind {
	case Semi, Anti:
		return j.Left.Output()
	case Mark:
		return append(slices.Clip(j.Left.Output()), j.Mark)
	default:
		return slices.Concat(j.Left.Output(), j.Right.Output())
	}
}

// Output implements [Node].
func (s *Scan) Output() []*expr.Column { return s.Columns }

// Output implements [Node].
func (v *Values) Output() []*expr.Column { return v.Columns }

// Output implements [Node].
func (r *Range) Output() []*expr.Column { return []*expr.Column{r.Column} }

// Output implements [Node].
func (p *Project) Output() []*expr.Column { return expr.Defined(p.Items) }

// Output implements [Node].
func (f *Filter) Output() []*expr.Column { return f.Input.Output() }

// Output implements [Node].
func (a *Aggregate) Output() []*expr.Column { return expr.Defined(slices.Concat(a.Keys, a.Aggregates)) }

// Output implements [Node].
func (e *Expand) Output() []*expr.Column { return e.Columns }

// Output implements [Node].
func (w *Window) Output() []*expr.Column {
	return slices.Concat(w.Input.Output(), expr.Defined(w.Items))
}

// Output implements [Node].
func (g *Generate) Output() []*expr.Column { return slices.Concat(g.Input.Output(), g.Columns) }

// Output implements [Node].
func (s *Sort) Output() []*expr.Column { return s.Input.Output() }

// Output implements [Node].
func (l *Limit) Output() []*expr.Column { return l.Input.Output() }

// Output implements [Node].
func (u *Union) Output() []*expr.Column { return u.Columns }

// Output implements [Node].
func (s *SetOp) Output() []*expr.Column { return s.Columns }

// Output implements [Node].
func (s *Sample) Output() []*expr.Column { return s.Input.Output() }

// Output implements [Node].
func (r *Repartition) Output() []*expr.Column { return r.Input.Output() }

// Output implements [Node].
func (w *With) Output() []*expr.Column { return w.Body.Output() }

// Output implements [Node].
func (r *Ref) Output() []*expr.Column { return r.Columns }

// Output implements [Node].
func (r *Recursive) Output() []*expr.Column { return r.Columns }
