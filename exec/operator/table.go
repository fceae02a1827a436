package operator

import (
	"sync/atomic"

	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/exec/spill"
	"github.com/gosql/gosql/rdd"
)

// A chunk has up to ChunkRows rows, or about ChunkBytes bytes. A column of one then fits a core's cache.
const (
	ChunkRows  = 1 << 16
	ChunkBytes = 4 << 20
)

// Chunked copies the batches of in to flat chunks, and gives each to keep.
func Chunked(in Input, keep func(*columnar.Batch) error) error {
	var open *columnar.Batch
	err := in(func(b *columnar.Batch) error {
		if open == nil {
			open = b.EmptyLike()
		}
		if full := open; full.Rows > 0 && full.Rows+b.Rows > ChunkRows || full.Used() >= ChunkBytes {
			open = b.EmptyLike()
			open.ReserveLike(full, min(full.Rows+b.Rows, ChunkRows))
			if err := keep(full); err != nil {
				return err
			}
		}
		open.AppendBatch(b)
		return nil
	})
	if err != nil || open == nil {
		return err
	}
	return keep(open)
}

// A Table is rows that have been kept, in order, in memory or on disk. It lasts until its query ends.
type Table struct {
	Rows int
	// Bytes is the memory that the rows need.
	Bytes int64
	parts []*part
	// source computes the parts again, one a partition. It is nil unless the table was collected.
	source *Rows
	// stored is set instead on a cluster.
	stored *stored
}

// A part is the rows of one partition.
type part struct {
	pile    *spill.Pile
	chunks  []*spill.Chunk
	drained atomic.Bool
}

func (t *Table) chunks() (chunks []*spill.Chunk) {
	for _, p := range t.parts {
		chunks = append(chunks, p.chunks...)
	}
	return chunks
}

// NewPile returns a pile that is released when the query ends, if not before.
func (q *Query) NewPile() *spill.Pile {
	pile := spill.NewPile(spill.Options{Memory: q.Memory, Dir: q.ScratchDir, Force: q.ForceSpill})
	q.OnClose(pile.Release)
	return pile
}

// Keep returns the rows of one partition as a table.
func (q *Query) Keep(in Input) (*Table, error) {
	p := &part{pile: q.NewPile()}
	t := &Table{parts: []*part{p}}
	err := Chunked(in, func(rows *columnar.Batch) error {
		var starts []int32
		for start := 0; start < rows.Rows; start += columnar.BatchSize {
			starts = append(starts, int32(start))
		}
		chunk, err := p.pile.Add(rows, append(starts, int32(rows.Rows)))
		p.chunks = append(p.chunks, chunk)
		t.Rows += rows.Rows
		t.Bytes += chunk.Bytes
		return err
	})
	if err != nil {
		t.Release()
	}
	return t, err
}

// Collect runs input as a job, and returns its rows as a table.
func (q *Query) Collect(input *Rows) (*Table, error) {
	defer input.FreeShuffles()
	if q.Cluster.Distributed() {
		return q.store(input)
	}
	tables, err := rdd.RunJob(q.Context, input, q.keepTask)
	if err != nil {
		return nil, err
	}
	all := &Table{source: input}
	for _, table := range tables {
		all.Append(table)
	}
	return all, nil
}

func (q *Query) keepTask(_ *rdd.Task, in Input) (*Table, error) {
	return q.Keep(in)
}

// Append adds the rows of other to t, which shares them with it.
func (t *Table) Append(other *Table) {
	t.Rows += other.Rows
	t.Bytes += other.Bytes
	t.parts = append(t.parts, other.parts...)
	t.stored = t.stored.join(other.stored)
}

// Release frees the rows of t.
func (t *Table) Release() {
	for _, p := range t.parts {
		p.pile.Release()
	}
	t.stored.release()
}

// Stored reports whether executors hold the rows of t, so that a job reads them more cheaply than Each does.
func (t *Table) Stored() bool {
	return t.stored != nil
}

// Residence counts the chunks of t that this process has in memory and on disk, and the bytes of the former.
func (t *Table) Residence() (inMemory, onDisk int, bytes int64) {
	for _, chunk := range t.chunks() {
		if chunk.Resident() == nil {
			onDisk++
			continue
		}
		inMemory++
		bytes += chunk.Bytes
	}
	return inMemory, onDisk, bytes
}

// Each passes the rows of t to emit, flat, at most size at a time.
func (t *Table) Each(size int, emit Emit) error {
	if t.Stored() {
		return t.stored.each(size, emit)
	}
	var reader spill.Reader
	for _, chunk := range t.chunks() {
		if err := reader.All(chunk, size, emit); err != nil {
			return err
		}
	}
	return nil
}

// Replay returns the rows of t, in order.
func (q *Query) Replay(t *Table, name string) *Rows {
	return q.ReplayIn(t, name, q.Partitions)
}

// ReplayIn is like Replay, in at most the given number of partitions unless executors hold the rows.
func (q *Query) ReplayIn(t *Table, name string, partitions int) *Rows {
	if t.Stored() {
		return t.stored.replay(name)
	}
	chunks := t.chunks()
	partitions = max(1, min(len(chunks), partitions))
	return rdd.Local(q.Cluster, name, partitions, func(task *rdd.Task, partition int, emit Emit) error {
		share := chunks[partition*len(chunks)/partitions : (partition+1)*len(chunks)/partitions]
		return q.replay(task, share, emit, func(*spill.Chunk) {})
	})
}

// Drain is like Replay for a collected table that is read once, and frees each chunk when it has been.
// A partition that is needed again after all is computed again.
func (q *Query) Drain(t *Table, name string) *Rows {
	if t.Stored() {
		return t.stored.replay(name)
	}
	return rdd.Local(q.Cluster, name, len(t.parts), func(task *rdd.Task, partition int, emit Emit) error {
		p := t.parts[partition]
		if p.drained.Swap(true) {
			again, err := rdd.RunPartitions(task.Context(), t.source, []int{partition}, q.keepTask)
			if err != nil {
				return err
			}
			p = again[0].parts[0]
		}
		defer p.pile.Release()
		return q.replay(task, p.chunks, emit, p.pile.Drop)
	})
}

// Empty returns no rows.
func (q *Query) Empty(name string) *Rows {
	return q.Replay(&Table{}, name)
}

func (q *Query) replay(task *rdd.Task, chunks []*spill.Chunk, emit Emit, done func(*spill.Chunk)) error {
	var reader spill.Reader
	for _, chunk := range chunks {
		if err := task.Err(); err != nil {
			return err
		}
		if err := reader.All(chunk, q.BatchSize, emit); err != nil {
			return err
		}
		done(chunk)
	}
	return nil
}
