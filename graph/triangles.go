package graph

import (
	"context"
	"slices"

	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/exec/hashtable"
	"github.com/gosql/gosql/sql"
)

// TriangleCount returns the columns id and triangles: how many pairs of a vertex's neighbours are
// neighbours of each other. Directions, loops and parallel edges make no difference.
func (g *Graph) TriangleCount(ctx context.Context) (*sql.DataFrame, error) {
	return g.compute(ctx, "Triangle count", g.topology.triangles)
}

var triangleColumns = types.Schema{{Name: "triangles", Type: types.BigInt}}

// triangles turns each edge towards its end of higher degree, which leaves every vertex with few
// edges. A triangle is then found once, at its lowest corner.
func (t *topology[K, V, E]) triangles(r *run) (*sql.DataFrame, error) {
	turned := exchange(r, t.blocks, countDegrees(r, t.blocks), turning{})
	moved := exchange(r, t.blocks, turned, moving{})
	linked := exchange(r, t.blocks, moved, meetingHigher{})
	closed := exchange(r, t.blocks, linked, closing{})
	return t.result(r, triangleColumns, tabulate(r, t.ids, exchange(r, t.blocks, closed, totalling{}), besideIDs[K, int64]{}))
}

// A standing puts all vertices in one order.
type standing struct {
	degree int64
	vertex ref
}

func (s standing) below(other standing) bool {
	return s.degree < other.degree || s.degree == other.degree && s.vertex < other.vertex
}

func (d degrees) standings(at place) []standing {
	all := make([]standing, len(d.in))
	for vertex := range all {
		all[vertex] = standing{d.in[vertex] + d.out[vertex], at.ref(vertex)}
	}
	return all
}

// arcs are edges that leave the vertices of one partition.
type arcs struct {
	from []int32
	to   []ref
}

// turning returns a block's edges, turned upwards, by the partition that they now leave.
type turning struct{}

func (turning) Send(b *block, d degrees, post func(int, []standing) error) error {
	return spread(&b.mirrors, d.standings(b.place), post)
}

func (turning) Receive(b *block, d degrees, in inbox[[]standing]) ([]arcs, error) {
	ends, err := mirrored(&b.mirrors, in)
	turned := make([]arcs, b.parts)
	for vertex, own := range d.standings(b.place) {
		for _, mirror := range b.edges.of(vertex) {
			low, high := own, ends[mirror]
			if high.below(low) {
				low, high = high, low
			}
			if low != high {
				list := &turned[ownerOf(low.vertex)]
				list.from = append(list.from, int32(low.vertex))
				list.to = append(list.to, high.vertex)
			}
		}
	}
	return turned, err
}

// upward is a block of turned edges, none of them parallel.
type upward struct {
	edges lists[int32]
	// refs has the vertex of each mirror.
	refs lists[ref]
	mirrors
}

type moving struct{}

func (moving) Send(_ *block, turned []arcs, post func(int, arcs) error) error {
	for to, list := range turned {
		if err := post(to, list); err != nil {
			return err
		}
	}
	return nil
}

func (moving) Receive(b *block, _ []arcs, in inbox[arcs]) (upward, error) {
	var from, to []int32
	targets := numbered[ref](nil)
	err := in.each(func(_ int, list arcs) error {
		from = append(from, list.from...)
		to = targets.add(to, list.to)
		return nil
	})
	up := upward{refs: targets.byOwner(to, b.parts, ownerOf)}
	up.edges = group(from, b.vertices(), to)
	dropParallel(&up.edges, targets.count())
	return up, err
}

func dropParallel(edges *lists[int32], mirrors int) {
	// last has, for each mirror, one more than the last vertex that had an edge to it.
	last := make([]int32, mirrors)
	kept := edges.items[:0]
	for vertex := range edges.count() {
		targets := edges.of(vertex)
		edges.starts[vertex] = int32(len(kept))
		for _, mirror := range targets {
			if last[mirror] != int32(vertex+1) {
				last[mirror] = int32(vertex + 1)
				kept = append(kept, mirror)
			}
		}
	}
	edges.starts[edges.count()], edges.items = int32(len(kept)), kept
}

