package kernel

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/gosql/gosql/internal/cpu"
)

func draw(r *rand.Rand, n int) []float64 {
	values := make([]float64, n)
	for i := range values {
		values[i] = r.NormFloat64()
	}
	return values
}

func TestAssemblyGivesTheSameBits(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for range 100 {
		stride := RowStep * (1 + r.IntN(3))
		width := Tile * (1 + r.IntN(5))
		x := draw(r, stride*width)
		other := draw(r, stride*width)
		columns := 1 + r.IntN(width)
		centers := slices.Repeat(draw(r, columns*(1+r.IntN(5))), 2)
		var want []float64
		cpu.Each(func(level cpu.Level) {
			nearest, distances := make([]int64, stride), make([]float64, stride)
			Nearest(nearest, distances, x, centers, columns)
			combined := make([]float64, stride)
			sum := slices.Clone(other[:width*width])
			Combine(combined, x, centers[:columns], 0.25)
			AddOuter(sum, x, other, width)
			got := slices.Concat(distances, combined)
			for _, center := range nearest {
				got = append(got, float64(center))
			}
			for i := range width {
				got = append(got, sum[i*width:][:i+1]...)
			}
			if level == cpu.Portable {
				want = got
			}
			if !slices.Equal(got, want) {
				t.Fatalf("level %d differs for %d rows of width %d", level, stride, width)
			}
		})
	}
}

func TestSolve(t *testing.T) {
	const n, width = 7, 8
	rows := draw(rand.New(rand.NewPCG(3, 4)), 20*width)
	system, x := make([]float64, width*width), make([]float64, n)
	AddOuter(system, rows, rows, width)
	if !Solve(x, system, width) {
		t.Fatal("the system is taken to be singular")
	}
	var want mat.VecDense
	all := mat.NewDense(20, width, rows)
	if err := want.SolveVec(all.Slice(0, 20, 0, n), all.ColView(n)); err != nil || !floats.EqualApprox(x, want.RawVector().Data, 1e-10) {
		t.Errorf("got %v, and least squares gives %v, %v", x, want.RawVector().Data, err)
	}
	clear(system)
	AddOuter(system, rows[:width], rows, width)
	if Solve(x, system, width) {
		t.Error("one row determines seven unknowns")
	}
}

func TestExp(t *testing.T) {
	arguments := []float64{0, -1e-300, -707, -709, -1e300, math.Inf(-1)}
	for _, x := range draw(rand.New(rand.NewPCG(5, 6)), 1001) {
		arguments = append(arguments, -math.Exp(2*x))
	}
	var portable []float64
	cpu.Each(func(level cpu.Level) {
		got := slices.Clone(arguments)
		Exp(got)
		if level == cpu.Portable {
			portable = got
		}
		for i, x := range arguments {
			if want := math.Exp(x); got[i] != portable[i] || math.Abs(got[i]-want) > 1e-15*want+1e-307 {
				t.Fatalf("level %d: exp(%v) is %v, not %v", level, x, got[i], want)
			}
		}
	})
}
