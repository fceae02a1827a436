package files

import (
	"cmp"
	"context"
	"io"
	"path"
	"path/filepath"

	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/internal/commit"
	"github.com/gosql/gosql/internal/fs"
	"github.com/gosql/gosql/internal/memory"
	"github.com/gosql/gosql/internal/sqlerr"
	"github.com/gosql/gosql/sources"
)

// WriteFile writes rows to one file, which takes the place of any old one only when it is whole.
// The batches are flat, and never change.
func WriteFile(ctx context.Context, format sources.FileFormat, location string, schema types.Schema, options *sources.Options, budget *memory.Budget, in Input) error {
	writing, err := format.Writing(schema, options)
	if err = cmp.Or(err, options.Check()); err != nil {
		return err
	}
	system, name, err := fs.Resolve(location)
	if err != nil {
		return err
	}
	switch entry, err := system.Stat(ctx, name); {
	case fs.IgnoreMissing(err) != nil:
		return writeFailure(err)
	case entry.Folder:
		return sqlerr.New("PATH_ALREADY_EXISTS", "%s is a folder, and this writes one file", location)
	}
	if _, local := system.(fs.Local); local {
		if target, err := filepath.EvalSymlinks(name); err == nil {
			name = fs.Slashed(target)
		}
	}
	hidden := path.Join(path.Dir(name), ".gosql-"+commit.NewID()+".tmp")
	file, err := system.Create(ctx, hidden)
	if err != nil {
		return writeFailure(err)
	}
	err = encode(file, writing, options.Threads, budget, in)
	if err = cmp.Or(err, writeFailure(file.Close())); err == nil {
		err = writeFailure(system.Rename(ctx, hidden, name))
	}
	if err != nil {
		_ = system.Remove(context.WithoutCancel(ctx), hidden) // a leftover is hidden and harmless
		return err
	}
	return writeFailure(system.SyncFolder(ctx, path.Dir(name)))
}

func encode(file io.Writer, writing sources.Writing, threads int, budget *memory.Budget, in Input) error {
	threads = int(min(int64(threads), budget.Limit()/shareOfBudget/sources.ThreadMemory))
	reservation := budget.Reserve("the writer of a file")
	defer reservation.Release()
	if parallel := writing.NewParallelWriter; parallel != nil && threads > 1 && reservation.TrySpare(int64(threads)*sources.ThreadMemory) {
		writing.NewWriter = func(out io.Writer) (sources.Writer, error) { return parallel(out, threads) }
	}
	writer, err := newMeteredWriter(writing, file, budget, 1)
	defer writer.release()
	if err != nil {
		return writeFailure(err)
	}
	if err := in(func(batch *columnar.Batch) error { return writeFailure(writer.Write(batch)) }); err != nil {
		return err
	}
	return writeFailure(writer.Close())
}
