package aggregate

import (
	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/exec/function"
	"github.com/gosql/gosql/internal/memory"
	"github.com/gosql/gosql/internal/simd"
)

// A nullSkipper keeps NULLs and empty batches from an accumulator, whose loops then need no test for them.
type nullSkipper struct {
	function.Accumulator
	required  int
	valid     columnar.Bitmap
	rows, ids []int32
	kept      columnar.Batch
}

// skipNulls returns inner without the rows in which one of the first required arguments is NULL.
func skipNulls(required int, inner function.Accumulator) (function.Accumulator, error) {
	return &nullSkipper{Accumulator: inner, required: required}, nil
}

func (s *nullSkipper) Update(groups function.Groups, args []*columnar.Vector) error {
	if groups, args = s.keep(groups, args, s.required); len(groups.IDs) == 0 {
		return nil
	}
	return s.Accumulator.Update(groups, args)
}

func (s *nullSkipper) Merge(groups function.Groups, state []*columnar.Vector) error {
	if groups, state = s.keep(groups, state, 1); len(groups.IDs) == 0 {
		return nil
	}
	return s.Accumulator.Merge(groups, state)
}

func (s *nullSkipper) keep(groups function.Groups, columns []*columnar.Vector, required int) (function.Groups, []*columnar.Vector) {
	n := len(groups.IDs)
	valid := allValid(&s.valid, columns[:required])
	if valid == nil || valid.Count(n) == n {
		return groups, columns
	}
	s.rows = valid.Rows(s.rows[:0], n, true)
	s.ids = memory.Reuse(s.ids, len(s.rows))
	simd.Gather(s.ids, groups.IDs, s.rows)
	s.kept.Take(&columnar.Batch{Rows: n, Columns: columns}, s.rows)
	return function.Groups{IDs: s.ids, Count: groups.Count}, s.kept.Columns
}

// allValid returns the rows in which no column is NULL, or nil for all rows.
func allValid(scratch *columnar.Bitmap, columns []*columnar.Vector) columnar.Bitmap {
	var valid columnar.Bitmap
	for _, column := range columns {
		switch {
		case column.Valid == nil:
		case valid == nil:
			valid = column.Valid
		default:
			*scratch = memory.Reuse(*scratch, columnar.BitmapWords(column.Len()))
			for w := range *scratch {
				(*scratch)[w] = valid[w] & column.Valid[w]
			}
			valid = *scratch
		}
	}
	return valid
}

// sizeOf returns the bytes of memory that s holds.
func sizeOf[T any](s []T) int64 {
	return int64(len(memory.Bytes(s[:cap(s)])))
}

// extendWith returns s with length n, and value in each new element.
func extendWith[T any](s []T, n int, value T) []T {
	old := min(len(s), n)
	s = memory.Extend(s, n)
	simd.Fill(s[old:], value)
	return s
}

// nullUnless makes NULL the rows of out whose flag is false.
func nullUnless(flags []bool, out *columnar.Vector) {
	for i, flag := range flags[:out.Len()] {
		if !flag {
			out.SetNull(i)
		}
	}
}
