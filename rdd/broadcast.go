package rdd

import "sync/atomic"

// A Broadcast is a read-only value that tasks share, such as a lookup table. Each machine holds one copy.
type Broadcast[T any] struct {
	id    int64
	value T
}

// NewBroadcast returns a broadcast of value, which must not change afterwards.
// Hand it to tasks with [MapWith] or [MapPartitionsWith].
func NewBroadcast[T any](value T) *Broadcast[T] {
	return &Broadcast[T]{sharedIDs.Add(1), value}
}

// Value returns the value. It must not be changed.
func (b *Broadcast[T]) Value() T {
	return b.value
}

// sharedIDs numbers broadcasts, accumulators and caches, for executors to refer to.
var sharedIDs atomic.Int64