type meetingHigher struct{}

func (meetingHigher) Send(_ *block, up upward, post func(int, []int32) error) error {
	return introduce(up.refs, post)
}

func (meetingHigher) Receive(_ *block, up upward, in inbox[[]int32]) (_ upward, err error) {
	up.mirrors, err = introduced(up.refs, in)
	return up, err
}

// corners counts the triangles that a partition has found at its vertices, and at its mirrors.
type corners struct {
	ofVertex, ofMirror []int64
	mirrors
}

// closing sends the edges of each vertex to its mirrors. A partition looks at those of one owner at a time.
type closing struct{}

func (closing) Send(_ *block, up upward, post func(int, lists[ref]) error) error {
	ends := pick(up.refs.items, up.edges.items)
	own := lists[ref]{up.edges.starts, ends}
	for to, route := range up.routes {
		if len(route) == 0 {
			continue
		}
		onward := lists[ref]{starts: make([]int32, len(route)+1)}
		for i, vertex := range route {
			onward.starts[i+1] = onward.starts[i] + int32(len(own.of(int(vertex))))
		}
		onward.items = make([]ref, 0, onward.starts[len(route)])
		for _, vertex := range route {
			onward.items = append(onward.items, own.of(int(vertex))...)
		}
		if err := post(to, onward); err != nil {
			return err
		}
	}
	return nil
}

func (closing) Receive(_ *block, up upward, in inbox[lists[ref]]) (corners, error) {
	found := corners{make([]int64, up.edges.count()), make([]int64, up.mirrorCount()), up.mirrors}
	known := numbered(up.refs.items)
	// A mirror's flag is one place on, so that an absent one has a flag too, which is never set.
	adjacent := make([]bool, known.count()-hashtable.Absent)
	var onward lists[int32]
	err := in.each(func(owner int, letter lists[ref]) error {
		onward = lists[int32]{letter.starts, known.find(onward.items[:0], letter.items)}
		for vertex := range up.edges.count() {
			const checkEvery = 1 << 10
			if vertex%checkEvery == 0 && in.task.Err() != nil {
				return in.task.Err()
			}
			found.ofVertex[vertex] += found.around(up.edges.of(vertex), up.starts[owner], onward, adjacent)
		}
		return nil
	})
	return found, err
}

// around counts the triangles of a vertex with edges to targets, whose middle corner is one of the
// mirrors from first on that onward has the edges of. It credits their other corners.
func (c corners) around(targets []int32, first int32, onward lists[int32], adjacent []bool) (triangles int64) {
	isMiddle := func(mirror int32) bool { return uint32(mirror-first) < uint32(onward.count()) }
	if len(targets) < 2 || !slices.ContainsFunc(targets, isMiddle) {
		return 0
	}
	for _, mirror := range targets {
		adjacent[mirror-hashtable.Absent] = true
	}
	for _, middle := range targets {
		if !isMiddle(middle) {
			continue
		}
		for _, top := range onward.of(int(middle - first)) {
			if adjacent[top-hashtable.Absent] {
				c.ofMirror[middle]++
				c.ofMirror[top]++
				triangles++
			}
		}
	}
	for _, mirror := range targets {
		adjacent[mirror-hashtable.Absent] = false
	}
	return triangles
}

type totalling struct{}

func (totalling) Send(_ *block, found corners, post func(int, []int64) error) error {
	return report(&found.mirrors, found.ofMirror, post)
}

func (totalling) Receive(_ *block, found corners, in inbox[[]int64]) ([]int64, error) {
	totals := slices.Clone(found.ofVertex)
	return totals, addReported(&found.mirrors, in, totals)
}
