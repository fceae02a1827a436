package codec

import (
	"reflect"
	"slices"
	"time"
	"unsafe"
)

const (
	// sharedFrom is the size from which memory is remembered, so that it counts once however many
	// elements refer to it. Remembering less would cost more than it is worth.
	sharedFrom = 1 << 10
	// mapOverhead is about what a map costs beyond its entries.
	mapOverhead = 64
)

// A Sizer estimates the memory that values of any type T hold. It is for one goroutine at a time.
type Sizer[T any] struct {
	meter  *meter
	beyond measure
}

// A measure returns the bytes that the value at p refers to. It is nil for a type that refers to none.
type measure func(m *meter, p unsafe.Pointer) int64

type meter struct {
	measures map[reflect.Type]*measure
	// counted holds large memory that has been counted, and path the references being followed.
	counted map[uintptr]struct{}
	path    []unsafe.Pointer
	// visited holds what the current value reaches by long paths, which may join or form cycles.
	visited map[unsafe.Pointer]struct{}
}

// shortPath is how many references are followed before each is remembered.
const shortPath = 4

// NewSizer returns a sizer that has counted nothing.
func NewSizer[T any]() Sizer[T] {
	t := reflect.TypeFor[T]()
	if isFlat(t) {
		return Sizer[T]{}
	}
	m := &meter{measures: map[reflect.Type]*measure{}, counted: map[uintptr]struct{}{}}
	return Sizer[T]{m, *m.measureOf(t)}
}

// Of returns the size of *item with all that it refers to, except large memory counted before.
func (s Sizer[T]) Of(item *T) int64 {
	size := int64(unsafe.Sizeof(*item))
	if s.beyond != nil {
		size += s.beyond(s.meter, unsafe.Pointer(item))
		s.meter.visited = nil
	}
	return size
}

// OfAll returns the sum of the sizes of items.
func (s Sizer[T]) OfAll(items []T) int64 {
	var sum int64
	for i := range items {
		sum += s.Of(&items[i])
	}
	return sum
}

// Flat reports whether all values of T have the same size.
func (s Sizer[T]) Flat() bool {
	return s.beyond == nil
}

// Forget makes s count everything anew.
func (s Sizer[T]) Forget() {
	if s.meter != nil {
		clear(s.meter.counted)
	}
}

// follow returns what inside measures at target, unless target has been counted.
func (m *meter) follow(target unsafe.Pointer, inside func() int64) int64 {
	if _, counted := m.counted[uintptr(target)]; counted || target == nil || len(m.path) == maxDepth {
		return 0
	}
	if len(m.path) >= shortPath {
		if _, visited := m.visited[target]; visited {
			return 0
		}
		if m.visited == nil {
			m.visited = map[unsafe.Pointer]struct{}{}
		}
		m.visited[target] = struct{}{}
	} else if slices.Contains(m.path, target) {
		return 0
	}
	m.path = append(m.path, target)
	size := inside()
	m.path = m.path[:len(m.path)-1]
	if size >= sharedFrom {
		m.counted[uintptr(target)] = struct{}{}
	}
	return size
}

// all measures n neighbouring values, each of the given size.
func (m *meter) all(each measure, first unsafe.Pointer, n int, size uintptr) int64 {
	var sum int64
	for i := 0; i < n && each != nil; i++ {
		sum += each(m, unsafe.Add(first, uintptr(i)*size))
	}
	return sum
}

// value measures a copy of v, for memory whose address reflection does not give.
func (m *meter) value(v reflect.Value) int64 {
	size := int64(v.Type().Size())
	if beyond := *m.measureOf(v.Type()); beyond != nil {
		copied := reflect.New(v.Type())
		copied.Elem().Set(v)
		size += beyond(m, copied.UnsafePointer())
	}
	return size
}

// measureOf returns a pointer, because a recursive type needs its measure before that is made.
func (m *meter) measureOf(t reflect.Type) *measure {
	known, ok := m.measures[t]
	if !ok {
		known = new(measure)
		m.measures[t] = known
		*known = m.compile(t)
	}
	return known
}

func (m *meter) compile(t reflect.Type) measure {
	if isFlat(t) || t == reflect.TypeFor[time.Time]() || isGuarded(t) {
		return nil
	}
	switch t.Kind() {
	case reflect.String:
		return func(_ *meter, p unsafe.Pointer) int64 { return int64(len(*(*string)(p))) }
	case reflect.Struct:
		return m.compileStruct(t)
	case reflect.Array:
		each := m.measureOf(t.Elem())
		return func(m *meter, p unsafe.Pointer) int64 { return m.all(*each, p, t.Len(), t.Elem().Size()) }
	case reflect.Slice:
		each := m.measureOf(t.Elem())
		size := t.Elem().Size()
		return func(m *meter, p unsafe.Pointer) int64 {
			s := (*sliceHeader)(p)
			return m.follow(s.first, func() int64 { return int64(s.len)*int64(size) + m.all(*each, s.first, s.len, size) })
		}
	case reflect.Pointer:
		each := m.measureOf(t.Elem())
		size := t.Elem().Size()
		return func(m *meter, p unsafe.Pointer) int64 {
			target := *(*unsafe.Pointer)(p)
			return m.follow(target, func() int64 { return int64(size) + m.all(*each, target, 1, size) })
		}
	case reflect.Map:
		return func(m *meter, p unsafe.Pointer) int64 {
			v := reflect.NewAt(t, p).Elem()
			return m.follow(v.UnsafePointer(), func() int64 { return m.entries(v) })
		}
	case reflect.Interface:
		return func(m *meter, p unsafe.Pointer) int64 {
			if v := reflect.NewAt(t, p).Elem(); !v.IsNil() {
				return m.value(v.Elem())
			}
			return 0
		}
	default:
		return nil
	}
}

func (m *meter) entries(v reflect.Value) int64 {
	size := int64(mapOverhead)
	for key, value := range v.Seq2() {
		size += m.value(key) + m.value(value)
	}
	return size
}

func (m *meter) compileStruct(t reflect.Type) measure {
	var fields []*measure
	var offsets []uintptr
	for field := range t.Fields() {
		if !isFlat(field.Type) {
			fields = append(fields, m.measureOf(field.Type))
			offsets = append(offsets, field.Offset)
		}
	}
	return func(m *meter, p unsafe.Pointer) int64 {
		var sum int64
		for i, field := range fields {
			if *field != nil {
				sum += (*field)(m, unsafe.Add(p, offsets[i]))
			}
		}
		return sum
	}
}

// isGuarded reports whether t is a struct with a lock in it. Other goroutines may be changing what
// it refers to, so that is not walked.
func isGuarded(t reflect.Type) bool {
	if t.Kind() != reflect.Struct {
		return false
	}
	for field := range t.Fields() {
		if field.Type.PkgPath() == "sync" {
			return true
		}
	}
	return false
}
