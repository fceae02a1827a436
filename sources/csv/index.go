package csv

import (
	"encoding/binary"
	"math/bits"

	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/internal/memory"
	"github.com/gosql/gosql/sources/infer"
)

// blockSize is the bytes that one word of a mask stands for.
const blockSize = 64

// masks tell which bytes of a block are each of four characters.
type masks struct {
	sep, newline, quote, cr uint64
}

// classifyPortable fills out with the masks of the blocks of text, for the given characters.
func classifyPortable(out []masks, text []byte, chars *[4]byte) {
	const each, low = 0x0101010101010101, 0x7F7F7F7F7F7F7F7F
	equal := func(word, wanted uint64) uint64 {
		x := word ^ wanted
		return (^(x&low + low | x | low) >> 7 * 0x0102040810204080) & (0xFF << 56)
	}
	sep := uint64(chars[0]) * each
	newline := uint64(chars[1]) * each
	quote := uint64(chars[2]) * each
	cr := uint64(chars[3]) * each
	for i := range out {
		var m masks
		block := (*[blockSize]byte)(text[i*blockSize:])
		for at := 0; at < blockSize; at += 8 {
			word := binary.LittleEndian.Uint64(block[at:])
			m.sep = m.sep>>8 | equal(word, sep)
			m.newline = m.newline>>8 | equal(word, newline)
			m.quote = m.quote>>8 | equal(word, quote)
			m.cr = m.cr>>8 | equal(word, cr)
		}
		out[i] = m
	}
}

// positionsSlack is how many entries past its last the positions kernel may overwrite.
const positionsSlack = 16

// positionsPortable writes to out the offset of each set bit of the sep masks.
func positionsPortable(out []int32, blocks []masks) {
	n := 0
	for i := range blocks {
		for mask := blocks[i].sep; mask != 0; mask &= mask - 1 {
			out[n] = int32(i*blockSize + bits.TrailingZeros64(mask))
			n++
		}
	}
}

// classifyPadded returns the masks of text, which has room for a block more. That room is filled with pad.
func classifyPadded(scratch []masks, text []byte, chars [4]byte, pad byte) []masks {
	blocks := memory.Reuse(scratch, len(text)/blockSize+1)
	padded := text[:len(blocks)*blockSize]
	for i := len(text); i < len(padded); i++ {
		padded[i] = pad
	}
	classify(blocks, padded, &chars)
	return blocks
}

// An index finds the fields of well-formed text without looking at its bytes one by one.
type index struct {
	// blocks, once built, have as sep the ends of all fields, and as newline those of records.
	blocks []masks
	// ends has -1, and then the offset of the end of each field.
	ends []int32
	// The text has some quote, some doubled quote, some carriage return.
	quotes, doubled, returns bool
}

// build indexes text that starts with a record. It takes every quote to open or close a quoted field,
// and reports whether that is so: each is next to the end of a field, or to another quote.
func (x *index) build(text []byte, d *dialect) bool {
	x.blocks = classifyPadded(x.blocks, text, [4]byte{d.sep[0], d.newline, d.quote, '\r'}, d.sep[0])
	var quotes, returns uint64
	for i := range x.blocks {
		m := &x.blocks[i]
		m.sep |= m.newline
		quotes, returns = quotes|m.quote, returns|m.cr
	}
	x.quotes = quotes != 0 && d.quote != 0
	x.doubled = false
	x.returns = returns != 0 && d.newline == '\n'
	if !x.quotes {
		return true
	}
	returns = 0
	if x.returns {
		returns = ^returns
	}
	stray, doubled := hideQuoted(x.blocks, returns)
	x.doubled = doubled != 0
	return stray == 0
}

// hideQuotedPortable clears the separators and newlines that are within quotes. stray is not 0 if some
// quote is misplaced, and doubled if one follows another. returns is all ones if CRLF ends a record.
func hideQuotedPortable(blocks []masks, returns uint64) (stray, doubled uint64) {
	var inside, closes, closingReturns uint64
	edges := uint64(1) << 63 // the text starts a field
	for i := range blocks {
		m := &blocks[i]
		// Each of these has the bytes that follow one of its kind, the first from the block before.
		afterEdge, afterClose, afterReturn := edges>>63, closes>>63, closingReturns>>63
		inside = prefixXor(m.quote) ^ uint64(int64(inside)>>63)
		edges, closes = m.sep|m.quote, m.quote&^inside
		afterEdge, afterClose = afterEdge|edges<<1, afterClose|closes<<1
		closingReturns = afterClose & m.cr & returns
		afterReturn |= closingReturns << 1
		stray |= m.quote&inside&^afterEdge | afterClose&^(edges|closingReturns) | afterReturn&^m.newline
		doubled |= afterClose & m.quote
		m.sep, m.newline = m.sep&^inside, m.newline&^inside
	}
	return stray, doubled
}

// prefixXor returns, for each bit, the parity of the bits up to it.
func prefixXor(x uint64) uint64 {
	x ^= x << 1
	x ^= x << 2
	x ^= x << 4
	x ^= x << 8
	x ^= x << 16
	return x ^ x<<32
}

// cut keeps the whole records that begin before limit, and returns their length.
func (x *index) cut(limit int) int {
	first := (limit - 1) / blockSize
	for i := first; i < len(x.blocks); i++ {
		newlines := x.blocks[i].newline
		if i == first {
			newlines &= ^uint64(0) << ((limit - 1) % blockSize)
		}
		if newlines != 0 {
			return x.keep(i, bits.TrailingZeros64(newlines))
		}
	}
	for i := len(x.blocks) - 1; i >= 0; i-- {
		if newlines := x.blocks[i].newline; newlines != 0 {
			return x.keep(i, bits.Len64(newlines)-1)
		}
	}
	return 0
}

func (x *index) keep(block, bit int) int {
	x.blocks = x.blocks[:block+1]
	x.blocks[block].sep &= ^uint64(0) >> (63 - bit)
	x.blocks[block].newline &= ^uint64(0) >> (63 - bit)
	return block*blockSize + bit + 1
}

// locate fills ends, and returns the number of records if each has width fields, or else 0.
func (x *index) locate(text []byte, newline byte, width int) int {
	var fields, rows int
	for i := range x.blocks {
		fields += bits.OnesCount64(x.blocks[i].sep)
		rows += bits.OnesCount64(x.blocks[i].newline)
	}
	if fields != rows*width {
		return 0
	}
	x.ends = memory.Reuse(x.ends, 1+fields+positionsSlack)
	x.ends[0] = -1
	positions(x.ends[1:], x.blocks)
	for at := width; at <= fields; at += width {
		if text[x.ends[at]] != newline {
			return 0
		}
	}
	return rows
}

// spansPortable fills out with every width-th field of ends, as it is written, and reports whether
// one starts with quote, which is 0 not to look. The text has room for a word after its end.
func spansPortable(out []columnar.Span, ends []int32, width int, text []byte, quote byte) (quoted bool) {
	for i := range out {
		start, end := int(ends[i*width])+1, int(ends[i*width+1])
		out[i] = spanOrNull(start, end)
		if quote != 0 && text[start] == quote {
			quoted = true
		}
	}
	return quoted
}

func spanOrNull(start, end int) columnar.Span {
	span := columnar.MakeSpan(start, end-start)
	if start == end {
		span = infer.Null
	}
	return span
}
