package cast

import (
	"bytes"
	"unicode/utf8"

	"github.com/gosql/gosql/catalyst/expr"
	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/internal/sqlerr"
)

// toBounded makes values fit to store in a CHAR or VARCHAR column. Spaces past the length are dropped,
// anything else there is an error with ANSI mode on or off, and CHAR is padded with spaces.
func (c *caster) toBounded() (converter, error) {
	toText, err := (&caster{from: c.from, to: types.String, mode: c.mode, zone: c.zone}).compile()
	if err != nil {
		return nil, err
	}
	texts := memberCast{convert: toText}
	unbounded := columnar.NewVector(types.String, 0)
	return func(out, in *columnar.Vector) error {
		texts.live.Alias(in)
		if err := texts.run(unbounded); err != nil {
			return err
		}
		for i := range in.Len() {
			if in.IsNull(i) || c.storeBounded(out, i, unbounded.Bytes(i)) {
				continue
			}
			if c.mode != expr.Try {
				return sqlerr.New("EXCEED_LIMIT_LENGTH", "%.200q is too long for %s", unbounded.Text(i), c.to.SQL())
			}
			out.SetNull(i)
		}
		return nil
	}, nil
}

func (c *caster) storeBounded(out *columnar.Vector, i int, value []byte) bool {
	excess := utf8.RuneCount(value) - c.to.Length
	if excess > len(value)-len(bytes.TrimRight(value, " ")) {
		return false
	}
	heap := append(out.Heap(), value[:len(value)-max(excess, 0)]...)
	for ; excess < 0 && c.to.Bound == types.Fixed; excess++ {
		heap = append(heap, ' ')
	}
	out.SetAppended(i, heap)
	return true
}
