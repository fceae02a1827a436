package physical

import (
	"github.com/gosql/gosql/catalyst/expr"
	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/internal/datetime"
	"github.com/gosql/gosql/sources"
)

const (
	// widestOffset is how far a time zone can be from UTC.
	widestOffset = 18 * datetime.MicrosPerHour
	// farthestYear bounds the constants that make a period, far short of any overflow.
	farthestYear = 20_000
	farthestDay  = 365 * farthestYear
)

// A period is the microseconds from first to last. A date stands for its midnight.
type period struct {
	first, last int64
}

// Periods returns looser predicates on date and time columns that follow from filters such as
// year(day) = 2024 or CAST(time AS DATE) > x, which are no predicates themselves.
func (s *Scan) Periods(constants map[expr.ID]expr.Expr) (implied []sources.Predicate) {
	for _, filter := range s.Filters {
		operand, op, constant, ok := expr.AsComparison(expr.Substitute(filter, constants))
		if !ok || s.IndexOf(operand) >= 0 || op == expr.OpNotEqual {
			continue
		}
		operand, equal, ok := periodOf(operand, constant)
		column := s.IndexOf(operand)
		if !ok || column < 0 {
			continue
		}
		bound := func(op sources.Op, micros int64) {
			if operand.Type().Kind == types.KindDate {
				micros = datetime.FloorDiv(micros, datetime.MicrosPerDay)
			}
			implied = append(implied, sources.Predicate{Column: column, Op: op, Values: []columnar.Value{columnar.IntValue(operand.Type(), micros)}})
		}
		if op != expr.OpLess && op != expr.OpLessOrEqual {
			bound(sources.GreaterOrEqual, equal.first)
		}
		if op != expr.OpGreater && op != expr.OpGreaterOrEqual {
			bound(sources.LessOrEqual, equal.last)
		}
	}
	return implied
}

// periodOf returns the date or time that e is made from. That is not before the period if e is at
// least the constant, and not after it if e is at most the constant.
func periodOf(e expr.Expr, constant columnar.Value) (source expr.Expr, equal period, ok bool) {
	x := constant.Int
	switch call, _ := e.(*expr.Call); {
	case call != nil && call.Name == "year" && len(call.Args) == 1 && call.Args[0].Type().Kind == types.KindDate && within(x, farthestYear):
		e = call.Args[0]
		equal = period{datetime.Days(int(x), 1, 1) * datetime.MicrosPerDay, datetime.Days(int(x), 12, 31) * datetime.MicrosPerDay}
	case e.Type().Kind == types.KindDate && within(x, farthestDay):
		equal = period{x * datetime.MicrosPerDay, x * datetime.MicrosPerDay}
	case isTime(e.Type()) && within(x, farthestDay*datetime.MicrosPerDay):
		equal = period{x, x}
	default:
		return e, equal, false
	}
	for {
		cast, ok := e.(*expr.Cast)
		if !ok || !isTime(cast.Arg.Type()) && cast.Arg.Type().Kind != types.KindDate {
			return e, equal, true
		}
		if cast.To.Kind == types.KindDate {
			equal.last += datetime.MicrosPerDay - 1
		}
		if cast.To.Kind == types.KindTimestamp || cast.Arg.Type().Kind == types.KindTimestamp {
			equal = period{equal.first - widestOffset, equal.last + widestOffset}
		}
		e = cast.Arg
	}
}

func isTime(t *types.Type) bool {
	return t.Kind == types.KindTimestamp || t.Kind == types.KindTimestampNTZ
}

func within(x, limit int64) bool {
	return -limit <= x && x <= limit
}
