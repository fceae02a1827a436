// Package arrowconv converts between vectors and Arrow arrays.
//
// Numbers of 32 and 64 bits, dates, times and the bytes of strings are shared, not copied. Booleans,
// small integers and decimals have other layouts, and are converted. It is apart from package columnar
// so that the engine does not link Arrow.
package arrowconv

import (
	"github.com/apache/arrow/go/v17/arrow"

	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/internal/sqlerr"
)

const unsupported sqlerr.Class = "UNSUPPORTED_ARROWTYPE"

// Schema returns the Arrow schema of columns. Every field is nullable.
func Schema(schema types.Schema) (_ *arrow.Schema, err error) {
	defer sqlerr.Recover(&err)
	return arrow.NewSchema(arrowFields(schema), nil), nil
}

func arrowFields(fields []types.Field) []arrow.Field {
	converted := make([]arrow.Field, len(fields))
	for i, field := range fields {
		converted[i] = arrow.Field{Name: field.Name, Type: arrowType(field.Type), Nullable: true}
	}
	return converted
}

func arrowType(t *types.Type) arrow.DataType {
	switch t.Kind {
	case types.KindNull:
		return arrow.Null
	case types.KindBoolean:
		return arrow.FixedWidthTypes.Boolean
	case types.KindTinyInt:
		return arrow.PrimitiveTypes.Int8
	case types.KindSmallInt:
		return arrow.PrimitiveTypes.Int16
	case types.KindInt:
		return arrow.PrimitiveTypes.Int32
	case types.KindBigInt:
		return arrow.PrimitiveTypes.Int64
	case types.KindFloat:
		return arrow.PrimitiveTypes.Float32
	case types.KindDouble:
		return arrow.PrimitiveTypes.Float64
	case types.KindDecimal:
		return &arrow.Decimal128Type{Precision: int32(t.Precision), Scale: int32(t.Scale)}
	case types.KindString:
		return arrow.BinaryTypes.String
	case types.KindBinary:
		return arrow.BinaryTypes.Binary
	case types.KindDate:
		return arrow.FixedWidthTypes.Date32
	case types.KindTimestamp:
		return &arrow.TimestampType{Unit: arrow.Microsecond, TimeZone: "UTC"}
	case types.KindTimestampNTZ:
		return &arrow.TimestampType{Unit: arrow.Microsecond}
	case types.KindYearMonthInterval:
		return arrow.FixedWidthTypes.MonthInterval
	case types.KindDayTimeInterval:
		return arrow.FixedWidthTypes.Duration_us
	case types.KindCalendarInterval:
		return arrow.FixedWidthTypes.MonthDayNanoInterval
	case types.KindArray:
		return arrow.ListOf(arrowType(t.Elem))
	case types.KindMap:
		return arrow.MapOf(arrowType(t.Key), arrowType(t.Elem))
	case types.KindStruct:
		return arrow.StructOf(arrowFields(t.Fields)...)
	}
	panic(sqlerr.New(unsupported, "Arrow has no type for %s", t.SQL()).WithHint("Cast the column to STRING."))
}

// FromSchema returns the columns of an Arrow schema. An unsigned integer takes the next wider type.
func FromSchema(schema *arrow.Schema) (_ types.Schema, err error) {
	defer sqlerr.Recover(&err)
	return sqlFields(schema.Fields()), nil
}

func sqlFields(fields []arrow.Field) []types.Field {
	converted := make([]types.Field, len(fields))
	for i, field := range fields {
		converted[i] = types.Field{Name: field.Name, Type: sqlType(field.Type)}
	}
	return converted
}

func sqlType(t arrow.DataType) *types.Type {
	switch t := t.(type) {
	case *arrow.NullType:
		return types.Null
	case *arrow.BooleanType:
		return types.Boolean
	case *arrow.Int8Type:
		return types.TinyInt
	case *arrow.Int16Type, *arrow.Uint8Type:
		return types.SmallInt
	case *arrow.Int32Type, *arrow.Uint16Type:
		return types.Int
	case *arrow.Int64Type, *arrow.Uint32Type:
		return types.BigInt
	case *arrow.Uint64Type:
		return types.Decimal(20, 0)
	case *arrow.Float32Type, *arrow.Float16Type:
		return types.Float
	case *arrow.Float64Type:
		return types.Double
	case *arrow.Decimal128Type:
		if t.Scale >= 0 && t.Scale <= t.Precision && t.Precision >= 1 && t.Precision <= types.MaxPrecision {
			return types.Decimal(int(t.Precision), int(t.Scale))
		}
	case *arrow.StringType, *arrow.LargeStringType, *arrow.StringViewType:
		return types.String
	case *arrow.BinaryType, *arrow.LargeBinaryType, *arrow.BinaryViewType, *arrow.FixedSizeBinaryType:
		return types.Binary
	case *arrow.Date32Type, *arrow.Date64Type:
		return types.Date
	case *arrow.TimestampType:
		if t.TimeZone == "" {
			return types.TimestampNTZ
		}
		return types.Timestamp
	case *arrow.DurationType:
		return types.DayTimeInterval
	case *arrow.MonthIntervalType:
		return types.YearMonthInterval
	case *arrow.MonthDayNanoIntervalType:
		return types.CalendarInterval
	case *arrow.MapType:
		return types.Map(sqlType(t.KeyType()), sqlType(t.ItemType()))
	case *arrow.ListType, *arrow.LargeListType, *arrow.FixedSizeListType:
		return types.Array(sqlType(t.(arrow.ListLikeType).Elem()))
	case *arrow.StructType:
		return types.Struct(sqlFields(t.Fields())...)
	case *arrow.DictionaryType:
		return sqlType(t.ValueType)
	}
	panic(sqlerr.New(unsupported, "SQL has no type for Arrow's %s", t))
}
