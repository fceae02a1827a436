package files

import (
	"cmp"
	"context"
	"encoding/binary"
	"io"
	"path"
	"slices"
	"time"

	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/text"
	"github.com/gosql/gosql/internal/commit"
	"github.com/gosql/gosql/internal/memory"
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
	r := &router{write: w, byKey: map[string]*bucket{}, reservation: w.Memory.Reserve("partitioned write")}
	defer r.reservation.Release()
	for _, key := range w.keys {
		r.appenders = append(r.appenders, text.NewAppender(w.Schema[key].Type, text.Cast, time.UTC))
	}
	if err := in(func(batch *columnar.Batch) error { return r.add(ctx, batch) }); err != nil {
		return nil, err
	}
	if err := r.flush(ctx, 0); err != nil {
		return nil, err
	}
	return r.parts, nil
}

// A series writes rows of one partition, to as many files as the limit on their rows calls for.
type series struct {
	write     *Write
	partition string
	parts     []commit.Part

	file   io.WriteCloser
	writer *meteredWriter
	rows   int
}

func (s *series) open(ctx context.Context) error {
	file, part, err := s.write.staging.Create(ctx, s.partition, s.write.writing.Extension)
	if err != nil {
		return err
	}
	s.file, s.rows, s.parts = file, 0, append(s.parts, part)
	s.writer, err = newMeteredWriter(s.write.writing, file, s.write.Memory, s.write.Options.Threads)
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

// bufferBytes is how much a task gathers before it writes its largest partitions.
const bufferBytes = 128 << 20

// A router gathers rows by partition, so that a task has one file open however many partitions it meets.
type router struct {
	write       *Write
	appenders   []text.Appender
	byKey       map[string]*bucket
	buckets     []*bucket
	bytes       int64
	reservation *memory.Reservation
	parts       []commit.Part

	key     []byte
	touched []*bucket
}

type bucket struct {
	key, partition string
	// picked has the bucket's rows of the batch at hand.
	picked []int32
	chunks []*columnar.Batch
	bytes  int64
}

func (r *router) add(ctx context.Context, batch *columnar.Batch) error {
	var current *bucket
	r.touched = r.touched[:0]
	for row := range batch.Rows {
		if r.encodeKey(batch, row); current == nil || current.key != string(r.key) {
			var err error
			if current, err = r.bucket(batch, row); err != nil {
				return err
			}
			if len(current.picked) == 0 {
				r.touched = append(r.touched, current)
			}
		}
		current.picked = append(current.picked, int32(row))
	}
	stored := &columnar.Batch{Rows: batch.Rows}
	for _, column := range r.write.stored {
		stored.Columns = append(stored.Columns, batch.Columns[column])
	}
	for _, b := range r.touched {
		r.bytes += b.take(stored)
	}
	if r.bytes > bufferBytes || !r.reservation.TryResize(r.bytes) {
		return r.flush(ctx, r.reservation.Size()/2)
	}
	return nil
}

// take copies the picked rows, and returns by how many bytes the bucket grew.
func (b *bucket) take(stored *columnar.Batch) int64 {
	var before int64
	if n := len(b.chunks); n == 0 || b.chunks[n-1].Rows >= columnar.BatchSize {
		b.chunks = append(b.chunks, stored.EmptyLike())
	} else {
		before = b.chunks[n-1].Size()
	}
	last := b.chunks[len(b.chunks)-1]
	last.AppendRows(stored, b.picked)
	growth := last.Size() - before
	b.picked, b.bytes = b.picked[:0], b.bytes+growth
	return growth
}

// encodeKey follows each value with its length, and marks NULL, so that different rows have different keys.
func (r *router) encodeKey(batch *columnar.Batch, row int) {
	r.key = r.key[:0]
	for i, column := range r.write.keys {
		length := -1
		if v, start := batch.Columns[column], len(r.key); !v.IsNull(row) {
			r.key = r.appenders[i](r.key, v, row)
			length = len(r.key) - start
		}
		r.key = binary.LittleEndian.AppendUint32(r.key, uint32(length))
	}
}

func (r *router) bucket(batch *columnar.Batch, row int) (*bucket, error) {
	if b := r.byKey[string(r.key)]; b != nil {
		return b, nil
	}
	b := &bucket{key: string(r.key)}
	for _, column := range r.write.keys {
		segment, err := PartitionSegment(r.write.Schema[column].Name, batch.Columns[column].Value(row))
		if err != nil {
			return nil, err
		}
		b.partition = path.Join(b.partition, segment)
	}
	r.byKey[b.key], r.buckets = b, append(r.buckets, b)
	return b, nil
}

// flush writes the largest buckets until fewer than keep bytes are left, or nothing is.
func (r *router) flush(ctx context.Context, keep int64) error {
	slices.SortStableFunc(r.buckets, func(a, b *bucket) int { return cmp.Compare(b.bytes, a.bytes) })
	for _, b := range r.buckets {
		if r.bytes < keep {
			break
		}
		files := &series{write: r.write, partition: b.partition}
		err := ctx.Err()
		for i := 0; i < len(b.chunks) && err == nil; i++ {
			r.reservation.TryResize(max(r.reservation.Size()-b.chunks[i].Size(), 0)) // the writer may need it
			err = files.add(ctx, b.chunks[i])
			b.chunks[i] = nil
		}
		if err := files.end(err); err != nil {
			return err
		}
		r.parts, r.bytes = append(r.parts, files.parts...), r.bytes-b.bytes
		b.chunks, b.bytes = nil, 0
	}
	return r.reservation.Resize(r.bytes)
}
