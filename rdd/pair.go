package rdd

import "github.com/gosql/gosql/rdd/internal/codec"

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

// project is [Map] for the package's own functions.
func project[T, U any](r *RDD[T], name string, f func(T) U) *RDD[U] {
	projected := Map(r, f)
	projected.node.name, projected.node.code = name, nil
	return projected
}

// KeyBy pairs each element with its key.
func KeyBy[T, K any](r *RDD[T], key func(T) K) *RDD[Pair[K, T]] {
	return project(r, "KeyBy", func(item T) Pair[K, T] { return Pair[K, T]{key(item), item} }).using(key)
}

// Keys returns the key of each pair.
func Keys[K, V any](r *RDD[Pair[K, V]]) *RDD[K] {
	return project(r, "Keys", func(pair Pair[K, V]) K { return pair.Key })
}

// Values returns the value of each pair.
func Values[K, V any](r *RDD[Pair[K, V]]) *RDD[V] {
	return project(r, "Values", func(pair Pair[K, V]) V { return pair.Value })
}

// MapValues replaces each pair's value with f of it. Unlike [Map] it keeps r's partitioner.
func MapValues[K, V, W any](r *RDD[Pair[K, V]], f func(V) W) *RDD[Pair[K, W]] {
	mapped := project(r, "MapValues", func(pair Pair[K, V]) Pair[K, W] { return Pair[K, W]{pair.Key, f(pair.Value)} })
	return mapped.using(f).partitionedBy(r.node.partitioner)
}

// ReduceByKey merges the values of each key with f, within each partition before the shuffle and
// then across them. F must be associative. It may change and return its first argument, which starts
// as a copy, but must leave the second as it is.
//
// Like every operation by key it takes an optional partitioner. Without one it uses that of its
// input, or else a hash into as many partitions as its input has.
func ReduceByKey[K comparable, V any](r *RDD[Pair[K, V]], f func(a, b V) V, partitioner ...Partitioner[K]) *RDD[Pair[K, V]] {
	reduce := fold[V, V]{codec.Cloner[V](), f}
	return combineByKey(r, newKeying("ReduceByKey", partitioner, r.node), reduce, reduce).using(f)
}

// AggregateByKey folds the values of each key into an A that zero makes: with add within each
// partition, before the shuffle, and with merge across them. Both may change and return their first
// argument, but must leave the second as it is.
func AggregateByKey[K comparable, V, A any](r *RDD[Pair[K, V]], zero func() A, add func(A, V) A, merge func(a, b A) A, partitioner ...Partitioner[K]) *RDD[Pair[K, A]] {
	k := newKeying("AggregateByKey", partitioner, r.node)
	values := fold[V, A]{func(value V) A { return add(zero(), value) }, add}
	partials := fold[A, A]{codec.Cloner[A](), merge}
	return combineByKey(r, k, values, partials).using(zero, add, merge)
}

// GroupByKey gathers the values of each key, in the order that they have in r. The values of one
// key must fit in memory; [ReduceByKey] and [AggregateByKey] move and hold far less.
func GroupByKey[K comparable, V any](r *RDD[Pair[K, V]], partitioner ...Partitioner[K]) *RDD[Pair[K, []V]] {
	k := newKeying("GroupByKey", partitioner, r.node)
	group := fold[V, []V]{
		first: func(value V) []V { return []V{value} },
		next:  func(values []V, value V) []V { return append(values, value) },
	}
	return combine(place(r, k), k.operation, k, group, false).partitionedBy(k.partitioner)
}

// GroupBy gathers the elements that have the same key; see [GroupByKey].
func GroupBy[T any, K comparable](r *RDD[T], key func(T) K, partitioner ...Partitioner[K]) *RDD[Pair[K, []T]] {
	return GroupByKey(KeyBy(r, key), partitioner...)
}

// Distinct returns each element once.
func Distinct[T comparable](r *RDD[T], partitioner ...Partitioner[T]) *RDD[T] {
	type nothing = struct{}
	pairs := project(r, "Distinct keys", func(item T) Pair[T, nothing] { return Pair[T, nothing]{Key: item} })
	ignore := fold[nothing, nothing]{
		first: func(nothing) nothing { return nothing{} },
		next:  func(nothing, nothing) nothing { return nothing{} },
	}
	return Keys(combineByKey(pairs, newKeying("Distinct", partitioner, pairs.node), ignore, ignore))
}
