// Package pgtypes maps gosql's data types to PostgreSQL's, and reads and writes their values in
// PostgreSQL's text and binary forms.
//
// Maps, structs, variants and arrays of nested values have no counterpart, and are json.
package pgtypes

import (
	"slices"
	"strconv"
	"sync"

	"github.com/jackc/pgx/v5/pgtype"

	"github.com/gosql/gosql/columnar/types"
)

// An OID identifies a type of PostgreSQL. Package pgtype names them.
type OID = uint32

// A Format is a way of writing values. Its numbers are the protocol's.
type Format int16

// The formats.
const (
	Text Format = iota
	Binary
)

// NoModifier is the modifier of a type that has no length or precision.
const NoModifier = -1

// A Type is one row of pg_type.
type Type struct {
	OID OID
	// Name is the catalog's name, such as int4, and SQL the standard's, such as integer.
	Name, SQL string
	// Size is the bytes of a value, or -1 if they vary.
	Size     int16
	Category byte
	// Elem is the type of an array's elements, and Array the array of this type. Either may be 0.
	Elem, Array OID
	// Holder is the gosql type that holds its values.
	Holder *types.Type
}

// All returns every type, arrays included. The caller must not change them.
func All() []Type {
	return all()
}

var all = sync.OnceValue(func() []Type {
	list := []Type{
		{pgtype.BoolOID, "bool", "boolean", 1, 'B', 0, pgtype.BoolArrayOID, types.Boolean},
		{pgtype.Int4OID, "int4", "integer", 4, 'N', 0, pgtype.Int4ArrayOID, types.Int},
		{pgtype.Int8OID, "int8", "bigint", 8, 'N', 0, pgtype.Int8ArrayOID, types.BigInt},
		{pgtype.TextOID, "text", "text", -1, 'S', 0, pgtype.TextArrayOID, types.String},
		{pgtype.Int2OID, "int2", "smallint", 2, 'N', 0, pgtype.Int2ArrayOID, types.SmallInt},
		{pgtype.Float4OID, "float4", "real", 4, 'N', 0, pgtype.Float4ArrayOID, types.Float},
		{pgtype.Float8OID, "float8", "double precision", 8, 'N', 0, pgtype.Float8ArrayOID, types.Double},
		{pgtype.NumericOID, "numeric", "numeric", -1, 'N', 0, pgtype.NumericArrayOID, types.Decimal(types.MaxPrecision, 18)},
		{pgtype.VarcharOID, "varchar", "character varying", -1, 'S', 0, pgtype.VarcharArrayOID, types.String},
		{pgtype.BPCharOID, "bpchar", "character", -1, 'S', 0, pgtype.BPCharArrayOID, types.String},
		{pgtype.ByteaOID, "bytea", "bytea", -1, 'U', 0, pgtype.ByteaArrayOID, types.Binary},
		{pgtype.DateOID, "date", "date", 4, 'D', 0, pgtype.DateArrayOID, types.Date},
		{pgtype.TimestampOID, "timestamp", "timestamp without time zone", 8, 'D', 0, pgtype.TimestampArrayOID, types.TimestampNTZ},
		{pgtype.TimestamptzOID, "timestamptz", "timestamp with time zone", 8, 'D', 0, pgtype.TimestamptzArrayOID, types.Timestamp},
		{pgtype.IntervalOID, "interval", "interval", 16, 'T', 0, pgtype.IntervalArrayOID, types.FullInterval},
		{pgtype.JSONOID, "json", "json", -1, 'U', 0, pgtype.JSONArrayOID, types.String},
		{pgtype.JSONBOID, "jsonb", "jsonb", -1, 'U', 0, pgtype.JSONBArrayOID, types.String},
		{pgtype.UUIDOID, "uuid", "uuid", 16, 'U', 0, pgtype.UUIDArrayOID, types.String},
		{pgtype.QCharOID, "char", `"char"`, 1, 'Z', 0, pgtype.QCharArrayOID, types.String},
		{pgtype.NameOID, "name", "name", 64, 'S', 0, pgtype.NameArrayOID, types.String},
		{pgtype.OIDOID, "oid", "oid", 4, 'N', 0, pgtype.OIDArrayOID, types.BigInt},
		{pgtype.UnknownOID, "unknown", "unknown", -2, 'X', 0, 0, types.String},
	}
	for _, elem := range slices.Clone(list) {
		if elem.Array != 0 {
			list = append(list, Type{elem.Array, "_" + elem.Name, elem.SQL + "[]", -1, 'A', elem.OID, 0, types.Array(elem.Holder)})
		}
	}
	return list
})

// ByOID returns the type with an OID, or nil.
func ByOID(oid OID) *Type {
	list := all()
	for i := range list {
		if list[i].OID == oid {
			return &list[i]
		}
	}
	return nil
}

// modifierHeader is what PostgreSQL adds to every modifier.
const modifierHeader = 4

// Of returns the type that a column of type t is reported as, and its modifier.
func Of(t *types.Type) (*Type, int32) {
	oid, modifier := OID(pgtype.JSONOID), NoModifier
	switch t.Kind {
	case types.KindBoolean:
		oid = pgtype.BoolOID
	case types.KindTinyInt, types.KindSmallInt:
		oid = pgtype.Int2OID
	case types.KindInt:
		oid = pgtype.Int4OID
	case types.KindBigInt:
		oid = pgtype.Int8OID
	case types.KindFloat:
		oid = pgtype.Float4OID
	case types.KindDouble:
		oid = pgtype.Float8OID
	case types.KindDecimal:
		oid, modifier = pgtype.NumericOID, t.Precision<<16+t.Scale+modifierHeader
	case types.KindNull, types.KindString:
		oid = [...]OID{types.Unbounded: pgtype.TextOID, types.Fixed: pgtype.BPCharOID, types.Varying: pgtype.VarcharOID}[t.Bound]
		if t.Bound != types.Unbounded {
			modifier = t.Length + modifierHeader
		}
	case types.KindBinary:
		oid = pgtype.ByteaOID
	case types.KindDate:
		oid = pgtype.DateOID
	case types.KindTimestamp:
		oid = pgtype.TimestamptzOID
	case types.KindTimestampNTZ:
		oid = pgtype.TimestampOID
	case types.KindYearMonthInterval, types.KindDayTimeInterval, types.KindCalendarInterval:
		oid = pgtype.IntervalOID
	case types.KindArray:
		if !t.Elem.IsNested() {
			elem, elemModifier := Of(t.Elem)
			return ByOID(elem.Array), elemModifier
		}
	}
	return ByOID(oid), int32(modifier)
}

// Spell returns the name of the type with a modifier, as format_type does.
func (t *Type) Spell(modifier int32) string {
	size := int(modifier) - modifierHeader
	switch {
	case t.Elem != 0:
		return ByOID(t.Elem).Spell(modifier) + "[]"
	case size < 0:
		return t.SQL
	case t.OID == pgtype.NumericOID:
		return t.SQL + "(" + strconv.Itoa(size>>16) + "," + strconv.Itoa(size&0xffff) + ")"
	case t.OID == pgtype.VarcharOID || t.OID == pgtype.BPCharOID:
		return t.SQL + "(" + strconv.Itoa(size) + ")"
	}
	return t.SQL
}
