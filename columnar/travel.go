package columnar

import (
	"context"

	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/internal/codec"
)

func init() {
	codec.Intern(canonicalType)
	codec.Substitute(func(_ context.Context, v *Vector) (codec.StandIn, error) {
		if v.isCompact() {
			return nil, nil
		}
		return compacted{v.Clone()}, nil
	})
}

var namedTypes = [...]*types.Type{
	types.Null, types.Boolean, types.TinyInt, types.SmallInt, types.Int, types.BigInt, types.Float, types.Double,
	types.String, types.Binary, types.Date, types.Timestamp, types.TimestampNTZ,
	types.YearMonthInterval, types.DayTimeInterval, types.CalendarInterval, types.FullInterval, types.Variant,
}

// canonicalType returns the variable of package types that t is a copy of, or else t.
func canonicalType(t *types.Type) *types.Type {
	for _, named := range namedTypes {
		if t.Kind == named.Kind && t.Bound == named.Bound && t.From == named.From && t.To == named.To {
			return named
		}
	}
	return t
}

// isCompact reports whether v shows all that it refers to, rather than a few rows of a page or a dictionary.
func (v *Vector) isCompact() bool {
	if v.Type == nil {
		return true
	}
	if v.Dict != nil || v.sharedHeap {
		return false
	}
	return LayoutOf(v.Type) != LayoutList || len(v.ownChildren) > 0 && v.Children[0] == v.ownChildren[0]
}

// compacted stands in for a vector that refers to more than its rows.
type compacted struct {
	clone *Vector
}

func (c compacted) Arrive(context.Context) (any, error) {
	return c.clone, nil
}
