// Package native converts between vectors and Go values, a column at a time.
//
// Reflection is used once, to choose a loop for each field; the loops then reach the fields by
// their offsets. Only Go maps are read and filled through reflection. A value that does not fit
// its destination is an error.
package native

import (
	"reflect"
	"slices"
	"strings"
	"time"
	"unsafe"

	"github.com/gosql/gosql/columnar/scalar"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/internal/decimal"
	"github.com/gosql/gosql/internal/sqlerr"
	"github.com/gosql/gosql/sql/parser"
)

// The classes of errors.
const (
	unsupportedType sqlerr.Class = "ENCODER_NOT_FOUND"
	mismatch        sqlerr.Class = "CANNOT_UP_CAST_DATATYPE"
	overflow        sqlerr.Class = "CAST_OVERFLOW"
	unexpectedNull  sqlerr.Class = "NOT_NULL_ASSERT_VIOLATION"
)

var (
	timeType     = reflect.TypeFor[time.Time]()
	durationType = reflect.TypeFor[time.Duration]()
	decimalType  = reflect.TypeFor[scalar.Decimal]()
	dateType     = reflect.TypeFor[scalar.Date]()
	monthsType   = reflect.TypeFor[scalar.Months]()
	intervalType = reflect.TypeFor[scalar.Interval]()
)

// rawDecimal has the layout of [scalar.Decimal].
type rawDecimal struct {
	unscaled decimal.Int128
	scale    int
}

// sliceHeader has the layout of any slice.
type sliceHeader struct {
	data     unsafe.Pointer
	len, cap int
}

// A place is a run of Go values, or of one field of each.
type place struct {
	base   unsafe.Pointer
	stride uintptr
}

func at[T any](p place, i int) *T {
	return (*T)(unsafe.Add(p.base, uintptr(i)*p.stride))
}

func (p place) field(offset uintptr) place {
	return place{unsafe.Add(p.base, offset), p.stride}
}

func placeOf[T any](values []T) place {
	return place{unsafe.Pointer(unsafe.SliceData(values)), unsafe.Sizeof(*new(T))}
}

// allocate returns a slice of n zero values, and their place.
func allocate(t reflect.Type, n int) (reflect.Value, place) {
	values := reflect.MakeSlice(reflect.SliceOf(t), n, n)
	return values, place{values.UnsafePointer(), t.Size()}
}

// scalarTypeOf returns the SQL type of a Go type that is one value although its kind may not tell.
func scalarTypeOf(t reflect.Type) *types.Type {
	switch t {
	case timeType:
		return types.Timestamp
	case durationType:
		return types.DayTimeInterval
	case decimalType:
		return types.Decimal(types.MaxPrecision, 18)
	case dateType:
		return types.Date
	case monthsType:
		return types.YearMonthInterval
	case intervalType:
		return types.CalendarInterval
	}
	return nil
}

// isNullStruct reports whether t is one of the Null types of database/sql: a value, and then Valid.
func isNullStruct(t reflect.Type) bool {
	return t.Kind() == reflect.Struct && t.PkgPath() == "database/sql" && t.NumField() == 2 && t.Field(1).Name == "Valid"
}

func isBytes(t reflect.Type) bool {
	return t.Kind() == reflect.Slice && t.Elem().Kind() == reflect.Uint8
}

// IsRecord reports whether t is a struct whose fields stand for columns, or a pointer to one.
func IsRecord(t reflect.Type) bool {
	if t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	return t.Kind() == reflect.Struct && scalarTypeOf(t) == nil && !isNullStruct(t)
}

// Nullable reports whether a t can hold NULL.
func Nullable(t reflect.Type) bool {
	return slices.Contains([]reflect.Kind{reflect.Pointer, reflect.Slice, reflect.Map, reflect.Interface}, t.Kind()) || isNullStruct(t)
}

// A member is a field of a struct, or of one that it embeds.
type member struct {
	name   string
	goName string
	typ    reflect.Type
	offset uintptr
	// declared is the SQL type that its tag gives, or nil.
	declared *types.Type
}

// membersOf lists the fields of t, by the tag `sql:"name,type"`.
func membersOf(t reflect.Type) []member {
	var members []member
	for i := range t.NumField() {
		field := t.Field(i)
		tag := field.Tag.Get("sql")
		name, typeText, _ := strings.Cut(tag, ",")
		switch {
		case tag == "-" || field.Name == "_":
			continue
		case field.Anonymous && name == "" && field.Type.Kind() == reflect.Struct && IsRecord(field.Type):
			for _, inner := range membersOf(field.Type) {
				inner.offset += field.Offset
				members = append(members, inner)
			}
			continue
		case !field.IsExported():
			panic(sqlerr.New(unsupportedType, "the field %s of %s is not exported, so its value would be lost", field.Name, t).
				WithHint("Export it, or leave it out with the tag `sql:\"-\"`."))
		case name == "":
			name = field.Name
		}
		m := member{name: name, goName: field.Name, typ: field.Type, offset: field.Offset}
		if typeText != "" {
			var err error
			if m.declared, err = parser.Type(typeText, parser.Options{}); err != nil {
				fail(unsupportedType, "the tag of the field %s of %s has %q, which is not a SQL type", field.Name, t, typeText)
			}
		}
		members = append(members, m)
	}
	return members
}

// position finds the column of a member: by its exact name, or else ignoring case and underscores.
func (m member) position(fields []types.Field, owner reflect.Type) int {
	loose := func(name string) string { return strings.ToLower(strings.ReplaceAll(name, "_", "")) }
	for _, fold := range []func(string) string{strings.Clone, strings.ToLower, loose} {
		matches := func(field types.Field) bool { return fold(field.Name) == fold(m.name) }
		if i := slices.IndexFunc(fields, matches); i >= 0 {
			if slices.ContainsFunc(fields[i+1:], matches) {
				fail("AMBIGUOUS_REFERENCE", "several columns match the field %s of %s", m.goName, owner)
			}
			return i
		}
	}
	names := make([]string, len(fields))
	for i, field := range fields {
		names[i] = field.Name
	}
	panic(sqlerr.New("UNRESOLVED_COLUMN.WITH_SUGGESTION", "no column matches the field %s of %s", m.goName, owner).
		WithHint("The columns are " + strings.Join(names, ", ") + ". Name one with a tag, as in `sql:\"name\"`."))
}

// fail abandons a conversion. The exported functions recover.
func fail(class sqlerr.Class, format string, args ...any) {
	panic(sqlerr.New(class, format, args...))
}

func isTuple(t reflect.Type) bool {
	return t.Kind() == reflect.Slice && t.Elem() == reflect.TypeFor[any]()
}

// TakesAllColumns reports whether a t is made of a whole row, and not of its only column.
func TakesAllColumns(t reflect.Type) bool {
	return IsRecord(t) || isTuple(t)
}
