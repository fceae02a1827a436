package pgfunction

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/gosql/gosql/catalyst/expr"
	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/exec/function"
	"github.com/gosql/gosql/internal/datetime"
	"github.com/gosql/gosql/internal/decimal"
	"github.com/gosql/gosql/internal/sqlerr"
)

const invalidTemplate sqlerr.Class = "INVALID_DATETIME_PATTERN"

func formats() []function.Def {
	return []function.Def{
		zoned(Lowered("to_char", 2, 2, func(b *function.Binder) expr.Expr {
			b.Expect(1, types.String)
			if b.Type(0).IsFloating() {
				return Own(b, "format number", b.Args...)
			}
			if b.Type(0).IsNumeric() {
				return Own(b, "format number", toBeShown(b, readAs(b, b.Args[0], types.Decimal(1, 0)), b.Args[1]), b.Args[1])
			}
			if b.Type(0).IsAnyInterval() {
				return Own(b, "format interval", b.Args...)
			}
			expectTimestamp(b, 0)
			return b.Call(types.String)
		}), compileToChar),
		numberFormat(),
		ByRow("format interval", function.Takes(types.FullInterval, types.String), 0, types.String, formatInterval),
		zoned(Lowered("to_timestamp", 1, 2, func(b *function.Binder) expr.Expr {
			if len(b.Args) == 1 && b.Type(0).Kind != types.KindString {
				b.ExpectNumeric(0)
				return b.Apply("timestamp_seconds", castTo(b, roundedSeconds(b), types.Decimal(19, 6)))
			}
			return bindParse(b, types.Timestamp)
		}), compileParse),
		zoned(Lowered("to_date", 1, 2, func(b *function.Binder) expr.Expr { return bindParse(b, types.Date) }), compileParse),
	}
}

// roundedSeconds keeps the microseconds of a double, which lie beyond the digits that a cast trusts.
func roundedSeconds(b *function.Binder) expr.Expr {
	if b.Type(0).IsFloating() {
		return b.Converted(b.Args[0], types.Decimal(19, 6))
	}
	return b.Args[0]
}

func bindParse(b *function.Binder, result *types.Type) expr.Expr {
	if len(b.Args) == 1 {
		return castTo(b, b.Args[0], result)
	}
	b.Expect(0, types.String)
	b.Expect(1, types.String)
	return b.Call(result)
}

// A piece is a field of a template, or with no key a text.
type piece struct {
	// key is the field in upper case, and text is as it was written.
	key, text string
	// bare drops padding, and ordinal is th or TH.
	bare    bool
	ordinal string
}

// templateKeys lists the fields, each before those that it starts with.
const templateKeys = "A.M. P.M. AM PM AD BC CC DAY DDD DD DY D FF1 FF2 FF3 FF4 FF5 FF6 HH24 HH12 HH IDDD ID IW IYYY IYY IY I J " +
	"MI MM MONTH MON MS OF Q RM SSSSS SSSS SS TZH TZM TZ US WW W Y,YYY YYYY YYY YY Y"

// parseTemplate splits a template of to_char or to_timestamp.
func parseTemplate(template string) ([]piece, error) {
	keys := strings.Fields(templateKeys)
	var pieces []piece
	for rest := template; rest != ""; {
		var next piece
		for _, prefix := range []string{"FM", "fm", "TM", "tm"} {
			if after, ok := strings.CutPrefix(rest, prefix); ok && after != "" {
				next.bare, rest = true, after
			}
		}
		for _, key := range keys {
			written := rest[:min(len(key), len(rest))]
			named := key == "DAY" || key == "DY" || key == "MONTH" || key == "MON"
			if written == key || written == strings.ToLower(key) || named && written == initcap(key) {
				next.key, next.text = key, written
				break
			}
		}
		switch {
		case next.key == "RM", strings.HasPrefix(rest, "FX"):
			return nil, sqlerr.New(invalidTemplate, "%s in a template is not supported", rest[:2])
		case next.key != "":
			rest = rest[len(next.key):]
			if strings.HasPrefix(rest, "th") || strings.HasPrefix(rest, "TH") {
				next.ordinal, rest = rest[:2], rest[2:]
			}
		case rest[0] == '"':
			next.text, rest, _ = strings.Cut(rest[1:], `"`)
		case strings.HasPrefix(rest, `\"`):
			next.text, rest = `"`, rest[2:]
		default:
			next.text, rest = rest[:1], rest[1:]
		}
		pieces = append(pieces, next)
	}
	return pieces, nil
}

