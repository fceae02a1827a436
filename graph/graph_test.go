package graph

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/gosql/gosql/rdd"
	"github.com/gosql/gosql/sql"
	_ "github.com/gosql/gosql/sql/postgres"
)

type edge struct {
	Src, Dst int64
}

// must stops the tests at an error.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func newSession(t testing.TB, options ...sql.Option) *sql.Session {
	session := must(sql.NewSession(append(options, sql.WithWarehouse(t.TempDir()))...))
	t.Cleanup(func() { _ = session.Close() })
	return session
}

// text returns the sorted rows of df.
func text(t *testing.T, df *sql.DataFrame) string {
	return fmt.Sprint(must(df.OrderBy(must(df.Columns(t.Context()))).Collect(t.Context())))
}

func countJobs(session *sql.Session) *atomic.Int64 {
	jobs := new(atomic.Int64)
	session.RDDContext().AddListener(func(e rdd.Event) {
		if e.Kind == rdd.JobStart {
			jobs.Add(1)
		}
	})
	return jobs
}

// chain returns a path through the ids below n in a random order, and its last vertex.
func chain(n int) ([]edge, int64) {
	ids := rand.New(rand.NewPCG(1, 1)).Perm(n)
	edges := make([]edge, n-1)
	for i := range edges {
		edges[i] = edge{int64(ids[i]), int64(ids[i+1])}
	}
	return edges, edges[n-2].Dst
}

func TestSQL(t *testing.T) {
	cases := [][2]string{
		{"degrees(TABLE e)", "[[1 1 1 2] [2 1 1 2] [3 1 2 3] [4 1 0 1] [7 1 0 1] [8 0 1 1]]"},
		{"connected_components(TABLE e, vertices => TABLE v)", "[[1 1] [2 1] [3 1] [4 1] [5 5] [6 6] [7 7] [8 7]]"},
		{"connected_components(TABLE (SELECT 'é' AS SRC, '' AS Dst))", "[[ ] [é ]]"},
		{"connected_components(TABLE (SELECT * FROM e WHERE false), TABLE (SELECT 1 AS id))", "[[1 1]]"},
		{"triangle_count(TABLE(e))", "[[1 1] [2 1] [3 1] [4 0] [7 0] [8 0]]"},
		{"shortest_paths(TABLE e, array(4, 7, 4))", "[[1 4 3] [2 4 2] [3 4 1] [4 4 0] [7 7 0] [8 7 1]]"},
		{"shortest_paths(TABLE e, landmarks => 8)", "[[8 8 0]]"},
		{"pagerank(TABLE (SELECT 1 AS src, 2 AS dst), iterations => 1, reset_probability => 0.5)", "[[1 0.6666666666666666] [2 1.3333333333333333]]"},

		{"pagerank(TABLE e, max_iterations => 3)", "[FAILED_TO_CONVERGE] after 3 iterations"},
		{"pagerank(TABLE e, iterations => 0)", "iterations must be above 0"},
		{"pagerank(TABLE e, iterations => -1)", "cannot run -1 iterations"},
		{"pagerank(TABLE e, tol => 0)", "tol must be above 0"},
		{"pagerank(TABLE e, tol => 'NaN')", "must be a positive number"},
		{"pagerank(TABLE e, 5, 0.1)", "not both"},
		{"pagerank(TABLE e, reset_probability => 1)", "between 0 and 1"},
		{"shortest_paths(TABLE e, 5)", "the landmark 5 is not a vertex"},
		{"shortest_paths(TABLE e, array(1, NULL))", "landmark 2 is NULL"},
		{"shortest_paths(TABLE e, 1.5)", "landmark 1 is not a BIGINT"},
		{"degrees(TABLE v)", `the edges need a column named src, and have only ["id"]`},
		{"degrees(TABLE e, TABLE e)", "the vertices need a column named id"},
		{"degrees(TABLE (SELECT 1.5 AS src, 1 AS dst))", "the column src of the edges is DECIMAL"},
		{"degrees(TABLE (SELECT 1 AS src, 'a' AS dst))", "the column dst of the edges is STRING"},
		{"degrees(TABLE (SELECT src, nullif(dst, 4) AS dst FROM e))", "the column dst of the edges has a NULL"},
		{"degrees(TABLE (SELECT nullif(src, 8) AS src, dst FROM e))", "the column src of the edges has a NULL"},
		{"degrees(TABLE e, TABLE (SELECT nullif(id, 5) AS id FROM v))", "the column id of the vertices has a NULL"},
		{"degrees(TABLE e, TABLE (SELECT * FROM v UNION ALL SELECT 6))", "has 6 more than once"},
		{"degrees(TABLE e, TABLE (SELECT * FROM v WHERE id <> 8))", "the column src of the edges has 8, which is not an id"},
		{"degrees(TABLE e, TABLE (SELECT * FROM v WHERE id <> 4))", "the column dst of the edges has 4, which is not an id"},
		{"degrees(TABLE (SELECT * FROM e WHERE false))", "the graph is empty"},
	}
	for _, dialect := range []string{"spark", "postgres"} {
		session := newSession(t)
		ctx := t.Context()
		must(session.SQL(ctx, "CREATE TEMP VIEW e AS SELECT * FROM VALUES (1, 2), (2, 3), (3, 1), (3, 4), (8, 7) AS t(src, dst)"))
		must(session.SQL(ctx, "CREATE TEMP VIEW v AS SELECT * FROM range(1, 9)"))
		must(session.SQL(ctx, "SET gosql.dialect = "+dialect))
		for _, c := range cases {
			call := c[0]
			if dialect == "postgres" {
				call = strings.NewReplacer("array(4, 7, 4)", "ARRAY[4, 7, 4]", "array(1, NULL)", "ARRAY[1, NULL]").Replace(call)
			}
			var rows []sql.Row
			df, err := session.SQL(ctx, "SELECT * FROM "+call+" ORDER BY 1, 2")
			if err == nil {
				rows, err = df.Collect(ctx)
			}
			if got := fmt.Sprint(rows); err == nil && got != c[1] || err != nil && !strings.Contains(err.Error(), c[1]) {
				t.Errorf("%s: %s\ngave %s, %v\nwant %s", dialect, call, got, err, c[1])
			}
		}
	}
}

