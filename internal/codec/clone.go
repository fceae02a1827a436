package codec

import "reflect"

// Cloner returns a function that copies a value deeply, so that changing the copy leaves the original alone.
//
// In a value that cannot be encoded it copies the slices, the maps and an outermost pointer's target.
// Other pointers are shared there, since they may stand for a file or a lock.
func Cloner[T any]() func(T) T {
	c, err := For[T]()
	if err == nil && !c.plan.mutable {
		return func(item T) T { return item }
	}
	return func(item T) T {
		if err == nil {
			if data, err := c.Append(nil, []T{item}); err == nil {
				return c.Decode(data)[0]
			}
		}
		new(detacher).detach(reflect.ValueOf(&item).Elem(), 0)
		return item
	}
}

// A detacher gives up for good once it finds a cycle.
type detacher struct {
	cyclic bool
}

// detach replaces the containers in the addressable value v with copies.
func (d *detacher) detach(v reflect.Value, depth int) {
	d.cyclic = d.cyclic || depth > maxDepth
	if d.cyclic || isFlat(v.Type()) || isGuarded(v.Type()) || v.IsZero() {
		return
	}
	v = reflect.NewAt(v.Type(), v.Addr().UnsafePointer()).Elem() // makes an unexported field settable
	switch v.Kind() {
	case reflect.Struct:
		for i := range v.NumField() {
			d.detach(v.Field(i), depth+1)
		}
	case reflect.Slice:
		v.Set(reflect.AppendSlice(reflect.MakeSlice(v.Type(), 0, v.Len()), v))
		fallthrough
	case reflect.Array:
		for i := range v.Len() {
			d.detach(v.Index(i), depth+1)
		}
	case reflect.Map:
		copied := reflect.MakeMapWithSize(v.Type(), v.Len())
		for key, value := range v.Seq2() {
			copied.SetMapIndex(key, d.detached(value, depth+1))
		}
		v.Set(copied)
	case reflect.Interface:
		v.Set(d.detached(v.Elem(), depth+1))
	case reflect.Pointer:
		if depth == 0 && !isGuarded(v.Type().Elem()) {
			v.Set(d.detached(v.Elem(), depth+1).Addr())
		}
	}
}

func (d *detacher) detached(v reflect.Value, depth int) reflect.Value {
	copied := reflect.New(v.Type()).Elem()
	copied.Set(v)
	d.detach(copied, depth)
	return copied
}
