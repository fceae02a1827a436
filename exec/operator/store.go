package operator

import (
	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/internal/memory"
	"github.com/gosql/gosql/rdd"
)

// chunkRows is where a store starts a new chunk, so that growing never copies much.
const chunkRows = 1 << 16

// A Store keeps copies of batches, in order, as a list of flat chunks.
type Store struct {
	Chunks []*columnar.Batch
	Rows   int

	reservation *memory.Reservation
	closedSize  int64
}

// NewStore returns an empty store whose memory counts against reservation.
func NewStore(reservation *memory.Reservation) *Store {
	return &Store{reservation: reservation}
}

// Add copies the rows of b.
func (s *Store) Add(b *columnar.Batch) error {
	if len(s.Chunks) == 0 {
		s.Chunks = append(s.Chunks, b.EmptyLike())
	}
	last := s.Chunks[len(s.Chunks)-1]
	if last.Rows > 0 && last.Rows+b.Rows > chunkRows {
		s.closedSize += last.Size()
		next := b.EmptyLike()
		next.ReserveLike(last, chunkRows)
		s.Chunks, last = append(s.Chunks, next), next
	}
	last.AppendBatch(b)
	s.Rows += b.Rows
	return s.reservation.Resize(s.closedSize + last.Size())
}

// Release drops the rows and gives their memory back.
func (s *Store) Release() {
	s.Chunks = nil
	s.reservation.Release()
}

// Collect runs input as a job, and returns a store for each of its partitions. They last until the query ends.
func (q *Query) Collect(input *Rows, owner string) ([]*Store, error) {
	defer input.FreeShuffles()
	return rdd.RunJob(q.Context, input, func(_ *rdd.Task, in Input) (*Store, error) {
		store := NewStore(q.Hold(owner))
		return store, in(store.Add)
	})
}

// Replay returns the rows of stores, in order.
func (q *Query) Replay(stores []*Store, name string) *Rows {
	var chunks []*columnar.Batch
	for _, store := range stores {
		chunks = append(chunks, store.Chunks...)
	}
	return rdd.New(q.Cluster, name, max(1, len(chunks)), func(t *rdd.Task, partition int, emit Emit) error {
		if err := t.Err(); err != nil || len(chunks) == 0 {
			return err
		}
		return chunks[partition].Split(q.BatchSize, emit)
	}).Coalesce(q.Partitions)
}

// Concat returns all rows of stores as one batch of the given types, and releases the stores.
func (q *Query) Concat(stores []*Store, columns []*types.Type, reservation *memory.Reservation) (*columnar.Batch, error) {
	var chunks []*columnar.Batch
	all := columnar.NewBatch(columns)
	var size int64
	for _, store := range stores {
		defer store.Release()
		chunks = append(chunks, store.Chunks...)
		all.Rows += store.Rows
		size += store.reservation.Size()
	}
	if err := reservation.Resize(size); err != nil {
		return nil, err
	}
	if len(chunks) == 1 {
		return chunks[0], nil
	}
	return all, q.Parallel("concat", len(columns), func(_ *rdd.Task, c int) error {
		text := 0
		for _, chunk := range chunks {
			text += len(chunk.Columns[c].Heap())
		}
		all.Columns[c].Reserve(all.Rows, text)
		for _, chunk := range chunks {
			all.Columns[c].AppendVector(chunk.Columns[c])
		}
		return nil
	})
}
