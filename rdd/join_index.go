package rdd

import (
	"errors"
	"unsafe"

	"github.com/gosql/gosql/internal/codec"
	"github.com/gosql/gosql/internal/memory"
	"github.com/gosql/gosql/rdd/internal/keys"
)

// errIndexTooLarge ends the reading of a partition whose index would outgrow the task's share.
var errIndexTooLarge = errors.New("the index of a join is too large")

// A joinIndex has the values of one partition by key, all in one array.
type joinIndex[K comparable, V any] struct {
	table  *keys.Table[K]
	values []V
	// starts has where the values of each key begin, and then their number. It is nil if every key has one.
	starts []uint32
}

// inBatches passes the pairs of in to use, as keys and values, up to [keys.BatchSize] at a time.
func inBatches[K comparable, V any](in Input[Pair[K, V]], use func(keys []K, values []V) error) error {
	batchKeys := make([]K, keys.BatchSize)
	batchValues := make([]V, keys.BatchSize)
	n := 0
	err := in(func(pair Pair[K, V]) error {
		batchKeys[n] = pair.Key
		batchValues[n] = pair.Value
		n++
		if n < keys.BatchSize {
			return nil
		}
		n = 0
		return use(batchKeys, batchValues)
	})
	if err != nil {
		return err
	}
	return use(batchKeys[:n], batchValues[:n])
}

// newJoinIndex returns the index of in, which reservation pays for, or nil if it would outgrow the task's share.
func newJoinIndex[K comparable, V any](t *Task, hasher keys.Hasher[K], reservation *memory.Reservation, in Input[Pair[K, V]]) (*joinIndex[K, V], error) {
	x := &joinIndex[K, V]{table: keys.NewTable(hasher)}
	sizer := codec.NewSizer[V]()
	var numbers []uint32
	var contents int64
	tooLarge := false
	err := inBatches(in, func(batch []K, values []V) error {
		known := len(numbers)
		numbers = memory.Extend(numbers, known+len(batch))
		x.table.Number(batch, numbers[known:])
		x.values = memory.Extend(x.values, known+len(batch))
		copy(x.values[known:], values)
		contents += sizer.OfAll(values)
		// Besides the values, there will be their sorted copy, their keys' numbers, and starts.
		size := x.table.Size() + contents + int64(cap(x.values))*int64(unsafe.Sizeof(values[0])+8)
		tooLarge = tooLarge || size > taskShare(t) || len(numbers) > maxKeys
		if tooLarge {
			return errIndexTooLarge
		}
		return reservePartition(t.job.context.store, reservation, size)
	})
	switch {
	case tooLarge:
		reservation.Release()
		return nil, nil
	case err != nil:
		return nil, err
	case len(numbers) > len(x.table.Keys()):
		x.sort(numbers)
	}
	return x, nil
}

// sort puts the values in the order of their keys' numbers.
func (x *joinIndex[K, V]) sort(numbers []uint32) {
	x.starts = make([]uint32, len(x.table.Keys())+1)
	for _, number := range numbers {
		x.starts[number]++
	}
	for i := 1; i < len(x.starts); i++ {
		x.starts[i] += x.starts[i-1]
	}
	sorted := make([]V, len(numbers))
	for i := len(numbers) - 1; i >= 0; i-- {
		x.starts[numbers[i]]--
		sorted[x.starts[numbers[i]]] = x.values[i]
	}
	x.values = sorted
}

// of returns the values of the key with the given number, which may be [keys.Absent].
func (x *joinIndex[K, V]) of(number uint32) []V {
	switch {
	case number == keys.Absent:
		return nil
	case x.starts == nil:
		return x.values[number : number+1]
	}
	return x.values[x.starts[number]:x.starts[number+1]]
}
