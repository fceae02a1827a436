package graph

import (
	"context"
	"hash/crc32"
	"slices"

	"github.com/gosql/gosql/internal/memory"
	"github.com/gosql/gosql/internal/sqlerr"
	"github.com/gosql/gosql/sql"
)

// algorithms is a [topology] of any type of id.
type algorithms interface {
	degrees(r *run) (*sql.DataFrame, error)
	pageRank(r *run, options PageRankOptions) (*sql.DataFrame, error)
	components(r *run) (*sql.DataFrame, error)
	shortestPaths(r *run, landmarks []any) (*sql.DataFrame, error)
	triangles(r *run) (*sql.DataFrame, error)
	release()
}

// A topology is a graph that has been laid out, and is kept in the cache.
type topology[K id, V, E any] struct {
	session  *sql.Session
	parts    sharded[*part[K, V, E]]
	blocks   sharded[*block]
	ids      sharded[[]K]
	vertices int64
	digests  []uint32
}

func newTopology[K id, V, E any](ctx context.Context, from layout, readVertices reader[K, V], readEdges reader[K, E]) (*topology[K, V, E], error) {
	r := &run{ctx: ctx}
	t := &topology[K, V, E]{session: from.edges.Session(), parts: load(r, from, readVertices, readEdges)}
	t.vertices = r.tally
	t.blocks = mapped(t.parts, blockOf[K, V, E]{})
	t.ids = mapped(t.parts, idsOf[K, V, E]{})
	t.digests = collect(r, mappedBy(t.blocks, digest))
	if r.err == nil && t.vertices == 0 {
		r.err = sqlerr.New(invalidGraph+".EMPTY", "the graph is empty: it has no edges and no vertices")
	}
	if r.err != nil {
		r.release()
		return nil, r.err
	}
	return t, nil
}

func (t *topology[K, V, E]) release() {
	t.parts.Unpersist()
}

type blockOf[K id, V, E any] struct{}

func (blockOf[K, V, E]) apply(p *part[K, V, E]) (*block, error) {
	return &p.block, nil
}

type idsOf[K id, V, E any] struct{}

func (idsOf[K, V, E]) apply(p *part[K, V, E]) ([]K, error) {
	return p.ids, nil
}

func digest(b *block) (crc uint32) {
	for _, numbers := range append([][]int32{b.edges.starts, b.edges.items, b.starts}, b.routes...) {
		crc = crc32.Update(crc, crc32.IEEETable, memory.Bytes(numbers))
	}
	return crc
}

// finish returns the error of a run. A block that was lost meanwhile was made again from the input, and if that
// has changed, the states that were saved before do not belong to it.
func (t *topology[K, V, E]) finish(r *run) error {
	digests := collect(r, mappedBy(t.blocks, digest))
	if r.err == nil && !slices.Equal(digests, t.digests) {
		return sqlerr.New("NONDETERMINISTIC_INPUT", "a part of the graph was lost, and its input has changed since it was first read").
			WithHint("Make the graph again, from a copy of its tables.")
	}
	return r.err
}
