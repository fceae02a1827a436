package graph

import (
	"context"
	"hash/crc32"
	"slices"

	"github.com/gosql/gosql/internal/memory"
	"github.com/gosql/gosql/internal/sqlerr"
	"github.com/gosql/gosql/rdd"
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
	parts    *rdd.RDD[*part[K, V, E]]
	blocks   *rdd.RDD[*block]
	ids      *rdd.RDD[[]K]
	vertices int64
	digests  []uint32
}

func newTopology[K id, V, E any](ctx context.Context, from layout) (*topology[K, V, E], error) {
	r := &run{ctx: ctx}
	t := &topology[K, V, E]{session: from.edges.Session(), parts: load[K, V, E](r, from)}
	t.vertices, t.blocks, t.ids = r.tally, mapped(t.parts, blockOf[K, V, E]{}), mapped(t.parts, idsOf[K, V, E]{})
	t.digests = collect(r, rdd.Map(t.blocks, digest))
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

// A tabulator makes the rows of a result from a partition's ids and last state.
type tabulator[K id, S, Row any] = mapping[both[[]K, S], []Row]

// tabulate returns rows that no longer depend on the graph or the run.
func tabulate[K id, S, Row any](r *run, ids *rdd.RDD[[]K], last *rdd.RDD[S], rows tabulator[K, S, Row]) *rdd.RDD[Row] {
	return rdd.Build[Row](flattening[Row]{checkpoint(r, mapped(zip(ids, last), rows))})
}

type flattening[Row any] struct {
	slices *rdd.RDD[[]Row]
}

func (f flattening[Row]) Build() *rdd.RDD[Row] {
	return rdd.FlatMap(f.slices, func(rows []Row) []Row { return rows })
}

// result ends a run. A block that was lost meanwhile was made again from the input, and if that
// has changed, the states that were saved before do not belong to it.
func result[K id, V, E, Row any](r *run, t *topology[K, V, E], rows *rdd.RDD[Row]) (*sql.DataFrame, error) {
	digests := collect(r, rdd.Map(t.blocks, digest))
	switch {
	case r.err != nil:
		return nil, r.err
	case !slices.Equal(digests, t.digests):
		return nil, sqlerr.New("NONDETERMINISTIC_INPUT", "a part of the graph was lost, and its input has changed since it was first read").
			WithHint("Make the graph again, from a copy of its tables.")
	}
	return sql.FromRDD(t.session, rows), nil
}
