package graph

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/internal/memory"
	"github.com/gosql/gosql/internal/sqlerr"
	"github.com/gosql/gosql/sql"
)

// PageRankOptions are those of [Graph.PageRank]. A field that is 0 has its default.
type PageRankOptions struct {
	// Iterations, if set, is exactly how many are run. Otherwise they run until the ranks converge.
	Iterations int
	// Tolerance is the change to a rank that is too small to pass on. The default is 1e-6.
	Tolerance float64
	// MaxIterations is how many may run before the error FAILED_TO_CONVERGE. The default is 1,000.
	MaxIterations int
	// ResetProbability is the chance of a jump to any vertex, above 0 and below 1. The default is 0.15.
	ResetProbability float64
}

func (o PageRankOptions) check() error {
	switch {
	case o.Iterations < 0 || o.MaxIterations < 0:
		return sqlerr.New(invalidArgument, "PageRank cannot run %d iterations", min(o.Iterations, o.MaxIterations))
	case o.Iterations > 0 && (o.Tolerance != 0 || o.MaxIterations != 0):
		return sqlerr.New(invalidArgument, "PageRank runs a fixed number of iterations, or until it is within a tolerance, but not both")
	case !(o.Tolerance >= 0) || math.IsInf(o.Tolerance, 1):
		return sqlerr.New(invalidArgument, "the tolerance of PageRank must be a positive number, but is %g", o.Tolerance)
	case !(o.ResetProbability >= 0 && o.ResetProbability < 1):
		return sqlerr.New(invalidArgument, "the reset probability of PageRank must be between 0 and 1, but is %g", o.ResetProbability)
	}
	return nil
}

// PageRank returns the columns id and rank, as Spark's GraphX defines them: the ranks add up to the
// number of vertices, and each of several parallel edges counts.
func (g *Graph) PageRank(ctx context.Context, options PageRankOptions) (*sql.DataFrame, error) {
	if err := options.check(); err != nil {
		return nil, err
	}
	return g.compute(ctx, "PageRank", func(r *run) (*sql.DataFrame, error) { return g.topology.pageRank(r, options) })
}

func (t *topology[K, V, E]) pageRank(r *run, options PageRankOptions) (*sql.DataFrame, error) {
	step := ranking{reset: cmp.Or(options.ResetProbability, 0.15), tolerance: cmp.Or(options.Tolerance, 1e-6), fixed: options.Iterations > 0}
	limit := cmp.Or(options.Iterations, options.MaxIterations, 1000)
	state := settle(r, mapped(t.blocks, step))
	for round := 0; round < limit && r.err == nil && (step.fixed || r.tally > 0); round++ {
		state = exchange(r, t.blocks, shorten(r, state), step)
	}
	if r.tally > 0 {
		return nil, sqlerr.New("FAILED_TO_CONVERGE", "after %d iterations of PageRank, %d ranks still change by more than %g", limit, r.tally, step.tolerance).
			WithHint("Allow more iterations, or raise the tolerance.")
	}
	// Vertices that no edge leaves have let some of the total drain away.
	total := sum(collect(r, mappedBy(state, totalRank)))
	return t.result(r, rankColumns, tabulate(r, t.ids, state, rankRows[K]{scale: float64(t.vertices) / total}))
}

type ranks struct {
	rank []float64
	// passing is what each vertex divides among its edges next: its rank, or on the way to convergence its last change.
	passing []float64
	// changing counts the vertices that have a change to pass on.
	changing int64
}

func (s *ranks) tally() int64 {
	return s.changing
}

func totalRank(s *ranks) float64 {
	return sum(s.rank)
}

// ranking is one iteration, and as a mapping makes the state before the first.
type ranking struct {
	reset, tolerance float64
	fixed            bool
}

func (p ranking) apply(b *block) (*ranks, error) {
	if p.fixed {
		ones := slices.Repeat([]float64{1}, b.vertices())
		return &ranks{rank: ones, passing: ones}, nil
	}
	return p.changed(b, make([]float64, b.vertices()), slices.Repeat([]float64{p.reset}, b.vertices())), nil
}

func (ranking) Send(b *block, s *ranks, post func(int, []float64) error) error {
	sums := memory.Make[float64](b.mirrorCount())
	for vertex, amount := range s.passing {
		if amount == 0 {
			continue
		}
		targets := b.edges.of(vertex)
		amount /= float64(len(targets))
		for _, mirror := range targets {
			sums[mirror] += amount
		}
	}
	return report(&b.mirrors, sums, post)
}

func (p ranking) Receive(b *block, s *ranks, in inbox[[]float64]) (*ranks, error) {
	sums := make([]float64, b.vertices())
	if err := addReported(&b.mirrors, in, sums); err != nil {
		return nil, err
	}
	if p.fixed {
		for vertex, received := range sums {
			sums[vertex] = p.reset + (1-p.reset)*received
		}
		return &ranks{rank: sums, passing: sums}, nil
	}
	for vertex, received := range sums {
		sums[vertex] = s.rank[vertex] + (1-p.reset)*received
	}
	return p.changed(b, s.rank, sums), nil
}

// changed returns the state in which each vertex passes on its change of rank, unless that is within the tolerance.
func (p ranking) changed(b *block, before, after []float64) *ranks {
	next := &ranks{rank: after, passing: make([]float64, len(after))}
	for vertex, rank := range after {
		if change := rank - before[vertex]; change > p.tolerance && len(b.edges.of(vertex)) > 0 {
			next.passing[vertex] = change
			next.changing++
		}
	}
	return next
}

var rankColumns = types.Schema{{Name: "rank", Type: types.Double}}

type rankRows[K id] struct {
	scale float64
}

func (p rankRows[K]) apply(last both[[]K, *ranks]) (table, error) {
	scaled := make([]float64, len(last.graph))
	for vertex, rank := range last.state.rank {
		scaled[vertex] = rank * p.scale
	}
	return tableOf(len(scaled), last.graph, scaled), nil
}
