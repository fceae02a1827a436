package expr

import (
	"slices"

	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/internal/sqlerr"
)

// A SortKey is one key of an order.
type SortKey struct {
	Expr       Expr
	Descending bool
	NullsFirst bool
}

// SortExprs returns the expression of each key.
func SortExprs(keys []SortKey) []Expr {
	list := make([]Expr, len(keys))
	for i, key := range keys {
		list[i] = key.Expr
	}
	return list
}

// WithSortExprs returns a copy of keys with other expressions.
func WithSortExprs(keys []SortKey, list []Expr) []SortKey {
	keys = slices.Clone(keys)
	for i := range keys {
		keys[i].Expr = list[i]
	}
	return keys
}

// An Aggregate is a call of an aggregate function, or of a function that only works over a window.
// In a finished plan it is the whole expression of an aggregate's item, or the function of a [Window].
// count(*) is "count" with no argument.
type Aggregate struct {
	Name     string
	Args     []Expr
	T        *types.Type
	Distinct bool
	// Filter, if set, picks the rows that count.
	Filter Expr
	// Order is the WITHIN GROUP order of a function that takes its rows in order.
	Order       []SortKey
	IgnoreNulls bool
	Settings
	Pos sqlerr.Pos
}

// Type implements [Expr].
func (a *Aggregate) Type() *types.Type { return a.T }

// Operands returns what the function is given for each row: the arguments, and then the order.
func (a *Aggregate) Operands() []Expr {
	return slices.Concat(a.Args, SortExprs(a.Order))
}

// Children implements [Expr]: the operands, and then any filter.
func (a *Aggregate) Children() []Expr {
	children := a.Operands()
	if a.Filter != nil {
		children = append(children, a.Filter)
	}
	return children
}

// WithChildren implements [Expr].
func (a *Aggregate) WithChildren(children []Expr) Expr {
	changed := *a
	changed.Args = slices.Clip(children[:len(a.Args)])
	changed.Order = WithSortExprs(a.Order, children[len(a.Args):])
	if a.Filter != nil {
		changed.Filter = children[len(children)-1]
	}
	return &changed
}

// A BoundKind says where one end of a window frame lies.
type BoundKind uint8

// The kinds of frame bound, from the first row to the last.
const (
	UnboundedPreceding BoundKind = iota
	Preceding
	CurrentRow
	Following
	UnboundedFollowing
)

// A Bound is one end of a window frame.
type Bound struct {
	Kind BoundKind
	// Rows is the distance of a Preceding or Following bound in a ROWS frame. It may be negative.
	Rows int64
	// Value is set for such a bound in a RANGE frame. It gives, for the current row, the value of the
	// sort key at which the bound lies, such as key - 5, in the key's type.
	Value Expr
}

// A Frame is the rows, around the current one, that a window function sees.
type Frame struct {
	// Range makes bounds count by the sort key, with peers together, and not by rows.
	Range      bool
	Start, End Bound
}

// A Window is a function over a frame. In a finished plan it is the whole expression of an item of a window node.
type Window struct {
	Func      *Aggregate
	Partition []Expr
	Order     []SortKey
	Frame     Frame
}

// Type implements [Expr].
func (w *Window) Type() *types.Type { return w.Func.T }

// Children implements [Expr]. The function is not a child, so that a walk does not take it for a
// grouped aggregate: its operands come first, then the partition keys, the order and the bounds.
func (w *Window) Children() []Expr {
	children := slices.Concat(w.Func.Children(), w.Partition, SortExprs(w.Order))
	for _, bound := range []Bound{w.Frame.Start, w.Frame.End} {
		if bound.Value != nil {
			children = append(children, bound.Value)
		}
	}
	return children
}

// WithChildren implements [Expr].
func (w *Window) WithChildren(children []Expr) Expr {
	take := func(n int) []Expr {
		taken := children[:n:n]
		children = children[n:]
		return taken
	}
	changed := *w
	changed.Func = w.Func.WithChildren(take(len(w.Func.Children()))).(*Aggregate)
	changed.Partition = take(len(w.Partition))
	changed.Order = WithSortExprs(w.Order, take(len(w.Order)))
	for _, bound := range []*Bound{&changed.Frame.Start, &changed.Frame.End} {
		if bound.Value != nil {
			bound.Value = take(1)[0]
		}
	}
	return &changed
}
