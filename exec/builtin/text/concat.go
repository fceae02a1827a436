package text

import (
	"slices"

	"github.com/gosql/gosql/catalyst/expr"
	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/exec/function"
	"github.com/gosql/gosql/internal/sqlerr"
)

func concatFunctions() []function.Def {
	return []function.Def{{
		Name: "concat", Usage: "concat(value, ...)", Infallible: true,
		Doc:      "Joins strings, binary values or arrays end to end, as || does. The result is NULL if any of them is.",
		Examples: function.Shows("concat('row ', 7, '!')", "row 7!"),
		Bind:     bindConcat, Compile: function.Stateless(concatenate),
	}, {
		Name: "concat_ws", Usage: "concat_ws(separator, value, ...)", HandlesNulls: true, Infallible: true,
		Doc:      "Joins strings, and the elements of arrays of strings, with separator between them. NULLs are skipped.",
		Examples: function.Shows("concat_ws('-', 'a', NULL, 'b')", "a-b"),
		Bind: func(b *function.Binder) (expr.Expr, error) {
			b.Arity(1, function.Many)
			for i := range b.Args {
				if i > 0 && b.Type(i).Kind == types.KindArray {
					b.Expect(i, types.Array(types.String))
				} else {
					b.Expect(i, types.String)
				}
			}
			return b.Call(types.String), nil
		},
		Compile: building(joinWithSeparator),
	}, {
		Name: "elt", Usage: "elt(n, value, ...)", HandlesNulls: true,
		Doc:      "Returns the n-th value, from 1. Without one it is an error, or NULL with ANSI mode off.",
		Examples: function.Shows("elt(2, 'low', 'high')", "high"),
		Bind: func(b *function.Binder) (expr.Expr, error) {
			b.Arity(2, function.Many)
			b.Expect(0, types.Int)
			if b.Session.EltAsString {
				b.Expect(1, types.String)
			}
			return b.Call(expectSubjects(b, 1)), nil
		},
		Compile: compileElt,
	}, {
		Name: "repeat", Usage: "repeat(str, n)",
		Doc:      "Returns str n times over.",
		Examples: function.Shows("repeat('ab', 3)", "ababab"),
		Bind:     signature(types.String, 2, types.String, types.Int),
		Compile:  building(func(dst []byte, r row) ([]byte, error) { return appendRepeated(dst, r.text(0), r.int(1)) }),
	}, {
		Name: "space", Usage: "space(n)",
		Doc:      "Returns n spaces.",
		Examples: function.Shows("concat('a', space(2), 'b')", "a  b"),
		Bind:     signature(types.String, 1, types.Int),
		Compile:  building(func(dst []byte, r row) ([]byte, error) { return appendRepeated(dst, " ", r.int(0)) }),
	}, padFunction("lpad", "before", "0007", true), padFunction("rpad", "after", "7000", false)}
}

// expectSubjects requires the arguments from first onwards to be all binary, or else strings.
func expectSubjects(b *function.Binder, first int) *types.Type {
	chosen := subjectType(b.Args[first:])
	for i := first; i < len(b.Args); i++ {
		b.Expect(i, chosen)
	}
	return chosen
}

func bindConcat(b *function.Binder) (expr.Expr, error) {
	if len(b.Args) == 0 {
		return expr.Text(""), nil
	}
	if slices.ContainsFunc(b.Args, func(e expr.Expr) bool { return e.Type().Kind == types.KindArray }) {
		return b.Apply("array_concat", b.Args...), nil
	}
	for i := range b.Args {
		if b.Type(i).Kind == types.KindCalendarInterval {
			b.Cast(i, types.String)
		}
	}
	if b.Session.ConcatAsString {
		b.Expect(0, types.String)
	}
	result := expectSubjects(b, 0)
	var flat []expr.Expr
	for _, arg := range b.Args {
		if inner, ok := expr.AsCall(arg, "concat"); ok {
			flat = append(flat, inner.Args...)
		} else {
			flat = append(flat, arg)
		}
	}
	b.Args = flat
	return b.Call(result), nil
}

