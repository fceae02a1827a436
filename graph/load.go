package graph

import (
	"slices"

	"github.com/gosql/gosql/internal/memory"
	"github.com/gosql/gosql/internal/sqlerr"
	"github.com/gosql/gosql/rdd"
	"github.com/gosql/gosql/sql"
)

const (
	// usualPartitionSize is about the most edges in a partition, which a task holds a few times over.
	usualPartitionSize = 4 << 20
	// maxPartitionSize keeps the numbers within a partition in 32 bits.
	maxPartitionSize = 1 << 30
	// smallGraph is the size below which a second partition costs more than it gains.
	smallGraph = 1 << 14
)

// A part is a block with the ids of its vertices, and the rows of its vertices and edges in the block's order.
type part[K id, V, E any] struct {
	block
	ids        []K
	vertexRows []V
	edgeRows   []E
}

func (p *part[K, V, E]) tally() int64 {
	return int64(len(p.ids))
}

// A layout is what a graph is made of.
type layout struct {
	// vertices is nil if they are the ends of the edges.
	vertices, edges *sql.DataFrame
	// parts is 0 to choose by the size.
	parts int
}

// load checks a graph and lays it out. The parts are the run's latest state, and the number of vertices its tally.
func load[K id, V, E any](r *run, from layout, readVertices reader[K, V], readEdges reader[K, E]) sharded[*part[K, V, E]] {
	cluster := from.edges.Session().RDDContext()
	edges := read(r, readEdges, from.edges, input{"edges", "src", "dst"})
	defer edges.Unpersist()
	size := r.tally
	vertices := nothing[*chunk[K, V]](from.edges.Session())
	if from.vertices != nil {
		vertices = read(r, readVertices, from.vertices, input{"vertices", "id", "id"})
		defer vertices.Unpersist()
		size = max(size, r.tally)
	}
	parts := from.parts
	if parts == 0 {
		parts = partitionsFor(size, cluster.Parallelism())
	}
	listed := from.vertices != nil
	drafts := settle(r, mapped(zip(shares(vertices, parts), shares(edges, parts)), drafting[K, V, E]{parts, listed}))
	return exchange(r, places(cluster, parts), drafts, linking[K, V, E]{listed})
}

func places(cluster *rdd.Context, parts int) sharded[place] {
	all := make([]box, parts)
	for i := range all {
		all[i].Value = place{i, parts}
	}
	return sharded[place]{rdd.Parallelize(cluster, all, parts)}
}

func partitionsFor(size int64, cores int) int {
	if few := int(size/smallGraph) + 1; few < cores {
		return few
	}
	return cores * int(size/int64(cores*usualPartitionSize)+1)
}

// A draft is a part that lacks its routes, and any vertices that edges only enter.
type draft[K id, V, E any] struct {
	part[K, V, E]
	mirrorIDs lists[K]
}

// drafting numbers the vertices and the mirrors of a partition. listed tells that there is a table of vertices.
type drafting[K id, V, E any] struct {
	parts  int
	listed bool
}

func (d drafting[K, V, E]) apply(given both[share[K, V], share[K, E]]) (*draft[K, V, E], error) {
	vertices, edges := given.graph, given.state
	out := new(draft[K, V, E])
	own := numbered[K](nil)
	targets := numbered[K](nil)
	for _, c := range vertices.chunks {
		for i, number := range own.add(nil, c.src) {
			if int(number) != len(out.vertexRows)+i {
				return nil, sqlerr.New(invalidGraph+".DUPLICATE_ID", "the column id of the vertices has %#v more than once", c.src[i])
			}
		}
		out.vertexRows = append(out.vertexRows, c.rows...)
	}
	from := memory.Make[int32](edges.size)[:0]
	to := memory.Make[int32](edges.size)[:0]
	rows := make([]E, 0, edges.size)
	for _, c := range edges.chunks {
		from = own.add(from, c.src)
	}
	out.ids = own.keys()
	if d.listed && len(out.ids) > vertices.size {
		return nil, errUnknown("src", out.ids[vertices.size])
	}
	for _, c := range edges.chunks {
		to = targets.add(to, c.dst)
		rows = append(rows, c.rows...)
	}
	out.mirrorIDs = targets.byOwner(to, d.parts, rdd.HashPartitioner[K](d.parts).Partition)
	out.edges = group(from, len(out.ids), to)
	out.edgeRows = rows
	if _, unwanted := any(rows).([]none); !unwanted {
		out.edgeRows = group(from, len(out.ids), rows).items
	}
	return out, nil
}

func errUnknown[K id](column string, vertex K) error {
	return sqlerr.New(invalidGraph+".UNKNOWN_VERTEX", "the column %s of the edges has %#v, which is not an id of the vertices", column, vertex)
}

// linking has the owner of each mirror find its vertex.
type linking[K id, V, E any] struct {
	listed bool
}

func (linking[K, V, E]) Send(_ place, d *draft[K, V, E], post func(int, []K) error) error {
	return d.mirrorIDs.postEach(post)
}

func (l linking[K, V, E]) Receive(at place, d *draft[K, V, E], in inbox[[]K]) (*part[K, V, E], error) {
	p, own := d.part, numbered(d.ids)
	p.place = at
	p.mirrors = mirrors{starts: d.mirrorIDs.starts, routes: make([][]int32, at.parts)}
	err := in.each(func(from int, ids []K) error {
		p.routes[from] = own.add(nil, ids)
		return nil
	})
	if err != nil || own.count() == len(d.ids) {
		return &p, err
	}
	p.ids = own.keys()
	if l.listed {
		return nil, errUnknown("dst", p.ids[len(d.ids)])
	}
	noEdges := slices.Repeat([]int32{int32(len(p.edges.items))}, len(p.ids)-len(d.ids))
	p.edges.starts = slices.Concat(p.edges.starts, noEdges)
	return &p, nil
}
