//go:build !purego

package zstd

import "math/bits"

// The three fields of a sequence, in the order of their tables in a block.
const (
	literalLength = iota
	offset
	matchLength
	fields
)

// tableSize is the most states of one field. The three tables lie end to end, and share their numbering.
const tableSize = 512

// An entry is a state of a field's decoder. Its bits are:
//
//	0-7    the number of bits to add to the next state's base
//	8-15   the number of bits to add to the value's base
//	16-31  the next state's base
//	32-63  the value's base
type entry = uint64

// An alphabet is what the format fixes about a field.
type alphabet struct {
	maxLog, defaultLog int
	defaults           []int16
	// The first symbol stands for least, and each covers as many values as its extra bits can.
	least int
	extra []uint8
}

// newOffset is added to the value of an offset that does not repeat an earlier one. The format adds 3.
const newOffset = 4

var alphabets = [fields]alphabet{
	literalLength: {
		maxLog: 9, defaultLog: 6,
		defaults: []int16{4, 3, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 1, 1, 1, 2, 2, 2, 2, 2, 2, 2, 2, 2, 3, 2, 1, 1, 1, 1, 1, -1, -1, -1, -1},
		extra:    []uint8{16: 1, 1, 1, 1, 2, 2, 3, 3, 4, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16},
	},
	offset: {
		maxLog: 8, defaultLog: 5, least: 1,
		defaults: []int16{1, 1, 1, 1, 1, 1, 2, 2, 2, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, -1, -1, -1, -1, -1},
		extra:    []uint8{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30},
	},
	matchLength: {
		maxLog: 9, defaultLog: 6, least: 3,
		defaults: []int16{
			1, 4, 3, 2, 2, 2, 2, 2, 2, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1,
			1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, -1, -1, -1, -1, -1, -1, -1,
		},
		extra: []uint8{32: 1, 1, 1, 1, 2, 2, 3, 3, 4, 4, 5, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16},
	},
}

// maxSymbols is at least the size of every alphabet.
const maxSymbols = 64

// tables decode the fields of sequences.
type tables struct {
	entries [fields * tableSize]entry
	// widths has the sum of each entry's two numbers of bits.
	widths [fields * tableSize]uint8
	// logs has the number of bits in each field's first state, or -1 while it has no table.
	logs [fields]int
	// values has, for each symbol, the half of an entry that is about its value.
	values [fields][maxSymbols]entry
}

func (t *tables) prepare() {
	for field, a := range alphabets {
		base := a.least
		for symbol, extra := range a.extra {
			t.values[field][symbol] = entry(base)<<32 | entry(extra)<<8
			base += 1 << extra
			if field == offset && symbol == 1 {
				base += newOffset - 3
			}
		}
	}
}

// read sets a field's table as its mode says, and returns what follows its description.
func (t *tables) read(field int, mode byte, data []byte) (rest []byte, ok bool) {
	a := &alphabets[field]
	var counts [maxSymbols]int16
	switch {
	case mode == 0:
		t.build(field, a.defaults, a.defaultLog)
		return data, true
	case mode == 3 || len(data) == 0:
		return data, mode == 3 && t.logs[field] >= 0
	case mode == 1:
		if int(data[0]) >= len(a.extra) {
			return nil, false
		}
		counts[data[0]] = 1
		t.build(field, counts[:], 0)
		return data[1:], true
	}
	log := int(data[0]&15) + 5
	size, ok := readCounts(counts[:len(a.extra)], data, log)
	if !ok || log > a.maxLog {
		return nil, false
	}
	t.build(field, counts[:], log)
	return data[size:], true
}

// readCounts reads how many of the 2^log states each symbol has, and returns the bytes that took.
// A count of -1 is one state, for a symbol that is rarer than that.
func readCounts(counts []int16, data []byte, log int) (size int, ok bool) {
	at := 4
	peek := func() int { return int(littleEndian(data[min(at>>3, len(data)):]) >> (at & 7)) }
	left := 1 << log
	for symbol := 0; left > 0; symbol++ {
		if symbol >= len(counts) {
			return 0, false
		}
		// The values run from 0 to left+1, and the smallest of them are one bit shorter.
		width := bits.Len(uint(left + 1))
		half, short := 1<<(width-1), 1<<width-(left+2)
		value := peek() & (1<<width - 1)
		if value&(half-1) < short {
			value, width = value&(half-1), width-1
		} else if value >= half {
			value -= short
		}
		at, counts[symbol] = at+width, int16(value-1)
		left -= max(value-1, 1-value)
		for zeros := 3; value == 1 && zeros == 3 && symbol < len(counts); at += 2 {
			zeros = peek() & 3
			symbol += zeros
		}
	}
	size = (at + 7) >> 3
	return size, size <= len(data)
}

// build spreads the symbols over the states, and works out where each state leads.
func (t *tables) build(field int, counts []int16, log int) {
	var symbols [tableSize]uint8
	var next [maxSymbols]uint32
	size := 1 << log
	common := size
	for symbol, count := range counts {
		next[symbol] = uint32(count)
		if count < 0 {
			common--
			symbols[common], next[symbol] = uint8(symbol), 1
		}
	}
	at, step, mask := 0, size>>1+size>>3+3, size-1
	for symbol, count := range counts {
		for range count {
			symbols[at&(tableSize-1)] = uint8(symbol)
			at = (at + step) & mask
			for at >= common {
				at = (at + step) & mask
			}
		}
	}
	first, values := field*tableSize, &t.values[field]
	entries, widths := t.entries[first:][:size], t.widths[first:][:size]
	for state, symbol := range symbols[:size] {
		symbol &= maxSymbols - 1
		n := next[symbol]
		next[symbol] = n + 1
		width := log + 1 - bits.Len32(n|1)
		entries[state] = values[symbol] | entry(int(n)<<(width&63)-size+first)<<16 | entry(width)
		widths[state] = uint8(values[symbol]>>8) + uint8(width)
	}
	t.logs[field] = log
}
