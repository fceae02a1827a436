package columnar

import (
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/internal/decimal"
	"github.com/gosql/gosql/internal/memory"
)

// Wide reports whether v is a decimal vector with 128-bit slots. Whatever its precision, a decimal
// vector keeps 64-bit slots while its values fit, so one column's batches may be of both widths.
// A decimal of up to 18 digits is never wide.
func (v *Vector) Wide() bool {
	return v.width == 16 && v.Type.Kind == types.KindDecimal
}

// Widen gives a flat decimal vector that owns its slots 128-bit ones, keeping its values.
func (v *Vector) Widen() {
	if v.width == 16 {
		return
	}
	v.slots = memory.Extend(v.slots, v.n*16)
	narrow := memory.As[int64](v.slots)
	wide := memory.As[decimal.Int128](v.slots)
	for i := v.n - 1; i >= 0; i-- {
		wide[i] = decimal.FromInt64(narrow[i])
	}
	v.width, v.bounded = 16, false
}

// Decimal returns the unscaled value of row i of a flat decimal vector of either width.
func (v *Vector) Decimal(i int) decimal.Int128 {
	if v.width == 16 {
		return Values[decimal.Int128](v)[i]
	}
	return decimal.FromInt64(Values[int64](v)[i])
}

// SetDecimal sets the unscaled value of row i, and widens v if the value needs it.
func (v *Vector) SetDecimal(i int, x decimal.Int128) {
	if narrow, fits := x.Int64(); fits && v.width == 8 {
		Values[int64](v)[i] = narrow
		return
	}
	v.Widen()
	Values[decimal.Int128](v)[i] = x
}
