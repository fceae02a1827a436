// Command plans checks that TPC-H 1, 3, 5, 13 and 18 have the same optimized plans as DataFrames and as SQL.
//
// Usage:
//
//	go run ./.ci/plans QUERIES DATA
//
// QUERIES has q01.sql and the others, and DATA has lineitem.parquet and the others.
package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/sql"
	F "github.com/gosql/gosql/sql/functions"
)

func main() {
	if len(os.Args) != 3 {
		log.Fatal("usage: plans QUERIES DATA")
	}
	if err := run(context.Background(), os.Args[1], os.Args[2]); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, queries, data string) error {
	session, err := sql.NewSession()
	if err != nil {
		return err
	}
	defer func() { _ = session.Close() }()
	for _, table := range []string{"customer", "lineitem", "nation", "orders", "region", "supplier"} {
		if err := session.Read().Parquet(filepath.Join(data, table+".parquet")).CreateTempView(ctx, table); err != nil {
			return err
		}
	}
	var failures error
	frames := dataFrames(session.Table)
	for _, name := range slices.Sorted(maps.Keys(frames)) {
		text, err := os.ReadFile(filepath.Join(queries, name+".sql"))
		if err != nil {
			return err
		}
		query, err := session.SQL(ctx, string(text))
		if err != nil {
			return err
		}
		want, sqlErr := optimizedPlan(ctx, query)
		got, frameErr := optimizedPlan(ctx, frames[name])
		if err := errors.Join(sqlErr, frameErr); err != nil {
			return err
		}
		if got == want {
			fmt.Printf("%s: the same plan, of %d operators\n", name, strings.Count(got, "\n")+1)
		} else {
			failures = errors.Join(failures, fmt.Errorf("%s as a DataFrame:\n%s\nand as SQL:\n%s", name, got, want))
		}
	}
	return failures
}

func optimizedPlan(ctx context.Context, df *sql.DataFrame) (string, error) {
	text, err := df.Explain(ctx, sql.ExplainExtended)
	if err != nil {
		return "", err
	}
	_, section, found := strings.Cut(text, "== Optimized Logical Plan ==\n")
	if !found {
		return "", errors.New("EXPLAIN has no optimized plan")
	}
	plan, _, _ := strings.Cut(section, "\n\n")
	return plan, nil
}

func dataFrames(table func(string) *sql.DataFrame) map[string]*sql.DataFrame {
	col := F.Col
	equal := func(a, b string) sql.Column { return col(a).Eq(col(b)) }
	date := func(text string) sql.Column { return F.Lit(text).Cast(types.Date) }
	discounted := col("l_extendedprice").Mul(F.Lit(1).Sub(col("l_discount")))
	revenue := F.Sum(discounted).As("revenue")
	purchases := table("customer").Join(table("orders"), equal("c_custkey", "o_custkey"))
	large := table("lineitem").GroupBy("l_orderkey").Agg(F.Sum(col("l_quantity")).As("sum")).Filter(col("sum").Gt(300)).Select("l_orderkey")

	return map[string]*sql.DataFrame{
		"q01": table("lineitem").
			Filter(col("l_shipdate").Le(date("1998-09-02"))).
			GroupBy("l_returnflag", "l_linestatus").
			Agg(
				F.Sum(col("l_quantity")).As("sum_qty"),
				F.Sum(col("l_extendedprice")).As("sum_base_price"),
				F.Sum(discounted).As("sum_disc_price"),
				F.Sum(discounted.Mul(F.Lit(1).Add(col("l_tax")))).As("sum_charge"),
				F.Avg(col("l_quantity")).As("avg_qty"),
				F.Avg(col("l_extendedprice")).As("avg_price"),
				F.Avg(col("l_discount")).As("avg_disc"),
				F.CountAll().As("count_order"),
			).
			OrderBy("l_returnflag", "l_linestatus"),

		"q03": purchases.
			Join(table("lineitem"), equal("l_orderkey", "o_orderkey")).
			Filter(col("c_mktsegment").Eq("BUILDING")).
			Filter(col("o_orderdate").Lt(date("1995-03-15"))).
			Filter(col("l_shipdate").Gt(date("1995-03-15"))).
			GroupBy("l_orderkey", "o_orderdate", "o_shippriority").Agg(revenue).
			Select("l_orderkey", "revenue", "o_orderdate", "o_shippriority").
			OrderBy(col("revenue").Desc(), "o_orderdate").Limit(10),

		"q05": purchases.
			Join(table("lineitem"), equal("l_orderkey", "o_orderkey")).
			Join(table("supplier"), equal("l_suppkey", "s_suppkey").And(equal("c_nationkey", "s_nationkey"))).
			Join(table("nation"), equal("s_nationkey", "n_nationkey")).
			Join(table("region"), equal("n_regionkey", "r_regionkey")).
			Filter(col("r_name").Eq("ASIA")).
			Filter(col("o_orderdate").Ge(date("1994-01-01")).And(col("o_orderdate").Lt(date("1995-01-01")))).
			GroupBy("n_name").Agg(revenue).
			OrderBy(col("revenue").Desc()),

		"q13": table("customer").
			Join(table("orders"), equal("c_custkey", "o_custkey").And(col("o_comment").Like("%special%requests%").Not()), sql.Left).
			GroupBy("c_custkey").Agg(F.Count(col("o_orderkey")).As("c_count")).
			GroupBy("c_count").Agg(F.CountAll().As("custdist")).
			OrderBy(col("custdist").Desc(), col("c_count").Desc()),

		"q18": purchases.
			Join(table("lineitem"), equal("o_orderkey", "l_orderkey")).
			Filter(col("o_orderkey").In(large)).
			GroupBy("c_name", "c_custkey", "o_orderkey", "o_orderdate", "o_totalprice").Agg(F.Sum(col("l_quantity"))).
			OrderBy(col("o_totalprice").Desc(), "o_orderdate").Limit(100),
	}
}
