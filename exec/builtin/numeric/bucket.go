package numeric

import (
	"math"

	"github.com/gosql/gosql/catalyst/expr"
	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/exec/function"
)

func buckets() []function.Def {
	return []function.Def{{
		Name:       "width_bucket",
		Usage:      "width_bucket(x, from, to, buckets)",
		Doc:        "Returns which of so many equal buckets of a range a number or an interval falls in, from 1; 0 is before the range, and buckets + 1 after it.",
		Examples:   function.Shows("width_bucket(37, 0, 100, 10)", "4"),
		Infallible: true,
		Bind:       bindWidthBucket,
		Compile:    function.Stateless(widthBuckets),
	}}
}

func bindWidthBucket(b *function.Binder) (expr.Expr, error) {
	b.Arity(4, 4)
	for i := range 3 {
		b.Expect(i, types.Double, types.YearMonthInterval, types.DayTimeInterval)
		if b.Type(i).Kind != b.Type(0).Kind {
			b.Fail("DATATYPE_MISMATCH.DATA_DIFF_TYPES", "the value and the range must be of one type, but are %s and %s", b.Type(0).SQL(), b.Type(i).SQL())
		}
	}
	b.Expect(3, types.BigInt)
	return b.Call(types.BigInt), nil
}

func widthBuckets(out *columnar.Vector, args []*columnar.Vector) error {
	switch args[0].Layout() {
	case columnar.LayoutInt32:
		fillBuckets[int32](out, args)
	case columnar.LayoutInt64:
		fillBuckets[int64](out, args)
	default:
		fillBuckets[float64](out, args)
	}
	return nil
}

func fillBuckets[T int32 | int64 | float64](out *columnar.Vector, args []*columnar.Vector) {
	result := columnar.Values[int64](out)
	values := columnar.Values[T](args[0])
	froms := columnar.Values[T](args[1])
	tos := columnar.Values[T](args[2])
	for i, count := range columnar.Values[int64](args[3]) {
		x, from, to := float64(values[i]), float64(froms[i]), float64(tos[i])
		if from > to {
			x, from, to = -x, -from, -to
		}
		switch {
		case count <= 0 || count == math.MaxInt64 || x != x || !(from < to) || math.IsInf(from, 0) || math.IsInf(to, 0):
			out.SetNull(i)
		case x < from:
			result[i] = 0
		case x >= to:
			result[i] = count + 1
		default:
			result[i] = saturated(float64(count)*(x-from)/(to-from)) + 1
		}
	}
}
