package operator

import (
	"slices"

	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/rdd"
)

// stored is the rows of a table on a cluster. They are persisted partitions of chunks, which stay with
// the executors that computed them, and are computed again if those are lost.
type stored struct {
	q      *Query
	chunks []*Rows
}

type tableSize struct {
	rows  int
	bytes int64
}

func (q *Query) store(input *Rows) (*Table, error) {
	chunks := rdd.Pipe(input, "Store", func(_ *rdd.Task, in Input, emit Emit) error { return Chunked(in, emit) }).Persist(rdd.MemoryAndDisk)
	q.OnClose(chunks.Unpersist)
	q.OnClose(chunks.FreeShuffles)
	sizes, err := rdd.RunJob(q.Context, chunks, func(_ *rdd.Task, in Input) (size tableSize, err error) {
		err = in(func(chunk *columnar.Batch) error {
			size.rows += chunk.Rows
			size.bytes += int64(chunk.Used())
			return nil
		})
		return size, err
	})
	t := &Table{stored: &stored{q, []*Rows{chunks}}}
	for _, size := range sizes {
		t.Rows += size.rows
		t.Bytes += size.bytes
	}
	return t, err
}

// join returns the rows of s and then those of other. Either may be nil.
func (s *stored) join(other *stored) *stored {
	switch {
	case s == nil:
		return other
	case other == nil:
		return s
	}
	return &stored{s.q, slices.Concat(s.chunks, other.chunks)}
}

func (s *stored) release() {
	if s == nil {
		return
	}
	for _, chunks := range s.chunks {
		chunks.Unpersist()
	}
}

func (s *stored) all() *Rows {
	if len(s.chunks) == 1 {
		return s.chunks[0]
	}
	return rdd.Union(s.chunks...)
}

// each brings the rows to the driver.
func (s *stored) each(size int, emit Emit) error {
	forward := func(_ *rdd.Task, in Input, send Emit) error { return in(send) }
	return rdd.Stream(s.q.Context, s.all(), forward, func(chunk *columnar.Batch) error { return chunk.Split(size, emit) })
}

func (s *stored) replay(name string) *Rows {
	return rdd.Build(replayed{s.all(), name, s.q.BatchSize})
}

type replayed struct {
	chunks    *Rows
	name      string
	batchSize int
}

func (r replayed) Build() *Rows {
	return rdd.Pipe(r.chunks, r.name, func(_ *rdd.Task, in Input, emit Emit) error {
		return in(func(chunk *columnar.Batch) error { return chunk.Split(r.batchSize, emit) })
	})
}
