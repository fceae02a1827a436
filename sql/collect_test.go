package sql_test

import (
	stdsql "database/sql"
	"errors"
	"math"
	"math/big"
	"reflect"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"github.com/apache/arrow/go/v17/arrow"
	"pgregory.net/rapid"

	"github.com/gosql/gosql/columnar/scalar"
	"github.com/gosql/gosql/rdd"
	"github.com/gosql/gosql/sql"
	F "github.com/gosql/gosql/sql/functions"
)

type point struct {
	X int16
	Y *string
}

type varied struct {
	point
	B      bool
	I8     int8
	U32    uint32
	F      float32
	Text   string
	Bytes  []byte
	Maybe  stdsql.Null[int64]
	Ptr    *point
	Points []point
	Lists  [][]*float64
	Counts map[string][]int32
	Months scalar.Months
}

// viaArrow returns the rows of df after a trip through Arrow records, each cut in two.
func viaArrow(t *testing.T, df *sql.DataFrame) *sql.DataFrame {
	var records []arrow.Record
	for record, err := range df.Records(t.Context()) {
		check(t, err)
		records = append(records, record.NewSlice(0, record.NumRows()/2), record.NewSlice(record.NumRows()/2, record.NumRows()))
	}
	return df.Session().FromArrow(records...)
}

func TestValuesRoundTrip(t *testing.T) {
	s := newSession(t)
	type plain struct {
		B      bool
		I8     int8
		U32    uint32
		F      float32
		Text   string
		Bytes  []byte
		Maybe  *int64
		Ptr    *point
		Points []point
		Lists  [][]*float64
		Counts map[string][]int32
		Point  point
	}
	rapid.Check(t, func(r *rapid.T) {
		var want []varied
		for _, p := range rapid.SliceOfN(rapid.Make[plain](), 1, 8).Draw(r, "rows") {
			row := varied{p.Point, p.B, p.I8, p.U32, p.F, p.Text, p.Bytes, stdsql.Null[int64]{}, p.Ptr, p.Points, p.Lists, p.Counts, scalar.Months(p.I8)}
			if p.Maybe != nil {
				row.Maybe = stdsql.Null[int64]{V: *p.Maybe, Valid: true}
			}
			if p.B {
				row.Bytes, row.Points, row.Counts = nil, nil, nil
			}
			want = append(want, row)
		}
		df := sql.FromSlice(s, want)
		for _, df := range []*sql.DataFrame{df, viaArrow(t, df), sql.Map(sql.As[varied](df), func(v varied) varied { return v }).DF()} {
			if got, err := sql.Collect[varied](t.Context(), df); err != nil || !reflect.DeepEqual(got, want) {
				r.Fatalf("got %+v, %v", got, err)
			}
		}
	})
}

func TestNaturalTypes(t *testing.T) {
	s := newSession(t)
	df := must(s.SQL(t.Context(), `SELECT 1Y, 2S, 3, 4L, 1.5F, 2.5D, 12.50, 12345678901234567890.1, 'a', X'01', true, NULL, DATE '1969-12-31',
		TIMESTAMP '2024-01-02 03:04:05.000006', INTERVAL 1 SECOND, INTERVAL 1 YEAR, make_interval(0, 1, 0, 2), array(1, NULL), map('k', 1), struct(1, 'b')`))
	want := sql.Row{
		int8(1), int16(2), int32(3), int64(4), float32(1.5), 2.5, scalar.NewDecimal(1250, 2), must(scalar.ParseDecimal("12345678901234567890.1")),
		"a", []byte{1}, true, nil, scalar.Date{Year: 1969, Month: 12, Day: 31}, time.Date(2024, 1, 2, 3, 4, 5, 6000, time.UTC).In(df.TimeZone()),
		time.Second, scalar.Months(12), scalar.Interval{Months: 1, Days: 2}, []any{int32(1), nil}, map[any]any{"k": int32(1)}, []any{int32(1), "b"},
	}
	for _, df := range []*sql.DataFrame{df, viaArrow(t, df)} {
		if got := must(df.Take(t.Context(), 5)); !reflect.DeepEqual(got, []sql.Row{want}) {
			t.Errorf("got  %#v\nwant %#v", got, want)
		}
	}
	for i, value := range want[:len(want)-3] {
		if got := must(sql.First[any](t.Context(), df.Select(lit(value)))); !reflect.DeepEqual(got, value) {
			t.Errorf("literal %d is %#v", i, got)
		}
	}
}

func read[T any](t *testing.T, s *sql.Session, expression string) error {
	_, err := sql.Collect[T](t.Context(), s.Range(0, 1, 1).SelectExpr(expression))
	return err
}

