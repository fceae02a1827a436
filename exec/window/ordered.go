package window

import (
	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/internal/memory"
	"github.com/gosql/gosql/internal/simd"
)

// ordered finds the partitions, peers and frames of sorted rows, each when first asked.
// It implements [function.Ordered].
type ordered struct {
	*window
	batch *columnar.Batch
	// framer is that of the call being computed.
	framer        *framer
	before, after int64

	// starts flags the rows that start a partition, and once peers is known those that start a run of ties.
	starts            []bool
	partitions, peers []int32
}

func (o *ordered) reset(sorted *columnar.Batch) {
	o.batch, o.peers = sorted, o.peers[:0]
	o.starts = memory.ExtendZeroed(o.starts[:0], sorted.Rows+1)
	o.starts[0], o.starts[sorted.Rows] = true, true
	o.partitions = o.split(o.partitions, o.layout.KeysOf(sorted)[:o.partitionKeys])
}

// split also starts a run wherever one of keys changes, and returns all starts in the memory of rows.
func (o *ordered) split(rows []int32, keys []*columnar.Vector) []int32 {
	for _, key := range keys {
		o.markChanges(key)
	}
	return simd.Select(memory.Reuse(rows, len(o.starts)), o.starts)
}

func (o *ordered) markChanges(key *columnar.Vector) {
	switch layout := key.Layout(); {
	case key.Valid == nil && layout == columnar.LayoutInt32:
		simd.MarkChanges(o.starts, columnar.Values[int32](key))
	case key.Valid == nil && layout == columnar.LayoutInt64:
		simd.MarkChanges(o.starts, columnar.Values[int64](key))
	case key.Valid == nil && layout == columnar.LayoutBytes:
		spans := columnar.Values[columnar.Span](key)
		heap := key.Heap()
		for i := 1; i < len(spans); i++ {
			o.starts[i] = o.starts[i] || string(spans[i].Of(heap)) != string(spans[i-1].Of(heap))
		}
	default:
		for i := 1; i < key.Len(); i++ {
			o.starts[i] = o.starts[i] || columnar.Compare(key, i, key, i-1) != 0
		}
	}
}

func (o *ordered) Partitions() []int32 {
	return o.partitions
}

func (o *ordered) Peers() []int32 {
	if len(o.peers) == 0 {
		o.peers = o.split(o.peers, o.layout.KeysOf(o.batch)[o.partitionKeys:])
	}
	return o.peers
}

func (o *ordered) Frames() (from, to []int32, err error) {
	return o.framer.frames(o)
}

func (o *ordered) Outside() (before, after int64) {
	return o.before, o.after
}
