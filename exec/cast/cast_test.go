package cast

import (
	"math/rand/v2"
	"testing"
	"time"

	"github.com/gosql/gosql/catalyst/coerce"
	"github.com/gosql/gosql/catalyst/expr"
	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/text"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/internal/sqlerr"
)

// run casts in as the evaluator would, in a zone that is an hour ahead of UTC.
func run(in *columnar.Vector, to *types.Type, mode expr.Mode) (*columnar.Vector, error) {
	kernel, err := Compile(in.Type, to, mode, time.FixedZone("", 3600))
	if err != nil {
		return nil, err
	}
	out := columnar.NewVector(to, in.Len())
	out.KeepValid(in.Valid)
	return out, kernel(out, []*columnar.Vector{in})
}

// outcome returns the text of the first row of a cast, or the class of its error.
func outcome(in *columnar.Vector, to *types.Type, mode expr.Mode) string {
	out, err := run(in, to, mode)
	if err != nil {
		return string(sqlerr.ClassOf(err))
	}
	return text.Format(out.Value(0), text.Hive, nil)
}

func TestModes(t *testing.T) {
	const invalid, overflows, tooManyDigits = "CAST_INVALID_INPUT", "CAST_OVERFLOW", "NUMERIC_VALUE_OUT_OF_RANGE"
	days := types.Interval(types.Day, types.Day)
	for _, c := range []struct {
		text              string
		from, to          *types.Type
		ansi, legacy, try string
	}{
		{" 17\n", types.String, types.TinyInt, "17", "17", "17"},
		{"7.9", types.String, types.Int, invalid, "7", "NULL"},
		{"200", types.String, types.TinyInt, invalid, "NULL", "NULL"},
		{"200", types.BigInt, types.TinyInt, overflows, "-56", "NULL"},
		{"-128.9", types.Double, types.TinyInt, "-128", "-128", "-128"},
		{"1e10", types.Double, types.SmallInt, overflows, "-1", "NULL"},
		{"NaN", types.Float, types.Int, overflows, "0", "NULL"},
		{"9223372036854775808", types.Double, types.BigInt, "9223372036854775807", "9223372036854775807", "9223372036854775807"},
		{"1e20", types.Decimal(30, 2), types.BigInt, overflows, "7766279631452241920", "NULL"},
		{"-2.25", types.Decimal(3, 2), types.Decimal(2, 1), "-2.3", "-2.3", "-2.3"},
		{"9.95", types.Decimal(3, 2), types.Decimal(2, 1), tooManyDigits, "NULL", "NULL"},
		{"1e50", types.String, types.Decimal(5, 2), "NUMERIC_OUT_OF_SUPPORTED_RANGE", "NULL", "NULL"},
		{"Inf", types.Double, types.Decimal(5, 2), "NULL", "NULL", "NULL"},
		{"0.00000001", types.Decimal(8, 8), types.String, "0.00000001", "1E-8", "0.00000001"},
		{"1970-01-01 00:59:59.5", types.Timestamp, types.Int, "-1", "-1", "-1"},
		{"2100-01-01", types.Timestamp, types.Int, overflows, "NULL", "NULL"},
		{"2024-03-01 23:30:00Z", types.Timestamp, types.Date, "2024-03-02", "2024-03-02", "2024-03-02"},
		{"né  ", types.String, types.Varchar(3), "né ", "né ", "né "},
		{"7", types.Int, types.Char(3), "7  ", "7  ", "7  "},
		{"abc d", types.String, types.Char(3), "EXCEED_LIMIT_LENGTH", "EXCEED_LIMIT_LENGTH", "NULL"},
		{"1000", days, types.TinyInt, overflows, overflows, "NULL"},
		{"-1 02:00:00", types.DayTimeInterval, types.Decimal(7, 1), "-93600.0", "-93600.0", "-93600.0"},
	} {
		in, err := run(columnar.StringValue(c.text).Vector(), c.from, expr.ANSI)
		if err != nil {
			t.Fatal(err)
		}
		for mode, want := range map[expr.Mode]string{expr.ANSI: c.ansi, expr.Legacy: c.legacy, expr.Try: c.try} {
			if got := outcome(in, c.to, mode); got != want {
				t.Errorf("%s %q to %s in mode %d: got %s, want %s", c.from, c.text, c.to, mode, got, want)
			}
		}
	}
}

