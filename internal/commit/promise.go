package commit

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"math"
	"path"

	"github.com/gosql/gosql/internal/fs"
	"github.com/gosql/gosql/internal/sqlerr"
)

// promiseName is a file of a staging folder that has the location of the log that decides its fate.
const promiseName = "promised"

// errFulfilled ends the commit of a promise that another process has kept.
var errFulfilled = errors.New("the promise is fulfilled")

// A Promise is an append that any process can commit. Several folders change as one when a single
// entry of some other [Log] lists their promises, and stays the last until all are fulfilled.
type Promise struct {
	// ID is that of the write.
	ID    string `json:"id"`
	Parts []Part `json:"parts"`
}

// Promise makes the parts outlive this process for as long as the last entry of the log at the given
// location mentions the result. The write then ends with [Write.Close], or with [Write.Revoke] first.
func (w *Write) Promise(ctx context.Context, parts []Part, log string) (Promise, error) {
	err := w.checkStaged(ctx, parts)
	if err == nil {
		err = w.folder.System.CreateIfAbsent(ctx, w.staging(promiseName), []byte(log))
	}
	for _, folder := range []string{w.folder.join(metadataFolder), w.folder.Path} {
		if err == nil {
			err = w.folder.System.SyncFolder(ctx, folder)
		}
	}
	w.kept = err == nil
	return Promise{ID: w.id, Parts: parts}, err
}

// Revoke takes back a promise that surely is in no log.
func (w *Write) Revoke() {
	w.kept = false
}

// Fulfil commits a promise, unless that has been done. It fails with [fs.ErrNotExist] if the folder is gone.
func (f Folder) Fulfil(ctx context.Context, promise Promise) error {
	w := &Write{folder: f, id: promise.ID, promised: true}
	if !w.changes(0, promise.Parts, nil).staysInside() {
		return sqlerr.New("CORRUPTED_METADATA", "a commit to %s names a file outside that folder", f.Path)
	}
	if err := w.publish(ctx, promise.Parts, nil); !errors.Is(err, errFulfilled) {
		return err
	}
	_, err := f.System.Stat(ctx, f.Path)
	return err
}

// checkPromise returns errFulfilled if w is of a promise whose staging folder is gone. That is certain
// only once the last commit is finished.
func (w *Write) checkPromise(ctx context.Context) error {
	if !w.promised {
		return nil
	}
	_, err := w.folder.System.Stat(ctx, w.staging(promiseName))
	if errors.Is(err, fs.ErrNotExist) {
		return errFulfilled
	}
	return err
}

// owed reports whether the staging folder of a dead writer may be of a promise that is in its log.
func (f Folder) owed(ctx context.Context, staging string) bool {
	location, err := fs.ReadFile(ctx, f.System, path.Join(staging, promiseName))
	if err != nil {
		return !errors.Is(err, fs.ErrNotExist)
	}
	system, folder, err := fs.Resolve(string(location))
	if err != nil {
		return true
	}
	var entry json.RawMessage
	number, err := Log{System: system, Folder: folder, Version: math.MaxInt}.ReadLast(ctx, &entry)
	// A log with no entries may have been moved.
	return err != nil || number == 0 || bytes.Contains(entry, []byte(path.Base(staging)[len(stagingPrefix):]))
}
