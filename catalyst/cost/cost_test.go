package cost

import (
	"math"
	"testing"

	"github.com/gosql/gosql/catalyst/expr"
	"github.com/gosql/gosql/catalyst/plan"
	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/types"
)

type statistics columnar.Statistics

func (s *statistics) Schema() types.Schema { return nil }

func (s *statistics) Statistics([]int) columnar.Statistics { return columnar.Statistics(*s) }

// scan returns a table whose columns have each value from 1 to their maximum.
func scan(rows float64, maxima ...int64) (*plan.Scan, []*expr.Column) {
	known := &statistics{Rows: rows}
	n := &plan.Scan{Relation: known}
	for i, maximum := range maxima {
		n.Columns = append(n.Columns, expr.NewColumn("c", types.Int))
		n.Indexes = append(n.Indexes, i)
		known.Columns = append(known.Columns, columnar.ColumnStatistics{Min: columnar.IntValue(types.Int, 1), Max: columnar.IntValue(types.Int, maximum)})
	}
	return n, n.Columns
}

func TestRows(t *testing.T) {
	fact, f := scan(1e6, 1000, 200, 100)
	dimension, d := scan(1000, 1000, 10)
	pairs, p := scan(4000, 1000, 200)
	compare := func(c *expr.Column, op string, x int64) expr.Expr { return expr.Compare(op, c, expr.Int(types.Int, x)) }
	equal := func(a, b *expr.Column) expr.Expr { return expr.Compare(expr.OpEqual, a, b) }
	tenth := &plan.Filter{Input: dimension, Cond: compare(d[1], expr.OpEqual, 3)}
	shared := expr.NewID()
	for name, test := range map[string]struct {
		node plan.Node
		want float64
	}{
		"equality":           {tenth, 100},
		"both ends of range": {&plan.Filter{Input: fact, Cond: expr.And(compare(f[2], expr.OpGreater, 40), compare(f[2], expr.OpLessOrEqual, 50))}, 1e5},
		"foreign key":        {&plan.Join{Left: fact, Right: dimension, Cond: equal(f[0], d[0])}, 1e6},
		"filtered key":       {&plan.Join{Left: fact, Right: tenth, Cond: equal(f[0], d[0])}, 1e5},
		"composite key":      {&plan.Join{Left: fact, Right: pairs, Cond: expr.And(equal(f[0], p[0]), equal(f[1], p[1]))}, 1e6},
		"semi":               {&plan.Join{Kind: plan.Semi, Left: fact, Right: tenth, Cond: equal(f[0], d[0])}, 1e5},
		"anti":               {&plan.Join{Kind: plan.Anti, Left: fact, Right: tenth, Cond: equal(f[0], d[0])}, 9e5},
		"outer":              {&plan.Join{Kind: plan.LeftOuter, Left: fact, Right: tenth, Cond: equal(f[0], d[0])}, 1e6},
		"groups":             {&plan.Aggregate{Input: fact, Keys: expr.PassThrough(f[1:])}, 2e4},
		"keys of one table":  {&plan.Aggregate{Input: &plan.Join{Left: fact, Right: dimension, Cond: equal(f[0], d[0])}, Keys: expr.PassThrough(d)}, 1000},
		"total":              {&plan.Aggregate{Input: fact}, 1},
		"limit":              {&plan.Limit{Input: dimension, Count: 50, Offset: 990}, 10},
		"shared table":       {&plan.With{ID: shared, Def: tenth, Body: &plan.Ref{ID: shared}}, 100},
	} {
		if got := NewEstimator().Rows(test.node); math.Abs(got-test.want) > 0.01*test.want {
			t.Errorf("%s: got %g rows, want %g", name, got, test.want)
		}
	}
}
