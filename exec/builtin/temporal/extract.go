package temporal

import (
	"slices"
	"strings"

	"github.com/gosql/gosql/catalyst/expr"
	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/exec/function"
	"github.com/gosql/gosql/internal/datetime"
	"github.com/gosql/gosql/internal/sqlerr"
)

func extractFunctions() []function.Def {
	return []function.Def{{
		Name: "date_part", Aliases: []string{"datepart", "extract"}, Usage: "date_part(field, source)",
		Doc: "Returns a field of a date, a timestamp or an interval; also written extract(field FROM source). The fields are " +
			"YEAR, YEAROFWEEK, QUARTER, MONTH, WEEK, DAY, DOW, DOW_ISO, DOY, HOUR, MINUTE and SECOND, which has its fraction.",
		Examples: []function.Example{
			{SQL: "date_part('quarter', DATE '2031-11-02')", Want: "4"},
			{SQL: "extract(SECOND FROM INTERVAL '3:07.25' MINUTE TO SECOND)", Want: "7.250000"},
		},
		Bind: bindExtract,
	}, {
		Name: "interval_part", Hidden: true, Infallible: true,
		Bind: func(b *function.Binder) (expr.Expr, error) {
			switch field := datetime.Field(b.Constant(1).Int); field {
			case datetime.FieldSecond:
				return b.Call(secondsType), nil
			case datetime.FieldYear, datetime.FieldDay:
				return b.Call(types.Int), nil
			default:
				return b.Call(types.TinyInt), nil
			}
		},
		Compile: compileIntervalPart,
	}}
}

// partFunction returns the function that extracts the named field from a date or a timestamp.
func partFunction(field string) string {
	field = strings.ToLower(field)
	switch field {
	case "year", "y", "years", "yr", "yrs":
		return "year"
	case "yearofweek":
		return field
	case "quarter", "qtr":
		return "quarter"
	case "month", "mon", "mons", "months":
		return "month"
	case "week", "w", "weeks":
		return "weekofyear"
	case "day", "d", "days":
		return "day"
	case "dayofweek", "dow":
		return "dayofweek"
	case "dayofweek_iso", "dow_iso":
		return "dayofweek_iso"
	case "doy":
		return "dayofyear"
	case "hour", "h", "hours", "hr", "hrs":
		return "hour"
	case "minute", "m", "min", "mins", "minutes":
		return "minute"
	case "second", "s", "sec", "seconds", "secs":
		return "second_with_fraction"
	}
	return ""
}

// intervalParts has the part function that each datetime.Field goes by.
var intervalParts = [...]string{"year", "month", "day", "hour", "minute", "second_with_fraction"}

func bindExtract(b *function.Binder) (expr.Expr, error) {
	b.Arity(2, 2)
	if !b.Foldable(0) {
		b.Fail("NON_FOLDABLE_ARGUMENT", "the field must be a constant string")
	}
	b.Expect(0, types.String)
	name := b.Constant(0)
	if name.Null {
		return expr.Null(types.Double), nil
	}
	part := partFunction(name.Text)
	source := b.Type(1)
	field := slices.Index(intervalParts[:], part)
	switch {
	case !source.IsAnyInterval() && part != "":
		return b.Apply(part, b.Args[1]), nil
	case field >= 0 && (!source.IsInterval() || (field <= int(datetime.FieldMonth)) == (source.Kind == types.KindYearMonthInterval)):
		return b.Apply("interval_part", b.Args[1], expr.Int(types.Int, int64(field))), nil
	}
	return nil, sqlerr.New("INVALID_EXTRACT_FIELD", "a value of type %s has no field %q", source.SQL(), name.Text)
}

func compileIntervalPart(site *function.Site) (function.Kernel, error) {
	constant, _ := site.Constant(1)
	field := datetime.Field(constant.Int)
	return function.EachRow(func(out *columnar.Vector, args []*columnar.Vector, i int) error {
		var v columnar.CalendarInterval
		switch args[0].Type.Kind {
		case types.KindYearMonthInterval:
			v.Months = columnar.Values[int32](args[0])[i]
		case types.KindDayTimeInterval:
			v.Micros = columnar.Values[int64](args[0])[i]
		default:
			v = columnar.Values[columnar.CalendarInterval](args[0])[i]
		}
		var part int32
		switch field {
		case datetime.FieldYear:
			part = v.Months / 12
		case datetime.FieldMonth:
			part = v.Months % 12
		case datetime.FieldDay:
			part = v.Days + int32(v.Micros/datetime.MicrosPerDay)
		case datetime.FieldHour:
			part = int32(v.Micros / datetime.MicrosPerHour % 24)
		case datetime.FieldMinute:
			part = int32(v.Micros / datetime.MicrosPerMinute % 60)
		default:
			columnar.Values[int64](out)[i] = v.Micros % datetime.MicrosPerMinute
			return nil
		}
		columnar.Values[int32](out)[i] = part
		return nil
	}), nil
}
