package graph

import (
	"context"

	"github.com/gosql/gosql/rdd"
	"github.com/gosql/gosql/sql"
)

// Degrees returns the columns id, in_degree, out_degree and degree, which is their sum, for every vertex.
func (g *Graph) Degrees(ctx context.Context) (*sql.DataFrame, error) {
	return g.compute(ctx, "Degrees", g.topology.degrees)
}

func (t *topology[K, V, E]) degrees(r *run) (*sql.DataFrame, error) {
	return result(r, t, tabulate(r, t.ids, countDegrees(r, t.blocks), degreeRows[K]{}))
}

type degrees struct {
	in, out []int64
}

func countDegrees(r *run, blocks *rdd.RDD[*block]) *rdd.RDD[degrees] {
	return exchange(r, blocks, rdd.Map(blocks, outDegrees), countingIn{})
}

func outDegrees(b *block) []int64 {
	out := make([]int64, b.vertices())
	for vertex := range out {
		out[vertex] = int64(len(b.edges.of(vertex)))
	}
	return out
}

type countingIn struct{}

func (countingIn) send(b *block, _ []int64, post func(int, []int64) error) error {
	counts := make([]int64, b.mirrors.count())
	for _, mirror := range b.edges.items {
		counts[mirror]++
	}
	return report(&b.mirrors, counts, post)
}

func (countingIn) receive(b *block, out []int64, in inbox[[]int64]) (degrees, error) {
	d := degrees{in: make([]int64, len(out)), out: out}
	return d, addReported(&b.mirrors, in, d.in)
}

type degreeRow[K id] struct {
	ID     K     `sql:"id"`
	In     int64 `sql:"in_degree"`
	Out    int64 `sql:"out_degree"`
	Degree int64 `sql:"degree"`
}

type degreeRows[K id] struct{}

func (degreeRows[K]) apply(last both[[]K, degrees]) ([]degreeRow[K], error) {
	rows, d := make([]degreeRow[K], len(last.graph)), last.state
	for i, vertex := range last.graph {
		rows[i] = degreeRow[K]{vertex, d.in[i], d.out[i], d.in[i] + d.out[i]}
	}
	return rows, nil
}
