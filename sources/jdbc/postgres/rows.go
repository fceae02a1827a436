package postgres

import (
	"context"
	"encoding/binary"
	"fmt"
	"math"
	"math/big"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/internal/datetime"
	"github.com/gosql/gosql/internal/decimal"
	"github.com/gosql/gosql/sources/jdbc"
)

// epochDays is the server's day zero, 2000-01-01.
const epochDays = 10957

type rows struct {
	result *pgconn.ResultReader
	fields []field
	ended  bool
}

// A field decodes one column. Its code is 0 if the values come as text.
type field struct {
	*jdbc.Decoder
	code  uint32
	array bool
}

func (c conn) Query(ctx context.Context, query string, arguments []any, columns []jdbc.Column) (jdbc.Rows, error) {
	values := make([][]byte, len(arguments))
	for i, argument := range arguments {
		values[i] = append([]byte{}, argument.([]byte)...) // nil would be NULL
	}
	r := &rows{fields: make([]field, len(columns))}
	formats := make([]int16, len(columns))
	for i := range columns {
		column := &columns[i]
		r.fields[i] = field{Decoder: jdbc.NewDecoder(column), array: column.Type.Kind == types.KindArray}
		if column.Code != 0 && !column.Converted {
			r.fields[i].code, formats[i] = column.Code, 1
		}
	}
	r.result = c.pg.ExecParams(ctx, query, values, nil, nil, formats)
	for i, described := range r.result.FieldDescriptions() {
		if i < len(columns) && !r.fields[i].takes(described.DataTypeOID) {
			return nil, fmt.Errorf("the type of column %s has changed", columns[i].Name)
		}
	}
	return r, nil
}

// takes reports whether f can decode a type.
func (f *field) takes(oid uint32) bool {
	if f.array {
		return oid == nativeTypes[f.code].array
	}
	return f.code == 0 || oid == f.code || f.code == oidVarchar && oid == oidText
}

func (r *rows) Fill(batch *columnar.Batch, limit int) (err error) {
	for _, v := range batch.Columns {
		v.Reset(v.Type, limit)
	}
	n := 0
	for size := 0; n < limit && size < jdbc.BatchBytes && !r.ended; n++ {
		r.ended = !r.result.NextRow()
		if r.ended {
			_, err = r.result.Close()
			break
		}
		values := r.result.Values()[:len(r.fields)]
		for k, value := range values {
			f, v := &r.fields[k], batch.Columns[k]
			size += len(value)
			switch {
			case value == nil:
				v.SetNull(n)
			case f.array:
				if err := f.setArray(v, n, value); err != nil {
					return err
				}
			case !f.set(v, n, value):
				return f.Misfit(f.show(value))
			}
		}
	}
	for _, v := range batch.Columns {
		v.Truncate(n)
	}
	batch.Rows = n
	return err
}

// set decodes a value that is not NULL, and reports whether the vector's type holds it.
func (f *field) set(v *columnar.Vector, i int, value []byte) bool {
	switch f.code {
	case oidBool:
		columnar.Values[bool](v)[i] = value[0] != 0
	case oidInt2:
		columnar.Values[int32](v)[i] = int32(int16(binary.BigEndian.Uint16(value)))
	case oidInt4:
		columnar.Values[int32](v)[i] = int32(binary.BigEndian.Uint32(value))
	case oidInt8:
		columnar.Values[int64](v)[i] = int64(binary.BigEndian.Uint64(value))
	case oidFloat4:
		columnar.Values[float32](v)[i] = math.Float32frombits(binary.BigEndian.Uint32(value))
	case oidFloat8:
		columnar.Values[float64](v)[i] = math.Float64frombits(binary.BigEndian.Uint64(value))
	case oidBytea, oidText, oidChar, oidVarchar:
		v.SetBytes(i, value)
	case oidDate:
		day := int32(binary.BigEndian.Uint32(value))
		columnar.Values[int32](v)[i] = day + epochDays
		return day != math.MinInt32 && day != math.MaxInt32
	case oidTimestamp, oidTimestampTZ:
		const epoch = epochDays * datetime.MicrosPerDay
		micros := int64(binary.BigEndian.Uint64(value))
		columnar.Values[int64](v)[i] = micros + epoch
		return micros != math.MinInt64 && micros <= math.MaxInt64-epoch && (f.code == oidTimestampTZ || f.Local(v, i, micros+epoch))
	case oidNumeric:
		x, ok := numeric(value).unscaled(v.Type.Scale)
		return ok && f.Exact(v, i, x, v.Type.Scale)
	default:
		return f.Text(v, i, value)
	}
	return true
}

