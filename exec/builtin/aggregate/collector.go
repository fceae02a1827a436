package aggregate

import (
	"slices"

	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/exec/function"
)

// pieceRows is the size at which a collector starts a new piece. One long run of rows would grow by copying.
const pieceRows = 1 << 15

// A collector keeps every row. Rows wait in pieces as they come, and are put in the order of their groups
// once, when they are needed. Its partial state is an array for each column.
type collector struct {
	// Batch has the rows that are in order, as the grouping says. The first rows of a lone group go straight there.
	*columnar.Batch
	grouping
	groups int

	pieces []*columnar.Batch
	labels []labels
	// waitingRows and waitingBytes are the sums over the pieces.
	waitingRows, waitingBytes int64
}

func newCollector(columns ...*types.Type) collector {
	return collector{Batch: columnar.NewBatch(columns), grouping: grouping{starts: []int32{0}}}
}

func (c *collector) Resize(groups int) {
	c.groups = groups
	if groups == 0 {
		c.Clear()
		c.starts = c.starts[:1]
		c.dropPieces()
	}
}

func (c *collector) dropPieces() {
	c.pieces = nil
	c.labels = nil
	c.waitingRows = 0
	c.waitingBytes = 0
}

// addedToOnlyGroup notes the rows that were appended to the columns.
func (c *collector) addedToOnlyGroup() error {
	c.Rows = c.Columns[0].Len()
	c.starts = append(c.starts[:1], int32(c.Rows))
	return columnar.CheckLength(int64(c.Rows))
}

// addedToPiece notes rows that take so many more bytes.
func (c *collector) addedToPiece(rows int, bytes int64) error {
	c.waitingRows += int64(rows)
	c.waitingBytes += bytes
	return columnar.CheckLength(int64(c.Rows) + c.waitingRows)
}

func (c *collector) Update(groups function.Groups, args []*columnar.Vector) error {
	if c.groups == 1 && len(c.pieces) == 0 {
		for i, column := range c.Columns {
			column.AppendVector(args[i])
		}
		return c.addedToOnlyGroup()
	}
	last := len(c.pieces) - 1
	if last < 0 || c.labels[last].lengths != nil || c.pieces[last].Rows+len(groups.IDs) > pieceRows {
		c.startPiece()
		last++
	}
	piece, ids := c.pieces[last], &c.labels[last].ids
	before := piece.Size() + sizeOf(*ids)
	piece.AppendBatch(&columnar.Batch{Rows: len(groups.IDs), Columns: args[:len(c.Columns)]})
	*ids = append(*ids, groups.IDs...)
	return c.addedToPiece(len(groups.IDs), piece.Size()+sizeOf(*ids)-before)
}

// startPiece adds an empty piece. All but the first are likely to fill, and get their room at once.
func (c *collector) startPiece() {
	piece := c.EmptyLike()
	ids := []int32(nil)
	if len(c.pieces) > 0 {
		previous := c.pieces[len(c.pieces)-1]
		ids = make([]int32, 0, min(2*previous.Rows, pieceRows))
		piece.ReserveLike(previous, cap(ids))
	}
	c.pieces, c.labels = append(c.pieces, piece), append(c.labels, labels{ids: ids})
	c.waitingBytes += piece.Size() + sizeOf(ids)
}

func (c *collector) Merge(groups function.Groups, state []*columnar.Vector) error {
	if c.groups == 1 && len(c.pieces) == 0 && c.Rows < pieceRows {
		for i, column := range c.Columns {
			appendElements(column, state[i])
		}
		return c.addedToOnlyGroup()
	}
	piece := c.EmptyLike()
	runs := labels{ids: slices.Clone(groups.IDs), lengths: make([]int32, len(groups.IDs))}
	for i, span := range columnar.Values[columnar.Span](state[0]) {
		runs.lengths[i] = int32(span.Len())
	}
	piece.Rows = runs.rows()
	for i, column := range piece.Columns {
		column.Reserve(piece.Rows, 0)
		appendElements(column, state[i])
	}
	c.pieces, c.labels = append(c.pieces, piece), append(c.labels, runs)
	return c.addedToPiece(piece.Rows, piece.Size()+sizeOf(runs.ids)+sizeOf(runs.lengths))
}

