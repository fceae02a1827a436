package aggregate

import (
	"cmp"
	"math"
	"slices"
	"unsafe"

	"github.com/gosql/gosql/catalyst/expr"
	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/exec/function"
)

func histograms() []function.Def {
	return []function.Def{{
		Name:     "histogram_numeric",
		Usage:    "histogram_numeric(x, bins)",
		Doc:      "Returns an approximate histogram of at most so many bins, each with its centre x and its height y.",
		Examples: example("histogram_numeric(x, 2)", "1, 3, 20", `[{"x":2,"y":2.0},{"x":20,"y":1.0}]`),
		Bind: func(b *function.Binder) (expr.Expr, error) {
			b.Arity(2, 2)
			t := expectMeasurable(b)
			narrowDecimals(b)
			if bins := requireConstant(b, 1, types.Int).Int; bins < 2 {
				b.Fail("DATATYPE_MISMATCH.VALUE_OUT_OF_RANGE", "there must be at least 2 bins, but there are %d", bins)
			}
			return b.Aggregate(binsType(t)), nil
		},
		Accumulate: func(call *expr.Aggregate) (function.Accumulator, error) {
			return skipNulls(1, &histogrammer{limit: int(constantOf(call, 1).Int)})
		},
	}}
}

func binsType(center *types.Type) *types.Type {
	return types.Array(types.Struct(types.Field{Name: "x", Type: center}, types.Field{Name: "y", Type: types.Double}))
}

type bin struct{ center, height float64 }

func compareBins(a, b bin) int {
	return cmp.Compare(a.center, b.center)
}

// A histogram is Ben-Haim and Tom-Tov's: whenever there is a bin too many, the closest two become one.
type histogram struct {
	bins []bin
	// random is the state of java.util.Random, with which Spark chooses among pairs that are equally close.
	random uint64
}

const (
	randomMultiplier = 0x5deece66d
	histogramSeed    = 31183 ^ randomMultiplier
)

func (h *histogram) randomBits(n int) uint64 {
	h.random = (h.random*randomMultiplier + 11) & (1<<48 - 1)
	return h.random >> (48 - n)
}

func (h *histogram) add(x float64) {
	if at, found := slices.BinarySearchFunc(h.bins, bin{center: x}, compareBins); found {
		h.bins[at].height++
	} else {
		h.bins = slices.Insert(h.bins, at, bin{x, 1})
	}
}

func (h *histogram) trim(limit int) {
	for len(h.bins) > limit {
		closest := 0
		smallest := math.Inf(1)
		ties := 0.0
		for i := range len(h.bins) - 1 {
			switch gap := h.bins[i+1].center - h.bins[i].center; {
			case gap < smallest:
				closest, smallest, ties = i, gap, 1
			case gap == smallest:
				ties++
				if float64(h.randomBits(26)<<27|h.randomBits(27))/(1<<53) <= 1/ties {
					closest = i
				}
			}
		}
		a, b := h.bins[closest], h.bins[closest+1]
		height := a.height + b.height
		h.bins[closest] = bin{float64(a.center*(a.height/height)) + float64(b.center/height*b.height), height}
		h.bins = slices.Delete(h.bins, closest+1, closest+2)
	}
}

type histogrammer struct {
	limit  int
	groups []histogram
	// capacity is the number of bins that there is memory for.
	capacity int
	keys     []int64
}

func (m *histogrammer) Resize(groups int) {
	if groups == 0 {
		m.groups, m.capacity = nil, 0
	}
	for len(m.groups) < groups {
		m.groups = append(m.groups, histogram{random: histogramSeed})
	}
}

func (m *histogrammer) Update(groups function.Groups, args []*columnar.Vector) error {
	m.keys = appendOrdered(m.keys[:0], args[0])
	for i, g := range groups.IDs {
		h := &m.groups[g]
		m.capacity -= cap(h.bins)
		h.add(orderedToFloat(args[0].Type, m.keys[i]))
		h.trim(m.limit)
		m.capacity += cap(h.bins)
	}
	return nil
}

func (m *histogrammer) StateTypes() []*types.Type {
	return []*types.Type{binsType(types.Double)}
}

func (m *histogrammer) State(from int, out []*columnar.Vector) error {
	return m.Result(from, out[0])
}

func (m *histogrammer) Merge(groups function.Groups, state []*columnar.Vector) error {
	fields := state[0].Children[0].Children
	centers := columnar.Values[float64](fields[0])
	heights := columnar.Values[float64](fields[1])
	for i, g := range groups.IDs {
		h := &m.groups[g]
		span := state[0].Span(i)
		m.capacity -= cap(h.bins)
		for row := span.Start(); row < span.End(); row++ {
			h.bins = append(h.bins, bin{centers[row], heights[row]})
		}
		slices.SortStableFunc(h.bins, compareBins)
		h.trim(m.limit)
		m.capacity += cap(h.bins)
	}
	return nil
}

func (m *histogrammer) Result(from int, out *columnar.Vector) error {
	elements := out.Children[0]
	for i, h := range m.groups[from : from+out.Len()] {
		first := elements.Grow(len(h.bins))
		for k, b := range h.bins {
			setFloat(elements.Children[0], first+k, b.center)
			setFloat(elements.Children[1], first+k, b.height)
		}
		out.SetList(i, first)
		if len(h.bins) == 0 {
			out.SetNull(i)
		}
	}
	return nil
}

func (m *histogrammer) Size() int64 {
	return sizeOf(m.groups) + int64(m.capacity)*int64(unsafe.Sizeof(bin{}))
}
