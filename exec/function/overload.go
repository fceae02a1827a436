package function

import (
	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/types"
)

// An Overload is one signature of a function whose types are fixed.
type Overload struct {
	Params []*types.Type
	// Optional is how many of the last parameters may be left out. The kernel then gets fewer arguments.
	Optional int
	Result   *types.Type
	// Either Kernel is set, if it keeps no state, or Compile.
	Kernel  Kernel
	Compile func(site *Site) (Kernel, error)
}

// Takes lists parameter types.
func Takes(params ...*types.Type) []*types.Type {
	return params
}

// Unary declares an overload whose loop cannot fail, and so may run over the slots of NULLs too.
func Unary[A, R columnar.Slot](param, result *types.Type, loop func(out []R, in []A)) Overload {
	kernel := func(out *columnar.Vector, args []*columnar.Vector) error {
		loop(columnar.Values[R](out), columnar.Values[A](args[0]))
		return nil
	}
	return Overload{Params: Takes(param), Result: result, Kernel: kernel}
}

// Binary is like [Unary] for two arguments.
func Binary[A, B, R columnar.Slot](first, second, result *types.Type, loop func(out []R, a []A, b []B)) Overload {
	kernel := func(out *columnar.Vector, args []*columnar.Vector) error {
		loop(columnar.Values[R](out), columnar.Values[A](args[0]), columnar.Values[B](args[1]))
		return nil
	}
	return Overload{Params: Takes(first, second), Result: result, Kernel: kernel}
}

// EachRow returns a kernel that calls row for each row of out that is not NULL yet.
// It is for functions whose work on a row dwarfs the cost of a call.
func EachRow(row func(out *columnar.Vector, args []*columnar.Vector, i int) error) Kernel {
	return func(out *columnar.Vector, args []*columnar.Vector) error {
		for i := range out.Len() {
			if out.IsNull(i) {
				continue
			}
			if err := row(out, args, i); err != nil {
				return err
			}
		}
		return nil
	}
}

func (o *Overload) accepts(count int) bool {
	return count >= len(o.Params)-o.Optional && count <= len(o.Params)
}

// matches reports whether test holds for each argument type and its parameter.
func (o *Overload) matches(args []*types.Type, test func(arg, param *types.Type) bool) bool {
	if !o.accepts(len(args)) {
		return false
	}
	for i, arg := range args {
		if !test(arg, o.Params[i]) {
			return false
		}
	}
	return true
}
