package rdd

import (
	"cmp"
	"context"

	"github.com/gosql/gosql/internal/codec"
	"github.com/gosql/gosql/internal/sqlerr"
)

// Aggregate folds each partition with add into an A that zero makes, and then merges those in order.
// Both functions may change and return their first argument.
func Aggregate[T, A any](ctx context.Context, r *RDD[T], zero func() A, add func(A, T) A, merge func(a, b A) A) (A, error) {
	return aggregate(ctx, r, folderFuncs[T, A]{zero, add}, merge)
}

// A folder gives the functions that fold one partition. It is a value, so that a generic one can travel.
type folder[T, A any] interface {
	Functions() (zero func() A, add func(A, T) A)
}

type folderFuncs[T, A any] struct {
	zero func() A
	add  func(A, T) A
}

func (f folderFuncs[T, A]) Functions() (func() A, func(A, T) A) {
	return f.zero, f.add
}

type folding[T, A any] struct {
	folder folder[T, A]
}

func (f folding[T, A]) Of(_ *Task, in Input[T]) (any, error) {
	zero, add := f.folder.Functions()
	partial := zero()
	err := in(func(item T) error {
		partial = add(partial, item)
		return nil
	})
	return partial, err
}

func aggregate[T, A any](ctx context.Context, r *RDD[T], f folder[T, A], merge func(a, b A) A) (result A, err error) {
	partials, err := unbox[A](r.runAction(ctx, inExecutors, folding[T, A]{f}))
	if err != nil {
		return result, err
	}
	defer func() { err = blameProgram(err) }()
	defer sqlerr.Recover(&err)
	zero, _ := f.Functions()
	total := zero()
	for _, partial := range partials {
		total = merge(total, partial)
	}
	return total, nil
}

// Reduce merges the elements with f, in order, or returns [ErrEmpty]. F must be associative.
// It may change and return its first argument, which starts as a copy.
func (r *RDD[T]) Reduce(ctx context.Context, f func(a, b T) T) (T, error) {
	_, add := reducer[T](f).Functions()
	total, err := aggregate(ctx, r, reducer[T](f), func(total, partial Optional[T]) Optional[T] {
		if !partial.Valid {
			return total
		}
		return add(total, partial.Value)
	})
	if !total.Valid {
		err = cmp.Or(err, ErrEmpty)
	}
	return total.Value, err
}

type reducer[T any] func(a, b T) T

func (f reducer[T]) Functions() (func() Optional[T], func(Optional[T], T) Optional[T]) {
	copied := codec.Cloner[T]()
	return func() Optional[T] { return Optional[T]{} }, func(total Optional[T], item T) Optional[T] {
		if !total.Valid {
			return Optional[T]{copied(item), true}
		}
		return Optional[T]{f(total.Value, item), true}
	}
}

// Fold is like [RDD.Reduce], but starts each partition and the merge from a copy of zero.
func (r *RDD[T]) Fold(ctx context.Context, zero T, f func(a, b T) T) (T, error) {
	return aggregate(ctx, r, folderFrom[T]{zero, f}, f)
}

type folderFrom[T any] struct {
	zero T
	f    func(a, b T) T
}

func (f folderFrom[T]) Functions() (func() T, func(a, b T) T) {
	return func() T { return codec.Cloner[T]()(f.zero) }, f.f
}
