package aggregate

import (
	"math"
	"slices"

	"github.com/gosql/gosql/catalyst/expr"
	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/radix"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/exec/function"
	"github.com/gosql/gosql/internal/decimal"
	"github.com/gosql/gosql/internal/memory"
	"github.com/gosql/gosql/internal/simd"
)

const (
	accuracyArg     = fractionsArg + 1
	defaultAccuracy = 10000
	// maxPending is how many keys join a summary at once. It is Spark's number, and so gives its answers.
	maxPending = 50000
)

func quantileSketches() []function.Def {
	return []function.Def{{
		Name:     "approx_percentile",
		Aliases:  []string{"percentile_approx"},
		Usage:    "approx_percentile(x, fraction | fractions[, accuracy])",
		Doc:      "Returns a value whose place in the order is within 1 / accuracy of a fraction. The accuracy is 10,000 by default, and memory grows with it.",
		Examples: example("approx_percentile(x, 0.5)", "10, 40, 20, NULL, 30", "20"),
		Bind:     bindQuantileSketch,
		Accumulate: func(call *expr.Aggregate) (function.Accumulator, error) {
			return skipNulls(1, &quantileSketch{
				t:         call.Args[valueArg].Type(),
				fractions: fractionsOf(constantOf(call, fractionsArg)),
				tolerance: 1 / float64(constantOf(call, accuracyArg).Int),
				sorter:    radix.Sorter{Directions: make([]radix.Direction, 1)},
			})
		},
	}}
}

func bindQuantileSketch(b *function.Binder) (expr.Expr, error) {
	b.Arity(2, 3)
	t := expectMeasurable(b)
	if len(b.Args) == accuracyArg {
		b.Args = append(b.Args, expr.Int(types.BigInt, defaultAccuracy))
	}
	b.ExpectIntegral(accuracyArg)
	if accuracy := requireConstant(b, accuracyArg, types.BigInt).Int; accuracy < 1 || accuracy > math.MaxInt32 {
		b.Fail("DATATYPE_MISMATCH.VALUE_OUT_OF_RANGE", "the accuracy must be from 1 to %d, but is %d", math.MaxInt32, accuracy)
	}
	return bindFractions(b, t), nil
}

// A sample stands for the rows since the sample before it. Its rank may be higher than they add up to, by slack.
type sample struct{ key, rows, slack int64 }

// A summary is Greenwald and Khanna's, of one group's ordered keys.
type summary struct {
	samples []sample
	rows    int64
	pending []int64
	// later has summaries that are still to be merged into this one, each under half the size of the one before.
	// Merging hardly shrinks them, so one at a time would take quadratic time.
	later []summary
}

func (s *summary) size() int64 {
	return sizeOf(s.samples) + sizeOf(s.pending)
}

type quantileSketch struct {
	t         *types.Type
	fractions []columnar.Value
	// tolerance is the error allowed in a rank, as a share of the rows.
	tolerance float64
	groups    []summary
	held      int64

	keys   []int64
	merged []sample
	view   columnar.Vector
	sorter radix.Sorter
}

func (q *quantileSketch) Resize(groups int) {
	if groups == 0 {
		q.groups, q.held = nil, 0
	}
	q.groups = append(q.groups, make([]summary, groups-len(q.groups))...)
}

func (q *quantileSketch) Update(groups function.Groups, args []*columnar.Vector) error {
	q.keys = appendOrdered(q.keys[:0], args[valueArg])
	for i, g := range groups.IDs {
		s := &q.groups[g]
		if len(s.pending) == cap(s.pending) {
			q.held -= s.size()
			s.pending = slices.Grow(s.pending, 4)
			q.held += s.size()
		}
		s.pending = append(s.pending, q.keys[i])
		if len(s.pending) == maxPending {
			q.settle(s)
		}
	}
	return nil
}

// slack returns how uncertain the ranks among so many rows may be.
func (q *quantileSketch) slack(rows int64) float64 {
	return 2 * q.tolerance * float64(rows)
}

// settle moves the later summaries and the pending keys of s to its samples.
func (q *quantileSketch) settle(s *summary) {
	for len(s.later) > 0 {
		q.mergeLast(s)
	}
	if len(s.pending) == 0 {
		return
	}
	columnar.Wrap(&q.view, types.BigInt, s.pending)
	order := q.sorter.Order([]*columnar.Vector{&q.view}, len(s.pending))
	merged, old := q.merged[:0], s.samples
	for i, at := range order {
		key := s.pending[at]
		for ; len(old) > 0 && old[0].key <= key; old = old[1:] {
			merged = append(merged, old[0])
		}
		s.rows++
		isExtreme := len(merged) == 0 || len(old) == 0 && i == len(order)-1
		merged = append(merged, sample{key: key, rows: 1, slack: int64(q.slack(s.rows)) * int64(simd.Bit(!isExtreme))})
	}
	s.pending = s.pending[:0]
	q.merged = append(merged, old...)
	q.compress(s)
}

