package graph

import (
	"context"
	"math"
	"math/bits"
	"reflect"
	"slices"

	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/exec/hashtable"
	"github.com/gosql/gosql/internal/sqlerr"
	"github.com/gosql/gosql/rdd"
	"github.com/gosql/gosql/sql"
)

// ShortestPaths returns the columns id, landmark and distance: the fewest edges on a path from each
// vertex to each of the landmarks, which are ids. There is no row where there is no path.
// For lengths that are not all 1, use [Pregel].
func (g *Graph) ShortestPaths(ctx context.Context, landmarks ...any) (*sql.DataFrame, error) {
	return g.compute(ctx, "Shortest paths", func(r *run) (*sql.DataFrame, error) { return g.topology.shortestPaths(r, landmarks) })
}

// A marks has a bit for each of the landmarks that one search starts from.
type marks = uint32

const landmarksPerSearch = 32

// shortestPaths searches breadth first, against the edges, with one round for each hop.
func (t *topology[K, V, E]) shortestPaths(r *run, given []any) (*sql.DataFrame, error) {
	landmarks, err := landmarkIDs[K](given)
	if err != nil {
		return nil, err
	}
	located := collect(r, mapped(t.ids, locating[K]{landmarks}))
	for i, landmark := range landmarks {
		if r.err == nil && !slices.ContainsFunc(located, func(vertices []int32) bool { return vertices[i] != hashtable.Absent }) {
			return nil, sqlerr.New(invalidArgument, "the landmark %#v is not a vertex of the graph", landmark)
		}
	}
	blocks := keep(r, mappedBy(t.blocks, reverse))
	defer blocks.Unpersist()
	var found []*rdd.RDD[box]
	for first := 0; first < len(landmarks); first += landmarksPerSearch {
		end := min(first+landmarksPerSearch, len(landmarks))
		start := make(searchStart, len(located))
		for part, vertices := range located {
			start[part] = vertices[first:end]
		}
		state := settle(r, mapped(blocks, start))
		for r.tally > 0 {
			state = exchange(r, blocks, shorten(r, state), hopping{})
		}
		found = append(found, tabulate(r, t.ids, state, pathRows[K]{landmarks[first:end]}).RDD)
	}
	return t.result(r, pathColumns, sharded[table]{rdd.Union(found...)})
}

// landmarkIDs returns the distinct landmarks.
func landmarkIDs[K id](given []any) ([]K, error) {
	if len(given) == 0 {
		return nil, sqlerr.New(invalidArgument, "shortest paths need at least one landmark")
	}
	ids := make([]K, len(given))
	for i, landmark := range given {
		switch value := reflect.ValueOf(landmark); {
		case landmark == nil:
			return nil, sqlerr.New(invalidArgument, "landmark %d is NULL", i+1)
		case value.CanInt():
			landmark = value.Int()
		case value.CanUint() && value.Uint() <= math.MaxInt64:
			landmark = int64(value.Uint())
		}
		var ok bool
		if ids[i], ok = landmark.(K); !ok {
			return nil, sqlerr.New(invalidArgument, "landmark %d is not a %s, as the ids of the graph are", i+1, typeOf[K]().SQL())
		}
	}
	slices.Sort(ids)
	return slices.Compact(ids), nil
}

// locating returns the number that each landmark has in a partition, if it is there.
type locating[K id] struct {
	landmarks []K
}

func (l locating[K]) apply(ids []K) ([]int32, error) {
	return numbered(ids).find(nil, l.landmarks), nil
}

// reversed is a block turned around, so that a round costs only as much as it finds.
type reversed struct {
	place
	starts []int32
	// sources has, for each mirror, the vertices that have an edge to it.
	sources lists[int32]
	// copies has the mirrors of each vertex: their partition, and their place among those that it has of this one.
	copies lists[ref]
}

