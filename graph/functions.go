package graph

import (
	"context"
	"slices"

	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/internal/sqlerr"
	"github.com/gosql/gosql/sql"
)

// An algorithm is one with its arguments.
type algorithm = func(*Graph, context.Context) (*sql.DataFrame, error)

// A tableFunction is an algorithm as SQL calls it: name(edges, params..., vertices).
type tableFunction struct {
	name   string
	params []sql.Param
	// columns follow id.
	columns types.Schema
	// bind checks the constants of a call.
	bind func(values map[string]any) (algorithm, error)
}

func init() {
	plain := func(run algorithm) func(map[string]any) (algorithm, error) {
		return func(map[string]any) (algorithm, error) { return run, nil }
	}
	for _, f := range []tableFunction{
		{
			name: "pagerank",
			params: []sql.Param{
				sql.ConstantParam("iterations", types.Int).Optional(),
				sql.ConstantParam("tol", types.Double).Optional(),
				sql.ConstantParam("max_iterations", types.Int).Optional(),
				sql.ConstantParam("reset_probability", types.Double).Optional(),
			},
			columns: rankColumns,
			bind:    bindPageRank,
		},
		{name: "connected_components", columns: componentColumns, bind: plain((*Graph).ConnectedComponents)},
		{
			name:    "shortest_paths",
			params:  []sql.Param{sql.ConstantParam("landmarks", nil)},
			columns: pathColumns,
			bind:    bindShortestPaths,
		},
		{name: "triangle_count", columns: triangleColumns, bind: plain((*Graph).TriangleCount)},
		{name: "degrees", columns: degreeColumns, bind: plain((*Graph).Degrees)},
	} {
		params := slices.Concat([]sql.Param{sql.TableParam("edges")}, f.params, []sql.Param{sql.TableParam("vertices").Optional()})
		sql.RegisterTableFunction(sql.TableFunction{Name: f.name, Params: params, Plan: f.plan})
	}
}

func (f tableFunction) plan(ctx context.Context, call *sql.TableCall) (*sql.DataFrame, error) {
	vertices, edges := call.Tables["vertices"], call.Tables["edges"]
	ids, err := idType(ctx, vertices, edges)
	if err != nil {
		return nil, err
	}
	run, err := f.bind(call.Values)
	if err != nil {
		return nil, err
	}
	return call.Session.Defer(f.name, resultColumns(ids, f.columns), func(ctx context.Context) (*sql.DataFrame, error) {
		g, err := New(ctx, vertices, edges)
		if err != nil {
			return nil, err
		}
		defer g.Close()
		return run(g, ctx)
	}), nil
}

func bindPageRank(values map[string]any) (algorithm, error) {
	for name, value := range values {
		// In Go a zero stands for the default, which is not what it says in SQL.
		if value == int32(0) || value == 0.0 {
			return nil, sqlerr.New(invalidArgument, "pagerank: %s must be above 0", name)
		}
	}
	iterations, _ := values["iterations"].(int32)
	maxIterations, _ := values["max_iterations"].(int32)
	options := PageRankOptions{Iterations: int(iterations), MaxIterations: int(maxIterations)}
	options.Tolerance, _ = values["tol"].(float64)
	options.ResetProbability, _ = values["reset_probability"].(float64)
	return func(g *Graph, ctx context.Context) (*sql.DataFrame, error) { return g.PageRank(ctx, options) }, options.check()
}

func bindShortestPaths(values map[string]any) (algorithm, error) {
	landmarks, several := values["landmarks"].([]any)
	if !several {
		landmarks = []any{values["landmarks"]}
	}
	return func(g *Graph, ctx context.Context) (*sql.DataFrame, error) { return g.ShortestPaths(ctx, landmarks...) }, nil
}
