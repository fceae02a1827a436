package codec

import (
	"encoding/binary"
	"fmt"
	"reflect"
	"strings"
	"sync"
	"time"
	"unsafe"
)

func (c compiler) compileStruct(p *plan, t reflect.Type) error {
	var plans []*plan
	var offsets []uintptr
	var names []string
	for field := range t.Fields() {
		if isSkipped(field) {
			continue
		}
		fieldPlan, err := c.compile(field.Type)
		if err != nil {
			return fmt.Errorf("field %s of %v: %w", field.Name, t, err)
		}
		plans = append(plans, fieldPlan)
		offsets = append(offsets, field.Offset)
		names = append(names, field.Name)
		p.mutable = p.mutable || fieldPlan.mutable
	}
	p.encode = func(e *encoder, at unsafe.Pointer) {
		for i, field := range plans {
			field.encodeAll(e, unsafe.Add(at, offsets[i]), 1)
			if e.err != nil {
				e.blame(names[i], t)
				return
			}
		}
	}
	p.decode = func(d *decoder, at unsafe.Pointer) {
		for i, field := range plans {
			field.decodeAll(d, unsafe.Add(at, offsets[i]), 1)
		}
	}
	return nil
}

func (c compiler) compileArray(p *plan, t reflect.Type) error {
	element, err := c.compile(t.Elem())
	if err != nil {
		return err
	}
	p.mutable = element.mutable
	p.encode = func(e *encoder, at unsafe.Pointer) { element.encodeAll(e, at, t.Len()) }
	p.decode = func(d *decoder, at unsafe.Pointer) { element.decodeAll(d, at, t.Len()) }
	return nil
}

// A sliceHeader is the layout of every slice.
type sliceHeader struct {
	first    unsafe.Pointer
	len, cap int
}

func (c compiler) compileSlice(p *plan, t reflect.Type) error {
	p.mutable = true
	element, err := c.compile(t.Elem())
	p.encode = func(e *encoder, at unsafe.Pointer) {
		if s := (*sliceHeader)(at); e.enter(s.first == nil, s.len) {
			if c.packs && element.borrows(s.len) {
				e.align()
			}
			element.encodeAll(e, s.first, s.len)
			e.leave()
		}
	}
	p.decode = func(d *decoder, at unsafe.Pointer) {
		switch n := d.length() - 1; {
		case n < 0:
		case c.packs && element.borrows(n):
			d.align()
			*(*sliceHeader)(at) = sliceHeader{unsafe.Pointer(&d.bytes(n * int(element.size))[0]), n, n}
		default:
			first := reflect.MakeSlice(t, n, n).UnsafePointer()
			element.decodeAll(d, first, n)
			*(*sliceHeader)(at) = sliceHeader{first, n, n}
		}
	}
	return err
}

func (c compiler) compilePointer(p *plan, t reflect.Type) error {
	p.mutable = true
	target, err := c.compile(t.Elem())
	intern := internerFor(t)
	p.encode = func(e *encoder, at unsafe.Pointer) {
		if pointer := *(*unsafe.Pointer)(at); e.enter(pointer == nil, 1) {
			target.encodeAll(e, pointer, 1)
			e.leave()
		}
	}
	p.decode = func(d *decoder, at unsafe.Pointer) {
		if d.length() > 0 {
			*(*unsafe.Pointer)(at) = intern(decodeNew(d, target, t.Elem()).UnsafePointer())
		}
	}
	return err
}

// decodeNew returns a pointer to the next value, which is of type t.
func decodeNew(d *decoder, p *plan, t reflect.Type) reflect.Value {
	pointer := reflect.New(t)
	p.decodeAll(d, pointer.UnsafePointer(), 1)
	return pointer
}

func (c compiler) compileMap(p *plan, t reflect.Type) error {
	p.mutable = true
	keyPlan, err := c.compile(t.Key())
	if err != nil {
		return err
	}
	if !c.packs && (keyPlan.mutable || t.Key().Kind() == reflect.Pointer) {
		return fmt.Errorf("the keys of %v are addresses, which a copy would not keep", t)
	}
	valuePlan, err := c.compile(t.Elem())
	p.encode = func(e *encoder, at unsafe.Pointer) {
		m := reflect.NewAt(t, at).Elem()
		if !e.enter(m.IsNil(), m.Len()) {
			return
		}
		key, value := reflect.New(t.Key()), reflect.New(t.Elem())
		for entry := m.MapRange(); entry.Next(); {
			key.Elem().SetIterKey(entry)
			value.Elem().SetIterValue(entry)
			keyPlan.encodeAll(e, key.UnsafePointer(), 1)
			valuePlan.encodeAll(e, value.UnsafePointer(), 1)
		}
		e.leave()
	}
	p.decode = func(d *decoder, at unsafe.Pointer) {
		n := d.length() - 1
		if n < 0 {
			return
		}
		m := reflect.MakeMapWithSize(t, n)
		for range n {
			key := decodeNew(d, keyPlan, t.Key())
			m.SetMapIndex(key.Elem(), decodeNew(d, valuePlan, t.Elem()).Elem())
		}
		reflect.NewAt(t, at).Elem().Set(m)
	}
	return err
}

// encodeTime keeps the instant and the zone, but not the monotonic clock reading.
func encodeTime(e *encoder, at unsafe.Pointer) {
	t := *(*time.Time)(at)
	abbreviation, offset := t.Zone()
	e.buf = binary.LittleEndian.AppendUint64(e.buf, uint64(t.Unix()))
	e.length(t.Nanosecond())
	e.length(offset)
	e.text(t.Location().String())
	e.text(abbreviation)
}

func decodeTime(d *decoder, at unsafe.Pointer) {
	t := time.Unix(int64(binary.LittleEndian.Uint64(d.bytes(8))), int64(d.length()))
	offset := d.length()
	name := d.text()
	abbreviation := d.text()
	if location := loadLocation(name); location != nil {
		t = t.In(location)
		if gotAbbreviation, gotOffset := t.Zone(); gotAbbreviation == abbreviation && gotOffset == offset {
			*(*time.Time)(at) = t
			return
		}
	}
	*(*time.Time)(at) = t.In(time.FixedZone(abbreviation, offset))
}

// locations caches time.LoadLocation, which reads a file.
var locations sync.Map

func loadLocation(name string) *time.Location {
	cached, ok := locations.Load(name)
	if !ok {
		location, _ := time.LoadLocation(name) // nil for a fixed zone
		cached, _ = locations.LoadOrStore(strings.Clone(name), location)
	}
	return cached.(*time.Location)
}
