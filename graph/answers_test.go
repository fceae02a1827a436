package graph

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/gosql/gosql/sql"
)

// checkGraphX compares each algorithm with what Spark 4.1's GraphX gave, as bench/graph/compare.py recorded it.
// id makes an id of an integer column, and keeps the order.
func checkGraphX(t *testing.T, session *sql.Session, id string, parts int) {
	ctx := t.Context()
	recorded := func(name string, ids ...string) *sql.DataFrame {
		df := session.Read().Option("header", "true").Option("inferSchema", "true").CSV("testdata/" + name + ".csv")
		for _, column := range ids {
			df = df.WithColumn(column, sql.Expr(fmt.Sprintf(id, column)))
		}
		return df
	}
	g := must(FromEdges(ctx, recorded("edges", "src", "dst"), WithPartitions(parts)))
	defer g.Close()
	paths := recorded("paths", "id", "landmark")
	landmarks := must(sql.Collect[any](ctx, paths.Select("landmark").Distinct()))
	for name, pair := range map[string][2]*sql.DataFrame{
		"components": {must(g.ConnectedComponents(ctx)), recorded("components", "id", "component")},
		"paths":      {must(g.ShortestPaths(ctx, landmarks...)), paths},
		"triangles":  {must(g.TriangleCount(ctx)), recorded("triangles", "id")},
	} {
		if got, want := text(t, pair[0]), text(t, pair[1]); got != want {
			t.Errorf("%s in %d partitions:\n got %s\nwant %s", name, parts, got, want)
		}
	}
	for name, options := range map[string]PageRankOptions{"pagerank": {Iterations: 10}, "pagerank_converged": {}} {
		joined := must(g.PageRank(ctx, options)).As("ours").Join(recorded(name, "id").As("theirs"), "id", sql.Full)
		if wrong := text(t, joined.Filter("coalesce(abs(ours.rank - theirs.rank) > 1e-9, true)").ToDF("id", "got", "want")); wrong != "[]" {
			t.Errorf("%s in %d partitions: %s", name, parts, wrong)
		}
	}
}

func TestAgreesWithGraphX(t *testing.T) {
	session := newSession(t)
	checkGraphX(t, session, "%s", 1)
	checkGraphX(t, session, "%s", 5)
	checkGraphX(t, session, "lpad(%s, 9, '0')", 3)
}

// plainAnswers works out distances, components and triangles from a matrix.
func plainAnswers(edges []edge) (paths, components, triangles [][]int64) {
	distance := map[edge]int64{}
	adjacent := map[edge]bool{}
	known := map[int64]int64{}
	for _, e := range edges {
		adjacent[e], adjacent[edge{e.Dst, e.Src}] = true, true
		known[e.Src], known[e.Dst] = e.Src, e.Dst
		distance[edge{e.Src, e.Src}], distance[edge{e.Dst, e.Dst}] = 0, 0
	}
	ids := slices.Sorted(maps.Keys(known))
	for hops := range int64(len(ids)) {
		for _, e := range edges {
			lowest := min(known[e.Src], known[e.Dst])
			known[e.Src], known[e.Dst] = lowest, lowest
			for _, to := range ids {
				onward, reaches := distance[edge{e.Dst, to}]
				if _, found := distance[edge{e.Src, to}]; reaches && onward == hops && !found {
					distance[edge{e.Src, to}] = hops + 1
				}
			}
		}
	}
	for _, a := range ids {
		var count int64
		for i, b := range ids {
			if hops, found := distance[edge{a, b}]; found {
				paths = append(paths, []int64{a, b, hops})
			}
			for _, c := range ids[:i] {
				if a != b && a != c && adjacent[edge{a, b}] && adjacent[edge{a, c}] && adjacent[edge{b, c}] {
					count++
				}
			}
		}
		components = append(components, []int64{a, known[a]})
		triangles = append(triangles, []int64{a, count})
	}
	return paths, components, triangles
}

