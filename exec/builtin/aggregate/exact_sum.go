package aggregate

import (
	"math"
	"math/bits"

	"github.com/gosql/gosql/catalyst/expr"
	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/exec/function"
	"github.com/gosql/gosql/internal/decimal"
	"github.com/gosql/gosql/internal/memory"
	"github.com/gosql/gosql/internal/simd"
	"github.com/gosql/gosql/internal/sqlerr"
)

// packedLimit is the magnitude that a packed sum must stay below.
const packedLimit = 1 << 62

// Wide sums that no decimal equals.
var (
	noSum      = decimal.Int128{Hi: math.MinInt64}
	overflowed = decimal.Int128{Lo: 1, Hi: math.MinInt64}
)

// An exactSum adds integers, decimals or intervals. Only the total has to fit the result's type.
type exactSum struct {
	result *types.Type
	mode   expr.Mode

	// packed holds twice each sum, plus 1 once the group has seen a row.
	packed []int64
	// bound is a limit on the magnitude of every sum, which spares each addition a check.
	bound uint64
	// rows counts the rows added since bound was last measured.
	rows int

	// wide takes the place of packed once the sums may outgrow it.
	wide   []decimal.Int128
	isWide bool
}

func (s *exactSum) Resize(groups int) {
	if groups == 0 {
		s.wide = s.wide[:0]
		s.isWide = false
		s.bound = 0
		s.rows = 0
	}
	if s.isWide {
		s.wide = extendWith(s.wide, groups, noSum)
	} else {
		s.packed = memory.ExtendZeroed(s.packed, groups)
	}
}

func (s *exactSum) Update(groups function.Groups, args []*columnar.Vector) error {
	switch in := args[0]; in.Layout() {
	case columnar.LayoutInt32:
		addNarrow[int32](s, groups, in)
	case columnar.LayoutInt64:
		addNarrow[int64](s, groups, in)
	default:
		s.widen()
		for i, x := range columnar.Values[decimal.Int128](in) {
			addWide(&s.wide[groups.IDs[i]], x)
		}
	}
	return nil
}

func magnitude(lo, hi int64) uint64 {
	return max(uint64(max(hi, 0)), uint64(-min(lo, 0)))
}

func addNarrow[T simd.Integer](s *exactSum, groups function.Groups, in *columnar.Vector) {
	ids := groups.IDs
	values := columnar.Values[T](in)[:len(ids)]
	largest := uint64(1 << 31)
	if in.Layout() == columnar.LayoutInt64 {
		largest = magnitude(in.Bounds())
	}
	carry, growth := bits.Mul64(largest, uint64(len(ids)))
	batchFits := carry == 0 && growth < packedLimit
	if !batchFits || !s.reserve(growth, len(ids)) {
		s.widen()
	}
	switch {
	case groups.Count == 1 && batchFits:
		s.add(0, simd.Sum(values))
	case groups.Count == 1:
		var total decimal.Int128
		for _, x := range values {
			total = total.Add(decimal.FromInt64(int64(x)))
		}
		addWide(&s.wide[0], total)
	case batchFits && hasFewGroups(groups) && s.allSeen(groups.Count):
		var sums [simd.FewGroups]int64
		simd.SumByGroup(&sums, groups.Count, ids, values)
		for g, sum := range sums[:groups.Count] {
			s.add(g, sum)
		}
	case s.isWide:
		for i, g := range ids {
			sum := &s.wide[g]
			if uint64(sum.Hi+1<<61) < 1<<62 { // neither a marker nor near the limit
				*sum = sum.Add(decimal.FromInt64(int64(values[i])))
			} else {
				addWide(sum, decimal.FromInt64(int64(values[i])))
			}
		}
	default:
		packed := s.packed
		for i, g := range ids {
			packed[g] = (packed[g] | 1) + int64(values[i])<<1
		}
	}
}

// reserve reports whether the packed sums can each grow by so much, and notes that they will.
func (s *exactSum) reserve(growth uint64, rows int) bool {
	if s.isWide {
		return false
	}
	s.rows += rows
	if s.bound+growth >= packedLimit && s.rows >= len(s.packed)/8 { // the rows pay for the pass
		lo, hi := simd.MinMax(s.packed)
		s.bound = magnitude(lo>>1, hi>>1)
		s.rows = 0
	}
	s.bound += growth
	return s.bound < packedLimit
}

