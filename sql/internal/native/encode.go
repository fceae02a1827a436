package native

import (
	"cmp"
	"math"
	"reflect"
	"slices"
	"time"
	"unsafe"

	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/scalar"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/internal/sqlerr"
)

// An encoder sets each row of out, which has just been reset, from the Go value at the address
// for that row. A nil address is NULL. It keeps no state.
type encoder func(out *columnar.Vector, rows []unsafe.Pointer)

// A plan chooses the encoders for one Go type.
type plan struct {
	// open has the types that enclose the one being planned.
	open []reflect.Type
}

// encoder returns the SQL type of a Go type, and its encoder. declared is the type that a tag asks
// for, or nil, and name describes the value in errors.
func (p *plan) encoder(t reflect.Type, declared *types.Type, name string) (*types.Type, encoder) {
	if slices.Contains(p.open, t) {
		fail("CIRCULAR_CLASS_REFERENCE", "the Go type %s contains itself, which no SQL type does", t)
	}
	p.open = append(p.open, t)
	defer func() { p.open = p.open[:len(p.open)-1] }()
	sqlType, encode := p.choose(t, declared, name)
	if declared != nil && !declared.Equal(sqlType) {
		fail(unsupportedType, "%s is a Go %s, which cannot be stored as %s; cast the column instead", name, t, declared.SQL())
	}
	return sqlType, func(out *columnar.Vector, rows []unsafe.Pointer) {
		for i, row := range rows {
			if row == nil {
				out.SetNull(i)
			}
		}
		encode(out, rows)
	}
}

func (p *plan) choose(t reflect.Type, declared *types.Type, name string) (*types.Type, encoder) {
	if sqlType := scalarTypeOf(t); sqlType != nil {
		if declared != nil && (t == decimalType && declared.Kind == types.KindDecimal || t == timeType && declared.IsDatetime()) {
			sqlType = declared
		}
		return sqlType, specialEncoder(t, sqlType, name)
	}
	if isNullStruct(t) {
		valid := t.Field(1).Offset
		return p.indirect(t.Field(0).Type, declared, name, func(row unsafe.Pointer) unsafe.Pointer {
			if *(*bool)(unsafe.Add(row, valid)) {
				return row
			}
			return nil
		})
	}
	switch t.Kind() {
	case reflect.Bool:
		return types.Boolean, storeSlots[bool]
	case reflect.Int8:
		return types.TinyInt, storeIntegers[int8, int32](name)
	case reflect.Uint8:
		return types.SmallInt, storeIntegers[uint8, int32](name)
	case reflect.Int16:
		return types.SmallInt, storeIntegers[int16, int32](name)
	case reflect.Uint16:
		return types.Int, storeIntegers[uint16, int32](name)
	case reflect.Int32:
		return types.Int, storeSlots[int32]
	case reflect.Uint32:
		return types.BigInt, storeIntegers[uint32, int64](name)
	case reflect.Int:
		return types.BigInt, storeIntegers[int, int64](name)
	case reflect.Int64:
		return types.BigInt, storeSlots[int64]
	case reflect.Uint:
		return types.BigInt, storeIntegers[uint, int64](name)
	case reflect.Uint64:
		return types.BigInt, storeIntegers[uint64, int64](name)
	case reflect.Float32:
		return types.Float, storeSlots[float32]
	case reflect.Float64:
		return types.Double, storeSlots[float64]
	case reflect.String:
		return types.String, storeStrings
	case reflect.Pointer:
		return p.indirect(t.Elem(), declared, name, func(row unsafe.Pointer) unsafe.Pointer { return *(*unsafe.Pointer)(row) })
	case reflect.Slice:
		if isBytes(t) {
			return types.Binary, storeBytes
		}
		return p.list(t, cmp.Or(declared, types.Null).Elem, name)
	case reflect.Map:
		return p.mapping(t, cmp.Or(declared, types.Null), name)
	case reflect.Struct:
		return p.record(t)
	}
	panic(sqlerr.New(unsupportedType, "%s is a Go %s, which has no SQL type", name, t))
}

