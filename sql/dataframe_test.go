package sql_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/rdd"
	"github.com/gosql/gosql/sql"
	F "github.com/gosql/gosql/sql/functions"
)

var col, lit = sql.Col, sql.Lit

type employee struct {
	ID     int32  `sql:"id"`
	Name   string `sql:"name"`
	Dept   string `sql:"dept"`
	Salary *int32 `sql:"salary"`
	Boss   *int32 `sql:"boss"`
}

func staff(s *sql.Session) *sql.DataFrame {
	return sql.FromSlice(s, []employee{
		{1, "Ann", "eng", new(int32(30)), nil},
		{2, "Bo", "eng", new(int32(20)), new(int32(1))},
		{3, "Cy", "ops", new(int32(10)), new(int32(1))},
		{4, "Di", "ops", nil, new(int32(3))},
	})
}

// rowsOf returns the names of the columns and then the rows, as in "a b|1 2|3 4".
func rowsOf(t *testing.T, df *sql.DataFrame) string {
	t.Helper()
	names, err := df.Columns(t.Context())
	if err != nil {
		return err.Error()
	}
	lines, err := linesOf(t.Context(), df)
	if err != nil {
		return err.Error()
	}
	return strings.ReplaceAll(strings.Join(append([]string{strings.Join(names, " ")}, lines...), "|"), "\t", " ")
}

