package files

import (
	"cmp"
	"context"
	"encoding/binary"
	"path"
	"slices"
	"time"

	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/text"
	"github.com/gosql/gosql/internal/commit"
	"github.com/gosql/gosql/internal/memory"
)

const (
	// bufferBytes is how much a task gathers before it writes its largest partitions.
	bufferBytes = 128 << 20
	// A task keeps a file open for up to maxDirect partitions, if the budget has directBytes to spare for each.
	maxDirect, directBytes = 32, 32 << 20
)

// A router sorts the rows of a task by partition. The first partitions to fill a batch get an open file each.
// The rows of the others are gathered, so that a task has few files open however many partitions it meets.
type router struct {
	write       *Write
	appenders   []text.Appender
	byKey       map[string]*bucket
	buckets     []*bucket
	bytes       int64
	reservation *memory.Reservation
	parts       []commit.Part
	// direct counts the buckets that have an open file, up to mostDirect.
	direct, mostDirect int

	key     []byte
	touched []*bucket
}

type bucket struct {
	key, partition string
	// picked has the bucket's rows of the batch at hand.
	picked []int32
	chunks []*columnar.Batch
	bytes  int64
	// direct, if set, takes each chunk as soon as it is full.
	direct *series
}

func newRouter(w *Write) *router {
	r := &router{write: w, byKey: map[string]*bucket{}, reservation: w.Memory.Reserve("partitioned write")}
	for _, key := range w.keys {
		r.appenders = append(r.appenders, text.NewAppender(w.Schema[key].Type, text.Cast, time.UTC))
	}
	// Half of the writers' share is left for the file of a bucket that is flushed.
	r.mostDirect = int(min(maxDirect, w.Memory.Limit()/shareOfBudget/int64(2*max(w.Options.Threads, 1))/directBytes))
	return r
}

func (r *router) add(ctx context.Context, batch *columnar.Batch) error {
	var current *bucket
	r.touched = r.touched[:0]
	for row := range batch.Rows {
		r.encodeKey(batch, row)
		if current == nil || current.key != string(r.key) {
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
		if err := r.passOn(ctx, b); err != nil {
			return err
		}
	}
	if r.bytes > bufferBytes || !r.reservation.TryResize(r.bytes) {
		return r.flush(ctx, r.reservation.Size()/2)
	}
	return nil
}

// passOn writes the only chunk of a bucket once it is full, if the bucket has an open file or can get one.
func (r *router) passOn(ctx context.Context, b *bucket) error {
	if len(b.chunks) > 1 || b.chunks[0].Rows < columnar.BatchSize || b.direct == nil && r.direct == r.mostDirect {
		return nil
	}
	if b.direct == nil {
		b.direct = &series{write: r.write, partition: b.partition, siblings: 2 * r.mostDirect}
		r.direct++
	}
	defer b.chunks[0].Clear()
	return b.direct.add(ctx, b.chunks[0])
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
	r.byKey[b.key] = b
	r.buckets = append(r.buckets, b)
	return b, nil
}

// flush writes the largest buckets until fewer than keep bytes are left, or nothing is.
func (r *router) flush(ctx context.Context, keep int64) error {
	slices.SortStableFunc(r.buckets, func(a, b *bucket) int { return cmp.Compare(b.bytes, a.bytes) })
	for _, b := range r.buckets {
		if r.bytes < keep {
			break
		}
		files := cmp.Or(b.direct, &series{write: r.write, partition: b.partition})
		if b.direct != nil {
			b.direct = nil
			r.direct--
		}
		err := ctx.Err()
		for i := 0; i < len(b.chunks) && err == nil; i++ {
			r.reservation.TryResize(max(r.reservation.Size()-b.chunks[i].Size(), 0)) // the writer may need it
			err = files.add(ctx, b.chunks[i])
			b.chunks[i] = nil
		}
		if err := files.end(err); err != nil {
			return err
		}
		r.parts = append(r.parts, files.parts...)
		r.bytes -= b.bytes
		b.chunks, b.bytes = nil, 0
	}
	return r.reservation.Resize(r.bytes)
}

// end writes what is left, unless there has been a failure, and closes every file.
func (r *router) end(ctx context.Context, failure error) error {
	defer r.reservation.Release()
	if failure == nil {
		failure = r.flush(ctx, 0)
	}
	for _, b := range r.buckets {
		if b.direct != nil {
			failure = b.direct.end(failure)
		}
	}
	return failure
}
