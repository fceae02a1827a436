package text

import (
	"encoding/binary"
	"math"
	"strings"
	"unicode/utf8"

	"github.com/gosql/gosql/catalyst/expr"
	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/exec/function"
	"github.com/gosql/gosql/internal/memory"
	"github.com/gosql/gosql/internal/simd"
	"github.com/gosql/gosql/internal/sqlerr"
)

func substringFunctions() []function.Def {
	return []function.Def{{
		Name: "substring", Aliases: []string{"substr"}, Usage: "substring(value, pos[, len])", Infallible: true,
		Doc: "Returns len characters of a string, or bytes of a binary value, from position pos. " +
			"The first position is 1, and a negative one counts from the end.",
		Examples: []function.Example{{SQL: "substring('columnar', 3, 4)", Want: "lumn"}, {SQL: "substring('columnar' FROM -2)", Want: "ar"}},
		Bind:     signature(subject, 2, subject, types.Int, types.Int), Compile: function.Stateless(substrings),
	}, {
		Name: "left", Usage: "left(value, len)",
		Doc:      "Returns the first len characters of a string, or bytes of a binary value.",
		Examples: function.Shows("left('columnar', 3)", "col"),
		Bind: func(b *function.Binder) (expr.Expr, error) {
			b.Arity(2, 2)
			b.Expect(1, types.Int)
			return b.Apply("substring", b.Args[0], expr.Int(types.Int, 1), b.Args[1]), nil
		},
	}, {
		Name: "right", Usage: "right(str, len)", Infallible: true,
		Doc:      "Returns the last len characters of str.",
		Examples: function.Shows("right('columnar', 3)", "nar"),
		Bind:     signature(types.String, 2, types.String, types.Int),
		Compile: cutting(func(text string, r row) (int, int) {
			// No character that starts further back than its longest form can reach the last bytes.
			if from := len(text) - max(r.int(1), 0); from >= utf8.UTFMax && isASCII(text[from-utf8.UTFMax:]) {
				return from, len(text)
			}
			return inChars.skip(text, inChars.count(text)-r.int(1)), len(text)
		}),
	}, {
		Name: "substring_index", Usage: "substring_index(str, delimiter, count)", Infallible: true,
		Doc:      "Returns what is before the count-th delimiter or, if count is negative, after that delimiter from the end.",
		Examples: function.Shows("substring_index('a/b/c/d', '/', -2)", "c/d"),
		Bind:     signature(types.String, 3, types.String, types.String, types.Int), Compile: cutting(substringIndex),
	}, {
		Name: "split_part", Usage: "split_part(str, delimiter, n)",
		Doc:      "Splits str at each delimiter and returns part n, from 1, or from the end if n is negative. A missing part is empty.",
		Examples: function.Shows("split_part('a::b::c', '::', 2)", "b"),
		Bind:     signature(types.String, 3, types.String, types.String, types.Int),
		Compile: func(site *function.Site) (function.Kernel, error) {
			cut, err := cutting(splitPart)(site)
			return func(out *columnar.Vector, args []*columnar.Vector) error {
				for i, n := range columnar.Values[int32](args[2]) {
					if n == 0 && !out.IsNull(i) {
						return sqlerr.New("INVALID_INDEX_OF_ZERO", "split_part: there is no part 0; the first is 1")
					}
				}
				return cut(out, args)
			}, err
		},
	}}
}

// substring returns the bytes that SQL's substring picks.
func (u unit) substring(text string, pos, length int) (from, to int) {
	start := max(pos-1, 0)
	if pos < 0 {
		start = u.count(text) + pos
	}
	from = u.skip(text, start)
	return from, from + u.skip(text[from:], length+min(start, 0))
}

func substrings(out *columnar.Vector, args []*columnar.Vector) error {
	heap := args[0].Heap()
	results := columnar.Values[columnar.Span](out)
	out.ShareHeap(heap)
	positions := columnar.Values[int32](args[1])
	var counts []int32
	if len(args) > 2 {
		counts = columnar.Values[int32](args[2])
	}
	u := unitOf(out.Type)
	for i, span := range columnar.Values[columnar.Span](args[0]) {
		pos, length := int(positions[i]), math.MaxInt32
		if counts != nil {
			length = int(counts[i])
		}
		// The commonest case, a few ASCII characters at the start, takes one load.
		if end := pos - 1 + length; pos > 0 && length >= 0 && end <= min(8, span.Len()) && span.Start()+8 <= len(heap) &&
			binary.LittleEndian.Uint64(heap[span.Start():])&(highBits>>(64-8*uint(end))) == 0 {
			results[i] = columnar.MakeSpan(span.Start()+pos-1, length)
			continue
		}
		from, to := u.substring(memory.String(span.Of(heap)), pos, length)
		results[i] = columnar.MakeSpan(span.Start()+from, to-from)
	}
	return nil
}

// substringIndex lets delimiters overlap, as Spark does.
func substringIndex(text string, r row) (from, to int) {
	delimiter := r.text(1)
	count := r.int(2)
	if delimiter == "" || count == 0 {
		return 0, 0
	}
	if count > 0 {
		for to = -1; count > 0; count-- {
			skipped := strings.Index(text[to+1:], delimiter)
			if skipped < 0 {
				return 0, len(text)
			}
			to += skipped + 1
		}
		return 0, to
	}
	for from = len(text) + 1; count < 0; count++ {
		at := strings.LastIndex(text[:from-1], delimiter)
		if at < 0 {
			return 0, len(text)
		}
		from = at + len(delimiter)
	}
	return from, len(text)
}

func splitPart(text string, r row) (from, to int) {
	delimiter := r.text(1)
	n := r.int(2)
	if delimiter == "" {
		return 0, len(text) * simd.Bit(n == 1 || n == -1)
	}
	if n < 0 {
		n += strings.Count(text, delimiter) + 2
	}
	for ; n > 0; n-- {
		length := strings.Index(text[from:], delimiter)
		switch {
		case n == 1 && length < 0:
			return from, len(text)
		case n == 1:
			return from, from + length
		case length < 0:
			return 0, 0
		}
		from += length + len(delimiter)
	}
	return 0, 0
}