// indirect encodes the values that follow finds.
func (p *plan) indirect(elem reflect.Type, declared *types.Type, name string, follow func(unsafe.Pointer) unsafe.Pointer) (*types.Type, encoder) {
	sqlType, encode := p.encoder(elem, declared, name)
	return sqlType, func(out *columnar.Vector, rows []unsafe.Pointer) {
		targets := make([]unsafe.Pointer, len(rows))
		for i, row := range rows {
			if row != nil {
				targets[i] = follow(row)
			}
		}
		encode(out, targets)
	}
}

func (p *plan) list(t reflect.Type, declared *types.Type, name string) (*types.Type, encoder) {
	elem, encode := p.encoder(t.Elem(), declared, "an element of "+name)
	size := t.Elem().Size()
	return types.Array(elem), func(out *columnar.Vector, rows []unsafe.Pointer) {
		var elements []unsafe.Pointer
		for i, row := range rows {
			list := (*sliceHeader)(row)
			if list == nil || list.data == nil {
				out.SetNull(i)
				continue
			}
			setSpan(out, i, len(elements), list.len)
			elements = appendAddresses(elements, place{list.data, size}, list.len)
		}
		out.Children[0].Reset(elem, len(elements))
		encode(out.Children[0], elements)
	}
}

func appendAddresses(addresses []unsafe.Pointer, values place, n int) []unsafe.Pointer {
	addresses = slices.Grow(addresses, n)
	for i := range n {
		addresses = append(addresses, unsafe.Pointer(at[byte](values, i)))
	}
	return addresses
}

// mapping stores the entries of each map in the order of their keys, since Go gives them none.
func (p *plan) mapping(t reflect.Type, declared *types.Type, name string) (*types.Type, encoder) {
	keyType, encodeKeys := p.encoder(t.Key(), declared.Key, "a key of "+name)
	valueType, encodeValues := p.encoder(t.Elem(), declared.Elem, "a value of "+name)
	if Nullable(t.Key()) || !keyType.Orderable() {
		fail(unsupportedType, "%s is a Go %s, whose keys a MAP cannot have", name, t)
	}
	return types.Map(keyType, valueType), func(out *columnar.Vector, rows []unsafe.Pointer) {
		var keys, values []unsafe.Pointer
		for i, row := range rows {
			if row == nil || *(*unsafe.Pointer)(row) == nil {
				out.SetNull(i)
				continue
			}
			entries := reflect.NewAt(t, row).Elem()
			setSpan(out, i, len(keys), entries.Len())
			for entry := entries.MapRange(); entry.Next(); {
				key, value := reflect.New(t.Key()), reflect.New(t.Elem())
				key.Elem().SetIterKey(entry)
				value.Elem().SetIterValue(entry)
				keys = append(keys, key.UnsafePointer())
				values = append(values, value.UnsafePointer())
			}
		}
		allKeys := columnar.NewVector(keyType, len(keys))
		allValues := columnar.NewVector(valueType, len(keys))
		encodeKeys(allKeys, keys)
		encodeValues(allValues, values)
		order := present(nil, allKeys)
		compare := func(a, b int32) int { return columnar.Compare(allKeys, int(a), allKeys, int(b)) }
		for _, span := range columnar.Values[columnar.Span](out) {
			entries := order[span.Start():span.End()]
			slices.SortFunc(entries, compare)
			for k := 1; k < len(entries); k++ {
				if compare(entries[k-1], entries[k]) == 0 {
					fail("DUPLICATED_MAP_KEY", "two keys of %s are the same as %s", name, keyType.SQL())
				}
			}
		}
		out.Children[0].AppendRows(allKeys, order)
		out.Children[1].AppendRows(allValues, order)
	}
}

func (p *plan) record(t reflect.Type) (*types.Type, encoder) {
	members := membersOf(t)
	fields := make([]types.Field, len(members))
	encoders := make([]encoder, len(members))
	for k, m := range members {
		if slices.ContainsFunc(members[:k], func(other member) bool { return other.name == m.name }) {
			fail("COLUMN_ALREADY_EXISTS", "two fields of %s are named %s", t, m.name)
		}
		fields[k].Name = m.name
		fields[k].Type, encoders[k] = p.encoder(m.typ, m.declared, "the field "+m.goName)
	}
	return types.Struct(fields...), func(out *columnar.Vector, rows []unsafe.Pointer) {
		addresses := make([]unsafe.Pointer, len(rows))
		for k, encode := range encoders {
			for i, row := range rows {
				if row != nil {
					addresses[i] = unsafe.Add(row, members[k].offset)
				}
			}
			encode(out.Children[k], addresses)
		}
	}
}

