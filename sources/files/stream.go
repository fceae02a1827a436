package files

import (
	"context"
	"slices"

	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/internal/commit"
)

// List returns the files of a source, without opening them.
func List(ctx context.Context, source Source) ([]commit.File, error) {
	files, err := source.list(ctx)
	return files, classify(err, "FAILED_READ_FILE.NO_HINT")
}

// OpenSeries checks a target, and returns the series of commits that has the given name in its folder.
func OpenSeries(ctx context.Context, target Target, name string) (series *commit.Series, err error) {
	defer func() { err = writeFailure(err) }()
	w := &Write{Target: target}
	if err := w.prepare(ctx); err != nil {
		return nil, err
	}
	folder, err := writableFolder(ctx, w.Path)
	if err == nil && !w.Stored {
		err = w.checkLayout(ctx, folder)
	}
	if err != nil {
		return nil, err
	}
	return folder.Series(ctx, name)
}

// BeginBatch is like [Begin] for one batch of a series. Its time does not depend on what the folder holds.
func BeginBatch(ctx context.Context, target Target, series *commit.Series) (w *Write, err error) {
	w = &Write{Target: target}
	if err = w.prepare(ctx); err == nil {
		w.staging, err = series.Begin(ctx)
	}
	return w, writeFailure(err)
}

// CommitBatch is like [Write.Commit] for a write from [BeginBatch], whose mode is Append or Overwrite.
func (w *Write) CommitBatch(ctx context.Context, parts []commit.Part, series *commit.Series, batch int64) error {
	if len(parts) == 0 && w.Mode == Append {
		return nil
	}
	return writeFailure(series.Commit(ctx, w.staging, parts, batch, w.Mode == Overwrite))
}

// WithPartitions returns the schema of s, and then any other columns that the folders of some files name.
func (s *Source) WithPartitions(files []commit.File) (types.Schema, error) {
	partitions, err := s.partitions(files)
	if err != nil {
		return nil, err
	}
	others := slices.DeleteFunc(partitions.columns, func(column types.Field) bool { return indexOf(s.Schema, column.Name) >= 0 })
	return slices.Concat(s.Schema, others), nil
}
