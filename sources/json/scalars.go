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
	"github.com/gosql/gosql/internal/jsontext"
	"github.com/gosql/gosql/internal/memory"
	"github.com/gosql/gosql/sources/infer"
)

func (c *column) decodeScalars(out *columnar.Vector, tokens []jsontext.Token) {
	switch t := c.typ; {
	case t.Kind == types.KindNull:
		c.expect(out, tokens, jsontext.None)
	case t.Kind == types.KindString:
		c.decodeStrings(out, tokens)
	case t.Kind == types.KindBinary || t.Kind == types.KindVariant:
		c.decodeBytes(out, tokens)
	case t.Kind == types.KindBoolean && !c.isKey:
		c.decodeBooleans(out, tokens)
	case c.isKey || !t.IsNumeric():
		c.parse(out, tokens, 1<<jsontext.String)
	case t.IsIntegral():
		c.parse(out, tokens, integers)
	case t.Kind == types.KindDouble: // only an exponent can take a number of a usual length out of range
		c.parse(out, tokens, integers|1<<jsontext.Fraction)
	case t.Kind == types.KindDecimal:
		c.parse(out, tokens, finites)
	default:
		c.parse(out, tokens, 0)
	}
}

func (c *column) decodeBooleans(out *columnar.Vector, tokens []jsontext.Token) {
	values := columnar.Values[bool](out)
	for i, t := range tokens {
		values[i] = t.Kind() == jsontext.True
		if t.Kind()-jsontext.False > 1 {
			c.reject(out, i, t)
		}
	}
}

// parse reads the tokens of the usual kinds all at once, as they stand, and then the others one by one.
func (c *column) parse(out *columnar.Vector, tokens []jsontext.Token, usual kindSet) {
	const longestUsual = 64
	cells := memory.Reuse(c.cells, len(tokens))
	unusual := c.unusual[:0]
	for i, t := range tokens {
		cells[i] = columnar.MakeSpan(t.Start(), t.Len())
		if usual>>t.Kind()&1 == 0 || uint(t.Len()-1) >= longestUsual {
			cells[i] = infer.Null
			if t.Kind() > jsontext.Null {
				unusual = append(unusual, int32(i))
			}
		}
	}
	c.cells = cells
	c.unusual = append(unusual, c.parser.Parse(out, c.typ, &c.notation, c.scanner.Text, cells)...)
	for _, i := range c.unusual {
		if c.parseOne(tokens[i]) {
			out.SetRow(int(i), &c.single, 0)
		} else {
			c.reject(out, int(i), tokens[i])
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

// parseOne reads a token into c.single, and reports whether it is a value of the type.
func (c *column) parseOne(t jsontext.Token) bool {
	typ, kind, written := c.typ, t.Kind(), c.scanner.Bytes(t)
	switch {
	case kind.IsString() && (c.isKey || !typ.IsNumeric()):
		return c.parseCell(written, typ)
	case typ.IsFloating() && jsontext.IsNonFinite(written):
		return c.syntax.NonFinite && c.parseCell(written, typ)
	case typ.IsFloating():
		return kind.IsNumber() && c.parseCell(written, typ) && (!c.exact || !math.IsInf(c.single.Value(0).Float, 0))
	case typ.Kind == types.KindDecimal:
		return (!c.exact || groupsThousands(memory.String(written))) && c.parseCell(bytes.ReplaceAll(written, []byte(","), nil), typ)
	case kind != jsontext.Integer:
		return false
	}
	x, ok := text.ParseInt(written)
	switch {
	case typ.Kind == types.KindTimestamp:
		micros, fits := datetime.MulAdd(x, datetime.MicrosPerSecond, 0)
		x, ok = micros, ok && fits
	case typ.Kind == types.KindTinyInt && !c.exact: // Spark takes 128 to 255 for the negative bytes
		x, ok = int64(int8(x)), ok && uint64(x) <= math.MaxUint8
	default:
		return typ.IsIntegral() && c.parseCell(written, typ)
	}
	c.single.Reset(typ, 0)
	c.single.AppendValue(columnar.IntValue(typ, x))
	return ok
}

// parseCell reads text into d.single, and reports whether it is a value of the type.
func (d *decoder) parseCell(written []byte, typ *types.Type) bool {
	d.cell = append(d.cell[:0], written...)
	d.parser.Parse(&d.single, typ, &d.notation, d.cell, []columnar.Span{columnar.MakeSpan(0, len(written))})
	return !d.single.IsNull(0)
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

// decodeStrings points into the text if every value stands there as it is, and otherwise copies.
func (c *column) decodeStrings(out *columnar.Vector, tokens []jsontext.Token) {
	const asWritten = 1<<jsontext.None | 1<<jsontext.Null | 1<<jsontext.String
	spans := columnar.Values[columnar.Span](out)
	kinds := 0
	for i, t := range tokens {
		spans[i], kinds = columnar.MakeSpan(t.Start(), t.Len()), kinds|1<<t.Kind()
	}
	shares := kinds&^asWritten == 0
	if shares {
		out.ShareHeap(c.scanner.Text)
		if kinds == 1<<jsontext.String {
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
	c.builder.JSON(&c.scanner, t)
	if c.scanner.Problem != "" {
		c.builder.Reset()
		c.fault(t, c.scanner.Explain)
		return nil, false
	}
	return c.builder.Finish(heap), true
}
