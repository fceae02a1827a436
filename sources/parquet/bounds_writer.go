package parquet

import (
	"bytes"
	"math"
	"slices"

	format "github.com/xitongsys/parquet-go/parquet"

	"github.com/gosql/gosql/internal/memory"
	"github.com/gosql/gosql/internal/simd"
)

// maxBound is the longest least or greatest value that is written. They are never cut short,
// because some readers take them for values of the column.
const maxBound = 512

// statistics describes the chunk that has been gathered.
func (l *leafWriter) statistics() *format.Statistics {
	stats := &format.Statistics{NullCount: new(int64(l.entries - l.values))}
	plain := l.plain
	if l.encoded {
		plain, stats.DistinctCount = l.table.plain, new(int64(l.table.entries))
	}
	if l.values == 0 {
		return stats
	}
	var lo, hi []byte
	switch l.physical {
	case format.Type_BOOLEAN:
		lo = []byte{slices.Min(plain)}
		hi = []byte{slices.Max(plain)}
	case format.Type_INT32:
		lo, hi = plainPair(simd.MinMax(memory.As[int32](plain)))
	case format.Type_INT64:
		lo, hi = plainPair(simd.MinMax(memory.As[int64](plain)))
	case format.Type_FLOAT:
		lo, hi = floatBounds(memory.As[float32](plain))
	case format.Type_DOUBLE:
		lo, hi = floatBounds(memory.As[float64](plain))
	case format.Type_BYTE_ARRAY:
		lo, hi = byteArrayBounds(plain)
	default:
		lo, hi = decimalBounds(plain, l.width)
	}
	if len(lo) <= maxBound && len(hi) <= maxBound {
		stats.MinValue, stats.MaxValue = bytes.Clone(lo), bytes.Clone(hi)
	}
	return stats
}

func plainPair[T int32 | int64 | float32 | float64](lo, hi T) (plainLo, plainHi []byte) {
	return memory.Bytes([]T{lo}), memory.Bytes([]T{hi})
}

// floatBounds returns none if there is a NaN, since readers that trust them would lose its row.
func floatBounds[T float32 | float64](values []T) (plainLo, plainHi []byte) {
	lo, hi := values[0], values[0]
	for _, x := range values {
		switch {
		case x >= lo && x <= hi:
		case x < lo:
			lo = x
		case x > hi:
			hi = x
		default:
			return nil, nil
		}
	}
	// The format wants bounds that take in both zeros.
	if lo == 0 {
		lo = T(math.Copysign(0, -1))
	}
	if hi == 0 {
		hi = 0
	}
	return plainPair(lo, hi)
}

func byteArrayBounds(plain []byte) (lo, hi []byte) {
	lo, plain, _ = cutPrefixed(plain)
	for hi = lo; len(plain) > 0; {
		var x []byte
		x, plain, _ = cutPrefixed(plain)
		if len(x) > 0 && len(lo) > 0 && lo[0] < x[0] && x[0] < hi[0] {
			continue
		}
		if bytes.Compare(x, lo) < 0 {
			lo = x
		} else if bytes.Compare(x, hi) > 0 {
			hi = x
		}
	}
	return lo, hi
}

func decimalBounds(plain []byte, width int) (lo, hi []byte) {
	less := func(a, b []byte) bool {
		return int8(a[0]) < int8(b[0]) || a[0] == b[0] && bytes.Compare(a, b) < 0
	}
	lo, hi = plain[:width], plain[:width]
	for x := range slices.Chunk(plain, width) {
		if less(x, lo) {
			lo = x
		} else if less(hi, x) {
			hi = x
		}
	}
	return lo, hi
}
