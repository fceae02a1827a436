package jdbc

import (
	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/internal/datetime"
	"github.com/gosql/gosql/internal/decimal"
	"github.com/gosql/gosql/internal/sqlerr"
)

// Plain returns row i of a flat vector, which is not NULL or nested, as a bool, an int64, a float64,
// bytes or a string. A timestamp is its time on clock. It reports false for a year outside 1 to 9999.
func Plain(v *columnar.Vector, i int, clock *datetime.Clock) (value any, ok bool) {
	switch v.Type.Kind {
	case types.KindBoolean:
		return columnar.Values[bool](v)[i], true
	case types.KindTinyInt, types.KindSmallInt, types.KindInt:
		return int64(columnar.Values[int32](v)[i]), true
	case types.KindBigInt:
		return columnar.Values[int64](v)[i], true
	case types.KindDecimal:
		return decimal.Format(v.Decimal(i), v.Type.Scale), true
	case types.KindFloat:
		return float64(columnar.Values[float32](v)[i]), true
	case types.KindDouble:
		return columnar.Values[float64](v)[i], true
	case types.KindString:
		return string(v.Bytes(i)), true
	case types.KindBinary:
		return append([]byte{}, v.Bytes(i)...), true
	case types.KindDate:
		day := columnar.Values[int32](v)[i]
		return string(datetime.AppendDate(nil, day)), commonEra(day)
	}
	local := columnar.Values[int64](v)[i]
	if v.Type.Kind == types.KindTimestamp && clock != nil {
		local = clock.Local(local)
	}
	return string(datetime.AppendLocal(nil, local)), commonEra(datetime.DateOf(local))
}

func commonEra(day int32) bool {
	year := datetime.Year(day)
	return 1 <= year && year <= 9999
}

// Unwritable returns the error for a value that a column would change.
func (c *Column) Unwritable(value any) error {
	return sqlerr.New("FAILED_JDBC.VALUE_MISMATCH", "the %s column %s cannot hold %v exactly", c.Native, c.Name, value)
}
