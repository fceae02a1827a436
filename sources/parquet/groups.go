package parquet

import (
	"errors"

	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/internal/variant"
)

// The structs that two types are stored as.
var (
	calendarFields = types.Struct(
		types.Field{Name: "months", Type: types.Int},
		types.Field{Name: "days", Type: types.Int},
		types.Field{Name: "microseconds", Type: types.BigInt})
	variantFields = types.Struct(
		types.Field{Name: "value", Type: types.Binary},
		types.Field{Name: "metadata", Type: types.Binary})
)

var errVariant = errors.New("a VARIANT value is malformed")

// storedStruct returns the struct that values of t are stored as, or nil if they are not.
func storedStruct(t *types.Type) *types.Type {
	switch t.Kind {
	case types.KindCalendarInterval:
		return calendarFields
	case types.KindVariant:
		return variantFields
	default:
		return nil
	}
}

// standFor gives a group the type t, if it has just the fields that t is stored as.
func (n *node) standFor(t *types.Type) {
	fields := storedStruct(t).Fields
	if n.typ.Kind != types.KindStruct || len(n.children) != len(fields) {
		return
	}
	for i, child := range matchChildren(n, fields) {
		if child == nil || !child.typ.Equal(fields[i].Type) {
			return
		}
	}
	n.typ, n.storedAs = t, n.typ
}

// fromFields sets the rows of out, which has been reset, from the structs that they are stored as.
func fromFields(out, in *columnar.Vector) error {
	out.KeepValid(in.Valid)
	if out.Type.Kind == types.KindVariant {
		return joinVariants(out, in.Children[0], in.Children[1])
	}
	months := columnar.Values[int32](in.Children[0])
	days := columnar.Values[int32](in.Children[1])
	values := columnar.Values[columnar.CalendarInterval](out)
	for i, micros := range columnar.Values[int64](in.Children[2]) {
		values[i] = columnar.CalendarInterval{Months: months[i], Days: days[i], Micros: micros}
	}
	return nil
}

// toFields is the reverse of fromFields.
func toFields(out, in *columnar.Vector) error {
	if in.Type.Kind == types.KindVariant {
		return splitVariants(out.Children[0], out.Children[1], in)
	}
	months := columnar.Values[int32](out.Children[0])
	days := columnar.Values[int32](out.Children[1])
	micros := columnar.Values[int64](out.Children[2])
	for i, x := range columnar.Values[columnar.CalendarInterval](in) {
		months[i], days[i], micros[i] = x.Months, x.Days, x.Micros
	}
	return nil
}

// In memory, a variant is its metadata followed by its value, both in Parquet's encoding.
func joinVariants(out, values, metadata *columnar.Vector) error {
	for i := range out.Len() {
		if out.IsNull(i) {
			continue
		}
		size, ok := variant.MetadataSize(metadata.Bytes(i))
		if !ok || metadata.IsNull(i) || values.IsNull(i) || values.Span(i).Len() == 0 {
			return errVariant
		}
		out.SetAppended(i, append(append(out.Heap(), metadata.Bytes(i)[:size]...), values.Bytes(i)...))
		if !variant.Valid(out.Bytes(i)) {
			return errVariant
		}
	}
	return nil
}

func splitVariants(values, metadata, in *columnar.Vector) error {
	for i := range in.Len() {
		if in.IsNull(i) || in.Span(i).Len() == 0 { // the field of a NULL struct may be empty
			continue
		}
		size, ok := variant.MetadataSize(in.Bytes(i))
		if !ok {
			return errVariant
		}
		metadata.SetBytes(i, in.Bytes(i)[:size])
		values.SetBytes(i, in.Bytes(i)[size:])
	}
	return nil
}
