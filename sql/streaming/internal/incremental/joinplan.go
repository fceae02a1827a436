package incremental

import (
	"slices"

	"github.com/gosql/gosql/catalyst/expr"
	"github.com/gosql/gosql/catalyst/plan"
	"github.com/gosql/gosql/internal/datetime"
	"github.com/gosql/gosql/internal/sqlerr"
	"github.com/gosql/gosql/sql/streaming/internal/connector"
)

// A join is the step that joins two streams. Each side's rows wait in a table for as long as the other's may match them.
type join struct {
	kind        plan.JoinKind
	left, right side
	// residual is what is left of the condition once the keys are equal. It is nil if nothing is.
	residual  expr.Expr
	watermark lag
	out       *plan.Scan
}

// A side is one input of a join.
type side struct {
	flow
	columns []*expr.Column
	keys    []expr.Expr
	// own are the conditions on this side alone, and present those that a key is not NULL where that matches nothing.
	own, present []expr.Expr
	// preserved tells that a row without a match is yielded.
	preserved bool
	// bound is nil if rows wait for ever. Otherwise one waits until the watermark is at bound plus wait.
	bound expr.Expr
	wait  int64

	table int
	// below has the columns, the keys, and then those that are numbered here.
	below plan.Node
}

// The last columns of a side.
const (
	eligibleColumn = iota
	matchableColumn
	momentColumn
	boundColumn
	sideColumns
)

func (c *cutter) join(n *plan.Join, left, right flow) flow {
	joined := *n
	joined.Left, joined.Right = left.node, right.node
	result := flow{node: &joined, nature: max(left.nature, right.nature), watermark: left.watermark.with(right.watermark)}
	switch {
	case !result.streams():
	case left.nature == static && n.Kind != plan.Inner, right.nature == static && (n.Kind == plan.FullOuter || n.Kind == plan.RightOuter):
		panic(sqlerr.New(unsupported, "a join cannot keep or test the rows of a table by whether a stream matches them, which is never known").
			WithHint("Use an inner join, or put the stream on the side that is kept."))
	case left.nature == static || right.nature == static:
	case c.mode != connector.Append:
		panic(modeError(c.mode, "a join of two streams"))
	default:
		return c.joinStreams(n, left, right)
	}
	return result
}

func (c *cutter) joinStreams(n *plan.Join, left, right flow) flow {
	s := &join{kind: n.Kind, watermark: left.watermark.with(right.watermark), out: standIn("join", n.Output())}
	s.left = side{flow: left, columns: left.node.Output(), preserved: n.Kind != plan.Inner && n.Kind != plan.Semi}
	s.right = side{flow: right, columns: right.node.Output(), preserved: n.Kind == plan.FullOuter}
	if !slices.Contains([]plan.JoinKind{plan.Inner, plan.LeftOuter, plan.FullOuter, plan.Semi, plan.Anti}, n.Kind) || n.Test != nil || len(plan.Subqueries(n)) > 0 {
		refuse("a subquery in the condition of a join of two streams")
	}
	s.sortConditions(n.Cond)
	if len(s.left.keys) == 0 {
		panic(sqlerr.New(unsupported, "a join of two streams needs an equality between them"))
	}
	c.bind(s, &s.left, &s.right)
	c.bind(s, &s.right, &s.left)
	if n.Kind != plan.Inner && s.left.bound == nil || s.right.preserved && s.right.bound == nil {
		panic(sqlerr.New(unsupported, "an outer, semi or anti join of two streams must know when a row can match no more").
			WithHint("Give the streams watermarks, and join on their event times or bound one by the other, as in r.t BETWEEN l.t AND l.t + INTERVAL 1 HOUR."))
	}
	c.planSide(&s.left, "left of "+n.Kind.String()+" join", s.residual)
	c.planSide(&s.right, "right of "+n.Kind.String()+" join", s.residual)
	c.steps = append(c.steps, s)
	c.Evicts = c.Evicts || s.left.bound != nil || s.right.bound != nil
	// Rows that have waited come out behind the watermark.
	held := lag{s.watermark.defined, s.watermark.behind + max(s.left.wait, s.right.wait, 0)}
	return flow{node: s.out, nature: appended, watermark: held}
}