func TestOnlyLiveMembersFail(t *testing.T) {
	record := func(t *types.Type) *types.Type { return types.Struct(types.Field{Name: "list", Type: types.Array(t)}) }
	rows := columnar.NewVector(record(types.String), 0)
	for _, s := range []string{"4", "oops"} {
		list := columnar.Value{Type: types.Array(types.String), Elems: []columnar.Value{columnar.StringValue(s)}}
		rows.AppendValue(columnar.Value{Type: rows.Type, Elems: []columnar.Value{list}})
	}
	check := func(in *columnar.Vector, mode expr.Mode, want string) {
		t.Helper()
		if got := outcome(in, record(types.Int), mode); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
	check(rows, expr.ANSI, "CAST_INVALID_INPUT")
	var view columnar.Vector
	view.Slice(rows, 1, 2)
	check(&view, expr.Try, `{"list":[null]}`)
	view.Slice(rows, 0, 1)
	check(&view, expr.ANSI, `{"list":[4]}`)
	rows.SetNull(1)
	check(rows, expr.ANSI, `{"list":[4]}`)
}

// A batch with an extreme slot under a NULL takes the checked path, and a row alone mostly the plain one.
func TestPlainAndCheckedPathsAgree(t *testing.T) {
	exact := []*types.Type{
		types.TinyInt, types.Int, types.BigInt, types.Decimal(4, 1), types.Decimal(18, 0), types.Decimal(18, 9), types.Decimal(38, 20),
	}
	random := rand.New(rand.NewPCG(7, 8))
	for _, from := range exact {
		numbers := columnar.NewVector(types.Double, 0)
		for range 200 {
			columnar.Append(numbers, float64(random.Int64()>>random.IntN(64))/float64(8-16*random.IntN(2)))
		}
		columnar.Append(numbers, 0.0)
		fitted, err := run(numbers, from, expr.Try)
		if err != nil {
			t.Fatal(err)
		}
		in := fitted.Clone()
		if !in.Wide() {
			in.SetInt64(in.Len()-1, -1<<63|1<<31)
		}
		in.SetNull(in.Len() - 1)
		for _, to := range exact {
			out, err := run(in, to, expr.Try)
			if err != nil {
				t.Fatal(err)
			}
			for i := range in.Len() {
				if got, want := text.Format(out.Value(i), text.Hive, nil), outcome(in.Value(i).Vector(), to, expr.Try); got != want {
					t.Fatalf("%s to %s: %s in a batch, %s alone", text.Literal(in.Value(i)), to, got, want)
				}
			}
		}
	}
}

func TestEveryAllowedCastRuns(t *testing.T) {
	all := []*types.Type{
		types.Null, types.Boolean, types.TinyInt, types.SmallInt, types.Int, types.BigInt, types.Decimal(9, 2), types.Decimal(38, 30),
		types.Float, types.Double, types.String, types.Binary, types.Date, types.Timestamp, types.TimestampNTZ,
		types.YearMonthInterval, types.DayTimeInterval, types.Interval(types.Hour, types.Hour), types.CalendarInterval,
		types.Array(types.Int), types.Array(types.Null), types.Map(types.Int, types.Date), types.Map(types.String, types.String),
	}
	for _, from := range all {
		for _, to := range all {
			if !(coerce.Rules{Settings: expr.Settings{Mode: expr.Legacy}}).Castable(from, to) {
				continue
			}
			if out, err := run(columnar.Value{Type: from}.Vector(), to, expr.Try); err != nil || !out.Type.Equal(to) {
				t.Errorf("%s to %s: %v", from, to, err)
			}
		}
	}
}
