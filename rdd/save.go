package rdd

import (
	"bufio"
	"context"
	"errors"
	"fmt"

	"github.com/gosql/gosql/internal/commit"
	"github.com/gosql/gosql/internal/fs"
	"github.com/gosql/gosql/internal/sqlerr"
)

// SaveAsTextFile writes each element on a line, as [fmt.Println] does, into one part-* file for each
// partition. The folder must hold no data yet. The files appear together when all are complete, and
// their names sort in the order of the partitions.
func (r *RDD[T]) SaveAsTextFile(ctx context.Context, location string) error {
	if r.node.err != nil {
		return r.node.err
	}
	system, name, err := fs.Resolve(location)
	if err != nil {
		return err
	}
	folder := commit.Folder{System: system, Path: name}
	if err := requireNoData(ctx, folder); err != nil {
		return err
	}
	write, err := folder.Begin(ctx)
	if err != nil {
		return err
	}
	defer write.Close(ctx)
	parts, err := runAction[T, commit.Part](ctx, r, inExecutors, textWriter[T]{write})
	if err != nil {
		return err
	}
	// Replacing the nothing that was seen fails if another writer has committed meanwhile.
	return write.Commit(ctx, parts, &commit.Replacement{})
}

type textWriter[T any] struct {
	write *commit.Write
}

func (w textWriter[T]) of(t *Task, in Input[T]) (part commit.Part, err error) {
	file, part, err := w.write.Create(t.ctx, "", ".txt")
	if err != nil {
		return part, err
	}
	defer func() { err = errors.Join(err, file.Close()) }()
	out := bufio.NewWriterSize(file, textBufferSize)
	err = in(func(item T) error {
		_, err := fmt.Fprintln(out, item)
		return err
	})
	if err != nil {
		return part, err
	}
	return part, out.Flush()
}

func requireNoData(ctx context.Context, folder commit.Folder) error {
	entry, err := folder.System.Stat(ctx, folder.Path)
	if err != nil {
		return fs.IgnoreMissing(err)
	}
	if entry.Folder {
		if files, err := folder.Snapshot(ctx); err != nil || len(files) == 0 {
			return err
		}
	}
	return sqlerr.New("PATH_ALREADY_EXISTS", "%s already holds data", folder.Path).WithHint("Remove it, or save to another folder.")
}
