package graph

import (
	"slices"

	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/exec/hashtable"
)

// An id is the Go type of a graph's vertex ids.
type id interface {
	int64 | string
}

func typeOf[K id]() *types.Type {
	if _, text := any(*new(K)).(string); text {
		return types.String
	}
	return types.BigInt
}

// A numbering gives each distinct key a number, from 0, in order of arrival.
type numbering[K id] struct {
	table *hashtable.Table
	batch columnar.Vector
}

// numbered returns a numbering that starts with the given keys.
func numbered[K id](keys []K) *numbering[K] {
	n := &numbering[K]{table: hashtable.New([]*types.Type{typeOf[K]()})}
	n.table.Reset(len(keys))
	n.add(nil, keys)
	return n
}

func (n *numbering[K]) count() int {
	return n.table.Len()
}

// add appends the number of each key to numbers.
func (n *numbering[K]) add(numbers []int32, keys []K) []int32 {
	return n.look(numbers, keys, n.table.Insert)
}

// find is like add, but gives [hashtable.Absent] for a new key.
func (n *numbering[K]) find(numbers []int32, keys []K) []int32 {
	return n.look(numbers, keys, n.table.NewFinder().Find)
}

func (n *numbering[K]) look(numbers []int32, keys []K, probe func([]int32, []*columnar.Vector)) []int32 {
	numbers = slices.Grow(numbers, len(keys))
	columns := []*columnar.Vector{&n.batch}
	for batch := range slices.Chunk(keys, columnar.BatchSize) {
		fill(&n.batch, typeOf[K](), batch, 0, len(batch))
		first := len(numbers)
		numbers = numbers[:first+len(batch)]
		probe(numbers[first:], columns)
	}
	return numbers
}

// keys returns the keys in the order of their numbers.
func (n *numbering[K]) keys() []K {
	return idsIn[K](n.table.Keys().Columns[0].Clone())
}

// idsIn returns the values of a flat vector that will not change, and shares its memory.
func idsIn[K id](v *columnar.Vector) []K {
	if typeOf[K]() == types.BigInt {
		return any(columnar.Values[int64](v)).([]K)
	}
	texts := make([]string, v.Len())
	for i := range texts {
		texts[i] = v.Text(i)
	}
	return any(texts).([]K)
}

// byOwner makes mirrors of the keys: it lists those of each owner, and changes numbers to places in those lists.
func (n *numbering[K]) byOwner(numbers []int32, parts int, owner func(K) int) lists[K] {
	keys := n.keys()
	order := group(ownersOf(keys, owner), parts, sequence(len(keys)))
	moved := make([]int32, len(keys))
	for to, from := range order.items {
		moved[from] = int32(to)
	}
	for i, number := range numbers {
		numbers[i] = moved[number]
	}
	return lists[K]{order.starts, pick(keys, order.items)}
}

func ownersOf[K id](keys []K, owner func(K) int) []int32 {
	owners := make([]int32, len(keys))
	for i, key := range keys {
		owners[i] = int32(owner(key))
	}
	return owners
}
