package native

import (
	"reflect"
	"slices"
	"time"
	"unsafe"

	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/internal/sqlerr"
)

// Options say how values are decoded.
type Options struct {
	// Zone is the location of the times that come from a TIMESTAMP.
	Zone *time.Location
	// Borrow lets strings point into the vectors, which must then never change.
	Borrow bool
	// Natural, if not nil, chooses the Go type that an interface is given, in place of [NaturalType].
	Natural func(*types.Type) reflect.Type
	// AsText lets a string take a value of any type, as a cast would.
	AsText bool
}

// A decoder stores each row of a vector in a zeroed Go value. It is for one goroutine.
type decoder func(v *columnar.Vector, to place)

// decoder returns the decoder of a column. name describes the column in errors.
func (o *Options) decoder(from *types.Type, to reflect.Type, name string) decoder {
	switch {
	case from.Kind == types.KindNull && Nullable(to):
		return func(*columnar.Vector, place) {}
	case to.Kind() == reflect.Pointer:
		return o.optional(from, to.Elem(), name, func(values place, rows []int32, to place) {
			for k, row := range rows {
				*at[*byte](to, int(row)) = at[byte](values, k)
			}
		})
	case to.Kind() == reflect.Interface && to.NumMethod() == 0:
		return o.boxed(from, name)
	case isNullStruct(to):
		return o.nullStruct(from, to, name)
	}
	var decode decoder
	switch {
	case from.Kind == types.KindNull:
		decode = func(*columnar.Vector, place) {}
	case from.Kind == types.KindArray && to.Kind() == reflect.Slice:
		decode = o.list(from, to, name)
	case from.Kind == types.KindMap && to.Kind() == reflect.Map:
		decode = o.mapping(from, to, name)
	case from.Kind == types.KindStruct && IsRecord(to):
		decode = o.record(from.Fields, to, name+".")
	case from.Kind == types.KindStruct && isTuple(to):
		decode = o.tuple(from.Fields, name+".")
	default:
		decode = o.scalar(from, to, name)
	}
	if decode == nil {
		panic(sqlerr.New(mismatch, "%s is %s, which a Go %s cannot hold", name, from.SQL(), to).WithHint("Cast the column, or change the Go type."))
	}
	var scratch columnar.Vector
	nullable := Nullable(to)
	return func(v *columnar.Vector, out place) {
		if !nullable && v.NullCount() > 0 {
			panic(sqlerr.New(unexpectedNull, "%s has a NULL, which a Go %s cannot hold", name, to).WithHint("Use a pointer, or replace the NULLs with coalesce."))
		}
		if v.Len() > 0 {
			decode(v.Flat(&scratch), out)
		}
	}
}

// present appends the rows of v that are not NULL.
func present(rows []int32, v *columnar.Vector) []int32 {
	if v.Valid != nil {
		return v.Valid.Rows(rows, v.Len(), true)
	}
	for i := range int32(v.Len()) {
		rows = append(rows, i)
	}
	return rows
}

// optional decodes the rows that are not NULL as new values of type elem, for store to link to.
func (o *Options) optional(from *types.Type, elem reflect.Type, name string, store func(values place, rows []int32, to place)) decoder {
	decode := o.decoder(from, elem, name)
	var rows []int32
	var taken columnar.Vector
	return func(v *columnar.Vector, to place) {
		rows = present(rows[:0], v)
		if len(rows) < v.Len() {
			taken.Take(v, rows)
			v = &taken
		}
		_, values := allocate(elem, len(rows))
		decode(v, values)
		store(values, rows, to)
	}
}

func (o *Options) nullStruct(from *types.Type, t reflect.Type, name string) decoder {
	elem, valid := t.Field(0).Type, t.Field(1).Offset
	decode := o.decoder(from, elem, name)
	var rows []int32
	var taken columnar.Vector
	// Each run of rows that are not NULL is decoded where it belongs.
	return func(v *columnar.Vector, to place) {
		rows = present(rows[:0], v)
		for first, k := 0, 0; k < len(rows); k++ {
			*at[bool](to.field(valid), int(rows[k])) = true
			if k+1 == len(rows) || rows[k+1] != rows[k]+1 {
				taken.Slice(v, int(rows[first]), int(rows[k])+1)
				decode(&taken, to.field(uintptr(rows[first])*to.stride))
				first = k + 1
			}
		}
	}
}

// emptyInterface has the layout of an any.
type emptyInterface struct {
	typ, data unsafe.Pointer
}

