package jsontext

import (
	"encoding/binary"
	"math"

	"github.com/gosql/gosql/internal/memory"
)

// Padding is the room that a [Shredder] needs past the end of its text. It may hold anything.
const Padding = maxLiteral + 16

// An index has a bit for each byte of a text, in two bitmaps that give the end of a value in one step.
// Neither depends on where strings begin, so building them carries nothing from block to block.
type index struct {
	// stops marks quotes, backslashes and control characters, and nonDigits all but digits.
	// Both are all ones for some way past the text.
	stops, nonDigits []uint64
	ascii            bool
}

// build indexes text, which has [Padding].
func (x *index) build(text []byte) {
	const tail = Padding/64 + 3
	blocks := (len(text) + 63) / 64
	x.stops = memory.Reuse(x.stops, blocks+tail)
	x.nonDigits = memory.Reuse(x.nonDigits, blocks+tail)
	x.ascii = blocks == 0 || classify(x.stops, x.nonDigits, text[:blocks*64])
	for i := blocks; i < blocks+tail; i++ {
		x.stops[i], x.nonDigits[i] = math.MaxUint64, math.MaxUint64
	}
}

func classifyWords(stopWords, nonDigitWords []uint64, text []byte) (ascii bool) {
	const gatherHighBits = 0x0002040810204081
	stopBits, nonDigitBits := memory.Bytes(stopWords), memory.Bytes(nonDigitWords)
	var all uint64
	for i := range len(text) / 8 {
		word := binary.LittleEndian.Uint64(text[i*8:])
		stopBits[i] = byte(stops(word) * gatherHighBits >> 56)
		nonDigitBits[i] = ^byte(below(word^'0'*eachByte, 10) * gatherHighBits >> 56)
		all |= word
	}
	return all&highBits == 0
}
