package parquet

import (
	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/types"
)

// calendarFields is the way that a calendar interval is stored.
var calendarFields = types.Struct(
	types.Field{Name: "months", Type: types.Int},
	types.Field{Name: "days", Type: types.Int},
	types.Field{Name: "microseconds", Type: types.BigInt})

// storedStruct returns the struct that values of t are stored as, or nil if they are not.
func storedStruct(t *types.Type) *types.Type {
	if t.Kind == types.KindCalendarInterval {
		return calendarFields
	}
	return nil
}

// fromFields sets the rows of out, which has been reset, from the structs that they are stored as.
func fromFields(out, in *columnar.Vector) error {
	out.KeepValid(in.Valid)
	months, days := columnar.Values[int32](in.Children[0]), columnar.Values[int32](in.Children[1])
	values := columnar.Values[columnar.CalendarInterval](out)
	for i, micros := range columnar.Values[int64](in.Children[2]) {
		values[i] = columnar.CalendarInterval{Months: months[i], Days: days[i], Micros: micros}
	}
	return nil
}
