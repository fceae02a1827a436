package codec

import (
	"reflect"
	"sync"
	"unsafe"
)

// A Box holds plain data of any type, and unlike a bare interface can be encoded by a [Codec]. It lets
// one type of RDD carry many types of large element.
type Box struct {
	Value any
}

// contentPlans has the plan of each type that a box has held.
var contentPlans sync.Map

func contentPlan(t reflect.Type) (*plan, error) {
	if p, ok := contentPlans.Load(t); ok {
		return p.(*plan), nil
	}
	p, err := newCompiler(false).compile(t)
	if err == nil {
		contentPlans.Store(t, p)
	}
	return p, err
}

func encodeBox(e *encoder, at unsafe.Pointer) {
	value := reflect.ValueOf((*Box)(at).Value)
	if !e.enter(!value.IsValid(), 1) {
		return
	}
	defer e.leave()
	p, err := contentPlan(value.Type())
	if err != nil {
		e.fail(err)
		return
	}
	e.staticType(value.Type())
	copied := reflect.New(value.Type())
	copied.Elem().Set(value)
	p.encodeAll(e, copied.UnsafePointer(), 1)
}

func decodeBox(d *decoder, at unsafe.Pointer) {
	if d.length() == 0 {
		return
	}
	t := d.staticType()
	p, _ := contentPlan(t) // it was encoded
	(*Box)(at).Value = decodeNew(d, p, t).Elem().Interface()
}
