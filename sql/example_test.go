package sql_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"strings"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/apache/arrow/go/v17/arrow/array"
	"github.com/apache/arrow/go/v17/arrow/memory"

	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/rdd"
	"github.com/gosql/gosql/sql"
	F "github.com/gosql/gosql/sql/functions"
)

type Trip struct {
	City  string
	Miles float64
}

var trips = []Trip{{"Oslo", 3.5}, {"Lima", 12}, {"Oslo", 8}}

// start returns a new session, and the function that closes it.
func start() (context.Context, *sql.Session, func()) {
	session, err := sql.NewSession()
	if err != nil {
		log.Fatal(err)
	}
	return context.Background(), session, func() { _ = session.Close() }
}

func Example() {
	session, err := sql.NewSession(sql.WithMaster("local[2]"))
	if err != nil {
		log.Fatal(err)
	}
	defer func() { _ = session.Close() }()

	totals := sql.FromSlice(session, []Trip{{"Oslo", 3.5}, {"Lima", 12}, {"Oslo", 8}}).
		GroupBy("city").
		Agg(F.Sum(F.Col("miles")).As("miles")).
		OrderBy(F.Col("miles").Desc())
	fmt.Println(sql.Collect[Trip](context.Background(), totals))
	// Output: [{Lima 12} {Oslo 11.5}] <nil>
}

func ExampleSession_SQL() {
	ctx, session, stop := start()
	defer stop()

	if err := sql.FromSlice(session, trips).CreateTempView(ctx, "trips"); err != nil {
		log.Fatal(err)
	}
	df, err := session.SQL(ctx, "SELECT max(miles) FROM trips WHERE city = :city", sql.Named("city", "Oslo"))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(sql.First[float64](ctx, df))
	// Output: 8 <nil>
}

func ExampleAll() {
	ctx, session, stop := start()
	defer stop()

	for n, err := range sql.All[int](ctx, session.Range(0, 1<<40, 5)) {
		if err != nil || n > 10 {
			break // cancels the query
		}
		fmt.Println(n)
	}
	// Output:
	// 0
	// 5
	// 10
}

func ExampleErrorClass() {
	ctx, session, stop := start()
	defer stop()

	_, err := sql.FromSlice(session, trips).Select("mils").Limit(1).Count(ctx)
	fmt.Println(sql.ErrorClass(err), strings.Contains(err.Error(), "example_test.go:"))
	// Output: UNRESOLVED_COLUMN true
}

func ExampleDataFrame_Join() {
	ctx, session, stop := start()
	defer stop()

	all := sql.FromSlice(session, trips)
	longer := all.As("longer")
	pairs := all.Join(longer, all.Col("city").Eq(longer.Col("city")).And(all.Col("miles").Lt(longer.Col("miles"))))
	fmt.Println(pairs.Select(all.Col("city"), all.Col("miles"), "longer.miles").Collect(ctx))
	// Output: [[Oslo 3.5 8]] <nil>
}

func ExampleColumn_Over() {
	ctx, session, stop := start()
	defer stop()

	rank := F.Rank().Over(sql.PartitionBy("city").OrderBy(F.Col("miles").Desc()))
	fmt.Println(sql.FromSlice(session, trips).WithColumn("rank", rank).OrderBy("city", "rank").Collect(ctx))
	// Output: [[Lima 12 1] [Oslo 8 1] [Oslo 3.5 2]] <nil>
}

func ExampleWriter() {
	ctx, session, stop := start()
	defer stop()
	folder, err := os.MkdirTemp("", "trips")
	if err != nil {
		log.Fatal(err)
	}
	defer func() { _ = os.RemoveAll(folder) }()

	if err := sql.FromSlice(session, trips).Write().Mode(sql.Overwrite).PartitionBy("city").Parquet(ctx, folder); err != nil {
		log.Fatal(err)
	}
	fmt.Println(session.Read().Parquet(folder).Filter("city = 'Oslo'").Count(ctx))
	// Output: 2 <nil>
}

func ExampleDataset() {
	ctx, session, stop := start()
	defer stop()

	long := sql.As[Trip](sql.FromSlice(session, trips)).Filter(func(t Trip) bool { return t.Miles > 5 })
	labels := sql.Map(long, func(t Trip) string { return fmt.Sprint(t.City, ":", t.Miles) })
	fmt.Println(labels.Collect(ctx))
	// Output: [Lima:12 Oslo:8] <nil>
}

func ExampleToRDD() {
	ctx, session, stop := start()
	defer stop()

	numbers, err := sql.ToRDD[int](ctx, session.Range(1, 4, 1))
	if err != nil {
		log.Fatal(err)
	}
	squares := rdd.Map(numbers, func(n int) int { return n * n })
	fmt.Println(sql.First[int](ctx, sql.FromRDD(session, squares).Agg(F.Sum(F.Col("value")))))
	// Output: 14 <nil>
}

func ExampleNewUDF() {
	ctx, session, stop := start()
	defer stop()

	shout := sql.NewUDF("shout", func(s string) string { return strings.ToUpper(s) + "!" })
	if err := session.RegisterUDF(shout); err != nil {
		log.Fatal(err)
	}
	fmt.Println(sql.FromSlice(session, trips).Select(shout.Call(F.Col("city")), F.Expr("shout('in sql')")).Take(ctx, 1))
	// Output: [[OSLO! IN SQL!]] <nil>
}

func ExampleNewArrowUDF() {
	ctx, session, stop := start()
	defer stop()

	km := sql.NewArrowUDF("km", []*types.Type{types.Double}, types.Double, func(args arrow.Record) (arrow.Array, error) {
		miles := args.Column(0).(*array.Float64)
		out := array.NewFloat64Builder(memory.DefaultAllocator)
		defer out.Release()
		for i, x := range miles.Float64Values() {
			if miles.IsNull(i) {
				out.AppendNull()
			} else {
				out.Append(x * 1.609344)
			}
		}
		return out.NewArray(), nil
	})
	fmt.Println(sql.Collect[float64](ctx, sql.FromSlice(session, trips).Select(F.Round(km.Call(F.Col("miles")), F.Lit(1)))))
	// Output: [5.6 19.3 12.9] <nil>
}

func ExampleNewAggregate() {
	ctx, session, stop := start()
	defer stop()

	multiply := func(a, b float64) float64 { return a * b }
	product := sql.NewAggregate("product", sql.Aggregator[float64, float64, float64]{
		Zero:   func() float64 { return 1 },
		Add:    multiply,
		Merge:  multiply,
		Finish: func(state float64) float64 { return state },
	})
	fmt.Println(sql.FromSlice(session, trips).GroupBy("city").Agg(product.Call(F.Col("miles"))).OrderBy("city").Collect(ctx))
	// Output: [[Lima 12] [Oslo 28]] <nil>
}

func ExampleDataFrame_Records() {
	ctx, session, stop := start()
	defer stop()

	for record, err := range sql.FromSlice(session, trips).Records(ctx) {
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println(record.Column(1))
		fmt.Println(session.FromArrow(record).Count(ctx))
	}
	// Output:
	// [3.5 12 8]
	// 3 <nil>
}
