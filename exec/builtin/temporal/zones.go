package temporal

import (
	"cmp"
	"slices"

	"github.com/gosql/gosql/catalyst/expr"
	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/exec/function"
	"github.com/gosql/gosql/internal/datetime"
)

func zoneFunctions() []function.Def {
	zoned := func(compile func(*function.Site) (function.Kernel, error)) []function.Overload {
		return []function.Overload{{Params: function.Takes(types.Timestamp, types.String), Result: types.Timestamp, Compile: compile}}
	}
	return []function.Def{{
		Name: "from_utc_timestamp", Usage: "from_utc_timestamp(timestamp, zone)",
		Doc:       "Moves timestamp forward by the offset of zone from UTC, so that a time in UTC reads as the time in zone.",
		Examples:  function.Shows("from_utc_timestamp('2031-01-15 12:00', 'Asia/Kolkata')", "2031-01-15 17:30:00"),
		Overloads: zoned(compileRezone(-1, 1, 0)),
	}, {
		Name: "to_utc_timestamp", Usage: "to_utc_timestamp(timestamp, zone)",
		Doc:       "Moves timestamp back by the offset of zone from UTC, so that a time in zone reads as the time in UTC.",
		Examples:  function.Shows("to_utc_timestamp('2031-01-15 12:00', '-03:00')", "2031-01-15 15:00:00"),
		Overloads: zoned(compileRezone(1, -1, 0)),
	}, {
		Name: "convert_timezone", Usage: "convert_timezone([source_zone, ]target_zone, timestamp)",
		Doc:      "Returns the local time in target_zone when it is timestamp in source_zone, which is the session's by default.",
		Examples: function.Shows("convert_timezone('Europe/Lisbon', 'Asia/Tokyo', TIMESTAMP_NTZ '2031-07-01 09:00')", "2031-07-01 17:00:00"),
		Bind: func(b *function.Binder) (expr.Expr, error) {
			b.Arity(2, 3)
			if len(b.Args) == 2 {
				b.Args = slices.Insert(b.Args, 0, b.Apply("current_timezone"))
			}
			return b.Overloaded(), nil
		},
		Overloads: []function.Overload{{
			Params: function.Takes(types.String, types.String, types.TimestampNTZ), Result: types.TimestampNTZ,
			Compile: compileRezone(0, 1, 2),
		}},
	}}
}

// clocks returns the means to find, for row i, the clock of the zone that an argument names.
// Without that argument, it is the clock missing.
func clocks(arg int, missing *datetime.Clock) func(args []*columnar.Vector, i int) (*datetime.Clock, error) {
	var last *datetime.Clock
	var lastName []byte
	find := function.Remembered(func(name string) (*datetime.Clock, error) {
		zone, err := datetime.Zone(cmp.Or(name, " ")) // only a session may leave its zone empty
		return datetime.NewClock(zone), err
	})
	return func(args []*columnar.Vector, i int) (*datetime.Clock, error) {
		if arg < 0 || arg >= len(args) {
			return missing, nil
		}
		if name := args[arg].Text(i); last == nil || name != string(lastName) {
			clock, err := find(name)
			if err != nil {
				return nil, err
			}
			last = clock
			lastName = append(lastName[:0], name...)
		}
		return last, nil
	}
}

// compileRezone makes the kernel that turns a local time in one zone into that in another. It is given the positions
// of its arguments, with -1 for UTC.
func compileRezone(sourceArg, targetArg, timeArg int) func(*function.Site) (function.Kernel, error) {
	return func(site *function.Site) (function.Kernel, error) {
		utc := datetime.NewClock(nil)
		sources, targets := clocks(sourceArg, utc), clocks(targetArg, utc)
		return function.EachRow(func(out *columnar.Vector, args []*columnar.Vector, i int) error {
			source, err := sources(args, i)
			if err != nil {
				return err
			}
			target, err := targets(args, i)
			if err != nil {
				return err
			}
			instant, ok := source.Instant(columnar.Values[int64](args[timeArg])[i])
			local, fits := add(instant, target.Offset(instant))
			columnar.Values[int64](out)[i] = local
			if !ok || !fits {
				return datetimeOverflow(site)
			}
			return nil
		}), nil
	}
}
