// Package checkpoint stores how far a stream has got, and its state.
//
// A checkpoint is a folder of files that never change:
//
//	metadata     the [Identity], written before any batch
//	N.plan       the [Plan] of batch N, written before it runs and removed once it is committed
//	N.commit     the [Commit] of batch N, and its changes to the state
//	N.snapshot   the whole state after batch N, which then has no changes in its commit
//
// A snapshot is written when the commits since the last one weigh as much as the state, and all before it is
// then removed. So the writing for a batch is on average in proportion to its changes.
package checkpoint

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/gosql/gosql/internal/fs"
	"github.com/gosql/gosql/internal/sqlerr"
	"github.com/gosql/gosql/sql/streaming/internal/connector"
	"github.com/gosql/gosql/sql/streaming/internal/state"
)

// NoBatch stands for the batch before the first.
const NoBatch = -1

// A Plan is what makes a batch the same when it is run again. Times are microseconds since 1970.
type Plan struct {
	Batch int64 `json:"batch"`
	// Time is the batch's current_timestamp().
	Time int64 `json:"time"`
	// Ends has the end of the batch in each source.
	Ends []connector.Offset `json:"ends"`
}

// A Commit is a batch that has finished.
type Commit struct {
	Plan
	// Stream is the ID of the [Identity].
	Stream string `json:"stream"`
	// Watermark is the one that the batch evicted by. Marks has how far each WATERMARK clause had got after it.
	Watermark int64   `json:"watermark"`
	Marks     []int64 `json:"marks"`
	// Written is the last batch that the sink has a record of, or [NoBatch].
	Written int64 `json:"written"`
	// Snapshot is the batch of the last snapshot, or [NoBatch].
	Snapshot int64 `json:"snapshot"`
}

// A Store is an open checkpoint. It is for one goroutine.
type Store struct {
	// Identity is nil until the checkpoint is created.
	Identity *Identity
	// Last is the last commit. Before any, it has the batch [NoBatch] and the offsets to start from.
	Last Commit
	// Pending is the plan of a batch that was begun and not committed, or nil.
	Pending *Plan

	// system is nil for a stream without a checkpoint.
	system fs.FileSystem
	folder string
	unlock func()
	// weight is that of the commits since the last snapshot.
	weight int64
}

const (
	metadataFile                         = "metadata"
	planFile, commitFile, snapshotFile   = ".plan", ".commit", ".snapshot"
	leastFileWeight, leastSnapshotWeight = 32 << 10, 1 << 20
)

func fileOf(batch int64, kind string) string {
	return fmt.Sprintf("%010d%s", batch, kind)
}

// parseName returns the batch and the kind of a numbered file, or "" for the kind.
func parseName(name string) (batch int64, kind string) {
	kind = path.Ext(name)
	batch, err := strconv.ParseInt(strings.TrimSuffix(name, kind), 10, 64)
	if err != nil || !slices.Contains([]string{planFile, commitFile, snapshotFile}, kind) {
		return NoBatch, ""
	}
	return batch, kind
}

// Open locks a checkpoint, which need not exist, and reads all but its state. With an empty location it returns
// a store that keeps nothing.
func Open(ctx context.Context, location string) (_ *Store, err error) {
	s := &Store{unlock: func() {}}
	if location == "" {
		return s, nil
	}
	if s.system, s.folder, err = fs.Resolve(location); err != nil {
		return nil, err
	}
	if locker, ok := s.system.(fs.Locker); ok {
		s.unlock, err = locker.Lock(s.folder)
	}
	if errors.Is(err, fs.ErrLocked) {
		return nil, sqlerr.New("CONCURRENT_QUERY", "the checkpoint %s is in use by a running stream", s.folder).WithHint("Stop that one first.")
	}
	if err != nil {
		return nil, failure(err)
	}
	if err := s.read(ctx); err != nil {
		s.unlock()
		return nil, failure(err)
	}
	return s, nil
}

// failure gives a class to an error of the file system.
func failure(err error) error {
	if err == nil || sqlerr.ClassOf(err) != "" || errors.Is(err, context.Canceled) {
		return err
	}
	return sqlerr.New("CANNOT_ACCESS_CHECKPOINT", "the checkpoint cannot be used: %w", err)
}

func (s *Store) read(ctx context.Context) error {
	entries, err := s.system.List(ctx, s.folder)
	if err = fs.IgnoreMissing(err); err != nil {
		return err
	}
	last := map[string]int64{planFile: NoBatch, commitFile: NoBatch, snapshotFile: NoBatch}
	ours, foreign := false, ""
	for _, entry := range entries {
		switch batch, kind := parseName(entry.Name); {
		case kind != "", entry.Name == metadataFile:
			ours, last[kind] = true, max(last[kind], batch)
		case !strings.HasPrefix(entry.Name, "."):
			foreign = entry.Name
		}
	}
	if !ours && foreign != "" {
		return sqlerr.New("STATE_STORE_CHECKPOINT_LOCATION_NOT_EMPTY", "%s is not a checkpoint, and holds %s", s.folder, foreign).
			WithHint("Name a new or an empty folder.")
	}
	if !ours {
		return nil
	}
	if _, err := s.decode(ctx, metadataFile, &s.Identity, nil); err != nil {
		return err
	}
	s.Last = s.Identity.start()
	if last[commitFile] != NoBatch {
		if _, err := s.readCommit(ctx, last[commitFile], commitFile, &s.Last, nil); err != nil {
			return err
		}
	}
	next := s.Last.Batch + 1
	if ahead := max(last[planFile], last[snapshotFile]); ahead > next {
		return s.damaged(fileOf(ahead-1, commitFile), errors.New("it is missing"))
	}
	if last[planFile] == next {
		var planned Commit
		s.Pending = &planned.Plan
		_, err = s.readCommit(ctx, next, planFile, &planned, nil)
	}
	return err
}

