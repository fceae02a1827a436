package infer

import (
	"bytes"
	"encoding/hex"
	"math"

	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/text"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/internal/datetime"
	"github.com/gosql/gosql/internal/decimal"
	"github.com/gosql/gosql/internal/memory"
)

// Null is the cell of a NULL. Give the empty string a span that does not start at 0.
const Null = columnar.Span(0)

// A Parser reads cells as values, and profiles them. It keeps scratch space, so it is for one goroutine,
// but it serves any number of columns.
type Parser struct {
	notation    *Notation
	clock       *datetime.Clock
	calendar    calendar
	integers    []int64
	shapes      []shape
	plain, bare []byte
	// odd has the rows that a kernel has left to exact code.
	odd []int32
}

// Parsable reports whether a [Parser] reads values of a type.
func Parsable(t *types.Type) bool {
	return !t.IsNested() && t.Kind != types.KindVariant
}

func (p *Parser) begin(notation *Notation, rows int) {
	if p.clock == nil || p.notation.Zone != notation.Zone {
		p.clock = datetime.NewClock(notation.Zone)
	}
	p.notation, p.odd = notation, p.odd[:0]
	p.integers = memory.Reuse(p.integers, rows)
	p.shapes = memory.Reuse(p.shapes, rows)
}

// Parse makes out the values of the cells, which are spans of heap, as a [Parsable] type.
// Strings point into heap. In any other type an empty cell is NULL.
// It returns the rows that are no values of the type, which it makes NULL. They are good until the next call.
func (p *Parser) Parse(out *columnar.Vector, t *types.Type, notation *Notation, heap []byte, cells []columnar.Span) []int32 {
	out.Reset(t, len(cells))
	p.begin(notation, len(cells))
	switch {
	case t.Kind == types.KindString:
		parseStrings(out, heap, cells)
	case t.Kind == types.KindBoolean:
		p.parseBools(columnar.Values[bool](out), heap, cells)
	case t.IsNumeric() && t.Kind != types.KindFloat:
		p.parseNumbers(out, heap, cells)
	case t.Kind == types.KindDate && notation.Date == nil:
		p.parseDates(columnar.Values[int32](out), heap, cells)
	case t.Kind == types.KindTimestamp && notation.Timestamp == nil, t.Kind == types.KindTimestampNTZ && notation.Local == nil:
		p.parseTimestamps(columnar.Values[int64](out), t.Kind == types.KindTimestamp, heap, cells)
	default:
		for i := range cells {
			p.odd = append(p.odd, int32(i))
		}
	}
	bad := p.odd[:0]
	for _, row := range p.odd {
		cell := cells[row].Of(heap)
		if notation.Informal && t.Kind != types.KindBinary {
			cell = text.TrimSpace(cell)
		}
		if cells[row] == Null || len(cell) == 0 && t.Kind != types.KindBinary {
			out.SetNull(int(row))
		} else if !p.parseCell(out, int(row), cell) {
			out.SetNull(int(row))
			bad = append(bad, row)
		}
	}
	return bad
}

func parseStrings(out *columnar.Vector, heap []byte, cells []columnar.Span) {
	out.ShareHeap(heap)
	copy(columnar.Values[columnar.Span](out), cells)
	for i, cell := range cells {
		if cell == Null {
			out.SetNull(i)
		}
	}
}

func (p *Parser) parseBools(out []bool, heap []byte, cells []columnar.Span) {
	for i, cell := range cells {
		var ok bool
		if out[i], ok = scanBool(heap, cell); !ok {
			p.odd = append(p.odd, int32(i))
		}
	}
}

// powersOfTen are all exact as doubles too.
var powersOfTen = [32]int64{1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18}

func (p *Parser) parseNumbers(out *columnar.Vector, heap []byte, cells []columnar.Span) {
	scanNumbers(heap, cells, p.integers, p.shapes)
	if p.notation.Marks >= DecimalComma { // a point may not be what it seems
		for i, s := range p.shapes {
			if s.scale > 0 {
				p.shapes[i] = shape{}
			}
		}
	}
	switch t := out.Type; t.Kind {
	case types.KindDouble:
		p.setDoubles(columnar.Values[float64](out))
	case types.KindDecimal:
		p.setDecimals(columnar.Values[int64](out), t)
	case types.KindBigInt:
		setIntegers(p, columnar.Values[int64](out), maxShortDigits)
	default:
		safeDigits := [...]uint8{2, 4, 9}[t.Kind-types.KindTinyInt]
		setIntegers(p, columnar.Values[int32](out), safeDigits)
	}
}

