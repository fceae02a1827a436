package pgtypes

import (
	"bytes"
	"encoding/hex"
	"errors"
	"math"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/jackc/pgx/v5/pgtype"

	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/text"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/internal/datetime"
	"github.com/gosql/gosql/internal/decimal"
	"github.com/gosql/gosql/internal/memory"
	"github.com/gosql/gosql/internal/sqlerr"
)

// A Decoder reads the values of one type of PostgreSQL. It is for one goroutine.
type Decoder struct {
	from   *Type
	to     *types.Type
	exact  bool
	format Format
	clock  *datetime.Clock
	elem   *Decoder
}

// NewDecoder returns the decoder of values of the type from. They become values of the type to, which
// [Of] reports as from. If that is nil they become the holder's, except that a numeric
// that is not in an array takes the narrowest type that holds it.
func NewDecoder(from *Type, to *types.Type, format Format, zone *time.Location) *Decoder {
	d := &Decoder{from: from, to: to, exact: to == nil, format: format}
	if d.exact {
		d.to = from.Holder
	}
	switch d.to.Kind {
	case types.KindArray:
		d.elem = NewDecoder(ByOID(from.Elem), d.to.Elem, format, zone)
	case types.KindTimestamp:
		d.clock = datetime.NewClock(zone)
	}
	return d
}

var (
	errMalformed = errors.New("malformed")
	errRange     = errors.New("out of range")
)

func require(ok bool, otherwise error) error {
	if ok {
		return nil
	}
	return otherwise
}

// Decode returns the value of data, which it does not keep. Nil is NULL.
func (d *Decoder) Decode(data []byte) (value columnar.Value, err error) {
	value.Type = d.to
	switch {
	case data == nil:
		value.Null = true
	case d.format == Binary:
		err = d.binary(&value, data)
	default:
		err = d.text(&value, data)
	}
	if err == nil {
		return value, nil
	}
	shown := "the binary value"
	if d.format == Text {
		shown = strconv.Quote(string(data[:min(len(data), 200)]))
	}
	switch {
	case errors.Is(err, errRange):
		err = sqlerr.New("CAST_OVERFLOW", "%s is out of range for %s", shown, d.to.SQL())
	case errors.Is(err, errMalformed):
		err = sqlerr.New("CAST_INVALID_INPUT", "%s is not a valid %s", shown, d.from.SQL)
	}
	return value, err
}

func (d *Decoder) text(value *columnar.Value, data []byte) (err error) {
	trimmed := bytes.TrimSpace(data)
	var ok bool
	switch d.to.Kind {
	case types.KindString:
		if d.from.OID != pgtype.UUIDOID {
			return setString(value, data)
		}
		value.Text, ok = ParseUUID(string(data))
	case types.KindBinary:
		value.Text, ok = parseBytea(data)
	case types.KindBoolean:
		var on bool
		on, ok = ParseBool(trimmed)
		*value = columnar.BoolValue(on)
	case types.KindTinyInt, types.KindSmallInt, types.KindInt, types.KindBigInt:
		if value.Int, ok = text.ParseInt(trimmed); ok {
			return checkInteger(value)
		}
	case types.KindFloat, types.KindDouble:
		value.Float, err = strconv.ParseFloat(memory.String(trimmed), int(d.from.Size)*8)
		if errors.Is(err, strconv.ErrRange) {
			return errRange
		}
		ok = err == nil
	case types.KindDecimal:
		return d.setDecimal(value, memory.String(trimmed))
	case types.KindDate, types.KindTimestamp, types.KindTimestampNTZ:
		value.Int, ok = d.parseTime(memory.String(trimmed))
	case types.KindYearMonthInterval, types.KindDayTimeInterval, types.KindCalendarInterval:
		var x columnar.CalendarInterval
		if x, ok = parseInterval(memory.String(trimmed)); ok {
			return setInterval(value, x)
		}
	case types.KindArray:
		return d.textArray(value, trimmed)
	default:
		ok = false
	}
	return require(ok, errMalformed)
}

