package text

import (
	"encoding/binary"
	"strings"

	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/exec/function"
	"github.com/gosql/gosql/internal/memory"
	"github.com/gosql/gosql/internal/simd"
)

func searchFunctions() []function.Def {
	return []function.Def{{
		Name: "contains", Usage: "contains(value, part)", Infallible: true,
		Doc:      "Tests whether a string or a binary value has part in it.",
		Examples: function.Shows("contains('columnar', 'lum')", "true"),
		Bind:     signature(types.Boolean, 2, subject, subject),
		Compile: func(*function.Site) (function.Kernel, error) {
			var f finder
			return marking(f.mark), nil
		},
	}, {
		Name: "startswith", Usage: "startswith(value, prefix)", Infallible: true,
		Doc:      "Tests whether a string or a binary value starts with prefix.",
		Examples: function.Shows("startswith('columnar', 'col')", "true"),
		Bind:     signature(types.Boolean, 2, subject, subject), Compile: function.Stateless(marking(markPrefixed)),
	}, {
		Name: "endswith", Usage: "endswith(value, suffix)", Infallible: true,
		Doc:      "Tests whether a string or a binary value ends with suffix.",
		Examples: function.Shows("endswith('columnar', 'col')", "false"),
		Bind:     signature(types.Boolean, 2, subject, subject), Compile: function.Stateless(marking(markSuffixed)),
	}, {
		Name: "instr", Usage: "instr(str, part)", Infallible: true,
		Doc:      "Returns the position of the first part in str, from 1, or 0 if there is none.",
		Examples: function.Shows("instr('banana', 'an')", "2"),
		Bind:     signature(types.Int, 2, types.String, types.String),
		Compile:  computing(func(r row) int32 { return position(r.text(0), r.text(1), 1) }),
	}, {
		Name: "locate", Aliases: []string{"position"}, Usage: "locate(part, str[, start])", HandlesNulls: true, Infallible: true,
		Doc:      "Returns the position of the first part in str at or after start, or 0 if there is none. Also written position(part IN str).",
		Examples: function.Shows("locate('an', 'banana', 3)", "4"),
		Bind:     signature(types.Int, 2, types.String, types.String, types.Int), Compile: function.Stateless(function.EachRow(locate)),
	}, {
		Name: "find_in_set", Usage: "find_in_set(item, list)", Infallible: true,
		Doc:      "Returns the position of item, from 1, in a list that is separated by commas, or 0 if it is not there.",
		Examples: function.Shows("find_in_set('b', 'ab,b,c')", "2"),
		Bind:     signature(types.Int, 2, types.String, types.String),
		Compile: computing(func(r row) (n int32) {
			for item := range strings.SplitSeq(r.text(1), ",") {
				n++
				if item == r.text(0) {
					return n
				}
			}
			return 0
		}),
	}}
}

func position(text, part string, start int) int32 {
	if start < 1 || part == "" {
		return int32(simd.Bit(start >= 1))
	}
	rest := text[inChars.skip(text, start-1):]
	at := strings.Index(rest, part)
	if at < 0 {
		return 0
	}
	return int32(start + inChars.count(rest[:at]))
}

func locate(out *columnar.Vector, args []*columnar.Vector, i int) error {
	switch r := (row{args, i}); {
	case len(args) > 2 && r.isNull(2):
		columnar.Values[int32](out)[i] = 0
	case r.isNull(0) || r.isNull(1):
		out.SetNull(i)
	default:
		columnar.Values[int32](out)[i] = position(r.text(1), r.text(0), r.intOr(2, 1))
	}
	return nil
}

// A batch is some strings, and a flag for each that a test sets.
type batch struct {
	flags []bool
	spans []columnar.Span
	heap  []byte
}

func batchOf(out, in *columnar.Vector, from, to int) batch {
	return batch{columnar.Values[bool](out)[from:to], columnar.Values[columnar.Span](in)[from:to], in.Heap()}
}

func (b batch) text(i int) string {
	return memory.String(b.spans[i].Of(b.heap))
}

// marking returns the kernel of a test of the first argument for the second.
func marking(mark func(b batch, part string)) function.Kernel {
	return func(out *columnar.Vector, args []*columnar.Vector) error {
		return function.EachRun(out, args[1], func(part string, from, to int) error {
			mark(batchOf(out, args[0], from, to), part)
			return nil
		})
	}
}

func markPrefixed(b batch, prefix string) {
	markAffixed(b, prefix, 0)
}

func markSuffixed(b batch, suffix string) {
	markAffixed(b, suffix, -1)
}

// markAffixed tests the start of each string if atEnd is 0, and its end if that is -1. It compares
// the first 8 bytes without a branch, and so seldom has to look further.
func markAffixed(b batch, affix string, atEnd int) {
	var padded [8]byte
	mask := uint64(1)<<(8*copy(padded[:], affix)) - 1
	head := binary.LittleEndian.Uint64(padded[:])
	flags, heap := b.flags[:len(b.spans)], b.heap
	for i, span := range b.spans {
		spare := span.Len() - len(affix)
		at := span.Start() + max(spare, 0)&atEnd
		if at+8 <= len(heap) {
			flags[i] = (binary.LittleEndian.Uint64(heap[at:])^head)&mask|uint64(spare>>63) == 0
			if len(affix) <= 8 || !flags[i] {
				continue
			}
		}
		flags[i] = spare >= 0 && string(heap[at:at+len(affix)]) == affix
	}
}

// A finder looks for a needle in many strings at once.
type finder struct {
	starts []int
}

// mark flags the strings that have needle in them. If they lie close together and in order, it makes one
// vectorized pass over their part of the heap, and then hands out the occurrences to the strings.
func (f *finder) mark(b batch, needle string) {
	const fewRows, longestProbed = 8, 256
	flags := b.flags[:len(b.spans)]
	e := extentOf(b.spans)
	if len(needle) < 2 || len(needle) > longestProbed || len(b.spans) < fewRows || !e.dense || !e.ascending {
		for i := range flags {
			flags[i] = strings.Contains(b.text(i), needle)
		}
		return
	}
	f.starts = simd.Occurrences(f.starts[:0], b.heap[e.from:e.to], memory.StringBytes(needle))
	if len(f.starts) == 0 {
		clear(flags)
		return
	}
	f.starts = append(f.starts, e.to)
	next := f.starts
	for i, span := range b.spans {
		for next[0]+e.from < span.Start() && span.Len() > 0 {
			next = next[1:]
		}
		flags[i] = next[0]+e.from+len(needle) <= span.End() && span.Len() > 0
	}
}