// compress sets the samples of s to the merged ones, less those that a neighbour can stand for.
func (q *quantileSketch) compress(s *summary) {
	merged, limit := q.merged, q.slack(s.rows)
	kept := len(merged) - 1
	for i := kept - 1; i >= 0; i-- {
		if next := &merged[kept]; i > 0 && float64(merged[i].rows+next.rows+next.slack) < limit {
			next.rows += merged[i].rows
		} else {
			kept--
			merged[kept] = merged[i]
		}
	}
	q.keep(s, merged[kept:])
}

func (q *quantileSketch) keep(s *summary, samples []sample) {
	q.held -= s.size()
	s.samples = append(s.samples[:0], samples...)
	q.held += s.size()
}

func (q *quantileSketch) StateTypes() []*types.Type {
	return []*types.Type{types.Binary}
}

func (q *quantileSketch) State(from int, out []*columnar.Vector) error {
	for i := range out[0].Len() {
		s := &q.groups[from+i]
		q.settle(s)
		out[0].SetBytes(i, memory.Bytes(s.samples))
		if s.rows == 0 {
			out[0].SetNull(i)
		}
	}
	return nil
}

func (q *quantileSketch) Merge(groups function.Groups, state []*columnar.Vector) error {
	for i, g := range groups.IDs {
		s := &q.groups[g]
		samples := memory.As[sample](state[0].Bytes(i))
		if len(samples) == 0 {
			continue
		}
		if len(s.pending) > 0 {
			q.settle(s)
		}
		if s.rows > 0 {
			s.later = append(s.later, summary{})
		}
		last := s.fromEnd(0)
		q.keep(last, samples)
		for _, sample := range samples {
			last.rows += sample.rows
		}
		for len(s.later) > 0 && 2*len(s.fromEnd(0).samples) >= len(s.fromEnd(1).samples) {
			q.mergeLast(s)
		}
	}
	return nil
}

// fromEnd returns the nth from the end of s and its later summaries.
func (s *summary) fromEnd(n int) *summary {
	if n == len(s.later) {
		return s
	}
	return &s.later[len(s.later)-1-n]
}

// mergeLast merges the last of the later summaries of s into the one before it.
func (q *quantileSketch) mergeLast(s *summary) {
	into, last := s.fromEnd(1), s.fromEnd(0)
	q.interleave([2]*summary{into, last})
	into.rows += last.rows
	q.compress(into)
	q.held -= last.size()
	*last = summary{}
	s.later = s.later[:len(s.later)-1]
}

// interleave merges the samples of two summaries. One that lies among the other's takes on their uncertainty.
func (q *quantileSketch) interleave(sides [2]*summary) {
	merged := q.merged[:0]
	var next [2]int
	for next[0] < len(sides[0].samples) && next[1] < len(sides[1].samples) {
		side := simd.Bit(sides[0].samples[next[0]].key >= sides[1].samples[next[1]].key)
		taken := sides[side].samples[next[side]]
		next[side]++
		if next[1-side] > 0 {
			taken.slack += int64(q.slack(sides[1-side].rows))
		}
		merged = append(merged, taken)
	}
	q.merged = append(append(merged, sides[0].samples[next[0]:]...), sides[1].samples[next[1]:]...)
}

func (q *quantileSketch) Result(from int, out *columnar.Vector) error {
	for i := range out.Len() {
		s := &q.groups[from+i]
		q.settle(s)
		if s.rows == 0 || len(q.fractions) == 0 {
			out.SetNull(i)
			continue
		}
		results, first := resultRows(out, i, len(q.fractions))
		for k, fraction := range q.fractions {
			if key := q.find(s, fraction.Float); results.Type.Precision > decimal.MaxNarrowDigits {
				setFloat(results, first+k, orderedToFloat(q.t, key))
			} else {
				setOrdered(results, first+k, key)
			}
		}
	}
	return nil
}

// find returns the key of the first sample whose rank is surely close enough to a fraction of the rows.
func (q *quantileSketch) find(s *summary, fraction float64) int64 {
	if fraction <= q.tolerance {
		return s.samples[0].key
	}
	var widest, least int64
	for _, sample := range s.samples {
		widest = max(widest, sample.rows+sample.slack)
	}
	rank := int64(math.Ceil(fraction * float64(s.rows)))
	for _, sample := range s.samples {
		least += sample.rows
		if fraction < 1-q.tolerance && least+sample.slack-widest/2 <= rank && rank <= least+widest/2 {
			return sample.key
		}
	}
	return s.samples[len(s.samples)-1].key
}

func (q *quantileSketch) Size() int64 {
	return sizeOf(q.groups) + q.held
}
