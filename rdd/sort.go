package rdd

import (
	"cmp"
	"reflect"
	"slices"
	"unsafe"

	"github.com/gosql/gosql/internal/codec"
	"github.com/gosql/gosql/internal/memory"
	"github.com/gosql/gosql/rdd/internal/keys"
)

// An Order is the direction of a sort.
type Order bool

// The two directions. NaN is smaller than every number, as for [cmp.Compare].
const (
	Ascending  Order = false
	Descending Order = true
)

// samplesPerPartition is how many elements of each partition choose a sort's bounds.
const samplesPerPartition = 128

// SortBy sorts r by key; see [RDD.SortFunc].
func SortBy[T any, K cmp.Ordered](r *RDD[T], key func(T) K, order Order) *RDD[T] {
	return Values(SortByKey(KeyBy(r, key), order))
}

// SortByKey sorts pairs by their keys; see [RDD.SortFunc].
func SortByKey[K cmp.Ordered, V any](r *RDD[Pair[K, V]], order Order) *RDD[Pair[K, V]] {
	return Build(sortedByKey[K, V]{r, order})
}

type sortedByKey[K cmp.Ordered, V any] struct {
	r     *RDD[Pair[K, V]]
	order Order
}

func (s sortedByKey[K, V]) Build() *RDD[Pair[K, V]] {
	compare := func(a, b Pair[K, V]) int { return cmp.Compare(a.Key, b.Key) }
	if s.order == Descending {
		compare = func(a, b Pair[K, V]) int { return cmp.Compare(b.Key, a.Key) }
	}
	return sorted[Pair[K, V]]{r: s.r, compare: compare, keyOrder: &s.order}.Build()
}

// SortFunc sorts r across all its partitions, and keeps the order of elements that compare equal.
// The result has as many partitions as r, and uses disk if they do not fit in memory. It reads r twice,
// first for a sample that decides where partitions begin.
func (r *RDD[T]) SortFunc(compare func(a, b T) int) *RDD[T] {
	return Build(sorted[T]{r: r, compare: compare})
}

type sorted[T any] struct {
	r       *RDD[T]
	compare func(a, b T) int
	// keyOrder is set if T is a Pair that compare orders by its key, which a radix sort does faster.
	keyOrder *Order
}

func (s sorted[T]) Build() *RDD[T] {
	ranges, compare := s.r, s.compare
	if s.r.node.partitions > 1 {
		ranges = intoRanges(s.r, compare)
	}
	return narrow(ranges, "Sort", func(t *Task, partition int, emit func(T) error) error {
		return sortPartition(t, ranges.input(t, partition), compare, s.keyOrder, emit)
	})
}

// A sample stands for a partition of count elements.
type sample[T any] struct {
	items []T
	count int64
}

// intoRanges shuffles r so that no partition has an element above one of the next.
func intoRanges[T any](r *RDD[T], compare func(a, b T) int) *RDD[T] {
	partitions := r.node.partitions
	samples := newShuffle(r.node, "Sort sample", 1, func(t *Task) (any, error) {
		s, err := takeSample(t, r.input(t, t.partition))
		return []sample[T]{s}, err
	})
	bounds := exchange(samples.reader, "Sort bounds", 1, func(t *Task, send func(int, T) error) error {
		var items []T
		var weights []float64
		err := samples.read(t, 0, func(block any) error {
			s := block.(sample[T])
			for _, item := range s.items {
				items = append(items, item)
				weights = append(weights, float64(s.count)/float64(len(s.items)))
			}
			return nil
		})
		if err != nil {
			return err
		}
		for _, bound := range chooseBounds(weights, partitions, func(a, b int) int { return compare(items[a], items[b]) }) {
			if err := send(0, items[bound]); err != nil {
				return err
			}
		}
		return nil
	})
	routed := newNode(r.node.context, "Sort ranges", partitions, r.node, bounds.node)
	return exchange(routed, "Sort", partitions, func(t *Task, send func(int, T) error) error {
		all, err := Gather(bounds.input(t, 0))
		if err != nil {
			return err
		}
		return r.each(t, t.partition, func(item T) error {
			reducer, _ := slices.BinarySearchFunc(all, item, compare)
			return send(reducer, item)
		})
	})
}

