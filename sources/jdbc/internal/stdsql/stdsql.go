// Package stdsql holds what the jdbc drivers that stand on database/sql share.
package stdsql

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/sources/jdbc"
)

// A Conn is one connection.
type Conn struct {
	*sql.Conn
	// Adjust, if set, changes each value that is read before it is decoded.
	Adjust func(c *jdbc.Column, value any) any

	db *sql.DB
	// abandon ends the query in progress.
	abandon func()
}

// Open connects to db, which the connection then owns.
func Open(ctx context.Context, db *sql.DB) (*Conn, error) {
	conn, err := db.Conn(ctx)
	if err != nil {
		return nil, errors.Join(err, db.Close())
	}
	return &Conn{Conn: conn, db: db}, nil
}

// Exec runs a statement.
func (c *Conn) Exec(ctx context.Context, statement string) error {
	_, err := c.ExecContext(ctx, statement)
	return err
}

// ExecAll runs statements until one fails.
func (c *Conn) ExecAll(ctx context.Context, statements ...string) error {
	for _, statement := range statements {
		if err := c.Exec(ctx, statement); err != nil {
			return err
		}
	}
	return nil
}

// Cleanup ends any transaction in progress, and runs a statement even if ctx has ended, which breaks a connection.
func (c *Conn) Cleanup(ctx context.Context, statement string) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), time.Minute)
	defer cancel()
	_ = c.Exec(ctx, "ROLLBACK") // a broken connection has none
	_, err := c.db.ExecContext(ctx, statement)
	return err
}

// ColumnTypes describes the columns of a source.
func (c *Conn) ColumnTypes(ctx context.Context, source string) ([]*sql.ColumnType, error) {
	rows, err := c.QueryContext(ctx, "SELECT * FROM "+source+"\nLIMIT 0")
	if err != nil {
		return nil, err
	}
	columns, err := rows.ColumnTypes()
	return columns, errors.Join(err, rows.Close())
}

// Close ends the connection, with any query or transaction in progress.
func (c *Conn) Close() error {
	if c.abandon != nil {
		c.abandon()
	}
	return errors.Join(c.Conn.Close(), c.db.Close())
}

// Query starts a query. It is always prepared, because MySQL rounds the floats of one that is not.
func (c *Conn) Query(ctx context.Context, query string, arguments []any, columns []jdbc.Column) (jdbc.Rows, error) {
	statement, err := c.PrepareContext(ctx, query)
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithCancel(ctx)
	r := &rows{adjust: c.Adjust}
	c.abandon = func() {
		cancel()
		// These fail only with the cancellation.
		if r.result != nil {
			_ = r.result.Close()
		}
		_ = statement.Close()
	}
	if r.result, err = statement.QueryContext(ctx, arguments...); err != nil {
		return nil, err
	}
	for i := range columns {
		r.cells = append(r.cells, &cell{Decoder: jdbc.NewDecoder(&columns[i]), rows: r, position: i})
	}
	if len(columns) == 0 {
		r.cells = []any{new(int64)}
	}
	return r, nil
}

type rows struct {
	result *sql.Rows
	adjust func(*jdbc.Column, any) any
	cells  []any
	batch  *columnar.Batch
	size   int
}

func (r *rows) Fill(batch *columnar.Batch, limit int) error {
	for _, v := range batch.Columns {
		v.Reset(v.Type, limit)
	}
	for r.batch, r.size = batch, 0; batch.Rows < limit && r.size < jdbc.BatchBytes && r.result.Next(); batch.Rows++ {
		if err := r.result.Scan(r.cells...); err != nil {
			return cmp.Or(errors.Unwrap(err), err)
		}
	}
	for _, v := range batch.Columns {
		v.Truncate(batch.Rows)
	}
	return r.result.Err()
}

// A cell scans one column into the batch.
type cell struct {
	*jdbc.Decoder
	rows     *rows
	position int
	scratch  []byte
}

func (c *cell) Scan(value any) error {
	if c.rows.adjust != nil {
		value = c.rows.adjust(c.Column, value)
	}
	v, i, ok := c.rows.batch.Columns[c.position], c.rows.batch.Rows, false
	switch x := value.(type) {
	case nil:
		v.SetNull(i)
		return nil
	case int64:
		ok = c.Int(v, i, x)
	case float32:
		ok = c.Float(v, i, float64(x))
	case float64:
		ok = c.Float(v, i, x)
	case []byte:
		c.rows.size += len(x)
		ok = c.Text(v, i, x)
		if !ok {
			value = string(x)
		}
	case string:
		c.rows.size += len(x)
		c.scratch = append(c.scratch[:0], x...)
		ok = c.Text(v, i, c.scratch)
	}
	if !ok {
		return c.Misfit(fmt.Sprint(value))
	}
	return nil
}

// An Encoder returns the argument for a value of one column that is not NULL.
type Encoder func(v *columnar.Vector, i int) (any, error)

// Insert sends the rows of load in INSERT statements of at most maxArguments parameters, or one row.
// into is the table and its list of columns, and suffix follows the rows.
func (c *Conn) Insert(ctx context.Context, into, suffix string, load *jdbc.Load, maxArguments int, newEncoder func(*jdbc.Column) Encoder) error {
	const maxBytes = 1 << 20
	width := len(load.Columns)
	encoders := make([]Encoder, width)
	for k := range encoders {
		encoders[k] = newEncoder(&load.Columns[k])
	}
	row := "(?" + strings.Repeat(", ?", width-1) + ")"
	insert := func(rows int) string {
		return "INSERT INTO " + into + " VALUES " + strings.Join(slices.Repeat([]string{row}, rows), ", ") + suffix
	}
	fullRows := max(1, min(load.BatchRows, maxArguments/width))
	full, err := c.PrepareContext(ctx, insert(fullRows))
	if err != nil {
		return err
	}
	var arguments []any
	size := 0
	flush := func() (err error) {
		switch rows := len(arguments) / width; rows {
		case 0:
		case fullRows:
			_, err = full.ExecContext(ctx, arguments...)
		default:
			_, err = c.ExecContext(ctx, insert(rows), arguments...)
		}
		arguments, size = arguments[:0], 0
		return err
	}
	err = load.Produce(func(batch *columnar.Batch) (err error) {
		for i := 0; i < batch.Rows && err == nil; i++ {
			for k, v := range batch.Columns {
				var argument any
				if !v.IsNull(i) {
					if argument, err = encoders[k](v, i); err != nil {
						return err
					}
					if v.Layout() == columnar.LayoutBytes {
						size += v.Span(i).Len()
					}
				}
				arguments = append(arguments, argument)
			}
			if len(arguments) == fullRows*width || size > maxBytes {
				err = flush()
			}
		}
		return err
	})
	if err == nil {
		err = flush()
	}
	return cmp.Or(err, full.Close())
}
