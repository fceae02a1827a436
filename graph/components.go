package graph

import (
	"context"
	"math"
	"slices"

	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/sql"
)

// ConnectedComponents returns the columns id and component, which is the lowest id among the
// vertices that can be reached along edges in either direction.
func (g *Graph) ConnectedComponents(ctx context.Context) (*sql.DataFrame, error) {
	return g.compute(ctx, "Connected components", g.topology.components)
}

var componentColumns = types.Schema{{Name: "component"}}

// components grows a forest as FastSV does (Zhang, Azad and Hu, 2020). Each round hooks trees onto
// lower neighbours and halves their height, so the rounds grow with the logarithm of a chain's
// length. They work on the islands of each block, and so never look at an edge.
func (t *topology[K, V, E]) components(r *run) (*sql.DataFrame, error) {
	blocks := keep(r, mappedBy(t.blocks, findIslands))
	defer blocks.Unpersist()
	state := settle(r, mappedBy(blocks, seedlings))
	for changed := true; changed; changed = r.tally > 0 {
		state = settle(r, mappedBy(zip(blocks, shorten(r, state)), mirrorParents))
		state = exchange(r, blocks, state, meetingParents{})
		state = exchange(r, blocks, state, askingParents{})
		state = exchange(r, blocks, state, comparingIslands{})
		state = exchange(r, blocks, state, comparingMirrors{})
		state = exchange(r, blocks, state, hooking{})
	}
	// The last round changed no parent, so its ties to them hold, and each is a root.
	lowest := exchange(r, t.ids, state, findingLowest[K]{})
	named := exchange(r, t.ids, lowest, tellingLowest[K]{})
	return t.result(r, componentColumns, tabulate(r, t.ids, named, besideIDs[K, K]{}))
}

// islands are the sets of a block's vertices and mirrors that its own edges connect.
type islands struct {
	place
	mirrors
	// ofVertex and ofMirror number them, below total.
	ofVertex, ofMirror []int32
	total              int
}

func findIslands(b *block) *islands {
	vertices := int32(b.vertices())
	leader := sequence(b.vertices() + b.mirrorCount())
	find := func(x int32) int32 {
		for leader[x] != x {
			leader[x] = leader[leader[x]]
			x = leader[x]
		}
		return x
	}
	join := func(root, member int32) int32 {
		other := find(member)
		leader[max(root, other)] = min(root, other)
		return min(root, other)
	}
	for i, vertex := range b.routes[b.part] {
		join(vertex, vertices+b.starts[b.part]+int32(i))
	}
	for vertex := range vertices {
		root := find(vertex)
		for _, mirror := range b.edges.of(int(vertex)) {
			root = join(root, vertices+mirror)
		}
	}
	// A leader is below those that it leads, so its number is known by the time that they need it.
	found := &islands{place: b.place, mirrors: b.mirrors, ofVertex: leader[:vertices], ofMirror: leader[vertices:]}
	for x, above := range leader {
		if int(above) == x {
			leader[x] = int32(found.total)
			found.total++
		} else {
			leader[x] = leader[above]
		}
	}
	return found
}

// A forest gives each vertex a parent in its component, which is itself or has a lower ref.
type forest struct {
	parent []ref
	// parents mirrors the distinct parents, up ties those mirrors, and slot has that of each vertex.
	parents lists[ref]
	up      mirrors
	slot    []int32
	// grandparent is the parent's parent. least is the lowest of them on each island, and lowest that around each vertex.
	grandparent, least, lowest []ref
	changed                    int64
}

func (f forest) tally() int64 {
	return f.changed
}

func seedlings(b *islands) forest {
	parent := make([]ref, len(b.ofVertex))
	for vertex := range parent {
		parent[vertex] = b.ref(vertex)
	}
	return forest{parent: parent}
}

func mirrorParents(now both[*islands, forest]) forest {
	distinct := numbered[ref](nil)
	f := forest{parent: now.state.parent, slot: distinct.add(nil, now.state.parent)}
	f.parents = distinct.byOwner(f.slot, now.graph.parts, ownerOf)
	return f
}