func reverse(b *block) *reversed {
	vertices := slices.Concat(b.routes...)
	copies := make([]ref, 0, len(vertices))
	for holder, route := range b.routes {
		for i := range route {
			copies = append(copies, place{part: holder}.ref(i))
		}
	}
	return &reversed{b.place, b.starts, group(b.edges.items, b.mirrorCount(), sources(b.edges)), group(vertices, b.vertices(), copies)}
}

// An arrival says that some landmarks are at a distance from a vertex, or in a letter from a mirror.
type arrival struct {
	vertex    int32
	landmarks marks
	distance  int32
}

// A search is the state of one.
type search struct {
	// seen has the landmarks that have been found for each vertex.
	seen     []marks
	distance int32
	frontier []arrival
	// earlier has the arrivals before the frontier. Each run is less than half as long as the one
	// before, so that states share them, and few are ever copied.
	earlier [][]arrival
}

func (s *search) tally() int64 {
	return int64(len(s.frontier))
}

// arrivals returns all so far, as the field earlier has them.
func (s *search) arrivals() [][]arrival {
	runs, last := s.earlier, s.frontier
	for len(runs) > 0 && 2*len(last) >= len(runs[len(runs)-1]) {
		runs, last = runs[:len(runs)-1], slices.Concat(runs[len(runs)-1], last)
	}
	return append(slices.Clip(runs), last)
}

// searchStart has, for each partition, what [locating] found there.
type searchStart [][]int32

func (start searchStart) apply(b *reversed) (*search, error) {
	s := &search{seen: make([]marks, b.copies.count())}
	for i, vertex := range start[b.part] {
		if vertex != hashtable.Absent {
			s.seen[vertex] = 1 << i
			s.frontier = append(s.frontier, arrival{vertex: vertex, landmarks: 1 << i})
		}
	}
	return s, nil
}

type hopping struct{}

func (hopping) Send(b *reversed, s *search, post func(int, []arrival) error) error {
	count := 0
	for _, found := range s.frontier {
		count += len(b.copies.of(int(found.vertex)))
	}
	holders, news := make([]int32, 0, count), make([]arrival, 0, count)
	for _, found := range s.frontier {
		for _, mirror := range b.copies.of(int(found.vertex)) {
			holders = append(holders, int32(ownerOf(mirror)))
			news = append(news, arrival{vertex: int32(mirror), landmarks: found.landmarks})
		}
	}
	return group(holders, b.parts, news).postEach(post)
}

func (hopping) Receive(b *reversed, s *search, in inbox[[]arrival]) (*search, error) {
	next := &search{seen: slices.Clone(s.seen), distance: s.distance + 1, earlier: s.arrivals()}
	err := in.each(func(owner int, news []arrival) error {
		for _, found := range news {
			for _, vertex := range b.sources.of(int(b.starts[owner] + found.vertex)) {
				seen := next.seen[vertex]
				if found.landmarks&^seen == 0 {
					continue
				}
				if seen == s.seen[vertex] {
					next.frontier = append(next.frontier, arrival{vertex: vertex, distance: next.distance})
				}
				next.seen[vertex] = seen | found.landmarks
			}
		}
		return nil
	})
	for i, found := range next.frontier {
		next.frontier[i].landmarks = next.seen[found.vertex] &^ s.seen[found.vertex]
	}
	return next, err
}

var pathColumns = types.Schema{{Name: "landmark"}, {Name: "distance", Type: types.Int}}

type pathRows[K id] struct {
	landmarks []K
}

func (p pathRows[K]) apply(last both[[]K, *search]) (table, error) {
	count := 0
	for _, seen := range last.state.seen {
		count += bits.OnesCount32(seen)
	}
	ids := make([]K, 0, count)
	landmarks := make([]K, 0, count)
	distances := make([]int32, 0, count)
	for _, arrivals := range last.state.arrivals() {
		for _, found := range arrivals {
			for rest := found.landmarks; rest != 0; rest &= rest - 1 {
				ids = append(ids, last.graph[found.vertex])
				landmarks = append(landmarks, p.landmarks[bits.TrailingZeros32(rest)])
				distances = append(distances, found.distance)
			}
		}
	}
	return tableOf(count, ids, landmarks, distances), nil
}
