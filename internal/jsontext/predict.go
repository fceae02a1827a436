package jsontext

import (
	"encoding/binary"
	"math/bits"
	"unsafe"
)

// maxLiteral is the longest text between two values that is remembered.
const maxLiteral = 112

// An op is what follows the literal of a step.
type op uint8

const (
	opUnknown op = iota // of no step, or of one whose literal is longer than its head
	opString            // the rest of a string, whose opening quote ends the literal
	opNumber            // a number with no exponent
	opBoolean           // true or false
	opLiteral           // nothing: the literal ends in null or in an opening bracket
	opEnd               // nothing: the literal closes the root
)

// A step is one way from a state to the next: a literal text, and then a value.
type step struct {
	// head is the start of the literal. headBits has a bit, and mask a byte, for each byte of it that they reach.
	head     [32]byte
	mask     [2]uint64
	headBits uint32
	// headOp is op if the head is the whole literal.
	headOp  op
	literal string
	op      op
	// token is that of an opLiteral, from the start of the literal.
	token Token
	// tokens is where the value goes, or nil.
	tokens *[]Token
	next   *state
	// other is the step to try if this one does not fit.
	other *step
}

func (st *step) setLiteral(literal []byte) {
	length := copy(st.head[:], literal)
	for i := range min(length, 16) {
		st.mask[i/8] |= 0xFF << (i % 8 * 8)
	}
	st.headBits = 1<<length - 1
	if length == len(literal) {
		st.headOp = st.op
	}
	st.literal = string(literal)
}

// The loads below check no bounds. A step starts within the text, and its reach is within the padding
// of the text and of the bitmaps, whose last bits stop every search.

func byteAt(base unsafe.Pointer, at int) byte {
	return *(*byte)(unsafe.Add(base, at))
}

func wordAt(base unsafe.Pointer, at int) uint64 {
	return binary.LittleEndian.Uint64((*[8]byte)(unsafe.Add(base, at))[:])
}

// window is how many bits of a bitmap one load is sure to reach.
const window = 56

// bitsAt returns a window of a bitmap from a position, with ones after it.
func bitsAt(bitmap []uint64, at int) uint64 {
	return wordAt(unsafe.Pointer(unsafe.SliceData(bitmap)), at>>3)>>(at&7) | 3<<window
}

// hasTail reports whether the literal, past its first 16 bytes, is in the text at a position.
func (st *step) hasTail(text unsafe.Pointer, at int) bool {
	literal := unsafe.Pointer(unsafe.StringData(st.literal))
	last := len(st.literal) - 8
	for i := 16; i < last; i += 8 {
		if wordAt(text, at+i) != wordAt(literal, i) {
			return false
		}
	}
	return wordAt(text, at+last) == wordAt(literal, last)
}

const (
	trueWord  = 't' | 'r'<<8 | 'u'<<16 | 'e'<<24
	falseWord = 'f' | 'a'<<8 | 'l'<<16 | 's'<<24 | 'e'<<32
)

// predict follows known steps from a state for as long as one fits. It returns the state where
// none did, or nil at the end of the value. It makes no call, so its variables stay in registers.
func (s *Shredder) predict(from *state) *state {
	text := unsafe.Pointer(unsafe.SliceData(s.Text))
	at, try := s.At, &from.step
	for try != nil {
		head := unsafe.Pointer(&try.head)
		if (wordAt(text, at)&try.mask[0]^wordAt(head, 0))|(wordAt(text, at+8)&try.mask[1]^wordAt(head, 8)) != 0 ||
			len(try.literal) > 16 && !try.hasTail(text, at) {
			try = try.other
			continue
		}
		start := at + len(try.literal)
		end := start
		var t Token
		switch op := try.op; {
		case op == opString:
			kind := String
			for {
				end += bits.TrailingZeros64(bitsAt(s.index.stops, end))
				c := byteAt(text, end)
				if c == '"' {
					break
				}
				switch {
				case end >= len(s.Text) || c < ' ' || end-start > maxValue/2:
					goto unfit
				case c != '\\':
				case unescapes[byteAt(text, end+1)] != 0:
					end, kind = end+2, Escaped
				case byteAt(text, end+1) == 'u' && isHex(byteAt(text, end+2)) && isHex(byteAt(text, end+3)) &&
					isHex(byteAt(text, end+4)) && isHex(byteAt(text, end+5)):
					end, kind = end+6, Escaped
				default:
					goto unfit
				}
			}
			t = makeToken(kind, start, end-start)
			end++
		case op == opNumber:
			first := byteAt(text, end)
			kind := Integer
			if first == '-' {
				end++
				first = byteAt(text, end)
			}
			nonDigits := bitsAt(s.index.nonDigits, end)
			length := bits.TrailingZeros64(nonDigits)
			if uint(length-1) >= window-1 || first == '0' && length > 1 {
				goto unfit
			}
			if byteAt(text, end+length) == '.' {
				point := length
				length = bits.TrailingZeros64(nonDigits & (nonDigits - 1))
				kind = Fraction
				if length == point+1 || length >= window {
					goto unfit
				}
			}
			end += length
			if byteAt(text, end)|0x20 == 'e' {
				goto unfit
			}
			t = makeToken(kind, start, end-start)
		case op == opLiteral:
			t = try.token + makeToken(None, at, 0)
		case op == opBoolean:
			// Either is as likely as the other, so the choice is made without a branch.
			word := wordAt(text, end)
			truth := int(word >> 4 & 1)
			if word&(1<<40-1)<<(uint(truth)*8+24) != (falseWord<<24)^-uint64(truth)&(falseWord<<24^trueWord<<32) {
				goto unfit
			}
			end += 5 - truth
			t = makeToken(False+Kind(truth), start, end-start)
		case end <= len(s.Text):
			s.At = end
			return nil
		}
		if end > len(s.Text) {
			goto unfit
		}
		if tokens := try.tokens; tokens != nil {
			n := len(*tokens)
			if n == cap(*tokens) {
				goto unfit
			}
			*tokens = (*tokens)[:n+1]
			(*tokens)[n] = t
		}
		at, from = end, try.next
		try = &from.step
		continue
	unfit:
		try = try.other
	}
	s.At = at
	return from
}
