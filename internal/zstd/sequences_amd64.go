//go:build !purego

package zstd

import "math/bits"

// sequences carries out the instructions of a block: take some literals, then copy from earlier output.
type sequences struct {
	tables
	dst, src, literals []byte
	written, taken     int // the positions in dst and in literals
	// The stream of bits is read downwards, from bit position of src to bit floor.
	position, floor int
	states          [fields]int
	// recent has the last three offsets, and room for a new one.
	recent [4]uint32

	// For each kind of offset, the order that recent is put in, and what is then added to it.
	choices [5]struct{ order, add [4]int32 }
	// For each period below 16, the source of each byte of 16, and the whole periods' bytes among them.
	patterns [16][16]uint8
	strides  [16]uint8
}

func (s *sequences) prepare() {
	s.tables.prepare()
	for kind, order := range [...][4]int32{{0, 1, 2}, {1, 0, 2}, {2, 0, 1}, {0, 0, 1}, {3, 0, 1}} {
		s.choices[kind].order = order
	}
	s.choices[3].add[0], s.choices[4].add[0] = -1, -newOffset
	for period := 1; period < len(s.patterns); period++ {
		s.strides[period] = uint8(16 - 16%period)
		for i := range s.patterns[period] {
			s.patterns[period][i] = uint8(i % period)
		}
	}
}

func (s *sequences) start(dst, src []byte) {
	s.dst, s.src, s.written = dst, src, 0
	s.recent = [4]uint32{1, 4, 8}
	s.logs = [fields]int{-1, -1, -1}
}

// decode carries out the sequences of a block, which end at byte end of src.
func (s *sequences) decode(data []byte, end int) bool {
	word := littleEndian(data)
	count, header := int(word&0xff), 1
	if count == 255 {
		count, header = int(word>>8&0xffff)+0x7f00, 3
	} else if count >= 128 {
		count, header = (count-128)<<8|int(word>>8&0xff), 2
	}
	if count == 0 {
		return len(data) == header && s.take(len(s.literals))
	}
	if len(data) <= header || data[header]&3 != 0 {
		return false
	}
	modes, data, ok := data[header], data[header+1:], true
	for field := 0; field < fields && ok; field++ {
		data, ok = s.read(field, modes>>(6-2*field)&3, data)
	}
	if !ok || len(data) == 0 || data[len(data)-1] == 0 {
		return false
	}
	s.floor = 8 * (end - len(data))
	s.position = 8*(end-1) + bits.Len8(data[len(data)-1]) - 1
	for field, log := range s.logs {
		s.states[field] = field*tableSize + s.bits(log)
	}
	for ; count > 0; count-- {
		if count > 1 && s.position >= s.floor {
			count = 1 + runSequences(s, count-1)
		}
		if count < 1 || !s.step(count == 1) {
			return false
		}
	}
	return s.position == s.floor && s.take(len(s.literals)-s.taken)
}

func (s *sequences) bits(n int) int {
	s.position -= n
	if s.position < s.floor {
		return 0
	}
	return int(littleEndian(s.src[s.position>>3:])>>(s.position&7)) & (1<<n - 1)
}

// step is one turn of runSequences, for a sequence of any width. The last leaves the states alone.
func (s *sequences) step(last bool) bool {
	var values [fields]int
	for _, field := range [...]int{offset, matchLength, literalLength} {
		e := s.entries[s.states[field]]
		values[field] = int(e>>32) + s.bits(int(uint8(e>>8)))
	}
	for _, field := range [...]int{literalLength, matchLength, offset} {
		if e := s.entries[s.states[field]]; !last {
			s.states[field] = int(uint16(e>>16)) + s.bits(int(uint8(e)))
		}
	}
	s.recent[3] = uint32(values[offset])
	choice := &s.choices[min(values[offset]-min(values[literalLength], 1), 4)]
	before := s.recent
	for i, from := range choice.order {
		s.recent[i] = before[from] + uint32(choice.add[i])
	}
	distance, length := int(s.recent[0]), values[matchLength]
	if !s.take(values[literalLength]) || distance == 0 || distance > s.written || length > len(s.dst)-s.written {
		return false
	}
	for from, end := s.written-distance, s.written+length; s.written < end; {
		s.written += copy(s.dst[s.written:end], s.dst[from:s.written])
	}
	return true
}

// take moves n literals to the output.
func (s *sequences) take(n int) bool {
	if n < 0 || n > len(s.literals)-s.taken || n > len(s.dst)-s.written {
		return false
	}
	copy(s.dst[s.written:], s.literals[s.taken:s.taken+n])
	s.written, s.taken = s.written+n, s.taken+n
	return true
}

// runSequences carries out n sequences, or stops before one whose bits do not fit a load.
// It returns how many are left, or -1 if one is damaged.
//
//go:noescape
func runSequences(s *sequences, n int) int
