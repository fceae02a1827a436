package driver

import (
	"context"
	"database/sql/driver"
	"io"
	"iter"
	"math"
	"reflect"
	"strings"
	"sync"
	"time"

	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/sql"
	"github.com/gosql/gosql/sql/internal/native"
)

// A chunk is the values of some rows, row after row.
type chunk struct {
	values []driver.Value
	rows   int
}

// rows hands out values that the query's tasks have made, so the caller's goroutine only copies them.
type rows struct {
	schema  types.Schema
	next    func() (*chunk, bool)
	stop    func()
	err     error
	current *chunk
	row     int
	spare   sync.Pool
}

func goType(t *types.Type) reflect.Type {
	switch {
	case t.IsIntegral():
		return reflect.TypeFor[int64]()
	case t.IsFloating():
		return reflect.TypeFor[float64]()
	case t.IsDatetime():
		return reflect.TypeFor[time.Time]()
	case t.Kind == types.KindBoolean || t.Kind == types.KindBinary:
		return native.NaturalType(t)
	}
	return reflect.TypeFor[string]()
}

// newRows waits for the first rows, so that a query that fails at once does so in Query.
func newRows(ctx context.Context, df *sql.DataFrame) (driver.Rows, error) {
	schema, err := df.Schema(ctx)
	if err != nil {
		return nil, err
	}
	r := &rows{schema: schema, current: new(chunk), spare: sync.Pool{New: func() any { return new(chunk) }}}
	newEncoder := func() func(*columnar.Batch) (*chunk, error) {
		decode, err := native.NewCellDecoder[driver.Value](schema, native.Options{Zone: df.TimeZone(), Natural: goType, AsText: true})
		return func(batch *columnar.Batch) (*chunk, error) {
			if err != nil {
				return nil, err
			}
			c := r.spare.Get().(*chunk)
			c.values = append(c.values[:0], make([]driver.Value, batch.Rows*len(schema))...)
			c.rows = batch.Rows
			return c, decode(batch, c.values)
		}
	}
	r.next, r.stop = iter.Pull(func(yield func(*chunk) bool) {
		r.err = sql.Stream(ctx, df, newEncoder, func(c *chunk) error {
			if !yield(c) {
				return io.EOF
			}
			return nil
		})
	})
	if !r.advance() && r.err != nil {
		return nil, r.err
	}
	return r, nil
}

// advance moves to a chunk that has a row left, and reports whether there is one.
func (r *rows) advance() bool {
	for r.row == r.current.rows {
		next, more := r.next()
		if !more {
			return false
		}
		r.spare.Put(r.current)
		r.current, r.row = next, 0
	}
	return true
}

func (r *rows) Next(dest []driver.Value) error {
	if !r.advance() {
		if r.err != nil {
			return r.err
		}
		return io.EOF
	}
	copy(dest, r.current.values[r.row*len(r.schema):])
	r.row++
	return nil
}

func (r *rows) Close() error {
	r.stop()
	return nil
}

func (r *rows) Columns() []string {
	names := make([]string, len(r.schema))
	for i, field := range r.schema {
		names[i] = field.Name
	}
	return names
}

// ColumnTypeDatabaseTypeName leaves out a decimal's digits, as database/sql asks.
func (r *rows) ColumnTypeDatabaseTypeName(i int) string {
	if t := r.schema[i].Type; t.IsNested() {
		return t.SQL()
	}
	name, _, _ := strings.Cut(r.schema[i].Type.SQL(), "(")
	return name
}

func (r *rows) ColumnTypeScanType(i int) reflect.Type {
	return goType(r.schema[i].Type)
}

func (r *rows) ColumnTypePrecisionScale(i int) (precision, scale int64, ok bool) {
	t := r.schema[i].Type
	return int64(t.Precision), int64(t.Scale), t.Kind == types.KindDecimal
}

func (r *rows) ColumnTypeLength(i int) (length int64, ok bool) {
	if kind := r.schema[i].Type.Kind; kind == types.KindString || kind == types.KindBinary {
		return math.MaxInt64, true
	}
	return 0, false
}
