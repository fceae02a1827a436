package incremental

import (
	"slices"

	"github.com/gosql/gosql/catalyst/expr"
	"github.com/gosql/gosql/catalyst/plan"
	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/exec/function"
	"github.com/gosql/gosql/internal/simd"
	"github.com/gosql/gosql/internal/sqlerr"
	"github.com/gosql/gosql/sql/streaming/internal/connector"
	"github.com/gosql/gosql/sql/streaming/internal/state"
)

// An aggregate is the step of a GROUP BY. The engine groups the batch by itself, and the partial state of each
// group is merged here with what the table has for it.
type aggregate struct {
	mode  connector.Mode
	calls []*expr.Aggregate
	// keys is the number of keys, and session the position among them of a session, or none.
	keys, session int
	table         int
	watermark     lag
	// evicts tells that rows can be late, and that groups expire.
	evicts bool
	// below has the keys, the state of each call, the number of rows if evicts is set, and the moment.
	below plan.Node
	out   *plan.Scan
}

func (c *cutter) aggregate(n *plan.Aggregate, input flow) flow {
	c.requireAppended(input, "an aggregate")
	keys := expr.Definitions(n.Keys)
	s := &aggregate{mode: c.mode, keys: len(keys), watermark: input.watermark, out: standIn("aggregate", n.Output())}
	s.session = slices.IndexFunc(keys, func(key expr.Expr) bool {
		column, ok := key.(*expr.Column)
		return ok && c.sessions.Has(column)
	})
	for _, key := range n.Keys {
		c.inherit(key.Column, key.Expr)
		delete(c.sessions, key.Column.ID)
	}
	time := c.groupTime(n, s.session)
	switch {
	case c.mode == connector.Append && time == nil && len(n.Aggregates) == 0 && s.session == none:
		// Distinct rows never change, so they need not wait for a watermark.
		return c.deduplicate(input.over(&plan.Project{Items: n.Keys}), expr.List(n.Output()), false)
	case c.mode == connector.Append && time == nil:
		panic(modeError(c.mode, "an aggregate that is not grouped by an event time with a watermark, since its groups never finish").
			WithHint("Add a WATERMARK clause and group by window(time, duration), or set outputMode to complete or update."))
	case c.mode == connector.Update && s.session != none:
		panic(modeError(c.mode, "session windows"))
	}
	// As in Spark, sessions drop late rows even in the complete mode.
	s.evicts = time != nil && (c.mode != connector.Complete || s.session != none)
	c.planPartial(s, n, input, time)
	c.steps = append(c.steps, s)
	c.Evicts = c.Evicts || input.watermark.defined && c.mode != connector.Complete
	natures := [...]nature{connector.Append: appended, connector.Update: updated, connector.Complete: whole}
	return flow{node: s.out, nature: natures[c.mode], watermark: input.watermark}
}

// groupTime returns the key by which groups finish, or nil.
func (c *cutter) groupTime(n *plan.Aggregate, session int) expr.Expr {
	keys := expr.List(expr.Defined(n.Keys))
	switch {
	case session != none:
		keys = keys[session : session+1]
	case c.mode == connector.Complete:
		return nil
	}
	return c.eventTime(keys)
}

// planPartial makes the query that aggregates one batch, and the table of state.
func (c *cutter) planPartial(s *aggregate, n *plan.Aggregate, input flow, time expr.Expr) {
	var states []expr.Expr
	for _, item := range n.Aggregates {
		call := item.Expr.(*expr.Aggregate)
		if call.Distinct {
			panic(refusal("an aggregate of DISTINCT values").At(call.Pos).WithHint("Use approx_count_distinct, or collect_set."))
		}
		partial, err := c.statement.Registry.StateOf(call)
		if err != nil {
			panic(sqlerr.Locate(err, call.Pos))
		}
		s.calls, states = append(s.calls, call), append(states, partial)
	}
	aggregates := computing(states...)
	if s.evicts {
		aggregates = append(aggregates, computing(&expr.Aggregate{Name: "count", T: types.BigInt})...)
	}
	grouped := c.group(input.node, n.Keys, aggregates)
	if at := slices.IndexFunc(n.Keys, func(key expr.Named) bool { return expr.Expr(key.Column) == time }); at >= 0 {
		time = grouped.Output()[at]
	}
	s.below = c.below(grouped, append(expr.PassThrough(grouped.Output()), computing(moment(time))...))
	kind := "aggregate"
	keys := expr.Definitions(n.Keys)
	if s.session != none {
		kind, states, keys = "sessions", append(states, keys[s.session]), slices.Delete(slices.Clone(keys), s.session, s.session+1)
	}
	if s.evicts {
		kind += " with a watermark"
	}
	s.table = c.table(kind, keys, states)
}

// group returns an aggregate of input. It groups a time window by its start, which hashes much faster than a
// struct, and makes the window again for each group.
func (c *cutter) group(input plan.Node, keys, aggregates []expr.Named) plan.Node {
	grouped := &plan.Aggregate{Input: input, Keys: slices.Clone(keys), Aggregates: aggregates}
	items := expr.PassThrough(grouped.Output())
	for i, key := range keys {
		window, ok := key.Expr.(*expr.Column)
		if !ok || c.windows[window.ID] == 0 {
			continue
		}
		grouped.Keys[i] = expr.Name("start", &expr.Field{Arg: window, Index: 0})
		start := grouped.Keys[i].Column
		duration := expr.Int(types.DayTimeInterval, c.windows[window.ID])
		end := &expr.Call{Name: "shift", Args: []expr.Expr{start, duration}, T: start.T, Strict: true}
		items[i] = expr.Name("window", &expr.Call{Name: "time_span", Args: []expr.Expr{start, end}, T: window.T, Strict: true})
	}
	return &plan.Project{Input: grouped, Items: items}
}

