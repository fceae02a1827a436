package command

import (
	"fmt"
	"strings"
	"time"

	"github.com/gosql/gosql/catalyst/ast"
	"github.com/gosql/gosql/catalyst/cost"
	"github.com/gosql/gosql/catalyst/plan"
	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/exec/operator"
	"github.com/gosql/gosql/internal/sqlerr"
	"github.com/gosql/gosql/physical"
	"github.com/gosql/gosql/rdd"
	"github.com/gosql/gosql/sql/internal/engine"
)

// queryOf returns the query that a statement runs, or nil.
func queryOf(statement ast.Statement) ast.Query {
	switch statement := statement.(type) {
	case *ast.QueryStatement:
		return statement.Query
	case *ast.Insert:
		return statement.Query
	case *ast.InsertDirectory:
		return statement.Query
	case *ast.CopyTo:
		return statement.Query
	case *ast.CreateTable:
		return statement.Query
	case *ast.CreateModel:
		return statement.Query
	case *ast.CreateView:
		return statement.Query
	}
	return nil
}

// explain shows the plans of a query, or of the query that a statement writes.
func (r runner) explain(explain *ast.Explain) (*engine.Query, error) {
	tree := queryOf(explain.Statement)
	if _, plain := explain.Statement.(*ast.QueryStatement); tree == nil || !plain && explain.Mode == ast.ExplainAnalyze {
		return nil, sqlerr.New(sqlerr.Unsupported, "EXPLAIN takes a statement with a query, and EXPLAIN ANALYZE a query alone")
	}
	query, err := r.Analyze(tree)
	if err != nil {
		return nil, err
	}
	optimized, chosen, err := query.Plans()
	if err != nil {
		return nil, err
	}
	var sections []string
	section := func(title, body string) {
		sections = append(sections, "== "+title+" ==\n"+strings.TrimRight(body, "\n"))
	}
	if explain.Mode == ast.ExplainExtended {
		section("Parsed Logical Plan", outline(tree))
		section("Analyzed Logical Plan", plan.Format(query.Plan))
	}
	if explain.Mode == ast.ExplainExtended || explain.Mode == ast.ExplainCost {
		section("Optimized Logical Plan", plan.Format(optimized))
	}
	switch explain.Mode {
	case ast.ExplainAnalyze:
		measured, err := r.measure(query, chosen)
		if err != nil {
			return nil, err
		}
		section("Physical Plan", measured)
	case ast.ExplainCost:
		section("Estimated Rows", estimates(optimized))
		fallthrough
	default:
		section("Physical Plan", physical.Format(chosen.Root, nil))
	}
	if explain.Mode == ast.ExplainExtended || explain.Mode == ast.ExplainFormatted {
		section("Stages", physical.FormatStages(chosen.Root))
	}
	shown := newReport("plan")
	shown.add(strings.Join(sections, "\n\n"))
	return r.result(shown), nil
}

func estimates(root plan.Node) string {
	var lines strings.Builder
	estimator := cost.NewEstimator()
	plan.Walk(root, func(n plan.Node) { fmt.Fprintf(&lines, "%12.0f  %s\n", estimator.Rows(n), n) })
	return plan.Renumber(lines.String())
}

// measure runs a plan, drops its rows, and returns it with the rows and time of each operator.
func (r runner) measure(query *engine.Query, chosen *physical.Plan) (string, error) {
	start := time.Now()
	execution := query.Execution(r.Context, chosen)
	defer execution.Close()
	note := execution.Measure()
	rows, err := execution.Rows()
	if err != nil {
		return "", err
	}
	defer rows.FreeShuffles()
	_, err = rdd.RunJob(r.Context, rows, func(_ *rdd.Task, in operator.Input) (struct{}, error) {
		return struct{}{}, in(func(*columnar.Batch) error { return nil })
	})
	if err != nil {
		return "", err
	}
	return fmt.Sprintf("%s\n\nTotal: %v", strings.TrimRight(physical.Format(chosen.Root, note), "\n"), time.Since(start).Round(time.Microsecond)), nil
}