// sortConditions divides a condition into keys, the tests of one side, and the residual.
func (s *join) sortConditions(cond expr.Expr) {
	left, right := expr.SetOf(s.left.columns), expr.SetOf(s.right.columns)
	var residual []expr.Expr
	for _, term := range expr.Conjuncts(cond) {
		call, _ := term.(*expr.Call)
		equates := call != nil && (call.Name == expr.OpEqual || call.Name == expr.OpNullSafeEqual)
		switch {
		case left.Covers(term):
			s.left.own = append(s.left.own, term)
		case right.Covers(term):
			s.right.own = append(s.right.own, term)
		case equates && left.Covers(call.Args[0]) && right.Covers(call.Args[1]):
			s.left.addKey(call.Args[0], call.Name)
			s.right.addKey(call.Args[1], call.Name)
		case equates && left.Covers(call.Args[1]) && right.Covers(call.Args[0]):
			s.left.addKey(call.Args[1], call.Name)
			s.right.addKey(call.Args[0], call.Name)
		default:
			residual = append(residual, term)
		}
	}
	if residual != nil {
		s.residual = expr.And(residual...)
	}
}

func (s *side) addKey(key expr.Expr, op string) {
	s.keys = append(s.keys, key)
	if op == expr.OpEqual {
		s.present = append(s.present, expr.IsNotNull(key))
	}
}

// bind finds how long the rows of one side must wait, by Spark's rules: until the watermark passes a key that
// is an event time, or else the latest event time of the other side that the condition lets them match.
func (c *cutter) bind(s *join, this, other *side) {
	for _, keys := range [][]expr.Expr{s.left.keys, s.right.keys} {
		if at := slices.IndexFunc(keys, c.isEventTime); at >= 0 {
			this.bound = this.keys[at]
			return
		}
	}
	const milli = 1000
	for _, term := range expr.Conjuncts(s.residual) {
		early, late, gap, strict := asOrder(term)
		if early == nil || !c.isEventTime(early) || expr.IndexOf(other.columns, early.ID) < 0 || expr.IndexOf(this.columns, late.ID) < 0 {
			continue
		}
		wait := datetime.FloorMod(gap, milli) - gap
		if !strict {
			wait += milli
		}
		if this.bound == nil || this.bound.(*expr.Column).ID == late.ID && wait > this.wait {
			this.bound, this.wait = late, wait
		}
	}
}

// asOrder matches early + gap < late, or <= unless strict, for two columns. It returns nil for anything else.
func asOrder(cond expr.Expr) (early, late *expr.Column, gap int64, strict bool) {
	call, ok := cond.(*expr.Call)
	if !ok {
		return nil, nil, 0, false
	}
	var lesser, greater expr.Expr
	switch call.Name {
	case expr.OpLess, expr.OpLessOrEqual:
		lesser, greater = call.Args[0], call.Args[1]
	case expr.OpGreater, expr.OpGreaterOrEqual:
		lesser, greater = call.Args[1], call.Args[0]
	default:
		return nil, nil, 0, false
	}
	early, plus := asShiftedColumn(lesser)
	late, minus := asShiftedColumn(greater)
	if late == nil {
		return nil, nil, 0, false
	}
	return early, late, plus - minus, call.Name == expr.OpLess || call.Name == expr.OpGreater
}

// asShiftedColumn matches a column plus any constant intervals, or returns nil.
func asShiftedColumn(e expr.Expr) (column *expr.Column, by int64) {
	const farthest = 10_000 * 366 * datetime.MicrosPerDay // keeps sums of these from overflowing
	for {
		moved, step, ok := asShift(e)
		if !ok || max(step, by) > farthest || min(step, by) < -farthest {
			column, _ = e.(*expr.Column)
			return column, by
		}
		e, by = moved, by+step
	}
}

func (c *cutter) planSide(s *side, kind string, residual expr.Expr) {
	eligible, matchable := expr.And(s.own...), expr.And(s.present...)
	if !s.preserved {
		eligible = expr.And(eligible, matchable)
	}
	last := [sideColumns]expr.Expr{
		eligibleColumn:  expr.Coalesce(eligible, expr.False),
		matchableColumn: matchable,
		momentColumn:    moment(c.eventTime(expr.List(s.columns))),
		boundColumn:     moment(s.bound),
	}
	s.below = c.below(s.node, slices.Concat(expr.PassThrough(s.columns), computing(s.keys...), computing(last[:]...)))
	if residual != nil {
		kind += " on " + c.lineage.spell(residual)
	}
	s.table = c.table(kind, s.keys, expr.List(s.columns))
}
