package pgfunction

import (
	"cmp"
	"strings"
	"time"

	"github.com/gosql/gosql/catalyst/expr"
	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/exec/function"
	"github.com/gosql/gosql/internal/datetime"
	"github.com/gosql/gosql/internal/decimal"
	"github.com/gosql/gosql/internal/sqlerr"
	"github.com/gosql/gosql/sql/postgres/pgtypes"
)

func datetimes() []function.Def {
	return []function.Def{
		zoned(Lowered("extract", 2, 2, bindExtract), compileExtract),
		Lowered("date_part", 2, 2, func(b *function.Binder) expr.Expr { return b.Converted(Own(b, "extract", b.Args...), types.Double) }),
		zoned(Lowered("date_trunc", 2, 3, bindTruncate), compileDateTrunc),
		zoned(Lowered("timezone", 1, 2, bindTimezone), compileTimezone),
		withRows(Lowered("round timestamp", 2, 2, func(b *function.Binder) expr.Expr { return b.Call(b.Type(0)) }), roundTimestamp),
		withRows(Lowered("date_bin", 3, 3, func(b *function.Binder) expr.Expr {
			expectInterval(b, 0)
			adopt(b, 2, expectTimestamp(b, 1))
			return b.Call(b.Unify(b.Args[1:]))
		}), dateBin),
		Lowered("isfinite", 1, 1, func(b *function.Binder) expr.Expr {
			if !b.Type(0).IsAnyInterval() {
				expectTimestamp(b, 0)
			}
			return expr.If(expr.IsNull(b.Args[0]), expr.Null(types.Boolean), expr.Constant(columnar.BoolValue(true)))
		}),
		fromParts("make_date", "make_date", 3, 3),
		fromParts("make_timestamp", "make_timestamp_ntz", 6, 6),
		fromParts("make_timestamptz", "make_timestamp_ltz", 6, 7),
		renamed("transaction_timestamp", "now", 0, 0),
		renamed("statement_timestamp", "now", 0, 0),
	}
}

// fromParts declares a function whose first argument is a year. PostgreSQL's -1 is 1 BC, which is Spark's 0.
func fromParts(name, builtin string, least, most int) function.Def {
	return Lowered(name, least, most, func(b *function.Binder) expr.Expr {
		b.Expect(0, types.Int)
		year := b.Args[0]
		year = required(b, year, expr.Compare(expr.OpEqual, year, integer(0)), "there is no year 0")
		b.Args[0] = expr.If(expr.Compare(expr.OpLess, year, integer(0)), b.Apply("+", year, integer(1)), year)
		return b.Apply(builtin, b.Args...)
	})
}

// expectTimestamp requires argument i to be a timestamp of either kind. As in PostgreSQL, a date becomes an instant.
func expectTimestamp(b *function.Binder, i int) *types.Type {
	adopt(b, i, types.Timestamp)
	return b.Expect(i, types.Timestamp, types.TimestampNTZ)
}

// clockOf returns the clock that shows values of type t as they are read: that of the session, or for a local time UTC's.
func clockOf(t *types.Type, site *function.Site) *datetime.Clock {
	if t.Kind == types.KindTimestamp {
		return datetime.NewClock(site.Location)
	}
	return datetime.NewClock(time.UTC)
}

// unitName returns the one name of a unit that has several spellings.
func unitName(written string) string {
	switch unit := strings.ToLower(written); unit {
	case "centuries":
		return "century"
	case "millennia":
		return "millennium"
	case "ms", "msec":
		return "millisecond"
	case "us", "usec":
		return "microsecond"
	case "mon", "mons":
		return "month"
	case "min", "mins":
		return "minute"
	case "sec", "secs":
		return "second"
	default:
		return strings.TrimSuffix(unit, "s")
	}
}

// A moment is a timestamp or a date, taken apart.
type moment struct {
	instant int64
	days    int32
	// micros have passed since midnight.
	micros int64
}

func momentOf(clock *datetime.Clock, instant int64) moment {
	days, micros := clock.Split(instant)
	return moment{instant, days, micros}
}

// offset is the seconds by which the moment's zone is ahead of UTC.
func (m moment) offset() int64 {
	return (int64(m.days)*datetime.MicrosPerDay + m.micros - m.instant) / datetime.MicrosPerSecond
}

func (m moment) year() int64 {
	return int64(datetime.Year(m.days))
}

func bindTruncate(b *function.Binder) expr.Expr {
	b.Expect(0, types.String)
	if b.Type(1).IsAnyInterval() && len(b.Args) == 2 {
		return Own(b, "truncate interval", b.Args...)
	}
	t := expectTimestamp(b, 1)
	if len(b.Args) == 2 {
		return b.Call(t)
	}
	b.Expect(1, types.Timestamp)
	return Own(b, "timezone", b.Args[2], Own(b, "date_trunc", b.Args[0], Own(b, "timezone", b.Args[2], b.Args[1])))
}

// firstDay returns the function that finds the day on which a unit of a day or more starts, or nil.
func firstDay(unit string) func(days int32) int64 {
	ofYears := func(years, first int64) func(int32) int64 {
		return func(days int32) int64 {
			return datetime.Days(int(datetime.FloorDiv(int64(datetime.Year(days))-first, years)*years+first), 1, 1)
		}
	}
	ofMonths := func(months int) func(int32) int64 {
		return func(days int32) int64 {
			year, month, _ := datetime.Civil(days)
			return datetime.Days(year, month-(month-1)%months, 1)
		}
	}
	switch unit {
	case "day":
		return func(days int32) int64 { return int64(days) }
	case "week":
		return func(days int32) int64 { return int64(days) - int64(isoWeekday(days)-1) }
	case "month":
		return ofMonths(1)
	case "quarter":
		return ofMonths(3)
	case "year":
		return ofMonths(12)
	case "decade":
		return ofYears(10, 0)
	case "century":
		return ofYears(100, 1)
	case "millennium":
		return ofYears(1000, 1)
	}
	return nil
}

