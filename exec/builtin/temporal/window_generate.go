package temporal

import (
	"math"
	"slices"

	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/exec/function"
	"github.com/gosql/gosql/internal/datetime"
	"github.com/gosql/gosql/internal/simd"
	"github.com/gosql/gosql/internal/sqlerr"
)

// nearWindows is how many consecutive windows a dictionary has.
const nearWindows = 32

// timeWindows gives each time its windows. Window number n starts at n*slide + offset.
//
// Events mostly come in about the order of their times, so the windows of a batch are few and near each other.
// They are then yielded as a dictionary, whose codes an aggregate uses as addresses instead of hashing two timestamps.
type timeWindows struct {
	duration, slide, offset int64
	// parents and numbers are the rows that have yet to be yielded.
	parents []int32
	numbers []int64
	// near has the windows from number first on.
	near          *columnar.Vector
	first         int64
	flat, encoded *columnar.Vector
}

func generateTimeWindows(site *function.Site) (function.Generator, error) {
	length := func(i int) int64 {
		value, _ := site.Constant(i)
		return value.Int
	}
	w := &timeWindows{duration: length(1), slide: length(2), offset: length(3)}
	w.flat = columnar.NewVector(site.T.Fields[0].Type, 0)
	w.encoded = new(columnar.Vector)
	return w.generate, nil
}

func (w *timeWindows) fits(t int64) bool {
	return t >= math.MinInt64+w.duration && t <= math.MaxInt64-w.duration
}

func (w *timeWindows) generate(rows int, args []*columnar.Vector, emit func([]int32, []*columnar.Vector) error) error {
	times := columnar.Values[int64](args[0])
	if lo, hi := args[0].Bounds(); w.duration == w.slide && args[0].Valid == nil && w.fits(lo) && w.fits(hi) {
		w.parents = simd.Iota(slices.Grow(w.parents, rows)[:rows], rows)
		w.numbers = slices.Grow(w.numbers, rows)[:rows]
		numbers, slide, offset := w.numbers[:len(times)], w.slide, w.offset
		for i, t := range times {
			numbers[i] = datetime.FloorDiv(t-offset, slide)
		}
		return w.flush(emit)
	}
	for i, t := range times {
		if args[0].IsNull(i) {
			continue
		}
		if !w.fits(t) {
			return sqlerr.New("DATETIME_OVERFLOW", "a window reaches outside the range of a timestamp")
		}
		for n := datetime.FloorDiv(t-w.offset, w.slide); ; n-- {
			w.parents, w.numbers = append(w.parents, int32(i)), append(w.numbers, n)
			if len(w.parents) == columnar.BatchSize {
				if err := w.flush(emit); err != nil {
					return err
				}
			}
			if t-(n*w.slide+w.offset) >= w.duration-w.slide {
				break
			}
		}
	}
	return w.flush(emit)
}

func (w *timeWindows) flush(emit func([]int32, []*columnar.Vector) error) error {
	if len(w.parents) == 0 {
		return nil
	}
	err := emit(w.parents, []*columnar.Vector{w.spans()})
	w.parents, w.numbers = w.parents[:0], w.numbers[:0]
	return err
}

// spans returns the windows with the pending numbers.
func (w *timeWindows) spans() *columnar.Vector {
	lo, hi := simd.MinMax(w.numbers)
	if w.near == nil || lo < w.first || uint64(hi-w.first) >= nearWindows {
		if uint64(hi-lo) >= nearWindows/2 {
			return w.fill(w.flat, w.numbers)
		}
		near := make([]int64, nearWindows)
		for i := range near {
			near[i] = lo + int64(i)
		}
		w.near = w.fill(columnar.NewVector(w.flat.Type, 0), near)
		w.first = lo
	}
	w.encoded.ResetDictionary(w.near, len(w.numbers))
	codes := w.encoded.Codes()
	simd.Narrow(codes, w.numbers)
	simd.AddScaled(codes, codes, 0, -int32(w.first))
	return w.encoded
}

func (w *timeWindows) fill(spans *columnar.Vector, numbers []int64) *columnar.Vector {
	spans.Reset(spans.Type, len(numbers))
	starts := columnar.Values[int64](spans.Children[0])
	ends := columnar.Values[int64](spans.Children[1])
	for i, n := range numbers {
		starts[i] = n*w.slide + w.offset
		ends[i] = starts[i] + w.duration
	}
	return spans
}
