package functions

import (
	"github.com/gosql/gosql/catalyst/expr"
	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/exec/function"
	"github.com/gosql/gosql/internal/datetime"
)

// A row is one row of a kernel's batch, in which no argument is NULL.
type row struct {
	args []*columnar.Vector
	out  *columnar.Vector
	i    int
	// clock has the session's zone, if the function is [zoned].
	clock *datetime.Clock
	// scratch is where a result's text is put together.
	scratch []byte
	err     error
}

// computed declares a function with a kernel of its own, which cannot fail.
func computed(names, params string, result *types.Type, compute func(r *row)) function.Def {
	def := define(names, params, func(b binder, _ []expr.Expr) expr.Expr { return b.Call(result) })
	def.Compile = eachRow(compute)
	def.Infallible = true
	return def
}

// fallible marks a function whose kernel may set [row.err].
func fallible(def function.Def) function.Def {
	def.Infallible = false
	return def
}

// zoned marks a function whose kernel uses [row.clock].
func zoned(def function.Def) function.Def {
	def.UsesZone = true
	return def
}

func eachRow(compute func(r *row)) func(*function.Site) (function.Kernel, error) {
	return func(site *function.Site) (function.Kernel, error) {
		r := &row{clock: datetime.NewClock(site.Location)}
		return func(out *columnar.Vector, args []*columnar.Vector) error {
			r.out, r.args, r.err = out, args, nil
			for r.i = 0; r.i < out.Len() && r.err == nil; r.i++ {
				if !out.IsNull(r.i) {
					compute(r)
				}
			}
			return r.err
		}, nil
	}
}

func (r *row) text(k int) string {
	return r.args[k].Text(r.i)
}

// long reads a BIGINT, a DATETIME or a TIME.
func (r *row) long(k int) int64 {
	return columnar.Values[int64](r.args[k])[r.i]
}

func (r *row) date(k int) int32 {
	return columnar.Values[int32](r.args[k])[r.i]
}

func (r *row) double(k int) float64 {
	return columnar.Values[float64](r.args[k])[r.i]
}

func (r *row) setNull() {
	r.out.SetNull(r.i)
}

func (r *row) setLong(x int64) {
	columnar.Values[int64](r.out)[r.i] = x
}

// setLongIf is setLong if ok, and otherwise setNull.
func (r *row) setLongIf(x int64, ok bool) {
	r.setLong(x)
	if !ok {
		r.setNull()
	}
}

func (r *row) setDouble(x float64) {
	columnar.Values[float64](r.out)[r.i] = x
}

func (r *row) setText(text string) {
	r.out.SetText(r.i, text)
}

// setBuilt takes text that was appended to scratch[:0].
func (r *row) setBuilt(text []byte) {
	r.scratch = text
	r.out.SetBytes(r.i, text)
}
