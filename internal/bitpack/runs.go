package bitpack

import (
	"encoding/binary"
	"math"
)

// Runs decodes Parquet's hybrid encoding: runs of one repeated value, and runs of packed values.
type Runs struct {
	data  []byte // what follows the current run
	width int

	left   int    // values left in the current run
	value  int32  // the value, if it repeats
	packed []byte // the values and what follows them, or nil if one repeats
	at     int    // the next value's position in packed
}

// NewRuns returns a decoder of values of width bits, at most 32.
func NewRuns(data []byte, width int) Runs {
	return Runs{data: data, width: width}
}

// advance moves to the next run that has values, unless the current one has some left.
func (r *Runs) advance() error {
	for r.left == 0 {
		header, size := binary.Uvarint(r.data)
		if size <= 0 || header > math.MaxUint32 {
			return errDamaged
		}
		data, count := r.data[size:], int(header>>1)
		r.packed, r.value, r.at = nil, 0, 0
		switch {
		case header&1 == 0:
			size = (r.width + 7) >> 3
			if size > len(data) {
				return errDamaged
			}
			r.left = count
			r.value = int32(load(data, 0) & (1<<(size*8) - 1))
		case r.width == 0:
			r.left, size = count*8, 0
		default:
			r.left, r.packed, size = count*8, data, count*r.width
			if size > len(data) { // some writers leave out the padding of the last run
				r.left, size = len(data)*8/r.width, len(data)
			}
		}
		r.data = data[size:]
	}
	return nil
}

// Read fills dst with the next values, and returns the greatest.
func (r *Runs) Read(dst []int32) (greatest uint32, err error) {
	for len(dst) > 0 {
		if r.left == 0 {
			done, used, bulk := decodeRuns(dst, r.data, r.width)
			dst, r.data, greatest = dst[done:], r.data[used:], max(greatest, bulk)
			if len(dst) == 0 {
				break
			}
			if err := r.advance(); err != nil {
				return 0, err
			}
		}
		step := dst[:min(r.left, len(dst))]
		if r.packed != nil {
			greatest = max(greatest, unpack(step, r.packed, r.width, r.at))
		} else {
			fill(step, r.value)
			greatest = max(greatest, uint32(r.value))
		}
		dst, r.left, r.at = dst[len(step):], r.left-len(step), r.at+len(step)
	}
	return greatest, nil
}

func fill(dst []int32, value int32) {
	const short = 32
	for i := range dst[:min(len(dst), short)] {
		dst[i] = value
	}
	for n := short; n < len(dst); n *= 2 {
		copy(dst[n:], dst[:n])
	}
}

// Skip passes over n values.
func (r *Runs) Skip(n int) error {
	for n > 0 {
		if err := r.advance(); err != nil {
			return err
		}
		step := min(r.left, n)
		n, r.left, r.at = n-step, r.left-step, r.at+step
	}
	return nil
}

// Repeats reports whether the next n values are in one run of value. It consumes none.
func (r *Runs) Repeats(value int32, n int) bool {
	return r.advance() == nil && r.packed == nil && r.value == value && r.left >= n
}

// ReadBits reads the first n values, of one bit each, into a bitmap that has a word to spare.
func (r *Runs) ReadBits(bitmap []uint64, n int) error {
	const piece = 56 // whole bytes, so that a packed run stays aligned
	clear(bitmap)
	for at := 0; at < n; r.left = 0 {
		if err := r.advance(); err != nil {
			return err
		}
		if r.value > 1 {
			return errDamaged
		}
		count := min(r.left, n-at)
		for i := 0; i < count && (r.packed != nil || r.value == 1); i += piece {
			bits := uint64(1)<<min(piece, count-i) - 1
			if r.packed != nil {
				bits &= load(r.packed, i>>3)
			}
			word, shift := (at+i)>>6, uint(at+i)&63
			bitmap[word] |= bits << shift
			bitmap[word+1] |= bits >> (64 - shift)
		}
		at += count
	}
	return nil
}

// AppendRepeat appends a run of n times the value.
func AppendRepeat(dst []byte, value int32, n, width int) []byte {
	dst = binary.AppendUvarint(dst, uint64(n)<<1)
	for shift := 0; shift < width; shift += 8 {
		dst = append(dst, byte(value>>shift))
	}
	return dst
}

// AppendRuns appends values in the hybrid encoding. Only long repeats get a run of their own:
// short ones save little once compressed, and slow a reader down.
func AppendRuns(dst []byte, values []int32, width int) []byte {
	const worthwhile = 32
	start := 0
	for at := 0; at+worthwhile <= len(values); {
		value, end := values[at], at+1
		if values[at+worthwhile-1] == value {
			for end < len(values) && values[end] == value {
				end++
			}
		}
		if end-at < worthwhile {
			at += 8
			continue
		}
		dst = AppendRepeat(appendPacked(dst, values[start:at], width), value, end-at, width)
		start, at = end, end
	}
	return appendPacked(dst, values[start:], width)
}

func appendPacked(dst []byte, values []int32, width int) []byte {
	if len(values) == 0 {
		return dst
	}
	return pack(binary.AppendUvarint(dst, uint64(len(values)+7)>>3<<1|1), values, width)
}
