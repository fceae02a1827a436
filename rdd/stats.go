package rdd

import (
	"cmp"
	"context"
	"math"
	"reflect"

	"github.com/gosql/gosql/internal/sqlerr"
)

// Number is any integer or floating-point type.
type Number interface {
	~int | ~int8 | ~int16 | ~int32 | ~int64 | ~uint | ~uint8 | ~uint16 | ~uint32 | ~uint64 | ~float32 | ~float64
}

// Sum returns the sum of the elements. It is an error if a sum of integers does not fit their type.
func Sum[N Number](ctx context.Context, r *RDD[N]) (N, error) {
	if kind := reflect.TypeFor[N]().Kind(); kind == reflect.Float32 || kind == reflect.Float64 {
		total, err := aggregate(ctx, r, floatSum[N]{}, plus[float64]{}.add)
		return N(total), err
	}
	total, err := aggregate(ctx, r, wrappingSum[N]{}, wrappingSum[N].merge)
	if total.wraps != 0 {
		return 0, sqlerr.New("ARITHMETIC_OVERFLOW", "the sum does not fit %T", total.sum).WithHint("Map the elements to a wider type first.")
	}
	return total.sum, err
}

type floatSum[N Number] struct{}

func (floatSum[N]) Functions() (func() float64, func(float64, N) float64) {
	return func() float64 { return 0 }, func(total float64, x N) float64 { return total + float64(x) }
}

// A wrappingSum is exact whatever the order: it counts the times that it wrapped around, up less down.
type wrappingSum[N Number] struct {
	sum   N
	wraps int64
}

func (wrappingSum[N]) Functions() (func() wrappingSum[N], func(wrappingSum[N], N) wrappingSum[N]) {
	return func() wrappingSum[N] { return wrappingSum[N]{} }, wrappingSum[N].add
}

func (s wrappingSum[N]) add(x N) wrappingSum[N] {
	sum := s.sum + x
	if x > 0 && sum < s.sum {
		s.wraps++
	} else if x < 0 && sum > s.sum {
		s.wraps--
	}
	return wrappingSum[N]{sum, s.wraps}
}

func (s wrappingSum[N]) merge(other wrappingSum[N]) wrappingSum[N] {
	s.wraps += other.wraps
	return s.add(other.sum)
}

// Mean returns the mean of the elements, or [ErrEmpty].
func Mean[N Number](ctx context.Context, r *RDD[N]) (float64, error) {
	summary, err := Stats(ctx, r)
	if summary.Count == 0 {
		return 0, cmp.Or(err, ErrEmpty)
	}
	return summary.Mean(), nil
}

// A Summary describes some numbers. With none, all but Count and Sum is NaN.
type Summary struct {
	Count         int64
	Sum, Min, Max float64
	// mean and squares, the summed squared distances from it, are updated in a way that does not cancel digits.
	mean, squares float64
}

// Stats summarizes the elements in one pass.
func Stats[N Number](ctx context.Context, r *RDD[N]) (Summary, error) {
	return aggregate(ctx, r, summarizer[N]{}, Summary.merge)
}

type summarizer[N Number] struct{}

func (summarizer[N]) Functions() (func() Summary, func(Summary, N) Summary) {
	empty := func() Summary { return Summary{Min: math.NaN(), Max: math.NaN()} }
	return empty, func(s Summary, n N) Summary {
		x := float64(n)
		return s.merge(Summary{Count: 1, Sum: x, Min: x, Max: x, mean: x})
	}
}

func (s Summary) merge(other Summary) Summary {
	if s.Count == 0 {
		return other
	}
	if other.Count == 0 {
		return s
	}
	weight := float64(other.Count) / float64(s.Count+other.Count)
	distance := other.mean - s.mean
	return Summary{
		Count:   s.Count + other.Count,
		Sum:     s.Sum + other.Sum,
		Min:     min(s.Min, other.Min),
		Max:     max(s.Max, other.Max),
		mean:    s.mean + distance*weight,
		squares: s.squares + other.squares + distance*distance*float64(s.Count)*weight,
	}
}

// Mean returns the mean.
func (s Summary) Mean() float64 {
	if math.IsInf(s.Sum, 0) && !math.IsInf(s.Min, 0) && !math.IsInf(s.Max, 0) {
		return s.mean // only the sum overflowed
	}
	return s.Sum / float64(s.Count)
}

// Variance returns the variance of the numbers as a whole population.
func (s Summary) Variance() float64 {
	return s.squares / float64(s.Count)
}

// SampleVariance returns the variance of the population that the numbers are a sample of.
func (s Summary) SampleVariance() float64 {
	return s.squares / float64(max(s.Count-1, 0))
}

// StdDev returns the square root of [Summary.Variance].
func (s Summary) StdDev() float64 {
	return math.Sqrt(s.Variance())
}
