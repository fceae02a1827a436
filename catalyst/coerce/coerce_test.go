package coerce

import (
	"fmt"
	"testing"
	"time"

	"github.com/gosql/gosql/catalyst/expr"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/internal/sqlerr"
)

var (
	strict  = Rules{}
	lenient = Rules{Settings: expr.Settings{Mode: expr.Legacy}}
)

func describe(t *types.Type, ok bool) string {
	if !ok {
		return "none"
	}
	return t.String()
}

func TestCommon(t *testing.T) {
	record := func(name string, t *types.Type) *types.Type { return types.Struct(types.Field{Name: name, Type: t}) }
	for _, c := range []struct {
		list []*types.Type
		want string // with ANSI mode on, and then off
	}{
		{nil, "void void"},
		{[]*types.Type{types.Float, types.Int}, "double float"},
		{[]*types.Type{types.Int, types.String}, "bigint string"},
		{[]*types.Type{types.Boolean, types.String}, "boolean none"},
		{[]*types.Type{types.Int, types.Date, types.String}, "none string"},
		{[]*types.Type{types.BigInt, types.Decimal(38, 30)}, "decimal(38,18) decimal(38,18)"},
		{[]*types.Type{types.TimestampNTZ, types.Date, types.Timestamp}, "timestamp timestamp"},
		{[]*types.Type{types.Array(types.Null), types.Array(types.Char(2))}, "array<string> array<string>"},
		{[]*types.Type{record("A", types.Int), record("a", types.BigInt)}, "struct<A:bigint> struct<A:bigint>"},
		{[]*types.Type{record("a", types.Int), record("b", types.Int)}, "none none"},
	} {
		if got := describe(strict.Common(c.list...)) + " " + describe(lenient.Common(c.list...)); got != c.want {
			t.Errorf("%v: got %s, want %s", c.list, got, c.want)
		}
	}
}

func TestComparison(t *testing.T) {
	column := func(t *types.Type) expr.Expr { return expr.NewColumn("c", t) }
	for _, c := range []struct {
		left, right expr.Expr
		want        string
	}{
		{column(types.Decimal(6, 2)), expr.Int(types.Int, -24), "decimal(6,2) decimal(6,2)"},
		{column(types.Decimal(6, 2)), column(types.Int), "decimal(12,2) decimal(12,2)"},
		{column(types.SmallInt), expr.Text("1"), "bigint smallint"},
		{expr.Text("1"), column(types.Date), "date date"},
		{column(types.Boolean), column(types.Int), "none int"},
		{column(types.Array(types.Int)), column(types.Array(types.String)), "none none"},
	} {
		got := describe(strict.Comparison(expr.OpEqual, c.left, c.right)) + " " + describe(lenient.Comparison(expr.OpEqual, c.left, c.right))
		if got != c.want {
			t.Errorf("%s = %s: got %s, want %s", c.left.Type(), c.right.Type(), got, c.want)
		}
	}
}

func TestAllowedConversions(t *testing.T) {
	for _, c := range []struct {
		from, to *types.Type
		want     string // implicit with ANSI mode on and off, castable likewise, and assignable
	}{
		{types.String, types.Boolean, "true false true true false"},
		{types.Double, types.Int, "true true true true true"},
		{types.Date, types.Int, "false false false true false"},
		{types.Array(types.Int), types.String, "false false true true false"},
		{types.Map(types.String, types.Int), types.Map(types.Int, types.Int), "false true true false false"},
	} {
		got := fmt.Sprint(strict.Implicit(c.from, c.to), lenient.Implicit(c.from, c.to),
			strict.Castable(c.from, c.to), lenient.Castable(c.from, c.to), strict.Assignable(c.from, c.to))
		if got != c.want {
			t.Errorf("%s to %s: got %s, want %s", c.from, c.to, got, c.want)
		}
	}
}

func TestTodayIsInTheSessionsZone(t *testing.T) {
	rules := Rules{Settings: expr.Settings{Zone: "+02:00"}, Now: time.Date(2024, 2, 29, 23, 0, 0, 0, time.UTC)}
	if got := rules.Cast(expr.Text("Today"), types.Date, sqlerr.Pos{}).String(); got != "DATE '2024-03-01'" {
		t.Errorf("got %s", got)
	}
}
