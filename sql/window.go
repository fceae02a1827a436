package sql

import (
	"math"
	"slices"

	"github.com/gosql/gosql/catalyst/ast"
)

// The ends of a window's frame. Any other number is an offset, negative for preceding rows.
const (
	UnboundedPreceding int64 = math.MinInt64
	CurrentRow         int64 = 0
	UnboundedFollowing int64 = math.MaxInt64
)

// A Window says which rows a function sees, for [Column.Over]. It is immutable. The zero Window is
// all rows. With an order and no frame, a row sees those up to it, and those that tie with it.
type Window struct {
	partition, order []Column
	framed, byRange  bool
	start, end       int64
}

// PartitionBy returns a window of the rows that agree in the given columns.
func PartitionBy(columns ...any) Window {
	return Window{}.PartitionBy(columns...)
}

// OrderBy returns a window of all rows, in the given order.
func OrderBy(columns ...any) Window {
	return Window{}.OrderBy(columns...)
}

// PartitionBy returns w with other partition columns.
func (w Window) PartitionBy(columns ...any) Window {
	w.partition = columnsOf(columns)
	return w
}

// OrderBy returns w with another order.
func (w Window) OrderBy(columns ...any) Window {
	w.order = columnsOf(columns)
	return w
}

// RowsBetween returns w with a frame that counts rows from the current one. Both ends are in it.
func (w Window) RowsBetween(start, end int64) Window {
	w.framed = true
	w.byRange = false
	w.start = start
	w.end = end
	return w
}

// RangeBetween returns w with a frame that measures the sort key from the current row's.
func (w Window) RangeBetween(start, end int64) Window {
	w.framed = true
	w.byRange = true
	w.start = start
	w.end = end
	return w
}

func (w Window) build(b *builder, at ast.At) *ast.Window {
	window := &ast.Window{At: at, PartitionBy: b.exprs(w.partition), OrderBy: b.sortItems(w.order)}
	if w.framed {
		window.Frame = &ast.Frame{Range: w.byRange, Start: bound(w.start, at), End: bound(w.end, at)}
	}
	return window
}

func bound(offset int64, at ast.At) ast.Bound {
	if i := slices.Index([]int64{UnboundedPreceding, CurrentRow, UnboundedFollowing}, offset); i >= 0 {
		return ast.Bound{Kind: []ast.BoundKind{ast.UnboundedPreceding, ast.CurrentRow, ast.UnboundedFollowing}[i]}
	}
	if offset < 0 {
		return ast.Bound{Kind: ast.Preceding, Offset: ast.IntLiteral(at, -offset)}
	}
	return ast.Bound{Kind: ast.Following, Offset: ast.IntLiteral(at, offset)}
}
