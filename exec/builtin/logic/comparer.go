package logic

import (
	"bytes"
	"encoding/binary"
	"math"

	"github.com/gosql/gosql/catalyst/expr"
	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/exec/function"
	"github.com/gosql/gosql/internal/memory"
	"github.com/gosql/gosql/internal/simd"
)

// A comparer compares two flat vectors of one type. Every comparison is an equality or a "greater",
// perhaps negated, perhaps with its operands swapped. The flags of rows with a NULL mean nothing.
type comparer struct {
	equality, negate, swap bool
	// widened holds FLOAT operands as doubles.
	widened [2][]float64
}

func comparisonKernel(op string) function.Kernel {
	c := &comparer{
		equality: op == expr.OpEqual || op == expr.OpNotEqual || op == expr.OpNullSafeEqual,
		negate:   op == expr.OpNotEqual || op == expr.OpLessOrEqual || op == expr.OpGreaterOrEqual,
		swap:     op == expr.OpLess || op == expr.OpGreaterOrEqual,
	}
	nullSafe := op == expr.OpNullSafeEqual
	return func(out *columnar.Vector, args []*columnar.Vector) error {
		flags := columnar.Values[bool](out)
		c.run(flags, args[0], args[1])
		if nullSafe {
			matchNulls(flags, args[0], args[1])
		}
		return nil
	}
}

// matchNulls makes the rows with a NULL true if both operands are NULL, and else false.
func matchNulls(out []bool, a, b *columnar.Vector) {
	if a.Valid == nil && b.Valid == nil {
		return
	}
	for i, equal := range out {
		aNull, bNull := a.IsNull(i), b.IsNull(i)
		out[i] = aNull == bNull && (aNull || equal)
	}
}

func (c *comparer) run(out []bool, a, b *columnar.Vector) {
	if len(out) == 0 {
		return
	}
	if c.swap || c.equality && a.Const {
		a, b = b, a
	}
	switch layout := max(a.Layout(), b.Layout()); layout {
	case columnar.LayoutInt32:
		compareIntegers[int32](c, out, a, b, math.MinInt32, math.MaxInt32)
	case columnar.LayoutInt64:
		compareIntegers[int64](c, out, a, b, math.MinInt64, math.MaxInt64)
	case columnar.LayoutFloat32, columnar.LayoutFloat64:
		c.floats(out, a, b)
	case columnar.LayoutBytes:
		c.strings(out, a, b)
	case columnar.LayoutInt128:
		for i := range out {
			out[i] = c.holds(a.Decimal(i).Cmp(b.Decimal(i)))
		}
	default:
		for i := range out {
			out[i] = c.holds(columnar.Compare(a, i, b, i))
		}
	}
}

// holds gives the result for two operands in the given order.
func (c *comparer) holds(order int) bool {
	if c.equality {
		return (order == 0) != c.negate
	}
	return (order > 0) != c.negate
}

func compareIntegers[T simd.Integer](c *comparer, out []bool, a, b *columnar.Vector, least, greatest T) {
	x, y := columnar.Values[T](a), columnar.Values[T](b)
	switch {
	case c.equality && b.Const:
		simd.InRange(out, x, y[0], y[0], c.negate)
	case c.equality:
		simd.Equal(out, x, y, c.negate)
	case b.Const:
		simd.InRange(out, x, least, y[0], !c.negate)
	case a.Const:
		simd.InRange(out, y, x[0], greatest, !c.negate)
	default:
		simd.Greater(out, x, y, c.negate)
	}
}

func (c *comparer) floats(out []bool, a, b *columnar.Vector) {
	x, y := c.doubles(0, a), c.doubles(1, b)
	constant := b.Const && !math.IsNaN(y[0])
	switch {
	case c.equality && constant:
		simd.InRangeFloats(out, x, y[0], y[0], c.negate)
	case c.equality:
		simd.EqualFloats(out, x, y, c.negate)
	case constant:
		simd.InRangeFloats(out, x, math.Inf(-1), y[0], !c.negate)
	case a.Const && x[0] > math.Inf(-1):
		simd.InRangeFloats(out, y, math.Inf(-1), math.Nextafter(x[0], math.Inf(-1)), c.negate)
	default:
		simd.GreaterFloats(out, x, y, c.negate)
	}
}

func (c *comparer) doubles(side int, v *columnar.Vector) []float64 {
	if v.Layout() == columnar.LayoutFloat64 {
		return columnar.Values[float64](v)
	}
	widened := memory.Reuse(c.widened[side], v.Len())
	for i, x := range columnar.Values[float32](v) {
		widened[i] = float64(x)
	}
	c.widened[side] = widened
	return widened
}

func (c *comparer) strings(out []bool, a, b *columnar.Vector) {
	x, y := columnar.Values[columnar.Span](a), columnar.Values[columnar.Span](b)
	xHeap, yHeap := a.Heap(), b.Heap()
	switch {
	case c.equality && b.Const:
		equalText(out, x, xHeap, b.Bytes(0), c.negate)
	case c.equality:
		for i := range out {
			out[i] = bytes.Equal(x[i].Of(xHeap), y[i].Of(yHeap)) != c.negate
		}
	default:
		for i := range out {
			out[i] = (bytes.Compare(x[i].Of(xHeap), y[i].Of(yHeap)) > 0) != c.negate
		}
	}
}

// equalText flags the strings that equal want. It tests the length and the first eight bytes without
// a branch, which settles every row for a short constant, and nearly every row for a long one.
func equalText(out []bool, spans []columnar.Span, heap, want []byte, negate bool) {
	const word = 8
	out = out[:len(spans)]
	if len(want) == 0 {
		for i, span := range spans {
			out[i] = (span.Len() == 0) != negate
		}
		return
	}
	var first [word]byte
	mask := ^uint64(0) >> (8 * (word - copy(first[:], want)))
	prefix := binary.LittleEndian.Uint64(first[:])
	for i, span := range spans {
		start := span.Start()
		if start+word > len(heap) {
			out[i] = bytes.Equal(span.Of(heap), want) != negate
			continue
		}
		equal := (binary.LittleEndian.Uint64(heap[start:start+word])^prefix)&mask|uint64(span.Len()^len(want)) == 0
		if len(want) > word && equal {
			equal = bytes.Equal(span.Of(heap), want)
		}
		out[i] = equal != negate
	}
}

// inRange tests args[0] against the constant bounds that follow it, both included.
func inRange(out *columnar.Vector, args []*columnar.Vector) error {
	flags := columnar.Values[bool](out)
	x := args[0]
	lo := args[1]
	hi := args[2]
	if len(flags) == 0 {
		return nil
	}
	switch max(x.Layout(), lo.Layout(), hi.Layout()) {
	case columnar.LayoutInt32:
		simd.InRange(flags, columnar.Values[int32](x), columnar.Values[int32](lo)[0], columnar.Values[int32](hi)[0], false)
	case columnar.LayoutInt64:
		simd.InRange(flags, columnar.Values[int64](x), columnar.Values[int64](lo)[0], columnar.Values[int64](hi)[0], false)
	default:
		for i := range flags {
			flags[i] = columnar.Compare(x, i, lo, 0) >= 0 && columnar.Compare(x, i, hi, 0) <= 0
		}
	}
	return nil
}
