package variant

import (
	"encoding/binary"
	"math"
	"math/bits"
	"slices"
	"strings"

	"github.com/gosql/gosql/internal/decimal"
)

const version = 1

// A Builder makes variants, one after another. Add one value, and call [Builder.Finish].
// The zero Builder is ready.
type Builder struct {
	data []byte
	// members are those of the arrays and objects that are open.
	members []member
	// keys is the dictionary of this variant. known also has the keys of earlier ones, to save allocating them again.
	keys   []*key
	known  map[string]*key
	header []byte
}

type key struct {
	name string
	id   int
}

type member struct {
	key   *key
	start int
}

// Reset drops what has been added.
func (b *Builder) Reset() {
	const maxKnown = 1 << 12
	if len(b.known) > maxKnown {
		b.known = nil
	}
	b.data, b.members, b.keys = b.data[:0], b.members[:0], b.keys[:0]
}

// Finish appends the variant to dst, and resets b.
func (b *Builder) Finish(dst []byte) []byte {
	total := 0
	for _, k := range b.keys {
		total += len(k.name)
	}
	width := widthOf(max(total, len(b.keys)))
	dst = appendNumber(append(dst, version|byte(width-1)<<6), len(b.keys), width)
	offset := 0
	for _, k := range b.keys {
		dst = appendNumber(dst, offset, width)
		offset += len(k.name)
	}
	dst = appendNumber(dst, offset, width)
	for _, k := range b.keys {
		dst = append(dst, k.name...)
	}
	dst = append(dst, b.data...)
	b.Reset()
	return dst
}

func widthOf(x int) int {
	return max(1, (bits.Len(uint(x))+7)/8)
}

func appendNumber(dst []byte, x, width int) []byte {
	return binary.LittleEndian.AppendUint64(dst, uint64(x))[:len(dst)+width]
}

func (b *Builder) primitive(id byte, x int64) {
	b.data = appendNumber(append(b.data, id<<2), int(x), primitives[id].size-1)
}

// Null adds the variant null.
func (b *Builder) Null() {
	b.primitive(idNull, 0)
}

// Bool adds a boolean.
func (b *Builder) Bool(x bool) {
	if x {
		b.primitive(idTrue, 0)
	} else {
		b.primitive(idFalse, 0)
	}
}

// Int adds an integer.
func (b *Builder) Int(x int64) {
	switch x {
	case int64(int8(x)):
		b.primitive(idInt8, x)
	case int64(int16(x)):
		b.primitive(idInt16, x)
	case int64(int32(x)):
		b.primitive(idInt32, x)
	default:
		b.primitive(idInt64, x)
	}
}

// Float adds a float.
func (b *Builder) Float(x float32) {
	b.primitive(idFloat, int64(math.Float32bits(x)))
}

// Double adds a double.
func (b *Builder) Double(x float64) {
	b.primitive(idDouble, int64(math.Float64bits(x)))
}

// Date adds a date.
func (b *Builder) Date(days int32) {
	b.primitive(idDate, int64(days))
}

// Timestamp adds an instant.
func (b *Builder) Timestamp(micros int64) {
	b.primitive(idTimestamp, micros)
}

// TimestampNTZ adds a local time.
func (b *Builder) TimestampNTZ(micros int64) {
	b.primitive(idTimestampNTZ, micros)
}

// Decimal adds a decimal.
func (b *Builder) Decimal(unscaled decimal.Int128, scale int) {
	switch digits := max(unscaled.Digits(), scale); {
	case digits <= 9:
		b.data = appendNumber(append(b.data, idDecimal4<<2, byte(scale)), int(unscaled.Lo), 4)
	case digits <= decimal.MaxNarrowDigits:
		b.data = appendNumber(append(b.data, idDecimal8<<2, byte(scale)), int(unscaled.Lo), 8)
	default:
		b.data = appendNumber(append(b.data, idDecimal16<<2, byte(scale)), int(unscaled.Lo), 8)
		b.data = appendNumber(b.data, int(unscaled.Hi), 8)
	}
}

// String adds a string.
func (b *Builder) String(text []byte) {
	if len(text) < 64 {
		b.data = append(b.data, byte(len(text))<<2|basicShortString)
	} else {
		b.primitive(idString, int64(len(text)))
	}
	b.data = append(b.data, text...)
}

// Binary adds a binary value.
func (b *Builder) Binary(value []byte) {
	b.primitive(idBinary, int64(len(value)))
	b.data = append(b.data, value...)
}

// Value adds a copy of v, with only the keys that it uses.
func (b *Builder) Value(v Value) {
	kind := v.Kind()
	if kind < Object {
		b.data = append(b.data, v.data[:v.scalarSize()]...)
		return
	}
	open := b.Open()
	members := v.Members()
	for i := range members.Len {
		if kind == Object {
			b.Key(members.Key(i))
		} else {
			b.Element()
		}
		b.Value(members.Value(i))
	}
	b.close(open, kind)
}

// A Mark is the start of an array or an object.
type Mark struct {
	start, members int
}

// Open starts an array or an object. Call [Builder.Element] or [Builder.Key] before each of its values.
func (b *Builder) Open() Mark {
	return Mark{start: len(b.data), members: len(b.members)}
}

// Element announces the next element of an array.
func (b *Builder) Element() {
	b.members = append(b.members, member{start: len(b.data)})
}

// Key announces the next field of an object.
func (b *Builder) Key(name []byte) {
	k := b.known[string(name)]
	if k == nil {
		if b.known == nil {
			b.known = map[string]*key{}
		}
		k = &key{name: string(name)}
		b.known[k.name] = k
	}
	if k.id >= len(b.keys) || b.keys[k.id] != k {
		k.id, b.keys = len(b.keys), append(b.keys, k)
	}
	b.members = append(b.members, member{key: k, start: len(b.data)})
}

// CloseArray ends an array.
func (b *Builder) CloseArray(open Mark) {
	b.close(open, Array)
}

// CloseObject ends an object. If a key came twice, it returns that key and false.
func (b *Builder) CloseObject(open Mark) (repeated string, ok bool) {
	fields := b.members[open.members:]
	slices.SortFunc(fields, func(x, y member) int { return strings.Compare(x.key.name, y.key.name) })
	b.close(open, Object)
	for i := 1; i < len(fields); i++ {
		if fields[i].key == fields[i-1].key {
			return fields[i].key.name, false
		}
	}
	return "", true
}

// close puts a header in front of the values that were added since open.
func (b *Builder) close(open Mark, kind Kind) {
	members, size := b.members[open.members:], len(b.data)-open.start
	offsetWidth := widthOf(size)
	idWidth := widthOf(len(b.keys))
	countWidth := 1
	large := 0
	if len(members) > math.MaxUint8 {
		countWidth, large = 4, 1
	}
	first := basicArray | (offsetWidth-1)<<2 | large<<4
	if kind == Object {
		first = basicObject | (offsetWidth-1)<<2 | (idWidth-1)<<4 | large<<6
	}
	header := appendNumber(append(b.header[:0], byte(first)), len(members), countWidth)
	if kind == Object {
		for _, m := range members {
			header = appendNumber(header, m.key.id, idWidth)
		}
	}
	for _, m := range members {
		header = appendNumber(header, m.start-open.start, offsetWidth)
	}
	b.header = appendNumber(header, size, offsetWidth)
	b.data = slices.Insert(b.data, open.start, b.header...)
	b.members = b.members[:open.members]
}
