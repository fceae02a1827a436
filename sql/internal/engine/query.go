package engine

import (
	"context"
	"slices"

	"github.com/gosql/gosql/catalyst"
	"github.com/gosql/gosql/catalyst/analyzer"
	"github.com/gosql/gosql/catalyst/coerce"
	"github.com/gosql/gosql/catalyst/cost"
	"github.com/gosql/gosql/catalyst/expr"
	"github.com/gosql/gosql/catalyst/optimizer"
	"github.com/gosql/gosql/catalyst/plan"
	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/exec"
	"github.com/gosql/gosql/exec/function"
	"github.com/gosql/gosql/exec/operator"
	"github.com/gosql/gosql/internal/sqlerr"
	"github.com/gosql/gosql/physical"
	"github.com/gosql/gosql/rdd"
	"github.com/gosql/gosql/sql/internal/config"
)

// A Query is an analyzed plan with all that it needs to run. It is immutable, and may run many times.
type Query struct {
	*analyzer.Result
	Settings *config.Settings

	engine   *Engine
	registry *function.Registry
	binding  *catalyst.Session
}

// Query returns the query of an analyzed plan.
func (s *Statement) Query(result *analyzer.Result) *Query {
	return &Query{Result: result, Settings: s.Settings, engine: s.Session.Engine, registry: s.Registry, binding: s.Analyzer.Session}
}

// Rows returns a query of constant rows.
func (s *Statement) Rows(schema types.Schema, rows [][]columnar.Value) *Query {
	values := &plan.Values{Rows: make([][]expr.Expr, len(rows))}
	for _, field := range schema {
		values.Columns = append(values.Columns, expr.NewColumn(field.Name, field.Type))
	}
	for i, row := range rows {
		for _, value := range row {
			values.Rows[i] = append(values.Rows[i], expr.Constant(value))
		}
	}
	return s.Query(&analyzer.Result{Plan: values})
}

// Schema returns the names and types of the columns.
func (q *Query) Schema() types.Schema {
	schema := plan.Schema(q.Plan)
	for i, field := range schema {
		schema[i].Type = coerce.Storable(field.Type)
	}
	return schema
}

// Plans returns the optimized plan, and the physical plan that is chosen for it.
func (q *Query) Plans() (optimized plan.Node, chosen *physical.Plan, err error) {
	return q.plans(nil)
}

// plans tells trace, unless it is nil, of each rule that changes the plan.
func (q *Query) plans(trace func(rule string)) (optimized plan.Node, chosen *physical.Plan, err error) {
	defer sqlerr.Recover(&err)
	optimized, err = optimizer.Optimize(q.Plan, optimizer.Env{
		Evaluator:    q.registry.Evaluator(),
		Functions:    q.registry,
		Session:      q.binding,
		RequiredOnly: !q.Settings.OptionalRules,
		Validate:     q.Settings.ValidatePlans,
		Trace:        trace,
	})
	if err != nil {
		return nil, nil, err
	}
	chosen, err = physical.Choose(optimized)
	return optimized, chosen, err
}

// Execution prepares one run of a physical plan of q. The caller closes it.
func (q *Query) Execution(ctx context.Context, chosen *physical.Plan) *exec.Execution {
	return exec.New(ctx, q.config(), chosen)
}

func (q *Query) config() operator.Config {
	return operator.Config{
		Cluster:         q.engine.Cluster,
		Functions:       q.registry,
		Memory:          q.engine.Memory,
		BatchSize:       q.Settings.BatchSize,
		Partitions:      q.Settings.Partitions,
		ScratchDir:      q.Settings.ScratchDir,
		ForceSpill:      q.Settings.ForceSpill,
		InjectFaults:    q.Settings.InjectFaults,
		Volatile:        q.engine.Cluster.Distributed() && q.drawsRandomly(),
		BroadcastBytes:  q.Settings.BroadcastBytes,
		RecursionLevels: q.Settings.RecursionLimit(),
		RecursionRows:   q.Settings.RecursionRows,
	}
}

// A Consumer runs jobs on the rows of a query, under the given context. The rows are good until it returns.
type Consumer func(ctx context.Context, rows *operator.Rows) error

// Run gives use the rows of q, in a few partitions a core.
func (q *Query) Run(ctx context.Context, use Consumer) error {
	return q.run(ctx, (*exec.Execution).Rows, use)
}

// run does not recover a panic of use, which may be the caller's own.
func (q *Query) run(ctx context.Context, compile func(*exec.Execution) (*operator.Rows, error), use Consumer) (err error) {
	ctx, observed := q.engine.observe(ctx)
	defer func() { observed.end(err) }()
	ctx, finish := WithTimeout(ctx, q.Settings.StatementTimeout)
	defer finish(&err)
	_, chosen, err := q.plans(observed.tracer())
	if err != nil {
		return err
	}
	execution := q.Execution(ctx, chosen)
	defer execution.Close()
	observed.planned(chosen, execution)
	rows, err := func() (rows *operator.Rows, err error) {
		defer sqlerr.Recover(&err)
		return compile(execution)
	}()
	if err != nil {
		return err
	}
	defer rows.FreeShuffles()
	return use(ctx, rows)
}

// Stream runs q. Each task encodes its batches with a function of its own from newEncoder, and
// consume is given the results in row order, on the caller's goroutine.
func Stream[R any](ctx context.Context, q *Query, newEncoder func() func(*columnar.Batch) (R, error), consume func(R) error) error {
	if rows, ok := literalRows(q.Plan, q.Settings.BatchSize); ok && ctx.Err() == nil {
		if len(rows) == 0 {
			return nil
		}
		_, observed := q.engine.observe(ctx)
		encoded, err := encodeLiterals(q, rows, newEncoder)
		observed.literals(len(rows))
		observed.end(err)
		if err != nil {
			return err
		}
		return consume(encoded)
	}
	compile := (*exec.Execution).StreamingRows
	if q.drawsRandomly() {
		compile = (*exec.Execution).Rows
	}
	return q.run(ctx, compile, func(ctx context.Context, rows *operator.Rows) error {
		return rdd.Stream(ctx, rows, func(_ *rdd.Task, in operator.Input, send func(R) error) error {
			encode := newEncoder()
			return in(func(batch *columnar.Batch) error {
				encoded, err := encode(batch)
				if err != nil {
					return err
				}
				return send(encoded)
			})
		}, consume)
	})
}

// drawsRandomly reports whether the rows may depend on the partitions, which seed random numbers.
// Such a query has the same partitions however its rows are consumed.
func (q *Query) drawsRandomly() (draws bool) {
	plan.Walk(q.Plan, func(n plan.Node) {
		_, samples := n.(*plan.Sample)
		draws = draws || samples || slices.ContainsFunc(plan.Expressions(n), func(e expr.Expr) bool { return !expr.Deterministic(e) })
	})
	return draws
}

// Batches runs q, and gives consume a flat copy of each batch in order.
func (q *Query) Batches(ctx context.Context, consume func(*columnar.Batch) error) error {
	clone := func(batch *columnar.Batch) (*columnar.Batch, error) { return batch.Clone(), nil }
	return Stream(ctx, q, func() func(*columnar.Batch) (*columnar.Batch, error) { return clone }, consume)
}

func (q *Query) estimateRows() float64 {
	const unknown = 1 << 20
	optimized, _, err := q.Plans()
	if err != nil {
		return unknown // running q reports the error
	}
	return cost.NewEstimator().Rows(optimized)
}
