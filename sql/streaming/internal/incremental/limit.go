package incremental

import (
	"github.com/gosql/gosql/catalyst/expr"
	"github.com/gosql/gosql/catalyst/plan"
	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/sql/streaming/internal/connector"
	"github.com/gosql/gosql/sql/streaming/internal/state"
)

// A limit is the step that passes the first rows of the whole stream. Its table has how many it has passed.
type limit struct {
	count int64
	table int
	below plan.Node
	out   *plan.Scan
}

func (c *cutter) limit(n *plan.Limit, input flow) flow {
	switch {
	case n.Offset > 0 || n.Count == plan.NoLimit:
		refuse("OFFSET")
	case c.mode == connector.Update:
		panic(modeError(c.mode, "LIMIT"))
	}
	s := &limit{count: n.Count, out: standIn("limit", n.Output()), below: c.below(input.node, expr.PassThrough(n.Output()))}
	s.table = c.table("limit", nil, []expr.Expr{expr.NewColumn("rows", types.BigInt)})
	c.steps = append(c.steps, s)
	return flow{node: s.out, nature: appended, watermark: input.watermark}
}

func (s *limit) run(r *Run) error {
	table, out := r.Tables[s.table], r.output(s.out)
	var passed int64
	if at := table.Newest(0); at != state.None {
		passed = columnar.Values[int64](table.Column(0))[at]
		table.Remove(at)
	}
	err := r.each(&plan.Limit{Input: s.below, Count: max(s.count-passed, 0)}, func(b *columnar.Batch) error {
		passed += int64(b.Rows)
		return out.add(b.Rows, b.Columns)
	})
	if err != nil {
		return err
	}
	table.Add(0, state.Never)
	return table.AddValues([]*columnar.Vector{columnar.IntValue(types.BigInt, passed).Vector()}, identity(1))
}