func TestNoValueIsBent(t *testing.T) {
	s := newSession(t)
	type tagged struct {
		Price scalar.Decimal `sql:"price,decimal(4,2)"`
	}
	type loop struct{ Next *loop }
	for i, c := range []struct {
		err   error
		class string
	}{
		{read[int](t, s, "int(NULL)"), "NOT_NULL_ASSERT_VIOLATION"},
		{read[[]int](t, s, "array(1, NULL)"), "NOT_NULL_ASSERT_VIOLATION"},
		{read[struct{ P point }](t, s, "if(id > 0, struct(1 AS x, 'a' AS y), NULL) AS p"), "NOT_NULL_ASSERT_VIOLATION"},
		{read[int8](t, s, "128"), "CAST_OVERFLOW"},
		{read[uint64](t, s, "-1L"), "CAST_OVERFLOW"},
		{read[uint64](t, s, "18446744073709551615"), ""},
		{read[int64](t, s, "9223372036854775808"), "CAST_OVERFLOW"},
		{read[int](t, s, "1.50"), "CAST_OVERFLOW"},
		{read[int](t, s, "1.00"), ""},
		{read[float64](t, s, "9223372036854775807L"), "CAST_OVERFLOW"},
		{read[float64](t, s, "0.1234567890123456789"), "CAST_OVERFLOW"},
		{read[float64](t, s, "0.10000000000000000000"), ""},
		{read[float32](t, s, "0.1D"), "CAST_OVERFLOW"},
		{read[float32](t, s, "double('NaN')"), ""},
		{read[time.Duration](t, s, "INTERVAL 200000 DAYS"), "CAST_OVERFLOW"},
		{read[int](t, s, "1D"), "CANNOT_UP_CAST_DATATYPE"},
		{read[time.Duration](t, s, "1L"), "CANNOT_UP_CAST_DATATYPE"},
		{read[point](t, s, "1 AS x"), "UNRESOLVED_COLUMN"},
		{read[struct{ UserID int }](t, s, "1 AS user_id"), ""},
		{read[big.Int](t, s, "1"), "ENCODER_NOT_FOUND"},
		{read[any](t, s, "map(array(1), 1)"), "CANNOT_UP_CAST_DATATYPE"},
		{failureOf(sql.FromSlice(s, []uint64{math.MaxUint64})), "CAST_OVERFLOW"},
		{failureOf(sql.FromSlice(s, []tagged{{scalar.NewDecimal(1234, 3)}})), "CAST_OVERFLOW"},
		{failureOf(sql.FromSlice(s, []tagged{{scalar.NewDecimal(100, 0)}})), "CAST_OVERFLOW"},
		{failureOf(sql.FromSlice(s, []tagged{{scalar.NewDecimal(1230, 3)}})), ""},
		{failureOf(sql.FromSlice(s, []scalar.Date{{Year: 2023, Month: 2, Day: 29}})), "CAST_OVERFLOW"},
		{failureOf(sql.FromSlice(s, []*point{nil})), "NOT_NULL_ASSERT_VIOLATION"},
		{failureOf(sql.FromSlice(s, []loop{})), "CIRCULAR_CLASS_REFERENCE"},
	} {
		if sql.ErrorClass(c.err) != c.class {
			t.Errorf("case %d: got %v, want %q", i, c.err, c.class)
		}
	}
	if _, err := sql.First[int](t.Context(), s.Range(0, 0, 1)); !errors.Is(err, sql.ErrNoRows) {
		t.Errorf("no rows gave %v", err)
	}
}

func TestManyRowsKeepTheirOrder(t *testing.T) {
	type row struct {
		ID   int
		Text string
	}
	df := newSession(t).Range(0, 300_000, 1).WithColumn("text", col("id").Mod(10).Cast("string"))
	collected := must(sql.Collect[row](t.Context(), df))
	next := 0
	for got, err := range sql.All[row](t.Context(), df) {
		if want := (row{next, string(rune('0' + next%10))}); err != nil || got != want || collected[next] != want {
			t.Fatalf("row %d is %v and %v, %v", next, got, collected[next], err)
		}
		next++
		if next == 290_000 {
			break
		}
	}
	if len(collected) != 300_000 || next != 290_000 {
		t.Errorf("there are %d and %d rows", len(collected), next)
	}
}

func TestColumnsThatNoFieldTakesAreNotComputed(t *testing.T) {
	type row struct {
		Last  string
		First int
	}
	df := newSession(t).Range(1, 3, 1).SelectExpr("id AS first", "raise_error('computed') AS middle", "'x' || id AS last")
	want := []row{{"x1", 1}, {"x2", 2}}
	if got := must(sql.Collect[row](t.Context(), df)); !slices.Equal(got, want) {
		t.Errorf("Collect gave %v", got)
	}
	if got := must(must(sql.ToRDD[*row](t.Context(), df)).First(t.Context())); *got != want[0] {
		t.Errorf("ToRDD gave %v", got)
	}
}