func TestExplainRunsNothing(t *testing.T) {
	session := newSession(t)
	jobs := countJobs(session)
	plan := text(t, must(session.SQL(t.Context(), "EXPLAIN SELECT rank FROM pagerank(TABLE (SELECT 1 AS src, CAST(NULL AS INT) AS dst))")))
	if !strings.Contains(plan, "Scan pagerank") || jobs.Load() > 2 {
		t.Errorf("ran %d jobs for %s", jobs.Load(), plan)
	}
}

func TestTripletsAndSubgraphs(t *testing.T) {
	session := newSession(t)
	ctx := t.Context()
	vertices := must(session.SQL(ctx, "SELECT * FROM VALUES ('a', 30), ('b', 17), ('c', 45), ('d', 50) AS t(id, age)"))
	edges := must(session.SQL(ctx, "SELECT * FROM VALUES ('a', 'b', 1), ('b', 'c', 2), ('c', 'a', 3), ('c', 'd', 0) AS t(src, dst, weight)"))
	g := must(New(ctx, vertices, edges))
	adults := must(g.Subgraph(ctx, "age >= 18", sql.Col("weight").Gt(0)))
	bare := must(must(FromEdges(ctx, edges)).Subgraph(ctx, "id <> 'c'", nil))
	for want, df := range map[string]*sql.DataFrame{
		"[[c 3 a]]":                       g.Triplets().Filter("src.age > dst.age AND edge.weight > 1").Select("src.id", "edge.weight", "dst.id").ToDF("a", "b", "c"),
		"[[a 1 0 1] [c 0 1 1] [d 0 0 0]]": must(adults.Degrees(ctx)),
		"[[[c 45] [c a 3] [a 30]]]":       adults.Triplets(),
		"[[a] [b] [d]]":                   bare.Vertices(),
		"[[a b 1]]":                       bare.Edges(),
	} {
		if got := text(t, df); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestComponentsOfAChainTakeFewRounds(t *testing.T) {
	const length, stepsPerRound, mostRounds = 20_000, 6, 24
	session := newSession(t)
	ctx := t.Context()
	shuffled, _ := chain(length)
	ordered := session.Range(0, length-1, 1).SelectExpr("id + 1 AS src", "id AS dst")
	for _, edges := range []*sql.DataFrame{sql.FromSlice(session, shuffled), ordered} {
		g := must(FromEdges(ctx, edges, WithPartitions(7)))
		jobs := countJobs(session)
		components := must(g.ConnectedComponents(ctx))
		if rounds := jobs.Load() / stepsPerRound; rounds > mostRounds {
			t.Errorf("took %d rounds", rounds)
		}
		if got := text(t, components.GroupBy("component").Count()); got != "[[0 20000]]" {
			t.Errorf("got %s", got)
		}
	}
}

func TestLongLoopsKeepLittle(t *testing.T) {
	session := newSession(t)
	ctx := t.Context()
	edges, last := chain(300)
	g := must(FromEdges(ctx, sql.FromSlice(session, edges), WithPartitions(3)))
	blocks := g.topology.(*topology[int64, none, none]).blocks
	r := &run{ctx: ctx}
	step := ranking{reset: 0.15, fixed: true}
	state := settle(r, mapped(blocks, step))
	longest := 0
	for round := range 4 * stepsPerCheckpoint {
		before := state
		state = exchange(r, blocks, shorten(r, state), step)
		if round < stepsPerCheckpoint {
			longest = max(longest, len(state.Lineage()))
		}
		if kept := before.CacheStatus(); r.err != nil || kept != (rdd.CacheStatus{}) || len(state.Lineage()) > 2*longest {
			t.Fatalf("round %d: error %v, the state before keeps %v, and the lineage is %d long", round, r.err, kept, len(state.Lineage()))
		}
	}
	paths := must(g.ShortestPaths(ctx, last))
	g.Close()
	if got := text(t, paths.SelectExpr("count(*) AS n", "max(distance) AS longest")); got != "[[300 299]]" {
		t.Errorf("got %s", got)
	}
	if _, err := g.Degrees(ctx); err == nil {
		t.Error("a closed graph ran an algorithm")
	}
}

func TestCancellationEndsALoop(t *testing.T) {
	session := newSession(t)
	g := must(FromEdges(t.Context(), sql.FromSlice(session, []edge{{1, 2}, {2, 1}})))
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	jobs := countJobs(session)
	session.RDDContext().AddListener(func(rdd.Event) {
		if jobs.Load() > 50 {
			cancel()
		}
	})
	if _, err := g.PageRank(ctx, PageRankOptions{Iterations: 1 << 30}); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestAChangedInputIsNoticed(t *testing.T) {
	session := newSession(t)
	ctx := t.Context()
	edges := []edge{{1, 2}, {2, 3}, {3, 1}}
	g := must(FromEdges(ctx, sql.FromRDD(session, rdd.New(session.RDDContext(), "Edges", 1, func(_ *rdd.Task, _ int, emit func(edge) error) error {
		return errors.Join(emit(edges[0]), emit(edges[1]), emit(edges[2]))
	}))))
	g.topology.release()
	edges[2].Dst = 2
	if _, err := g.Degrees(ctx); sql.ErrorClass(err) != "NONDETERMINISTIC_INPUT" {
		t.Errorf("got %v", err)
	}
}
