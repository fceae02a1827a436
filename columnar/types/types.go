// Package types describes the data types of Spark SQL. A [Type] is immutable and shared by pointer.
package types

import "slices"

// A Kind is a family of types.
type Kind uint8

// The kinds. The numeric ones are in the order in which Spark widens them.
const (
	KindNull Kind = iota
	KindBoolean
	KindTinyInt
	KindSmallInt
	KindInt
	KindBigInt
	KindDecimal
	KindFloat
	KindDouble
	KindString
	KindBinary
	KindDate
	KindTimestamp
	KindTimestampNTZ
	KindYearMonthInterval
	KindDayTimeInterval
	KindCalendarInterval
	KindArray
	KindMap
	KindStruct
	KindVariant
)

// An IntervalField is one unit of an interval type.
type IntervalField uint8

// The interval fields, from the largest to the smallest.
const (
	Year IntervalField = iota
	Month
	Day
	Hour
	Minute
	Second
)

// A StringBound says how a string type limits its length.
type StringBound uint8

// The string bounds.
const (
	Unbounded StringBound = iota
	Fixed                 // CHAR(n)
	Varying               // VARCHAR(n)
)

// MaxPrecision is the most digits that a decimal holds.
const MaxPrecision = 38

// A Type is a data type. Only the fields of its kind are set.
type Type struct {
	Kind Kind
	// Precision and Scale are a decimal's digits in all, and after the point.
	Precision, Scale int
	// Bound and Length describe CHAR(n) and VARCHAR(n).
	Bound  StringBound
	Length int
	// From and To are an interval's largest and smallest fields.
	From, To IntervalField
	// Key is a map's key type.
	Key *Type
	// Elem is an array's element type, or a map's value type.
	Elem *Type
	// Fields are a struct's fields.
	Fields []Field
	// Domain, if not empty, names the type of a dialect that this one holds, such as json for a STRING.
	// It has no bearing on how values are stored or computed, and [Type.Equal] ignores it.
	Domain string
}

// A Field is a named member of a struct or of a schema.
type Field struct {
	Name string
	Type *Type
	// NotNull is set only in a type as it was declared, for a field of a struct. [Type.Equal] ignores it.
	NotNull bool
}

// A Schema lists the columns of a table or a result.
type Schema []Field

// The types that take no parameters, and the widest interval of each kind.
var (
	Null              = &Type{Kind: KindNull}
	Boolean           = &Type{Kind: KindBoolean}
	TinyInt           = &Type{Kind: KindTinyInt}
	SmallInt          = &Type{Kind: KindSmallInt}
	Int               = &Type{Kind: KindInt}
	BigInt            = &Type{Kind: KindBigInt}
	Float             = &Type{Kind: KindFloat}
	Double            = &Type{Kind: KindDouble}
	String            = &Type{Kind: KindString}
	Binary            = &Type{Kind: KindBinary}
	Date              = &Type{Kind: KindDate}
	Timestamp         = &Type{Kind: KindTimestamp}
	TimestampNTZ      = &Type{Kind: KindTimestampNTZ}
	YearMonthInterval = &Type{Kind: KindYearMonthInterval, From: Year, To: Month}
	DayTimeInterval   = &Type{Kind: KindDayTimeInterval, From: Day, To: Second}
	CalendarInterval  = &Type{Kind: KindCalendarInterval}
	Variant           = &Type{Kind: KindVariant}
)

// FullInterval is the calendar interval as PostgreSQL has it. Unlike Spark's it has an order, that of its length,
// and every other interval widens to it.
var FullInterval = &Type{Kind: KindCalendarInterval, From: Year, To: Second}

// Decimal returns DECIMAL(precision, scale).
func Decimal(precision, scale int) *Type {
	return &Type{Kind: KindDecimal, Precision: precision, Scale: scale}
}

// Char returns CHAR(length).
func Char(length int) *Type {
	return &Type{Kind: KindString, Bound: Fixed, Length: length}
}

// Varchar returns VARCHAR(length).
func Varchar(length int) *Type {
	return &Type{Kind: KindString, Bound: Varying, Length: length}
}