// ParseBool reads a boolean in any of PostgreSQL's spellings.
func ParseBool(word []byte) (value, ok bool) {
	if on := bytes.EqualFold(word, []byte("on")); on || bytes.EqualFold(word, []byte("off")) {
		return on, true
	}
	return text.ParseBool(word)
}

// ParseUUID returns a UUID in its usual spelling.
func ParseUUID(written string) (string, bool) {
	var id pgtype.UUID
	err := id.Scan(strings.ReplaceAll(strings.Trim(written, "{}"), "-", ""))
	return id.String(), err == nil
}

func setString(value *columnar.Value, data []byte) error {
	if !utf8.Valid(data) {
		return sqlerr.New("INVALID_UTF8_STRING", "the text is not valid UTF-8")
	}
	value.Text = string(data)
	return nil
}

func checkInteger(value *columnar.Value) error {
	spare := 64 - 8<<(value.Type.Kind-types.KindTinyInt)
	return require(value.Int<<spare>>spare == value.Int, errRange)
}

func (d *Decoder) setDecimal(value *columnar.Value, number string) (err error) {
	if d.to.Domain != "" && !d.exact {
		if err := CheckPlaces(number, d.to.Scale); err != nil {
			return err
		}
	}
	if d.exact {
		var precision, scale int
		value.Decimal, precision, scale, err = decimal.ParseExact(number)
		value.Type = types.Decimal(precision, scale)
	} else {
		value.Decimal, err = decimal.Parse(number, d.to.Scale)
	}
	if errors.Is(err, decimal.ErrSyntax) {
		return errMalformed
	}
	return require(err == nil && value.Decimal.FitsPrecision(value.Type.Precision), errRange)
}

func (d *Decoder) parseTime(written string) (int64, bool) {
	const dateLength = len("2000-01-01")
	written = respell(written)
	if len(written) < len("2000-1-1") || written[0] < '0' || written[0] > '9' {
		return 0, false
	}
	if rest, early := strings.CutSuffix(written, " BC"); early {
		digits, rest, _ := strings.Cut(rest, "-")
		year, err := strconv.Atoi(digits)
		if err != nil || year == 0 {
			return 0, false
		}
		return d.parseStamp("-" + string(datetime.AppendPadded(nil, uint64(year-1), 4)) + "-" + rest)
	}
	// JDBC sends a date with only a zone after it.
	if len(written) > dateLength+1 && written[dateLength] == ' ' && strings.IndexByte("+-", written[dateLength+1]) >= 0 {
		written = written[:dateLength] + " 00:00:00" + written[dateLength+1:]
	}
	return d.parseStamp(written)
}

func (d *Decoder) parseStamp(written string) (int64, bool) {
	stamp, ok := datetime.ParseStamp(written)
	switch {
	case d.to.Kind == types.KindDate && (!ok || stamp.Zone == ""):
		days, isDate := datetime.ParseDate(written)
		return int64(days), isDate && (ok || !strings.ContainsAny(written, " T"))
	case !ok || stamp.TimeOnly:
		return 0, false
	case d.to.Kind == types.KindTimestamp && stamp.Zone == "":
		local, ok := datetime.ParseLocal(written)
		return Instant(d.clock, local), ok
	case d.to.Kind == types.KindTimestamp:
		return d.clock.ParseTimestamp(written)
	}
	local, ok := datetime.ParseLocal(written)
	if d.to.Kind == types.KindDate {
		return int64(stamp.Days), ok
	}
	return local, ok
}

