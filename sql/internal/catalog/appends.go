package catalog

import (
	"context"
	"errors"
	"slices"

	"github.com/gosql/gosql/internal/commit"
	"github.com/gosql/gosql/internal/fs"
	"github.com/gosql/gosql/internal/sqlerr"
)

// An Append is rows that a transaction has committed, and that may not be in their folder yet.
type Append struct {
	// Location is as a table's.
	Location string `json:"location"`
	commit.Promise
}

// LogLocation returns the path or URL of the catalog's files.
func (w *Warehouse) LogLocation() string {
	return w.Locate(logFolder)
}

// Finish puts into a folder the rows that c owes it. Call it before the folder is read or changed.
func (w *Warehouse) Finish(ctx context.Context, c *Catalog, folder string) error {
	for _, rows := range c.Appends {
		if w.Locate(rows.Location) != folder {
			continue
		}
		if err := w.fulfil(ctx, c, rows); err != nil {
			return err
		}
	}
	return nil
}

// FinishAll does so for every folder, and takes those that are done off the catalog.
func (w *Warehouse) FinishAll(ctx context.Context, c *Catalog) (err error) {
	done := map[string]bool{}
	for _, rows := range c.Appends {
		failure := w.fulfil(ctx, c, rows)
		done[rows.ID], err = failure == nil, errors.Join(err, failure)
	}
	// If this fails they stay listed, and the next reader finds them done.
	_ = w.Update(ctx, func(latest *Catalog) error {
		listed := len(latest.Appends)
		latest.Appends = slices.DeleteFunc(latest.Appends, func(rows Append) bool { return done[rows.ID] })
		if len(latest.Appends) == listed {
			return ErrUnchanged
		}
		return nil
	})
	return err
}

func (w *Warehouse) fulfil(ctx context.Context, c *Catalog, rows Append) error {
	system, name, err := fs.Resolve(w.Locate(rows.Location))
	if err == nil {
		err = commit.Folder{System: system, Path: name}.Fulfil(ctx, rows.Promise)
	}
	// The folder of an external table may be on a disk that is not mounted. Any other went with its table.
	if err == nil || errors.Is(err, fs.ErrNotExist) && !c.hasExternal(rows.Location) {
		return nil
	}
	return sqlerr.New("COMMIT_INCOMPLETE", "a transaction is committed, but its rows cannot be moved into %s: %w", w.Locate(rows.Location), err).
		WithHint("Do not run it again. The next statement that uses the table moves them, once it can.")
}

func (c *Catalog) hasExternal(location string) bool {
	for _, database := range c.Databases {
		for _, table := range database.Tables {
			if table.Location == location && !table.Managed {
				return true
			}
		}
	}
	return false
}
