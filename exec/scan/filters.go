package scan

import (
	"cmp"
	"slices"

	"github.com/gosql/gosql/catalyst/expr"
	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/exec/eval"
	"github.com/gosql/gosql/exec/operator"
	"github.com/gosql/gosql/internal/memory"
	"github.com/gosql/gosql/internal/simd"
	"github.com/gosql/gosql/physical"
)

const (
	// reviewBatches is how often the filters are put in order again.
	reviewBatches = 32
	// A run-time filter that passes more than uselessShare of its rows sits out restReviews reviews.
	uselessShare = 0.9
	restReviews  = 16
	// textCost is the cost of decoding and testing a flat string, where a number costs 1.
	textCost = 8
)

type runtimeFilter struct {
	*operator.SharedFilter
	key expr.Expr
}

// A filter is one conjunct, or one run-time filter, with what has been seen of it.
type filter struct {
	columns []int
	test    func(*columnar.Batch) ([]int32, error)
	// optional is set for a run-time filter, which no answer depends on.
	optional bool

	cost, seen, passed float64
	rest               int
}

func (f *filter) run(b *columnar.Batch) ([]int32, error) {
	rows, err := f.test(b)
	f.seen += float64(b.Rows)
	f.passed += float64(len(rows))
	f.cost = 1
	for _, column := range b.Columns {
		f.cost++
		if column.Dict == nil && column.Layout() >= columnar.LayoutBytes {
			f.cost += textCost
		}
	}
	return rows, err
}

// rank is the cost of the filter for each row that it drops. One that has not run goes first, to be measured.
func (f *filter) rank() float64 {
	return f.cost * (f.seen + 1) / (f.seen - f.passed + 1)
}

// A filterChain keeps the filters of a scan in the order that has proved cheapest.
type filterChain struct {
	// filters has those that may move, and then, as written, those that can fail and so
	// must see only the rows that pass the ones before them.
	filters, running []*filter
	movable          int
	batches          int
}

func newFilterChain(env eval.Env, n *physical.Scan, runtime []runtimeFilter) (*filterChain, error) {
	var movable, pinned []*filter
	conjuncts := make([]expr.Expr, len(n.Filters))
	for i, conjunct := range n.Filters {
		conjuncts[i] = expr.Substitute(conjunct, env.Constants)
	}
	// A volatile filter gives other results if it meets other rows.
	volatile := slices.ContainsFunc(conjuncts, func(e expr.Expr) bool { return !expr.Deterministic(e) })
	for _, conjunct := range eval.FuseRanges(conjuncts) {
		used := expr.References(conjunct).Sorted()
		predicate, err := env.CompilePredicate(conjunct, used)
		if err != nil {
			return nil, err
		}
		f := &filter{columns: operator.Positions(used, n.Read), test: predicate.Select}
		if volatile || expr.CanFail(conjunct) {
			pinned = append(pinned, f)
		} else {
			movable = append(movable, f)
		}
	}
	for _, offered := range runtime {
		f, err := newOptionalFilter(env, offered, n.Read)
		if err != nil {
			return nil, err
		}
		if !volatile {
			movable = append(movable, f)
		}
	}
	return &filterChain{filters: append(movable, pinned...), movable: len(movable)}, nil
}

func newOptionalFilter(env eval.Env, offered runtimeFilter, read []*expr.Column) (*filter, error) {
	used := expr.References(offered.key).Sorted()
	program, err := env.Compile([]expr.Expr{offered.key}, used)
	test := offered.Value().NewTest()
	var flags []bool
	var rows []int32
	return &filter{columns: operator.Positions(used, read), optional: true, test: func(b *columnar.Batch) ([]int32, error) {
		keys, err := program.Run(b)
		if err != nil {
			return nil, err
		}
		flags, rows = memory.Reuse(flags, b.Rows), memory.Reuse(rows, b.Rows)
		test(flags, keys[0])
		return simd.Select(rows, flags), nil
	}}, err
}

// active returns the filters for the next batch.
func (c *filterChain) active() []*filter {
	if c.batches%reviewBatches == 0 || c.batches == 2 {
		c.review()
	}
	c.batches++
	return c.running
}

func (c *filterChain) review() {
	slices.SortStableFunc(c.filters[:c.movable], func(a, b *filter) int { return cmp.Compare(a.rank(), b.rank()) })
	c.running = c.running[:0]
	for _, f := range c.filters {
		if f.optional && f.passed > uselessShare*f.seen && c.batches >= reviewBatches {
			f.rest, f.seen, f.passed = restReviews, 0, 0
		}
		if f.rest > 0 {
			f.rest--
			continue
		}
		f.seen, f.passed = f.seen/2, f.passed/2
		c.running = append(c.running, f)
	}
}