// julianEpoch is the Julian day of January 1, 1970.
const julianEpoch = 2440588

// numberOf returns the value of a numeric field and its width, which is 0 for any other field.
func numberOf(key string, m moment) (value int64, width int) {
	lastDigits := func(year int64) (int64, int) {
		if len(key) == len("YYYY") {
			return year, len(key)
		}
		return year % []int64{1, 10, 100, 1000}[len(key)], len(key)
	}
	year := max(m.year(), 1-m.year())
	switch key {
	case "YYYY", "YYY", "YY", "Y":
		return lastDigits(year)
	case "IYYY", "IYY", "IY", "I":
		return lastDigits(int64(isoYear(m.days)))
	case "CC":
		return (year + 99) / 100, 2
	case "Q":
		return int64(datetime.Month(m.days)+2) / 3, 1
	case "MM":
		return int64(datetime.Month(m.days)), 2
	case "IW":
		return int64(isoWeek(m.days)), 2
	case "WW":
		return int64(datetime.DayOfYear(m.days)+6) / 7, 2
	case "W":
		return int64(datetime.Day(m.days)+6) / 7, 1
	case "DDD":
		return int64(datetime.DayOfYear(m.days)), 3
	case "IDDD":
		return int64((isoWeek(m.days)-1)*7 + isoWeekday(m.days)), 3
	case "DD":
		return int64(datetime.Day(m.days)), 2
	case "D":
		return int64(isoWeekday(m.days)%7 + 1), 1
	case "ID":
		return int64(isoWeekday(m.days)), 1
	case "J":
		return int64(m.days) + julianEpoch, 1
	case "HH24":
		return m.micros / datetime.MicrosPerHour, 2
	case "HH12", "HH":
		return (m.micros/datetime.MicrosPerHour+11)%12 + 1, 2
	case "MI":
		return m.micros / datetime.MicrosPerMinute % 60, 2
	case "SS":
		return m.micros / datetime.MicrosPerSecond % 60, 2
	case "SSSS", "SSSSS":
		return m.micros / datetime.MicrosPerSecond, 1
	}
	return 0, 0
}

// fractionDigits returns the digits of a field that is a fraction of a second, or 0.
func fractionDigits(key string) int {
	switch {
	case key == "MS":
		return 3
	case key == "US":
		return 6
	case strings.HasPrefix(key, "FF"):
		return int(key[2] - '0')
	}
	return 0
}

// wordOf returns the text of a field that is not a plain number. zone is nil for a local time.
func wordOf(p piece, m moment, zone *time.Location) string {
	const longestName = len("September")
	name := ""
	switch minutes := m.offset() / 60; p.key {
	case "":
		return p.text
	case "MONTH", "MON":
		name = time.Month(datetime.Month(m.days)).String()
	case "DAY", "DY":
		name = time.Weekday(isoWeekday(m.days) % 7).String()
	case "AM", "PM", "A.M.", "P.M.":
		name = string("AP"[m.micros/(12*datetime.MicrosPerHour)]) + p.key[1:]
	case "AD", "BC":
		name = "AD"
		if m.year() <= 0 {
			name = "BC"
		}
	case "TZ":
		if zone != nil {
			name, _ = time.UnixMicro(m.instant).In(zone).Zone()
		}
	case "OF":
		return strings.TrimSuffix(time.UnixMicro(0).In(time.FixedZone("", int(m.offset()))).Format("-07:00"), ":00")
	case "TZH":
		return time.UnixMicro(0).In(time.FixedZone("", int(m.offset()))).Format("-07")
	case "TZM":
		return fmt.Sprintf("%02d", max(minutes, -minutes)%60)
	case "Y,YYY":
		return fmt.Sprintf("%d,%03d", m.year()/1000, m.year()%1000)
	default:
		return fmt.Sprintf("%06d", m.micros%datetime.MicrosPerSecond)[:fractionDigits(p.key)]
	}
	if p.key == "MON" || p.key == "DY" {
		name = name[:3]
	} else if !p.bare && (p.key == "MONTH" || p.key == "DAY") {
		name += strings.Repeat(" ", longestName-len(name))
	}
	switch p.text {
	case p.key:
		return strings.ToUpper(name)
	case strings.ToLower(p.key):
		return strings.ToLower(name)
	}
	return name
}