type meetingParents struct{}

func (meetingParents) Send(_ *islands, f forest, post func(int, []int32) error) error {
	return introduce(f.parents, post)
}

func (meetingParents) Receive(_ *islands, f forest, in inbox[[]int32]) (_ forest, err error) {
	f.up, err = introduced(f.parents, in)
	return f, err
}

type askingParents struct{}

func (askingParents) Send(_ *islands, f forest, post func(int, []ref) error) error {
	return spread(&f.up, f.parent, post)
}

func (askingParents) Receive(_ *islands, f forest, in inbox[[]ref]) (forest, error) {
	above, err := mirrored(&f.up, in)
	f.grandparent = pick(above, f.slot)
	return f, err
}

type comparingIslands struct{}

func (comparingIslands) Send(b *islands, f forest, post func(int, []ref) error) error {
	return spread(&b.mirrors, f.grandparent, post)
}

func (comparingIslands) Receive(b *islands, f forest, in inbox[[]ref]) (forest, error) {
	f.least = slices.Repeat([]ref{math.MaxInt64}, b.total)
	lower(f.least, b.ofVertex, f.grandparent)
	err := in.each(func(owner int, grandparents []ref) error {
		lower(f.least, b.ofMirror[b.starts[owner]:], grandparents)
		return nil
	})
	return f, err
}

type comparingMirrors struct{}

func (comparingMirrors) Send(b *islands, f forest, post func(int, []ref) error) error {
	return report(&b.mirrors, pick(f.least, b.ofMirror), post)
}

func (comparingMirrors) Receive(b *islands, f forest, in inbox[[]ref]) (forest, error) {
	f.lowest = pick(f.least, b.ofVertex)
	return f, lowerToReported(&b.mirrors, in, f.lowest)
}

// hooking moves each vertex, and its parent too, below the lowest grandparent around it.
type hooking struct{}

func (hooking) Send(_ *islands, f forest, post func(int, []ref) error) error {
	offers := slices.Clone(f.parents.items)
	lower(offers, f.slot, f.lowest)
	return report(&f.up, offers, post)
}

func (hooking) Receive(_ *islands, f forest, in inbox[[]ref]) (forest, error) {
	next := forest{parent: slices.Clone(f.lowest), up: f.up, slot: f.slot}
	err := lowerToReported(&f.up, in, next.parent)
	for vertex, parent := range next.parent {
		if parent != f.parent[vertex] {
			next.changed++
		}
	}
	return next, err
}

// lower brings the entry of least at each index down to its value.
func lower[K id](least []K, indexes []int32, values []K) {
	for i, value := range values {
		if value < least[indexes[i]] {
			least[indexes[i]] = value
		}
	}
}

func lowerToReported[K id](m *mirrors, in inbox[[]K], least []K) error {
	return reported(m, in, func(vertices []int32, values []K) { lower(least, vertices, values) })
}

// findingLowest gives each root the lowest id in its tree.
type findingLowest[K id] struct{}

func (findingLowest[K]) Send(ids []K, f forest, post func(int, []K) error) error {
	least := make([]K, f.up.mirrorCount())
	for vertex, slot := range f.slot {
		least[slot] = ids[vertex]
	}
	lower(least, f.slot, ids)
	return report(&f.up, least, post)
}

func (findingLowest[K]) Receive(ids []K, f forest, in inbox[[]K]) (both[forest, []K], error) {
	lowest := slices.Clone(ids)
	return both[forest, []K]{f, lowest}, lowerToReported(&f.up, in, lowest)
}

// tellingLowest gives each vertex the id that its root has found.
type tellingLowest[K id] struct{}

func (tellingLowest[K]) Send(_ []K, roots both[forest, []K], post func(int, []K) error) error {
	return spread(&roots.graph.up, roots.state, post)
}

func (tellingLowest[K]) Receive(_ []K, roots both[forest, []K], in inbox[[]K]) ([]K, error) {
	lowest, err := mirrored(&roots.graph.up, in)
	return pick(lowest, roots.graph.slot), err
}
