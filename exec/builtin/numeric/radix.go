package numeric

import (
	"encoding/binary"
	"encoding/hex"
	"math"
	"math/bits"
	"strconv"
	"strings"

	"github.com/gosql/gosql/catalyst/expr"
	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/exec/function"
	"github.com/gosql/gosql/internal/sqlerr"
)

const (
	upperDigits = "0123456789ABCDEF"
	maxBase     = 36
)

func radixFunctions() []function.Def {
	return []function.Def{
		total("bin", "(n)", "Returns the binary digits of the BIGINT n, in two's complement.", function.Shows("bin(10)", "1010"),
			perRow(types.BigInt, types.String, binaryDigits)),
		total("hex", "(x)", "Returns the hexadecimal digits of a BIGINT, or of the bytes of a string or binary.", function.Shows("hex(255) || hex('z')", "FF7A"),
			perRow(types.BigInt, types.String, hexDigits), perRow(types.Binary, types.String, hexOfBytes), perRow(types.String, types.String, hexOfBytes)),
		total("unhex", "(digits)", "Returns the bytes that hexadecimal digits stand for, or NULL if one is not a digit.", function.Shows("CAST(unhex('676F') AS STRING)", "go"),
			perRow(types.String, types.Binary, bytesOfHex)),
		{
			Name:     "conv",
			Usage:    "conv(digits, from_base, to_base)",
			Doc:      "Converts a 64-bit number between bases from 2 to 36. The result is unsigned, unless to_base is negative.",
			Examples: function.Shows("conv('ff', 16, 3)", "100110"),
			Overloads: []function.Overload{{
				Params: function.Takes(types.String, types.Int, types.Int),
				Result: types.String,
				Compile: func(site *function.Site) (function.Kernel, error) {
					return function.EachRow(baseConverter{site.Mode}.convert), nil
				},
			}},
		},
	}
}

// perRow declares a function of one argument that cannot fail, by what it does to row i.
func perRow(param, result *types.Type, row func(out, in *columnar.Vector, i int)) function.Overload {
	kernel := func(out *columnar.Vector, args []*columnar.Vector) error {
		for i := range out.Len() {
			if !out.IsNull(i) {
				row(out, args[0], i)
			}
		}
		return nil
	}
	return function.Overload{Params: function.Takes(param), Result: result, Kernel: kernel}
}

// newText gives row i of out so many bytes, and returns them to be filled.
func newText(out *columnar.Vector, i, length int) []byte {
	if err := columnar.CheckLength(int64(length)); err != nil {
		panic(err) // see sqlerr.Recover
	}
	columnar.Values[columnar.Span](out)[i] = columnar.MakeSpan(out.GrowHeap(length), length)
	return out.Bytes(i)
}

func binaryDigits(out, in *columnar.Vector, i int) {
	const spread, lowBits, zeros = 0x8040201008040201, 0x0101010101010101, 0x3030303030303030
	x := uint64(columnar.Values[int64](in)[i])
	length := bits.Len64(x | 1)
	heap := out.Heap()
	end := len(heap) + length
	for x <<= 64 - length; len(heap) < end; x <<= 8 {
		// The product has each bit of the top byte at the top of a byte of its own.
		heap = binary.LittleEndian.AppendUint64(heap, x>>56*spread>>7&lowBits|zeros)
	}
	out.SetAppended(i, heap[:end])
}

func hexDigits(out, in *columnar.Vector, i int) {
	x := uint64(columnar.Values[int64](in)[i])
	text := newText(out, i, (bits.Len64(x|1)+3)/4)
	for at := len(text) - 1; at >= 0; at-- {
		text[at] = upperDigits[x&15]
		x >>= 4
	}
}

func hexOfBytes(out, in *columnar.Vector, i int) {
	data := in.Bytes(i)
	text := newText(out, i, 2*len(data))
	for at, c := range data {
		text[2*at], text[2*at+1] = upperDigits[c>>4], upperDigits[c&15]
	}
}

func bytesOfHex(out, in *columnar.Vector, i int) {
	digits := in.Bytes(i)
	heap := out.Heap()
	var firstErr error
	if len(digits)%2 != 0 {
		heap, firstErr = hex.AppendDecode(heap, []byte{'0', digits[0]})
		digits = digits[1:]
	}
	if heap, err := hex.AppendDecode(heap, digits); err == nil && firstErr == nil {
		out.SetAppended(i, heap)
	} else {
		out.SetNull(i)
	}
}

type baseConverter struct{ mode expr.Mode }

func (k baseConverter) convert(out *columnar.Vector, args []*columnar.Vector, i int) error {
	text := strings.Trim(args[0].Text(i), " ")
	from, to := int(columnar.Values[int32](args[1])[i]), int(columnar.Values[int32](args[2])[i])
	signed, to := to < 0, max(to, -to)
	if text == "" || min(from, to) < 2 || max(from, to) > maxBase {
		out.SetNull(i)
		return nil
	}
	digits, negative := strings.CutPrefix(text, "-")
	x, fits := leadingNumber(digits, uint64(from))
	if !fits && k.mode == expr.ANSI {
		return sqlerr.New("ARITHMETIC_OVERFLOW", "conv: %q in base %d has more than 64 bits", text, from)
	}
	switch high := x > math.MaxInt64; {
	case signed && high:
		x, negative = -x, true
	case !signed && negative && high:
		x = math.MaxUint64
	case !signed && negative:
		x = -x
	}
	heap := out.Heap()
	if signed && negative {
		heap = append(heap, '-')
	}
	out.SetAppended(i, strconv.AppendUint(heap, x, to))
	result := out.Bytes(i)
	for at, c := range result {
		if c >= 'a' {
			result[at] = c - 'a' + 'A'
		}
	}
	return nil
}

// leadingNumber reads digits up to the first that the base does not have. On overflow it gives all ones.
func leadingNumber(text string, base uint64) (x uint64, fits bool) {
	for _, c := range []byte(text) {
		digit := uint64(maxBase)
		if c-'0' <= 9 {
			digit = uint64(c - '0')
		} else if letter := c | 0x20 - 'a'; letter < 26 {
			digit = uint64(letter) + 10
		}
		if digit >= base {
			break
		}
		high, low := bits.Mul64(x, base)
		x = low + digit
		if high != 0 || x < low {
			return math.MaxUint64, false
		}
	}
	return x, true
}
