// Package incremental runs a query over streams one micro-batch at a time, and refuses one that cannot be.
//
// It cuts the plan at each source, watermark and stateful operator. The parts between the cuts are ordinary
// queries, which the engine optimizes and runs as distributed stages. What reaches a stateful operator, which
// for an aggregate is one row of partial state a group, comes to the driver, where the state is.
package incremental

import (
	"slices"

	"github.com/gosql/gosql/catalyst/expr"
	"github.com/gosql/gosql/catalyst/plan"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/internal/sqlerr"
	"github.com/gosql/gosql/sql/internal/engine"
	"github.com/gosql/gosql/sql/streaming/internal/checkpoint"
	"github.com/gosql/gosql/sql/streaming/internal/connector"
	"github.com/gosql/gosql/sql/streaming/internal/state"
)

// A Plan is a query that has been cut into steps. It runs once.
type Plan struct {
	// Inputs are the sources, each once.
	Inputs []*connector.Input
	// Operators and Shapes describe each table of state.
	Operators []checkpoint.Operator
	Shapes    []state.Shape
	// Marks is the number of watermarks.
	Marks int
	// Evicts tells that a batch without input is worth running when the watermark has moved.
	Evicts bool

	statement *engine.Statement
	steps     []step
	result    plan.Node
}

// Schema returns the columns of the result.
func (p *Plan) Schema() types.Schema {
	return plan.Schema(p.result)
}

// A step is what happens at one cut. It gives the scan that stands for it above the cut a relation.
type step interface {
	run(r *Run) error
}

// A nature says what the rows of a part of the plan are, in each batch.
type nature uint8

const (
	static   nature = iota // no stream's
	whole                  // all rows of a result so far
	appended               // those that are new
	updated                // those that are new or have changed
)

// A flow is a part of the plan, with scans in place of what has been cut off.
type flow struct {
	node plan.Node
	nature
	watermark lag
}

func (f flow) streams() bool {
	return f.nature >= appended
}

// A lag is how far the watermark at some operator is behind the stream's, in microseconds.
type lag struct {
	// defined is false if no watermark is below the operator.
	defined bool
	behind  int64
}

func (l lag) with(other lag) lag {
	return lag{l.defined || other.defined, max(l.behind, other.behind)}
}

// A cutter makes a plan. Its methods panic with a [*sqlerr.Error] for what cannot stream.
type cutter struct {
	*Plan
	mode    connector.Mode
	lineage lineage
	// delays has the watermark's delay for each column that is an event time.
	delays map[expr.ID]int64
	// sessions has the columns that are each row's own session.
	sessions expr.Set
	// windows has the duration of each column that is a time window.
	windows map[expr.ID]int64
	// shared has the common tables that are in scope.
	shared []*plan.With
}

// Cut checks that a query can stream in a mode, and returns its plan for one batch.
func Cut(statement *engine.Statement, query *engine.Query, mode connector.Mode) (p *Plan, err error) {
	defer sqlerr.Recover(&err)
	if !plan.HasStream(query.Plan) {
		return nil, sqlerr.New("WRITE_STREAM_NOT_ALLOWED", "the query reads no stream").
			WithHint("Put STREAM before its source, or use streaming.Read in Go.")
	}
	plan.Walk(query.Plan, refuseEarly)
	prepared, err := query.StreamPlan()
	if err != nil {
		return nil, err
	}
	c := &cutter{Plan: &Plan{statement: statement}, mode: mode, lineage: lineageOf(prepared)}
	c.delays = map[expr.ID]int64{}
	c.windows = map[expr.ID]int64{}
	c.sessions = expr.Set{}
	root := c.cut(prepared)
	switch {
	case root.nature == static:
		refuse("a query whose conditions let no row of its stream through")
	case mode == connector.Complete && root.nature != whole:
		panic(modeError(mode, "a query that does not aggregate all its streams").WithHint("Use the append mode."))
	}
	c.result = root.node
	return c.Plan, nil
}

