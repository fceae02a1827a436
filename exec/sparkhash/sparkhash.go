// Package sparkhash hashes the rows of vectors bit for bit as Spark's hash and xxhash64 do.
package sparkhash

import (
	"encoding/binary"
	"math"
	"math/bits"

	"github.com/cespare/xxhash/v2"

	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/internal/decimal"
	"github.com/gosql/gosql/internal/murmur3"
)

// Seed is what the hash of a row starts from.
const Seed = 42

// An Algorithm is a hash function.
type Algorithm uint8

// The algorithms. Murmur3 uses only the low 32 bits of a hash.
const (
	Murmur3 Algorithm = iota
	XXH64
)

// Add hashes each row of the flat vector v, with the row's hash so far as the seed. A NULL changes nothing.
func (a Algorithm) Add(hashes []int64, v *columnar.Vector) {
	switch layout := v.Layout(); {
	case v.Valid == nil && layout == columnar.LayoutInt32:
		a.addInt32s(hashes, columnar.Values[int32](v))
	case v.Valid == nil && layout == columnar.LayoutInt64 && v.Type.Precision <= decimal.MaxNarrowDigits:
		a.addInt64s(hashes, columnar.Values[int64](v))
	case v.Valid == nil && layout == columnar.LayoutBytes:
		heap := v.Heap()
		for i, span := range columnar.Values[columnar.Span](v) {
			hashes[i] = a.bytes(span.Of(heap), hashes[i])
		}
	default:
		for i, seed := range hashes {
			hashes[i] = a.row(v, i, seed)
		}
	}
}

func (a Algorithm) addInt32s(hashes []int64, values []int32) {
	for i, x := range values {
		if a == Murmur3 {
			hashes[i] = int64(murmur3.Uint32(uint32(x), uint32(hashes[i])))
		} else {
			hashes[i] = avalanche(xxh32Bits(uint32(x), hashes[i]))
		}
	}
}

func (a Algorithm) addInt64s(hashes, values []int64) {
	for i, x := range values {
		if a == Murmur3 {
			hashes[i] = int64(murmur3.Uint64(uint64(x), uint32(hashes[i])))
		} else {
			hashes[i] = avalanche(xxh64Bits(uint64(x), hashes[i]))
		}
	}
}

func (a Algorithm) row(v *columnar.Vector, i int, seed int64) int64 {
	if v.IsNull(i) {
		return seed
	}
	switch v.Layout() {
	case columnar.LayoutBool:
		if columnar.Values[bool](v)[i] {
			return a.int32(1, seed)
		}
		return a.int32(0, seed)
	case columnar.LayoutInt32:
		return a.int32(columnar.Values[int32](v)[i], seed)
	case columnar.LayoutFloat32:
		if x := columnar.Values[float32](v)[i]; x == x {
			return a.int32(int32(math.Float32bits(x+0)), seed) // adding 0 turns -0 into 0
		}
		return a.int32(0x7fc00000, seed)
	case columnar.LayoutFloat64:
		if x := columnar.Values[float64](v)[i]; x == x {
			return a.int64(int64(math.Float64bits(x+0)), seed)
		}
		return a.int64(0x7ff8<<48, seed)
	case columnar.LayoutCalendar:
		x := columnar.Values[columnar.CalendarInterval](v)[i]
		if v.Type.IsFullInterval() {
			return a.int64(int64(x.Length().Lo), seed) // as for a day-time interval of that length
		}
		return a.int32(x.Months, a.int32(x.Days, a.int64(x.Micros, seed)))
	case columnar.LayoutBytes:
		return a.bytes(v.Bytes(i), seed)
	case columnar.LayoutList:
		for element := v.Span(i).Start(); element < v.Span(i).End(); element++ {
			seed = a.children(v, element, seed)
		}
		return seed
	case columnar.LayoutStruct:
		return a.children(v, i, seed)
	}
	if v.Type.Kind == types.KindDecimal && v.Type.Precision > decimal.MaxNarrowDigits {
		return a.bigInteger(v.Decimal(i), seed)
	}
	return a.int64(columnar.Values[int64](v)[i], seed)
}

func (a Algorithm) children(v *columnar.Vector, i int, seed int64) int64 {
	for _, child := range v.Children {
		seed = a.row(child, i, seed)
	}
	return seed
}

// bigInteger hashes the fewest big-endian bytes that hold x and its sign.
func (a Algorithm) bigInteger(x decimal.Int128, seed int64) int64 {
	var buffer [16]byte
	binary.BigEndian.PutUint64(buffer[:], uint64(x.Hi))
	binary.BigEndian.PutUint64(buffer[8:], x.Lo)
	data := buffer[:]
	for len(data) > 1 && int8(data[0]) == int8(data[1])>>7 {
		data = data[1:]
	}
	return a.bytes(data, seed)
}

func (a Algorithm) int32(x int32, seed int64) int64 {
	if a == Murmur3 {
		return int64(murmur3.Uint32(uint32(x), uint32(seed)))
	}
	return avalanche(xxh32Bits(uint32(x), seed))
}

func (a Algorithm) int64(x, seed int64) int64 {
	if a == Murmur3 {
		return int64(murmur3.Uint64(uint64(x), uint32(seed)))
	}
	return avalanche(xxh64Bits(uint64(x), seed))
}

func (a Algorithm) bytes(data []byte, seed int64) int64 {
	if a == Murmur3 {
		return int64(murmur3.Bytes(data, uint32(seed)))
	}
	var digest xxhash.Digest
	digest.ResetWithSeed(uint64(seed))
	_, _ = digest.Write(data) // it never fails
	return int64(digest.Sum64())
}

// XXH64 of one number is spelled out, so that it inlines into the loops.
const (
	prime1 = 0x9e3779b185ebca87
	prime2 = 0xc2b2ae3d27d4eb4f
	prime3 = 0x165667b19e3779f9
	prime4 = 0x85ebca77c2b2ae63
	prime5 = 0x27d4eb2f165667c5
)

func xxh32Bits(x uint32, seed int64) uint64 {
	return bits.RotateLeft64((uint64(seed)+prime5+4)^uint64(x)*prime1, 23)*prime2 + prime3
}

func xxh64Bits(x uint64, seed int64) uint64 {
	return bits.RotateLeft64((uint64(seed)+prime5+8)^bits.RotateLeft64(x*prime2, 31)*prime1, 27)*prime1 + prime4
}

func avalanche(h uint64) int64 {
	h = (h ^ h>>33) * prime2
	h = (h ^ h>>29) * prime3
	return int64(h ^ h>>32)
}
