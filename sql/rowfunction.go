package sql

import (
	"fmt"
	"reflect"
	"time"

	"github.com/gosql/gosql/catalyst/expr"
	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/exec/function"
	"github.com/gosql/gosql/sql/internal/native"
)

// A loop calls a user's function for each row. It is given a slice of each parameter's type, and fills
// one of the result's.
type loop func(out reflect.Value, args []reflect.Value) error

// loopOf returns the loop of a function. The commonest signatures are called with no reflection.
func loopOf(f reflect.Value) loop {
	switch f := f.Interface().(type) {
	case func(string) string:
		return unaryLoop(infallible(f))
	case func(string) bool:
		return unaryLoop(infallible(f))
	case func(string) int:
		return unaryLoop(infallible(f))
	case func(int) int:
		return unaryLoop(infallible(f))
	case func(int64) int64:
		return unaryLoop(infallible(f))
	case func(float64) float64:
		return unaryLoop(infallible(f))
	}
	return func(out reflect.Value, args []reflect.Value) error {
		row := make([]reflect.Value, len(args))
		for i := range out.Len() {
			for k, arg := range args {
				row[k] = arg.Index(i)
			}
			results := f.Call(row)
			if len(results) > 1 && !results[1].IsNil() {
				return results[1].Interface().(error)
			}
			out.Index(i).Set(results[0])
		}
		return nil
	}
}

func infallible[A, R any](f func(A) R) func(A) (R, error) {
	return func(arg A) (R, error) { return f(arg), nil }
}

func unaryLoop[A, R any](f func(A) (R, error)) loop {
	return func(out reflect.Value, args []reflect.Value) (err error) {
		results := out.Interface().([]R)
		for i, arg := range args[0].Interface().([]A) {
			if results[i], err = f(arg); err != nil {
				return err
			}
		}
		return nil
	}
}

// parameters are the Go types of a user's function's arguments.
type parameters struct {
	function string
	goTypes  []reflect.Type
	// wholeRow marks the one parameter of a Dataset's function, which is never cast or skipped.
	wholeRow bool
}

func (p parameters) describe(i int) string {
	if p.wholeRow {
		return "the row"
	}
	return fmt.Sprintf("argument %d of %s", i+1, p.function)
}

// bind leaves as it is an argument that can be decoded, value by value, and otherwise casts it implicitly.
func (p parameters) bind(b *function.Binder) {
	b.Arity(len(p.goTypes), len(p.goTypes))
	for i, goType := range p.goTypes {
		_, err := native.NewColumnDecoder(b.Type(i), goType, p.describe(i), native.Options{Zone: time.UTC})
		natural, unknown := native.NewEncoder(goType, p.describe(i))
		switch {
		case p.wholeRow || unknown != nil || b.Type(i).IsNested():
			b.Check(err)
		case err != nil && b.Type(i).IsNumeric() && natural.Type.IsNumeric() && !natural.Type.IsFloating():
			b.Mismatch(i, natural.Type.SQL()) // an implicit cast would drop the fraction
		case err != nil, natural.Type.IsFloating():
			b.Expect(i, natural.Type)
		}
	}
}

// An argumentReader decodes the arguments of one call, for one task.
type argumentReader struct {
	parameters
	decoders []func(*columnar.Vector) (reflect.Value, error)
	taken    columnar.Vector
	rows     []int32
	values   []reflect.Value
}

func (p parameters) newReader(args []expr.Expr, zone *time.Location) (*argumentReader, error) {
	r := &argumentReader{parameters: p, rows: []int32{}, values: make([]reflect.Value, len(args))}
	for i, arg := range args {
		decode, err := native.NewColumnDecoder(arg.Type(), p.goTypes[i], p.describe(i), native.Options{Zone: zone})
		if err != nil {
			return nil, err
		}
		r.decoders = append(r.decoders, decode)
	}
	return r, nil
}

// read sets rows to those of n for which the function is to be called, and values to their arguments.
func (r *argumentReader) read(n int, args []*columnar.Vector) (err error) {
	var required []*columnar.Vector
	for i, arg := range args {
		if arg.Valid != nil && !r.wholeRow && !native.Nullable(r.goTypes[i]) {
			required = append(required, arg)
		}
	}
	r.rows = r.rows[:0]
rows:
	for row := range n {
		for _, arg := range required {
			if arg.IsNull(row) {
				continue rows
			}
		}
		r.rows = append(r.rows, int32(row))
	}
	for i, arg := range args {
		if len(r.rows) < n {
			r.taken.Take(arg, r.rows)
			arg = &r.taken
		}
		if r.values[i], err = r.decoders[i](arg); err != nil {
			return err
		}
	}
	return nil
}

// A rowFunction is a scalar function over Go values.
type rowFunction struct {
	parameters
	result reflect.Type
	loop   loop
}

func newRowFunction(name string, params []reflect.Type, result reflect.Type, call loop) rowFunction {
	return rowFunction{parameters: parameters{function: name, goTypes: params}, result: result, loop: call}
}

func (p parameters) usage() string {
	sqlTypes := make([]*types.Type, len(p.goTypes))
	for i, goType := range p.goTypes {
		sqlTypes[i] = types.Variant
		if goType.Kind() != reflect.Interface {
			if encoder, err := native.NewEncoder(goType, p.describe(i)); err == nil {
				sqlTypes[i] = encoder.Type
			}
		}
	}
	return usage(p.function, sqlTypes)
}

func (f rowFunction) udf() *UDF {
	encoder, err := native.NewEncoder(f.result, "the result of "+f.function)
	bind := func(b *function.Binder) (expr.Expr, error) {
		f.bind(b)
		return b.Call(encoder.Type), nil
	}
	compile := func(site *function.Site) (function.Kernel, error) {
		reader, err := f.newReader(site.Args, site.Location)
		return func(out *columnar.Vector, args []*columnar.Vector) error {
			if err := reader.read(out.Len(), args); err != nil {
				return err
			}
			results := reflect.MakeSlice(reflect.SliceOf(f.result), len(reader.rows), len(reader.rows))
			if err := guard(failedUDF, "the function "+f.function, func() error { return f.loop(results, reader.values) }); err != nil {
				return err
			}
			return encoder.Encode(out, results, reader.rows)
		}, err
	}
	return newUDF(function.Def{Name: f.function, Usage: f.usage(), HandlesNulls: true, Bind: bind, Compile: compile}, err)
}
