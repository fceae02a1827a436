package engine

import (
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/gosql/gosql/internal/commit"
	"github.com/gosql/gosql/internal/fs"
	"github.com/gosql/gosql/sources/files"
	"github.com/gosql/gosql/sql/internal/catalog"
)

// A Transaction stages the writes of a session, which alone sees them until they are committed.
// Each of its statements sees what others had committed when that began. It takes no locks: of two
// transactions that change one definition, the second to commit fails.
type Transaction struct {
	// ReadOnly refuses every change to the catalog and to files.
	ReadOnly bool

	session *Session
	start   Savepoint
	changes catalog.Changes
	// view is base with the changes.
	base, view *catalog.Catalog

	// writes has the staging of each folder that was appended to.
	writes  map[string]*files.Write
	appends []stagedRows
	held    heldRows
	// made has the folder of every managed table that the transaction created, even if it was undone.
	made map[string]bool
	// doomed has the files of each managed table of others that it dropped, as they were then.
	doomed map[string]commit.Snapshot
}

// A Savepoint is the state of a transaction and its session at one time.
type Savepoint struct {
	state   State
	changes catalog.Changes
	appends int
}

// BeginTransaction makes the session stage its writes until the transaction ends.
func (s *Session) BeginTransaction() {
	s.Transaction = &Transaction{session: s, start: Savepoint{state: s.State.Load()}}
}

// Changed reports whether anything is staged. A nil transaction has nothing.
func (t *Transaction) Changed() bool {
	return t != nil && (len(t.changes) > 0 || t.HasRows())
}

// HasRows reports whether any rows are staged.
func (t *Transaction) HasRows() bool {
	return t != nil && (len(t.appends) > 0 || t.held.rows != nil)
}

// Savepoint returns the state that [Transaction.RollbackTo] can go back to.
func (t *Transaction) Savepoint(ctx context.Context) (Savepoint, error) {
	err := t.flush(ctx)
	return Savepoint{t.session.State.Load(), t.changes, len(t.appends)}, err
}

// RollbackTo undoes what was done after a savepoint, changes to settings and temporary objects included.
func (t *Transaction) RollbackTo(point Savepoint) {
	t.changes, t.base, t.appends = point.changes, nil, t.appends[:point.appends]
	t.held.release()
	for name, view := range t.session.State.Load().Views {
		if point.state.Views[name] != view {
			t.session.Cache.Remove(view)
		}
	}
	t.session.State.value.Store(&point.state)
}

// Rollback ends the transaction, and undoes all of it.
func (t *Transaction) Rollback(ctx context.Context) {
	t.RollbackTo(t.start)
	t.end(ctx, slices.Collect(maps.Keys(t.made)))
}

func (t *Transaction) end(ctx context.Context, unwanted []string) {
	t.session.Transaction = nil
	for _, write := range t.writes {
		write.Close(ctx)
		if system, folder, err := fs.Resolve(write.Path); err == nil && write.Owned {
			_ = system.Remove(ctx, folder) // only if it is empty, as when staging brought back that of a dropped table
		}
	}
	for _, location := range unwanted {
		if system, folder, err := fs.Resolve(location); err == nil {
			_ = system.RemoveAll(context.WithoutCancel(ctx), folder) // what is left is in no table
		}
	}
}

// catalog returns the latest catalog with the staged changes.
func (t *Transaction) catalog(latest *catalog.Catalog) (*catalog.Catalog, error) {
	if t == nil {
		return latest, nil
	}
	if t.base != latest {
		view, err := t.changes.Apply(latest)
		if err != nil {
			return nil, err
		}
		t.base, t.view = latest, view
	}
	return t.view, nil
}

// UpdateCatalog is like [catalog.Warehouse.Update], but within a transaction it stages the change.
func (s *Statement) UpdateCatalog(change func(*catalog.Catalog) error) error {
	t, warehouse := s.Session.Transaction, s.Session.Warehouse
	if err := s.checkWrite(warehouse.Locate(""), true); err != nil {
		return err
	}
	if t == nil {
		return warehouse.Update(s.Context, change)
	}
	before, err := s.Session.currentCatalog(s.Context)
	if err != nil {
		return err
	}
	changes, err := t.changes.Then(before, change)
	if errors.Is(err, catalog.ErrUnchanged) {
		return nil
	}
	if err != nil {
		return err
	}
	after, err := changes.Apply(t.base)
	if err != nil {
		return err
	}
	t.changes, t.view = changes, after
	return t.noteFolders(s.Context, t.tables(before), t.tables(after))
}

func (s *Session) currentCatalog(ctx context.Context) (*catalog.Catalog, error) {
	latest, err := s.Warehouse.Snapshot(ctx)
	if err != nil {
		return nil, err
	}
	return s.Transaction.catalog(latest)
}

// tables returns the tables of c by their folders.
func (t *Transaction) tables(c *catalog.Catalog) map[string]*catalog.Table {
	tables := map[string]*catalog.Table{}
	for _, database := range c.Databases {
		for _, table := range database.Tables {
			if folder := t.session.Warehouse.Locate(table.Location); table.View == nil && (tables[folder] == nil || table.Managed) {
				tables[folder] = table
			}
		}
	}
	return tables
}

// noteFolders records the managed folders that a change brought and dropped.
func (t *Transaction) noteFolders(ctx context.Context, before, after map[string]*catalog.Table) (err error) {
	if t.made == nil {
		t.made, t.doomed = map[string]bool{}, map[string]commit.Snapshot{}
	}
	for folder, table := range after {
		if table.Managed && before[folder] == nil {
			t.made[folder] = true
		}
	}
	for folder, table := range before {
		if table.Managed && after[folder] == nil && !t.made[folder] {
			if t.doomed[folder], err = files.Snapshot(ctx, folder); err != nil {
				return err
			}
		}
	}
	return nil
}
