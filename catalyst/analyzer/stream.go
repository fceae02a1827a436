package analyzer

import (
	"slices"

	"github.com/gosql/gosql/catalyst"
	"github.com/gosql/gosql/catalyst/ast"
	"github.com/gosql/gosql/catalyst/expr"
	"github.com/gosql/gosql/catalyst/plan"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/internal/datetime"
	"github.com/gosql/gosql/internal/sqlerr"
)

// IsStream reports whether the rows of r come from a stream.
func (r *Result) IsStream() bool {
	return plan.HasStream(r.bound().node)
}

func (e *env) stream(q *ast.Stream) *relation {
	streams, ok := e.Catalog.(catalyst.StreamCatalog)
	if !ok {
		fail(q.Pos, sqlerr.Unsupported, "a stream cannot be read here")
	}
	table, err := streams.Stream(q, e.origin)
	check(err, q.Pos)
	rel := e.table(table, "stream", q.Pos)
	if !plan.HasStream(rel.node) {
		fail(q.Pos, sqlerr.Unsupported, "the view %s reads no stream, so it cannot be one; put STREAM before the table in its query", q.Name)
	}
	return rel
}

func (e *env) watermark(q *ast.Watermark) *relation {
	input := e.query(q.Input)
	it := e.scope(input, inWhere).item(q.Time)
	if !it.passes {
		if _, named := q.Time.(*ast.Alias); !named {
			fail(q.Time.Position(), "REQUIRES_EXPLICIT_NAME_IN_WATERMARK_CLAUSE", "the event time is an expression, so it needs a name: add AS and one")
		}
		node := plan.Extend(input.node, expr.Named{Column: it.column, Expr: it.value})
		input = &relation{node: node, attrs: append(slices.Clip(input.attrs), it.attribute), hidden: input.hidden}
	}
	if !isEventTime(it.column.T) {
		panic(sqlerr.New("EVENT_TIME_IS_NOT_ON_TIMESTAMP_TYPE", "the event time %s is %s, and must be TIMESTAMP", it.name, it.column.T.SQL()).
			At(q.Time.Position()).WithHint("Cast it, as in WATERMARK CAST(x AS TIMESTAMP) AS event_time DELAY OF ..."))
	}
	delay := expr.Int(types.BigInt, e.delay(q.Delay))
	if !plan.HasStream(input.node) {
		return input
	}
	marked := &plan.Filter{Input: input.node, Cond: expr.Marker(expr.OpWatermark, types.Boolean, it.column, delay)}
	return &relation{node: marked, attrs: input.attrs, hidden: input.hidden}
}

// isEventTime reports whether t is a timestamp or a window of them.
func isEventTime(t *types.Type) bool {
	if t.Kind == types.KindStruct && len(t.Fields) == 2 && t.Fields[1].Name == "end" {
		t = t.Fields[1].Type
	}
	return t.Kind == types.KindTimestamp
}

// delay returns the microseconds of an interval. As in Spark, a month has 31 days.
func (e *env) delay(q ast.Expr) int64 {
	const longest = 1000 * 366 * datetime.MicrosPerDay
	bound := e.scope(unit(), inConstant).bind(q)
	pos := q.Position()
	if !foldable(bound) {
		fail(pos, "NON_FOLDABLE_ARGUMENT", "the delay of a watermark must be a constant")
	}
	value := e.evaluate(bound, pos)
	months, days, micros := int64(value.Months), int64(value.Days), value.Int
	switch kind := value.Type.Kind; {
	case kind == types.KindYearMonthInterval:
		months, micros = value.Int, 0
	case kind != types.KindDayTimeInterval && kind != types.KindCalendarInterval, value.Null:
		fail(pos, "CANNOT_PARSE_INTERVAL", "the delay of a watermark must be an interval, such as INTERVAL 10 SECONDS")
	}
	micros, fits := datetime.MulAdd(31*months+days, datetime.MicrosPerDay, micros)
	if !fits || micros < 0 || micros > longest {
		fail(pos, "INVALID_PARAMETER_VALUE", "the delay of a watermark must be from zero to 1,000 years")
	}
	return micros
}

func (e *env) deduplicate(q *ast.Deduplicate) *relation {
	input := e.query(q.Input)
	if !plan.HasStream(input.node) {
		fail(q.Pos, sqlerr.Unsupported, "dropping duplicates within a watermark needs a stream")
	}
	keys := e.scope(input, inWhere).bindAll(q.Keys)
	if len(keys) == 0 {
		for _, attr := range input.attrs {
			keys = append(keys, attr.column)
		}
	}
	requireComparable(expr.Types(keys), q.Pos)
	marker := expr.Marker(expr.OpFirstSeen, types.Boolean, keys...)
	if q.WithinWatermark {
		args := append([]expr.Expr{expr.Int(types.Int, int64(len(keys)))}, keys...)
		for _, attr := range input.attrs {
			if isEventTime(attr.column.T) {
				args = append(args, attr.column)
			}
		}
		marker = expr.Marker(expr.OpFirstRecently, types.Boolean, args...)
	}
	return &relation{node: &plan.Filter{Input: input.node, Cond: marker}, attrs: input.attrs, hidden: input.hidden}
}

// openSessions is [scope.sessions] for a stream, whose sessions are joined as its rows arrive.
func (s *scope) openSessions(input plan.Node, time, expiry expr.Expr, pos sqlerr.Pos) (plan.Node, *expr.Column) {
	alone := s.apply("time_span", pos, time, expiry)
	session := expr.Name("session_window", expr.Marker(expr.OpSession, alone.Type(), time, alone))
	return plan.Extend(input, session), session.Column
}