// readCommit reads a numbered file, and checks that it is in its place.
func (s *Store) readCommit(ctx context.Context, batch int64, kind string, c *Commit, tables []*state.Table) (int64, error) {
	size, err := s.decode(ctx, fileOf(batch, kind), c, tables)
	if err == nil && (c.Batch != batch || c.Stream != s.Identity.ID) {
		err = s.damaged(fileOf(batch, kind), errors.New("it belongs to another batch or another stream"))
	}
	return size, err
}

// Create records whose checkpoint a new one is.
func (s *Store) Create(ctx context.Context, identity *Identity) error {
	s.Identity = identity
	s.Last = identity.start()
	_, err := s.put(ctx, metadataFile, identity, nil)
	return err
}

// put writes a file whole or not at all, and returns its size.
func (s *Store) put(ctx context.Context, name string, header any, changed []*state.Table) (int64, error) {
	if s.system == nil {
		return 0, nil
	}
	var data bytes.Buffer
	if err := encode(&data, header, changed, false); err != nil {
		return 0, err
	}
	err := s.system.CreateIfAbsent(ctx, path.Join(s.folder, name), data.Bytes())
	if errors.Is(err, fs.ErrExist) {
		err = sqlerr.New("CONCURRENT_STREAM_LOG_UPDATE", "another stream has written %s of the checkpoint %s", name, s.folder)
	}
	return int64(data.Len()), failure(err)
}

// Restore fills empty tables with the state after the last commit.
func (s *Store) Restore(ctx context.Context, tables []*state.Table) (err error) {
	defer func() { err = failure(err) }()
	for batch := max(s.Last.Snapshot, 0); batch <= s.Last.Batch; batch++ {
		kind := commitFile
		if batch == s.Last.Snapshot {
			kind = snapshotFile
		}
		size, err := s.readCommit(ctx, batch, kind, new(Commit), tables)
		if err = cmp.Or(err, settle(tables)); err != nil {
			return err
		}
		if kind == commitFile {
			s.weight += max(size, leastFileWeight)
		}
	}
	return nil
}

func settle(tables []*state.Table) error {
	for _, table := range tables {
		if err := table.Settle(); err != nil {
			return err
		}
	}
	return nil
}

// Begin writes the plan of the next batch.
func (s *Store) Begin(ctx context.Context, plan Plan) error {
	s.Pending = &plan
	_, err := s.put(ctx, fileOf(plan.Batch, planFile), Commit{Plan: plan, Stream: s.Identity.ID}, nil)
	return err
}

// Abandon forgets the pending plan, of which nothing may have been written.
func (s *Store) Abandon(ctx context.Context) error {
	name := fileOf(s.Pending.Batch, planFile)
	s.Pending = nil
	return failure(s.system.Remove(ctx, path.Join(s.folder, name)))
}

// Commit ends the pending batch: it saves the changes to the tables, and settles them.
func (s *Store) Commit(ctx context.Context, c Commit, tables []*state.Table) error {
	c.Plan, c.Stream, c.Snapshot = *s.Pending, s.Identity.ID, s.Last.Snapshot
	if s.system != nil {
		if err := s.save(ctx, &c, tables); err != nil {
			return failure(err)
		}
	}
	s.Last, s.Pending = c, nil
	return settle(tables)
}

func (s *Store) save(ctx context.Context, c *Commit, tables []*state.Table) error {
	var whole, changes int64
	for _, table := range tables {
		all, changed := table.Weights()
		whole, changes = whole+all, changes+changed
	}
	if s.weight+changes >= max(whole, leastSnapshotWeight) {
		c.Snapshot = c.Batch
		if err := s.snapshot(ctx, c, tables); err != nil {
			return err
		}
		tables = nil
	}
	size, err := s.put(ctx, fileOf(c.Batch, commitFile), c, tables)
	if err != nil {
		return err
	}
	s.weight += max(size, leastFileWeight)
	if c.Snapshot == c.Batch {
		s.weight = 0
		return s.sweep(ctx, c.Batch)
	}
	return s.system.Remove(ctx, path.Join(s.folder, fileOf(c.Batch, planFile)))
}

func (s *Store) snapshot(ctx context.Context, c *Commit, tables []*state.Table) error {
	file, err := s.system.Create(ctx, path.Join(s.folder, fileOf(c.Batch, snapshotFile)))
	if err != nil {
		return err
	}
	buffered := bufio.NewWriterSize(file, 1<<16)
	return cmp.Or(encode(buffered, c, tables, true), buffered.Flush(), file.Close(), s.system.SyncFolder(ctx, s.folder))
}

// sweep removes the files that the snapshot of a batch has made useless, and those that a crash left half-written.
func (s *Store) sweep(ctx context.Context, snapshot int64) error {
	entries, err := s.system.List(ctx, s.folder)
	for _, entry := range entries {
		batch, kind := parseName(entry.Name)
		halfWritten := strings.HasPrefix(entry.Name, ".") && strings.HasSuffix(entry.Name, ".tmp")
		if halfWritten || kind == planFile || kind != "" && batch < snapshot {
			err = cmp.Or(err, s.system.Remove(ctx, path.Join(s.folder, entry.Name)))
		}
	}
	return err
}

// Close unlocks the checkpoint. It leaves no folder for one that was never created.
func (s *Store) Close(ctx context.Context) {
	if s.system != nil && s.Identity == nil {
		_ = s.system.Remove(context.WithoutCancel(ctx), s.folder) // an empty folder that stays does no harm
	}
	s.unlock()
}
