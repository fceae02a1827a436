package parquet

import (
	"fmt"

	format "github.com/xitongsys/parquet-go/parquet"

	"github.com/gosql/gosql/columnar/types"
)

// The ids of logical types that the generated structures do not know.
const (
	logicalFloat16 = 15
	logicalVariant = 16
)

// An order tells which of a column's statistics bound its values.
type order uint8

const (
	unordered order = iota
	// ordered columns are bounded by min_value and max_value only.
	ordered
	// signed columns are also bounded by the older min and max, which compare as signed numbers.
	signed
)

// logical says how the stored values of a leaf become those of its type.
type logical struct {
	// convert is nil if the stored values serve as they are.
	convert converter
	// convertBound stands in for convert on statistics, if they need another.
	convertBound converter
	order        order
}

// storedType returns the type of a vector of the values as the file stores them.
func storedType(physical format.Type) *types.Type {
	switch physical {
	case format.Type_BOOLEAN:
		return types.Boolean
	case format.Type_INT32:
		return types.Int
	case format.Type_INT64:
		return types.BigInt
	case format.Type_FLOAT:
		return types.Float
	case format.Type_DOUBLE:
		return types.Double
	default:
		return types.Binary
	}
}

// annotation returns the logical type of e, taken from its older converted type if need be.
func annotation(e *element) *format.LogicalType {
	if e.LogicalType != nil && e.newer == 0 {
		return e.LogicalType
	}
	l := new(format.LogicalType)
	if e.ConvertedType == nil {
		return l
	}
	millis := &format.TimeUnit{MILLIS: new(format.MilliSeconds)}
	micros := &format.TimeUnit{MICROS: new(format.MicroSeconds)}
	switch c := *e.ConvertedType; c {
	case format.ConvertedType_UTF8, format.ConvertedType_ENUM, format.ConvertedType_JSON:
		l.STRING = new(format.StringType)
	case format.ConvertedType_DECIMAL:
		l.DECIMAL = &format.DecimalType{Precision: e.GetPrecision(), Scale: e.GetScale()}
	case format.ConvertedType_DATE:
		l.DATE = new(format.DateType)
	case format.ConvertedType_TIME_MILLIS:
		l.TIME = &format.TimeType{Unit: millis}
	case format.ConvertedType_TIME_MICROS:
		l.TIME = &format.TimeType{Unit: micros}
	case format.ConvertedType_TIMESTAMP_MILLIS:
		l.TIMESTAMP = &format.TimestampType{IsAdjustedToUTC: true, Unit: millis}
	case format.ConvertedType_TIMESTAMP_MICROS:
		l.TIMESTAMP = &format.TimestampType{IsAdjustedToUTC: true, Unit: micros}
	case format.ConvertedType_UINT_8, format.ConvertedType_UINT_16, format.ConvertedType_UINT_32, format.ConvertedType_UINT_64:
		l.INTEGER = &format.IntType{BitWidth: 8 << (c - format.ConvertedType_UINT_8)}
	case format.ConvertedType_INT_8, format.ConvertedType_INT_16, format.ConvertedType_INT_32, format.ConvertedType_INT_64:
		l.INTEGER = &format.IntType{BitWidth: 8 << (c - format.ConvertedType_INT_8), IsSigned: true}
	}
	return l
}

