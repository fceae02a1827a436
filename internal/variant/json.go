package variant

import (
	"encoding/base64"
	"fmt"
	"math"
	"strconv"

	"github.com/gosql/gosql/internal/datetime"
	"github.com/gosql/gosql/internal/decimal"
	"github.com/gosql/gosql/internal/jsontext"
	"github.com/gosql/gosql/internal/memory"
)

// JSON adds the value whose token s has just read, and reads the rest of it. If that leaves s with a
// problem, b must be reset.
func (b *Builder) JSON(s *jsontext.Scanner, t jsontext.Token) {
	b.json(s, t, 1)
}

func (b *Builder) json(s *jsontext.Scanner, t jsontext.Token, depth int) {
	switch kind := t.Kind(); {
	case kind <= jsontext.Null:
		b.Null()
	case kind <= jsontext.True:
		b.Bool(kind == jsontext.True)
	case kind.IsString():
		b.String(s.Bytes(t))
	case kind < jsontext.Object:
		b.number(kind, memory.String(s.Bytes(t)))
	case !s.Nest(depth):
	case kind == jsontext.Array:
		open := b.Open()
		for more := s.Element(true); more; more = s.Element(false) {
			b.Element()
			b.json(s, s.Value(), depth+1)
		}
		b.CloseArray(open)
	default:
		open := b.Open()
		for key, more := s.Member(true); more; key, more = s.Member(false) {
			b.Key(s.Bytes(key))
			b.json(s, s.Value(), depth+1)
		}
		if repeated, ok := b.CloseObject(open); !ok {
			s.Fail(t.Start(), fmt.Sprintf("an object has the key %.100q twice", repeated))
		}
	}
}

// number adds an integer or a decimal if one holds the number, and otherwise a double.
func (b *Builder) number(kind jsontext.Kind, text string) {
	if kind == jsontext.Integer {
		if x, err := strconv.ParseInt(text, 10, 64); err == nil {
			b.Int(x)
			return
		}
	}
	if kind <= jsontext.Fraction {
		if x, _, scale, err := decimal.ParseExact(text); err == nil {
			b.Decimal(x, scale)
			return
		}
	}
	x, _ := strconv.ParseFloat(text, 64) // past the range it is an infinity, as in Spark
	b.Double(x)
}

// A Printer writes variants as JSON. It is for one goroutine.
type Printer struct {
	// Clock gives timestamps their zone.
	Clock *datetime.Clock
	// Float and Double write numbers.
	Float  func([]byte, float32) []byte
	Double func([]byte, float64) []byte
}

// Append appends v as JSON.
func (p *Printer) Append(dst []byte, v Value) []byte {
	switch kind := v.Kind(); kind {
	case Null:
		return append(dst, "null"...)
	case Boolean:
		return strconv.AppendBool(dst, v.Bool())
	case Integer:
		return strconv.AppendInt(dst, v.Int(), 10)
	case Decimal:
		unscaled, scale := v.Decimal()
		return decimal.Append(dst, unscaled, scale)
	case Float, Double:
		switch x := v.Float(); {
		case math.IsNaN(x) || math.IsInf(x, 0):
			return append(p.Double(append(dst, '"'), x), '"')
		case kind == Float:
			return p.Float(dst, float32(x))
		default:
			return p.Double(dst, x)
		}
	case String:
		return jsontext.AppendQuoted(dst, v.Bytes())
	case Object, Array:
		return p.appendMembers(dst, v.Members(), kind)
	default:
		return append(p.appendText(append(dst, '"'), v), '"')
	}
}

func (p *Printer) appendMembers(dst []byte, members Members, kind Kind) []byte {
	brackets := "[]"
	if kind == Object {
		brackets = "{}"
	}
	dst = append(dst, brackets[0])
	for i := range members.Len {
		dst = jsontext.AppendComma(dst)
		if kind == Object {
			dst = append(jsontext.AppendQuoted(dst, members.Key(i)), ':')
		}
		dst = p.Append(dst, members.Value(i))
	}
	return append(dst, brackets[1])
}

func (p *Printer) appendText(dst []byte, v Value) []byte {
	switch v.Kind() {
	case Binary:
		return base64.StdEncoding.AppendEncode(dst, v.Bytes())
	case Date:
		return datetime.AppendDate(dst, int32(v.Int()))
	case Timestamp:
		return datetime.AppendOffset(p.Clock.AppendTimestamp(dst, v.Int()), p.Clock.Offset(v.Int()))
	case TimestampNTZ:
		return datetime.AppendLocal(dst, v.Int())
	default:
		return AppendUUID(dst, v)
	}
}

// AppendUUID appends the usual text of a UUID.
func AppendUUID(dst []byte, v Value) []byte {
	id := v.Bytes()
	return fmt.Appendf(dst, "%x-%x-%x-%x-%x", id[:4], id[4:6], id[6:8], id[8:10], id[10:])
}
