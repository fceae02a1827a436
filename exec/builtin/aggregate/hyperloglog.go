package aggregate

import (
	_ "embed" // for the bias table
	"math"
	"math/bits"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/gosql/gosql/catalyst/expr"
	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/exec/function"
	"github.com/gosql/gosql/exec/sparkhash"
	"github.com/gosql/gosql/internal/memory"
	"github.com/gosql/gosql/internal/simd"
	"github.com/gosql/gosql/internal/sqlerr"
)

// A sketch has 2 to the power of its precision registers.
const (
	minPrecision = 4
	maxPrecision = 26
)

func distinctEstimates() []function.Def {
	return []function.Def{{
		Name:     "approx_count_distinct",
		Usage:    "approx_count_distinct(x[, deviation])",
		Doc:      "Estimates the number of distinct values with HyperLogLog++. The relative standard deviation is 0.05 by default, and from 0.00014 to 0.39.",
		Examples: []function.Example{{SQL: "SELECT approx_count_distinct(id) FROM range(2000)", Want: "1947"}},
		Bind:     bindDistinctEstimate,
		Accumulate: func(call *expr.Aggregate) (function.Accumulator, error) {
			precision := int(constantOf(call, 1).Int)
			return skipNulls(1, &hyperLogLog{blocks: blocks{width: 1 << precision}, precision: precision})
		},
	}}
}

// bindDistinctEstimate binds to the value and the precision.
func bindDistinctEstimate(b *function.Binder) (expr.Expr, error) {
	b.Arity(1, 2)
	deviation := 0.05
	if len(b.Args) == 2 {
		deviation = requireConstant(b, 1, types.Double).Float
	}
	precision := math.Ceil(2 * math.Log(1.106/deviation) / math.Ln2)
	if !(precision >= minPrecision) {
		b.Fail("FAILED_FUNCTION_CALL", "the deviation must be positive and at most 0.39, but is %v", deviation)
	}
	if precision > maxPrecision {
		b.Fail(sqlerr.LimitExceeded, "the deviation must be at least 0.00014, but is %v; count(DISTINCT x) is exact", deviation)
	}
	b.Args = []expr.Expr{b.Args[0], expr.Int(types.Int, int64(precision))}
	b.Distinct = false // duplicates change nothing
	return b.Aggregate(types.BigInt), nil
}

// A hyperLogLog keeps, in each register, the longest run of zeros that led the hashes that fell there.
type hyperLogLog struct {
	blocks
	precision int
	hashes    []int64
}

func (h *hyperLogLog) Update(groups function.Groups, args []*columnar.Vector) error {
	h.hashes = memory.Reuse(h.hashes, len(groups.IDs))
	simd.Fill(h.hashes, sparkhash.Seed)
	sparkhash.XXH64.Add(h.hashes, args[0])
	registers, p := h.data, h.precision&63
	for i, g := range groups.IDs {
		hash := uint64(h.hashes[i])
		at := int(g)<<p | int(hash>>((64-p)&63))
		if run := byte(bits.LeadingZeros64(hash<<p|1<<p>>1) + 1); run > registers[at] {
			registers[at] = run
		}
	}
	return nil
}

func (h *hyperLogLog) Merge(groups function.Groups, state []*columnar.Vector) error {
	const highBits = 0x8080808080808080
	for i, g := range groups.IDs {
		registers := memory.As[uint64](h.of(int(g)))
		for w, other := range memory.As[uint64](state[0].Bytes(i)) {
			// Registers are below 128, so eight are compared at once by subtraction.
			keep := ((registers[w] | highBits) - other) & highBits >> 7 * 0xff
			registers[w] = registers[w]&keep | other&^keep
		}
	}
	return nil
}

func (h *hyperLogLog) Result(from int, out *columnar.Vector) error {
	result := columnar.Values[int64](out)
	for i := range result {
		result[i] = int64(math.Round(h.estimate(h.of(from + i))))
	}
	return nil
}

func (h *hyperLogLog) estimate(registers []byte) float64 {
	m, harmonic, zeros := float64(len(registers)), 0.0, 0
	for _, run := range registers {
		harmonic += math.Float64frombits((1023 - uint64(run)) << 52) // 2 to the power -run
		zeros += simd.Bit(run == 0)
	}
	alpha := 0.7213 / (1 + 1.079/m)
	if small := [...]float64{0.673, 0.697, 0.709}; h.precision-minPrecision < len(small) {
		alpha = small[h.precision-minPrecision]
	}
	raw := alpha * m * m / harmonic
	var known calibration
	if all := calibrations(); h.precision-minPrecision < len(all) {
		known = all[h.precision-minPrecision]
	}
	if linear := m * math.Log(m/float64(zeros)); zeros > 0 && (linear <= known.threshold || raw <= 2.5*m) {
		return linear
	}
	if raw < 5*m && known.estimates != nil {
		return raw - known.bias(raw)
	}
	return raw
}

// A calibration is what was measured of sketches of one precision.
type calibration struct {
	// threshold is the count up to which linear counting is the better estimate.
	threshold         float64
	estimates, biases []float64
}

// bias returns the mean bias of the measured estimates nearest to raw.
func (c calibration) bias(raw float64) float64 {
	const neighbours = 6
	nearest, _ := slices.BinarySearch(c.estimates, raw)
	low := max(nearest-neighbours+1, 0)
	high := min(low+neighbours, len(c.estimates))
	for high < len(c.estimates) && math.Abs(raw-c.estimates[high]) < math.Abs(raw-c.estimates[low]) {
		low++
		high++
	}
	sum := 0.0
	for _, bias := range c.biases[low:high] {
		sum += bias
	}
	return sum / float64(high-low)
}

//go:embed hll_bias.txt
var biasTable string

// calibrations has an entry for each precision that was measured, from the least.
var calibrations = sync.OnceValue(func() (all []calibration) {
	for line := range strings.Lines(biasTable) {
		if line[0] == '#' {
			continue
		}
		var parts [3][]float64
		for i, part := range strings.Split(line, ";") {
			for field := range strings.FieldsSeq(part) {
				x, _ := strconv.ParseFloat(field, 64) // the table is part of the program
				parts[i] = append(parts[i], x)
			}
		}
		all = append(all, calibration{threshold: parts[0][0], estimates: parts[1], biases: parts[2]})
	}
	return all
})