// An Encoder makes vectors of the values of one Go type. It is safe for concurrent use.
type Encoder struct {
	// Type is the SQL type of the values.
	Type   *types.Type
	goType reflect.Type
	encode encoder
}

// NewEncoder returns the encoder of t. name describes the values in errors.
func NewEncoder(t reflect.Type, name string) (*Encoder, error) {
	return newEncoder(t, nil, name)
}

func newEncoder(t reflect.Type, declared *types.Type, name string) (_ *Encoder, err error) {
	defer sqlerr.Recover(&err)
	sqlType, encode := new(plan).encoder(t, declared, name)
	return &Encoder{Type: sqlType, goType: t, encode: encode}, nil
}

// Encode sets the given rows of out, which has just been reset, from a slice of as many values,
// and makes the others NULL. With nil rows it sets the first len(values).
func (e *Encoder) Encode(out *columnar.Vector, values reflect.Value, rows []int32) (err error) {
	defer sqlerr.Recover(&err)
	addresses := make([]unsafe.Pointer, out.Len())
	from := place{values.UnsafePointer(), e.goType.Size()}
	if rows == nil {
		appendAddresses(addresses[:0], from, values.Len())
	}
	for k, row := range rows {
		addresses[row] = unsafe.Pointer(at[byte](from, k))
	}
	e.encode(out, addresses)
	return nil
}

// Schema returns the columns of a table of the values: the fields of a struct, or else "value".
func (e *Encoder) Schema() types.Schema {
	if IsRecord(e.goType) {
		return e.Type.Fields
	}
	return types.Schema{{Name: "value", Type: e.Type}}
}

// Batch returns a slice of values as rows of [Encoder.Schema].
func (e *Encoder) Batch(values reflect.Value) (*columnar.Batch, error) {
	v := columnar.NewVector(e.Type, values.Len())
	if err := e.Encode(v, values, nil); err != nil {
		return nil, err
	}
	if !IsRecord(e.goType) {
		return &columnar.Batch{Rows: v.Len(), Columns: []*columnar.Vector{v}}, nil
	}
	if v.NullCount() > 0 {
		return nil, sqlerr.New(unexpectedNull, "a row cannot be a nil %s", e.goType)
	}
	return &columnar.Batch{Rows: v.Len(), Columns: v.Children}, nil
}

// Value converts one Go value. As in a literal, an int is an INT where it fits, and a decimal has
// just the digits that it needs.
func Value(x any, name string) (columnar.Value, error) {
	var declared *types.Type
	switch x := x.(type) {
	case nil:
		return columnar.NullValue(types.Null), nil
	case columnar.Value:
		return x, nil
	case string:
		return columnar.StringValue(x), nil
	case bool:
		return columnar.BoolValue(x), nil
	case int64:
		return columnar.IntValue(types.BigInt, x), nil
	case float64:
		return columnar.DoubleValue(x), nil
	case int:
		if x >= math.MinInt32 && x <= math.MaxInt32 {
			return columnar.IntValue(types.Int, int64(x)), nil
		}
	case time.Time:
		if micros, ok := microsOf(x, 0); ok {
			return columnar.IntValue(types.Timestamp, micros), nil
		}
	case *scalar.Decimal:
		if x != nil {
			return Value(*x, name)
		}
	case scalar.Decimal:
		if raw := (*rawDecimal)(unsafe.Pointer(&x)); raw.scale >= 0 && raw.scale <= types.MaxPrecision {
			declared = types.Decimal(max(raw.unscaled.Digits(), raw.scale, 1), raw.scale)
		}
	}
	t := reflect.TypeOf(x)
	encoder, err := newEncoder(t, declared, name)
	if err != nil {
		return columnar.Value{}, err
	}
	values, _ := allocate(t, 1)
	values.Index(0).Set(reflect.ValueOf(x))
	out := columnar.NewVector(encoder.Type, 1)
	if err := encoder.Encode(out, values, nil); err != nil {
		return columnar.Value{}, err
	}
	return out.Value(0), nil
}
