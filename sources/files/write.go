package files

import (
	"context"
	"path"
	"slices"
	"strings"

	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/internal/commit"
	"github.com/gosql/gosql/internal/fs"
	"github.com/gosql/gosql/internal/memory"
	"github.com/gosql/gosql/internal/sqlerr"
	"github.com/gosql/gosql/sources"
)

// A Mode says what a write does about the files that are there.
type Mode uint8

// The modes.
const (
	ErrorIfExists Mode = iota
	Ignore             // writes nothing if there are any
	Append
	Overwrite
	OverwritePartitions // replaces only the partitions that it writes
)

// A Target says where and how to write rows.
type Target struct {
	Format  sources.FileFormat
	Path    string
	Options *sources.Options
	// Schema is that of the rows, partition columns included.
	Schema      types.Schema
	PartitionBy []string
	Mode        Mode
	// Static, by the names of partition columns, narrows the files that Mode concerns to those partitions.
	Static map[string]columnar.Value
	// Only, if not nil, narrows them to these folders, as [Target.Partition] spells them.
	Only map[string]bool
	// Seen is a [Snapshot] from before the rows' own sources were listed. Append needs none.
	Seen commit.Snapshot `travel:"no"`
	// Stored marks a catalog's table, which has options for reading too, and needs no file to keep its schema.
	Stored bool
	// Owned marks a folder that a catalog chose, and that goes with its table.
	Owned bool
	// MaxRows is the most rows in a file, or 0 for any number. The option maxRecordsPerFile takes its place.
	MaxRows int
	Memory  *memory.Budget
}

// Snapshot lists the data files of a folder, which need not exist.
func Snapshot(ctx context.Context, location string) (commit.Snapshot, error) {
	folder, err := writableFolder(ctx, location)
	if err != nil {
		return nil, writeFailure(err)
	}
	snapshot, err := folder.Snapshot(ctx)
	return snapshot, writeFailure(err)
}

func writeFailure(err error) error {
	return classify(err, "TASK_WRITE_FAILED")
}

func writableFolder(ctx context.Context, location string) (commit.Folder, error) {
	system, name, err := fs.Resolve(location)
	if err != nil {
		return commit.Folder{}, err
	}
	switch entry, err := system.Stat(ctx, name); {
	case err == nil && !entry.Folder:
		return commit.Folder{}, sqlerr.New("PATH_ALREADY_EXISTS", "%s is a file, and this writes a folder", location).
			WithHint("COPY (query) TO 'path' writes one file.")
	case err != nil && strings.ContainsAny(name, "*?"):
		return commit.Folder{}, sqlerr.New(sqlerr.Unsupported, "%s is a pattern, which cannot be written to", location)
	}
	return commit.Folder{System: system, Path: name}, nil
}

// A Write is rows on their way into a folder. Nothing shows until it is committed.
type Write struct {
	Target
	staging *commit.Write
	writing sources.Writing
	// stored and keys are the positions of the columns that go in the files, and in the folders' names.
	stored, keys []int
}

// Begin starts a write, which the caller closes. It returns nil if the mode says to write nothing.
func Begin(ctx context.Context, target Target) (w *Write, err error) {
	defer func() { err = writeFailure(err) }()
	w = &Write{Target: target}
	if err := w.prepare(ctx); err != nil {
		return nil, err
	}
	folder, err := writableFolder(ctx, w.Path)
	if err != nil {
		return nil, err
	}
	occupied := slices.ContainsFunc(w.Seen, func(f commit.File) bool { return w.concerns(f.Name) })
	switch {
	case occupied && w.Mode == Ignore:
		return nil, nil
	case occupied && w.Mode == ErrorIfExists:
		err = sqlerr.New("PATH_ALREADY_EXISTS", "%s holds data already", w.Path)
	case w.Mode == Overwrite:
		_, err = w.replacement(nil).Names(w.Seen)
	case !w.Stored:
		err = w.checkLayout(ctx, folder)
	}
	if err != nil {
		return nil, err
	}
	if w.staging, err = folder.Begin(ctx); err != nil {
		return nil, err
	}
	return w, nil
}

// Check reports whether rows could be written to the target, without touching it.
func (t Target) Check(ctx context.Context) error {
	return (&Write{Target: t}).prepare(ctx)
}

