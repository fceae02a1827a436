package sql_test

import (
	"context"
	"errors"
	"iter"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/apache/arrow/go/v17/arrow/array"
	"github.com/apache/arrow/go/v17/arrow/memory"

	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/sources/custom"
	"github.com/gosql/gosql/sql"
	F "github.com/gosql/gosql/sql/functions"
)

func explodes(int) int {
	panic("boom")
}

func TestUDF(t *testing.T) {
	s := newSession(t)
	df := staff(s)
	describe := sql.NewUDF("describe", func(salary int, boss *int64) point {
		return point{int16(salary), map[bool]*string{true: new("top")}[boss == nil]}
	})
	wantRows(t, df.Select(describe.Call(col("salary"), col("boss")).Field("y").As("y"), describe.Call(col("salary"), col("boss")).IsNull()).Offset(0).Select("y"), "y|top|NULL|NULL|NULL")
	wantRows(t, df.Limit(1).Select(sql.NewUDF("shout", strings.ToUpper).Call(col("name"))), "shout(name)|ANN")

	check(t, s.RegisterUDF(sql.NewUDF("Twice", func(n int8) int { return 2 * int(n) })))
	earlier := must(s.SQL(t.Context(), "SELECT twice(id) AS n FROM range(2, 3)"))
	expect(t, s, "SELECT twice(21), twice(NULL), twice('4')", "42\tNULL\t8")
	expectError(t, s, "SELECT twice(id) FROM range(300)", "CAST_OVERFLOW")
	expectError(t, s, "SELECT twice(1.5D)", "DATATYPE_MISMATCH")
	expectError(t, s, "SELECT twice()", "WRONG_NUM_ARGS")
	expectError(t, s.NewSession(), "SELECT twice(1)", "UNRESOLVED_ROUTINE")
	check(t, s.RegisterUDF(sql.NewUDF("twice", func(s string) string { return s + s })))
	runtime.GC()
	expect(t, s, "SELECT twice(21)", "2121")
	wantRows(t, earlier, "n|4")
	wantError(t, s.RegisterUDF(sql.NewUDF("abs", strings.ToUpper)), "ROUTINE_ALREADY_EXISTS")
	wantError(t, s.RegisterUDF(sql.NewUDF("f", 1)), "INVALID_PARAMETER_VALUE")

	refusal := errors.New("no")
	if err := failureOf(df.Select(sql.NewUDF("f", func(int) (int, error) { return 0, refusal }).Call(col("id")))); !errors.Is(err, refusal) {
		t.Errorf("the function's error became %v", err)
	}
	if err := failureOf(df.Select(sql.NewUDF("f", explodes).Call(col("id")))); sql.ErrorClass(err) != "FAILED_EXECUTE_UDF" || !strings.Contains(err.Error(), "sql_test.explodes") {
		t.Errorf("the panic became %v", err)
	}
	wantRows(t, df.Select(sql.When(col("id").Gt(9), sql.NewUDF("f", explodes).Call(col("id"))).As("n")).Distinct(), "n|NULL")
}

func TestArrowUDF(t *testing.T) {
	allocator := memory.NewCheckedAllocator(memory.DefaultAllocator)
	defer allocator.AssertSize(t, 0)
	labelled := func(args arrow.Record) (arrow.Array, error) {
		out := array.NewStringBuilder(allocator)
		defer out.Release()
		for i := range int(args.NumRows()) {
			out.Append(args.Column(0).(*array.String).Value(i) + args.Column(1).ValueStr(i))
		}
		return out.NewArray(), nil
	}
	df := staff(newSession(t))
	params := []*types.Type{types.String, types.BigInt}
	wantRows(t, df.Filter("id > 2").Select(sql.NewArrowUDF("f", params, types.String, labelled).Call(col("name"), col("salary"))), "f(name, salary)|Cy10|Di(null)")
	wantError(t, failureOf(df.Select(sql.NewArrowUDF("f", params, types.Int, labelled).Call(col("name"), col("id")))), "FAILED_EXECUTE_UDF")
}

func TestAggregator(t *testing.T) {
	s := newSession(t)
	aggregator := sql.Aggregator[int64, map[int64]bool, int]{
		Zero: func() map[int64]bool { return map[int64]bool{} },
		Add: func(seen map[int64]bool, n int64) map[int64]bool {
			seen[n] = true
			return seen
		},
		Merge: func(a, b map[int64]bool) map[int64]bool {
			for n := range b {
				a[n] = true
			}
			return a
		},
		Finish: func(seen map[int64]bool) int { return len(seen) },
	}
	kinds := sql.NewAggregate("kinds", aggregator)
	wantRows(t, s.Range(0, 400_000, 1).GroupBy(col("id").Mod(2).As("k")).Agg(kinds.Call(col("id").IntDiv(1000))).OrderBy("k").ToDF("k", "n"), "k n|0 400|1 400")
	wantRows(t, staff(s).Select(kinds.Call(col("boss")).Over(sql.OrderBy("id")).As("n")), "n|0|1|1|2")
	check(t, s.RegisterUDF(kinds))
	expect(t, s, "SELECT kinds(id % 3), kinds(id) FILTER (WHERE id > 7), kinds(DISTINCT id % 2) FROM range(10)", "3\t2\t2")
	expect(t, s, "SELECT kinds(id) FROM range(0)", "0")
	aggregator.Zero = nil
	if err := failureOf(staff(s).Agg(sql.NewAggregate("broken", aggregator).Call(col("id")))); sql.ErrorClass(err) != "FAILED_EXECUTE_UDF" {
		t.Errorf("the panic became %v", err)
	}
}

// A recordTable has a split for each record.
type recordTable struct {
	records []arrow.Record
	request custom.Request
	broken  bool
}

func (r *recordTable) Schema() *arrow.Schema {
	return r.records[0].Schema()
}

func (r *recordTable) Splits(_ context.Context, req custom.Request) ([]custom.Split, error) {
	r.request = req
	return []custom.Split{0, 1}, nil
}

func (r *recordTable) Read(_ context.Context, _ custom.Request, split custom.Split) iter.Seq2[arrow.Record, error] {
	return func(yield func(arrow.Record, error) bool) {
		if r.broken {
			explodes(0)
		}
		if yield(r.records[split.(int)], nil) {
			yield(r.records[split.(int)], nil)
		}
	}
}

func TestCustomTable(t *testing.T) {
	s := newSession(t)
	table := new(recordTable)
	for record, err := range staff(s).Records(t.Context()) {
		check(t, err)
		table.records = append(table.records, record.NewSlice(0, 1), record.NewSlice(1, 4))
	}
	df := s.ReadTable(table)
	wantRows(t, df.Agg(F.CountAll()), "count(1)|8")
	wantRows(t, df.Select("id").Limit(1), "id|1")
	check(t, df.CreateTempView(t.Context(), "mine"))
	expect(t, s, "SELECT name FROM mine WHERE id > 3", "Di\nDi")
	offered := slices.ContainsFunc(table.request.Filters, func(p custom.Predicate) bool {
		return p.Column == "id" && p.Op == custom.Greater && slices.Equal(p.Values, []any{int32(3)})
	})
	if !offered || len(table.request.Columns) != 2 {
		t.Errorf("the request was %+v", table.request)
	}
	table.broken = true
	if err := failureOf(df); err == nil || !strings.Contains(err.Error(), "sql_test.explodes") {
		t.Errorf("the panic became %v", err)
	}
}
