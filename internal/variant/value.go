// Package variant reads and builds values of the VARIANT type, in Parquet's variant encoding.
// In memory a variant is its metadata, which is a dictionary of keys, followed by its value.
package variant

import (
	"encoding/binary"
	"math"

	"github.com/gosql/gosql/internal/decimal"
	"github.com/gosql/gosql/internal/jsontext"
)

// A Kind is what a variant holds.
type Kind uint8

// The kinds.
const (
	Null Kind = iota
	Boolean
	Integer
	Decimal
	Float
	Double
	String
	Binary
	Date
	Timestamp
	TimestampNTZ
	UUID
	Object
	Array
)

// The low two bits of a value's first byte.
const (
	basicPrimitive = iota
	basicShortString
	basicObject
	basicArray
)

// The other six bits, for a primitive.
const (
	idNull = iota
	idTrue
	idFalse
	idInt8
	idInt16
	idInt32
	idInt64
	idDouble
	idDecimal4
	idDecimal8
	idDecimal16
	idDate
	idTimestamp
	idTimestampNTZ
	idFloat
	idBinary
	idString
	idUUID = 20
)

// primitives has the kind of each primitive, and its size with the first byte but without any text.
var primitives = [64]struct {
	kind Kind
	size int
}{
	idNull: {Null, 1}, idTrue: {Boolean, 1}, idFalse: {Boolean, 1},
	idInt8: {Integer, 2}, idInt16: {Integer, 3}, idInt32: {Integer, 5}, idInt64: {Integer, 9},
	idDecimal4: {Decimal, 6}, idDecimal8: {Decimal, 10}, idDecimal16: {Decimal, 18},
	idFloat: {Float, 5}, idDouble: {Double, 9}, idBinary: {Binary, 5}, idString: {String, 5},
	idDate: {Date, 5}, idTimestamp: {Timestamp, 9}, idTimestampNTZ: {TimestampNTZ, 9}, idUUID: {UUID, 17},
}

// A Value is a variant, or a part of one.
type Value struct {
	metadata []byte
	// data starts with the value, and may go on past it.
	data []byte
}

// Open returns the value of a variant that a [Builder] made or [Valid] accepted.
func Open(encoded []byte) Value {
	size, _ := MetadataSize(encoded)
	return Value{metadata: encoded[:size], data: encoded[size:]}
}

// number reads an unsigned number, of which any bytes past the end of b are zero.
func number(b []byte, at, width int) (x int) {
	for i := min(at+width, len(b)) - 1; i >= at; i-- {
		x = x<<8 | int(b[i])
	}
	return x
}

// MetadataSize returns the length of the metadata at the start of b: a header, a count of keys,
// the offset of each key and of their end, and the keys. It reports whether b is that long.
func MetadataSize(b []byte) (size int, ok bool) {
	if len(b) == 0 {
		return 0, false
	}
	width := int(b[0]>>6) + 1
	keys := 1 + (number(b, 1, width)+2)*width
	size = keys + number(b, keys-width, width)
	return size, size <= len(b)
}

// keyRange returns where in the metadata a key is, and whether there is such a key.
func (v Value) keyRange(id int) (from, to int, ok bool) {
	width := int(v.metadata[0]>>6) + 1
	count := number(v.metadata, 1, width)
	keys := 1 + (count+2)*width
	from = keys + number(v.metadata, 1+(id+1)*width, width)
	to = keys + number(v.metadata, 1+(id+2)*width, width)
	return from, to, id < count && from <= to && to <= len(v.metadata)
}

// Kind returns what v holds.
func (v Value) Kind() Kind {
	switch v.data[0] & 3 {
	case basicPrimitive:
		return primitives[v.data[0]>>2].kind
	case basicShortString:
		return String
	case basicObject:
		return Object
	}
	return Array
}

// Bool returns a boolean.
func (v Value) Bool() bool {
	return v.data[0]>>2 == idTrue
}

func signed(b []byte) int64 {
	unused := 64 - 8*len(b)
	return int64(number(b, 0, len(b))) << unused >> unused
}

// Int returns an integer, the days of a date or the microseconds of a timestamp.
func (v Value) Int() int64 {
	return signed(v.data[1:v.scalarSize()])
}

// Float returns a float or a double.
func (v Value) Float() float64 {
	if v.Kind() == Float {
		return float64(math.Float32frombits(binary.LittleEndian.Uint32(v.data[1:])))
	}
	return math.Float64frombits(binary.LittleEndian.Uint64(v.data[1:]))
}

