// Package graph explores property graphs that are made of DataFrames.
//
// A [Graph] has directed edges, with the columns src and dst, and vertices, with the column id. Ids
// are integers or strings. Other columns are properties. Each algorithm runs when it is called, as
// stages of the session's scheduler, and returns a DataFrame that outlives the graph. [Pregel] runs
// an algorithm of your own.
//
// Importing the package adds the table functions pagerank, connected_components, shortest_paths,
// triangle_count and degrees to the SQL of every session.
package graph

import (
	"context"
	"sync/atomic"

	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/internal/sqlerr"
	"github.com/gosql/gosql/rdd"
	"github.com/gosql/gosql/sql"
)

const (
	invalidGraph    sqlerr.Class = "INVALID_GRAPH"
	invalidArgument sqlerr.Class = "INVALID_PARAMETER_VALUE"
)

// A Graph is a directed graph, which may have loops and parallel edges. It is safe for concurrent use.
type Graph struct {
	layout
	ids      *types.Type
	topology algorithms
	closed   atomic.Bool
}

// An Option changes how a graph is laid out.
type Option func(*layout)

// WithPartitions cuts the graph into n partitions, of at most 4,096. The default, also for 0, is a
// multiple of the number of cores that leaves up to about 4 million edges in each.
func WithPartitions(n int) Option {
	return func(l *layout) { l.parts = n }
}

// New reads a graph into the session's cache, where it stays until it is closed or unreachable.
// A NULL id, an id that two vertices have, an edge to an unknown vertex and an empty graph are
// errors of the class INVALID_GRAPH. If vertices is nil, they are the ends of the edges.
func New(ctx context.Context, vertices, edges *sql.DataFrame, options ...Option) (*Graph, error) {
	// Every partition may write to every other, so the cost of a step grows with the square.
	const maxPartitions = 4096
	g := &Graph{layout: layout{vertices: vertices, edges: edges}}
	for _, apply := range options {
		apply(&g.layout)
	}
	if g.parts < 0 || g.parts > maxPartitions {
		return nil, sqlerr.New(invalidArgument, "a graph can have 1 to %d partitions, not %d", maxPartitions, g.parts)
	}
	var err error
	if g.ids, err = idType(ctx, vertices, edges); err != nil {
		return nil, err
	}
	ctx = rdd.WithDescription(ctx, "Read a graph")
	if g.ids == types.String {
		g.topology, err = newTopology(ctx, g.layout, readIDs[string], readIDs[string])
	} else {
		g.topology, err = newTopology(ctx, g.layout, readIDs[int64], readIDs[int64])
	}
	if err != nil {
		return nil, err
	}
	return g, nil
}

// FromEdges is like [New] for a graph whose vertices are the ends of its edges.
func FromEdges(ctx context.Context, edges *sql.DataFrame, options ...Option) (*Graph, error) {
	return New(ctx, nil, edges, options...)
}

// idType returns the type that ids have in results: BIGINT or STRING.
func idType(ctx context.Context, vertices, edges *sql.DataFrame) (*types.Type, error) {
	type column struct {
		df          *sql.DataFrame
		table, name string
	}
	columns := []column{{edges, "edges", "src"}, {edges, "edges", "dst"}}
	if vertices != nil {
		columns = append(columns, column{vertices, "vertices", "id"})
	}
	var first *types.Type
	for _, c := range columns {
		schema, err := c.df.Select(c.name).Schema(ctx)
		if err != nil {
			return nil, explainMissing(ctx, c.df, c.table, c.name, err)
		}
		t, ids := schema[0].Type, types.BigInt
		switch {
		case t.Kind == types.KindString:
			ids = types.String
		case !t.IsIntegral():
			return nil, sqlerr.New(invalidGraph+".ID_TYPE", "the column %s of the %s is %s, but ids are integers or strings", c.name, c.table, t.SQL()).
				WithHint("Cast it to BIGINT or STRING.")
		}
		if first != nil && ids != first {
			return nil, sqlerr.New(invalidGraph+".ID_TYPE", "the column %s of the %s is %s, unlike the column src of the edges", c.name, c.table, t.SQL()).
				WithHint("Cast one of them, so that all ids are integers or all are strings.")
		}
		first = ids
	}
	return first, nil
}

// explainMissing says what a table lacks, if that is why selecting a column of it failed.
func explainMissing(ctx context.Context, df *sql.DataFrame, table, column string, cause error) error {
	names, err := df.Columns(ctx)
	if err != nil || sql.ErrorClass(cause) != "UNRESOLVED_COLUMN" {
		return cause
	}
	return sqlerr.New("UNRESOLVED_COLUMN", "the %s need a column named %s, and have only %q", table, column, names).
		WithHint("Rename one, as in SELECT x AS " + column + ".")
}

// Close frees what the graph holds. The DataFrames that it has returned stay good.
func (g *Graph) Close() {
	g.closed.Store(true)
	g.topology.release()
}

// compute runs an algorithm, whose jobs name describes.
func (g *Graph) compute(ctx context.Context, name string, algorithm func(*run) (*sql.DataFrame, error)) (*sql.DataFrame, error) {
	if g.closed.Load() {
		return nil, sqlerr.New(invalidArgument, "the graph is closed")
	}
	r := &run{ctx: rdd.WithDescription(ctx, name)}
	defer r.release()
	return algorithm(r)
}

// Vertices returns the vertices as they were given, or else the column id of all ends of edges.
func (g *Graph) Vertices() *sql.DataFrame {
	if g.vertices != nil {
		return g.vertices
	}
	end := func(column string) *sql.DataFrame { return g.edges.Select(sql.Col(column).Cast(g.ids).As("id")) }
	return end("src").Union(end("dst")).Distinct()
}

// Edges returns the edges as they were given.
func (g *Graph) Edges() *sql.DataFrame {
	return g.edges
}

// Triplets returns a row for each edge, with three structs: the vertex src, the edge, and the vertex dst.
func (g *Graph) Triplets() *sql.DataFrame {
	whole := func(df *sql.DataFrame, name string) *sql.DataFrame { return df.Select(sql.Expr("struct(*)").As(name)) }
	return whole(g.edges, "edge").
		Join(whole(g.Vertices(), "src"), sql.Expr("edge.src = src.id")).
		Join(whole(g.Vertices(), "dst"), sql.Expr("edge.dst = dst.id")).
		Select("src", "edge", "dst")
}

// Subgraph returns the graph of the vertices that satisfy one condition, and the edges between them
// that satisfy another. Each is a [sql.Column], a string of SQL, or nil to keep all.
func (g *Graph) Subgraph(ctx context.Context, keepVertex, keepEdge any) (*Graph, error) {
	vertices := g.Vertices()
	edges := g.edges
	if keepEdge != nil {
		edges = edges.Filter(keepEdge)
	}
	if keepVertex != nil {
		vertices = vertices.Filter(keepVertex)
		for _, end := range []string{"src", "dst"} {
			kept := vertices.Select("id").As("kept")
			edges = edges.As("edge").Join(kept, sql.Col("edge."+end).Eq(sql.Col("kept.id")), sql.Semi)
		}
	}
	return New(ctx, vertices, edges, WithPartitions(g.parts))
}
