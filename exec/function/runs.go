package function

import (
	"strings"

	"github.com/gosql/gosql/catalyst/expr"
	"github.com/gosql/gosql/columnar"
)

// EachRun calls run for each stretch [from, to) of rows that have the same text in setting, such as a
// pattern or a unit, so that a kernel has one loop whether that argument is a constant or not.
// A stretch starts at a row of out that is not NULL, but may hold NULLs.
func EachRun(out, setting *columnar.Vector, run func(text string, from, to int) error) error {
	spans := columnar.Values[columnar.Span](setting)
	for from, to := 0, 0; from < len(spans); from = to {
		to = from + 1
		if out.IsNull(from) {
			continue
		}
		text := setting.Text(from)
		if setting.Const {
			to = len(spans)
		}
		for to < len(spans) && (spans[to] == spans[from] || setting.Text(to) == text) {
			to++
		}
		if err := run(text, from, to); err != nil {
			return err
		}
	}
	return nil
}

// Remembered returns compile with a small cache of its results, for one kernel.
func Remembered[T any](compile func(text string) (T, error)) func(text string) (T, error) {
	const capacity = 64
	known := map[string]T{}
	return func(text string) (T, error) {
		if compiled, ok := known[text]; ok {
			return compiled, nil
		}
		text = strings.Clone(text)
		compiled, err := compile(text)
		if err == nil {
			if len(known) == capacity {
				clear(known)
			}
			known[text] = compiled
		}
		return compiled, err
	}
}

// Stateless returns the [Def.Compile] of a kernel that keeps no state.
func Stateless(kernel Kernel) func(*Site) (Kernel, error) {
	return func(*Site) (Kernel, error) { return kernel, nil }
}

// Shows returns the examples of a function that has one.
func Shows(sql, want string) []Example {
	return []Example{{SQL: sql, Want: want}}
}

// TryForm returns the try_ form of def, which yields NULL where def fails, as it does for example.
func TryForm(def Def, example string) Def {
	name := def.Name
	return Def{
		Name: "try_" + name, Usage: "try_" + def.Usage,
		Doc:      "Like " + name + ", but returns NULL where that raises an error for its input.",
		Examples: Shows(example, "NULL"),
		Bind: func(b *Binder) (expr.Expr, error) {
			b.Mode = expr.Try
			return b.Apply(name, b.Args...), nil
		},
	}
}
