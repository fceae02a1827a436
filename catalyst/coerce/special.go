package coerce

import (
	"time"

	"github.com/gosql/gosql/catalyst/expr"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/internal/datetime"
)

// specialDatetime returns the value of type t that a literal such as 'today' or 'epoch' names, or nil.
// As in Spark, these words mean nothing in a column.
func (r Rules) specialDatetime(word string, t *types.Type) *expr.Literal {
	zone, err := datetime.Zone(r.Zone)
	if err != nil {
		return nil // the cast reports it
	}
	clock := datetime.NewClock(zone)
	now := r.Now
	if now.IsZero() {
		now = time.Now()
	}
	var slot int64
	var ok bool
	switch t.Kind {
	case types.KindDate:
		var days int32
		days, ok = clock.SpecialDate(word, now)
		slot = int64(days)
	case types.KindTimestamp:
		slot, ok = clock.SpecialTimestamp(word, now)
	default:
		slot, ok = clock.SpecialLocal(word, now)
	}
	if !ok {
		return nil
	}
	return expr.Int(t, slot)
}