const unsupported = sqlerr.Unsupported + ".STREAMING"

func refusal(what string) *sqlerr.Error {
	return sqlerr.New(unsupported, "%s cannot run on a stream", what)
}

func refuse(what string) {
	panic(refusal(what))
}

func modeError(mode connector.Mode, what string) *sqlerr.Error {
	return sqlerr.New("STREAMING_OUTPUT_MODE.UNSUPPORTED_OPERATION", "the %s output mode is not supported for %s", mode, what)
}

// refuseEarly refuses what the optimizer would turn into something else.
func refuseEarly(n plan.Node) {
	for _, subquery := range plan.Subqueries(n) {
		if plan.HasStream(subquery.Plan) {
			panic(sqlerr.New(unsupported, "a subquery in an expression cannot read a stream").WithHint("Use a join."))
		}
	}
	switch n := n.(type) {
	case *plan.SetOp:
		if plan.HasStream(n) {
			panic(refusal("INTERSECT or EXCEPT").WithHint("Use a SEMI or an ANTI join."))
		}
	case *plan.Recursive:
		if plan.HasStream(n) {
			refuse("a recursive query")
		}
	}
}

func (c *cutter) cut(n plan.Node) flow {
	switch n := n.(type) {
	case *plan.Scan:
		if stream, ok := n.Relation.(*connector.Unbounded); ok {
			return c.read(n, stream)
		}
	case *plan.With:
		c.shared = append(c.shared, n)
		body := c.cut(n.Body)
		c.shared = c.shared[:len(c.shared)-1]
		body.node = &plan.With{ID: n.ID, Name: n.Name, Def: n.Def, Body: body.node}
		return body
	case *plan.Join:
		return c.join(n, c.cut(n.Left), c.cut(n.Right))
	case *plan.Union:
		return c.union(n)
	case *plan.Filter:
		if keys, rest, ok := asFirstRows(n); ok {
			return c.firstRows(n, keys, rest)
		}
	}
	inputs := plan.Inputs(n)
	if len(inputs) != 1 {
		return flow{node: n}
	}
	return c.unary(n, c.cut(inputs[0]))
}

// over returns the flow of a stateless node over f.
func (f flow) over(n plan.Node) flow {
	f.node = plan.MapInputs(n, func(plan.Node) plan.Node { return f.node })
	return f
}

func (c *cutter) unary(n plan.Node, input flow) flow {
	if filter, ok := n.(*plan.Filter); ok {
		if marked, ok := c.marker(filter, input); ok {
			return marked
		}
	}
	if project, ok := n.(*plan.Project); ok {
		return input.over(c.project(project, input))
	}
	if !input.streams() {
		return input.over(n)
	}
	switch n := n.(type) {
	case *plan.Generate:
		if n.Generator.Name == "time_windows" {
			c.inherit(n.Columns[0], n.Generator.Args[0])
			c.windows[n.Columns[0].ID] = n.Generator.Args[1].(*expr.Literal).Value.Int
		}
	case *plan.Aggregate:
		return c.aggregate(n, input)
	case *plan.Limit:
		return c.limit(n, input)
	case *plan.Sort:
		panic(sqlerr.New(unsupported, "a stream can be sorted only after an aggregate, in the complete output mode"))
	case *plan.Window:
		call := n.Items[0].Expr.(*expr.Window).Func
		panic(sqlerr.New("NON_TIME_WINDOW_NOT_SUPPORTED_IN_STREAMING", "the window function %s cannot run on a stream", call.Name).
			At(call.Pos).WithHint("Group by window(time, duration) instead."))
	case *plan.Sample:
		refuse("sampling")
	}
	return input.over(n)
}

