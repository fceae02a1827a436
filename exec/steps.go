package exec

import (
	"math"

	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/exec/eval"
	"github.com/gosql/gosql/exec/operator"
	"github.com/gosql/gosql/internal/xorshift"
	"github.com/gosql/gosql/physical"
	"github.com/gosql/gosql/rdd"
)

func filter(q *operator.Query, n *physical.Filter, input *operator.Rows) *operator.Rows {
	columns := n.Input.Output()
	positions := operator.Positions(n.Columns, columns)
	return q.Step(input, "Filter", func(_ *rdd.Task, env eval.Env, emit operator.Emit) (operator.Emit, error) {
		predicate, err := env.CompilePredicate(n.Cond, columns)
		var kept, out columnar.Batch
		return func(b *columnar.Batch) error {
			rows, err := predicate.Select(b)
			if err != nil || len(rows) == 0 {
				return err
			}
			b = operator.Pick(&kept, b, positions)
			if len(rows) == b.Rows {
				return emit(b)
			}
			out.Take(b, rows)
			return emit(&out)
		}, err
	})
}

func expand(q *operator.Query, n *physical.Expand, input *operator.Rows) *operator.Rows {
	return q.Step(input, "Expand", func(_ *rdd.Task, env eval.Env, emit operator.Emit) (operator.Emit, error) {
		projections := make([]operator.Emit, len(n.Projections))
		for i, list := range n.Projections {
			var err error
			if projections[i], err = operator.Projection(env, list, n.Input.Output(), emit); err != nil {
				return nil, err
			}
		}
		return operator.Tee(projections), nil
	})
}

func sample(q *operator.Query, n *physical.Sample, input *operator.Rows) *operator.Rows {
	return q.Step(input, "Sample", func(_ *rdd.Task, env eval.Env, emit operator.Emit) (operator.Emit, error) {
		random := xorshift.New(n.Seed + int64(env.Partition))
		var rows []int32
		var out columnar.Batch
		return func(b *columnar.Batch) error {
			rows = rows[:0]
			for row := range int32(b.Rows) {
				for range copies(n, random) {
					rows = append(rows, row)
				}
			}
			out.Take(b, rows)
			return out.Split(q.BatchSize, emit)
		}, nil
	})
}

// copies draws how often one row is in a sample.
func copies(n *physical.Sample, random *xorshift.Source) int {
	if !n.WithReplacement {
		if random.Float64() < n.Fraction {
			return 1
		}
		return 0
	}
	// A Poisson count is the number of exponential waits that fit in its mean.
	count := 0
	for left := n.Fraction + math.Log(random.Float64()); left > 0; left += math.Log(random.Float64()) {
		count++
	}
	return count
}