func takeSample[T any](t *Task, in Input[T]) (sample[T], error) {
	random := seeded(0, t.partition)
	var reservoir []T
	var count int64
	err := in(func(item T) error {
		count++
		if count <= samplesPerPartition {
			reservoir = append(reservoir, item)
		} else if i := random.Int64N(count); i < samplesPerPartition {
			reservoir[i] = item
		}
		return nil
	})
	return sample[T]{reservoir, count}, err
}

// chooseBounds returns the sampled element that ends each partition but the last, by its index.
func chooseBounds(weights []float64, partitions int, compare func(a, b int) int) (bounds []int) {
	var total, passed float64
	for _, weight := range weights {
		total += weight
	}
	order := indexes(len(weights))
	slices.SortFunc(order, compare)
	for _, candidate := range order {
		passed += weights[candidate]
		if next := len(bounds) + 1; next < partitions && passed >= total*float64(next)/float64(partitions) {
			bounds = append(bounds, candidate)
		}
	}
	return bounds
}

func sortPartition[T any](t *Task, in Input[T], compare func(a, b T) int, keyOrder *Order, emit func(T) error) error {
	store := t.job.context.store
	reservation := store.budget.Reserve("one partition of Sort")
	defer reservation.Release()
	sizer := codec.NewSizer[T]()
	f := formatOf[T]()
	runs := newOverflow(t, f, 0)
	defer runs.close()
	var items []T
	var size int64
	sortInto := func(emit func(T) error) error {
		if keyOrder != nil {
			if positions := orderOfKeys(t, reflect.ValueOf(items), *keyOrder); positions != nil {
				return emitAt(t, items, positions, emit)
			}
		}
		if err := mergeSort(t, items, make([]T, len(items)/2), compare); err != nil {
			return err
		}
		return emitAll(t, items, emit)
	}
	endRun := func() error {
		runs.drafts = append(runs.drafts, draft[T]{})
		err := sortInto(func(item T) error { return runs.put(len(runs.drafts)-1, item) })
		items, size = nil, 0
		sizer.Forget()
		return err
	}
	share := taskShare(t)
	err := in(func(item T) error {
		items = memory.Append(items, item)
		held := sizer.Of(&items[len(items)-1])
		working := int64(unsafe.Sizeof(item)) // its place in the merge buffer
		if keyOrder != nil {
			working = held + radixBytes
		}
		size += held + working
		switch {
		case size > share && f.err == nil:
			return endRun()
		case size > reservation.Size():
			return reservePartition(store, reservation, size+min(size, chunkSize))
		default:
			return nil
		}
	})
	if err != nil {
		return err
	}
	if len(runs.drafts) == 0 {
		return sortInto(emit)
	}
	if err := endRun(); err != nil {
		return err
	}
	blocks, err := runs.blocks()
	if err != nil {
		return err
	}
	return mergeRuns(t, f, blocks, compare, emit)
}

// emitAt emits the items at the positions, which are of no use if the task has been cancelled.
func emitAt[T any](t *Task, items []T, positions []int32, emit func(T) error) error {
	if err := t.Err(); err != nil {
		return err
	}
	// Gathering a few at a time lets their cache misses overlap.
	gathered := make([]T, min(len(positions), keys.BatchSize))
	for some := range slices.Chunk(positions, len(gathered)) {
		for i, position := range some {
			gathered[i] = items[position]
		}
		if err := emitAll(t, gathered[:len(some)], emit); err != nil {
			return err
		}
	}
	return nil
}

// mergeSort is stable, can be cancelled, and moves less than slices.SortStableFunc, which has no buffer.
func mergeSort[T any](t *Task, items, buffer []T, compare func(a, b T) int) error {
	const shortRun = 12
	if len(items) <= shortRun {
		for i := 1; i < len(items); i++ {
			for k := i; k > 0 && compare(items[k], items[k-1]) < 0; k-- {
				items[k], items[k-1] = items[k-1], items[k]
			}
		}
		return nil
	}
	middle := len(items) / 2
	if err := t.Err(); err != nil {
		return err
	}
	if err := mergeSort(t, items[:middle], buffer, compare); err != nil {
		return err
	}
	if err := mergeSort(t, items[middle:], buffer, compare); err != nil {
		return err
	}
	left := buffer[:copy(buffer, items[:middle])]
	right := items[middle:]
	out := 0
	for ; len(left) > 0 && len(right) > 0; out++ {
		if compare(right[0], left[0]) < 0 {
			items[out], right = right[0], right[1:]
		} else {
			items[out], left = left[0], left[1:]
		}
	}
	copy(items[out:], left)
	return nil
}
