package driver

import (
	"context"
	"database/sql/driver"

	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/internal/sqlerr"
	"github.com/gosql/gosql/sql"
)

type conn struct {
	session *sql.Session
	owns    bool
	// transaction is nil unless one is open.
	transaction *transaction
}

func (c *conn) Close() error {
	if c.transaction != nil {
		c.transaction.end()
	}
	if c.owns {
		return c.session.Close()
	}
	return nil
}

// CheckNamedValue leaves a value as it is, so that it keeps its type, unless it is a Valuer.
func (c *conn) CheckNamedValue(arg *driver.NamedValue) error {
	if _, ok := arg.Value.(driver.Valuer); ok {
		return driver.ErrSkip
	}
	return nil
}

func (c *conn) run(ctx context.Context, text string, args []driver.NamedValue) (*sql.DataFrame, error) {
	params := make([]any, len(args))
	for i, arg := range args {
		params[i] = arg.Value
		if arg.Name != "" {
			params[i] = sql.Named(arg.Name, arg.Value)
		}
	}
	if c.transaction != nil {
		return c.transaction.run(ctx, text, params)
	}
	return c.session.SQL(ctx, text, params...)
}

func (c *conn) QueryContext(ctx context.Context, text string, args []driver.NamedValue) (driver.Rows, error) {
	df, err := c.run(ctx, text, args)
	if err != nil {
		return nil, err
	}
	return newRows(ctx, df)
}

// ExecContext runs a query to its end too, since it may fail.
func (c *conn) ExecContext(ctx context.Context, text string, args []driver.NamedValue) (driver.Result, error) {
	df, err := c.run(ctx, text, args)
	if err != nil {
		return nil, err
	}
	drop := func(*columnar.Batch) (struct{}, error) { return struct{}{}, nil }
	return result{df.RowsWritten()}, sql.Stream(ctx, df, func() func(*columnar.Batch) (struct{}, error) { return drop }, func(struct{}) error { return nil })
}

type result struct {
	written int64
}

func (result) LastInsertId() (int64, error) {
	return 0, sqlerr.New(sqlerr.Unsupported, "tables have no generated keys")
}

func (r result) RowsAffected() (int64, error) {
	return r.written, nil
}

// Prepare only keeps the text. A statement is analyzed each time that it runs, with its arguments' types.
func (c *conn) Prepare(text string) (driver.Stmt, error) {
	return &statement{c, text}, nil
}

type statement struct {
	conn *conn
	text string
}

func (s *statement) Close() error {
	return nil
}

func (s *statement) NumInput() int {
	return -1
}

func (s *statement) ExecContext(ctx context.Context, args []driver.NamedValue) (driver.Result, error) {
	return s.conn.ExecContext(ctx, s.text, args)
}

func (s *statement) QueryContext(ctx context.Context, args []driver.NamedValue) (driver.Rows, error) {
	return s.conn.QueryContext(ctx, s.text, args)
}

func (s *statement) Exec(args []driver.Value) (driver.Result, error) {
	return s.ExecContext(context.Background(), positional(args))
}

func (s *statement) Query(args []driver.Value) (driver.Rows, error) {
	return s.QueryContext(context.Background(), positional(args))
}

func positional(values []driver.Value) []driver.NamedValue {
	args := make([]driver.NamedValue, len(values))
	for i, value := range values {
		args[i] = driver.NamedValue{Ordinal: i + 1, Value: value}
	}
	return args
}
