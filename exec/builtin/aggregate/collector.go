package aggregate

import (
	"slices"

	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/exec/function"
	"github.com/gosql/gosql/internal/memory"
	"github.com/gosql/gosql/internal/simd"
)

// A grouping says where the rows of each group are, once rows are in the order of their groups.
type grouping struct {
	// starts has the first row of each group, and then the number of rows.
	starts []int32
	next   []int32
}

// measure sets the grouping from the group of each row.
func (g *grouping) measure(ids []int32, groups int) {
	starts := memory.ExtendZeroed(g.starts[:0], groups+1)
	for _, id := range ids {
		starts[id+1]++
	}
	for i := range groups {
		starts[i+1] += starts[i]
	}
	g.starts = starts
}

func (g *grouping) rows(group int) (from, to int) {
	return int(g.starts[group]), int(g.starts[group+1])
}

// scatter returns values in the order of their groups, and otherwise as they came.
func scatter[T any](g *grouping, out, values []T, ids []int32) []T {
	next := append(g.next[:0], g.starts...)
	out = memory.Reuse(out, len(values))
	for i, id := range ids {
		out[next[id]] = values[i]
		next[id]++
	}
	g.next = next
	return out
}

// setLists sets the rows of out to the groups from the given one. The caller gives out the elements.
// If asState is set, an empty list is NULL.
func (g *grouping) setLists(from int, out *columnar.Vector, asState bool) error {
	spans := columnar.Values[columnar.Span](out)
	for i := range spans {
		start, end := g.rows(from + i)
		if err := columnar.CheckLength(int64(end - start)); err != nil {
			return err
		}
		spans[i] = columnar.MakeSpan(start-int(g.starts[from]), end-start)
		if asState && start == end {
			out.SetNull(i)
		}
	}
	return nil
}

// A collector keeps every row. Rows are appended as they come, and put in the order of their groups once,
// when they are needed. Its partial state is an array for each column.
type collector struct {
	*columnar.Batch
	grouping
	groups int
	// ids has the group of each row. It stays empty while there is only one group.
	ids       []int32
	isGrouped bool
}

func newCollector(columns ...*types.Type) collector {
	return collector{Batch: columnar.NewBatch(columns)}
}

func (c *collector) Resize(groups int) {
	if groups == 0 {
		c.Clear()
		c.ids = c.ids[:0]
	}
	if groups > 1 {
		c.ids = memory.ExtendZeroed(c.ids, c.Rows)
	}
	c.groups, c.isGrouped = groups, false
}

// extend notes n more rows, and returns their groups to be filled in, if they are kept at all.
func (c *collector) extend(n int) ([]int32, error) {
	c.Rows += n
	c.isGrouped = false
	if c.groups > 1 {
		c.ids = memory.Extend(c.ids, c.Rows)
	}
	return c.ids[max(len(c.ids)-n, 0):], columnar.CheckLength(int64(c.Rows))
}

func (c *collector) Update(groups function.Groups, args []*columnar.Vector) error {
	for i, column := range c.Columns {
		column.AppendVector(args[i])
	}
	ids, err := c.extend(len(groups.IDs))
	copy(ids, groups.IDs)
	return err
}

func (c *collector) Merge(groups function.Groups, state []*columnar.Vector) error {
	before := c.Columns[0].Len()
	for i, column := range c.Columns {
		appendElements(column, state[i])
	}
	ids, err := c.extend(c.Columns[0].Len() - before)
	if c.groups > 1 {
		spreadGroups(ids, groups.IDs, state[0])
	}
	return err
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
	if c.isGrouped {
		return
	}
	c.isGrouped = true
	if c.groups == 1 {
		c.starts = append(c.starts[:0], 0, int32(c.Rows))
		return
	}
	c.measure(c.ids, c.groups)
	if slices.IsSorted(c.ids) {
		return
	}
	var order []int32
	for i, column := range c.Columns {
		grouped := columnar.NewVector(column.Type, 0)
		switch layout := column.Layout(); {
		case column.Valid == nil && layout == columnar.LayoutInt32:
			grouped.Grow(c.Rows)
			scatter(&c.grouping, columnar.Values[int32](grouped), columnar.Values[int32](column), c.ids)
		case column.Valid == nil && (layout == columnar.LayoutInt64 || layout == columnar.LayoutFloat64):
			grouped.Grow(c.Rows)
			scatter(&c.grouping, columnar.Values[int64](grouped), columnar.Values[int64](column), c.ids)
		default:
			if order == nil {
				order = c.order(c.ids)
			}
			grouped.AppendRows(column, order)
		}
		c.Columns[i] = grouped
	}
	for g := range c.groups {
		from, to := c.rows(g)
		for row := from; row < to; row++ {
			c.ids[row] = int32(g)
		}
	}
}

// order returns the rows in the order of their groups.
func (g *grouping) order(ids []int32) []int32 {
	return scatter(g, nil, simd.Iota(memory.Make[int32](len(ids)), len(ids)), ids)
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
	return c.Batch.Size() + sizeOf(c.ids) + sizeOf(c.starts) + sizeOf(c.next)
}
