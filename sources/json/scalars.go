package json

import (
	"bytes"
	"encoding/base64"
	"math"
	"strings"

	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/text"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/internal/datetime"
	"github.com/gosql/gosql/internal/decimal"
	"github.com/gosql/gosql/internal/jsontext"
	"github.com/gosql/gosql/internal/memory"
)

func (c *column) decodeScalars(out *columnar.Vector, tokens []jsontext.Token) {
	switch c.typ.Kind {
	case types.KindString:
		c.decodeStrings(out, tokens)
	case types.KindBinary, types.KindVariant:
		c.decodeBytes(out, tokens)
	case types.KindDecimal:
		c.decodeDecimals(out, tokens)
	case types.KindBoolean:
		decodeEach(c, out, tokens, c.boolean)
	case types.KindTinyInt, types.KindSmallInt, types.KindInt:
		decodeIntegers[int32](c, out, tokens)
	case types.KindBigInt:
		decodeIntegers[int64](c, out, tokens)
	case types.KindFloat:
		decodeFloats(c, out, tokens, text.ParseFloat)
	case types.KindDouble:
		decodeFloats(c, out, tokens, text.ParseDouble)
	case types.KindDate:
		decodeEach(c, out, tokens, c.days)
	case types.KindTimestamp:
		decodeEach(c, out, tokens, c.timestamp)
	case types.KindTimestampNTZ:
		decodeEach(c, out, tokens, c.localTime)
	case types.KindYearMonthInterval:
		decodeIntervals[int32](c, out, tokens)
	case types.KindDayTimeInterval:
		decodeIntervals[int64](c, out, tokens)
	case types.KindCalendarInterval:
		decodeEach(c, out, tokens, func(t jsontext.Token) (columnar.CalendarInterval, bool) {
			x, err := datetime.ParseCalendar(c.stringOf(t))
			return columnar.CalendarInterval(x), err == nil
		})
	default:
		c.expect(out, tokens, jsontext.None)
	}
}

func decodeEach[T columnar.Slot](c *column, out *columnar.Vector, tokens []jsontext.Token, parse func(jsontext.Token) (T, bool)) {
	values := columnar.Values[T](out)
	for i, t := range tokens {
		ok := false
		if t.Kind() > jsontext.Null {
			values[i], ok = parse(t)
		}
		if !ok {
			c.reject(out, i, t)
		}
	}
}

// stringOf returns the text of a string, good until the next call, and "" for any other value.
func (d *decoder) stringOf(t jsontext.Token) string {
	if !t.Kind().IsString() {
		return ""
	}
	return memory.String(d.scanner.Bytes(t))
}

func (c *column) boolean(t jsontext.Token) (value, ok bool) {
	if c.isKey {
		return text.ParseBool(c.scanner.Bytes(t))
	}
	return t.Kind() == jsontext.True, t.Kind() <= jsontext.True
}

func decodeIntegers[T int32 | int64](c *column, out *columnar.Vector, tokens []jsontext.Token) {
	values, source := columnar.Values[T](out), c.scanner.Text
	unused := 64 - 8<<(c.typ.Kind-types.KindTinyInt)
	wraps := c.typ.Kind == types.KindTinyInt && !c.exact // Spark takes 128 to 255 for the negative bytes
	for i, t := range tokens {
		if t.Kind() != jsontext.Integer && !c.isKey {
			c.reject(out, i, t)
			continue
		}
		x, ok := text.ParseInt(t.Of(source))
		fitted := x << unused >> unused
		if values[i] = T(fitted); !ok || fitted != x && (!wraps || uint64(x) > math.MaxUint8) {
			c.reject(out, i, t)
		}
	}
}

func decodeFloats[T float32 | float64](c *column, out *columnar.Vector, tokens []jsontext.Token, parse func([]byte) (T, bool)) {
	values, source := columnar.Values[T](out), c.scanner.Text
	for i, t := range tokens {
		ok := t.Kind().IsNumber() || c.isKey || c.syntax.NonFinite && jsontext.IsNonFinite(t.Of(source))
		if ok {
			values[i], ok = parse(t.Of(source))
		}
		if !ok || c.exact && values[i]-values[i] != 0 && t.Kind().IsNumber() { // too large is not infinite
			c.reject(out, i, t)
		}
	}
}

func (c *column) decodeDecimals(out *columnar.Vector, tokens []jsontext.Token) {
	for i, t := range tokens {
		digits := memory.String(t.Of(c.scanner.Text))
		if !t.Kind().IsNumber() {
			digits = strings.ReplaceAll(c.stringOf(t), ",", "")
			if c.exact && !groupsThousands(c.stringOf(t)) {
				digits = ""
			}
		}
		if x, err := decimal.Parse(digits, c.typ.Scale); err == nil && x.FitsPrecision(c.typ.Precision) {
			out.SetDecimal(i, x)
		} else {
			out.SetDecimal(i, decimal.Int128{})
			c.reject(out, i, t)
		}
	}
}

