//nolint:errcheck // the manual shows a deferred Close as programs write it
package main

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/gosql/gosql/graph"
	"github.com/gosql/gosql/ml"
	"github.com/gosql/gosql/rdd"
	"github.com/gosql/gosql/rdd/ui"
	"github.com/gosql/gosql/sql"
	F "github.com/gosql/gosql/sql/functions"
	"github.com/gosql/gosql/sql/pgwire"
	"github.com/gosql/gosql/sql/streaming"
)

// The Go blocks of the manual are excerpts of these examples, which are here because the command links every package.

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// inFixtures runs an example in a copy of testdata/manual, and prints any error.
func inFixtures(example func(ctx context.Context, session *sql.Session) error) {
	ctx := context.Background()
	home := must(os.Getwd())
	folder := must(os.MkdirTemp("", "manual"))
	if err := errors.Join(os.CopyFS(folder, os.DirFS("testdata/manual")), os.Chdir(folder)); err != nil {
		panic(err)
	}
	session := must(sql.NewSession())
	for frame, err := range session.Script(ctx, "", string(must(os.ReadFile("setup.sql")))) {
		must(frame, err)
	}
	if err := errors.Join(example(ctx, session), session.Close(), os.Chdir(home), os.RemoveAll(folder)); err != nil {
		fmt.Println(err)
	}
}

func Example_dataFrame() {
	type Trip struct {
		City  string
		Miles float64
	}
	inFixtures(func(ctx context.Context, _ *sql.Session) error {
		session, err := sql.NewSession()
		if err != nil {
			return err
		}
		defer session.Close()

		totals := session.Read().Parquet("trips").
			Filter(F.Col("miles").Gt(10)).
			GroupBy("city").Agg(F.Sum(F.Col("miles")).As("miles"))
		rows, err := sql.Collect[Trip](ctx, totals)
		fmt.Println(rows)
		return err
	})
	// Output: [{Lima 32.5}]
}

func Example_server() {
	inFixtures(func(ctx context.Context, session *sql.Session) error {
		const password, address = "secret", "127.0.0.1:0"
		server, err := pgwire.NewServer(session, pgwire.Config{Password: password, Root: "data"})
		if err != nil {
			return err
		}
		listener, err := net.Listen("tcp", address)
		if err != nil {
			return err
		}
		go server.Serve(listener)
		defer server.Shutdown(ctx)

		conn := must(pgx.Connect(ctx, "postgres://user:"+password+"@"+listener.Addr().String()))
		var trips int
		err = conn.QueryRow(ctx, "SELECT count(*) FROM trips").Scan(&trips)
		fmt.Println(trips)
		return errors.Join(err, conn.Close(ctx))
	})
	// Output: 3
}

func Example_ui() {
	session, err := sql.NewSession(sql.WithUI(""))
	fmt.Println(strings.HasPrefix(must(session, err).UIURL(), "http://127.0.0.1:"), session.Close())

	cluster := must(rdd.NewContext(rdd.Config{}))
	server, err := ui.Start(cluster, "")
	fmt.Println(strings.HasPrefix(must(server, err).URL(), "http://127.0.0.1:"), server.Close(), cluster.Close())
	// Output:
	// true <nil>
	// true <nil> <nil>
}

func Example_pipeline() {
	inFixtures(func(ctx context.Context, session *sql.Session) error {
		const seed = 1
		all := session.Range(0, 600, 1).
			SelectExpr("id", "id % 20 AS miles", "if(id % 3 = 0, 'cab', 'bus') AS vehicle").
			SelectExpr("*", "miles / 2 + if(vehicle = 'cab', 10, 0) AS label")
		trips, heldOut := all.Filter("id < 500"), all.Filter("id >= 500")

		regression := ml.NewLinearRegression()
		regression.RegParam = 0.1
		model, err := ml.NewPipeline(
			ml.NewStringIndexer("vehicle", "index"),
			ml.NewOneHotEncoder("index", "hot"),
			ml.NewVectorAssembler("miles", "hot"),
			regression,
		).Fit(ctx, trips, seed)
		if err != nil {
			return err
		}
		rmse, err := ml.NewRegressionEvaluator().Evaluate(ctx, model.Transform(heldOut))
		fmt.Printf("%.1f\n", rmse)
		return err
	})
	// Output: 0.1
}

func Example_graph() {
	inFixtures(func(ctx context.Context, session *sql.Session) error {
		people := session.Range(0, 3, 1)
		follows := people.SelectExpr("id AS src", "if(id = 1, 2, 1) AS dst")

		g, err := graph.New(ctx, people, follows)
		if err != nil {
			return err
		}
		defer g.Close()
		ranks, err := g.PageRank(ctx, graph.PageRankOptions{Iterations: 10})
		fmt.Println(must(must(ranks, err).OrderBy("rank").Select("id").Take(ctx, 1)))
		return nil
	})
	// Output: [[0]]
}

func Example_wordCount() {
	inFixtures(func(ctx context.Context, _ *sql.Session) error {
		c, err := rdd.NewContext(rdd.Config{Master: "local[*]"})
		if err != nil {
			return err
		}
		defer c.Close()

		words := rdd.FlatMapSeq(rdd.TextFile(c, "book.txt"), rdd.Words)
		ones := rdd.Map(words, func(w string) rdd.Pair[string, int] { return rdd.NewPair(w, 1) })
		counts, err := rdd.ReduceByKey(ones, func(a, b int) int { return a + b }).Collect(ctx)
		fmt.Println(counts)
		return err
	})
	// Output: [{go 3}]
}

type clipped struct {
	sizes *rdd.RDD[int]
	limit int
}

func (c clipped) Build() *rdd.RDD[int] {
	return rdd.Map(c.sizes, func(n int) int { return min(n, c.limit) })
}

func Example_recipe() {
	inFixtures(func(ctx context.Context, session *sql.Session) error {
		sizes := rdd.Parallelize(session.RDDContext(), []int{1, 9}, 2)
		limit := 5

		local := rdd.Map(sizes, func(n int) int { return min(n, limit) })
		anywhere := rdd.MapWith(sizes, limit, func(_ *rdd.Task, limit, n int) (int, error) { return min(n, limit), nil })
		small := rdd.Build(clipped{sizes, limit})
		fmt.Println(must(local.Collect(ctx)), must(anywhere.Collect(ctx)), must(small.Collect(ctx)))
		return nil
	})
	// Output: [1 5] [1 5] [1 5]
}

func Example_stream() {
	inFixtures(func(ctx context.Context, session *sql.Session) error {
		events := streaming.Read(session).Format("json").Schema("at TIMESTAMP, page STRING").Load("in")
		counts := streaming.WithWatermark(events, "at", 10*time.Second).GroupBy(sql.Expr("window(at, '1 minute')"), "page").Count()
		query, err := streaming.Write(counts).Checkpoint("ckpt").Trigger(streaming.Every(5*time.Second)).Start(ctx, "out")
		fmt.Println(must(query, err).Status().Trigger)
		return query.Stop()
	})
	// Output: every 5s
}
