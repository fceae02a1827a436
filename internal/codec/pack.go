package codec

import (
	"context"
	"fmt"
	"reflect"
	"sync"
	"sync/atomic"
	"unsafe"
)

// Pack appends value to buf, for [Unpack] in another process that runs the same executable.
//
// Beyond what a [Codec] takes, the value may hold interfaces, functions that capture nothing, and
// whatever has a substitute; see [Substitute]. Pointers to one thing come back as pointers to one copy,
// so it may be cyclic. The substitutes are given ctx.
func Pack[T any](ctx context.Context, buf []byte, value T) ([]byte, error) {
	packer := NewPacker[T](ctx, buf)
	err := packer.Add(value)
	return packer.Bytes(), err
}

// Unpack returns the value that data holds. Data must be aligned as the buffer was that Pack appended
// to, and the value takes it over. Stand-ins are given ctx.
func Unpack[T any](ctx context.Context, data []byte) (value T, err error) {
	err = UnpackAll(ctx, data, func(unpacked T) error {
		value = unpacked
		return nil
	})
	return value, err
}

// A Packer packs one value after another, each as it is at that moment.
type Packer[T any] struct {
	encoder encoder
	plan    *plan
	value   T
}

// NewPacker returns a packer that appends to buf.
func NewPacker[T any](ctx context.Context, buf []byte) *Packer[T] {
	return &Packer[T]{encoder: encoder{buf: buf, ctx: ctx}, plan: packingPlan(reflect.TypeFor[T]())}
}

// Add packs value.
func (p *Packer[T]) Add(value T) error {
	p.value = value
	p.encoder.buf = append(p.encoder.buf, 0) // so that a value of no size counts
	p.plan.encodeAll(&p.encoder, unsafe.Pointer(&p.value), 1)
	if len(p.encoder.seen) > 0 {
		clear(p.encoder.seen)
	}
	return p.encoder.err
}

// Bytes returns the buffer, with all that has been added.
func (p *Packer[T]) Bytes() []byte {
	return p.encoder.buf
}

// Truncate cuts the buffer to a length.
func (p *Packer[T]) Truncate(length int) {
	p.encoder.buf = p.encoder.buf[:length]
}

// UnpackAll is like [Unpack] for all the values of a [Packer], which it passes to emit in order.
func UnpackAll[T any](ctx context.Context, data []byte, emit func(T) error) error {
	d := &decoder{data: data, ctx: ctx}
	p := packingPlan(reflect.TypeFor[T]())
	var value, zero T
	for len(d.data) > 0 {
		d.data, d.seen, value = d.data[1:], d.seen[:0], zero
		p.decodeAll(d, unsafe.Pointer(&value), 1)
		if d.err != nil {
			return d.err
		}
		if err := emit(value); err != nil {
			return err
		}
	}
	return nil
}

var (
	// packingPlans has the finished plans, by type.
	packingPlans sync.Map
	packing      struct {
		sync.Mutex
		compiler
	}
)

func packingPlan(t reflect.Type) *plan {
	if p, ok := packingPlans.Load(t); ok {
		return p.(*plan)
	}
	packing.Lock()
	defer packing.Unlock()
	if packing.plans == nil {
		packing.compiler = newCompiler(true)
	}
	p, _ := packing.compile(t)
	packingPlans.Store(t, p)
	return p
}

// compilePacked fills in a plan for [Pack]. What cannot travel fails only when it is met, as a nil
// pointer to it does no harm.
func (c compiler) compilePacked(p *plan, t reflect.Type) {
	var err error
	switch kind := t.Kind(); {
	case t.PkgPath() == "internal/poll", t.PkgPath() == "internal/sync", t.PkgPath() == "runtime":
		p.flat = false
		err = fmt.Errorf("%v belongs to this process", t)
	case t == reflect.TypeOf(t):
		p.encode, p.decode = encodeType, decodeType
	case t == reflect.TypeFor[Global]():
		p.encode, p.decode = encodeGlobal, decodeGlobal
	case kind == reflect.Func:
		p.encode, p.decode = encodeFunction, decodeFunction
	case kind == reflect.Interface:
		compileInterface(p, t)
	case kind == reflect.Pointer:
		c.compileReference(p, t)
	case t.PkgPath() == "sync/atomic" && kind == reflect.Struct && t.Field(0).Type.Kind() == reflect.Array:
		c.compileReference(p, t.Field(0).Type.Elem()) // an atomic.Pointer, which names its type there
	default:
		err = c.compileData(p, t)
	}
	if err != nil {
		p.encode = func(e *encoder, _ unsafe.Pointer) { e.fail(err) }
	}
}

