package function

import (
	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/types"
)

// An Accumulator holds the state of one aggregate call for many groups, numbered from 0.
// DISTINCT and FILTER are applied before it. Partial state travels as ordinary vectors,
// so that it is shuffled and spilled like any rows.
//
// Input vectors are flat, and NULLs in them are the accumulator's to skip.
type Accumulator interface {
	// Resize sets the number of groups. New groups have seen no row; Resize(0) starts afresh.
	Resize(groups int)
	// Update adds rows. args are the call's arguments, and then its WITHIN GROUP keys.
	Update(groups Groups, args []*columnar.Vector) error
	// StateTypes returns the types of the partial state.
	StateTypes() []*types.Type
	// State writes the partial state of out[0].Len() groups, starting at group from. The vectors have been
	// reset, and may be made to show the accumulator's memory.
	State(from int, out []*columnar.Vector) error
	// Merge adds rows of partial state, which come in the order of the rows that they stand for.
	Merge(groups Groups, state []*columnar.Vector) error
	// Result is like State, for the final values. It leaves the state as it is, so that a window can go on.
	Result(from int, out *columnar.Vector) error
	// Size returns the bytes of memory held, in constant time.
	Size() int64
}

// Groups says which group each row of a batch belongs to.
type Groups struct {
	// IDs has the group of each row.
	IDs []int32
	// Count is the number of groups that there are. If it is 1, every id is 0 and need not be read.
	Count int
}
