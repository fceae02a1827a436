package scan

import (
	"slices"

	"github.com/gosql/gosql/sources"
)

// A choice is the rows of a [sources.Seeker] that a scan reads, by their numbers. The zero value is all of them.
type choice struct {
	offset int64
	// listed, unless it is empty, has the only rows, in ascending order.
	listed []int64
}

func (c choice) all() bool {
	return c.offset == 0 && len(c.listed) == 0
}

// misses reports whether no row of split is chosen.
func (c choice) misses(split sources.Split) bool {
	first := split.(sources.Numbered).FirstRow()
	end := first + split.Cost()
	return end <= c.offset || len(c.listed) > 0 && len(c.listedIn(first, end)) == 0
}

func (c choice) listedIn(first, end int64) []int64 {
	from, _ := slices.BinarySearch(c.listed, first)
	to, _ := slices.BinarySearch(c.listed, end)
	return c.listed[from:to]
}

// appendRows appends which of the count rows from first on are chosen.
func (c choice) appendRows(rows []int32, first int64, count int) []int32 {
	if len(c.listed) > 0 {
		for _, number := range c.listedIn(first, first+int64(count)) {
			rows = append(rows, int32(number-first))
		}
		return rows
	}
	for row := max(c.offset-first, 0); row < int64(count); row++ {
		rows = append(rows, int32(row))
	}
	return rows
}
