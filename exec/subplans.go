package exec

import (
	"cmp"
	"math"
	"slices"

	"github.com/gosql/gosql/catalyst/expr"
	"github.com/gosql/gosql/catalyst/plan"
	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/exec/eval"
	"github.com/gosql/gosql/exec/join"
	"github.com/gosql/gosql/exec/operator"
	"github.com/gosql/gosql/exec/scan"
	"github.com/gosql/gosql/internal/sqlerr"
	"github.com/gosql/gosql/physical"
	"github.com/gosql/gosql/rdd"
)

func (e *Execution) union(n *physical.Union, partitions int) (*operator.Rows, error) {
	inputs := make([]*operator.Rows, len(n.Inputs))
	for i, input := range n.Inputs {
		var err error
		if inputs[i], err = e.compile(input, n, partitions); err != nil {
			return nil, err
		}
	}
	return rdd.Union(inputs...), nil
}

// collect runs n and keeps its rows.
func (e *Execution) collect(n, parent physical.Node) (*operator.Table, error) {
	rows, err := e.compile(n, parent, e.query.Partitions)
	if err != nil {
		return nil, err
	}
	return e.query.Collect(rows)
}

func (e *Execution) with(n *physical.With, partitions int) (rows *operator.Rows, err error) {
	if e.stored[n.ID], err = e.collect(n.Def, n); err != nil {
		return nil, err
	}
	return e.compile(n.Body, n, partitions)
}

func reference(q *operator.Query, n *plan.Ref, rows *operator.Rows) *operator.Rows {
	return q.Step(rows, "Ref", func(_ *rdd.Task, _ eval.Env, emit operator.Emit) (operator.Emit, error) {
		var out columnar.Batch
		return func(b *columnar.Batch) error { return emit(operator.Pick(&out, b, n.Indexes)) }, nil
	})
}

// firstValues runs n, and returns the first column of up to count rows of each partition.
func (e *Execution) firstValues(n, parent physical.Node, count int64) ([]columnar.Value, error) {
	rows, err := e.compile(n, parent, e.query.Partitions)
	if err != nil {
		return nil, err
	}
	defer rows.FreeShuffles()
	parts, err := rdd.RunJob(e.query.Context, rows, func(_ *rdd.Task, in operator.Input) (values []columnar.Value, err error) {
		err = between(in, 0, count, func(b *columnar.Batch) error {
			for row := range b.Rows {
				values = append(values, b.Columns[0].Value(row))
			}
			return nil
		})
		return values, err
	})
	return slices.Concat(parts...), err
}

func (e *Execution) subquery(n *physical.Subquery, partitions int) (*operator.Rows, error) {
	values, err := e.firstValues(n.Def, n, 2) // two rows of each partition tell one from many
	if err != nil {
		return nil, err
	}
	if len(values) > 1 {
		return nil, join.TooManyRows()
	}
	value := columnar.NullValue(n.Value.T)
	if len(values) == 1 {
		value = values[0]
	}
	value.Type = n.Value.T
	e.query.Constants[n.Value.ID] = expr.Constant(value)
	return e.compile(n.Body, n, partitions)
}

// scan runs the scout of n first, if it has one.
func (e *Execution) scan(n *physical.Scan, partitions int) (*operator.Rows, error) {
	relation := e.plan.Relations[n.Relation]
	if n.Scout == nil {
		return scan.Compute(e.query, n, relation, nil, partitions)
	}
	found, err := e.firstValues(n.Scout, n, math.MaxInt64)
	if err != nil || len(found) == 0 {
		return e.query.Empty("Scan " + n.Name), err
	}
	numbers := make([]int64, len(found))
	for i, number := range found {
		numbers[i] = number.Int
	}
	slices.Sort(numbers)
	return scan.Compute(e.query, n, relation, numbers, partitions)
}

// Spark's default limits on a recursive query.
const (
	defaultRecursionLevels = 100
	defaultRecursionRows   = 1_000_000
)

// recursive runs one round after another. It stops early if a limit above it is met.
func (e *Execution) recursive(n *physical.Recursive) (*operator.Rows, error) {
	q := e.query
	maxLevels := cmp.Or(n.MaxLevels, q.RecursionLevels, defaultRecursionLevels)
	maxRows := cmp.Or(q.RecursionRows, defaultRecursionRows)
	all := &operator.Table{}
	for level, next := int64(0), n.Anchor; ; level, next = level+1, n.Step {
		round, err := e.collect(next, n)
		if err != nil {
			return nil, err
		}
		all.Append(round)
		e.stored[n.ID] = round
		switch total := int64(all.Rows); {
		case round.Rows == 0, n.Limit > 0 && total >= n.Limit:
			return q.Replay(all, n.Name), nil
		case level >= maxLevels && maxLevels >= 0:
			return nil, sqlerr.New("RECURSION_LEVEL_LIMIT_EXCEEDED", "%s still has rows after %d levels of recursion", n.Name, maxLevels).
				WithHint("Raise spark.sql.cteRecursionLevelLimit if the query is meant to go deeper.")
		case total > maxRows && maxRows >= 0 && n.Limit == 0:
			return nil, sqlerr.New("RECURSION_ROW_LIMIT_EXCEEDED", "%s has more than %d rows", n.Name, maxRows).
				WithHint("Raise spark.sql.cteRecursionRowLimit if the query is meant to yield more.")
		}
	}
}
