package rdd

import (
	"fmt"
	"reflect"
	"runtime"
	"unsafe"

	"github.com/gosql/gosql/internal/sqlerr"
	"github.com/gosql/gosql/rdd/internal/codec"
)

// CheckPortable says what, if anything, ties r to this process. Any closure works on a local master.
// To reach another machine a function must capture no variable, so that its place in the program's
// binary is all there is to send; the values that it needs go through [MapWith] or
// [MapPartitionsWith]. Those values, and the elements that are shuffled, must be encodable.
func (r *RDD[T]) CheckPortable() error {
	err := r.node.err
	r.node.walk(func(n *node) bool {
		for _, code := range n.code {
			if err == nil && code != nil {
				err = checkCode(n, code)
			}
		}
		if err == nil && n.travels != nil {
			err = checkValue(n, n.travels)
		}
		return err == nil
	})
	return err
}

func checkCode(n *node, code any) error {
	value := reflect.ValueOf(code)
	if value.Kind() != reflect.Func {
		return checkValue(n, value.Type())
	}
	if !capturesVariables(code) {
		return nil
	}
	function := runtime.FuncForPC(value.Pointer())
	file, line := function.FileLine(function.Entry())
	return sqlerr.New("TASK_NOT_SERIALIZABLE", "function %s, given to %s, captures variables, so it cannot run on another machine", function.Name(), n.name).
		At(sqlerr.Pos{Source: &sqlerr.Source{Name: fmt.Sprintf("%s:%d", file, line)}}).
		WithHint("Pass the values that it uses to MapWith or MapPartitionsWith, and take them as its env parameter.")
}

// checkValue allows accumulators, alone or in a struct: they travel as references to the program's own.
func checkValue(n *node, t reflect.Type) error {
	if t.Implements(reflect.TypeFor[interface{ isAccumulator() }]()) {
		return nil
	}
	cause := codec.Check(t)
	if cause == nil {
		return nil
	}
	if t.Kind() != reflect.Struct || t.PkgPath() == "unique" || t.PkgPath() == "weak" {
		return errUnencodable(t, fmt.Errorf("%s needs it, and %w", n.name, cause))
	}
	for field := range t.Fields() {
		if err := checkValue(n, field.Type); err != nil {
			return err
		}
	}
	return nil
}

// endOfImage lies in the binary's data, which follows its code and constants.
var endOfImage byte

// capturesVariables reports whether the function f is a closure made at run time. The value of any
// other function is a constant of the binary, and lies between its code and its variables.
func capturesVariables(f any) bool {
	value := uintptr((*[2]unsafe.Pointer)(unsafe.Pointer(&f))[1])
	return value < reflect.ValueOf(f).Pointer() || value > uintptr(unsafe.Pointer(&endOfImage))
}