// boxed stores values in interfaces. They point into one array, so no value is allocated alone.
func (o *Options) boxed(from *types.Type, name string) decoder {
	natural := NaturalType
	if o.Natural != nil {
		natural = o.Natural
	}
	elem := natural(from)
	zero := reflect.Zero(elem).Interface()
	typ, direct := (*emptyInterface)(unsafe.Pointer(&zero)).typ, elem.Kind() == reflect.Map
	return o.optional(from, elem, name, func(values place, rows []int32, to place) {
		for k, row := range rows {
			data := unsafe.Pointer(at[byte](values, k))
			if direct {
				data = *(*unsafe.Pointer)(data)
			}
			*at[emptyInterface](to, int(row)) = emptyInterface{typ, data}
		}
	})
}

// NaturalType returns the Go type that an interface is given for a value of type t.
func NaturalType(t *types.Type) reflect.Type {
	switch t.Kind {
	case types.KindBoolean:
		return reflect.TypeFor[bool]()
	case types.KindTinyInt:
		return reflect.TypeFor[int8]()
	case types.KindSmallInt:
		return reflect.TypeFor[int16]()
	case types.KindInt:
		return reflect.TypeFor[int32]()
	case types.KindBigInt:
		return reflect.TypeFor[int64]()
	case types.KindFloat:
		return reflect.TypeFor[float32]()
	case types.KindDouble:
		return reflect.TypeFor[float64]()
	case types.KindDecimal:
		return decimalType
	case types.KindBinary:
		return reflect.TypeFor[[]byte]()
	case types.KindDate:
		return dateType
	case types.KindTimestamp, types.KindTimestampNTZ:
		return timeType
	case types.KindDayTimeInterval:
		return durationType
	case types.KindYearMonthInterval:
		return monthsType
	case types.KindCalendarInterval:
		return intervalType
	case types.KindArray, types.KindStruct:
		return reflect.TypeFor[[]any]()
	case types.KindMap:
		return reflect.TypeFor[map[any]any]()
	}
	return reflect.TypeFor[string]()
}

// elementRows appends the rows of the children that the lists of v have, list by list.
func elementRows(rows []int32, v *columnar.Vector) []int32 {
	for i, span := range columnar.Values[columnar.Span](v) {
		for row := span.Start(); row < span.End() && !v.IsNull(i); row++ {
			rows = append(rows, int32(row))
		}
	}
	return rows
}

func (o *Options) list(from *types.Type, t reflect.Type, name string) decoder {
	decode := o.decoder(from.Elem, t.Elem(), "an element of "+name)
	var rows []int32
	var taken columnar.Vector
	return func(v *columnar.Vector, to place) {
		rows = elementRows(rows[:0], v)
		taken.Take(v.Children[0], rows)
		// One more, so that an empty list at the end still points into the array.
		_, elements := allocate(t.Elem(), len(rows)+1)
		decode(&taken, elements)
		next := 0
		for i, span := range columnar.Values[columnar.Span](v) {
			if !v.IsNull(i) {
				*at[sliceHeader](to, i) = sliceHeader{unsafe.Pointer(at[byte](elements, next)), span.Len(), span.Len()}
				next += span.Len()
			}
		}
	}
}

func (o *Options) mapping(from *types.Type, t reflect.Type, name string) decoder {
	if t.Key().Kind() == reflect.Interface && !NaturalType(from.Key).Comparable() {
		fail(mismatch, "the keys of %s are %s, which a Go %s cannot hold; use map_entries", name, from.Key.SQL(), t)
	}
	decodeKeys := o.decoder(from.Key, t.Key(), "a key of "+name)
	decodeValues := o.decoder(from.Elem, t.Elem(), "a value of "+name)
	var rows []int32
	var taken columnar.Vector
	column := func(child *columnar.Vector, elem reflect.Type, decode decoder) reflect.Value {
		values, to := allocate(elem, len(rows))
		taken.Take(child, rows)
		decode(&taken, to)
		return values
	}
	return func(v *columnar.Vector, to place) {
		rows = elementRows(rows[:0], v)
		keys := column(v.Children[0], t.Key(), decodeKeys)
		values := column(v.Children[1], t.Elem(), decodeValues)
		next := 0
		for i, span := range columnar.Values[columnar.Span](v) {
			if v.IsNull(i) {
				continue
			}
			entries := reflect.MakeMapWithSize(t, span.Len())
			for end := next + span.Len(); next < end; next++ {
				entries.SetMapIndex(keys.Index(next), values.Index(next))
			}
			if entries.Len() != span.Len() {
				fail("DUPLICATED_MAP_KEY", "two keys of %s are the same in a Go %s", name, t)
			}
			*at[unsafe.Pointer](to, i) = entries.UnsafePointer()
		}
	}
}

func (o *Options) record(fields []types.Field, t reflect.Type, prefix string) decoder {
	members := membersOf(t)
	positions, decoders := make([]int, len(members)), make([]decoder, len(members))
	for k, m := range members {
		positions[k] = m.position(fields, t)
		field := fields[positions[k]]
		decoders[k] = o.decoder(field.Type, m.typ, prefix+field.Name)
	}
	return func(v *columnar.Vector, to place) {
		for k, decode := range decoders {
			decode(v.Children[positions[k]], to.field(members[k].offset))
		}
	}
}