// An aggregation is one run of an aggregate.
type aggregation struct {
	*aggregate
	*Run
	state        *state.Table
	accumulators []function.Accumulator
	output       *output
}

func (s *aggregate) run(r *Run) error {
	a := &aggregation{aggregate: s, Run: r, state: r.Tables[s.table], output: r.output(s.out)}
	for _, call := range s.calls {
		accumulator, err := r.plan.statement.Registry.Lookup(call.Name).Accumulate(call)
		if err != nil {
			return err
		}
		a.accumulators = append(a.accumulators, accumulator)
	}
	if err := r.each(s.below, a.absorb); err != nil {
		return err
	}
	switch s.mode {
	case connector.Complete:
		return a.state.Each(a.emit)
	case connector.Append:
		return a.state.Expire(r.Watermark-s.watermark.behind, a.emit)
	}
	return a.state.Expire(r.Watermark-s.watermark.behind, nil)
}

// absorb takes some groups of the batch.
func (a *aggregation) absorb(b *columnar.Batch) error {
	moments := b.Columns[len(b.Columns)-1]
	var timely []int32
	for i := range b.Rows {
		if a.evicts && a.isLate(moments, i, a.watermark) {
			a.LateRows += columnar.Values[int64](b.Columns[len(b.Columns)-2])[i]
		} else {
			timely = append(timely, int32(i))
		}
	}
	if len(timely) == 0 {
		return nil
	}
	columns := take(b.Columns, timely)
	keys, states := columns[:a.keys], columns[a.keys:][:len(a.calls)]
	if a.session != none {
		return a.absorbSessions(keys, states, len(timely))
	}
	return a.absorbGroups(keys, states, columns[len(columns)-1])
}

// absorbGroups replaces the rows of groups, each of which comes once in a batch.
func (a *aggregation) absorbGroups(keys, states []*columnar.Vector, moments *columnar.Vector) error {
	n := moments.Len()
	var old, groupsOfOld []int32
	for i, key := range a.state.Intern(keys, n) {
		if at := a.state.Newest(key); at != state.None {
			old, groupsOfOld = append(old, at), append(groupsOfOld, int32(i))
			a.state.Remove(at)
		}
		a.state.Add(key, expiryAt(moments, i, 0))
	}
	a.start(n)
	all := identity(n)
	if err := a.merge(groupsOfOld, n, a.state.ValuesOf(old)); err != nil {
		return err
	}
	if err := a.merge(all, n, states); err != nil {
		return err
	}
	if a.mode == connector.Update {
		if err := a.emitResults(keys, n); err != nil {
			return err
		}
	}
	merged, err := a.states(n)
	if err != nil {
		return err
	}
	return a.state.AddValues(merged, all)
}

func identity(n int) []int32 {
	return simd.Iota(make([]int32, n), n)
}

// start empties the accumulators, for n groups.
func (a *aggregation) start(n int) {
	for _, accumulator := range a.accumulators {
		accumulator.Resize(0)
		accumulator.Resize(n)
	}
}

// merge adds each row of states to one of n groups.
func (a *aggregation) merge(groups []int32, n int, states []*columnar.Vector) error {
	if len(groups) == 0 {
		return nil
	}
	for i, accumulator := range a.accumulators {
		if err := accumulator.Merge(function.Groups{IDs: groups, Count: n}, states[i].Children); err != nil {
			return sqlerr.Locate(err, a.calls[i].Pos)
		}
	}
	return nil
}

// states returns the state of the n groups.
func (a *aggregation) states(n int) ([]*columnar.Vector, error) {
	states := make([]*columnar.Vector, len(a.calls))
	for i, accumulator := range a.accumulators {
		states[i] = columnar.NewVector(a.state.Values[i], n)
		if err := accumulator.State(0, states[i].Children); err != nil {
			return nil, sqlerr.Locate(err, a.calls[i].Pos)
		}
	}
	return states, nil
}

// emitResults yields the n groups.
func (a *aggregation) emitResults(keys []*columnar.Vector, n int) error {
	results := make([]*columnar.Vector, len(a.calls))
	for i, accumulator := range a.accumulators {
		results[i] = columnar.NewVector(a.calls[i].T, n)
		if err := accumulator.Result(0, results[i]); err != nil {
			return sqlerr.Locate(err, a.calls[i].Pos)
		}
	}
	return a.output.add(n, keys, results)
}

// emit yields rows of the table.
func (a *aggregation) emit(rows []int32) error {
	keys := a.state.KeysOf(rows)
	values := a.state.ValuesOf(rows)
	n := len(rows)
	if a.session != none {
		keys = slices.Insert(keys, a.session, values[len(a.calls)])
	}
	a.start(n)
	if err := a.merge(identity(n), n, values); err != nil {
		return err
	}
	return a.emitResults(keys, n)
}
