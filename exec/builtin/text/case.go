package text

import (
	"encoding/binary"
	"math/bits"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/exec/function"
	"github.com/gosql/gosql/internal/memory"
	"github.com/gosql/gosql/internal/simd"
	"golang.org/x/text/cases"
	"golang.org/x/text/language"
)

func caseFunctions() []function.Def {
	return []function.Def{{
		Name: "upper", Aliases: []string{"ucase"}, Usage: "upper(str)", Infallible: true,
		Doc:      "Returns str in upper case, by Unicode's rules.",
		Examples: function.Shows("upper('Straße')", "STRASSE"),
		Bind:     signature(types.String, 1, types.String), Compile: toUpper.compile,
	}, {
		Name: "lower", Aliases: []string{"lcase"}, Usage: "lower(str)", Infallible: true,
		Doc:      "Returns str in lower case, by Unicode's rules.",
		Examples: function.Shows("lower('ÉCOLE')", "école"),
		Bind:     signature(types.String, 1, types.String), Compile: toLower.compile,
	}, {
		Name: "initcap", Usage: "initcap(str)", Infallible: true,
		Doc:      "Returns str in lower case, but with a capital at its start and after each space.",
		Examples: function.Shows("initcap('new YORK-on-sea')", "New York-on-sea"),
		Bind:     signature(types.String, 1, types.String), Compile: compileInitcap,
	}}
}

// appendCased appends text as caser maps it.
func appendCased(dst []byte, caser cases.Caser, text string) []byte {
	const growth = 3 // no character's mapping is longer than this many times its bytes
	dst = slices.Grow(dst, growth*len(text)+utf8.UTFMax)
	caser.Reset()
	n, _, _ := caser.Transform(dst[len(dst):cap(dst)], memory.StringBytes(text), true) // it fails only for lack of room
	return dst[:len(dst)+n]
}

// A casing is a change to upper or to lower case.
type casing struct {
	// first is the first of the ASCII letters that change.
	first    byte
	newCaser func(language.Tag, ...cases.Option) cases.Caser
	// pairs has what each character of two bytes becomes, or zeros unless that is always two bytes too.
	pairs func() *[twoByteEnd][2]byte
}

const twoByteEnd = 0x800

var (
	toUpper = casing{'a', cases.Upper, sync.OnceValue(func() *[twoByteEnd][2]byte { return pairsOf(cases.Upper(language.Und)) })}
	toLower = casing{'A', cases.Lower, sync.OnceValue(func() *[twoByteEnd][2]byte { return pairsOf(cases.Lower(language.Und)) })}
)

func pairsOf(caser cases.Caser) *[twoByteEnd][2]byte {
	pairs := new([twoByteEnd][2]byte)
	var mapped []byte
	for c := rune(utf8.RuneSelf); c < twoByteEnd; c++ {
		mapped = appendCased(mapped[:0], caser, string(c))
		if len(mapped) == 2 && c != 'Σ' { // a sigma depends on its neighbours
			pairs[c] = [2]byte(mapped)
		}
	}
	return pairs
}

// patch maps into out the characters of text past ASCII, and reports whether all were pairs.
func patch(out, text []byte, pairs *[twoByteEnd][2]byte) bool {
	for at := 0; at < len(text); {
		if at+8 <= len(text) {
			ascii := bits.TrailingZeros64(binary.LittleEndian.Uint64(text[at:])&highBits) / 8
			at += ascii
			if ascii == 8 {
				continue
			}
		}
		if text[at] < utf8.RuneSelf {
			at++
			continue
		}
		if text[at]&0xe0 != 0xc0 || at+1 == len(text) || utf8.RuneStart(text[at+1]) {
			return false
		}
		pair := pairs[int(text[at]&0x1f)<<6|int(text[at+1]&0x3f)]
		if pair[0] == 0 {
			return false
		}
		at += copy(out[at:at+2], pair[:])
	}
	return true
}

// compile makes a kernel that maps the ASCII letters, of a dense batch in one pass, and then mends the strings
// that have other characters.
func (c casing) compile(*function.Site) (function.Kernel, error) {
	caser := c.newCaser(language.Und)
	var counter charCounter
	var lengths []int32
	return func(out *columnar.Vector, args []*columnar.Vector) error {
		heap := args[0].Heap()
		spans := columnar.Values[columnar.Span](args[0])
		e := extentOf(spans)
		c.mapASCII(out, spans, heap, e)
		if e.isASCII(heap) {
			return nil
		}
		lengths = memory.Reuse(lengths, len(spans))
		counter.count(lengths, spans, heap, e)
		for i, span := range spans {
			if int(lengths[i]) != span.Len() && !patch(out.Bytes(i), span.Of(heap), c.pairs()) {
				out.SetAppended(i, appendCased(out.Heap(), caser, memory.String(span.Of(heap))))
			}
		}
		return nil
	}, nil
}

func (c casing) mapASCII(out *columnar.Vector, spans []columnar.Span, heap []byte, e extent) {
	if !e.dense {
		for i, span := range spans {
			out.SetBytes(i, span.Of(heap))
			simd.FlipCase(out.Bytes(i), span.Of(heap), c.first)
		}
		return
	}
	at := out.GrowHeap(e.to - e.from)
	results := columnar.Values[columnar.Span](out)
	simd.FlipCase(out.Heap()[at:], heap[e.from:e.to], c.first)
	for i, span := range spans {
		if span.Len() > 0 {
			results[i] = columnar.MakeSpan(span.Start()-e.from+at, span.Len())
		}
	}
}

func compileInitcap(site *function.Site) (function.Kernel, error) {
	lower := cases.Lower(language.Und)
	title := cases.Title(language.Und)
	var lowered []byte
	return building(func(dst []byte, r row) ([]byte, error) {
		for word := range strings.SplitAfterSeq(r.text(0), " ") {
			if isASCII(word) {
				start, head := len(dst), min(1, len(word))
				dst = append(dst, word...)
				simd.FlipCase(dst[start:], dst[start:start+head], 'a')
				simd.FlipCase(dst[start+head:], dst[start+head:], 'A')
				continue
			}
			// The whole word is lowered, because a sigma depends on the letters before it.
			head := word[:inChars.skip(word, 1)]
			lowered = appendCased(lowered[:0], lower, head)
			skipped := len(lowered)
			lowered = appendCased(lowered[:0], lower, word)
			dst = append(appendCased(dst, title, head), lowered[min(skipped, len(lowered)):]...)
		}
		return dst, nil
	})(site)
}
