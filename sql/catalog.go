package sql

import (
	"context"

	"github.com/gosql/gosql/catalyst"
	"github.com/gosql/gosql/catalyst/ast"
	"github.com/gosql/gosql/internal/sqlerr"
	"github.com/gosql/gosql/rdd"
	"github.com/gosql/gosql/sql/internal/command"
	"github.com/gosql/gosql/sql/internal/engine"
)

// RDDContext returns the context in which the session's queries run, for RDDs that share its cores and memory.
func (s *Session) RDDContext() *rdd.Context {
	return s.inner.Cluster
}

// Config returns the value of a setting, and whether it has one.
func (s *Session) Config(key string) (string, bool) {
	return s.inner.Snapshot().Settings.Get(key)
}

// SetConfig changes a setting, as SET does, for the statements and the steps of DataFrames that follow.
func (s *Session) SetConfig(key, value string) error {
	_, err := command.Run(s.inner.Begin(context.Background(), engine.Parameters{}), &ast.Set{At: here(), Key: key, Value: value, HasValue: true})
	return err
}

// A Catalog lists and changes the databases, tables and views that a session sees.
// What it has no method for is done in SQL.
type Catalog struct {
	session *Session
}

// Catalog returns the session's catalog.
func (s *Session) Catalog() Catalog {
	return Catalog{s}
}

// run runs the statement that build makes of a name, which may be empty.
func (c Catalog) run(ctx context.Context, name string, build func(ast.At, ast.Name) ast.Statement) (df *DataFrame, err error) {
	at := here()
	statement := c.session.inner.Begin(ctx, engine.Parameters{})
	err = attempt(func() {
		query, err := command.Run(statement, build(at, splitName(name, at)))
		check(err, at)
		df = c.session.frameOf(statement, query, "")
	})
	return df, err
}

// CurrentDatabase returns the database in which names are looked up.
func (c Catalog) CurrentDatabase() string {
	return c.session.inner.Snapshot().Database
}

// SetCurrentDatabase does what USE does.
func (c Catalog) SetCurrentDatabase(ctx context.Context, name string) error {
	_, err := c.run(ctx, name, func(at ast.At, name ast.Name) ast.Statement { return &ast.Use{At: at, Name: name} })
	return err
}

// ListDatabases returns the names of the databases.
func (c Catalog) ListDatabases(ctx context.Context) ([]string, error) {
	df, err := c.run(ctx, "", func(at ast.At, _ ast.Name) ast.Statement { return &ast.Show{At: at, Kind: ast.ShowDatabases} })
	if err != nil {
		return nil, err
	}
	return Collect[string](ctx, df)
}

// A TableInfo names a table or a view.
type TableInfo struct {
	// Database is empty for a session's temporary view.
	Database  string `sql:"namespace"`
	Name      string `sql:"tableName"`
	Temporary bool   `sql:"isTemporary"`
}

// ListTables returns the tables and views of a database, or with "" of the current one, and the temporary views.
func (c Catalog) ListTables(ctx context.Context, database string) ([]TableInfo, error) {
	df, err := c.run(ctx, database, func(at ast.At, name ast.Name) ast.Statement {
		if database == "" {
			name = nil
		}
		return &ast.Show{At: at, Kind: ast.ShowTables, Database: name}
	})
	if err != nil {
		return nil, err
	}
	return Collect[TableInfo](ctx, df)
}

// TableExists reports whether there is a table or a view with a name.
func (c Catalog) TableExists(ctx context.Context, name string) (exists bool, err error) {
	at := here()
	err = attempt(func() {
		object, err := c.session.inner.Begin(ctx, engine.Parameters{}).Find(splitName(name, at), catalyst.Origin{})
		check(err, at)
		exists = object != nil
	})
	return exists, err
}

// DropTempView removes a temporary view. It is an error if there is none of that name.
func (c Catalog) DropTempView(ctx context.Context, name string) error {
	at := here()
	return attempt(func() {
		statement := c.session.inner.Begin(ctx, engine.Parameters{})
		parts := splitName(name, at)
		object, err := statement.Lookup(parts)
		if err == nil && object.Kind == engine.Stored {
			err = sqlerr.New(engine.NotFound, "%s is not a temporary view", object)
		}
		check(err, at)
		_, err = command.Run(statement, &ast.Drop{At: at, Object: ast.ObjectView, Name: parts})
		check(err, at)
	})
}

// CacheTable makes a table or a view keep its rows in memory from its next use on.
func (c Catalog) CacheTable(ctx context.Context, name string) error {
	_, err := c.run(ctx, name, func(at ast.At, name ast.Name) ast.Statement { return &ast.Cache{At: at, Table: name, Lazy: true} })
	return err
}

// UncacheTable undoes [Catalog.CacheTable].
func (c Catalog) UncacheTable(ctx context.Context, name string) error {
	_, err := c.run(ctx, name, func(at ast.At, name ast.Name) ast.Statement { return &ast.Uncache{At: at, Table: name} })
	return err
}

// ClearCache frees the rows of all cached tables and DataFrames.
func (c Catalog) ClearCache() {
	c.session.inner.Cache.Clear()
}
