package temporal

import (
	"cmp"

	"github.com/gosql/gosql/catalyst/expr"
	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/exec/function"
	"github.com/gosql/gosql/internal/datetime"
	"github.com/gosql/gosql/internal/decimal"
	"github.com/gosql/gosql/internal/simd"
	"github.com/gosql/gosql/internal/sqlerr"
)

const fieldsDoc = " A field out of range is an error, or NULL with ANSI mode off."

func makeFunctions() []function.Def {
	defs := []function.Def{{
		Name: "make_date", Usage: "make_date(year, month, day)",
		Doc:      "Returns the date with the given fields." + fieldsDoc,
		Examples: function.Shows("make_date(2032, 2, 29)", "2032-02-29"),
		Overloads: []function.Overload{
			{Params: function.Takes(types.Int, types.Int, types.Int), Result: types.Date, Compile: compileMakeDate},
		},
	}}
	for _, def := range []function.Def{
		makeTimestamp("make_timestamp", "timestamp of the session's default kind", nil),
		makeTimestamp("make_timestamp_ltz", "instant", types.Timestamp),
		makeTimestamp("make_timestamp_ntz", "timestamp without a zone", types.TimestampNTZ),
	} {
		defs = append(defs, def, function.TryForm(def, "try_"+def.Name+"(2031, 2, 29, 0, 0, 0)"))
	}
	return defs
}

// makeTimestamp declares a function whose result is of type t or, if that is nil, the session's type of timestamp.
func makeTimestamp(name, what string, t *types.Type) function.Def {
	usage, most := name+"(year, month, day, hour, minute, second[, zone])", 7
	if t == types.TimestampNTZ {
		usage, most = name+"(year, month, day, hour, minute, second)", 6
	}
	return function.Def{
		Name: name, Usage: usage, UsesZone: true,
		Doc:      "Returns the " + what + " with the given fields. A second of 60 starts the next minute." + fieldsDoc,
		Examples: function.Shows(name+"(2031, 5, 9, 17, 42, 8.25)", "2031-05-09 17:42:08.25"),
		Bind: func(b *function.Binder) (expr.Expr, error) {
			if len(b.Args) >= 1+simd.Bit(t != nil) && len(b.Args) <= most-4 {
				return bindFromDate(b, cmp.Or(t, types.Timestamp)), nil
			}
			b.Arity(6, most)
			for i, param := range function.Takes(types.Int, types.Int, types.Int, types.Int, types.Int, types.Decimal(16, 6), types.String)[:len(b.Args)] {
				b.Expect(i, param)
			}
			return b.Call(cmp.Or(t, b.Session.Timestamp)), nil
		},
		Compile: compileMakeTimestamp,
	}
}

// bindFromDate binds the form (date[, time[, zone]]). There is no TIME type, so time can only be NULL.
func bindFromDate(b *function.Binder, result *types.Type) expr.Expr {
	b.Expect(0, types.Date)
	if len(b.Args) == 1 {
		return b.Converted(b.Args[0], result)
	}
	if b.Type(1).Kind != types.KindNull {
		b.Mismatch(1, "a TIME, which gosql does not have")
	}
	return expr.Null(result)
}

func intAt(args []*columnar.Vector, arg, i int) int {
	return int(columnar.Values[int32](args[arg])[i])
}

const fieldOutOfBounds = "DATETIME_FIELD_OUT_OF_BOUNDS.WITH_SUGGESTION"

func noSuchDate(args []*columnar.Vector, i int) error {
	return sqlerr.New(fieldOutOfBounds, "there is no date with year %d, month %d and day %d", intAt(args, 0, i), intAt(args, 1, i), intAt(args, 2, i))
}

func compileMakeDate(site *function.Site) (function.Kernel, error) {
	return func(out *columnar.Vector, args []*columnar.Vector) error {
		results := columnar.Values[int32](out)
		months := columnar.Values[int32](args[1])
		days := columnar.Values[int32](args[2])
		for i, year := range columnar.Values[int32](args[0]) {
			var ok bool
			if results[i], ok = datetime.Date(int(year), int(months[i]), int(days[i])); !ok && fails(out, i, site.Mode != expr.ANSI) {
				return noSuchDate(args, i)
			}
		}
		return nil
	}, nil
}

func compileMakeTimestamp(site *function.Site) (function.Kernel, error) {
	own := clockOf(site, site.T)
	zones := clocks(6, own)
	return function.EachRow(func(out *columnar.Vector, args []*columnar.Vector, i int) error {
		clock, err := zones(args, i)
		if err != nil {
			return err
		}
		if site.T.Kind == types.KindTimestampNTZ {
			clock = own
		}
		days, isDate := datetime.Date(intAt(args, 0, i), intAt(args, 1, i), intAt(args, 2, i))
		hour := int64(intAt(args, 3, i))
		minute := int64(intAt(args, 4, i))
		micros := columnar.Values[int64](args[5])[i]
		isTime := hour >= 0 && hour < 24 && minute >= 0 && minute < 60 && micros >= 0 && micros <= datetime.MicrosPerMinute
		var fits bool
		if isDate && isTime {
			columnar.Values[int64](out)[i], fits = clock.Join(days, (hour*60+minute)*datetime.MicrosPerMinute+micros)
		}
		switch {
		case fits || !fails(out, i, site.Mode != expr.ANSI):
			return nil
		case micros/datetime.MicrosPerSecond == 60 && !isTime:
			return sqlerr.New("INVALID_FRACTION_OF_SECOND", "a second of 60 may have no fraction")
		case !isDate:
			return noSuchDate(args, i)
		case !isTime:
			return sqlerr.New(fieldOutOfBounds, "there is no time with hour %d, minute %d and second %s", hour, minute, decimal.Format(args[5].Decimal(i), 6))
		}
		return datetimeOverflow(site)
	}), nil
}
