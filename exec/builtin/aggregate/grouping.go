package aggregate

import (
	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/internal/memory"
	"github.com/gosql/gosql/internal/simd"
)

// A grouping says where the rows of each group are, once rows are in the order of their groups.
type grouping struct {
	// starts has the first row of each group, and then the number of rows.
	starts []int32
	next   []int32
}

// labels says which group each of some rows is in.
type labels struct {
	ids []int32
	// lengths has the number of rows that each id stands for, or is nil if that is always one.
	lengths []int32
}

// measure sets the grouping for the rows of all the parts.
func (g *grouping) measure(groups int, parts ...labels) {
	starts := memory.ExtendZeroed(g.starts[:0], groups+1)
	for _, part := range parts {
		for i, id := range part.ids {
			if part.lengths == nil {
				starts[id+1]++
			} else {
				starts[id+1] += part.lengths[i]
			}
		}
	}
	for i := range groups {
		starts[i+1] += starts[i]
	}
	g.starts = starts
}

func (g *grouping) rows(group int) (from, to int) {
	return int(g.starts[group]), int(g.starts[group+1])
}

// scatter fills out with the values of each part, in the order of their groups and otherwise as they came.
func scatter[T any](g *grouping, out []T, parts []labels, valuesOf func(part int) []T) {
	next := append(g.next[:0], g.starts...)
	for p, part := range parts {
		values := valuesOf(p)
		if part.lengths == nil {
			for i, id := range part.ids {
				out[next[id]] = values[i]
				next[id]++
			}
			continue
		}
		for i, id := range part.ids {
			next[id] += int32(copy(out[next[id]:], values[:part.lengths[i]]))
			values = values[part.lengths[i]:]
		}
	}
	g.next = next
}

// order returns the rows of the parts, numbered end to end, in the order of their groups.
func (g *grouping) order(parts ...labels) []int32 {
	total := int(g.starts[len(g.starts)-1])
	order := memory.Make[int32](total)
	rest := simd.Iota(memory.Make[int32](total), total)
	scatter(g, order, parts, func(part int) []int32 {
		rows := rest
		rest = rest[parts[part].rows():]
		return rows
	})
	return order
}

func (l labels) rows() int {
	if l.lengths == nil {
		return len(l.ids)
	}
	return int(simd.Sum(l.lengths))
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

// runs returns the labels of the rows that are in order.
func (g *grouping) runs() labels {
	groups := len(g.starts) - 1
	runs := labels{ids: simd.Iota(nil, groups), lengths: make([]int32, groups)}
	for i := range groups {
		runs.lengths[i] = g.starts[i+1] - g.starts[i]
	}
	return runs
}