// Interval returns INTERVAL from TO to. Both fields must be of the same interval kind.
func Interval(from, to IntervalField) *Type {
	if from <= Month {
		return &Type{Kind: KindYearMonthInterval, From: from, To: to}
	}
	return &Type{Kind: KindDayTimeInterval, From: from, To: to}
}

// Array returns ARRAY<elem>.
func Array(elem *Type) *Type {
	return &Type{Kind: KindArray, Elem: elem}
}

// Map returns MAP<key, value>.
func Map(key, value *Type) *Type {
	return &Type{Kind: KindMap, Key: key, Elem: value}
}

// Struct returns STRUCT<fields>.
func Struct(fields ...Field) *Type {
	return &Type{Kind: KindStruct, Fields: fields}
}

// IsIntegral reports whether t is one of the four integer types.
func (t *Type) IsIntegral() bool {
	return t.Kind >= KindTinyInt && t.Kind <= KindBigInt
}

// IsFloating reports whether t is FLOAT or DOUBLE.
func (t *Type) IsFloating() bool {
	return t.Kind == KindFloat || t.Kind == KindDouble
}

// IsNumeric reports whether t is an integer, decimal or floating-point type.
func (t *Type) IsNumeric() bool {
	return t.Kind >= KindTinyInt && t.Kind <= KindDouble
}

// IsDatetime reports whether t is DATE or one of the timestamp types.
func (t *Type) IsDatetime() bool {
	return t.Kind >= KindDate && t.Kind <= KindTimestampNTZ
}

// IsInterval reports whether t is a year-month or a day-time interval.
func (t *Type) IsInterval() bool {
	return t.Kind == KindYearMonthInterval || t.Kind == KindDayTimeInterval
}

// IsAnyInterval reports whether t is a year-month, a day-time or a calendar interval.
func (t *Type) IsAnyInterval() bool {
	return t.IsInterval() || t.Kind == KindCalendarInterval
}

// IsFullInterval reports whether t is [FullInterval].
func (t *Type) IsFullInterval() bool {
	return t.Kind == KindCalendarInterval && t.To == Second
}

// IsNested reports whether t is an array, a map or a struct.
func (t *Type) IsNested() bool {
	return t.Kind >= KindArray && t.Kind <= KindStruct
}

// Children returns an array's element type, a map's key and value types, or a struct's field types.
func (t *Type) Children() []*Type {
	switch t.Kind {
	case KindArray:
		return []*Type{t.Elem}
	case KindMap:
		return []*Type{t.Key, t.Elem}
	default:
		return Schema(t.Fields).Types()
	}
}

// Contains reports whether t, or a type nested in it, is of one of the kinds.
func (t *Type) Contains(kinds ...Kind) bool {
	return slices.Contains(kinds, t.Kind) ||
		slices.ContainsFunc(t.Children(), func(child *Type) bool { return child.Contains(kinds...) })
}

// Orderable reports whether values of t can be compared and sorted.
func (t *Type) Orderable() bool {
	if t.Kind == KindCalendarInterval {
		return t.IsFullInterval()
	}
	return t.Kind != KindMap && t.Kind != KindVariant && !slices.ContainsFunc(t.Children(), func(child *Type) bool { return !child.Orderable() })
}

// Equal reports whether t and u are the same type, field names included.
func (t *Type) Equal(u *Type) bool {
	if t == u {
		return true
	}
	if t == nil || u == nil || t.Kind != u.Kind {
		return false
	}
	return t.Precision == u.Precision && t.Scale == u.Scale &&
		t.Bound == u.Bound && t.Length == u.Length &&
		t.From == u.From && t.To == u.To &&
		t.Key.Equal(u.Key) && t.Elem.Equal(u.Elem) &&
		Schema(t.Fields).Equal(u.Fields)
}

// Equal reports whether s and other have the same names and types in the same order.
func (s Schema) Equal(other Schema) bool {
	return slices.EqualFunc(s, other, func(a, b Field) bool { return a.Name == b.Name && a.Type.Equal(b.Type) })
}

// Types returns the type of each column.
func (s Schema) Types() []*Type {
	list := make([]*Type, len(s))
	for i, field := range s {
		list[i] = field.Type
	}
	return list
}