// interpret returns the type of a leaf, and the way to it from the stored values.
// An annotation that is unknown, or that does not suit the stored type, leaves the values as stored.
func interpret(e *element, width int, s settings) (*types.Type, logical, error) {
	l := annotation(e)
	physical := *e.Type
	stored := storedType(physical)
	switch {
	case l.UNKNOWN != nil:
		return types.Null, logical{convert: toNulls}, nil
	case physical == format.Type_INT96:
		return types.Timestamp, logical{convert: fromInt96(s.nanoseconds == nanosTruncate)}, nil
	case l.DECIMAL != nil && (stored.IsIntegral() || stored == types.Binary):
		return interpretDecimal(l.DECIMAL, stored)
	case stored == types.Binary:
		t, how := interpretBytes(e, l, width, s)
		return t, how, nil
	case l.INTEGER != nil && stored.IsIntegral():
		t, how := interpretInteger(l.INTEGER, stored)
		return t, how, nil
	case l.DATE != nil && stored == types.Int:
		return types.Date, logical{order: signed}, nil
	case l.TIME != nil && stored.IsIntegral():
		return interpretTime(types.Interval(types.Hour, types.Second), l.TIME.Unit, stored, s)
	case l.TIMESTAMP != nil && stored == types.BigInt && l.TIMESTAMP.IsAdjustedToUTC:
		return interpretTime(types.Timestamp, l.TIMESTAMP.Unit, stored, s)
	case l.TIMESTAMP != nil && stored == types.BigInt:
		return interpretTime(types.TimestampNTZ, l.TIMESTAMP.Unit, stored, s)
	case e.newer != 0:
		return stored, logical{}, nil
	default:
		return stored, logical{order: signed}, nil
	}
}

func interpretDecimal(d *format.DecimalType, stored *types.Type) (*types.Type, logical, error) {
	precision, scale := int(d.Precision), int(d.Scale)
	if precision < 1 || scale < 0 || scale > min(precision, types.MaxPrecision) {
		return nil, logical{}, fmt.Errorf("DECIMAL(%d,%d) is not a supported type", precision, scale)
	}
	// A decimal that declares more digits than ours reads for as long as its values fit.
	t := types.Decimal(min(precision, types.MaxPrecision), scale)
	switch stored {
	case types.Int:
		return t, logical{convert: fromInt32, order: signed}, nil
	case types.BigInt:
		return t, logical{order: signed}, nil
	default:
		return t, logical{convert: fromBigEndian, order: ordered}, nil
	}
}

func interpretBytes(e *element, l *format.LogicalType, width int, s settings) (*types.Type, logical) {
	switch {
	case l.STRING != nil || l.ENUM != nil || l.JSON != nil:
		return types.String, logical{order: ordered}
	case l.UUID != nil && width == 16:
		return types.String, logical{convert: fromUUID, order: ordered}
	case e.newer == logicalFloat16 && width == 2:
		return types.Float, logical{convert: fromFloat16, order: ordered}
	case e.ConvertedType != nil && *e.ConvertedType == format.ConvertedType_INTERVAL && width == 12:
		return types.CalendarInterval, logical{convert: fromInterval}
	case e.newer != 0:
		return types.Binary, logical{}
	case s.binaryAsString && width == 0:
		return types.String, logical{order: ordered}
	default:
		return types.Binary, logical{order: ordered}
	}
}

func interpretInteger(integer *format.IntType, stored *types.Type) (*types.Type, logical) {
	switch {
	case stored == types.BigInt && integer.IsSigned:
		return stored, logical{order: signed}
	case stored == types.BigInt:
		return types.Decimal(20, 0), logical{convert: fromUint64, order: ordered}
	case integer.BitWidth == 8 && integer.IsSigned:
		return types.TinyInt, logical{order: signed}
	case integer.BitWidth == 8, integer.BitWidth == 16 && integer.IsSigned:
		return types.SmallInt, logical{order: signed}
	case integer.BitWidth == 16, integer.IsSigned:
		return types.Int, logical{order: signed}
	default:
		return types.BigInt, logical{convert: fromUint32, order: ordered}
	}
}

func interpretTime(t *types.Type, unit *format.TimeUnit, stored *types.Type, s settings) (*types.Type, logical, error) {
	switch {
	case unit.MILLIS != nil:
		return t, logical{convert: fromMillis, order: signed}, nil
	case stored == types.BigInt && unit.MICROS != nil:
		return t, logical{order: signed}, nil
	case stored == types.BigInt && unit.NANOS != nil && s.nanoseconds == nanosBigInt:
		return stored, logical{order: signed}, nil
	case stored == types.BigInt && unit.NANOS != nil:
		return t, logical{convert: fromNanos(s.nanoseconds == nanosTruncate), convertBound: fromNanos(true), order: signed}, nil
	default:
		return nil, logical{}, errSchema
	}
}
