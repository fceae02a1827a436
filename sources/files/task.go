package files

import (
	"cmp"
	"context"
	"io"

	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/internal/commit"
)

// Input pushes batches to emit, in order.
type Input = func(emit func(*columnar.Batch) error) error

// Task writes some rows to hidden files, and returns them. Tasks may run at once, and be retried.
func (w *Write) Task(ctx context.Context, in Input) ([]commit.Part, error) {
	if len(w.keys) == 0 {
		files := &series{write: w}
		err := files.end(in(func(batch *columnar.Batch) error { return files.add(ctx, batch) }))
		return files.parts, err
	}
	r := newRouter(w)
	err := r.end(ctx, in(func(batch *columnar.Batch) error { return r.add(ctx, batch) }))
	return r.parts, err
}

// A series writes rows of one partition, to as many files as the limit on their rows calls for.
type series struct {
	write     *Write
	partition string
	parts     []commit.Part
	// siblings is how many series a task may have open with this one, if more than one.
	siblings int

	file   io.WriteCloser
	writer *meteredWriter
	rows   int
}

func (s *series) open(ctx context.Context) error {
	file, part, err := s.write.staging.Create(ctx, s.partition, s.write.writing.Extension)
	if err != nil {
		return err
	}
	s.file = file
	s.rows = 0
	s.parts = append(s.parts, part)
	s.writer, err = newMeteredWriter(s.write.writing, file, s.write.Memory, s.write.Options.Threads*max(s.siblings, 1))
	return err
}

func (s *series) add(ctx context.Context, batch *columnar.Batch) error {
	for from := 0; from < batch.Rows; {
		if s.file == nil {
			if err := s.open(ctx); err != nil {
				return writeFailure(err)
			}
		}
		piece := batch
		if limit := s.write.MaxRows; limit > 0 {
			piece = new(columnar.Batch)
			piece.Slice(batch, from, min(batch.Rows, from+limit-s.rows))
		}
		from, s.rows = from+piece.Rows, s.rows+piece.Rows
		err := writeFailure(s.writer.Write(piece))
		if err == nil && s.rows == s.write.MaxRows {
			err = s.end(nil)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// end closes the open file, if any. It returns failure, unless that is nil.
func (s *series) end(failure error) error {
	if s.file == nil {
		return failure
	}
	if failure == nil {
		failure = writeFailure(s.writer.Close())
	}
	failure = cmp.Or(failure, writeFailure(s.file.Close()))
	s.writer.release()
	s.file = nil
	return failure
}
