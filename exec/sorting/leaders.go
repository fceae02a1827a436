package sorting

import (
	"math"

	"github.com/gosql/gosql/catalyst/expr"
	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/radix"
	"github.com/gosql/gosql/exec/hashtable"
	"github.com/gosql/gosql/exec/operator"
	"github.com/gosql/gosql/internal/memory"
	"github.com/gosql/gosql/internal/simd"
)

// maxLeaderWords bounds the memory of [Leaders] to about 8 MB a task.
const maxLeaderWords = 1 << 20

// Leaders returns a function that passes rows of a layout on to emit, less some that cannot be among the
// first count of their group, because that many rows before them were strictly better.
// The groups are by the first groupKeys keys, and the order is by the rest.
func Leaders(layout *Layout, groupKeys, count int, emit operator.Emit) operator.Emit {
	l := &leaders{layout: layout, groupKeys: groupKeys, count: count}
	l.groups = hashtable.New(expr.Types(layout.keyValues()[:groupKeys]))
	var out columnar.Batch
	return func(b *columnar.Batch) error {
		if len(l.heaps) > maxLeaderWords {
			return emit(b)
		}
		out.Take(b, l.contenders(b))
		if out.Rows == 0 {
			return nil
		}
		return emit(&out)
	}
}

type leaders struct {
	layout           *Layout
	groupKeys, count int
	groups           *hashtable.Table
	// heaps has, for each group, the count least lead words so far, as a heap with the greatest first.
	heaps     []uint64
	ids, rows []int32
	items     []radix.Item
	flat      columnar.Vector
}

func (l *Layout) keyValues() []expr.Expr {
	values := make([]expr.Expr, len(l.Keys))
	for i, at := range l.Keys {
		values[i] = l.Values[at]
	}
	return values
}

func (l *leaders) contenders(b *columnar.Batch) []int32 {
	keys := l.layout.KeysOf(b)
	l.ids = memory.Reuse(l.ids, b.Rows)
	l.groups.Insert(l.ids, keys[:l.groupKeys])
	known := len(l.heaps)
	l.heaps = memory.Extend(l.heaps, l.groups.Len()*l.count)
	simd.Fill(l.heaps[known:], math.MaxUint64)
	l.items = radix.LeadWords(l.items, keys[l.groupKeys].Flat(&l.flat), l.layout.Directions[l.groupKeys])
	l.rows = l.rows[:0]
	for row, it := range l.items {
		if heap := l.heaps[int(l.ids[row])*l.count:][:l.count]; it.Word <= heap[0] {
			replaceGreatest(heap, it.Word)
			l.rows = append(l.rows, int32(row))
		}
	}
	return l.rows
}

func replaceGreatest(heap []uint64, word uint64) {
	at := 0
	for child := 1; child < len(heap); child = 2*at + 1 {
		if child+1 < len(heap) && heap[child+1] > heap[child] {
			child++
		}
		if heap[child] <= word {
			break
		}
		heap[at], at = heap[child], child
	}
	heap[at] = word
}
