package parquet

import (
	"encoding/binary"
	"encoding/hex"
	"math"

	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/internal/decimal"
	"github.com/gosql/gosql/internal/simd"
	"github.com/gosql/gosql/internal/sqlerr"
	"github.com/gosql/gosql/sources"
)

// A converter sets the rows of out, which has been reset to its type, from those of in. Neither has NULLs.
type converter func(out, in *columnar.Vector) error

// A conversion takes the stored values of a leaf to the type that a table has for it.
type conversion struct {
	stored, natural, target *types.Type
	convert                 converter
	naturalOut, targetOut   columnar.Vector
}

func newConversion(leaf *node, target *types.Type) conversion {
	c := conversion{stored: leaf.typ, natural: leaf.typ, target: target, convert: leaf.convert}
	if c.convert != nil {
		c.stored = storedType(leaf.physical)
	}
	return c
}

// apply returns in as the target type. The result is good until the next call.
func (c *conversion) apply(in *columnar.Vector) (*columnar.Vector, error) {
	if c.convert != nil {
		c.naturalOut.Reset(c.natural, in.Len())
		if err := c.convert(&c.naturalOut, in); err != nil {
			return nil, err
		}
		in = &c.naturalOut
	}
	if c.natural.Equal(c.target) {
		return in, nil
	}
	return &c.targetOut, sources.Convert(&c.targetOut, in, c.target)
}

func toNulls(_, _ *columnar.Vector) error {
	return nil
}

func fromInt32(out, in *columnar.Vector) error {
	simd.Widen(columnar.Values[int64](out), columnar.Values[int32](in))
	return nil
}

func fromUint32(out, in *columnar.Vector) error {
	values := columnar.Values[int64](out)
	for i, x := range columnar.Values[int32](in)[:len(values)] {
		values[i] = int64(uint32(x))
	}
	return nil
}

func fromUint64(out, in *columnar.Vector) error {
	stored := columnar.Values[int64](in)
	if lo, _ := in.Bounds(); lo >= 0 {
		copy(columnar.Values[int64](out), stored)
		return nil
	}
	out.Widen()
	values := columnar.Values[decimal.Int128](out)
	for i, x := range stored {
		values[i] = decimal.Int128{Lo: uint64(x)}
	}
	return nil
}

// fromBigEndian reads decimals that are stored as two's complement bytes.
func fromBigEndian(out, in *columnar.Vector) error {
	values := columnar.Values[int64](out)
	heap := in.Heap()
	done := 0
	for _, span := range columnar.Values[columnar.Span](in) {
		start := span.Start()
		n := span.Len()
		if n == 0 || n > 16 || start+8 > len(heap) {
			break
		}
		x := int64(binary.BigEndian.Uint64(heap[start:]))
		if n <= 8 {
			x >>= (64 - 8*n) & 63
		} else {
			high := x >> ((128 - 8*n) & 63)
			x = int64(binary.BigEndian.Uint64(heap[start+n-8:]))
			if high != x>>63 {
				break
			}
		}
		values[done] = x
		done++
	}
	for i := done; i < len(values); i++ {
		x, fits := bigEndian(in.Bytes(i))
		if _, narrow := x.Int64(); !fits || !narrow && !x.FitsPrecision(out.Type.Precision) {
			return sqlerr.New("NUMERIC_VALUE_OUT_OF_RANGE", "it holds a value that does not fit %s", out.Type.SQL())
		}
		out.SetDecimal(i, x)
	}
	return nil
}

func bigEndian(b []byte) (x decimal.Int128, fits bool) {
	if len(b) > 0 {
		x = decimal.FromInt64(int64(int8(b[0])) >> 7)
	}
	for _, digit := range b {
		if x.Hi<<8>>8 != x.Hi {
			return x, false
		}
		x = decimal.Int128{Hi: x.Hi<<8 | int64(x.Lo>>56), Lo: x.Lo<<8 | uint64(digit)}
	}
	return x, true
}

func fromMillis(out, in *columnar.Vector) error {
	values := columnar.Values[int64](out)
	if in.Layout() == columnar.LayoutInt32 {
		for i, x := range columnar.Values[int32](in) {
			values[i] = int64(x) * 1000
		}
		return nil
	}
	if lo, hi := in.Bounds(); lo < math.MinInt64/1000 || hi > math.MaxInt64/1000 {
		return sqlerr.New("DATETIME_OVERFLOW", "it holds a time that is too far from 1970 to count in microseconds")
	}
	for i, x := range columnar.Values[int64](in) {
		values[i] = x * 1000
	}
	return nil
}

func fromNanos(truncate bool) converter {
	return func(out, in *columnar.Vector) error {
		values := columnar.Values[int64](out)
		var lost int64
		for i, x := range columnar.Values[int64](in)[:len(values)] {
			rest := x % 1000
			values[i] = x/1000 + rest>>63 // rounded down
			lost |= rest
		}
		return checkNanos(lost, truncate, ", or to 'bigint' to read the count of nanoseconds")
	}
}

// fromInt96 reads the nanoseconds of a day and a Julian day.
func fromInt96(truncate bool) converter {
	const epoch, microsPerDay = 2_440_588, 86_400_000_000
	return func(out, in *columnar.Vector) error {
		values := columnar.Values[int64](out)
		var lost int64
		for i := range values {
			b := in.Bytes(i)
			nanos := int64(binary.LittleEndian.Uint64(b))
			day := int64(int32(binary.LittleEndian.Uint32(b[8:])))
			// Spark's writer wraps around for the latest timestamps, and so this wraps back.
			values[i] = (day-epoch)*microsPerDay + nanos/1000
			lost |= nanos % 1000
		}
		return checkNanos(lost, truncate, "")
	}
}

func checkNanos(lost int64, truncate bool, otherwise string) error {
	if lost == 0 || truncate {
		return nil
	}
	return sqlerr.New("FAILED_READ_FILE.PARQUET_COLUMN_DATA_TYPE_MISMATCH", "it holds nanoseconds, and a time keeps only microseconds").
		WithHint("Set the option nanoseconds to 'truncate' to drop the last three digits" + otherwise + ".")
}

func fromFloat16(out, in *columnar.Vector) error {
	values := columnar.Values[float32](out)
	for i := range values {
		half := uint32(binary.LittleEndian.Uint16(in.Bytes(i)))
		bits := half & 0x7fff << 13
		if half&0x7c00 == 0x7c00 {
			bits |= 0x7f800000 // infinite, or NaN
		} else {
			bits = math.Float32bits(math.Float32frombits(bits) * 0x1p112) // the difference of the exponents' biases
		}
		values[i] = math.Float32frombits(bits | half>>15<<31)
	}
	return nil
}

func fromUUID(out, in *columnar.Vector) error {
	for i := range in.Len() {
		b := in.Bytes(i)
		text := hex.AppendEncode(out.Heap(), b[:4])
		for _, part := range [...][]byte{b[4:6], b[6:8], b[8:10], b[10:]} {
			text = hex.AppendEncode(append(text, '-'), part)
		}
		out.SetAppended(i, text)
	}
	return nil
}

// fromInterval reads months, days and milliseconds.
func fromInterval(out, in *columnar.Vector) error {
	values := columnar.Values[columnar.CalendarInterval](out)
	for i := range values {
		b := in.Bytes(i)
		values[i] = columnar.CalendarInterval{
			Months: int32(binary.LittleEndian.Uint32(b)),
			Days:   int32(binary.LittleEndian.Uint32(b[4:])),
			Micros: int64(binary.LittleEndian.Uint32(b[8:])) * 1000,
		}
	}
	return nil
}
