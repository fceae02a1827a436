package text

import (
	"encoding/binary"
	"math"
	"math/bits"

	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/internal/memory"
	"github.com/gosql/gosql/internal/simd"
)

// A unit is what lengths and positions count.
type unit bool

const (
	inBytes unit = false
	inChars unit = true
)

func unitOf(t *types.Type) unit {
	return t.Kind != types.KindBinary
}

const highBits = 0x8080808080808080

func wordAt(text string, at int) uint64 {
	return binary.LittleEndian.Uint64(memory.StringBytes(text)[at:])
}

func isASCII(text string) bool {
	return simd.IsASCII(memory.StringBytes(text))
}

// charSize returns the bytes in the character that starts with c. As in Spark, it trusts that byte, and one
// that can start no character stands alone.
func charSize(c byte) int {
	if c < 0xc2 || c > 0xf4 {
		return 1
	}
	return bits.LeadingZeros8(^c)
}

// count returns the length of text.
func (u unit) count(text string) int {
	if u == inBytes || isASCII(text) {
		return len(text)
	}
	n := 0
	for at := 0; at < len(text); n++ {
		if at+8 <= len(text) && wordAt(text, at)&highBits == 0 {
			at += 8
			n += 7
		} else {
			at += charSize(text[at])
		}
	}
	return n
}

// skip returns the bytes in the first n units of text, or in all of it.
func (u unit) skip(text string, n int) int {
	n = max(0, min(n, len(text)))
	if u == inBytes || isASCII(text[:n]) {
		return n
	}
	at := 0
	for ; n > 0 && at < len(text); n-- {
		at += charSize(text[at])
	}
	return min(at, len(text))
}

// An extent is the part of a heap that a batch of strings lies in.
type extent struct {
	from, to int
	// dense is set if the strings fill enough of it for one pass over it all to beat a pass over each.
	dense bool
	// ascending is set if no string starts before an earlier one. Empty strings do not count.
	ascending bool
}

func extentOf(spans []columnar.Span) extent {
	from := math.MaxInt
	to := 0
	total := 0
	last := 0
	descents := 0
	for _, span := range spans {
		if span.Len() > 0 {
			descents |= span.Start() - last
			last = span.Start()
			from = min(from, last)
			to = max(to, span.End())
			total += span.Len()
		}
	}
	from = min(from, to)
	return extent{from: from, to: to, dense: to-from <= 2*total+16*len(spans), ascending: descents >= 0}
}

// A charCounter counts the characters of many strings at once.
type charCounter struct {
	index simd.CharIndex
}

// count sets the length of each string. If they lie close together, it indexes their part of the heap in one pass.
func (c *charCounter) count(lengths []int32, spans []columnar.Span, heap []byte, e extent) {
	indexed := e.dense && c.index.Build(heap[e.from:e.to])
	for i, span := range spans {
		n := -1
		if indexed && span.Len() > 0 {
			n = c.index.Count(span.Start()-e.from, span.End()-e.from)
		}
		if n < 0 {
			n = inChars.count(memory.String(span.Of(heap)))
		}
		lengths[i] = int32(n)
	}
}

// isASCII reports whether one quick pass shows that all the strings are ASCII.
func (e extent) isASCII(heap []byte) bool {
	return e.dense && simd.IsASCII(heap[e.from:e.to])
}
