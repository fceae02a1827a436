// Package compact reads Thrift's compact protocol straight from a byte slice, for the generated
// Parquet structures. Unlike Thrift's own reader it checks each declared size against the bytes
// that are there, copies no binary value, and skips what is not wanted at a few cycles a byte.
package compact

import (
	"context"
	"encoding/binary"
	"errors"

	"github.com/apache/thrift/lib/go/thrift"
)

// ErrMalformed tells that the bytes end early, or are not Thrift.
var ErrMalformed = errors.New("its metadata is cut short or malformed")

// The types on the wire.
const (
	wireStop = iota
	wireTrue
	wireFalse
	wireByte
	wireI16
	wireI32
	wireI64
	wireDouble
	wireBinary
	wireList
	wireSet
	wireMap
	wireStruct
)

var fieldTypes = [16]thrift.TType{
	thrift.STOP, thrift.BOOL, thrift.BOOL, thrift.BYTE, thrift.I16, thrift.I32, thrift.I64, thrift.DOUBLE,
	thrift.STRING, thrift.LIST, thrift.SET, thrift.MAP, thrift.STRUCT, thrift.VOID, thrift.VOID, thrift.VOID,
}

const maxDepth = 32

// A Reader is a [thrift.TProtocol] that leaves the rarer calls to Thrift's own. It must not be copied.
type Reader struct {
	thrift.TProtocol
	// Skipped is the id of the last field that a structure did not know.
	Skipped int16

	data  []byte
	pos   int
	wire  byte // the type of the current field, or wireStop inside a list
	depth int
	ids   [maxDepth]int16 // the current field of each open structure
}

// A Struct is a generated structure.
type Struct interface {
	Read(ctx context.Context, in thrift.TProtocol) error
}

// Reset moves to the start of data.
func (r *Reader) Reset(data []byte) {
	if r.TProtocol == nil {
		r.TProtocol = thrift.NewTCompactProtocolConf(&thrift.StreamTransport{Reader: rest{r}}, nil)
	}
	r.data = data
	r.pos = 0
	r.wire = wireStop
	r.depth = 0
}

// rest is the unread bytes of a Reader, as a stream.
type rest struct {
	*Reader
}

func (r rest) Read(p []byte) (int, error) {
	n := copy(p, r.data[r.pos:])
	r.pos += n
	if n < len(p) {
		return n, ErrMalformed
	}
	return n, nil
}

// Pos returns the number of bytes read.
func (r *Reader) Pos() int {
	return r.pos
}

// Decode reads one structure. Its binary fields point into the data.
func (r *Reader) Decode(s Struct) error {
	if s.Read(context.Background(), r) != nil {
		return ErrMalformed
	}
	return nil
}

// Fields calls read for each field of a structure. It must read the field, or skip it.
func (r *Reader) Fields(read func(id int16, t thrift.TType) error) error {
	ctx := context.Background()
	_, err := r.ReadStructBegin(ctx)
	for err == nil {
		var t thrift.TType
		var id int16
		if _, t, id, err = r.ReadFieldBegin(ctx); err != nil {
			break
		}
		if t == thrift.STOP {
			return r.ReadStructEnd(ctx)
		}
		err = read(id, t)
	}
	return ErrMalformed
}

// Elements calls read for each element of a list.
func (r *Reader) Elements(read func() error) error {
	_, n, err := r.ReadListBegin(context.Background())
	for ; err == nil && n > 0; n-- {
		err = read()
	}
	return err
}

// SkipStruct passes over one element of a list of structures.
func (r *Reader) SkipStruct() error {
	return r.moveTo(skipStruct(r.data, r.pos, 0))
}

// Skip passes over the current field.
func (r *Reader) Skip(context.Context, thrift.TType) error {
	r.Skipped = r.ids[r.depth]
	if r.wire == wireTrue || r.wire == wireFalse {
		return nil
	}
	return r.moveTo(skip(r.data, r.pos, r.wire, 0))
}

func (r *Reader) moveTo(pos int) error {
	if pos > len(r.data) {
		return ErrMalformed
	}
	r.pos = pos
	return nil
}

// ReadStructBegin opens a structure.
func (r *Reader) ReadStructBegin(context.Context) (string, error) {
	r.depth++
	if r.depth >= maxDepth {
		return "", ErrMalformed
	}
	r.ids[r.depth] = 0
	return "", nil
}

// ReadStructEnd closes a structure.
func (r *Reader) ReadStructEnd(context.Context) error {
	r.depth--
	return nil
}

