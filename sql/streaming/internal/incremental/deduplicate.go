package incremental

import (
	"slices"

	"github.com/gosql/gosql/catalyst/expr"
	"github.com/gosql/gosql/catalyst/plan"
	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/internal/sqlerr"
	"github.com/gosql/gosql/sql/streaming/internal/state"
)

// A deduplicate is the step that keeps the first row with each key.
type deduplicate struct {
	table     int
	watermark lag
	// expires tells that a key is forgotten, at its first row's event time plus keep.
	expires bool
	keep    int64
	// below has the columns of out, the keys, and the moment.
	below plan.Node
	out   *plan.Scan
}

func (c *cutter) deduplicate(input flow, keys []expr.Expr, withinWatermark bool) flow {
	c.requireAppended(input, "dropping duplicates")
	columns := input.node.Output()
	s := &deduplicate{watermark: input.watermark, out: standIn("distinct", columns)}
	kind := "distinct"
	time := c.eventTime(keys)
	s.expires = time != nil
	if !s.expires {
		time = c.eventTime(expr.List(columns))
	}
	switch {
	case withinWatermark && time == nil:
		panic(sqlerr.New("UNSUPPORTED_STREAMING_OPERATOR_WITHOUT_WATERMARK", "dropping duplicates within a watermark needs a stream that has one"))
	case withinWatermark:
		s.keep, s.expires = c.delayOf(time)
		kind += " within a watermark"
	case s.expires:
		kind += " with a watermark"
	}
	s.table = c.table(kind, keys, nil)
	s.below = c.below(input.node, slices.Concat(expr.PassThrough(columns), computing(keys...), computing(moment(time))))
	c.steps = append(c.steps, s)
	c.Evicts = c.Evicts || input.watermark.defined
	return flow{node: s.out, nature: appended, watermark: input.watermark}
}

func (s *deduplicate) run(r *Run) error {
	seen, out, width := r.Tables[s.table], r.output(s.out), len(s.out.Columns)
	err := r.each(s.below, func(b *columnar.Batch) error {
		moments := b.Columns[len(b.Columns)-1]
		var firsts []int32
		for i, key := range seen.Intern(b.Columns[width:len(b.Columns)-1], b.Rows) {
			if r.isLate(moments, i, s.watermark) {
				r.LateRows++
			} else if seen.Newest(key) == state.None {
				seen.Add(key, s.expiry(moments, i))
				firsts = append(firsts, int32(i))
			}
		}
		if err := seen.AddValues(nil, firsts); err != nil {
			return err
		}
		return out.add(len(firsts), take(b.Columns[:width], firsts))
	})
	if err != nil {
		return err
	}
	return seen.Expire(r.Watermark-s.watermark.behind, nil)
}

func (s *deduplicate) expiry(moments *columnar.Vector, i int) int64 {
	if !s.expires {
		return state.Never
	}
	return expiryAt(moments, i, s.keep)
}

// asFirstRows matches how SQL drops duplicates: row_number() = 1 in a stream, over an order that says nothing
// within a partition. rest is the filter's other conditions.
func asFirstRows(n *plan.Filter) (keys, rest []expr.Expr, ok bool) {
	window, ok := n.Input.(*plan.Window)
	if !ok || len(window.Items) != 1 {
		return nil, nil, false
	}
	number := window.Items[0].Expr.(*expr.Window)
	conds := expr.Conjuncts(n.Cond)
	orders := slices.ContainsFunc(number.Order, func(key expr.SortKey) bool {
		_, constant := key.Expr.(*expr.Literal)
		return !constant && !slices.ContainsFunc(number.Partition, func(e expr.Expr) bool { return expr.Equal(e, key.Expr) })
	})
	at := slices.IndexFunc(conds, func(cond expr.Expr) bool {
		operand, op, value, ok := expr.AsComparison(cond)
		return ok && op == expr.OpEqual && value.Int == 1 && expr.Equal(operand, window.Items[0].Column)
	})
	if number.Func.Name != "row_number" || orders || at < 0 || !plan.HasStream(window) {
		return nil, nil, false
	}
	return number.Partition, slices.Delete(conds, at, at+1), true
}

func (c *cutter) firstRows(n *plan.Filter, keys, rest []expr.Expr) flow {
	window := n.Input.(*plan.Window)
	input := c.cut(window.Input)
	if !input.streams() {
		return input.over(window).over(n)
	}
	number := window.Items[0].Column
	items := append(expr.PassThrough(input.node.Output()), expr.Named{Column: number, Expr: expr.Int(number.T, 1)})
	return c.deduplicate(input, keys, false).over(&plan.Project{Items: items}).over(&plan.Filter{Cond: expr.And(rest...)})
}