// tuple decodes a struct as the slice of its fields.
func (o *Options) tuple(fields []types.Field, prefix string) decoder {
	decode := o.cells(fields, prefix)
	width := len(fields)
	var rows []int32
	var taken columnar.Vector
	return func(v *columnar.Vector, to place) {
		rows = present(rows[:0], v)
		if len(rows) < v.Len() {
			taken.Take(v, rows)
			v = &taken
		}
		cells := make([]any, len(rows)*width)
		decode(v.Children, placeOf(cells))
		for k, row := range rows {
			*at[[]any](to, int(row)) = cells[k*width : (k+1)*width : (k+1)*width]
		}
	}
}

// cells decodes columns into interfaces, row after row.
func (o *Options) cells(fields []types.Field, prefix string) func(columns []*columnar.Vector, to place) {
	decoders := make([]decoder, len(fields))
	for k, field := range fields {
		decoders[k] = o.decoder(field.Type, reflect.TypeFor[any](), prefix+field.Name)
	}
	return func(columns []*columnar.Vector, to place) {
		for k, decode := range decoders {
			if columns[k].Len() > 0 {
				decode(columns[k], place{to.field(uintptr(k) * to.stride).base, to.stride * uintptr(len(decoders))})
			}
		}
	}
}

const columnPrefix = "the column "

// A Decoder fills one zeroed T for each row of a batch. It is for one goroutine.
type Decoder[T any] func(batch *columnar.Batch, out []T) error

// NewDecoder returns the decoder of rows of a schema. A struct takes the columns that match its
// fields, a slice of interfaces takes all, and any other type takes the only one.
func NewDecoder[T any](schema types.Schema, options Options) (_ Decoder[T], err error) {
	defer sqlerr.Recover(&err)
	t := reflect.TypeFor[T]()
	var decode decoder
	switch {
	case IsRecord(t) && t.Kind() == reflect.Pointer:
		decode = options.decoder(types.Struct(schema...), t, "the row")
	case IsRecord(t):
		decode = options.record(schema, t, columnPrefix)
	case isTuple(t):
		decode = options.tuple(schema, columnPrefix)
	case len(schema) != 1:
		fail("UNSUPPORTED_DESERIALIZER.FIELD_NUMBER_MISMATCH", "a Go %s holds one column, and there are %d; use a struct", t, len(schema))
	default:
		only := options.decoder(schema[0].Type, t, columnPrefix+schema[0].Name)
		decode = func(v *columnar.Vector, to place) { only(v.Children[0], to) }
	}
	var row columnar.Vector
	rowType := types.Struct()
	return func(batch *columnar.Batch, out []T) (err error) {
		defer sqlerr.Recover(&err)
		row.Reset(rowType, batch.Rows)
		row.Children = batch.Columns
		if batch.Rows > 0 {
			decode(&row, placeOf(out[:batch.Rows]))
		}
		return nil
	}, nil
}

// NewCellDecoder returns a decoder that fills one T, an empty interface, for each value, row after row.
func NewCellDecoder[T any](schema types.Schema, options Options) (_ Decoder[T], err error) {
	defer sqlerr.Recover(&err)
	if t := reflect.TypeFor[T](); t.Kind() != reflect.Interface || t.NumMethod() > 0 {
		fail(sqlerr.Internal, "%s is not an empty interface", t)
	}
	decode := options.cells(schema, columnPrefix)
	return func(batch *columnar.Batch, out []T) (err error) {
		defer sqlerr.Recover(&err)
		decode(batch.Columns, placeOf(out[:batch.Rows*len(schema)]))
		return nil
	}, nil
}

// NewColumnDecoder returns a function, for one goroutine, that makes a slice of t from a vector.
func NewColumnDecoder(from *types.Type, t reflect.Type, name string, options Options) (_ func(*columnar.Vector) (reflect.Value, error), err error) {
	defer sqlerr.Recover(&err)
	decode := options.decoder(from, t, name)
	return func(v *columnar.Vector) (values reflect.Value, err error) {
		defer sqlerr.Recover(&err)
		values, to := allocate(t, v.Len())
		decode(v, to)
		return values, nil
	}, nil
}

// ColumnsUsed returns the positions of the columns that a T takes its fields from, in order. It returns nil
// for a type that takes all. A decoder of T must have been made for the schema.
func ColumnsUsed(schema types.Schema, t reflect.Type) (positions []int) {
	if !IsRecord(t) {
		return nil
	}
	if t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	for _, m := range membersOf(t) {
		positions = append(positions, m.position(schema, t))
	}
	slices.Sort(positions)
	positions = slices.Compact(positions)
	if len(positions) == len(schema) {
		return nil
	}
	return positions
}