// groupsThousands reports whether any commas in a number stand between groups of three digits, so
// that none of them can be a decimal comma.
func groupsThousands(number string) bool {
	whole, fraction, _ := strings.Cut(number, ".")
	for at := range len(whole) {
		if whole[at] == ',' && (len(whole)-at)%4 != 0 {
			return false
		}
	}
	return !strings.Contains(fraction, ",")
}

func (c *column) days(t jsontext.Token) (int32, bool) {
	if c.date != nil {
		return c.date.ParseDate(c.stringOf(t))
	}
	return datetime.ParseDate(c.stringOf(t))
}

func (d *decoder) timestamp(t jsontext.Token) (int64, bool) {
	switch {
	case t.Kind() == jsontext.Integer:
		seconds, ok := text.ParseInt(t.Of(d.scanner.Text))
		micros, fits := datetime.MulAdd(seconds, datetime.MicrosPerSecond, 0)
		return micros, ok && fits
	case d.instant != nil:
		return d.instant.Parse(d.clock, d.stringOf(t))
	}
	return d.clock.ParseTimestamp(d.stringOf(t))
}

func (c *column) localTime(t jsontext.Token) (int64, bool) {
	if c.local != nil {
		return c.local.ParseLocal(c.stringOf(t))
	}
	stamp, ok := datetime.ParseStamp(c.stringOf(t))
	micros, fits := datetime.MulAdd(int64(stamp.Days), datetime.MicrosPerDay, stamp.Micros)
	return micros, ok && fits && stamp.Zone == "" && !stamp.TimeOnly
}

func decodeIntervals[T int32 | int64](c *column, out *columnar.Vector, tokens []jsontext.Token) {
	decodeEach(c, out, tokens, func(t jsontext.Token) (T, bool) {
		x, err := datetime.ParseInterval(c.stringOf(t), datetime.Field(c.typ.From), datetime.Field(c.typ.To))
		return T(x), err == nil
	})
}

// decodeStrings points into the text if every value stands there as it is, and otherwise copies.
func (c *column) decodeStrings(out *columnar.Vector, tokens []jsontext.Token) {
	const asWritten = 1<<jsontext.None | 1<<jsontext.Null | 1<<jsontext.String
	spans, kinds := columnar.Values[columnar.Span](out), 0
	for i, t := range tokens {
		spans[i], kinds = columnar.MakeSpan(t.Start(), t.Len()), kinds|1<<t.Kind()
	}
	shares := kinds&^asWritten == 0
	if shares {
		if out.ShareHeap(c.scanner.Text); kinds == 1<<jsontext.String {
			return
		}
	}
	respell := RespellNumber
	if c.exact {
		respell = nil
	}
	for i, t := range tokens {
		switch kind := t.Kind(); {
		case kind <= jsontext.Null:
			spans[i] = 0
			out.SetNull(i)
		case shares:
		case kind.IsString():
			out.SetAppended(i, jsontext.AppendUnescaped(out.Heap(), t.Of(c.scanner.Text)))
		default:
			c.scanner.Enter(t)
			out.SetAppended(i, c.scanner.AppendCompact(out.Heap(), t, respell))
		}
	}
}

// RespellNumber is the [jsontext.Respeller] of Spark's functions, which pass any fraction through a double.
func RespellNumber(dst []byte, kind jsontext.Kind, number []byte) []byte {
	if kind == jsontext.Integer {
		digits := bytes.TrimLeft(number, "-0")
		if len(digits) == 0 {
			return append(dst, '0')
		}
		if number[0] == '-' {
			dst = append(dst, '-')
		}
		return append(dst, digits...)
	}
	x, _ := text.ParseDouble(number)
	return appendDouble(dst, x)
}

func (c *column) decodeBytes(out *columnar.Vector, tokens []jsontext.Token) {
	for i, t := range tokens {
		if heap, ok := c.appendBytes(out.Heap(), t); ok {
			out.SetAppended(i, heap)
		} else {
			c.reject(out, i, t)
		}
	}
}

func (c *column) appendBytes(heap []byte, t jsontext.Token) ([]byte, bool) {
	if c.typ.Kind == types.KindBinary {
		heap, err := base64.StdEncoding.AppendDecode(heap, memory.StringBytes(c.stringOf(t)))
		return heap, err == nil && t.Kind().IsString()
	}
	if t.Kind() == jsontext.None {
		return nil, false
	}
	c.scanner.Enter(t)
	if c.builder.JSON(&c.scanner, t); c.scanner.Problem != "" {
		c.builder.Reset()
		c.fault(t, c.scanner.Explain)
		return nil, false
	}
	return c.builder.Finish(heap), true
}