// concatenate sizes the results, and then copies a row at a time with fixed-size moves where it can.
func concatenate(out *columnar.Vector, args []*columnar.Vector) error {
	const short = 32
	type source struct {
		spans []columnar.Span
		heap  []byte
	}
	sources := make([]source, 0, 8)
	total := 0
	for _, arg := range args {
		spans := columnar.Values[columnar.Span](arg)
		sources = append(sources, source{spans, arg.Heap()})
		for _, span := range spans {
			total += span.Len()
		}
	}
	at := out.GrowHeap(total + short)
	heap := out.Heap()
	results := columnar.Values[columnar.Span](out)
	for i := range results {
		if out.IsNull(i) {
			continue
		}
		start := at
		for k := range sources {
			span, from := sources[k].spans[i], sources[k].heap
			if span.Len() <= short && span.Start()+short <= len(from) {
				*(*[short]byte)(heap[at:]) = [short]byte(from[span.Start():])
			} else {
				copy(heap[at:], span.Of(from))
			}
			at += span.Len()
		}
		if at-start > columnar.MaxLength {
			return columnar.CheckLength(int64(at - start))
		}
		results[i] = columnar.MakeSpan(start, at-start)
	}
	return nil
}

func joinWithSeparator(dst []byte, r row) ([]byte, error) {
	if r.isNull(0) {
		return nil, errNull
	}
	var separator []byte
	for _, values := range r.args[1:] {
		from, to := r.i, r.i+1
		if values.Type.Kind == types.KindArray && !values.IsNull(r.i) {
			values, from, to = values.Children[0], values.Span(r.i).Start(), values.Span(r.i).End()
		}
		for i := from; i < to; i++ {
			if !values.IsNull(i) {
				dst = append(append(dst, separator...), values.Bytes(i)...)
				separator = r.bytes(0)
			}
		}
	}
	return dst, nil
}

func compileElt(site *function.Site) (function.Kernel, error) {
	return building(func(dst []byte, r row) ([]byte, error) {
		n := r.int(0)
		exists := n >= 1 && n < len(r.args)
		if !r.isNull(0) && !exists && site.Mode == expr.ANSI {
			return nil, sqlerr.New("INVALID_ARRAY_INDEX", "elt: there is no value %d among %d", n, len(r.args)-1)
		}
		if r.isNull(0) || !exists || r.isNull(n) {
			return nil, errNull
		}
		return append(dst, r.bytes(n)...), nil
	})(site)
}

func appendRepeated(dst []byte, text string, times int) ([]byte, error) {
	size := len(text) * max(times, 0)
	if err := columnar.CheckLength(int64(size)); err != nil || size == 0 {
		return dst, err
	}
	dst = slices.Grow(dst, size)
	added := dst[len(dst) : len(dst)+size]
	for n := copy(added, text); n < size; n *= 2 {
		copy(added[n:], added[:n])
	}
	return dst[:len(dst)+size], nil
}

func padFunction(name, where, want string, before bool) function.Def {
	return function.Def{
		Name: name, Usage: name + "(value, len[, pad])",
		Doc: "Cuts a string or a binary value to len, or fills it to len by repeating pad " + where +
			" it. The default pad is a space, or a zero byte.",
		Examples: function.Shows(name+"('7', 4, '0')", want),
		Bind:     signature(subject, 2, subject, types.Int, subject),
		Compile: building(func(dst []byte, r row) ([]byte, error) {
			u := r.unit()
			text := r.text(0)
			pad := r.textOr(2, " ")
			if u == inBytes {
				pad = r.textOr(2, "\x00")
			}
			missing := r.int(1) - u.count(text)
			padLength := u.count(pad)
			if missing <= 0 || pad == "" {
				return append(dst, text[:u.skip(text, r.int(1))]...), nil
			}
			if !before {
				dst = append(dst, text...)
				text = ""
			}
			dst, err := appendRepeated(dst, pad, missing/padLength)
			return append(append(dst, pad[:u.skip(pad, missing%padLength)]...), text...), err
		}),
	}
}