func setIntegers[T int32 | int64](p *Parser, out []T, safeDigits uint8) {
	digits, shapes := p.integers[:len(out)], p.shapes[:len(out)]
	for i, s := range shapes {
		out[i] = T(digits[i])
		if s.whole-1 >= safeDigits || s.scale != 0 {
			p.odd = append(p.odd, int32(i))
		}
	}
}

func (p *Parser) setDoubles(out []float64) {
	digits, shapes := p.integers[:len(out)], p.shapes[:len(out)]
	for i, s := range shapes {
		// One division of two exact numbers rounds correctly.
		out[i] = float64(digits[i]) / float64(powersOfTen[s.scale&31])
		if s.whole == 0 || s.whole+s.scale > doubleDigits {
			p.odd = append(p.odd, int32(i))
		}
	}
}

func (p *Parser) setDecimals(out []int64, t *types.Type) {
	digits, shapes := p.integers[:len(out)], p.shapes[:len(out)]
	scale := uint8(t.Scale)
	safeDigits := uint8(max(min(t.Precision, maxShortDigits)-t.Scale, 0))
	for i, s := range shapes {
		out[i] = digits[i] * powersOfTen[(scale-s.scale)&31]
		if s.whole-1 >= safeDigits || s.scale > scale {
			out[i] = 0
			p.odd = append(p.odd, int32(i))
		}
	}
}

func (p *Parser) parseDates(out []int32, heap []byte, cells []columnar.Span) {
	p.calendar.scanDates(heap, cells, p.integers)
	for i, days := range p.integers {
		out[i] = int32(days)
		if days == odd {
			p.odd = append(p.odd, int32(i))
		}
	}
}

// startsZoned reports whether the first cell that is not empty ends in an offset, as the others then probably do.
func startsZoned(heap []byte, cells []columnar.Span) bool {
	for _, cell := range cells {
		if cell.Len() > len("yyyy-MM-dd HH:mm:ss") {
			length, _ := cutOffset(cell.Of(heap))
			return length > 0
		}
		if cell.Len() > 0 {
			return false
		}
	}
	return false
}

func (p *Parser) parseTimestamps(out []int64, instants bool, heap []byte, cells []columnar.Span) {
	zoned := instants && startsZoned(heap, cells)
	p.calendar.scanLocals(heap, cells, zoned, out)
	offset, fixed := p.clock.Fixed()
	asWritten := zoned || !instants || fixed && offset == 0
	for i, local := range out {
		if local == odd {
			out[i] = 0
			p.odd = append(p.odd, int32(i))
		} else if !asWritten {
			out[i], _ = p.clock.Instant(local) // a year of four digits always fits
		}
	}
}

// parseCell sets one row, and reports whether the cell is a value of its type.
func (p *Parser) parseCell(out *columnar.Vector, i int, cell []byte) (ok bool) {
	switch t := out.Type; {
	case t.IsNumeric():
		return p.parseNumber(out, i, cell)
	case t.IsDatetime():
		return p.parseDatetime(out, i, cell)
	case t.Kind == types.KindBoolean && p.notation.Informal:
		columnar.Values[bool](out)[i], ok = text.ParseBool(cell)
		return ok
	case t.Kind == types.KindBinary:
		out.SetBytes(i, p.binary(cell))
		return true
	case t.Kind == types.KindCalendarInterval:
		x, err := datetime.ParseCalendar(memory.String(cell))
		columnar.Values[columnar.CalendarInterval](out)[i] = columnar.CalendarInterval(x)
		return err == nil
	case t.IsInterval():
		x, err := datetime.ParseInterval(memory.String(cell), datetime.Field(t.From), datetime.Field(t.To))
		out.SetInt64(i, x)
		return err == nil
	default:
		return false
	}
}

// binary returns the bytes that a cell lists, as in [4A 4B], or else its own.
func (p *Parser) binary(cell []byte) []byte {
	if len(cell) < 2 || cell[0] != '[' || cell[len(cell)-1] != ']' {
		return cell
	}
	p.plain = p.plain[:0]
	for pair := range bytes.FieldsSeq(cell[1 : len(cell)-1]) {
		var err error
		if p.plain, err = hex.AppendDecode(p.plain, pair); err != nil || len(pair) != 2 {
			return cell
		}
	}
	return p.plain
}

