package rdd

import (
	"slices"

	"github.com/gosql/gosql/internal/codec"
)

// A Pair is a key and a value. Keys that are hashed may be numbers, strings, booleans, and structs
// and arrays of them; all NaNs count as one key.
type Pair[K, V any] struct {
	Key   K
	Value V
}

// NewPair returns the pair of key and value.
func NewPair[K, V any](key K, value V) Pair[K, V] {
	return Pair[K, V]{key, value}
}

// KeyBy pairs each element with its key.
func KeyBy[T, K any](r *RDD[T], key func(T) K) *RDD[Pair[K, T]] {
	return Build(keyed[T, K]{r, key})
}

type keyed[T, K any] struct {
	r   *RDD[T]
	key func(T) K
}

func (k keyed[T, K]) Build() *RDD[Pair[K, T]] {
	return project(k.r, "KeyBy", func(item T) Pair[K, T] { return Pair[K, T]{k.key(item), item} })
}

// Keys returns the key of each pair.
func Keys[K, V any](r *RDD[Pair[K, V]]) *RDD[K] {
	return Build(keysOf[K, V]{r})
}

type keysOf[K, V any] struct {
	r *RDD[Pair[K, V]]
}

func (k keysOf[K, V]) Build() *RDD[K] {
	return project(k.r, "Keys", func(pair Pair[K, V]) K { return pair.Key })
}

// Values returns the value of each pair.
func Values[K, V any](r *RDD[Pair[K, V]]) *RDD[V] {
	return Build(valuesOf[K, V]{r})
}

type valuesOf[K, V any] struct {
	r *RDD[Pair[K, V]]
}

func (v valuesOf[K, V]) Build() *RDD[V] {
	return project(v.r, "Values", func(pair Pair[K, V]) V { return pair.Value })
}

// MapValues replaces each pair's value with f of it. Unlike [Map] it keeps r's partitioner.
func MapValues[K, V, W any](r *RDD[Pair[K, V]], f func(V) W) *RDD[Pair[K, W]] {
	return Build(valuesMapped[K, V, W]{r, f})
}

type valuesMapped[K, V, W any] struct {
	r *RDD[Pair[K, V]]
	f func(V) W
}

func (m valuesMapped[K, V, W]) Build() *RDD[Pair[K, W]] {
	mapped := project(m.r, "MapValues", func(pair Pair[K, V]) Pair[K, W] { return Pair[K, W]{pair.Key, m.f(pair.Value)} })
	return mapped.partitionedBy(m.r.node.partitioner)
}

// ReduceByKey merges the values of each key with f, within each partition before the shuffle and
// then across them. F must be associative. It may change and return its first argument, which starts
// as a copy, but must leave the second as it is.
//
// Like every operation by key it takes an optional partitioner. Without one it uses that of its
// input, or else a hash into as many partitions as its input has.
func ReduceByKey[K comparable, V any](r *RDD[Pair[K, V]], f func(a, b V) V, partitioner ...Partitioner[K]) *RDD[Pair[K, V]] {
	return Build(reducedByKey[K, V]{r, f, slices.Clone(partitioner)})
}

type reducedByKey[K comparable, V any] struct {
	r           *RDD[Pair[K, V]]
	f           func(a, b V) V
	partitioner []Partitioner[K]
}

func (b reducedByKey[K, V]) Build() *RDD[Pair[K, V]] {
	reduce := fold[V, V]{codec.Cloner[V](), b.f}
	return combineByKey(b.r, newKeying("ReduceByKey", b.partitioner, b.r.node), reduce, reduce)
}

// AggregateByKey folds the values of each key into an A that zero makes: with add within each
// partition, before the shuffle, and with merge across them. Both may change and return their first
// argument, but must leave the second as it is.
func AggregateByKey[K comparable, V, A any](r *RDD[Pair[K, V]], zero func() A, add func(A, V) A, merge func(a, b A) A, partitioner ...Partitioner[K]) *RDD[Pair[K, A]] {
	return Build(aggregatedByKey[K, V, A]{r, zero, add, merge, slices.Clone(partitioner)})
}

type aggregatedByKey[K comparable, V, A any] struct {
	r           *RDD[Pair[K, V]]
	zero        func() A
	add         func(A, V) A
	merge       func(a, b A) A
	partitioner []Partitioner[K]
}

func (b aggregatedByKey[K, V, A]) Build() *RDD[Pair[K, A]] {
	values := fold[V, A]{func(value V) A { return b.add(b.zero(), value) }, b.add}
	partials := fold[A, A]{codec.Cloner[A](), b.merge}
	return combineByKey(b.r, newKeying("AggregateByKey", b.partitioner, b.r.node), values, partials)
}

// GroupByKey gathers the values of each key, in the order that they have in r. The values of one
// key must fit in memory; [ReduceByKey] and [AggregateByKey] move and hold far less.
func GroupByKey[K comparable, V any](r *RDD[Pair[K, V]], partitioner ...Partitioner[K]) *RDD[Pair[K, []V]] {
	return Build(groupedByKey[K, V]{r, slices.Clone(partitioner)})
}

type groupedByKey[K comparable, V any] struct {
	r           *RDD[Pair[K, V]]
	partitioner []Partitioner[K]
}

func (b groupedByKey[K, V]) Build() *RDD[Pair[K, []V]] {
	k := newKeying("GroupByKey", b.partitioner, b.r.node)
	group := fold[V, []V]{
		first: func(value V) []V { return []V{value} },
		next:  func(values []V, value V) []V { return append(values, value) },
	}
	return combine(place(b.r, k), k.operation, k, group, false).partitionedBy(k.partitioner)
}

// GroupBy gathers the elements that have the same key; see [GroupByKey].
func GroupBy[T any, K comparable](r *RDD[T], key func(T) K, partitioner ...Partitioner[K]) *RDD[Pair[K, []T]] {
	return GroupByKey(KeyBy(r, key), partitioner...)
}

// Distinct returns each element once.
func Distinct[T comparable](r *RDD[T], partitioner ...Partitioner[T]) *RDD[T] {
	return Build(distinct[T]{r, slices.Clone(partitioner)})
}

type distinct[T comparable] struct {
	r           *RDD[T]
	partitioner []Partitioner[T]
}

func (d distinct[T]) Build() *RDD[T] {
	type nothing = struct{}
	pairs := project(d.r, "Distinct keys", func(item T) Pair[T, nothing] { return Pair[T, nothing]{Key: item} })
	ignore := fold[nothing, nothing]{
		first: func(nothing) nothing { return nothing{} },
		next:  func(nothing, nothing) nothing { return nothing{} },
	}
	return Keys(combineByKey(pairs, newKeying("Distinct", d.partitioner, pairs.node), ignore, ignore))
}
