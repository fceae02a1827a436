package graph

import (
	"context"

	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/sql"
)

// Degrees returns the columns id, in_degree, out_degree and degree, which is their sum, for every vertex.
func (g *Graph) Degrees(ctx context.Context) (*sql.DataFrame, error) {
	return g.compute(ctx, "Degrees", g.topology.degrees)
}

func (t *topology[K, V, E]) degrees(r *run) (*sql.DataFrame, error) {
	return t.result(r, degreeColumns, tabulate(r, t.ids, countDegrees(r, t.blocks), degreeRows[K]{}))
}

type degrees struct {
	in, out []int64
}

func countDegrees(r *run, blocks sharded[*block]) sharded[degrees] {
	return exchange(r, blocks, mappedBy(blocks, outDegrees), countingIn{})
}

func outDegrees(b *block) []int64 {
	out := make([]int64, b.vertices())
	for vertex := range out {
		out[vertex] = int64(len(b.edges.of(vertex)))
	}
	return out
}

type countingIn struct{}

func (countingIn) Send(b *block, _ []int64, post func(int, []int64) error) error {
	counts := make([]int64, b.mirrorCount())
	for _, mirror := range b.edges.items {
		counts[mirror]++
	}
	return report(&b.mirrors, counts, post)
}

func (countingIn) Receive(b *block, out []int64, in inbox[[]int64]) (degrees, error) {
	d := degrees{in: make([]int64, len(out)), out: out}
	return d, addReported(&b.mirrors, in, d.in)
}

var degreeColumns = types.Schema{{Name: "in_degree", Type: types.BigInt}, {Name: "out_degree", Type: types.BigInt}, {Name: "degree", Type: types.BigInt}}

type degreeRows[K id] struct{}

func (degreeRows[K]) apply(last both[[]K, degrees]) (table, error) {
	d := last.state
	total := make([]int64, len(last.graph))
	for vertex := range total {
		total[vertex] = d.in[vertex] + d.out[vertex]
	}
	return tableOf(len(total), last.graph, d.in, d.out, total), nil
}