// unitMicros returns the length of a unit below a day, or 0.
func unitMicros(unit string) int64 {
	switch unit {
	case "hour":
		return datetime.MicrosPerHour
	case "minute":
		return datetime.MicrosPerMinute
	case "second":
		return datetime.MicrosPerSecond
	case "millisecond":
		return datetime.MicrosPerMilli
	case "microsecond":
		return 1
	}
	return 0
}

func compileDateTrunc(site *function.Site) (function.Kernel, error) {
	clock := clockOf(site.T, site)
	return func(out *columnar.Vector, args []*columnar.Vector) error {
		results := columnar.Values[int64](out)
		instants := columnar.Values[int64](args[1])
		return function.EachRun(out, args[0], func(written string, from, to int) error {
			unit := unitName(written)
			start := firstDay(unit)
			length := unitMicros(unit)
			if start == nil && length == 0 {
				return sqlerr.New(invalidArgument, "date_trunc has no unit %.40q", written)
			}
			for i := from; i < to; i++ {
				if out.IsNull(i) {
					continue
				}
				if days, micros := clock.Split(instants[i]); start == nil {
					results[i] = instants[i] - micros%length
				} else {
					results[i] = pgtypes.Instant(clock, start(days)*datetime.MicrosPerDay)
				}
			}
			return nil
		})
	}, nil
}

// bindTimezone binds AT TIME ZONE. Without a zone it uses the session's.
func bindTimezone(b *function.Binder) expr.Expr {
	if len(b.Args) == 2 {
		b.Expect(0, types.String)
	}
	if expectTimestamp(b, len(b.Args)-1).Kind == types.KindTimestamp {
		return b.Call(types.TimestampNTZ)
	}
	return b.Call(types.Timestamp)
}

func compileTimezone(site *function.Site) (function.Kernel, error) {
	convert := func(clock *datetime.Clock, out, in *columnar.Vector, from, to int) {
		results, values := columnar.Values[int64](out), columnar.Values[int64](in)
		for i := from; i < to; i++ {
			switch {
			case out.IsNull(i):
			case site.T.Kind == types.KindTimestamp:
				results[i] = pgtypes.Instant(clock, values[i])
			default:
				results[i] = clock.Local(values[i])
			}
		}
	}
	session := datetime.NewClock(site.Location)
	named := function.Remembered(clockNamed)
	return func(out *columnar.Vector, args []*columnar.Vector) error {
		if len(args) == 1 {
			convert(session, out, args[0], 0, out.Len())
			return nil
		}
		return function.EachRun(out, args[0], func(name string, from, to int) error {
			clock, err := named(name)
			if err == nil {
				convert(clock, out, args[1], from, to)
			}
			return err
		})
	}, nil
}

// clockNamed reads a zone as PostgreSQL does: an abbreviation is a fixed offset, and a written offset counts westwards.
func clockNamed(name string) (*datetime.Clock, error) {
	abbreviations := map[string]string{
		"UTC": "UTC", "GMT": "UTC", "Z": "UTC", "EST": "-05", "EDT": "-04", "CST": "-06", "CDT": "-05", "MST": "-07", "MDT": "-06",
		"PST": "-08", "PDT": "-07", "BST": "+01", "CET": "+01", "CEST": "+02", "EET": "+02", "EEST": "+03", "JST": "+09",
	}
	meant := abbreviations[strings.ToUpper(name)]
	if sign := strings.IndexAny(name, "+-"); sign >= 0 && !strings.Contains(name, "/") {
		meant = strings.NewReplacer("+", "-", "-", "+").Replace(name[sign:])
	}
	zone, err := datetime.Zone(cmp.Or(meant, name))
	if err != nil || meant == "" && len(name) <= len("CEST") {
		return nil, sqlerr.New("INVALID_TIMEZONE", "there is no time zone %.60q", name).WithHint("Name a region, such as Europe/Paris.")
	}
	return datetime.NewClock(zone), nil
}

func roundTimestamp(args []columnar.Value) (columnar.Value, error) {
	unit := decimal.Pow10Int64(6 - int(args[1].Int))
	half := unit / 2
	// PostgreSQL rounds a half away from the start of 2000, from which it counts.
	if args[0].Int < datetime.Days(2000, 1, 1)*datetime.MicrosPerDay {
		half = (unit - 1) / 2
	}
	return columnar.IntValue(args[0].Type, datetime.FloorDiv(args[0].Int+half, unit)*unit), nil
}

func dateBin(args []columnar.Value) (columnar.Value, error) {
	stride, ok := datetime.MulAdd(int64(args[0].Days), datetime.MicrosPerDay, args[0].Int)
	if !ok || args[0].Months != 0 || stride <= 0 {
		return null, sqlerr.New(invalidArgument, "the stride of date_bin must be positive, and have no months or years")
	}
	into := datetime.FloorMod(datetime.FloorMod(args[1].Int, stride)-datetime.FloorMod(args[2].Int, stride), stride)
	return columnar.IntValue(args[1].Type, args[1].Int-into), nil
}
