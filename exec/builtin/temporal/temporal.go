// Package temporal declares the functions of dates, timestamps and intervals.
package temporal

import (
	"slices"

	"github.com/gosql/gosql/catalyst/expr"
	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/exec/function"
	"github.com/gosql/gosql/internal/datetime"
	"github.com/gosql/gosql/internal/sqlerr"
)

// Functions returns the declarations of this family.
func Functions() []function.Def {
	return slices.Concat(currentFunctions(), partFunctions(), extractFunctions(), truncFunctions(), shiftFunctions(), sequences(),
		distanceFunctions(), operatorFunctions(), intervalFunctions(), makeFunctions(), epochFunctions(), zoneFunctions(),
		formatFunctions(), parseFunctions(), windowFunctions())
}

// fails is for row i, which has no result. It reports whether that is an error: it is not if the
// row is NULL already, or if tolerant, in which case the row becomes NULL.
func fails(out *columnar.Vector, i int, tolerant bool) bool {
	if tolerant {
		out.SetNull(i)
	}
	return !out.IsNull(i)
}

// checked returns a kernel of two arguments for work that outweighs a call. A result that does not fit
// is the error overflow, or NULL in a try_ function.
func checked[A, B, R columnar.Slot](site *function.Site, overflow error, compute func(A, B) (R, bool)) function.Kernel {
	return func(out *columnar.Vector, args []*columnar.Vector) error {
		results := columnar.Values[R](out)
		second := columnar.Values[B](args[1])
		for i, first := range columnar.Values[A](args[0]) {
			var ok bool
			if results[i], ok = compute(first, second[i]); !ok && fails(out, i, site.Mode == expr.Try) {
				return overflow
			}
		}
		return nil
	}
}

func datetimeOverflow(site *function.Site) error {
	return sqlerr.New("DATETIME_OVERFLOW", "the result is outside the range of %s", site.T.SQL())
}

// clockOf returns the clock that values of type t are read on: the session's for an instant, or else UTC.
func clockOf(site *function.Site, t *types.Type) *datetime.Clock {
	if t.Kind == types.KindTimestamp {
		return datetime.NewClock(site.Location)
	}
	return datetime.NewClock(nil)
}

// expectTimestamp requires argument i to be a timestamp of either kind.
func expectTimestamp(b *function.Binder, i int) *types.Type {
	return b.Expect(i, types.Timestamp, types.TimestampNTZ)
}

// isTimestamp reports whether t is TIMESTAMP or TIMESTAMP_NTZ.
func isTimestamp(t *types.Type) bool {
	return t.Kind == types.KindTimestamp || t.Kind == types.KindTimestampNTZ
}
