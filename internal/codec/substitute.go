package codec

import (
	"context"
	"reflect"
	"slices"
	"time"
	"unsafe"
)

// A StandIn travels in place of a pointer whose target cannot, or should not, be copied.
type StandIn interface {
	// Arrive returns a pointer of the type that it stood in for.
	Arrive(ctx context.Context) (any, error)
}

type substitution struct {
	target reflect.Type
	depart func(ctx context.Context, pointer any) (StandIn, error)
}

var substitutions []substitution

// Substitute has [Pack] send what depart returns in place of each T, unless that is nil. T is a pointer
// type, or an interface that stands for the pointer types of its own package that implement it.
// It is for a package's initialization only.
func Substitute[T any](depart func(ctx context.Context, pointer T) (StandIn, error)) {
	substitutions = append(substitutions, substitution{reflect.TypeFor[T](), func(ctx context.Context, pointer any) (StandIn, error) {
		return depart(ctx, pointer.(T))
	}})
}

func substituteFor(t reflect.Type) *substitution {
	at := slices.IndexFunc(substitutions, func(s substitution) bool {
		return t == s.target || s.target.Kind() == reflect.Interface && t.Elem().PkgPath() == s.target.PkgPath() && t.Implements(s.target)
	})
	if at < 0 {
		return nil
	}
	return &substitutions[at]
}

func (e *encoder) substitute(s *substitution, t reflect.Type, pointer unsafe.Pointer) StandIn {
	if s == nil {
		return nil
	}
	standIn, err := s.depart(e.ctx, reflect.NewAt(t.Elem(), pointer).Interface())
	e.fail(err)
	return standIn
}

// arrive reads a stand-in, and returns the pointer of type t that it stands for.
func (d *decoder) arrive(t reflect.Type) unsafe.Pointer {
	standIn := d.dynamic()
	if d.err != nil {
		return nil
	}
	var arrived any
	if arrived, d.err = standIn.Interface().(StandIn).Arrive(d.ctx); d.err != nil {
		return nil
	}
	return reflect.ValueOf(arrived).Convert(t).UnsafePointer()
}

var interners = map[reflect.Type]func(unsafe.Pointer) unsafe.Pointer{}

// Intern has every decoded *T replaced by what canonical returns for it, for a type whose values are
// compared by address. It is for a package's initialization only.
func Intern[T any](canonical func(*T) *T) {
	interners[reflect.TypeFor[*T]()] = func(p unsafe.Pointer) unsafe.Pointer { return unsafe.Pointer(canonical((*T)(p))) }
}

func internerFor(t reflect.Type) func(unsafe.Pointer) unsafe.Pointer {
	if intern := interners[t]; intern != nil {
		return intern
	}
	return func(p unsafe.Pointer) unsafe.Pointer { return p }
}

type dropKey struct{}

// WithDrop returns a context for [Unpack] that gives keep each function of [OnDrop].
func WithDrop(ctx context.Context, keep func(drop func())) context.Context {
	return context.WithValue(ctx, dropKey{}, keep)
}

// OnDrop has drop called, for an Arrive, when the value that is being unpacked is no longer needed.
func OnDrop(ctx context.Context, drop func()) {
	if keep, ok := ctx.Value(dropKey{}).(func(func())); ok {
		keep(drop)
	}
}

// utc stands in for [time.UTC], which is told by its address. Any other zone travels with its rules.
type utc struct{}

func (utc) Arrive(context.Context) (any, error) {
	return time.UTC, nil
}

func init() {
	Substitute(func(_ context.Context, zone *time.Location) (StandIn, error) {
		if zone == time.UTC {
			return utc{}, nil
		}
		_ = zone.String() // loads the rules of time.Local
		return nil, nil
	})
}
