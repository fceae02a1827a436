package rdd

import (
	"math/bits"
	"reflect"
	"slices"
)

// Parallelize returns a copy of items, in order, cut into the given number of partitions.
// Zero stands for the context's parallelism.
func Parallelize[T any](c *Context, items []T, partitions int) *RDD[T] {
	items = slices.Clone(items)
	partitions = c.orParallelism(partitions)
	r := Local(c, "Parallelize", partitions, func(t *Task, partition int, emit func(T) error) error {
		from, to := slice(uint64(len(items)), partition, partitions)
		return emitAll(t, items[from:to], emit)
	})
	r.node.travels = reflect.TypeFor[T]()
	return r
}

// Range returns start, start+step and so on up to but without end, cut into the given number of
// partitions. Zero stands for the context's parallelism.
func Range(c *Context, start, end, step int64, partitions int) *RDD[int64] {
	return Build(numbers{c, start, end, step, c.orParallelism(partitions)})
}

type numbers struct {
	context          *Context
	start, end, step int64
	partitions       int
}

func (n numbers) Build() *RDD[int64] {
	start := n.start
	end := n.end
	step := n.step
	partitions := n.partitions
	var count uint64
	switch {
	case step > 0 && start < end:
		count = (uint64(end-start)-1)/uint64(step) + 1
	case step < 0 && start > end:
		count = (uint64(start-end)-1)/uint64(-step) + 1
	}
	r := source(n.context, "Range", partitions, func(t *Task, partition int, emit func(int64) error) error {
		from, to := slice(count, partition, partitions)
		for i := from; i < to; i++ {
			if i%checkEvery == 0 && t.Err() != nil {
				return t.Err()
			}
			if err := emit(start + int64(i)*step); err != nil {
				return err
			}
		}
		return nil
	})
	if step == 0 {
		r.node.fail(invalidArgument("the step of Range is 0"))
	}
	return r
}

func (c *Context) orParallelism(partitions int) int {
	if partitions == 0 && c != nil {
		return c.Parallelism()
	}
	return partitions
}

// slice returns the bounds of one of several even parts of count things.
func slice(count uint64, part, parts int) (from, to uint64) {
	bound := func(part int) uint64 {
		hi, lo := bits.Mul64(count, uint64(part))
		quotient, _ := bits.Div64(hi, lo, uint64(parts))
		return quotient
	}
	return bound(part), bound(part + 1)
}
