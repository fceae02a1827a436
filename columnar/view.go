package columnar

import (
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/internal/decimal"
	"github.com/gosql/gosql/internal/memory"
	"github.com/gosql/gosql/internal/simd"
)

// The methods in this file make v show rows of another vector while copying as little as they can.
// Afterwards v is good only while the other is unchanged. Rows of v may be made NULL, and v may be
// given another type of the same layout, but nothing may be set or appended before the next Reset.

// Alias makes v show all of src.
func (v *Vector) Alias(src *Vector) {
	v.Slice(src, 0, src.n)
}

// Slice makes v show rows [from, to) of src.
func (v *Vector) Slice(src *Vector, from, to int) {
	v.showLike(src)
	v.shareSlots(src.slots[from*src.width:to*src.width], to-from)
	if src.Valid != nil {
		v.MutableValid().CopyRange(0, src.Valid, from, v.n)
	}
	if src.hasFields() {
		for i, child := range src.Children {
			v.Children[i].Slice(child, from, to)
		}
	}
	v.inheritHints(src)
}

// Take makes v show the given rows of src, in that order. A dictionary stays a dictionary.
func (v *Vector) Take(src *Vector, rows []int32) {
	v.showLike(src)
	v.extend(len(rows))
	gatherSlots(v.slots, src.slots, src.width, rows)
	if src.Valid != nil {
		v.MutableValid().gather(0, src.Valid, rows)
	}
	if src.hasFields() {
		for i, child := range src.Children {
			v.Children[i].Take(child, rows)
		}
	}
	v.inheritHints(src)
}

// Flat returns v if it is flat, and otherwise its rows decoded into scratch.
func (v *Vector) Flat(scratch *Vector) *Vector {
	if v.Dict == nil {
		return v
	}
	scratch.Take(v.Dict, v.Codes())
	scratch.Const, scratch.Valid = false, nil
	scratch.KeepValid(v.Valid)
	return scratch
}

// ResetDictionary makes v a vector of n rows of dict that are not NULL. Set its codes next.
func (v *Vector) ResetDictionary(dict *Vector, n int) {
	v.restart(dict.Type, 4)
	v.Dict = dict
	v.extend(n)
}

// Encode makes v show the given rows of the flat vector dict, as a dictionary-encoded vector.
func (v *Vector) Encode(dict *Vector, codes []int32) {
	v.ResetDictionary(dict, len(codes))
	copy(v.Codes(), codes)
	if dict.Valid != nil {
		v.MutableValid().gather(0, dict.Valid, codes)
	}
}

// Wrap makes v a flat vector, with no NULL, over slots that stay the caller's.
func Wrap[T Slot](v *Vector, t *types.Type, slots []T) {
	v.restart(t, len(memory.Bytes(make([]T, 1))))
	v.shareSlots(memory.Bytes(slots), len(slots))
}

// hasFields reports whether the rows of v are in its children, one for one.
func (v *Vector) hasFields() bool {
	return v.Type.Kind == types.KindStruct && v.Dict == nil
}

// showLike makes v an empty vector that shares what the slots of src point to.
func (v *Vector) showLike(src *Vector) {
	v.restart(src.Type, src.width)
	v.Dict, v.Children = src.Dict, src.Children
	if src.hasFields() {
		v.useOwnChildren(len(src.Children))
	}
	if len(src.heap) > 0 {
		v.ShareHeap(src.heap)
	}
}

func (v *Vector) shareSlots(slots []byte, n int) {
	v.ownSlots, v.sharedSlots = v.slots, true
	v.slots, v.n = slots[:len(slots):len(slots)], n
}

func (v *Vector) inheritHints(src *Vector) {
	v.Const = src.Const && v.n > 0
	v.lo, v.hi, v.bounded = src.lo, src.hi, src.bounded
}

func gatherSlots(out, in []byte, width int, rows []int32) {
	switch width {
	case 1:
		simd.Gather(out, in, rows)
	case 4:
		simd.Gather(memory.As[int32](out), memory.As[int32](in), rows)
	case 8:
		simd.Gather(memory.As[int64](out), memory.As[int64](in), rows)
	case 16:
		simd.Gather(memory.As[decimal.Int128](out), memory.As[decimal.Int128](in), rows)
	}
}