func appendPiece(dst []byte, p piece, m moment, zone *time.Location) []byte {
	value, width := numberOf(p.key, m)
	if width == 0 {
		return append(dst, wordOf(p, m, zone)...)
	}
	for limit := int64(10); !p.bare && width > 1; limit, width = limit*10, width-1 {
		if value < limit {
			dst = append(dst, '0')
		}
	}
	dst = strconv.AppendInt(dst, value, 10)
	if p.ordinal == "" {
		return dst
	}
	suffix := "th"
	if last := value % 10; last >= 1 && last <= 3 && value%100/10 != 1 {
		suffix = [...]string{"st", "nd", "rd"}[last-1]
	}
	if p.ordinal == "TH" {
		suffix = strings.ToUpper(suffix)
	}
	return append(dst, suffix...)
}

func compileToChar(site *function.Site) (function.Kernel, error) {
	clock := clockOf(site.Args[0].Type(), site)
	parse := function.Remembered(parseTemplate)
	var zone *time.Location
	if site.Args[0].Type().Kind == types.KindTimestamp {
		zone = site.Location
	}
	return func(out *columnar.Vector, args []*columnar.Vector) error {
		return function.EachRun(out, args[1], func(template string, from, to int) error {
			pieces, err := parse(template)
			for i := from; i < to && err == nil; i++ {
				if out.IsNull(i) || template == "" {
					out.SetNull(i)
					continue
				}
				m := momentOf(clock, columnar.Values[int64](args[0])[i])
				heap := out.Heap()
				for _, p := range pieces {
					heap = appendPiece(heap, p, m, zone)
				}
				out.SetAppended(i, heap)
			}
			return err
		})
	}, nil
}

// formatInterval writes the parts of an interval as they are, each with its own sign.
func formatInterval(args []columnar.Value) (columnar.Value, error) {
	pieces, err := parseTemplate(args[1].Text)
	if err != nil || pieces == nil {
		return null, err
	}
	var text []byte
	for _, p := range pieces {
		if p.key == "" {
			text = append(text, p.text...)
			continue
		}
		value, width := intervalNumber(p.key, args[0].Interval())
		switch {
		case width == 0 || p.ordinal != "":
			return null, sqlerr.New(invalidTemplate, "%s in a template is not supported for an interval", p.text+p.ordinal)
		case fractionDigits(p.key) > 0:
		case p.bare:
			width = 0
		case value < 0 && p.key != "DD", strings.HasPrefix(p.key, "HH") && args[0].Int <= -datetime.MicrosPerHour:
			width++
		}
		text = fmt.Appendf(text, "%0*d", width, value)
	}
	return columnar.StringValue(string(text)), nil
}

// intervalNumber is [numberOf] for an interval.
func intervalNumber(key string, x columnar.CalendarInterval) (value int64, width int) {
	switch key {
	case "YYYY":
		return int64(x.Months / 12), 4
	case "YY":
		return int64(x.Months / 12 % 100), 2
	case "MM":
		return int64(x.Months % 12), 2
	case "DD":
		return int64(x.Days), 2
	case "HH12", "HH":
		return cmp.Or(x.Micros/datetime.MicrosPerHour%12, 12), 2
	case "HH24", "MI", "SS", "SSSS", "SSSSS":
		return numberOf(key, moment{micros: x.Micros})
	}
	digits := fractionDigits(key)
	return x.Micros % datetime.MicrosPerSecond / decimal.Pow10Int64(6-digits), digits
}
