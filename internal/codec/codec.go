// Package codec turns Go values into bytes and back, and measures their memory. A [Codec] is for the
// elements that an RDD keeps on disk, and [Pack] for whatever goes to another process.
//
// Both copy every field, exported or not, but those tagged `travel:"no"`, which come back as zero.
// They refuse what they cannot bring back whole.
// The bytes are good only for the same build of a program on the same architecture.
package codec

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"reflect"
	"sync"
	"time"
	"unsafe"
)

// maxDepth is how many pointers, slices and maps may nest in one value. A cycle exceeds it.
const maxDepth = 10000

var errTooDeep = fmt.Errorf("the value is cyclic, or nested more than %d deep", maxDepth)

// A Codec encodes and decodes values of type T. It is safe for concurrent use.
type Codec[T any] struct {
	plan *plan
}

// For returns the codec of T, or says which part of T cannot be encoded.
func For[T any]() (Codec[T], error) {
	p, err := newCompiler(false).compile(reflect.TypeFor[T]())
	return Codec[T]{p}, err
}

// Check says which part of t cannot be encoded, if any.
func Check(t reflect.Type) error {
	_, err := newCompiler(false).compile(t)
	return err
}

// Append appends the encoding of items to buf.
func (c Codec[T]) Append(buf []byte, items []T) ([]byte, error) {
	e := encoder{buf: buf}
	e.length(len(items))
	c.plan.encodeAll(&e, unsafe.Pointer(unsafe.SliceData(items)), len(items))
	return e.buf, e.err
}

// Decode returns the items that data encodes. Data must be exactly what Append wrote, which is
// for a checksum to prove, and must not change afterwards: strings point into it.
func (c Codec[T]) Decode(data []byte) []T {
	d := decoder{data: data}
	items := make([]T, d.length())
	c.plan.decodeAll(&d, unsafe.Pointer(unsafe.SliceData(items)), len(items))
	return items
}

type encoder struct {
	buf   []byte
	depth int
	err   error
	// These are for [Pack] only. seen numbers the pointers that have been written.
	ctx  context.Context
	seen map[reference]int
}

func (e *encoder) length(n int) {
	e.buf = binary.AppendUvarint(e.buf, uint64(n))
}

func (e *encoder) text(s string) {
	e.length(len(s))
	e.buf = append(e.buf, s...)
}

// enter starts a reference to n values, and reports whether to write them and then leave.
func (e *encoder) enter(isNil bool, n int) bool {
	if e.depth >= maxDepth && e.err == nil {
		e.err = errTooDeep
	}
	if isNil || e.err != nil {
		e.length(0)
		return false
	}
	e.length(n + 1)
	e.depth++
	return true
}

func (e *encoder) leave() {
	e.depth--
}

type decoder struct {
	data []byte
	// These are for [Unpack] only. seen has the pointers that have been read.
	ctx  context.Context
	seen []unsafe.Pointer
	err  error
}

func (d *decoder) length() int {
	n, size := binary.Uvarint(d.data)
	d.data = d.data[size:]
	return int(n)
}

func (d *decoder) bytes(n int) []byte {
	taken := d.data[:n]
	d.data = d.data[n:]
	return taken
}

func (d *decoder) text() string {
	raw := d.bytes(d.length())
	if len(raw) == 0 {
		return ""
	}
	return unsafe.String(&raw[0], len(raw))
}

// A plan encodes one type. Decoding fills in a zero value.
type plan struct {
	size uintptr
	// flat is set if the type holds no pointers, so that its memory is its encoding.
	flat bool
	// mutable is set if copies of a value share memory that can change.
	mutable bool
	encode  func(e *encoder, p unsafe.Pointer)
	decode  func(d *decoder, p unsafe.Pointer)
}

func (p *plan) encodeAll(e *encoder, first unsafe.Pointer, n int) {
	if p.flat {
		e.buf = append(e.buf, unsafe.Slice((*byte)(first), uintptr(n)*p.size)...)
		return
	}
	for i := range uintptr(n) {
		p.encode(e, unsafe.Add(first, i*p.size))
	}
}

func (p *plan) decodeAll(d *decoder, first unsafe.Pointer, n int) {
	if p.flat {
		copy(unsafe.Slice((*byte)(first), uintptr(n)*p.size), d.bytes(n*int(p.size)))
		return
	}
	for i := range uintptr(n) {
		p.decode(d, unsafe.Add(first, i*p.size))
	}
}

// isFlat reports whether t holds no pointers.
func isFlat(t reflect.Type) bool {
	switch t.Kind() {
	case reflect.Struct:
		for field := range t.Fields() {
			if !isFlat(field.Type) {
				return false
			}
		}
		return true
	case reflect.Array:
		return t.Len() == 0 || isFlat(t.Elem())
	default:
		return t.Kind() <= reflect.Complex128
	}
}

// A compiler makes plans. It holds those made so far, through which recursive types find themselves.
type compiler struct {
	plans map[reflect.Type]*plan
	// packs is set if the plans are for [Pack].
	packs bool
}

func newCompiler(packs bool) compiler {
	return compiler{plans: map[reflect.Type]*plan{}, packs: packs}
}

func (c compiler) compile(t reflect.Type) (*plan, error) {
	if p, ok := c.plans[t]; ok {
		return p, nil
	}
	p := &plan{size: t.Size(), flat: isFlat(t) && !hasSkipped(t)}
	c.plans[t] = p
	if c.packs {
		c.compilePacked(p, t)
		return p, nil
	}
	return p, c.compileData(p, t)
}

// compileData fills in the plan of a type that is plain data.
func (c compiler) compileData(p *plan, t reflect.Type) error {
	switch kind := t.Kind(); {
	case p.flat:
	case t == reflect.TypeFor[Box]() && !c.packs:
		p.encode, p.decode = encodeBox, decodeBox
	case kind == reflect.String:
		p.encode = func(e *encoder, at unsafe.Pointer) { e.text(*(*string)(at)) }
		p.decode = func(d *decoder, at unsafe.Pointer) { *(*string)(at) = d.text() }
	case kind == reflect.Struct && t.ConvertibleTo(reflect.TypeFor[time.Time]()):
		p.encode, p.decode = encodeTime, decodeTime
	case t.PkgPath() == "unique" || t.PkgPath() == "weak":
		return errors.New(t.String() + " stands for an address, which a copy would not keep")
	case kind == reflect.Struct:
		return c.compileStruct(p, t)
	case kind == reflect.Array:
		return c.compileArray(p, t)
	case kind == reflect.Slice:
		return c.compileSlice(p, t)
	case kind == reflect.Pointer:
		return c.compilePointer(p, t)
	case kind == reflect.Map:
		return c.compileMap(p, t)
	default:
		return fmt.Errorf("%v cannot be encoded", t)
	}
	return nil
}

// isSkipped reports whether a field comes back as zero. A copy of a lock must not be locked.
func isSkipped(field reflect.StructField) bool {
	isLock := field.Type == reflect.TypeFor[sync.Mutex]() || field.Type == reflect.TypeFor[sync.RWMutex]()
	return isLock || field.Tag.Get("travel") == "no"
}

// hasSkipped reports whether the memory of t holds a field that is skipped.
func hasSkipped(t reflect.Type) bool {
	switch t.Kind() {
	case reflect.Struct:
		for field := range t.Fields() {
			if isSkipped(field) || hasSkipped(field.Type) {
				return true
			}
		}
		return false
	case reflect.Array:
		return hasSkipped(t.Elem())
	default:
		return false
	}
}
