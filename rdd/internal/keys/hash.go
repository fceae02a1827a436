// Package keys hashes Go values the same way in every process, and numbers distinct ones.
package keys

import (
	"encoding/binary"
	"fmt"
	"math"
	"math/bits"
	"reflect"
	"unsafe"

	"github.com/zeebo/xxh3"
)

// A fingerprint is a key in 128 bits. Numbers and short strings fit whole, so that comparing two
// needs no other memory. Any other key leaves its hash in lo, and inexact in hi.
type fingerprint struct {
	lo, hi uint64
}

const (
	// maxShort is the longest string that fits a fingerprint, whose top byte holds the length.
	maxShort = 15
	inexact  = math.MaxUint64

	// Odd constants with no pattern: the fractional bits of the golden ratio, and of the roots of 3 and 5.
	golden = 0x9e3779b97f4a7c15
	root3  = 0xbb67ae8584caa73b
	root5  = 0x3c6ef372fe94f82b
)

func mix(a, b uint64) uint64 {
	hi, lo := bits.Mul64(a, b)
	return hi ^ lo
}

func (f fingerprint) hash(seed uint64) uint64 {
	return mix(f.lo^root3^seed, f.hi^root5) * golden
}

// A leaf is a number or a string inside a key.
type leaf struct {
	offset, size uintptr
	kind         reflect.Kind
}

// A Hasher hashes keys of type K. Equal keys have equal hashes, and so have all NaNs.
type Hasher[K comparable] struct {
	leaves []leaf
}

// NewHasher returns a hasher, or says which part of K means nothing in another process.
func NewHasher[K comparable]() (Hasher[K], error) {
	leaves, err := appendLeaves(nil, reflect.TypeFor[K](), 0)
	return Hasher[K]{leaves}, err
}

func appendLeaves(leaves []leaf, t reflect.Type, offset uintptr) (_ []leaf, err error) {
	switch t.Kind() {
	case reflect.Struct:
		for field := range t.Fields() {
			if field.Name == "_" {
				continue
			}
			if leaves, err = appendLeaves(leaves, field.Type, offset+field.Offset); err != nil {
				return nil, fmt.Errorf("field %s of %v: %w", field.Name, t, err)
			}
		}
	case reflect.Array:
		for i := 0; i < t.Len() && err == nil; i++ {
			leaves, err = appendLeaves(leaves, t.Elem(), offset+uintptr(i)*t.Elem().Size())
		}
	case reflect.Complex64:
		leaves = append(leaves, leaf{offset, 4, reflect.Float32}, leaf{offset + 4, 4, reflect.Float32})
	case reflect.Complex128:
		leaves = append(leaves, leaf{offset, 8, reflect.Float64}, leaf{offset + 8, 8, reflect.Float64})
	case reflect.Pointer, reflect.UnsafePointer, reflect.Chan, reflect.Interface:
		err = fmt.Errorf("%v has no hash that holds in every process", t)
	default:
		leaves = append(leaves, leaf{offset, t.Size(), t.Kind()})
	}
	return leaves, err
}

// Partition returns which of n partitions the key belongs to.
func (h Hasher[K]) Partition(key K, n int) int {
	partition, _ := bits.Mul64(mix(h.fingerprint(unsafe.Pointer(&key)).hash(0), root3), uint64(n))
	return int(partition)
}

func (h Hasher[K]) fingerprint(key unsafe.Pointer) fingerprint {
	if len(h.leaves) == 1 {
		return h.leaves[0].fingerprint(key)
	}
	var sum uint64
	for _, l := range h.leaves {
		sum = l.fingerprint(key).hash(sum)
	}
	return fingerprint{sum, inexact}
}

// isString reports whether K is a string and nothing else.
func (h Hasher[K]) isString() bool {
	var key K
	return len(h.leaves) == 1 && h.leaves[0].kind == reflect.String && h.leaves[0].size == unsafe.Sizeof(key)
}

func (h Hasher[K]) fingerprints(keys []K, out []fingerprint) {
	if h.isString() {
		stringFingerprints(unsafe.Slice((*string)(unsafe.Pointer(unsafe.SliceData(keys))), len(keys)), out)
		return
	}
	for i := range keys {
		out[i] = h.fingerprint(unsafe.Pointer(&keys[i]))
	}
}

// equal is ==, except that NaN equals NaN.
func (h Hasher[K]) equal(a, b *K) bool {
	if *a == *b {
		return true
	}
	for _, l := range h.leaves {
		x, y := unsafe.Pointer(a), unsafe.Pointer(b)
		if l.fingerprint(x) != l.fingerprint(y) || l.kind == reflect.String && *l.text(x) != *l.text(y) {
			return false
		}
	}
	return true
}

func (l leaf) text(key unsafe.Pointer) *string {
	return (*string)(unsafe.Add(key, l.offset))
}

func (l leaf) fingerprint(key unsafe.Pointer) fingerprint {
	p := unsafe.Add(key, l.offset)
	switch {
	case l.kind == reflect.String:
		return stringFingerprint(*(*string)(p))
	case l.kind == reflect.Float64:
		return floatFingerprint(*(*float64)(p))
	case l.kind == reflect.Float32:
		return floatFingerprint(float64(*(*float32)(p)))
	case l.size == 8:
		return fingerprint{lo: *(*uint64)(p)}
	case l.size == 4:
		return fingerprint{lo: uint64(*(*uint32)(p))}
	case l.size == 2:
		return fingerprint{lo: uint64(*(*uint16)(p))}
	default:
		return fingerprint{lo: uint64(*(*uint8)(p))}
	}
}

func floatFingerprint(x float64) fingerprint {
	switch {
	case x == 0:
		return fingerprint{}
	case math.IsNaN(x):
		return fingerprint{lo: math.MaxUint64}
	default:
		return fingerprint{lo: math.Float64bits(x)}
	}
}

func stringFingerprint(s string) fingerprint {
	if len(s) > maxShort {
		return fingerprint{xxh3.HashString(s), inexact}
	}
	var padded [16]byte
	copy(padded[:], s)
	padded[15] = byte(len(s))
	return fingerprint{binary.LittleEndian.Uint64(padded[:]), binary.LittleEndian.Uint64(padded[8:])}
}
