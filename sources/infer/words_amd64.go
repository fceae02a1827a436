//go:build !purego

package infer

import (
	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/internal/cpu"
)

// scanShortNumbers does the work of [scanNumber] for the first few cells, if the processor can do
// several at once. It leaves odd those of over eight bytes, and reports whether it may have left any.
func scanShortNumbers(heap []byte, cells []columnar.Span, digits []int64, shapes []shape) (done int, long bool) {
	done = len(cells) &^ 7
	if cpu.Active < cpu.AVX2 || done == 0 || len(heap) < 8 {
		return 0, false
	}
	if cpu.Active == cpu.AVX512 {
		return done, numbersAVX512(&heap[0], len(heap), &cells[0], done, &digits[0], &shapes[0])
	}
	return done, numbersAVX2(&heap[0], len(heap), &cells[0], done, &digits[0], &shapes[0])
}

//go:noescape
func numbersAVX2(heap *byte, size int, cells *columnar.Span, n int, digits *int64, shapes *shape) (long bool)

//go:noescape
func numbersAVX512(heap *byte, size int, cells *columnar.Span, n int, digits *int64, shapes *shape) (long bool)