func compileInterface(p *plan, t reflect.Type) {
	p.encode = func(e *encoder, at unsafe.Pointer) {
		e.dynamic(reflect.NewAt(t, at).Elem().Elem())
	}
	p.decode = func(d *decoder, at unsafe.Pointer) {
		if value := d.dynamic(); value.IsValid() {
			reflect.NewAt(t, at).Elem().Set(value)
		}
	}
}

// dynamic writes a value with its type, or that there is none.
func (e *encoder) dynamic(value reflect.Value) {
	if !e.enter(!value.IsValid(), 1) {
		return
	}
	t := value.Type()
	e.staticType(t)
	copied := reflect.New(t)
	copied.Elem().Set(value)
	packingPlan(t).encodeAll(e, copied.UnsafePointer(), 1)
	e.leave()
}

func (d *decoder) dynamic() reflect.Value {
	if d.length() == 0 {
		return reflect.Value{}
	}
	t := d.staticType()
	return decodeNew(d, packingPlan(t), t).Elem()
}

// A reference is a pointer with its type, since a struct and its first field have one address.
type reference struct {
	pointer unsafe.Pointer
	plan    *plan
}

// A pointer is written as one of these, or as firstSeen plus its number if it has been met before.
const (
	nilPointer = iota
	copiedTarget
	substitutedTarget
	firstSeen
)

func (c compiler) compileReference(p *plan, t reflect.Type) {
	target, _ := c.compile(t.Elem())
	substitute := substituteFor(t)
	intern := internerFor(t)
	p.encode = func(e *encoder, at unsafe.Pointer) {
		pointer := atomic.LoadPointer((*unsafe.Pointer)(at))
		if !e.meets(reference{pointer, target}) {
			return
		}
		e.depth++
		if standIn := e.substitute(substitute, t, pointer); standIn != nil {
			e.length(substitutedTarget)
			e.dynamic(reflect.ValueOf(standIn))
		} else {
			e.length(copiedTarget)
			target.encodeAll(e, pointer, 1)
		}
		e.leave()
	}
	p.decode = func(d *decoder, at unsafe.Pointer) {
		slot := (*unsafe.Pointer)(at)
		switch tag := d.length(); tag {
		case nilPointer:
		case copiedTarget:
			number := len(d.seen)
			d.seen = append(d.seen, reflect.New(t.Elem()).UnsafePointer())
			target.decodeAll(d, d.seen[number], 1)
			d.seen[number] = intern(d.seen[number])
			*slot = d.seen[number]
		case substitutedTarget:
			number := len(d.seen)
			d.seen = append(d.seen, nil)
			*slot = d.arrive(t)
			d.seen[number] = *slot
		default:
			*slot = d.seen[tag-firstSeen]
		}
	}
}

// meets reports whether r is new, and so its target is to be written. Otherwise it has written r.
func (e *encoder) meets(r reference) bool {
	if e.depth >= maxDepth {
		e.fail(errTooDeep)
	}
	if r.pointer == nil || e.err != nil {
		e.length(nilPointer)
		return false
	}
	if number, seen := e.seen[r]; seen {
		e.length(firstSeen + number)
		return false
	}
	if e.seen == nil {
		e.seen = map[reference]int{}
	}
	e.seen[r] = len(e.seen)
	return true
}

func (e *encoder) fail(err error) {
	if e.err == nil {
		e.err = err
	}
}

// A fieldError says where in a value its encoding failed.
type fieldError struct {
	// Field is the innermost field that held the culprit, and Struct its struct.
	Field  string
	Struct reflect.Type
	Err    error
}

func (e *fieldError) Error() string {
	return fmt.Sprintf("field %s of %v: %v", e.Field, e.Struct, e.Err)
}

func (e *fieldError) Unwrap() error {
	return e.Err
}

func (e *encoder) blame(field string, t reflect.Type) {
	if _, placed := e.err.(*fieldError); !placed {
		e.err = &fieldError{field, t, e.err}
	}
}

// borrowBytes is the size from which an unpacked slice points into the data, rather than to a copy.
const borrowBytes = 256

func (p *plan) borrows(n int) bool {
	return p.flat && n*int(p.size) >= borrowBytes
}

// align pads the buffer to a multiple of 8 bytes.
func (e *encoder) align() {
	padding := -(len(e.buf) + 1) & 7
	e.buf = append(e.buf, byte(padding))
	e.buf = append(e.buf, make([]byte, padding)...)
}

func (d *decoder) align() {
	d.bytes(1 + int(d.data[0]))
}