// ReadFieldBegin reads the type and the id of a field.
func (r *Reader) ReadFieldBegin(ctx context.Context) (name string, t thrift.TType, id int16, err error) {
	header, err := r.next()
	r.wire = header & 15
	id = r.ids[r.depth] + int16(header>>4)
	if header>>4 == 0 && r.wire != wireStop {
		id, err = r.ReadI16(ctx)
	}
	r.ids[r.depth] = id
	return "", fieldTypes[r.wire], id, err
}

// ReadFieldEnd does nothing.
func (r *Reader) ReadFieldEnd(context.Context) error {
	return nil
}

// ReadListBegin reads the type and the length of a list.
func (r *Reader) ReadListBegin(context.Context) (thrift.TType, int, error) {
	wire, n, pos := listHeader(r.data, r.pos)
	r.wire = wireStop
	return fieldTypes[wire], n, r.moveTo(pos)
}

// ReadListEnd does nothing.
func (r *Reader) ReadListEnd(context.Context) error {
	return nil
}

// ReadBool reads a boolean, which a field keeps in its type and a list in a byte.
func (r *Reader) ReadBool(context.Context) (bool, error) {
	if r.wire != wireStop {
		return r.wire == wireTrue, nil
	}
	x, err := r.next()
	return x == wireTrue, err
}

// ReadI16 reads an integer.
func (r *Reader) ReadI16(ctx context.Context) (int16, error) {
	x, err := r.ReadI64(ctx)
	return int16(x), err
}

// ReadI32 reads an integer.
func (r *Reader) ReadI32(ctx context.Context) (int32, error) {
	x, err := r.ReadI64(ctx)
	return int32(x), err
}

// ReadI64 reads an integer.
func (r *Reader) ReadI64(context.Context) (int64, error) {
	x, size := binary.Varint(r.data[r.pos:])
	if size <= 0 {
		return 0, ErrMalformed
	}
	r.pos += size
	return x, nil
}

// ReadString reads a copy of a string.
func (r *Reader) ReadString(ctx context.Context) (string, error) {
	b, err := r.ReadBinary(ctx)
	return string(b), err
}

// ReadBinary reads bytes without copying them.
func (r *Reader) ReadBinary(context.Context) ([]byte, error) {
	n, pos := length(r.data, r.pos)
	if err := r.moveTo(pos + n); err != nil {
		return nil, err
	}
	return r.data[pos:r.pos:r.pos], nil
}

func (r *Reader) next() (byte, error) {
	if r.pos >= len(r.data) {
		return 0, ErrMalformed
	}
	r.pos++
	return r.data[r.pos-1], nil
}

// The functions below return the position after what they read: past the end of data if it is malformed.

// length reads a count of things that take at least a byte each.
func length(data []byte, pos int) (n, next int) {
	if pos < len(data) {
		if x, size := binary.Uvarint(data[pos:]); size > 0 && x <= uint64(len(data)-pos) {
			return int(x), pos + size
		}
	}
	return 0, len(data) + 1
}

func listHeader(data []byte, pos int) (wire byte, n, next int) {
	if pos >= len(data) {
		return 0, 0, len(data) + 1
	}
	wire, n, next = data[pos]&15, int(data[pos]>>4), pos+1
	if n == 15 {
		n, next = length(data, next)
	}
	return wire, n, next
}

func skipInteger(data []byte, pos int) int {
	for uint(pos) < uint(len(data)) && data[pos] >= 0x80 {
		pos++
	}
	return pos + 1
}

func skipStruct(data []byte, pos, depth int) int {
	for uint(pos) < uint(len(data)) {
		header := data[pos]
		wire := header & 15
		pos++
		if wire == wireStop {
			return pos
		}
		if header>>4 == 0 {
			pos = skipInteger(data, pos)
		}
		if wire-wireI16 <= wireI64-wireI16 {
			pos = skipInteger(data, pos)
		} else if wire > wireFalse {
			pos = skip(data, pos, wire, depth)
		}
	}
	return len(data) + 1
}

func skip(data []byte, pos int, wire byte, depth int) int {
	depth++
	if depth > maxDepth || pos >= len(data) {
		return len(data) + 1
	}
	switch wire {
	case wireTrue, wireFalse, wireByte:
		return pos + 1
	case wireI16, wireI32, wireI64:
		return skipInteger(data, pos)
	case wireDouble:
		return pos + 8
	case wireBinary:
		n, pos := length(data, pos)
		return pos + n
	case wireList, wireSet:
		element, n, pos := listHeader(data, pos)
		for ; n > 0 && pos <= len(data); n-- {
			pos = skip(data, pos, element, depth)
		}
		return pos
	case wireStruct:
		return skipStruct(data, pos, depth)
	default: // Parquet has no maps
		return len(data) + 1
	}
}