// parseBytea reads the hex form, or the older one with octal escapes.
func parseBytea(data []byte) (string, bool) {
	if digits, ok := bytes.CutPrefix(data, []byte(`\x`)); ok {
		decoded, err := hex.AppendDecode(nil, digits)
		return string(decoded), err == nil
	}
	var decoded []byte
	for {
		plain, rest, escaped := bytes.Cut(data, []byte(`\`))
		decoded = append(decoded, plain...)
		if !escaped {
			return string(decoded), true
		}
		if len(rest) > 0 && rest[0] == '\\' {
			decoded = append(decoded, '\\')
			data = rest[1:]
			continue
		}
		code, err := strconv.ParseUint(string(rest[:min(3, len(rest))]), 8, 8)
		if err != nil || len(rest) < 3 {
			return "", false
		}
		decoded = append(decoded, byte(code))
		data = rest[3:]
	}
}

func (d *Decoder) binary(value *columnar.Value, data []byte) error {
	if size := int(d.from.Size); size > 0 && len(data) != size && d.from.OID != pgtype.NameOID {
		return errMalformed
	}
	switch d.from.OID {
	case pgtype.BoolOID:
		*value = columnar.BoolValue(data[0] != 0)
	case pgtype.Int2OID:
		value.Int = int64(int16(wire.Uint16(data)))
		return checkInteger(value)
	case pgtype.Int4OID:
		value.Int = int64(int32(wire.Uint32(data)))
	case pgtype.OIDOID:
		value.Int = int64(wire.Uint32(data))
	case pgtype.Int8OID:
		value.Int = int64(wire.Uint64(data))
	case pgtype.Float4OID:
		value.Float = float64(math.Float32frombits(wire.Uint32(data)))
	case pgtype.Float8OID:
		value.Float = math.Float64frombits(wire.Uint64(data))
	case pgtype.NumericOID:
		number, err := numericText(data)
		if err != nil {
			return err
		}
		return d.setDecimal(value, number)
	case pgtype.DateOID:
		days := int32(wire.Uint32(data))
		value.Int = int64(days) + epochDays
		return require(days > math.MinInt32 && value.Int <= math.MaxInt32, errRange)
	case pgtype.TimestampOID, pgtype.TimestamptzOID:
		micros := int64(wire.Uint64(data))
		value.Int = micros + epochMicros
		return require(micros > math.MinInt64 && value.Int > micros, errRange)
	case pgtype.IntervalOID:
		return setInterval(value, columnar.CalendarInterval{
			Micros: int64(wire.Uint64(data)), Days: int32(wire.Uint32(data[8:])), Months: int32(wire.Uint32(data[12:])),
		})
	case pgtype.ByteaOID:
		value.Text = string(data)
	case pgtype.UUIDOID:
		value.Text = pgtype.UUID{Bytes: [16]byte(data), Valid: true}.String()
	case pgtype.JSONBOID:
		return setString(value, bytes.TrimPrefix(data, []byte{1}))
	default:
		if d.elem != nil {
			return d.binaryArray(value, data)
		}
		return d.text(value, data)
	}
	return nil
}

// numericText returns a binary numeric in a form that package decimal reads.
func numericText(data []byte) (string, error) {
	const header = 8
	if len(data) < header || len(data) != header+2*int(wire.Uint16(data)) {
		return "", errMalformed
	}
	weight := int(int16(wire.Uint16(data[2:])))
	sign := wire.Uint16(data[4:])
	scale := int(wire.Uint16(data[6:]))
	if sign&^negativeSign != 0 { // NaN or an infinity
		return "", errRange
	}
	number := []byte("+0")
	if sign == negativeSign {
		number[0] = '-'
	}
	for groups := data[header:]; len(groups) > 0; groups = groups[2:] {
		if wire.Uint16(groups) >= groupBase {
			return "", errMalformed
		}
		number = datetime.AppendPadded(number, uint64(wire.Uint16(groups)), 4)
	}
	// The digits that are written are to be exactly those that the scale shows.
	fraction := 4 * ((len(data)-header)/2 - weight - 1)
	for ; fraction > scale && number[len(number)-1] == '0' && len(number) > len("+0"); fraction-- {
		number = number[:len(number)-1]
	}
	for ; fraction < min(scale, decimal.MaxDigits) && fraction >= -decimal.MaxDigits; fraction++ {
		number = append(number, '0')
	}
	return string(number) + "e" + strconv.Itoa(-fraction), nil
}

// cutField undoes [AppendField]. It reports false if data does not hold the whole field.
func cutField(data []byte) (field, rest []byte, ok bool) {
	if len(data) < 4 {
		return nil, nil, false
	}
	switch length := wire.Uint32(data); {
	case length == math.MaxUint32:
		return nil, data[4:], true
	case uint64(length) <= uint64(len(data)-4):
		return data[4 : 4+length], data[4+length:], true
	}
	return nil, nil, false
}