// marker cuts at a filter that only marks a place.
func (c *cutter) marker(n *plan.Filter, input flow) (flow, bool) {
	call, ok := n.Cond.(*expr.Call)
	if !ok {
		return input, false
	}
	switch call.Name {
	case expr.OpWatermark:
		return c.watermark(call, input), true
	case expr.OpFirstSeen:
		return c.deduplicate(input, call.Args, false), true
	case expr.OpFirstRecently:
		return c.deduplicate(input, call.Args[1:][:call.Args[0].(*expr.Literal).Value.Int], true), true
	}
	return input, false
}

// project follows event times and sessions through n, and returns it without markers.
func (c *cutter) project(n *plan.Project, input flow) plan.Node {
	items := slices.Clone(n.Items)
	for i, item := range items {
		c.inherit(item.Column, item.Expr)
		if session, ok := expr.AsCall(item.Expr, expr.OpSession); ok {
			c.requireAppended(input, "session_window")
			c.inherit(item.Column, session.Args[0])
			c.sessions[item.Column.ID], items[i].Expr = item.Column, session.Args[1]
		}
	}
	return &plan.Project{Input: n.Input, Items: items}
}

// requireAppended refuses a stateful operator over rows that may yet change.
func (c *cutter) requireAppended(input flow, what string) {
	if input.nature != appended {
		panic(modeError(c.mode, what+" after an aggregate").WithHint("Use the append mode, with a watermark."))
	}
}

func (c *cutter) union(n *plan.Union) flow {
	union := &plan.Union{Columns: n.Columns}
	all := flow{node: union}
	finite := false
	for _, input := range n.Inputs {
		f := c.cut(input)
		union.Inputs = append(union.Inputs, f.node)
		all.nature, all.watermark = max(all.nature, f.nature), all.watermark.with(f.watermark)
		finite = finite || !f.streams() && !isEmpty(input)
	}
	if finite && all.streams() {
		panic(sqlerr.New(unsupported, "a stream cannot be in a UNION with a table, or with a complete result"))
	}
	// As in Spark, the first input says which column is the event time.
	if first := slices.IndexFunc(n.Inputs, func(input plan.Node) bool { return !isEmpty(input) }); first >= 0 {
		for i, column := range n.Inputs[first].Output() {
			c.inherit(n.Columns[i], column)
		}
	}
	return all
}

// isEmpty reports whether n is what the optimizer leaves of rows that no condition lets through.
func isEmpty(n plan.Node) bool {
	if project, ok := n.(*plan.Project); ok {
		return isEmpty(project.Input)
	}
	values, ok := n.(*plan.Values)
	return ok && len(values.Rows) == 0
}

// below returns the query that a step runs: the items over n, with the common tables that it may read.
func (c *cutter) below(n plan.Node, items []expr.Named) plan.Node {
	n = &plan.Project{Input: n, Items: items}
	for _, with := range slices.Backward(c.shared) {
		n = &plan.With{ID: with.ID, Name: with.Name, Def: with.Def, Body: n}
	}
	return n
}

// computing returns items that compute list, as new columns.
func computing(list ...expr.Expr) []expr.Named {
	items := make([]expr.Named, len(list))
	for i, e := range list {
		items[i] = expr.Name("value", e)
	}
	return items
}

// standIn returns the scan that takes the place of a step.
func standIn(name string, columns []*expr.Column) *plan.Scan {
	scan := &plan.Scan{Name: name, Columns: columns}
	for i := range columns {
		scan.Indexes = append(scan.Indexes, i)
	}
	return scan
}

// table adds a table of state, and returns its position.
func (c *cutter) table(kind string, keys []expr.Expr, values []expr.Expr) int {
	c.Operators = append(c.Operators, checkpoint.Operator{Kind: kind, Keys: c.lineage.list(keys), Values: c.lineage.list(values)})
	c.Shapes = append(c.Shapes, state.Shape{Keys: expr.Types(keys), Values: expr.Types(values)})
	return len(c.Shapes) - 1
}