// prepare checks the columns and the options.
func (w *Write) prepare(ctx context.Context) (err error) {
	for _, name := range w.PartitionBy {
		at := indexOf(w.Schema, name)
		if at < 0 {
			return sqlerr.New("PARTITION_COLUMN_NOT_FOUND_IN_SCHEMA", "there is no column %s to partition by", name)
		}
		if slices.Contains(w.keys, at) {
			return sqlerr.New("COLUMN_ALREADY_EXISTS", "%s is a partition column twice", name)
		}
		if t := w.Schema[at].Type; t.Kind == types.KindNull || t.Kind > types.KindTimestampNTZ {
			return sqlerr.New("INVALID_PARTITION_COLUMN_DATA_TYPE", "%s is %s, which cannot name a folder", name, t.SQL())
		}
		w.keys = append(w.keys, at)
	}
	var stored types.Schema
	for i, column := range w.Schema {
		if !slices.Contains(w.keys, i) {
			w.stored, stored = append(w.stored, i), append(stored, column)
		}
	}
	if len(stored) == 0 {
		return sqlerr.New("ALL_PARTITION_COLUMNS_NOT_ALLOWED", "at least one column must be left for the files to hold")
	}
	w.MaxRows = int(w.Options.Int("maxRecordsPerFile", int64(w.MaxRows)))
	if w.MaxRows < 0 {
		w.Options.Reject("maxRecordsPerFile", "0 or more")
	}
	if w.writing, err = w.Format.Writing(stored, w.Options); err != nil {
		return err
	}
	return checkOptions(w.Options, func() {
		_, _ = Open(ctx, Source{Format: w.Format, Options: w.Options, Schema: stored}, nil)
	}, w.Stored)
}

// checkLayout refuses to add files that would leave the folder with two sets of partition columns.
func (w *Write) checkLayout(ctx context.Context, folder commit.Folder) error {
	existing, err := folder.Snapshot(ctx)
	for _, file := range existing {
		if names, _ := splitPartition(path.Dir(file.Name)); !slices.EqualFunc(names, w.PartitionBy, strings.EqualFold) {
			return sqlerr.New("CONFLICTING_PARTITION_COLUMN_NAMES", "%s is partitioned by (%s), and this write by (%s)",
				file.Path, strings.Join(names, ", "), strings.Join(w.PartitionBy, ", "))
		}
	}
	return err
}

// Partition returns the folder that this target would write the partition of a file to. Other
// engines may have spelled the same values otherwise.
func (t *Target) Partition(file string) string {
	names, written := splitPartition(path.Dir(file))
	segments := make([]string, len(names))
	for i, name := range names {
		at := indexOf(t.Schema, name)
		if at < 0 {
			return path.Dir(file)
		}
		value, ok := parsePartitionValue(written[i], t.Schema[at].Type, t.Options.Zone)
		segment, err := PartitionSegment(t.Schema[at].Name, value)
		if !ok || err != nil {
			return path.Dir(file)
		}
		segments[i] = segment
	}
	return path.Join(segments...)
}

// InPartitions reports whether the folder of a partition, as [Target.Partition] gives it, has all the values.
func InPartitions(partition string, values map[string]columnar.Value) bool {
	segments := strings.Split(partition, "/")
	for name, value := range values {
		if segment, err := PartitionSegment(name, value); err != nil || !slices.Contains(segments, segment) {
			return false
		}
	}
	return true
}

func (t *Target) concerns(file string) bool {
	if t.Only != nil && !t.Only[t.Partition(file)] {
		return false
	}
	return len(t.Static) == 0 || InPartitions(t.Partition(file), t.Static)
}

func (w *Write) replacement(parts []commit.Part) *commit.Replacement {
	switch {
	case w.Mode == Append:
		return nil
	case w.Mode == OverwritePartitions && len(w.Static) < len(w.keys):
		written := map[string]bool{}
		for _, part := range parts {
			written[part.Partition] = true
		}
		return &commit.Replacement{Seen: w.Seen, Covers: func(file string) bool { return written[w.Partition(file)] }}
	}
	return &commit.Replacement{Seen: w.Seen, Covers: w.concerns}
}

// Commit publishes the files that the tasks returned, given in row order.
func (w *Write) Commit(ctx context.Context, parts []commit.Part) error {
	if len(parts) == 0 && !w.Stored && len(w.keys) == 0 {
		// A file without rows keeps the schema.
		empty := &series{write: w}
		if err := empty.end(empty.open(ctx)); err != nil {
			return writeFailure(err)
		}
		parts = empty.parts
	}
	if len(parts) == 0 && w.Mode == Append {
		return nil
	}
	return writeFailure(w.staging.Commit(ctx, parts, w.replacement(parts)))
}

// Close removes whatever was not committed.
func (w *Write) Close(ctx context.Context) {
	w.staging.Close(ctx)
}
