package analytic

import (
	"github.com/gosql/gosql/catalyst"
	"github.com/gosql/gosql/catalyst/expr"
	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/exec/function"
	"github.com/gosql/gosql/internal/memory"
	"github.com/gosql/gosql/internal/simd"
)

func offsetFunctions() []function.Def {
	return []function.Def{
		neighbour("lag", "before", -1, "NULL\n10\n20\n20"),
		neighbour("lead", "after", 1, "20\n20\n30\nNULL"),
		{
			Name:     "nth_value",
			Kind:     catalyst.WindowFunction,
			Usage:    "nth_value(x, n)",
			Doc:      "Returns x in row n of the frame, counting from 1, or NULL if the frame is shorter.",
			Examples: example("nth_value(x, 2) OVER (ORDER BY x)", "NULL\n20\n20\n20"),
			Clauses:  function.TakesIgnoreNulls,
			Bind: func(b *function.Binder) (expr.Expr, error) {
				b.Arity(2, 2)
				b.Expect(1, types.Int)
				if n := b.Constant(1); n.Null || n.Int <= 0 {
					b.Fail("DATATYPE_MISMATCH.VALUE_OUT_OF_RANGE", "n must be positive")
				}
				return b.Aggregate(b.Type(0)), nil
			},
			Analyze: func(call *expr.Aggregate) function.Analytic { return (&picker{ignoreNulls: call.IgnoreNulls}).nth },
		},
	}
}

func neighbour(name, where string, sign int64, want string) function.Def {
	return function.Def{
		Name:     name,
		Kind:     catalyst.WindowFunction,
		Usage:    name + "(x[, offset[, default]])",
		Doc:      "Returns x in the row that lies offset rows (1 if left out) " + where + " this one, or default if there is none.",
		Examples: example(name+"(x) OVER (ORDER BY x)", want),
		Clauses:  function.TakesIgnoreNulls,
		Bind: func(b *function.Binder) (expr.Expr, error) {
			b.Arity(1, 3)
			b.Args = append(b.Args, []expr.Expr{expr.Int(types.Int, 1), expr.Null(b.Type(0))}[len(b.Args)-1:]...)
			b.Expect(1, types.Int)
			if b.Constant(1).Null {
				b.Fail("DATATYPE_MISMATCH.UNEXPECTED_NULL", "the offset must not be NULL")
			}
			return b.Aggregate(b.Expect(2, b.Type(0))), nil
		},
		Analyze: func(call *expr.Aggregate) function.Analytic {
			p := &picker{ignoreNulls: call.IgnoreNulls}
			return func(out *columnar.Vector, rows function.Ordered, args []*columnar.Vector) error {
				p.shift(out, rows.Partitions(), args[0], sign*int64(columnar.Values[int32](args[1])[0]), args[2])
				return nil
			}
		},
	}
}

// A picker takes each result from another row, counting either all rows or those that are not NULL.
type picker struct {
	ignoreNulls bool
	// counted lists the rows that count, and ahead has how many of them come before each row, and in all.
	counted, ahead []int32
	picks, missing []int32
}

func (p *picker) start(values *columnar.Vector, skipNulls bool) {
	n := values.Len()
	p.picks = memory.Reuse(p.picks, n)
	p.missing = p.missing[:0]
	p.ahead = simd.Iota(p.ahead, n+1)
	if !skipNulls || values.Valid == nil {
		p.counted = simd.Iota(p.counted, n)
		return
	}
	p.counted = values.Valid.Rows(p.counted[:0], n, true)
	for row := range n {
		p.ahead[row+1] = p.ahead[row] + int32(simd.Bit(values.Valid.Get(row)))
	}
}

// pick gives row the counted row at place, if that is among the rows [from, to).
func (p *picker) pick(row int32, place int64, from, to int32) {
	if place >= int64(p.ahead[from]) && place < int64(p.ahead[to]) {
		p.picks[row] = p.counted[place]
		return
	}
	p.picks[row], p.missing = row, append(p.missing, row)
}

func (p *picker) shift(out *columnar.Vector, starts []int32, values *columnar.Vector, offset int64, defaults *columnar.Vector) {
	p.start(values, p.ignoreNulls && offset != 0)
	ahead := p.ahead
	if offset > 0 {
		ahead, offset = ahead[1:], offset-1
	}
	for partition, end := range starts[1:] {
		for row := starts[partition]; row < end; row++ {
			p.pick(row, int64(ahead[row])+offset, starts[partition], end)
		}
	}
	out.Reset(out.Type, 0)
	out.AppendRows(values, p.picks)
	for _, row := range p.missing {
		out.SetRow(int(row), defaults, int(row))
	}
}

func (p *picker) nth(out *columnar.Vector, rows function.Ordered, args []*columnar.Vector) error {
	from, to, err := rows.Frames()
	if err != nil {
		return err
	}
	p.start(args[0], p.ignoreNulls)
	n := int64(columnar.Values[int32](args[1])[0])
	for row := range int32(out.Len()) {
		p.pick(row, int64(p.ahead[from[row]])+n-1, from[row], to[row])
	}
	out.Take(args[0], p.picks)
	for _, row := range p.missing {
		out.SetNull(int(row))
	}
	return nil
}
