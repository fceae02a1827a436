package memory

import "unsafe"

// hugeThreshold is the size from which an allocation asks for huge pages. They make first
// touch ten times cheaper, and spare the TLB under random access.
const hugeThreshold = 256 << 10

// Make returns a zeroed slice of n elements, on huge pages if it is large.
func Make[T any](n int) []T {
	s := make([]T, n)
	if raw := Bytes(s); len(raw) >= hugeThreshold {
		adviseHugePages(raw)
	}
	return s
}

// Extend returns s with length n, keeping its elements. Elements past the old length hold anything.
func Extend[T any](s []T, n int) []T {
	if n <= cap(s) {
		return s[:n]
	}
	grown := Make[T](max(n, 2*cap(s)))
	copy(grown, s)
	return grown[:n]
}

// Append is like append, but doubles a full slice however long it is, and so copies a third as much.
func Append[T any](s []T, element T) []T {
	if len(s) == cap(s) {
		s = Extend(s, len(s)+1)[:len(s)]
	}
	return append(s, element)
}

// ExtendZeroed is like [Extend], but the new elements are zero.
func ExtendZeroed[T any](s []T, n int) []T {
	if n > len(s) && n <= cap(s) {
		clear(s[len(s):n])
	}
	return Extend(s, n)
}

// Reuse returns a slice of n elements that hold anything, in the memory of s if it is large enough.
func Reuse[T any](s []T, n int) []T {
	return Extend(s[:0], n)
}

// Bytes returns the memory of s.
func Bytes[T any](s []T) []byte {
	var zero T
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(s))), len(s)*int(unsafe.Sizeof(zero)))
}

// As returns raw memory as elements of T, which must hold no pointers.
func As[T any](raw []byte) []T {
	var zero T
	size := int(unsafe.Sizeof(zero))
	if len(raw) < size {
		return nil
	}
	return unsafe.Slice((*T)(unsafe.Pointer(unsafe.SliceData(raw))), len(raw)/size)
}

// String returns b as a string without copying it. It is good only while b does not change.
func String(b []byte) string {
	return unsafe.String(unsafe.SliceData(b), len(b))
}

// StringBytes returns the bytes of s without copying them. They must not be changed.
func StringBytes(s string) []byte {
	return unsafe.Slice(unsafe.StringData(s), len(s))
}