// appendElements appends the elements of all of lists, none of which is NULL.
func appendElements(to, lists *columnar.Vector) {
	for spans := columnar.Values[columnar.Span](lists); len(spans) > 0; {
		n := 1
		for n < len(spans) && spans[n].Start() == spans[n-1].End() {
			n++
		}
		to.AppendRange(lists.Children[0], spans[0].Start(), spans[n-1].End())
		spans = spans[n:]
	}
}

// spreadGroups sets out to the group of each element of lists.
func spreadGroups(out, ids []int32, lists *columnar.Vector) {
	for i, span := range columnar.Values[columnar.Span](lists) {
		for k := range span.Len() {
			out[k] = ids[i]
		}
		out = out[span.Len():]
	}
}

// group puts the rows in the order of their groups.
func (c *collector) group() {
	if len(c.pieces) == 0 {
		c.starts = extendWith(c.starts, c.groups+1, int32(c.Rows))
		return
	}
	if c.Rows > 0 {
		c.pieces, c.labels = slices.Insert(c.pieces, 0, c.Batch), slices.Insert(c.labels, 0, c.runs())
	}
	c.measure(c.groups, c.labels...)
	if len(c.pieces) == 1 && slices.IsSorted(c.labels[0].ids) {
		c.Batch = c.pieces[0]
	} else {
		grouped := &columnar.Batch{Rows: int(c.starts[c.groups])}
		for i := range c.Columns {
			grouped.Columns = append(grouped.Columns, c.groupedColumn(i, grouped.Rows))
		}
		c.Batch = grouped
	}
	c.dropPieces()
}

// groupedColumn returns one column of all the pieces, in the order of the groups.
func (c *collector) groupedColumn(column, rows int) *columnar.Vector {
	grouped := columnar.NewVector(c.Columns[column].Type, 0)
	plain := !slices.ContainsFunc(c.pieces, func(piece *columnar.Batch) bool {
		v := piece.Columns[column]
		return v.Layout() != grouped.Layout() || v.Valid != nil && v.Valid.Count(v.Len()) < v.Len()
	})
	switch layout := grouped.Layout(); {
	case plain && layout == columnar.LayoutInt32:
		scatterColumn[int32](c, grouped, column, rows)
	case plain && (layout == columnar.LayoutInt64 || layout == columnar.LayoutFloat64):
		scatterColumn[int64](c, grouped, column, rows)
	default:
		all := columnar.NewVector(grouped.Type, 0)
		all.Reserve(rows, 0)
		for _, piece := range c.pieces {
			all.AppendVector(piece.Columns[column])
			piece.Columns[column] = nil // so that there are never three copies
		}
		grouped.AppendRows(all, c.order(c.labels...))
	}
	return grouped
}

func scatterColumn[T int32 | int64](c *collector, grouped *columnar.Vector, column, rows int) {
	grouped.Grow(rows)
	scatter(&c.grouping, columnar.Values[T](grouped), c.labels, func(piece int) []T {
		return columnar.Values[T](c.pieces[piece].Columns[column])
	})
}

func (c *collector) StateTypes() []*types.Type {
	list := make([]*types.Type, len(c.Columns))
	for i, column := range c.Columns {
		list[i] = types.Array(column.Type)
	}
	return list
}

func (c *collector) State(from int, out []*columnar.Vector) error {
	for i, lists := range out {
		if err := c.show(from, i, lists, true); err != nil {
			return err
		}
	}
	return nil
}

func (c *collector) Result(from int, out *columnar.Vector) error {
	return c.show(from, 0, out, false)
}

func (c *collector) show(from, column int, out *columnar.Vector, asState bool) error {
	c.group()
	out.Children[0].Slice(c.Columns[column], int(c.starts[from]), int(c.starts[from+out.Len()]))
	return c.setLists(from, out, asState)
}

func (c *collector) Size() int64 {
	return c.Batch.Size() + c.waitingBytes + sizeOf(c.starts) + sizeOf(c.next)
}