// special reads the notation's own spellings of NaN and the infinities.
func (n *Notation) special(cell []byte) (float64, bool) {
	switch string(cell) {
	case n.NaN:
		return math.NaN(), true
	case n.Infinity:
		return math.Inf(1), true
	case n.NegativeInfinity:
		return math.Inf(-1), true
	}
	return 0, false
}

func (p *Parser) parseNumber(out *columnar.Vector, i int, cell []byte) (ok bool) {
	t := out.Type
	special, isSpecial := p.notation.special(cell)
	if dress := p.notation.Dress; dress != (Dress{}) {
		var worn Dress
		if cell, worn = p.undress(cell); !dress.admits(worn) {
			return false
		}
	}
	switch marks := p.notation.Marks; {
	case isSpecial && t.IsFloating():
		cell = text.AppendDouble(p.plain[:0], special)
	case marks == UnsureMarks && bytes.ContainsAny(cell, ".,"):
		return false
	case marks != Plain:
		if p.plain, ok = plainNumber(p.plain[:0], cell, marks); !ok {
			return false
		}
		cell = p.plain
	}
	if t.IsFloating() && p.notation.Informal && len(cell) > 1 && cell[len(cell)-2] <= '9' && cell[len(cell)-1] > '9' {
		return false // Java's 12D and 12F
	}
	switch t.Kind {
	case types.KindDouble:
		columnar.Values[float64](out)[i], ok = text.ParseDouble(cell)
	case types.KindFloat:
		columnar.Values[float32](out)[i], ok = text.ParseFloat(cell)
	case types.KindDecimal:
		x, err := decimal.Parse(memory.String(cell), t.Scale)
		ok = err == nil && x.FitsPrecision(t.Precision)
		if ok {
			out.SetDecimal(i, x)
		}
	default:
		x, whole := text.ParseInt(cell)
		unused := 64 - 8<<(t.Kind-types.KindTinyInt)
		out.SetInt64(i, x)
		ok = whole && x<<unused>>unused == x
	}
	return ok
}

func (p *Parser) parseDatetime(out *columnar.Vector, i int, cell []byte) bool {
	var x int64
	var ok bool
	if out.Type.Kind == types.KindDate {
		x, ok = p.date(cell)
	} else {
		x, ok = p.timestamp(cell, out.Type.Kind == types.KindTimestamp)
	}
	out.SetInt64(i, x)
	return ok
}

func (p *Parser) date(cell []byte) (int64, bool) {
	n := p.notation
	if n.Date != nil {
		days, ok := n.Date.ParseDate(memory.String(cell))
		return int64(days), ok
	}
	if m, ok := parseMoment(cell); ok && n.Informal {
		return m.days[n.Order], m.days[n.Order] != odd
	}
	days, ok := datetime.ParseDate(memory.String(cell))
	return int64(days), ok
}

// timestamp reads an instant, or else a local time. That has no zone, since it would lose it.
func (p *Parser) timestamp(cell []byte, instant bool) (int64, bool) {
	n := p.notation
	written := memory.String(cell)
	switch {
	case instant && n.Timestamp != nil:
		return n.Timestamp.Parse(p.clock, written)
	case !instant && n.Local != nil:
		local, zoned, ok := n.Local.ParseLocal(written)
		return local, ok && !zoned
	}
	m, ok := parseMoment(cell)
	switch {
	case ok && n.Informal:
		days, clock := m.days[n.Order], p.clock
		if m.zone != "" {
			clock = clock.Named(m.zone)
		}
		if days == odd || clock == nil {
			return 0, false
		}
		if instant {
			return clock.Join(int32(days), m.micros)
		}
		return days*datetime.MicrosPerDay + m.micros, m.zone == ""
	case instant:
		return p.clock.ParseTimestamp(written)
	default:
		stamp, ok := datetime.ParseStamp(written)
		local, fits := datetime.MulAdd(int64(stamp.Days), datetime.MicrosPerDay, stamp.Micros)
		return local, ok && fits && !stamp.TimeOnly && stamp.Zone == ""
	}
}

// Ambiguous reports whether a cell is no value of a type only because it can be read in two ways.
func (n *Notation) Ambiguous(t *types.Type, cell []byte) bool {
	if t.IsDatetime() {
		m, ok := parseMoment(text.TrimSpace(cell))
		return ok && n.Informal && n.Order == UnsureOrder && m.days[UnsureOrder] == odd
	}
	return t.IsNumeric() && n.Marks == UnsureMarks && bytes.ContainsAny(cell, ".,")
}