func wantRows(t *testing.T, df *sql.DataFrame, want string) {
	t.Helper()
	if got := rowsOf(t, df); got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

// wantError checks the class of an error, and that it points at the line of the caller.
func wantError(t *testing.T, err error, class string) {
	t.Helper()
	_, file, line, _ := runtime.Caller(1)
	if place := fmt.Sprintf("%s:%d", file, line); sql.ErrorClass(err) != class || !strings.Contains(err.Error(), place) {
		t.Errorf("got %v\nwant %s at %s", err, class, place)
	}
}

func failureOf(df *sql.DataFrame) error {
	_, err := df.Collect(context.Background())
	return err
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func TestSteps(t *testing.T) {
	s := newSession(t)
	df := staff(s)
	one := staff(s).Limit(1)
	wantRows(t, df.Filter("salary > 15").Select("name", col("salary").Mul(2), lit("x")), "name (salary * 2) x|Ann 60 x|Bo 40 x")
	wantRows(t, df.Select("name").Filter(col("id").In([]int{2, 4})).OrderBy(col("id").Desc()), "name|Di|Bo")
	wantRows(t, df.Filter(col("id").In()).Select("id"), "id")
	wantRows(t, one.SelectExpr("id + 1 AS next", "upper(name)"), "next upper(name)|2 ANN")
	wantRows(t, one.WithColumn("ID", col("id").Add(1)).WithColumn("a.b", lit(true)).Rename("name", "who").Drop("dept", "none", col("boss")), "ID who salary a.b|2 Ann 30 true")
	wantRows(t, one.As("t").WithColumn("id", lit(7)).Select("t.name", "id").ToDF("a b", "c").Select("a b", "`c`"), "a b c|Ann 7")
	wantRows(t, one.Drop("id", "name", "dept", "salary", "boss").GroupBy().Count(), "count|1")
	wantRows(t, one.Select(col("id").Cast("string"), col("name").As("n").TryCast(types.Int), one.Col("id").Cast(types.Double)), "id n id|1 NULL 1.0")
	wantRows(t, df.OrderBy(col("salary").DescNullsFirst()).Offset(1).Limit(2).Select("id"), "id|1|2")
	wantRows(t, df.Select("dept").Distinct().OrderBy("dept"), "dept|eng|ops")
	wantRows(t, df.DropDuplicates("dept").OrderBy("dept").Select("dept"), "dept|eng|ops")
	wantRows(t, df.Select(F.When(col("salary").IsNull(), "?").When(col("salary").Between(10, 20), "low").Otherwise("high").As("band")), "band|high|low|low|?")
	wantRows(t, one.Select(F.Transform(lit([]int32{1, 2}), sql.Lambda(func(x sql.Column) sql.Column { return x.Add(col("id")) })).Item(1).As("v")), "v|3")
	wantRows(t, one.Select(F.ZipWith(lit([]int32{7}), lit([]int32{2}), sql.Lambda2(func(x, y sql.Column) sql.Column { return x.Sub(y) })).Item(0).As("v")), "v|5")
	third := sql.Lambda3(func(_, _, z sql.Column) sql.Column { return z })
	wantRows(t, one.Select(F.MapZipWith(sql.Expr("map(1, 'a')"), sql.Expr("map(1, 'b')"), third).Item(1).As("v")), "v|b")
	wantRows(t, one.Select(F.PosExplode(F.Split(lit("a,b"), lit(","))).As("i", "v")), "i v|0 a|1 b")
	wantRows(t, one.Select("id").WithColumn("v", F.Explode(lit([]string{"a", "b"}))), "id v|1 a|1 b")
	wantRows(t, df.Filter(col("salary").Gt(df.Agg(F.Avg(col("salary"))).Scalar())).Select("name"), "name|Ann")
	wantRows(t, df.Filter(df.Col("id").In(df.Select("boss")).And(df.Exists())).OrderBy("id").Select("name"), "name|Ann|Cy")
	wantRows(t, df.Repartition(3, "dept").Coalesce(2).SortWithinPartitions("id").Agg(F.CountAll()), "count(1)|4")
}

func TestAggregation(t *testing.T) {
	df := staff(newSession(t))
	total := F.Sum(col("salary"))
	wantRows(t, df.GroupBy("dept").Agg(total, F.CountDistinct(col("boss")).As("n"), F.CountAll().Where(col("id").Gt(1)).As("m")).OrderBy("dept"), "dept sum(salary) n m|eng 50 1 1|ops 10 2 2")
	wantRows(t, df.GroupBy(col("id").Mod(2).As("id"), lit(2).As("k")).Agg(F.Sum(col("id")).As("s")).OrderBy("id"), "id k s|0 2 6|1 2 4")
	wantRows(t, df.GroupBy(df.Col("dept")).Count().OrderBy(df.Col("dept").Desc()), "dept count|ops 2|eng 2")
	wantRows(t, df.Rollup("dept").Agg(total.As("s"), F.Grouping(col("dept")).As("g")).OrderBy("s"), "dept s g|ops 10 0|eng 50 0|NULL 60 1")
	wantRows(t, df.Rollup("dept", "boss").Agg(F.GroupingID().As("g")).Select("g").Distinct().OrderBy("g"), "g|0|1|3")
	wantRows(t, df.Cube("dept", "boss").Count().Agg(F.CountAll()), "count(1)|10")
	wantRows(t, df.GroupBy("boss").Pivot("dept").Agg(total).OrderBy("boss"), "boss eng ops|NULL 30 NULL|1 20 10|3 NULL NULL")
	wantRows(t, df.GroupBy().Pivot("dept", "ops").Count(), "ops|2")
	wantRows(t, df.Limit(1).Unpivot([]string{"name"}, []string{"salary", "boss"}, "k", "v"), "name k v|Ann salary 30|Ann boss NULL")
	wantRows(t, df.Select(F.Rank().Over(sql.PartitionBy("dept").OrderBy(col("salary").Desc())).As("r"), total.Over(sql.OrderBy("id").RowsBetween(-1, sql.CurrentRow)).As("s")).OrderBy("id"), "r s|1 30|2 50|1 30|2 10")
	wantRows(t, df.Agg(F.ListAgg(col("name")).WithinGroup(col("id").Desc()).As("l")), "l|DiCyBoAnn")
	wantRows(t, df.Describe("name", "salary"), "summary name salary|count 4 3|mean NULL 20.0|stddev NULL 10.0|min Ann 10|max Di 30")
}

func TestMissingValues(t *testing.T) {
	type reading struct {
		N *int32
		X float64
		S *string
	}
	df := sql.FromSlice(newSession(t), []reading{{nil, math.NaN(), nil}, {new(int32(1)), 2, nil}, {new(int32(3)), 4, new("a")}})
	wantRows(t, df.NA().Drop(), "N X S|3 4.0 a")
	wantRows(t, df.NA().Drop("x").Select("n"), "n|1|3")
	wantRows(t, df.NA().DropBelow(1).Select("n"), "n|1|3")
	wantRows(t, df.NA().Fill(0).NA().Fill("?", "s").Limit(1), "N X S|0 0.0 ?")
	wantRows(t, df.NA().Replace("a", nil).NA().Replace(4, 5).Offset(2), "N X S|3 5.0 NULL")
	wantError(t, failureOf(df.NA().Fill(0.5)), "CAST_OVERFLOW")
	wantError(t, failureOf(df.NA().Fill("?", "n")), "DATATYPE_MISMATCH")
}

func TestJoins(t *testing.T) {
	s := newSession(t)
	df := staff(s)
	const pairs = "name name|Bo Ann|Cy Ann|Di Cy"
	bosses := df.Filter("id > 0")
	for _, joined := range []*sql.DataFrame{
		df.Join(bosses, df.Col("boss").Eq(bosses.Col("id"))),
		bosses.Join(df, df.Col("boss").Eq(bosses.Col("id"))),
		df.Join(bosses.As("b").Limit(9), df.Col("boss").Eq(bosses.Col("id"))),
	} {
		wantRows(t, joined.Filter(df.Col("id").Gt(0)).OrderBy(df.Col("id")).Select(df.Col("name"), bosses.Col("name")), pairs)
	}
	workers := df.Filter("id > 1")
	wantRows(t, workers.As("w").Join(bosses.As("b"), workers.Col("boss").Eq(bosses.Col("id"))).OrderBy("w.id").Select(workers.Col("name"), bosses.Col("name")), pairs)
	wantRows(t, df.As("a").Join(df.As("b"), col("a.boss").Eq(col("b.id"))).OrderBy("a.id").Select("a.name", "b.name"), pairs)
	wantError(t, failureOf(df.Join(df, df.Col("boss").Eq(df.Col("id")))), "AMBIGUOUS_COLUMN_REFERENCE")
	wantError(t, failureOf(workers.Join(bosses, df.Col("boss").Eq(bosses.Col("id")))), "AMBIGUOUS_COLUMN_REFERENCE")
	wantError(t, failureOf(df.Join(bosses, "id").Select("name")), "AMBIGUOUS_REFERENCE")
	wantError(t, failureOf(df.Select(staff(s).Col("id"))), "MISSING_ATTRIBUTES")

	a, b := s.Range(0, 3, 1), s.Range(2, 4, 1)
	for how, want := range map[sql.JoinType]string{sql.Inner: "2", sql.Left: "0|1|2", sql.Right: "2|3", sql.Full: "0|1|2|3", sql.Semi: "2", sql.Anti: "0|1"} {
		wantRows(t, a.Join(b, "id", how).OrderBy("id"), "id|"+want)
	}
	wantRows(t, a.Join(b, a.Col("id").Lt(b.Col("id"))).Drop(a.Col("id")).Distinct().OrderBy("id"), "id|2|3")
	wantRows(t, a.CrossJoin(a).GroupBy().Count(), "count|9")
	wantRows(t, a.Union(b).Union(a).Filter(a.Col("id").Eq(2)), "id|2|2|2")
	wantRows(t, a.Intersect(b).Union(a.Except(b)).Union(a.Union(a).ExceptAll(a).IntersectAll(b)).OrderBy("id"), "id|0|1|2|2")
	wantRows(t, a.Limit(1).UnionByNameAllowMissing(df.Select("name", "id").Limit(1)), "id name|0 NULL|1 Ann")
}

func TestMistakesHaveTheirLine(t *testing.T) {
	s := newSession(t)
	df := staff(s)
	wantError(t, failureOf(df.Select("nmae").Limit(1).Distinct()), "UNRESOLVED_COLUMN")
	wantError(t, failureOf(df.Filter("id >")), "PARSE_SYNTAX_ERROR")
	wantError(t, failureOf(df.Filter("nope > 1")), "UNRESOLVED_COLUMN")
	wantError(t, failureOf(df.Select(F.Sqrt(F.Array(lit(1))))), "DATATYPE_MISMATCH")
	wantError(t, failureOf(df.Select(col("id").Div(col("id").Sub(1)))), "DIVIDE_BY_ZERO")
	wantError(t, failureOf(df.Select(7)), "NOT_COLUMN_OR_STR")
	wantError(t, failureOf(df.Select(sql.Column{})), "INVALID_PARAMETER_VALUE")
	wantError(t, failureOf(df.Select(col("id").Desc())), "INVALID_PARAMETER_VALUE")
	wantError(t, failureOf(df.Select(lit(make(chan int)))), "ENCODER_NOT_FOUND")
	wantError(t, failureOf(df.Rename("nope", "x")), "UNRESOLVED_COLUMN")
	wantError(t, failureOf(df.Drop(col("id").Add(1))), "INVALID_PARAMETER_VALUE")
	wantError(t, failureOf(df.Limit(-1)), "INVALID_LIMIT_LIKE_EXPRESSION")
	wantError(t, failureOf(df.Join(nil, "id")), "INVALID_PARAMETER_VALUE")
	wantError(t, failureOf(df.Union(df.Select("id"))), "NUM_COLUMNS_MISMATCH")
	wantError(t, failureOf(df.Union(staff(newSession(t)))), "SESSION_NOT_SAME")
	wantError(t, failureOf(s.Table("nope").Limit(1)), "TABLE_OR_VIEW_NOT_FOUND")
	wantError(t, failureOf(s.Read().Parquet(filepath.Join(t.TempDir(), "nope"))), "PATH_NOT_FOUND")
	wantError(t, df.Select("nope").Write().Save(t.Context(), t.TempDir()), "UNRESOLVED_COLUMN")
	if err := failureOf((*sql.DataFrame)(nil).Select("a")); sql.ErrorClass(err) != "INVALID_PARAMETER_VALUE" {
		t.Errorf("a nil DataFrame gave %v", err)
	}
	doubled := col("id")
	for range 60 {
		doubled = doubled.Add(doubled)
	}
	if err := failureOf(df.Select(doubled)); sql.ErrorClass(err) != "LIMIT_EXCEEDED" {
		t.Errorf("2^60 terms gave %v", err)
	}
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := df.Count(cancelled); !errors.Is(err, context.Canceled) {
		t.Errorf("a cancelled action gave %v", err)
	}
}

func TestLongChainsAreLinear(t *testing.T) {
	s := newSession(t)
	steps := map[string]func(df, base *sql.DataFrame, i int) *sql.DataFrame{
		"WithColumn": func(df, _ *sql.DataFrame, _ int) *sql.DataFrame { return df.WithColumn("id", df.Col("id").Add(1)) },
		"Filter":     func(df, _ *sql.DataFrame, i int) *sql.DataFrame { return df.Filter(col("id").Ne(-1 - i)) },
		"Union":      func(df, base *sql.DataFrame, _ int) *sql.DataFrame { return df.Union(base) },
	}
	for name, step := range steps {
		allocated := func(length int) float64 {
			var before, after runtime.MemStats
			runtime.ReadMemStats(&before)
			base := s.Range(0, 1, 1)
			df := base
			for i := range length {
				df = step(df, base, i)
			}
			must(df.Collect(t.Context()))
			runtime.ReadMemStats(&after)
			return float64(after.TotalAlloc - before.TotalAlloc)
		}
		if short, long := allocated(300), allocated(1200); long > 7*short {
			t.Errorf("a chain of %s four times as long allocates %.1f times as much", name, long/short)
		}
	}
}

func TestRandomStepsAreStable(t *testing.T) {
	s := newSession(t, sql.WithMaster("local[2]"))
	many := s.Range(0, 3_000_000, 1)
	for _, df := range []*sql.DataFrame{many.Sample(0.001, 1), many.Filter(F.Rand().Lt(0.001))} {
		ids := must(sql.Collect[int64](t.Context(), df))
		sum := int64(0)
		for _, id := range ids {
			sum += id
		}
		if again := must(sql.First[int64](t.Context(), df.Agg(F.Sum(col("id"))))); again != sum || len(ids) < 2500 || len(ids) > 3500 {
			t.Errorf("%d rows sum to %d, and then to %d", len(ids), sum, again)
		}
	}
	repeated := s.Range(0, 10_000, 1).Select(col("id").Mod(2)).Repartition(3)
	parts := repeated.RandomSplit([]float64{3, 1}, 5)
	wantRows(t, parts[0].Union(parts[1]).ToDF("k").GroupBy("k").Count().OrderBy("k"), "k count|0 5000|1 5000")
	if n := must(parts[1].Count(t.Context())); n < 2300 || n > 2700 {
		t.Errorf("a quarter of 10000 rows is %d", n)
	}
}

// counted returns a column that counts how often it is computed.
func counted(calls *atomic.Int64, c sql.Column) sql.Column {
	return sql.NewUDF("counted", func(n int64) int64 {
		calls.Add(1)
		return n
	}).Call(c)
}

func TestCache(t *testing.T) {
	for _, level := range []rdd.StorageLevel{rdd.MemoryOnly, rdd.MemoryAndDisk, rdd.DiskOnly} {
		s := newSession(t)
		var calls atomic.Int64
		df := s.Range(0, 5000, 1).Select(counted(&calls, col("id")).As("n"), F.Array(F.Struct(col("id").Cast("string"))).As("a"))
		last := df.Filter(df.Col("n").Eq(4999))
		check(t, df.CreateTempView(t.Context(), "v"))
		df.Persist(level)
		var actions sync.WaitGroup
		for range 3 {
			actions.Go(func() { wantRows(t, last, `n a|4999 [{"col1":"4999"}]`) })
		}
		actions.Wait()
		calls.Store(0)
		expect(t, s, "SELECT sum(n) FROM v", "12497500")
		wantRows(t, df.Join(last, df.Col("n").Eq(last.Col("n").Sub(1))).Select(df.Col("n")), "n|4998")
		if calls.Load() != 0 {
			t.Errorf("level %v: cached rows were computed %d times more", level, calls.Load())
		}
		df.Unpersist()
		expect(t, s, "SELECT sum(n) FROM v", "12497500")
		if calls.Load() != 5000 {
			t.Errorf("level %v: %d rows were computed after Unpersist", level, calls.Load())
		}
	}
}

func TestViewsAndCatalog(t *testing.T) {
	s := newSession(t)
	ctx := t.Context()
	check(t, staff(s).CreateTempView(ctx, "v"))
	before := s.Table("v")
	wantError(t, before.CreateTempView(ctx, "v"), "TEMP_TABLE_OR_VIEW_ALREADY_EXISTS")
	check(t, before.Filter("id = 1").CreateOrReplaceTempView(ctx, "v"))
	expect(t, s, "SELECT a.name, b.id FROM v a JOIN v b USING (id)", "Ann\t1")
	wantRows(t, before.GroupBy().Count(), "count|4")
	check(t, before.CreateOrReplaceGlobalTempView(ctx, "g"))
	expect(t, s.NewSession(), "SELECT count(*) FROM global_temp.g", "4")

	check(t, before.Select("id", "dept").Write().PartitionBy("dept").SaveAsTable(ctx, "t"))
	table := s.Table("t").Cache().GroupBy().Count()
	wantRows(t, table, "count|4")
	check(t, s.Table("t").CreateOrReplaceGlobalTempView(ctx, "g"))
	check(t, s.Table("global_temp.g").Filter("id > 1").CreateOrReplaceGlobalTempView(ctx, "g"))
	check(t, before.Select("dept", "id").Write().Mode(sql.Append).SaveAsTable(ctx, "t"))
	wantRows(t, table, "count|8")
	expect(t, s.NewSession(), "SELECT count(*) FROM global_temp.g", "6")
	check(t, s.Table("t").Filter("id = 1").Write().Mode(sql.Overwrite).InsertInto(ctx, "t"))
	check(t, before.Write().Mode(sql.Ignore).SaveAsTable(ctx, "t"))
	wantRows(t, table, "count|2")
	wantError(t, before.Write().SaveAsTable(ctx, "t"), "TABLE_OR_VIEW_ALREADY_EXISTS")

	catalog := s.Catalog()
	want := []sql.TableInfo{{Database: "default", Name: "t"}, {Name: "v", Temporary: true}}
	if got := must(catalog.ListTables(ctx, "")); !slices.Equal(got, want) {
		t.Errorf("the tables are %v", got)
	}
	wantError(t, catalog.DropTempView(ctx, "t"), "TABLE_OR_VIEW_NOT_FOUND")
	check(t, catalog.DropTempView(ctx, "v"))
	if must(catalog.TableExists(ctx, "v")) || !must(catalog.TableExists(ctx, "default.t")) {
		t.Error("the view is still there, or the table is not")
	}
	if got := must(catalog.ListDatabases(ctx)); !slices.Equal(got, []string{catalog.CurrentDatabase()}) {
		t.Errorf("the databases are %v", got)
	}
	if plan := must(before.Filter("id > 1").Explain(ctx, sql.ExplainExtended)); !strings.Contains(plan, "Optimized Logical Plan ==\nFilter") {
		t.Errorf("the plan is %s", plan)
	}
}

func TestReadAndWrite(t *testing.T) {
	s := newSession(t)
	ctx := t.Context()
	folder := t.TempDir()
	df := staff(s).Select("id", "name", "dept")
	for _, format := range []string{"parquet", "csv", "json"} {
		path, other := filepath.Join(folder, format), filepath.Join(folder, format+"2")
		writer := df.Write().Format(format).PartitionBy("DEPT")
		check(t, writer.Save(ctx, path))
		wantError(t, writer.Save(ctx, path), "PATH_ALREADY_EXISTS")
		reader := s.Read().Format(format).Schema("id INT, name STRING, dept STRING")
		read := reader.Load(path)
		wantRows(t, read.OrderBy("id"), rowsOf(t, df))
		check(t, read.Filter("id = 3").Write().Format(format).PartitionBy("dept").Mode(sql.Overwrite).Option("partitionOverwriteMode", "dynamic").Save(ctx, path))
		wantRows(t, read.Select("id").OrderBy("id"), "id|1|2|3")
		check(t, writer.Save(ctx, other))
		wantRows(t, reader.Load(path, other).GroupBy().Count(), "count|7")
		wantError(t, failureOf(reader.Option("nonsense", true).Load(path)), "INVALID_OPTIONS")
	}
}
