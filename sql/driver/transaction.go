package driver

import (
	"context"
	stdsql "database/sql"
	"database/sql/driver"

	"github.com/gosql/gosql/internal/sqlerr"
	"github.com/gosql/gosql/sql"
	"github.com/gosql/gosql/sql/internal/catalog"
	"github.com/gosql/gosql/sql/internal/engine"
)

// A transaction runs in a copy of the pool's session, so that other connections see nothing of it.
type transaction struct {
	conn    *conn
	context context.Context
	session *sql.Session
	// shared and own are the states of the pool's session and of the copy when the transaction began.
	shared, own *engine.State
	// failure is that of a statement, which may have staged only some of its rows.
	failure error
}

func (c *conn) Begin() (driver.Tx, error) {
	return c.BeginTx(context.Background(), driver.TxOptions{})
}

func (c *conn) BeginTx(ctx context.Context, options driver.TxOptions) (driver.Tx, error) {
	if level := stdsql.IsolationLevel(options.Isolation); level > stdsql.LevelReadCommitted {
		return nil, sqlerr.New(sqlerr.Unsupported, "the isolation level %s is not supported", level).WithHint("Use Read Committed.")
	}
	t := &transaction{conn: c, context: ctx, session: c.session.NewSession(), shared: engine.Public.Session(c.session).Snapshot()}
	inner := engine.Public.Session(t.session)
	if err := inner.State.Update(replacing(t.shared)); err != nil {
		return nil, err
	}
	inner.BeginTransaction()
	inner.Transaction.ReadOnly, t.own, c.transaction = options.ReadOnly, inner.Snapshot(), t
	return t, nil
}

func replacing(state *engine.State) func(*engine.State) error {
	return func(old *engine.State) error {
		*old = *state
		return nil
	}
}

func (t *transaction) run(ctx context.Context, text string, params []any) (df *sql.DataFrame, err error) {
	if t.failure != nil {
		return nil, t.aborted()
	}
	df, t.failure = t.session.SQL(ctx, text, params...)
	return df, t.failure
}

func (t *transaction) aborted() error {
	return sqlerr.New("FAILED_TRANSACTION", "the transaction writes nothing, because one of its statements failed: %v", t.failure)
}

// Commit also hands the pool what the transaction did to settings and temporary objects.
func (t *transaction) Commit() error {
	defer t.end()
	pool := engine.Public.Session(t.conn.session)
	inner := engine.Public.Session(t.session)
	switch {
	case t.failure != nil:
		return t.aborted()
	case inner.Snapshot() == t.own:
		return inner.Transaction.Commit(t.engineContext())
	}
	return pool.State.Update(func(state *engine.State) error {
		if pool.Snapshot() != t.shared {
			return catalog.Overtaken("the session's settings or temporary objects")
		}
		*state = *inner.Snapshot()
		return inner.Transaction.Commit(t.engineContext())
	})
}

func (t *transaction) Rollback() error {
	t.end()
	return nil
}

// end undoes the transaction, unless it is over.
func (t *transaction) end() {
	if open := engine.Public.Session(t.session).Transaction; open != nil {
		open.Rollback(t.engineContext())
	}
	t.conn.transaction = nil
}

// engineContext has the settings by which tables in object stores are reached.
func (t *transaction) engineContext() context.Context {
	return engine.Public.Session(t.session).Begin(t.context, engine.Parameters{}).Context
}
