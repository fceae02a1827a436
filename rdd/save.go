package rdd

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/gosql/gosql/internal/commit"
	"github.com/gosql/gosql/internal/fs"
	"github.com/gosql/gosql/internal/sqlerr"
)

// SaveAsTextFile writes each element on a line, as [fmt.Println] does, into one part-* file for each
// partition. The folder must hold no data yet. The files appear together when all are complete, and
// their names sort in the order of the partitions.
func (r *RDD[T]) SaveAsTextFile(ctx context.Context, location string) error {
	return saveText(ctx, r.node, location, func(write *commit.Write) ([]any, error) {
		return r.runAction(ctx, inExecutors, textWriter[T]{write})
	})
}

func saveText(ctx context.Context, n *node, location string, writeParts func(*commit.Write) ([]any, error)) error {
	if n.err != nil {
		return n.err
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
	parts, err := unbox[commit.Part](writeParts(write))
	if err != nil {
		return err
	}
	// Replacing the nothing that was seen fails if another writer has committed meanwhile.
	return write.Commit(ctx, parts, &commit.Replacement{})
}

type textWriter[T any] struct {
	write *commit.Write
}

func (w textWriter[T]) Of(t *Task, in Input[T]) (any, error) {
	return writeText(t, w.write, func(out io.Writer) error {
		return in(func(item T) error {
			_, err := fmt.Fprintln(out, item)
			return err
		})
	})
}

func writeText(t *Task, write *commit.Write, fill func(io.Writer) error) (part commit.Part, err error) {
	file, part, err := write.Create(t.ctx, "", ".txt")
	if err != nil {
		return part, err
	}
	defer func() { err = errors.Join(err, file.Close()) }()
	out := bufio.NewWriterSize(file, textBufferSize)
	if err := fill(out); err != nil {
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
