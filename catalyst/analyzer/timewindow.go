package analyzer

import (
	"slices"
	"strings"

	"github.com/gosql/gosql/catalyst"
	"github.com/gosql/gosql/catalyst/ast"
	"github.com/gosql/gosql/catalyst/expr"
	"github.com/gosql/gosql/catalyst/plan"
	"github.com/gosql/gosql/internal/sqlerr"
)

// timeWindow adds to input the column of a call of window or session_window within the keys or the items of q.
// It returns q with that column in place of the call.
func (e *env) timeWindow(q *ast.Select, input *relation) (*ast.Select, *relation) {
	var found timeWindowFinder
	rewritten := *q
	var keys []ast.Expr
	plain := q.GroupBy != nil && !q.GroupBy.All
	if plain {
		by := *q.GroupBy
		by.Items = slices.Clone(by.Items)
		for i, grouping := range by.Items {
			by.Items[i].Keys = found.replace(grouping.Keys)
			keys = append(keys, grouping.Keys...)
			plain = plain && grouping.Kind == ast.GroupKeys
		}
		rewritten.GroupBy = &by
	}
	grouped := found.call != nil
	rewritten.Items = found.replace(q.Items)
	c := found.call
	if c == nil {
		return q, input
	}
	s := e.scope(input, inWhere)
	call := s.invocation(c)
	if len(call.Args) < 2 {
		fail(c.Pos, "WRONG_NUM_ARGS.WITHOUT_SUGGESTION", "%s needs a time and a duration", c.Name)
	}
	call.Args[0] = s.apply("window_event", c.Pos, call.Args[0])
	var node plan.Node
	var column *expr.Column
	switch {
	case c.Name == "window":
		call.Name = "time_windows"
		generator := s.invoke(call).(*expr.Call)
		column = expr.NewColumn(c.Name, generator.T.Fields[0].Type)
		node = &plan.Generate{Input: input.node, Generator: generator, Columns: []*expr.Column{column}}
	case plain:
		node, column = s.sessions(call, s.otherKeys(keys, q.Items))
	default:
		fail(c.Pos, sqlerr.Unsupported, "session_window must be a key of a GROUP BY without ALL or grouping sets")
	}
	found.column = Column{name: c.Name, value: column}
	attrs := input.attrs
	isNamesake := func(a attribute) bool { return s.sameName(a.name, c.Name) }
	if grouped || !slices.ContainsFunc(attrs, isNamesake) { // only a key hides an input column of its name
		attrs = slices.DeleteFunc(slices.Clone(attrs), isNamesake)
		attrs = append(attrs, attribute{name: c.Name, column: column, unstarred: true})
	}
	return &rewritten, &relation{node: node, attrs: attrs, hidden: input.hidden}
}

// A timeWindowFinder remembers the one time window that a SELECT may have.
type timeWindowFinder struct {
	call *ast.Call
	// count is how many calls were replaced with column, which is filled in once the call is bound.
	count  int
	column Column
	// seen has what became of each call, since a dialect may use one in several places.
	seen map[*ast.Call]ast.Expr
}

func asTimeWindow(e ast.Expr) *ast.Call {
	if alias, ok := e.(*ast.Alias); ok {
		e = alias.Expr
	}
	if c, ok := e.(*ast.Call); ok && (c.Name == "window" || c.Name == "session_window") && c.Qualifier == nil && c.Over == nil {
		return c
	}
	return nil
}

// replace returns list with a column for each time window in it.
func (f *timeWindowFinder) replace(list []ast.Expr) []ast.Expr {
	list = slices.Clone(list)
	for i, e := range list {
		list[i] = f.replaceIn(e)
	}
	return list
}

// replaceOnce is replaceIn for a call, into which it looks only the first time.
func (f *timeWindowFinder) replaceOnce(c *ast.Call) ast.Expr {
	if known, ok := f.seen[c]; ok {
		if known != ast.Expr(c) {
			f.count++
		}
		return known
	}
	before := f.count
	changed := f.replaceInCall(c)
	if f.count == before {
		changed = c
	}
	if f.seen == nil {
		f.seen = map[*ast.Call]ast.Expr{}
	}
	f.seen[c] = changed
	return changed
}

