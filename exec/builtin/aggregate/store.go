package aggregate

import (
	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/types"
)

// leastGarbage is the size below which a store is never compacted.
const leastGarbage = 256 << 10

// A store holds one value of any type for each group. It starts as NULL.
type store struct {
	*columnar.Vector
	// compacted is the size after the last compaction.
	compacted int64
}

func newStore(t *types.Type) store {
	return store{Vector: columnar.NewVector(t, 0)}
}

func (s *store) resize(groups int) {
	if groups == 0 {
		s.Reset(s.Type, 0)
	}
	if added := groups - s.Len(); added > 0 {
		s.AppendNulls(added)
	} else {
		s.Truncate(groups)
	}
}

// compact drops the text and the elements of replaced values, once they may be most of the memory.
func (s *store) compact() {
	if columnar.LayoutOf(s.Type) >= columnar.LayoutBytes && s.Size() > 4*s.compacted+leastGarbage {
		s.Vector = s.Clone()
		s.compacted = s.Size()
	}
}

func (s *store) show(from int, out *columnar.Vector) {
	out.Slice(s.Vector, from, from+out.Len())
}
