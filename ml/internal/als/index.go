package als

import (
	"math/bits"
	"slices"
)

// An Index finds the position of an id among sorted ones. It cuts their range into about as many
// equal parts as there are ids, so that most searches are of a part with one id.
type Index struct {
	IDs   []int64
	shift int
	// starts has the position of the first id of each part, and of one more.
	starts []int32
}

// NewIndex returns the index of one or more distinct ids in order.
func NewIndex(ids []int64) *Index {
	x := &Index{IDs: ids}
	span := uint64(ids[len(ids)-1] - ids[0])
	x.shift = max(bits.Len64(span)-bits.Len(uint(len(ids))), 0)
	x.starts = make([]int32, 0, span>>x.shift+2)
	for position, id := range ids {
		for uint64(len(x.starts)) <= uint64(id-ids[0])>>x.shift {
			x.starts = append(x.starts, int32(position))
		}
	}
	x.starts = append(x.starts, int32(len(ids)))
	return x
}

// Find returns the position of id, or -1.
func (x *Index) Find(id int64) int32 {
	part := uint64(id-x.IDs[0]) >> x.shift
	if part >= uint64(len(x.starts)-1) {
		return -1
	}
	from := x.starts[part]
	if x.IDs[from] == id {
		return from
	}
	if at, found := slices.BinarySearch(x.IDs[from:x.starts[part+1]], id); found {
		return from + int32(at)
	}
	return -1
}