// replaceIn returns e with a column for each time window in it, or e itself if it has none.
func (f *timeWindowFinder) replaceIn(e ast.Expr) ast.Expr {
	before := f.count
	var changed ast.Expr
	switch e := e.(type) {
	case *ast.Alias:
		alias := *e
		alias.Expr = f.replaceIn(e.Expr)
		changed = &alias
	case *ast.Field:
		changed = &ast.Field{At: e.At, Expr: f.replaceIn(e.Expr), Name: e.Name}
	case *ast.Subscript:
		changed = &ast.Subscript{At: e.At, Expr: f.replaceIn(e.Expr), Index: e.Index}
	case *ast.Cast:
		cast := *e
		cast.Expr = f.replaceIn(e.Expr)
		changed = &cast
	case *ast.Case:
		choice := *e
		choice.Operand = f.replaceIn(e.Operand)
		choice.Whens = nil
		for _, when := range e.Whens {
			choice.Whens = append(choice.Whens, ast.When{Cond: f.replaceIn(when.Cond), Then: f.replaceIn(when.Then)})
		}
		choice.Else = f.replaceIn(e.Else)
		changed = &choice
	case *ast.Call:
		return f.replaceOnce(e)
	}
	if f.count == before {
		return e
	}
	return changed
}

func (f *timeWindowFinder) replaceInCall(c *ast.Call) ast.Expr {
	if asTimeWindow(c) == nil {
		call := *c
		call.Args = f.replace(c.Args)
		if c.Over != nil {
			over := *c.Over
			over.PartitionBy = f.replace(over.PartitionBy)
			call.Over = &over
		}
		return &call
	}
	spelling := func(c *ast.Call) string { return strings.Join(strings.Fields(c.Pos.Text()), "") }
	if f.call != nil && f.call != c && (spelling(c) == "" || !strings.EqualFold(spelling(c), spelling(f.call))) {
		fail(c.Pos, "MULTIPLE_TIME_WINDOWS", "a SELECT can have only one time window")
	}
	f.call = c
	f.count++
	return &ast.ResolvedExpr{At: c.At, Value: &f.column}
}

// otherKeys binds the keys of GROUP BY but for its time window.
func (s *scope) otherKeys(keys, items []ast.Expr) []expr.Expr {
	var bound []expr.Expr
	for _, key := range keys {
		if position, ok := ordinal(key); ok && !s.Session.NoGroupByOrdinals && position >= 1 && position <= len(items) {
			key = items[position-1]
		}
		if alias, ok := key.(*ast.Alias); ok {
			key = alias.Expr
		}
		if asTimeWindow(key) == nil {
			bound = append(bound, s.bind(key))
		}
	}
	return bound
}

// sessions adds the session of each row. A row starts one if all earlier rows with its keys have expired.
func (s *scope) sessions(call *catalyst.Invocation, keys []expr.Expr) (plan.Node, *expr.Column) {
	time := call.Args[0]
	call.Name = "session_end"
	expiry := s.invoke(call)
	lasting := &plan.Filter{Input: s.input.node, Cond: expr.Compare(expr.OpGreater, expiry, time)}
	if plan.HasStream(lasting) {
		return s.openSessions(lasting, time, expiry, call.Pos)
	}
	p := newProjector(lasting, nil)
	latest := func(value expr.Expr, partition []expr.Expr, order []expr.SortKey, frame expr.Frame) expr.Expr {
		greatest := s.apply("max", call.Pos, value).(*expr.Aggregate)
		return p.addWindows([]expr.Expr{&expr.Window{Func: greatest, Partition: partition, Order: order, Frame: frame}})[0]
	}
	byTime := []expr.SortKey{{Expr: time, NullsFirst: true}}
	openUntil := latest(expiry, keys, byTime, expr.Frame{End: expr.Bound{Kind: expr.Preceding, Rows: 1}})
	opening := expr.If(expr.Compare(expr.OpLessOrEqual, time, openUntil), expr.Null(time.Type()), time)
	start := latest(opening, keys, byTime, expr.Frame{Range: true, End: expr.Bound{Kind: expr.CurrentRow}})
	end := latest(expiry, append(slices.Clip(keys), start), nil, expr.Frame{End: expr.Bound{Kind: expr.UnboundedFollowing}})
	session := expr.Name("session_window", s.apply("time_span", call.Pos, start, end))
	return plan.Extend(p.node, session), session.Column
}
