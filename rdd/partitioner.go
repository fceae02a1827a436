package rdd

import (
	"cmp"
	"reflect"
	"slices"

	"github.com/gosql/gosql/internal/sqlerr"
	"github.com/gosql/gosql/rdd/internal/keys"
)

// A Partitioner says which partition each key belongs to. RDDs whose partitioners are deeply equal
// are co-partitioned, and combine with no shuffle.
type Partitioner[K any] interface {
	NumPartitions() int
	// Partition returns a number from 0 to NumPartitions()-1, the same one for equal keys in every process.
	Partition(key K) int
}

type hashPartitioner[K comparable] struct {
	partitions int
	hasher     keys.Hasher[K]
}

// HashPartitioner spreads keys over n partitions by a hash that is the same in every process.
func HashPartitioner[K comparable](n int) Partitioner[K] {
	hasher, _ := keys.NewHasher[K]() // the transformation that takes the partitioner reports it
	return hashPartitioner[K]{n, hasher}
}

func (p hashPartitioner[K]) NumPartitions() int {
	return p.partitions
}

func (p hashPartitioner[K]) Partition(key K) int {
	return p.hasher.Partition(key, p.partitions)
}

func hasherOf[K comparable](operation string) (keys.Hasher[K], error) {
	hasher, err := keys.NewHasher[K]()
	if err != nil {
		return hasher, sqlerr.New("INVALID_KEY_TYPE", "%s cannot use %v as a key: %w", operation, reflect.TypeFor[K](), err).
			WithHint("Use numbers, strings, and structs and arrays of them. For a time.Time use its UnixNano.")
	}
	return hasher, nil
}

type rangePartitioner[K cmp.Ordered] struct {
	bounds []K
}

// RangePartitioner makes one partition more than there are bounds. A key goes to the partition of
// the smallest bound that is not below it, or else to the last.
func RangePartitioner[K cmp.Ordered](bounds ...K) Partitioner[K] {
	return rangePartitioner[K]{slices.Sorted(slices.Values(bounds))}
}

func (p rangePartitioner[K]) NumPartitions() int {
	return len(p.bounds) + 1
}

func (p rangePartitioner[K]) Partition(key K) int {
	partition, _ := slices.BinarySearch(p.bounds, key)
	return partition
}

// A keying is how an operation on pairs hashes and places their keys.
type keying[K comparable] struct {
	operation   string
	hasher      keys.Hasher[K]
	partitioner Partitioner[K]
	partitions  int
	err         error
}

// newKeying takes the partitioner that was asked for; failing that the largest that an input has,
// which spares that input a shuffle; failing that a hash into as many partitions as the largest input.
func newKeying[K comparable](operation string, asked []Partitioner[K], inputs ...*node) keying[K] {
	k := keying[K]{operation: operation}
	k.hasher, k.err = hasherOf[K](operation)
	largest := 1
	for _, input := range inputs {
		largest = max(largest, input.partitions)
		if p, ok := input.partitioner.(Partitioner[K]); ok && (k.partitioner == nil || p.NumPartitions() > k.partitioner.NumPartitions()) {
			k.partitioner = p
		}
	}
	switch {
	case len(asked) == 1 && asked[0] != nil:
		k.partitioner = asked[0]
	case len(asked) > 0:
		k.err = invalidArgument("%s takes at most one partitioner, which must not be nil", operation)
	}
	if k.partitioner == nil {
		k.partitioner = hashPartitioner[K]{largest, k.hasher}
	}
	k.partitions = k.partitioner.NumPartitions()
	return k
}

// holds reports whether the keys of n are already where k wants them.
func (k keying[K]) holds(n *node) bool {
	return k.err == nil && reflect.DeepEqual(n.partitioner, k.partitioner)
}

// place shuffles the pairs of r to their partitions, unless they are there.
func place[K comparable, V any](r *RDD[Pair[K, V]], k keying[K]) *RDD[Pair[K, V]] {
	if k.holds(r.node) {
		return r
	}
	placed := exchange(r.node, k.operation, k.partitions, func(t *Task, send func(int, Pair[K, V]) error) error {
		return r.each(t, t.partition, func(pair Pair[K, V]) error {
			reducer := k.partitioner.Partition(pair.Key)
			if reducer < 0 || reducer >= k.partitions {
				return invalidArgument("partitioner %T chose partition %d of %d", k.partitioner, reducer, k.partitions)
			}
			return send(reducer, pair)
		})
	})
	placed.node.fail(k.err)
	return placed.partitionedBy(k.partitioner)
}

// PartitionBy moves each pair to the partition that p gives its key.
func PartitionBy[K comparable, V any](r *RDD[Pair[K, V]], p Partitioner[K]) *RDD[Pair[K, V]] {
	return Build(placed[K, V]{r, p})
}

type placed[K comparable, V any] struct {
	r           *RDD[Pair[K, V]]
	partitioner Partitioner[K]
}

func (p placed[K, V]) Build() *RDD[Pair[K, V]] {
	return place(p.r, newKeying("PartitionBy", []Partitioner[K]{p.partitioner}))
}
