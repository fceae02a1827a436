package text

import (
	"slices"
	"strings"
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
		Bind:     signature(types.String, 1, types.String), Compile: compileCase('a', cases.Upper),
	}, {
		Name: "lower", Aliases: []string{"lcase"}, Usage: "lower(str)", Infallible: true,
		Doc:      "Returns str in lower case, by Unicode's rules.",
		Examples: function.Shows("lower('ÉCOLE')", "école"),
		Bind:     signature(types.String, 1, types.String), Compile: compileCase('A', cases.Lower),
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

// compileCase makes the kernel that changes the case of the letters from first. It maps the ASCII letters of a dense
// batch in one pass, and then does again the strings that have other characters.
func compileCase(first byte, newCaser func(language.Tag, ...cases.Option) cases.Caser) func(*function.Site) (function.Kernel, error) {
	return func(*function.Site) (function.Kernel, error) {
		caser := newCaser(language.Und)
		return func(out *columnar.Vector, args []*columnar.Vector) error {
			heap, spans := args[0].Heap(), columnar.Values[columnar.Span](args[0])
			results, e := columnar.Values[columnar.Span](out), extentOf(spans)
			if e.dense {
				at := out.GrowHeap(e.to - e.from)
				simd.FlipCase(out.Heap()[at:], heap[e.from:e.to], first)
				for i, span := range spans {
					if span.Len() > 0 {
						results[i] = columnar.MakeSpan(span.Start()-e.from+at, span.Len())
					}
				}
				if simd.IsASCII(heap[e.from:e.to]) {
					return nil
				}
			}
			for i, span := range spans {
				if text := span.Of(heap); !simd.IsASCII(text) {
					out.SetAppended(i, appendCased(out.Heap(), caser, memory.String(text)))
				} else if !e.dense {
					out.SetBytes(i, text)
					simd.FlipCase(out.Bytes(i), text, first)
				}
			}
			return nil
		}, nil
	}
}

func compileInitcap(site *function.Site) (function.Kernel, error) {
	lower, title := cases.Lower(language.Und), cases.Title(language.Und)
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
