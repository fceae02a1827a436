package catalog

import (
	"context"
	"errors"
	"path"
	"path/filepath"
	"strings"
	"sync/atomic"

	"github.com/gosql/gosql/internal/commit"
	"github.com/gosql/gosql/internal/fs"
	"github.com/gosql/gosql/internal/sqlerr"
)

const (
	logFolder = "_catalog"
	// An entry has the first version unless it has appends, which a program that knows only that one would lose.
	plainVersion  = 1
	formatVersion = 2
)

// A Warehouse is a folder with a catalog and the files of its managed tables. Nothing is written
// to it before the first change. It is safe for concurrent use, by several processes too: each
// change appends the whole catalog to a [commit.Log].
type Warehouse struct {
	location string
	log      commit.Log
	latest   atomic.Pointer[snapshot]
}

type snapshot struct {
	stamp   commit.Stamp
	catalog *Catalog
}

// Open returns the warehouse at a path or URL, without touching it.
func Open(location string) (*Warehouse, error) {
	location, err := fs.Absolute(location)
	if err != nil {
		return nil, err
	}
	system, root, err := fs.Resolve(location)
	if err != nil {
		return nil, err
	}
	return &Warehouse{location: location, log: commit.Log{System: system, Folder: path.Join(root, logFolder), Version: formatVersion}}, nil
}

// Snapshot returns the catalog as it is now. The caller must not change it.
func (w *Warehouse) Snapshot(ctx context.Context) (*Catalog, error) {
	stamp, err := w.log.Stamp(ctx)
	if err != nil {
		return nil, w.Failure(err)
	}
	if latest := w.latest.Load(); latest != nil && latest.stamp == stamp {
		return latest.catalog, nil
	}
	catalog, _, err := w.read(ctx)
	if err != nil {
		return nil, err
	}
	if len(catalog.Appends) > 0 {
		_ = w.FinishAll(ctx, catalog) // a failure is that of the statements that use the table
	}
	w.latest.Store(&snapshot{stamp, catalog})
	return catalog, nil
}

func (w *Warehouse) read(ctx context.Context) (*Catalog, int64, error) {
	catalog := &Catalog{Databases: map[string]*Database{DefaultDatabase: NewDatabase()}}
	number, err := w.log.ReadLast(ctx, catalog)
	return catalog, number, w.Failure(err)
}

// ErrUnchanged is how a change tells [Warehouse.Update] that there is nothing to write.
var ErrUnchanged = errors.New("the catalog is unchanged")

// Update changes the catalog in one step. change is given a copy of its own, and is called again
// with a newer one if another writer comes first.
func (w *Warehouse) Update(ctx context.Context, change func(*Catalog) error) error {
	for ctx.Err() == nil {
		catalog, number, err := w.read(ctx)
		if err == nil {
			err = change(catalog)
		}
		if errors.Is(err, ErrUnchanged) {
			return nil
		}
		if err != nil {
			return err
		}
		catalog.Version = plainVersion
		if len(catalog.Appends) > 0 {
			catalog.Version = formatVersion
		}
		if err := w.log.Append(ctx, number+1, catalog); !errors.Is(err, fs.ErrExist) {
			return w.Failure(err)
		}
	}
	return ctx.Err()
}

// Failure names the warehouse in an error of its file system, which may be nil.
func (w *Warehouse) Failure(err error) error {
	if known, ok := errors.AsType[*sqlerr.Error](err); ok {
		return known
	}
	if err != nil {
		return sqlerr.New("WAREHOUSE_UNAVAILABLE", "cannot use the warehouse %s: %w", w.location, err)
	}
	return nil
}

// Locate returns the path or URL of a location in the catalog.
func (w *Warehouse) Locate(location string) string {
	if filepath.IsAbs(location) || strings.Contains(location, "://") {
		return location
	}
	return strings.TrimSuffix(w.location+"/"+location, "/")
}

// Home returns the location of the managed tables of the database with the given name.
func (d *Database) Home(name string) string {
	if d.Location != "" {
		return d.Location
	}
	return name + ".db"
}

// NewLocation returns a location for a new managed table. No other table ever has it, so the table
// can be filled before it is published, and be renamed or replaced without moving a file.
func (d *Database) NewLocation(database, table string) string {
	return d.Home(database) + "/" + strings.TrimLeft(table, "_") + "-" + commit.NewID()
}
