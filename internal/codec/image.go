package codec

import (
	"encoding/binary"
	"fmt"
	"reflect"
	"runtime"
	"unsafe"
)

// Types, and functions that capture nothing, are constants of the executable's image. They travel as
// their distance from a variable in it, which is the same wherever the image is loaded.

// landmark lies in the image's zeroed data, which follows its code, its constants and its other variables.
var landmark byte

// inImage reports whether pointer is to something that the linker has laid out.
func inImage(pointer unsafe.Pointer) bool {
	code := reflect.ValueOf(runtime.GC).Pointer()
	return code < uintptr(pointer) && uintptr(pointer) < uintptr(unsafe.Pointer(&landmark))
}

func (e *encoder) static(pointer unsafe.Pointer) {
	e.buf = binary.AppendVarint(e.buf, int64(uintptr(pointer)-uintptr(unsafe.Pointer(&landmark))))
}

//go:nocheckptr
func (d *decoder) static() unsafe.Pointer {
	distance, size := binary.Varint(d.data)
	d.data = d.data[size:]
	return unsafe.Add(unsafe.Pointer(&landmark), distance)
}

// words is the layout of an interface.
type words struct {
	kind, value unsafe.Pointer
}

func (e *encoder) staticType(t reflect.Type) {
	descriptor := (*words)(unsafe.Pointer(&t)).value
	if !inImage(descriptor) {
		e.fail(fmt.Errorf("the type %v was made by reflection", t))
	}
	e.static(descriptor)
}

func (d *decoder) staticType() reflect.Type {
	t := reflect.TypeFor[int]()
	(*words)(unsafe.Pointer(&t)).value = d.static()
	return t
}

// encodeType writes the pointer that a [reflect.Type] holds.
func encodeType(e *encoder, at unsafe.Pointer) {
	t := reflect.TypeFor[int]()
	(*words)(unsafe.Pointer(&t)).value = *(*unsafe.Pointer)(at)
	e.staticType(t)
}

func decodeType(d *decoder, at unsafe.Pointer) {
	*(*unsafe.Pointer)(at) = d.static()
}

// A ClosureError is the error for a function that captures variables.
type ClosureError struct {
	Name, File string
	Line       int
}

func (e *ClosureError) Error() string {
	return fmt.Sprintf("function %s captures variables", e.Name)
}

func encodeFunction(e *encoder, at unsafe.Pointer) {
	value := *(*unsafe.Pointer)(at)
	if !e.enter(value == nil, 1) {
		return
	}
	if !inImage(value) {
		function := runtime.FuncForPC(*(*uintptr)(value))
		file, line := function.FileLine(function.Entry())
		e.fail(&ClosureError{function.Name(), file, line})
	}
	e.static(value)
	e.leave()
}

func decodeFunction(d *decoder, at unsafe.Pointer) {
	if d.length() > 0 {
		*(*unsafe.Pointer)(at) = d.static()
	}
}

// A Global is a pointer to a package-level variable, such as an error that callers compare with.
// It arrives as the pointer to the receiver's own.
type Global struct {
	pointer any
}

// GlobalOf returns value as a Global, if it is one.
func GlobalOf(value any) (Global, bool) {
	v := reflect.ValueOf(value)
	return Global{value}, v.Kind() == reflect.Pointer && inImage(v.UnsafePointer())
}

// Value returns the pointer.
func (g Global) Value() any {
	return g.pointer
}

func encodeGlobal(e *encoder, at unsafe.Pointer) {
	v := reflect.ValueOf((*Global)(at).pointer)
	e.staticType(v.Type())
	e.static(v.UnsafePointer())
}

func decodeGlobal(d *decoder, at unsafe.Pointer) {
	t := d.staticType()
	(*Global)(at).pointer = reflect.NewAt(t.Elem(), d.static()).Interface()
}
