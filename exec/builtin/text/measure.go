package text

import (
	"math"

	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/exec/function"
	"github.com/gosql/gosql/internal/memory"
	"github.com/gosql/gosql/internal/simd"
)

func measureFunctions() []function.Def {
	return []function.Def{{
		Name: "length", Aliases: []string{"len", "char_length", "character_length"}, Usage: "length(value)", Infallible: true,
		Doc:      "Returns the characters in a string, or the bytes in a binary value.",
		Examples: function.Shows("length('café ')", "5"),
		Bind:     signature(types.Int, 1, subject), Compile: compileLength,
	}, {
		Name: "octet_length", Usage: "octet_length(value)", Infallible: true,
		Doc:      "Returns the bytes in a string or a binary value.",
		Examples: function.Shows("octet_length('café')", "5"),
		Bind:     signature(types.Int, 1, subject), Compile: function.Stateless(sizes(0)),
	}, {
		Name: "bit_length", Usage: "bit_length(value)", Infallible: true,
		Doc:      "Returns the bits in a string or a binary value.",
		Examples: function.Shows("bit_length('café')", "40"),
		Bind:     signature(types.Int, 1, subject), Compile: function.Stateless(sizes(3)),
	}, {
		Name: "ascii", Usage: "ascii(str)", Infallible: true,
		Doc:      "Returns the code point of the first character, or 0 for the empty string.",
		Examples: function.Shows("ascii('état')", "233"),
		Bind:     signature(types.Int, 1, types.String),
		Compile: computing(func(r row) int32 {
			for _, first := range r.text(0) {
				return first
			}
			return 0
		}),
	}, {
		Name: "levenshtein", Usage: "levenshtein(a, b[, threshold])", Infallible: true,
		Doc:      "Returns the fewest characters to insert, delete or replace to turn a into b, or -1 if that is above threshold.",
		Examples: function.Shows("levenshtein('gopher', 'goffer')", "2"),
		Bind:     signature(types.Int, 2, types.String, types.String, types.Int),
		Compile: func(site *function.Site) (function.Kernel, error) {
			var scratch editScratch
			return computing(func(r row) int32 {
				return int32(scratch.distance(r.text(0), r.text(1), r.intOr(2, math.MaxInt32)))
			})(site)
		},
	}, {
		Name: "luhn_check", Usage: "luhn_check(str)", Infallible: true,
		Doc:      "Tests whether str is digits that pass the Luhn checksum, as card numbers do.",
		Examples: function.Shows("luhn_check('4242')", "true"),
		Bind:     signature(types.Boolean, 1, types.String), Compile: computing(passesLuhn),
	}}
}

func sizes(shift uint) function.Kernel {
	return func(out *columnar.Vector, args []*columnar.Vector) error {
		results := columnar.Values[int32](out)
		for i, span := range columnar.Values[columnar.Span](args[0]) {
			results[i] = int32(span.Len()) << shift
		}
		return nil
	}
}

func compileLength(site *function.Site) (function.Kernel, error) {
	inBytesOf := sizes(0)
	if unitOf(site.Args[0].Type()) == inBytes {
		return inBytesOf, nil
	}
	var counter charCounter
	return func(out *columnar.Vector, args []*columnar.Vector) error {
		spans := columnar.Values[columnar.Span](args[0])
		heap := args[0].Heap()
		e := extentOf(spans)
		if e.isASCII(heap) {
			return inBytesOf(out, args)
		}
		counter.count(columnar.Values[int32](out), spans, heap, e)
		return nil
	}, nil
}

type editScratch struct {
	a, b  []rune
	costs []int
}

func appendRunes(runes []rune, text string) []rune {
	for _, r := range text {
		runes = append(runes, r)
	}
	return runes
}

// distance fills only the band of the table that is within threshold of the diagonal.
func (s *editScratch) distance(first, second string, threshold int) int {
	s.a, s.b = appendRunes(s.a[:0], first), appendRunes(s.b[:0], second)
	if max(len(s.a)-len(s.b), len(s.b)-len(s.a)) > threshold {
		return -1
	}
	s.costs = memory.Reuse(s.costs, len(s.b)+1)
	costs := s.costs
	for j := range costs {
		costs[j] = j
	}
	for i, x := range s.a {
		from := max(0, i-threshold)
		diagonal := costs[from]
		costs[from] = i + 1
		for j := from; j < min(len(s.b), i+threshold+1); j++ {
			diagonal, costs[j+1] = costs[j+1], min(costs[j]+1, costs[j+1]+1, diagonal+simd.Bit(x != s.b[j]))
		}
	}
	if costs[len(s.b)] > threshold {
		return -1
	}
	return costs[len(s.b)]
}

func passesLuhn(r row) bool {
	digits := r.bytes(0)
	sum := 0
	for i, c := range digits {
		if c-'0' > 9 {
			return false
		}
		weighted := int(c-'0') << ((len(digits) - 1 - i) & 1)
		sum += weighted/10 + weighted%10
	}
	return len(digits) > 0 && sum%10 == 0
}