func (v Value) unscaled() decimal.Int128 {
	if v.data[0]>>2 == idDecimal16 {
		return decimal.Int128{Lo: binary.LittleEndian.Uint64(v.data[2:]), Hi: signed(v.data[10:18])}
	}
	return decimal.FromInt64(signed(v.data[2:v.scalarSize()]))
}

// Decimal returns a decimal, without the zeros at the end of its fraction.
func (v Value) Decimal() (unscaled decimal.Int128, scale int) {
	unscaled = v.unscaled()
	scale = int(v.data[1])
	for scale > 0 {
		shorter, _ := unscaled.Rescale(scale, scale-1, decimal.Down)
		if back, _ := shorter.Rescale(scale-1, scale, decimal.Down); back != unscaled {
			break
		}
		unscaled, scale = shorter, scale-1
	}
	return unscaled, scale
}

// Bytes returns a string, a binary value or the 16 bytes of a UUID.
func (v Value) Bytes() []byte {
	if v.data[0]&3 == basicShortString || v.Kind() == UUID {
		return v.data[1:v.scalarSize()]
	}
	return v.data[5:v.scalarSize()]
}

func (v Value) scalarSize() int {
	id := v.data[0] >> 2
	switch {
	case v.data[0]&3 == basicShortString:
		return 1 + int(id)
	case id == idString || id == idBinary:
		return 5 + number(v.data, 1, 4)
	}
	return primitives[id].size
}

// Members are the elements of an array, or the fields of an object in the order of their keys.
type Members struct {
	// Len is how many there are.
	Len int

	of                   Value
	idWidth, offsetWidth int
	ids, offsets, values int
}

// Members returns what an array or an object holds.
func (v Value) Members() Members {
	header := v.data[0] >> 2
	m := Members{of: v, offsetWidth: int(header&3) + 1, ids: 2}
	large := header&4 != 0
	if v.data[0]&3 == basicObject {
		m.idWidth, large = int(header>>2&3)+1, header&16 != 0
	}
	if large {
		m.ids = 5
	}
	m.Len = number(v.data, 1, m.ids-1)
	m.offsets = m.ids + m.Len*m.idWidth
	m.values = m.offsets + (m.Len+1)*m.offsetWidth
	return m
}

func (m *Members) start(i int) int {
	return m.values + number(m.of.data, m.offsets+i*m.offsetWidth, m.offsetWidth)
}

func (m *Members) id(i int) int {
	return number(m.of.data, m.ids+i*m.idWidth, m.idWidth)
}

// Value returns member i.
func (m *Members) Value(i int) Value {
	return Value{metadata: m.of.metadata, data: m.of.data[m.start(i):]}
}

// Key returns the key of field i.
func (m *Members) Key(i int) []byte {
	from, to, _ := m.of.keyRange(m.id(i))
	return m.of.metadata[from:to]
}

// Field returns the field of an object that has the key.
func (m *Members) Field(key string) (Value, bool) {
	for i := range m.Len {
		if string(m.Key(i)) == key {
			return m.Value(i), true
		}
	}
	return Value{}, false
}

// Valid reports whether bytes from outside are a variant that is safe to read.
func Valid(encoded []byte) bool {
	if _, ok := MetadataSize(encoded); !ok || encoded[0]&15 != version {
		return false
	}
	budget := len(encoded)
	return Open(encoded).valid(1, &budget)
}

// valid charges the bytes of v to a budget, so that members that overlap cannot multiply the work.
func (v Value) valid(depth int, budget *int) bool {
	if len(v.data) == 0 {
		return false
	}
	kind := v.Kind()
	if kind < Object {
		size := v.scalarSize()
		*budget -= size
		return size > 0 && size <= len(v.data) && *budget >= 0 &&
			(kind != Decimal || v.data[1] <= decimal.MaxDigits && v.unscaled().FitsPrecision(decimal.MaxDigits))
	}
	m := v.Members()
	*budget -= m.values
	if *budget < 0 || m.values > len(v.data) || depth > jsontext.MaxDepth {
		return false
	}
	for i := range m.Len {
		if _, _, known := v.keyRange(m.id(i)); kind == Object && !known || m.start(i) > len(v.data) || !m.Value(i).valid(depth+1, budget) {
			return false
		}
	}
	return true
}