func TestArrowSharesMemory(t *testing.T) {
	s := newSession(t)
	for record, err := range s.Range(0, 3, 1).Records(t.Context()) {
		check(t, err)
		df := s.FromArrow(record)
		arrow.GetValues[int64](record.Column(0).Data(), 1)[1] = 7
		wantRows(t, df, "id|0|7|2")
	}
}

func TestRDDs(t *testing.T) {
	s := newSession(t)
	ctx := t.Context()
	var calls atomic.Int64
	pairs := rdd.Map(rdd.Range(s.RDDContext(), 0, 9000, 1, 3), func(n int64) rdd.Pair[int64, int] {
		calls.Add(1)
		return rdd.NewPair(n%3, 1)
	})
	df := sql.FromRDD(s, rdd.ReduceByKey(pairs, func(a, b int) int { return a + b }))
	wantRows(t, df.Filter("key > 0").OrderBy("key"), "Key Value|1 3000|2 3000")
	wantRows(t, df.Agg(F.Sum(col("value")).As("n")), "n|9000")
	if calls.Load() != 9000 {
		t.Errorf("the RDD's shuffle was computed again: %d calls", calls.Load())
	}
	numbers := s.Range(0, 300_000, 1)
	keyed := numbers.GroupBy(col("id").Mod(50_000).As("id")).Count()
	for _, df := range []*sql.DataFrame{
		numbers.Limit(7), keyed.OrderBy(col("id").Desc()), keyed.OrderBy("id").Limit(5), keyed.Join(s.Range(49_990, 50_010, 1), "id", sql.Full),
		numbers.Repartition(3).Select(F.RowNumber().Over(sql.PartitionBy(col("id").Mod(70_000)).OrderBy("id")).As("id")),
	} {
		want := slices.Sorted(slices.Values(must(sql.Collect[int64](ctx, df.Select("id")))))
		ids := must(sql.ToRDD[int64](ctx, df.Select("id")))
		for run := range 2 {
			if got := slices.Sorted(slices.Values(must(ids.Collect(ctx)))); !slices.Equal(got, want) {
				t.Errorf("run %d has %d rows, not the %d of\n%s", run, len(got), len(want), must(df.Explain(ctx)))
			}
		}
	}
}

func TestDataset(t *testing.T) {
	type badge struct{ Text, Dept string }
	var calls atomic.Int64
	paid := sql.As[employee](staff(newSession(t))).Filter(func(e employee) bool { return e.Salary != nil })
	badges := sql.Map(paid, func(e employee) badge {
		calls.Add(1)
		return badge{e.Name + "!", e.Dept}
	})
	wantRows(t, badges.Where("dept = 'eng'").DF(), "Text Dept|Ann! eng|Bo! eng")
	if calls.Load() != 3 {
		t.Errorf("the function was called %d times for 3 rows", calls.Load())
	}
	lengths := sql.Map(sql.FlatMap(badges, func(b badge) []string { return []string{b.Text, b.Dept} }), func(s string) int { return len(s) })
	if got := must(lengths.Collect(t.Context())); !slices.Equal(got, []int{4, 3, 3, 3, 3, 3}) {
		t.Errorf("the lengths are %v", got)
	}
	wantError(t, failureOf(sql.As[badge](paid.DF()).Filter(func(badge) bool { return true }).DF()), "UNRESOLVED_COLUMN")
	wantError(t, failureOf(sql.Map(sql.As[int](staff(newSession(t)).Select("boss")), func(n int) int { return n }).DF()), "NOT_NULL_ASSERT_VIOLATION")
}

func TestDatasetSteps(t *testing.T) {
	s := newSession(t)
	ctx := t.Context()
	type word struct{ Text string }
	words := sql.As[word](sql.FromSlice(s, []word{{"b"}, {"c"}, {"a"}}))
	sorted := words.Union(words).Distinct().OrderBy("text")
	if count, first := must(sorted.Count(ctx)), must(sorted.First(ctx)); count != 3 || first.Text != "a" {
		t.Errorf("there are %d words, from %v", count, first)
	}
	var streamed []word
	for w, err := range sorted.Limit(2).All(ctx) {
		streamed = append(streamed, must(w, err))
	}
	if taken := must(sorted.Take(ctx, 2)); !slices.Equal(taken, []word{{"a"}, {"b"}}) || !slices.Equal(streamed, taken) {
		t.Errorf("Take gives %v, and All %v", taken, streamed)
	}
	refusal := errors.New("refused")
	if _, err := sql.MapErr(words, func(word) (int, error) { return 0, refusal }).Collect(ctx); !errors.Is(err, refusal) {
		t.Errorf("a function's error became %v", err)
	}
	if schema := must(sql.SchemaOf[word]()); len(schema) != 1 || schema[0].Name != "Text" || schema[0].Type.String() != "string" {
		t.Errorf("the schema is %v", schema)
	}
}
