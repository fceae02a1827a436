package graph

import (
	"github.com/gosql/gosql/internal/memory"
)

// A place tells a partition which one it is.
type place struct {
	part, parts int
}

// A ref names a vertex throughout the graph: its owner in the high half, and its number there in the low.
type ref = int64

func (p place) ref(vertex int) ref {
	return ref(p.part)<<32 | ref(vertex)
}

func ownerOf(vertex ref) int {
	return int(vertex >> 32)
}

// A block is one partition of a graph: the vertices that it owns, numbered from 0, and the edges
// that leave them. An edge ends at a mirror, which stands for a vertex of any partition, so that all
// that passes between a block and one vertex is one value.
type block struct {
	place
	// edges has a list of mirrors for each vertex.
	edges lists[int32]
	mirrors
}

func (b *block) vertices() int {
	return b.edges.count()
}

// mirrors ties the mirrors of a partition to their owners, and its vertices to their mirrors.
// Both sides know the order, so letters carry values alone.
type mirrors struct {
	// starts has where the mirrors of each owner begin, and then their number.
	starts []int32
	// routes has, for each partition, the vertex of this one that each of its mirrors stands for.
	routes [][]int32
}

func (m *mirrors) mirrorCount() int {
	return int(m.starts[len(m.starts)-1])
}

// spread sends the value of each vertex to its mirrors, where [mirrored] reads it.
func spread[T any](m *mirrors, values []T, post func(int, []T) error) error {
	for to, route := range m.routes {
		if len(route) == 0 {
			continue
		}
		if err := post(to, pick(values, route)); err != nil {
			return err
		}
	}
	return nil
}

// mirrored returns the value of each mirror.
func mirrored[T any](m *mirrors, in inbox[[]T]) ([]T, error) {
	values := make([]T, m.mirrorCount())
	err := in.each(func(owner int, body []T) error {
		copy(values[m.starts[owner]:], body)
		return nil
	})
	return values, err
}

// report sends a value for each mirror to its owner, where [reported] reads it.
func report[T any](m *mirrors, values []T, post func(int, []T) error) error {
	return lists[T]{m.starts, values}.postEach(post)
}

// reported gives read each letter's values, with the vertices that they are for.
func reported[T any](m *mirrors, in inbox[[]T], read func(vertices []int32, values []T)) error {
	return in.each(func(from int, body []T) error {
		read(m.routes[from], body)
		return nil
	})
}

// addReported adds the reported numbers to those of their vertices.
func addReported[N int64 | float64](m *mirrors, in inbox[[]N], sums []N) error {
	return reported(m, in, func(vertices []int32, values []N) {
		for i, vertex := range vertices {
			sums[vertex] += values[i]
		}
	})
}

// introduce tells the owners of a partition's mirrors which vertices they stand for.
func introduce(refs lists[ref], post func(int, []int32) error) error {
	vertices := make([]int32, len(refs.items))
	for i, vertex := range refs.items {
		vertices[i] = int32(vertex)
	}
	return lists[int32]{refs.starts, vertices}.postEach(post)
}

// introduced returns the ties that [introduce] made.
func introduced(refs lists[ref], in inbox[[]int32]) (mirrors, error) {
	m := mirrors{starts: refs.starts, routes: make([][]int32, refs.count())}
	err := in.each(func(from int, route []int32) error {
		m.routes[from] = route
		return nil
	})
	return m, err
}

// lists is a number of lists in one array.
type lists[T any] struct {
	// starts has where each list begins, and then the number of items.
	starts []int32
	items  []T
}

func (l lists[T]) count() int {
	return len(l.starts) - 1
}

func (l lists[T]) of(i int) []T {
	return l.items[l.starts[i]:l.starts[i+1]]
}

// postEach sends each list that is not empty to the partition of its number.
func (l lists[T]) postEach(post func(int, []T) error) error {
	for to := range l.count() {
		if len(l.of(to)) == 0 {
			continue
		}
		if err := post(to, l.of(to)); err != nil {
			return err
		}
	}
	return nil
}

// group puts each item in the list that its key numbers, and keeps their order.
func group[T any](keys []int32, count int, items []T) lists[T] {
	// The counts are two places on, so that filling the lists leaves their starts in place.
	next := memory.Make[int32](count + 2)
	for _, key := range keys {
		next[key+2]++
	}
	for i := 2; i < len(next); i++ {
		next[i] += next[i-1]
	}
	grouped := make([]T, len(items))
	for i, key := range keys {
		grouped[next[key+1]] = items[i]
		next[key+1]++
	}
	return lists[T]{next[:count+1], grouped}
}

func pick[T any](values []T, indexes []int32) []T {
	picked := make([]T, len(indexes))
	for i, index := range indexes {
		picked[i] = values[index]
	}
	return picked
}

// sequence returns the numbers below n.
func sequence(n int) []int32 {
	numbers := make([]int32, n)
	for i := range numbers {
		numbers[i] = int32(i)
	}
	return numbers
}

// sources returns the vertex that each edge leaves.
func sources(edges lists[int32]) []int32 {
	from := make([]int32, len(edges.items))
	for vertex := range edges.count() {
		for i := edges.starts[vertex]; i < edges.starts[vertex+1]; i++ {
			from[i] = int32(vertex)
		}
	}
	return from
}
