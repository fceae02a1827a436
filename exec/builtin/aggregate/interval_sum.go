package aggregate

import (
	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/exec/function"
	"github.com/gosql/gosql/internal/datetime"
	"github.com/gosql/gosql/internal/sqlerr"
)

// An intervalSum adds months, days and time each by themselves.
type intervalSum struct {
	sums []columnar.CalendarInterval
	seen []bool
}

func (s *intervalSum) Resize(groups int) {
	s.sums = extendWith(s.sums, groups, columnar.CalendarInterval{})
	s.seen = extendWith(s.seen, groups, false)
}

func (s *intervalSum) Update(groups function.Groups, args []*columnar.Vector) error {
	values := columnar.Values[columnar.CalendarInterval](args[0])
	for i, g := range groups.IDs {
		sum, x := &s.sums[g], values[i]
		months, days := int64(sum.Months)+int64(x.Months), int64(sum.Days)+int64(x.Days)
		micros, fits := datetime.MulAdd(sum.Micros, 1, x.Micros)
		*sum = columnar.CalendarInterval{Months: int32(months), Days: int32(days), Micros: micros}
		if !fits || int64(sum.Months) != months || int64(sum.Days) != days {
			return sqlerr.New("INTERVAL_ARITHMETIC_OVERFLOW.WITHOUT_SUGGESTION", "a sum overflows INTERVAL")
		}
		s.seen[g] = true
	}
	return nil
}

func (s *intervalSum) StateTypes() []*types.Type {
	return []*types.Type{types.FullInterval}
}

func (s *intervalSum) State(from int, out []*columnar.Vector) error {
	return s.Result(from, out[0])
}

func (s *intervalSum) Merge(groups function.Groups, state []*columnar.Vector) error {
	return s.Update(groups, state)
}

func (s *intervalSum) Result(from int, out *columnar.Vector) error {
	copy(columnar.Values[columnar.CalendarInterval](out), s.sums[from:])
	for i, seen := range s.seen[from : from+out.Len()] {
		if !seen {
			out.SetNull(i)
		}
	}
	return nil
}

func (s *intervalSum) Size() int64 {
	return sizeOf(s.sums) + sizeOf(s.seen)
}
