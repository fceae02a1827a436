package temporal

import (
	"math"

	"github.com/gosql/gosql/catalyst/expr"
	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/exec/function"
	"github.com/gosql/gosql/internal/datetime"
	"github.com/gosql/gosql/internal/sqlerr"
)

func parseFunctions() []function.Def {
	const how = ", by a datetime pattern or else as CAST does. Text that does not fit is an error, or NULL with ANSI mode off."
	toDate := function.Def{
		Name: "to_date", Usage: "to_date(value[, pattern])", Doc: "Reads a date" + how,
		Examples: function.Shows("to_date('9 May 2031', 'd MMM yyyy')", "2031-05-09"),
		Bind: func(b *function.Binder) (expr.Expr, error) {
			return convert(b, bindReading(b, types.Date, types.Timestamp), types.Date), nil
		},
	}
	toTimestamp := function.Def{
		Name: "to_timestamp", Usage: "to_timestamp(value[, pattern])", Doc: "Reads a timestamp of the session's default kind" + how,
		Examples: function.Shows("to_timestamp('09.05.31 5:42 pm', 'dd.MM.yy h:mm a')", "2031-05-09 17:42:00"),
		Bind: func(b *function.Binder) (expr.Expr, error) {
			return bindReading(b, b.Session.Timestamp, b.Session.Timestamp), nil
		},
	}
	return []function.Def{
		toDate, function.TryForm(toDate, "try_to_date('2031-02-29')"),
		toTimestamp, function.TryForm(toTimestamp, "try_to_timestamp('25:00', 'HH:mm')"),
		{
			Name: "to_timestamp_ltz", Usage: "to_timestamp_ltz(value[, pattern])", Doc: "Reads an instant" + how,
			Examples: function.Shows("unix_seconds(to_timestamp_ltz('1970 -01', 'yyyy X'))", "3600"),
			Bind: func(b *function.Binder) (expr.Expr, error) {
				return bindReading(b, types.Timestamp, types.Timestamp), nil
			},
		}, {
			Name: "to_timestamp_ntz", Usage: "to_timestamp_ntz(value[, pattern])", Doc: "Reads a timestamp without a zone" + how,
			Examples: function.Shows("to_timestamp_ntz('2031 129', 'yyyy D')", "2031-05-09 00:00:00"),
			Bind: func(b *function.Binder) (expr.Expr, error) {
				return bindReading(b, types.TimestampNTZ, types.TimestampNTZ), nil
			},
		}, {
			Name: "to_unix_timestamp", Usage: "to_unix_timestamp(value[, pattern])",
			Doc:      "Returns the seconds since 1970-01-01 UTC of a date, a timestamp, or text in a datetime pattern, " + defaultPattern + " by default.",
			Examples: function.Shows("to_unix_timestamp('1970-01-02 Z', 'yyyy-MM-dd X')", "86400"),
			Bind:     bindUnixTimestamp,
		}, {
			Name: "unix_timestamp", Usage: "unix_timestamp([value[, pattern]])",
			Doc:      "Like to_unix_timestamp. Without arguments, it returns the second at which the statement began.",
			Examples: function.Shows("unix_timestamp(TIMESTAMP '1970-01-01 00:01:00Z')", "60"),
			Bind: func(b *function.Binder) (expr.Expr, error) {
				if len(b.Args) == 0 {
					return b.Apply("unix_seconds", b.Apply("current_timestamp")), nil
				}
				return bindUnixTimestamp(b)
			},
		},
		{Name: "parse_timestamp", Hidden: true, UsesZone: true, Compile: compileParse, Bind: func(b *function.Binder) (expr.Expr, error) {
			result := b.Type(2) // a NULL that only carries the type
			b.Args = b.Args[:2]
			return b.Call(result), nil
		}},
	}
}

// convert casts e in the mode of the call, which need not be the session's.
func convert(b *function.Binder, e expr.Expr, t *types.Type) expr.Expr {
	rules := b.Coercion()
	rules.Mode = b.Mode
	return rules.Cast(e, t, b.Pos)
}

// bindReading converts the first argument to plain if there is no pattern, and otherwise to the timestamp type patterned.
func bindReading(b *function.Binder, plain, patterned *types.Type) expr.Expr {
	b.Arity(1, 2)
	isSeconds := b.Type(0).IsNumeric() && plain.Kind == types.KindTimestamp && len(b.Args) == 1
	if !b.Type(0).IsDatetime() && !isSeconds {
		b.Expect(0, types.String)
	}
	if len(b.Args) == 1 {
		return convert(b, b.Args[0], plain)
	}
	b.Expect(1, types.String)
	if b.Type(0).IsDatetime() {
		return convert(b, b.Args[0], patterned)
	}
	return b.Apply("parse_timestamp", b.Args[0], b.Args[1], expr.Null(patterned))
}

func bindUnixTimestamp(b *function.Binder) (expr.Expr, error) {
	b.Arity(1, 2)
	if t := b.Type(0); !t.IsDatetime() && t.Kind != types.KindString && t.Kind != types.KindNull {
		b.Mismatch(0, "a string, a date or a timestamp")
	}
	b.Args = append(b.Args, expr.Text(defaultPattern))[:2]
	if b.Type(0).Kind == types.KindTimestampNTZ {
		return b.Apply("whole_seconds", b.Args[0]), nil
	}
	return b.Apply("whole_seconds", bindReading(b, types.Timestamp, types.Timestamp)), nil
}

// isTooFar reports whether text fits the pattern, with a date that no timestamp has.
func isTooFar(pattern *datetime.Pattern, text string) bool {
	days, ok := pattern.ParseDate(text)
	return ok && max(days, -days) >= math.MaxInt64/datetime.MicrosPerDay
}

func compileParse(site *function.Site) (function.Kernel, error) {
	clock := datetime.NewClock(site.Location)
	compile := function.Remembered(datetime.ParsePattern)
	return func(out *columnar.Vector, args []*columnar.Vector) error {
		results := columnar.Values[int64](out)
		return function.EachRun(out, args[1], func(text string, from, to int) error {
			pattern, err := compile(text)
			if known, ok := err.(*sqlerr.Error); ok && site.T.Kind == types.KindTimestampNTZ && known.Class == datetime.OutdatedPattern {
				known.Class = datetime.InvalidPattern // the type is newer than those patterns
			}
			if err != nil {
				return err
			}
			for i := from; i < to; i++ {
				var ok bool
				if site.T.Kind == types.KindTimestamp {
					results[i], ok = pattern.Parse(clock, args[0].Text(i))
				} else {
					results[i], _, ok = pattern.ParseLocal(args[0].Text(i))
				}
				if !ok && site.Mode == expr.Legacy && !out.IsNull(i) && isTooFar(pattern, args[0].Text(i)) {
					return datetimeOverflow(site)
				}
				if !ok && fails(out, i, site.Mode != expr.ANSI) {
					return sqlerr.New("CANNOT_PARSE_TIMESTAMP", "%q is not a valid time in the pattern %q", args[0].Text(i), text).
						WithHint("try_to_timestamp and try_to_date return NULL instead")
				}
			}
			return nil
		})
	}, nil
}
