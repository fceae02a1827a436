package aggregate

import (
	"bytes"

	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/exec/function"
	"github.com/gosql/gosql/internal/simd"
)

// A contest keeps each group's row with the least or the greatest key. The key, of any type, is the last
// column, and the result is the first.
type contest struct {
	columns   []store
	direction direction
	// margin is the comparison that a row must reach: a later row wins a tie, if it can differ at all.
	margin int
}

func newContest(columns []*types.Type, d direction) *contest {
	c := &contest{direction: d, margin: simd.Bit(len(columns) == 1)}
	for _, t := range columns {
		c.columns = append(c.columns, newStore(t))
	}
	return c
}

func (c *contest) Resize(groups int) {
	for i := range c.columns {
		c.columns[i].resize(groups)
	}
}

func (c *contest) Update(groups function.Groups, args []*columnar.Vector) error {
	keys, best := args[len(args)-1], c.columns[len(args)-1].Vector
	switch layout := max(keys.Layout(), best.Layout()); layout {
	case columnar.LayoutInt32:
		contestNumbers[int32](c, groups.IDs, args)
	case columnar.LayoutInt64:
		contestNumbers[int64](c, groups.IDs, args)
	case columnar.LayoutFloat64:
		contestNumbers[float64](c, groups.IDs, args)
	case columnar.LayoutBytes:
		spans := columnar.Values[columnar.Span](keys)
		bestSpans := columnar.Values[columnar.Span](best)
		for i, g := range groups.IDs {
			if !keys.IsNull(i) && (best.IsNull(int(g)) || c.wins(compareBytes(spans[i].Of(keys.Heap()), bestSpans[g].Of(best.Heap())))) {
				c.take(g, args, i)
			}
		}
	default:
		for i, g := range groups.IDs {
			if !keys.IsNull(i) && (best.IsNull(int(g)) || c.wins(columnar.Compare(keys, i, best, int(g)))) {
				c.take(g, args, i)
			}
		}
	}
	for i := range c.columns {
		c.columns[i].compact()
	}
	return nil
}

// compareBytes spares the call when the first bytes decide.
func compareBytes(a, b []byte) int {
	if len(a) > 0 && len(b) > 0 && a[0] != b[0] {
		return int(a[0]) - int(b[0])
	}
	return bytes.Compare(a, b)
}

func contestNumbers[T int32 | int64 | float64](c *contest, ids []int32, args []*columnar.Vector) {
	keys, best := args[len(args)-1], c.columns[len(args)-1].Vector
	values, bestValues := columnar.Values[T](keys), columnar.Values[T](best)
	for i, g := range ids {
		x, y := values[i], bestValues[g]
		order := simd.Bit(x > y) - simd.Bit(x < y) + simd.Bit(x != x) - simd.Bit(y != y) // NaN is greatest
		if (c.wins(order) || best.IsNull(int(g))) && !keys.IsNull(i) {
			c.take(g, args, i)
		}
	}
}

func (c *contest) wins(order int) bool {
	return order*int(c.direction) >= c.margin
}

func (c *contest) take(g int32, args []*columnar.Vector, row int) {
	for i, arg := range args {
		c.columns[i].SetRow(int(g), arg, row)
	}
}

func (c *contest) StateTypes() []*types.Type {
	list := make([]*types.Type, len(c.columns))
	for i, column := range c.columns {
		list[i] = column.Type
	}
	return list
}

func (c *contest) State(from int, out []*columnar.Vector) error {
	for i := range c.columns {
		c.columns[i].show(from, out[i])
	}
	return nil
}

func (c *contest) Merge(groups function.Groups, state []*columnar.Vector) error {
	return c.Update(groups, state)
}

func (c *contest) Result(from int, out *columnar.Vector) error {
	c.columns[0].show(from, out)
	return nil
}

func (c *contest) Size() (size int64) {
	for _, column := range c.columns {
		size += column.Size()
	}
	return size
}
