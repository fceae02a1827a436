package engine

import (
	"context"
	"maps"
	"slices"
	"sync"

	"github.com/gosql/gosql/internal/commit"
	"github.com/gosql/gosql/internal/sqlerr"
	"github.com/gosql/gosql/sources/files"
	"github.com/gosql/gosql/sql/internal/catalog"
)

// Commit ends the transaction, and publishes its writes. If it is overtaken it is rolled back instead.
func (t *Transaction) Commit(ctx context.Context) error {
	if !t.Changed() {
		t.end(ctx, slices.Collect(maps.Keys(t.made)))
		return nil
	}
	unwanted, begun, err := t.publish(ctx)
	if err != nil && !begun {
		t.Rollback(ctx)
		return err
	}
	t.end(ctx, unwanted)
	return err
}

// publish returns the folders that no table has afterwards, and whether others may see any of the writes.
func (t *Transaction) publish(ctx context.Context) (unwanted []string, begun bool, err error) {
	defer sqlerr.Recover(&err)
	if err := t.flush(ctx); err != nil {
		return nil, false, err
	}
	if len(t.writes)+min(len(t.changes), 1) > 1 {
		defer t.session.publishing.begin()()
	}
	final, err := t.session.currentCatalog(ctx)
	if err != nil {
		return nil, false, err
	}
	tables := t.tables(final)
	if unwanted, err = t.abandoned(ctx, tables); err != nil {
		return nil, false, err
	}
	parts, err := t.surviving(tables, unwanted)
	if err != nil {
		return nil, false, err
	}
	// No one sees the rows of a new table before its name, so the catalog's entry publishes both.
	for folder := range t.made {
		if staged, ok := parts[folder]; ok {
			if err := t.writes[folder].Commit(ctx, staged); err != nil {
				return nil, false, err
			}
			delete(parts, folder)
		}
	}
	if err := ctx.Err(); err != nil {
		return nil, false, err
	}
	if begun, err = t.publishParts(context.WithoutCancel(ctx), tables, parts); err != nil {
		return nil, begun, err
	}
	return unwanted, true, nil
}

// publishParts publishes the changes and the parts, by folder, in one step. That is the folder's own
// commit if there is nothing else. Otherwise it is an entry of the catalog that lists the parts,
// from which any process can move them into place.
func (t *Transaction) publishParts(ctx context.Context, tables map[string]*catalog.Table, parts map[string][]commit.Part) (begun bool, err error) {
	warehouse := t.session.Warehouse
	var appends []catalog.Append
	for _, folder := range slices.Sorted(maps.Keys(parts)) {
		defer t.session.Cache.Invalidate(LocationKey(folder))
		if len(parts) == 1 && len(t.changes) == 0 {
			return true, t.writes[folder].Commit(ctx, parts[folder])
		}
		rows := catalog.Append{Location: folder}
		if table := tables[folder]; table != nil {
			rows.Location = table.Location
		}
		if rows.Promise, err = t.writes[folder].Promise(ctx, parts[folder], warehouse.LogLocation()); err != nil {
			break
		}
		appends = append(appends, rows)
	}
	var published *catalog.Catalog
	if err == nil {
		published, err = t.publishCatalog(ctx, appends)
		// After any other failure the entry may be there, so its folders must stay.
		begun = err == nil || sqlerr.ClassOf(err) != catalog.Conflict
	}
	if !begun {
		for folder := range parts {
			t.writes[folder].Revoke()
		}
	}
	if err != nil || len(appends) == 0 {
		return begun, err
	}
	// What earlier transactions still owe is no failure of this one.
	published.Appends = appends
	return true, warehouse.FinishAll(ctx, published)
}

// finishAppends moves into the folder of a table the rows that a crashed commit left outside.
func (s *Statement) finishAppends(o *Object) error {
	if s.catalog == nil {
		return nil
	}
	return s.Session.Warehouse.Finish(s.Context, s.catalog, s.Location(o))
}

// abandoned returns the folders that go with the commit. It fails if that would drop rows that others have added.
func (t *Transaction) abandoned(ctx context.Context, tables map[string]*catalog.Table) (unwanted []string, err error) {
	for folder := range t.made {
		if tables[folder] == nil {
			unwanted = append(unwanted, folder)
		}
	}
	for folder, seen := range t.doomed {
		if tables[folder] != nil {
			continue
		}
		now, err := files.Snapshot(ctx, folder)
		if err != nil {
			return nil, err
		}
		if !slices.EqualFunc(seen, now, commit.File.Same) {
			return nil, catalog.Overtaken("the rows of a table that is dropped or truncated")
		}
		unwanted = append(unwanted, folder)
	}
	return unwanted, nil
}

func (t *Transaction) publishCatalog(ctx context.Context, appends []catalog.Append) (published *catalog.Catalog, err error) {
	if len(t.changes) == 0 && len(appends) == 0 {
		return nil, nil
	}
	defer t.changes.Tables(func(database, name string, dropped bool) {
		o := &Object{Database: database, Name: name}
		t.session.Cache.Invalidate(o.Key())
		if dropped {
			t.session.Cache.Remove(o)
		}
	})
	err = t.session.Warehouse.Update(ctx, func(c *catalog.Catalog) error {
		changed, err := t.changes.Apply(c)
		if err == nil {
			c.Databases, c.Appends, published = changed.Databases, append(c.Appends, appends...), c
		}
		return err
	})
	return published, err
}

// stale is the class of the error of a statement that saw part of another's commit while
// it was analyzed. It has had no effect, and can be run again.
const stale = "CONCURRENT_COMMIT"

// publishing counts the commits that take several steps, so that no statement sees some steps without the rest.
type publishing struct {
	mu    sync.RWMutex
	count int64
}

func (p *publishing) begin() (end func()) {
	p.mu.Lock()
	p.count++
	return p.mu.Unlock
}

// settled returns the count, when no commit is under way.
func (p *publishing) settled() int64 {
	p.mu.RLock()
	defer p.mu.RUnlock()
	return p.count
}

// checkFresh fails if a commit of several steps has begun since the statement read the catalog.
func (s *Statement) checkFresh() error {
	if s.Session.Client == nil && !s.repeatable || s.catalog == nil || s.published == s.Session.publishing.settled() {
		return nil
	}
	return sqlerr.New(stale, "other transactions kept committing while the statement was analyzed").WithHint("Run it again.")
}

// Attempt gives work a statement, and another if that one saw half of a commit.
func (s *Session) Attempt(ctx context.Context, parameters Parameters, work func(*Statement) error) error {
	const attempts = 100
	for attempt := 1; ; attempt++ {
		statement := s.Begin(ctx, parameters)
		statement.repeatable = true
		if err := work(statement); err == nil || sqlerr.ClassOf(err) != stale || attempt == attempts {
			return err
		}
	}
}
