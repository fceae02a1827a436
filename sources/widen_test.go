package sources

import (
	"testing"

	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/types"
)

func TestWiden(t *testing.T) {
	a := types.Field{Name: "a", Type: types.Int}
	b := types.Field{Name: "b", Type: types.String}
	for _, c := range [][3]*types.Type{
		{types.TinyInt, types.BigInt, types.BigInt},
		{types.Null, types.Date, types.Date},
		{types.Int, types.Decimal(4, 2), types.Decimal(12, 2)},
		{types.Decimal(38, 0), types.Decimal(5, 5), types.Decimal(38, 5)},
		{types.Int, types.Float, types.Double},
		{types.Date, types.TimestampNTZ, types.TimestampNTZ},
		{types.Varchar(3), types.Varchar(9), types.String},
		{types.Map(types.Int, types.Float), types.Map(types.BigInt, types.Double), types.Map(types.BigInt, types.Double)},
		{types.Array(types.Struct(a)), types.Array(types.Struct(b, a)), types.Array(types.Struct(a, b))},
		{types.Int, types.String, nil},
		{types.Timestamp, types.TimestampNTZ, nil},
		{types.Array(types.Boolean), types.Array(types.Int), nil},
	} {
		if got, ok := Widen(c[0], c[1]); ok != (c[2] != nil) || ok && !got.Equal(c[2]) {
			t.Errorf("%s and %s widen to %v, want %v", c[0], c[1], got, c[2])
		}
	}
}

func TestConvertChangesNoValue(t *testing.T) {
	of := columnar.IntValue
	for _, c := range []struct {
		from, to columnar.Value
		exact    bool
	}{
		{of(types.Int, -7), of(types.BigInt, -7), true},
		{of(types.BigInt, -128), of(types.TinyInt, -128), true},
		{of(types.Int, 128), of(types.TinyInt, 0), false},
		{of(types.Decimal(3, 1), 15), of(types.Decimal(5, 3), 1500), true},
		{of(types.Decimal(5, 3), 2125), of(types.Decimal(5, 1), 0), false},
		{of(types.BigInt, 1000), of(types.Decimal(3, 0), 0), false},
		{of(types.Decimal(3, 1), 1), columnar.DoubleValue(0.1), true},
		{of(types.BigInt, 1<<53+1), columnar.DoubleValue(0), false},
		{columnar.DoubleValue(0.1), columnar.Value{Type: types.Float}, false},
		{of(types.Date, -1), of(types.TimestampNTZ, -microsPerDay), true},
	} {
		in := c.from.Vector()
		out := new(columnar.Vector)
		in.AppendNull()
		err := Convert(out, in, c.to.Type)
		if !Convertible(c.from.Type, c.to.Type) || (err == nil) != c.exact || c.exact && (!out.Value(0).Identical(c.to) || !out.IsNull(1)) {
			t.Errorf("%+v became %+v, with error %v", c.from, out.Value(0), err)
		}
	}
}