func (s *exactSum) widen() {
	if s.isWide {
		return
	}
	s.wide = memory.Reuse(s.wide, len(s.packed))
	for g := range s.packed {
		s.wide[g] = s.sum(g)
	}
	s.packed, s.isWide = nil, true
}

func (s *exactSum) sum(g int) decimal.Int128 {
	switch {
	case s.isWide:
		return s.wide[g]
	case s.packed[g] == 0:
		return noSum
	default:
		return decimal.FromInt64(s.packed[g] >> 1)
	}
}

func (s *exactSum) allSeen(groups int) bool {
	for g := range groups {
		if s.sum(g) == noSum {
			return false
		}
	}
	return true
}

func (s *exactSum) add(g int, x int64) {
	if s.isWide {
		addWide(&s.wide[g], decimal.FromInt64(x))
	} else {
		s.packed[g] = (s.packed[g] | 1) + x<<1
	}
}

func addWide(sum *decimal.Int128, x decimal.Int128) {
	switch total := sum.Add(x); {
	case *sum == noSum:
		*sum = x
	case *sum == overflowed || x == overflowed || !total.FitsPrecision(decimal.MaxDigits):
		*sum = overflowed
	default:
		*sum = total
	}
}

func (s *exactSum) StateTypes() []*types.Type {
	return []*types.Type{types.Decimal(types.MaxPrecision, 0)}
}

func (s *exactSum) State(from int, out []*columnar.Vector) error {
	if !s.isWide {
		s.unpack(from, out[0])
		return nil
	}
	for i, sum := range s.wide[from : from+out[0].Len()] {
		if sum == noSum {
			out[0].SetNull(i)
			sum = decimal.Int128{}
		}
		out[0].SetDecimal(i, sum)
	}
	return nil
}

func (s *exactSum) unpack(from int, out *columnar.Vector) {
	result := columnar.Values[int64](out)
	for i, packed := range s.packed[from : from+len(result)] {
		result[i] = packed >> 1
		if packed == 0 {
			out.SetNull(i)
		}
	}
}

func (s *exactSum) Merge(groups function.Groups, state []*columnar.Vector) error {
	return s.Update(groups, state)
}

func (s *exactSum) Result(from int, out *columnar.Vector) error {
	isDecimal := s.result.Kind == types.KindDecimal
	if !s.isWide && out.Layout() == columnar.LayoutInt64 && (!isDecimal || s.bound <= uint64(decimal.NarrowLimit(s.result.Precision))) {
		s.unpack(from, out)
		return nil
	}
	for i := range out.Len() {
		sum := s.sum(from + i)
		narrow, fits := sum.Int64()
		switch {
		case sum == noSum:
			out.SetNull(i)
		case isDecimal && sum.FitsPrecision(s.result.Precision):
			out.SetDecimal(i, sum)
		case s.result.Kind == types.KindYearMonthInterval && fits && narrow == int64(int32(narrow)):
			columnar.Values[int32](out)[i] = int32(narrow)
		case s.result.Kind == types.KindDayTimeInterval && fits, s.result.Kind == types.KindBigInt && (fits || s.mode == expr.Legacy):
			columnar.Values[int64](out)[i] = narrow
		case s.mode == expr.Try, s.mode == expr.Legacy && isDecimal:
			out.SetNull(i)
		default:
			return s.overflow()
		}
	}
	return nil
}

func (s *exactSum) overflow() error {
	class := sqlerr.Class("ARITHMETIC_OVERFLOW")
	if s.result.IsInterval() {
		class = "INTERVAL_ARITHMETIC_OVERFLOW.WITH_SUGGESTION"
	}
	return sqlerr.New(class, "a sum overflows %s", s.result.SQL()).WithHint("try_sum and try_avg give NULL instead")
}

func (s *exactSum) Size() int64 {
	return sizeOf(s.packed) + sizeOf(s.wide)
}