func TestRandomGraphs(t *testing.T) {
	session := newSession(t)
	ctx := t.Context()
	for seed := range uint64(30) {
		random := rand.New(rand.NewPCG(seed, 0))
		ids := make([]int64, 1+random.IntN(50))
		for i := range ids {
			ids[i] = int64(random.Uint64())
		}
		edges := make([]edge, 1+random.IntN(4*len(ids)))
		for i := range edges {
			edges[i] = edge{ids[random.IntN(len(ids))], ids[random.IntN(len(ids))]}
		}
		g := must(FromEdges(ctx, sql.FromSlice(session, edges), WithPartitions(1+random.IntN(9))))
		paths, components, triangles := plainAnswers(edges)
		for df, want := range map[*sql.DataFrame][][]int64{
			must(g.ShortestPaths(ctx, must(sql.Collect[any](ctx, g.Vertices()))...)): paths,
			must(g.ConnectedComponents(ctx)):                                         components,
			must(g.TriangleCount(ctx)):                                               triangles,
		} {
			if got := text(t, df); got != fmt.Sprint(want) {
				t.Errorf("seed %d:\n got %s\nwant %v", seed, got, want)
			}
		}
	}
}

// lowestLabel finds components the slow way, with messages in both directions.
type lowestLabel struct{}

type label struct {
	Component int64
}

func (lowestLabel) Start(vertex struct{ ID int64 }) label { return label{vertex.ID} }
func (lowestLabel) Merge(a, b int64) int64                { return min(a, b) }
func (lowestLabel) Receive(_ label, lowest int64) label   { return label{lowest} }

func (lowestLabel) Send(src label, _ struct{}, dst label, out *Outbox[int64]) {
	if src.Component < dst.Component {
		out.ToDst(src.Component)
	} else if dst.Component < src.Component {
		out.ToSrc(dst.Component)
	}
}

func checkPregel(t *testing.T, session *sql.Session) {
	ctx := t.Context()
	edges, _ := chain(60)
	g := must(FromEdges(ctx, sql.FromSlice(session, append(edges, edge{100, 99}, edge{200, 200})), WithPartitions(3)))
	outcome := must(Pregel(ctx, g, lowestLabel{}, 100))
	if got, want := text(t, outcome.Vertices), text(t, must(g.ConnectedComponents(ctx))); got != want || !outcome.Converged || outcome.Rounds < 30 {
		t.Errorf("%+v:\n got %s\nwant %s", outcome, got, want)
	}
	if short := must(Pregel(ctx, g, lowestLabel{}, 3)); short.Converged || short.Rounds != 3 {
		t.Errorf("got %+v", short)
	}
}

func TestPregel(t *testing.T) {
	checkPregel(t, newSession(t))
}

func BenchmarkTenMillionEdges(b *testing.B) {
	session := newSession(b)
	ctx := b.Context()
	edges := session.Range(0, 10_000_000, 1).
		SelectExpr("CAST(1e6 * pow(rand(1), 1.5) AS BIGINT) * 1009 AS src", "CAST(1e6 * pow(rand(2), 3) AS BIGINT) * 1009 AS dst").Cache()
	g := must(FromEdges(ctx, edges))
	for name, run := range map[string]func(){
		"load":       func() { must(FromEdges(ctx, edges)).Close() },
		"pagerank":   func() { must(g.PageRank(ctx, PageRankOptions{Iterations: 10})) },
		"components": func() { must(g.ConnectedComponents(ctx)) },
		"paths":      func() { must(g.ShortestPaths(ctx, 0, 1009, 2018, 1009_000)) },
		"triangles":  func() { must(g.TriangleCount(ctx)) },
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				run()
			}
		})
	}
}

// Among so many ids, some collide in the hash tables that number them.
func TestALargeGraphKeepsItsEdgesWithTheirVertices(t *testing.T) {
	session := newSession(t, sql.WithMaster("local[1]"))
	must(session.SQL(t.Context(), "CREATE TEMP VIEW e AS SELECT xxhash64(id % 300000) AS src, xxhash64(id % 7) AS dst FROM range(400000)"))
	wrong := must(session.SQL(t.Context(), `
		SELECT count_if(out_degree <> n), count(*)
		FROM degrees(TABLE e) JOIN (SELECT src AS id, count(*) AS n FROM e GROUP BY src) USING (id)`))
	listed := must(session.SQL(t.Context(), "SELECT count(*) FROM degrees(TABLE e, vertices => TABLE (SELECT DISTINCT src AS id FROM e))"))
	if got := text(t, wrong) + text(t, listed); got != "[[0 300000]][[300000]]" {
		t.Errorf("got %s", got)
	}
}
