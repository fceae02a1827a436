package temporal

import (
	"cmp"
	"math"
	"time"

	"github.com/gosql/gosql/catalyst/expr"
	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/exec/function"
	"github.com/gosql/gosql/internal/datetime"
	"github.com/gosql/gosql/internal/simd"
	"github.com/gosql/gosql/internal/sqlerr"
)

func sequences() []function.Def {
	return []function.Def{{
		Name:     "sequence",
		Usage:    "sequence(start, stop[, step])",
		Doc:      "Returns the integers, dates or timestamps from start to stop. The step is 1, or a day, towards stop if left out.",
		Examples: []function.Example{{SQL: "sequence(10, 4, -3)", Want: "[10,7,4]"}},
		UsesZone: true,
		Bind:     bindSequence,
		Compile:  compileSequence,
	}}
}

func bindSequence(b *function.Binder) (expr.Expr, error) {
	b.Arity(2, 3)
	ends := b.Args
	if last := b.Type(len(ends) - 1); len(ends) == 3 && (last.IsInterval() || last.Kind == types.KindCalendarInterval) {
		ends = ends[:2]
	}
	t, ok := b.Coercion().Common(expr.Types(ends)...)
	if fits := ok && (t.IsIntegral() && len(ends) == len(b.Args) || t.IsDatetime() && len(ends) == 2); !fits {
		b.Fail("DATATYPE_MISMATCH.SEQUENCE_WRONG_INPUT_TYPES", "takes integers, or two dates or timestamps and an interval")
	}
	return b.Call(types.Array(b.Unify(ends))), nil
}

func compileSequence(site *function.Site) (function.Kernel, error) {
	elem := site.T.Elem
	switch {
	case elem.Kind == types.KindBigInt:
		return function.EachRow(integerSequence[int64]), nil
	case elem.IsIntegral():
		return function.EachRow(integerSequence[int32]), nil
	}
	clock := datetime.NewClock(time.UTC)
	if elem.Kind == types.KindTimestamp {
		clock = datetime.NewClock(site.Location)
	}
	return function.EachRow(func(out *columnar.Vector, args []*columnar.Vector, row int) error {
		return timeSequence(clock, out, args, row)
	}), nil
}

func checkDirection(start, stop, step int64) error {
	if start != stop && cmp.Compare(stop, start) != cmp.Compare(step, 0) {
		return sqlerr.New("INVALID_PARAMETER_VALUE", "the step of sequence does not lead from its start to its stop")
	}
	return nil
}

// checkSteps refuses a sequence that would make values too long.
func checkSteps(steps float64, values *columnar.Vector) error {
	return columnar.CheckLength(int64(min(steps, math.MaxInt64/2)) + 1 + int64(values.Len()))
}

func integerSequence[T simd.Integer](out *columnar.Vector, args []*columnar.Vector, row int) error {
	start, stop := int64(columnar.Values[T](args[0])[row]), int64(columnar.Values[T](args[1])[row])
	step := int64(cmp.Compare(stop, start))
	if len(args) == 3 {
		step = int64(columnar.Values[T](args[2])[row])
	}
	if err := checkDirection(start, stop, step); err != nil {
		return err
	}
	var steps uint64
	if start != stop {
		steps = uint64(max(start, stop)-min(start, stop)) / uint64(max(step, -step))
	}
	if err := checkSteps(float64(steps), out.Children[0]); err != nil {
		return err
	}
	first := out.Children[0].Grow(int(steps) + 1)
	values := columnar.Values[T](out.Children[0])[first:]
	for i := range values {
		values[i] = T(start + int64(i)*step)
	}
	out.SetList(row, first)
	return nil
}

// timeSequence measures each value from the start, so that a month's last day is not lost on the way.
func timeSequence(clock *datetime.Clock, out *columnar.Vector, args []*columnar.Vector, row int) error {
	values := out.Children[0]
	dates := values.Type.Kind == types.KindDate
	start, stop := args[0].Value(row).Int, args[1].Value(row).Int
	step := columnar.CalendarInterval{Days: int32(cmp.Compare(stop, start))}
	if len(args) == 3 {
		step = stepOf(args[2].Value(row))
	}
	if dates {
		if step.Months == 0 && step.Days == 0 && start != stop {
			return sqlerr.New("INVALID_PARAMETER_VALUE", "the step of a sequence of dates must be at least a day")
		}
		start, stop = start*datetime.MicrosPerDay, stop*datetime.MicrosPerDay
	}
	length := (float64(step.Months)*28+float64(step.Days))*float64(datetime.MicrosPerDay) + float64(step.Micros)
	direction := cmp.Compare(length, 0)
	if err := checkDirection(start, stop, int64(direction)); err != nil {
		return err
	}
	if err := checkSteps(math.Abs(float64(stop)-float64(start))/max(math.Abs(length), 1), values); err != nil {
		return err
	}
	first := values.Len()
	for i, at, fits := int32(1), start, true; fits && cmp.Compare(at, stop)*direction <= 0; i++ {
		if dates {
			columnar.Append(values, datetime.DateOf(at))
		} else {
			columnar.Append(values, at)
		}
		at, fits = shift(clock, start, columnar.CalendarInterval{Months: step.Months * i, Days: step.Days * i, Micros: step.Micros * int64(i)})
		fits = fits && start != stop
	}
	out.SetList(row, first)
	return nil
}

func stepOf(interval columnar.Value) columnar.CalendarInterval {
	switch interval.Type.Kind {
	case types.KindYearMonthInterval:
		return columnar.CalendarInterval{Months: int32(interval.Int)}
	case types.KindDayTimeInterval:
		return inDays(interval.Int)
	default:
		return columnar.CalendarInterval{Months: interval.Months, Days: interval.Days, Micros: interval.Int}
	}
}
