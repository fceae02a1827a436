package hashtable

import (
	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/internal/memory"
	"github.com/gosql/gosql/internal/simd"
)

// maxInterned is the most values of one key that are worth numbering by themselves.
const maxInterned = 1 << 15

// An interner numbers the values in the dictionaries of one key. Unlike codes, its numbers hold from one
// dictionary to the next, and are as few as the values, however often a dictionary repeats them.
type interner struct {
	values *Table
	dict   *columnar.Vector
	seen   int
	// numbers has the number of each entry of dict, once enough rows have used it.
	numbers []int32
	out     columnar.Vector
}

// number returns an INT vector that stands for the dictionary-encoded key, or nil if that does not pay.
func (in *interner) number(key *columnar.Vector) *columnar.Vector {
	if in.values == nil {
		in.values = New([]*types.Type{key.Type})
	}
	if in.dict != key.Dict {
		in.dict, in.seen, in.numbers = key.Dict, 0, in.numbers[:0]
	}
	if len(in.numbers) == 0 {
		in.seen += key.Len()
		if in.values.Len() > maxInterned || in.dict.Len() > 16*in.seen {
			return nil
		}
		in.numbers = memory.Reuse(in.numbers, in.dict.Len())
		in.values.Insert(in.numbers, []*columnar.Vector{in.dict})
	}
	in.out.Reset(types.Int, key.Len())
	simd.Gather(columnar.Values[int32](&in.out), in.numbers, key.Codes())
	in.out.KeepValid(key.Valid)
	in.out.SetBounds(0, int64(in.values.Len()-1))
	return &in.out
}