// show returns the text of a value that set refused.
func (f *field) show(value []byte) string {
	switch f.code {
	case oidNumeric:
		return numeric(value).String()
	case oidDate, oidTimestamp, oidTimestampTZ:
		if value[0] == 0x80 {
			return "-infinity"
		}
		if value[0] == 0x7f {
			return "infinity"
		}
		return string(datetime.AppendLocal(nil, int64(binary.BigEndian.Uint64(value))+epochDays*datetime.MicrosPerDay))
	}
	return string(value)
}

func (f *field) setArray(v *columnar.Vector, i int, value []byte) error {
	const header, dimension = 12, 8
	dimensions := int(binary.BigEndian.Uint32(value))
	if dimensions > 1 {
		return f.Misfit(fmt.Sprintf("an array of %d dimensions", dimensions))
	}
	elements := v.Children[0]
	start := elements.Len()
	for rest := value[header+dimensions*dimension:]; len(rest) > 0; {
		size := int(int32(binary.BigEndian.Uint32(rest)))
		rest = rest[4:]
		if size < 0 {
			elements.AppendNull()
			continue
		}
		if !f.set(elements, elements.Grow(1), rest[:size]) {
			return f.Misfit(f.show(rest[:size]))
		}
		rest = rest[size:]
	}
	v.SetList(i, start)
	return nil
}

// A numeric is the binary form of that type: 16-bit words for the number of digits, the power of the
// first, the sign and the scale to show, and then the digits in base 10,000.
type numeric []byte

const (
	numericNegative = 0x4000
	numericHeader   = 4
)

func (n numeric) word(i int) int {
	return int(binary.BigEndian.Uint16(n[2*i:]))
}

// scale returns the decimal places that the digits have.
func (n numeric) scale() int {
	return 4 * (n.word(0) - 1 - int(int16(n.word(1))))
}

// unscaled returns n times ten to the scale, if that is a whole number of 128 bits.
func (n numeric) unscaled(scale int) (decimal.Int128, bool) {
	digits := n.word(0)
	sign := n.word(2)
	shift := scale - n.scale()
	switch {
	case sign&^numericNegative != 0:
		return decimal.Int128{}, false
	case digits > 4 || shift > 18 || shift < -18:
		whole, ok := n.rational(scale)
		if !ok || !whole.IsInt() {
			return decimal.Int128{}, false
		}
		return decimal.FromBig(whole.Num())
	}
	var x int64
	for i := range digits {
		x = x*10000 + int64(n.word(numericHeader+i))
	}
	if sign == numericNegative {
		x = -x
	}
	if shift >= 0 {
		return decimal.Mul64(x, decimal.Pow10Int64(shift)), true
	}
	unit := decimal.Pow10Int64(-shift)
	return decimal.FromInt64(x / unit), x%unit == 0
}

// rational returns n times ten to a power.
func (n numeric) rational(power int) (*big.Rat, bool) {
	text := []byte("+0")
	if n.word(2) == numericNegative {
		text[0] = '-'
	}
	for i := range n.word(0) {
		digit := n.word(numericHeader + i)
		text = append(text, byte('0'+digit/1000), byte('0'+digit/100%10), byte('0'+digit/10%10), byte('0'+digit%10))
	}
	return new(big.Rat).SetString(fmt.Sprintf("%se%d", text, power-n.scale()))
}

func (n numeric) String() string {
	if x, ok := n.rational(0); ok && n.word(2)&^numericNegative == 0 {
		return x.FloatString(n.word(3))
	}
	return map[int]string{0xC000: "NaN", 0xD000: "Infinity", 0xF000: "-Infinity"}[n.word(2)]
}
