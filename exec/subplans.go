package exec

import (
	"cmp"
	"slices"

	"github.com/gosql/gosql/catalyst/expr"
	"github.com/gosql/gosql/catalyst/plan"
	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/exec/eval"
	"github.com/gosql/gosql/exec/join"
	"github.com/gosql/gosql/exec/operator"
	"github.com/gosql/gosql/exec/sorting"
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

// valuesOf runs rows, and returns the first column of rows [from, to) of each partition.
func (e *Execution) valuesOf(rows *operator.Rows, from, to int64) ([]columnar.Value, error) {
	defer rows.FreeShuffles()
	parts, err := rdd.RunJob(e.query.Context, rows, func(_ *rdd.Task, in operator.Input) (values []columnar.Value, err error) {
		err = between(in, from, to, func(b *columnar.Batch) error {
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
	rows, err := e.compile(n.Def, n, e.query.Partitions)
	if err != nil {
		return nil, err
	}
	values, err := e.valuesOf(rows, 0, 2) // two rows of each partition tell one from many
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

// top runs the scout of n, if it has one, for the worst first key that can be among its rows.
func (e *Execution) top(n *physical.TopN) (*operator.Rows, error) {
	input := func() (*operator.Rows, error) { return e.compile(n.Input, n, e.query.Partitions) }
	if n.Scout == nil {
		return sorting.Top(e.query, n, nil, input)
	}
	keys, err := e.compile(n.Scout, n, 1)
	if err != nil {
		return nil, err
	}
	last, err := e.valuesOf(keys, n.Count-1, n.Count)
	if err != nil {
		return nil, err
	}
	return sorting.Top(e.query, n, last, input)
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
