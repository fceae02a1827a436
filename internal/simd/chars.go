package simd

import "math/bits"

// A CharIndex counts the UTF-8 characters in any part of a text in constant time.
type CharIndex struct {
	blocks []charBlock
	// regular is set if the whole text is.
	regular bool
}

// A charBlock describes 64 bytes, with a bit for each and a count of such bytes before the block.
type charBlock struct {
	// continuing bytes have the form 10xxxxxx.
	continuing rank
	// irregular bytes are continuing though no first byte calls for one, or the reverse.
	irregular rank
}

type rank struct {
	bits   uint64
	before int
}

func (r *rank) below(at int) int {
	return r.before + bits.OnesCount64(r.bits&(1<<(at&63)-1))
}

// A byteClasses has a bit for each of 64 bytes that is from 0x80 up to 0xc0, 0xc2, 0xe0, 0xf0 and 0xf5, exclusive.
type byteClasses [5]uint64

// Build indexes text. It reports false, and the index is of no use, without vector instructions.
func (x *CharIndex) Build(text []byte) bool {
	x.blocks = x.blocks[:0]
	var classes [64]byteClasses
	var tail [64]byte
	var continuing, irregular int
	var carried uint64
	for done := false; !done; {
		piece := text[:min(len(text)/64, len(classes))*64]
		text = text[len(piece):]
		if len(piece) == 0 {
			copy(tail[:], text)
			piece, done = tail[:], true
		}
		if !classifyBlocks(classes[:len(piece)/64], piece) {
			return false
		}
		for i := range len(piece) / 64 {
			c := &classes[i]
			two, three, four := c[4]&^c[1], c[4]&^c[2], c[4]&^c[3] // first bytes of at least that many
			wrong := (two<<1 | three<<2 | four<<3 | carried) ^ c[0]
			carried = two>>63 | three>>62 | four>>61
			x.blocks = append(x.blocks, charBlock{rank{c[0], continuing}, rank{wrong, irregular}})
			continuing += bits.OnesCount64(c[0])
			irregular += bits.OnesCount64(wrong)
		}
	}
	x.regular = irregular == 0
	return true
}

// Count returns the characters in the bytes [from, to), or -1 if those may not be well formed.
func (x *CharIndex) Count(from, to int) int {
	first, last := &x.blocks[from>>6], &x.blocks[to>>6]
	if first.continuing.bits>>(from&63)&1 != 0 || !x.regular && first.irregular.below(from) != last.irregular.below(to) {
		return -1
	}
	return to - from - last.continuing.below(to) + first.continuing.below(from)
}
