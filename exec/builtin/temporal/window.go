package temporal

import (
	"github.com/gosql/gosql/catalyst"
	"github.com/gosql/gosql/catalyst/expr"
	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/exec/function"
	"github.com/gosql/gosql/internal/datetime"
	"github.com/gosql/gosql/internal/sqlerr"
)

// maxOverlap is the most sliding windows that one row may be in.
const maxOverlap = 100_000

// windowFunctions are the time windows. The analyzer turns window and session_window into a column, with the hidden functions.
func windowFunctions() []function.Def {
	misplaced := func(b *function.Binder) (expr.Expr, error) {
		return nil, sqlerr.New(sqlerr.Unsupported, "%s belongs in GROUP BY or SELECT; other expressions can then use the column %[1]s", b.Name)
	}
	const times = "FROM VALUES (TIMESTAMP '2031-05-09 10:01:00'), (TIMESTAMP '2031-05-09 10:04:00') AS events(t) "
	return []function.Def{{
		Name: "window", Usage: "window(time, duration[, slide[, offset]])", Bind: misplaced,
		Doc: "As a key of GROUP BY or an item of SELECT, puts each row in every window that holds its time, as the column window, a " +
			"struct of start and end. Windows last for duration, such as '10 minutes', and start every slide, counted from offset after 1970-01-01 UTC.",
		Examples: function.Shows("SELECT window.end "+times+"GROUP BY window(t, '5 minutes')", "2031-05-09 10:05:00"),
	}, {
		Name: "session_window", Usage: "session_window(time, gap)", Bind: misplaced,
		Doc: "As a key of GROUP BY, joins rows that have the same other keys into sessions, as the column session_window, " +
			"a struct of start and end. A session ends when gap, such as '10 minutes', passes without a row.",
		Examples: function.Shows("SELECT session_window.end "+times+"GROUP BY session_window(t, '5 minutes')", "2031-05-09 10:09:00"),
	}, {
		Name: "window_time", Usage: "window_time(window)",
		Doc:      "Returns the last microsecond of a time window.",
		Examples: function.Shows("SELECT window_time(window) "+times+"GROUP BY window(t, '1 hour')", "2031-05-09 10:59:59.999999"),
		Bind: func(b *function.Binder) (expr.Expr, error) {
			b.Arity(1, 1)
			if !isSpan(b.Type(0)) {
				b.Mismatch(0, "a time window")
			}
			return lastMoment(b, b.Args[0]), nil
		},
	}, {
		Name: "time_windows", Hidden: true, Kind: catalyst.GeneratorFunction, Bind: bindTimeWindows, Generate: generateTimeWindows,
	}, {
		Name: "window_event", Hidden: true,
		Bind: func(b *function.Binder) (expr.Expr, error) {
			if isSpan(b.Type(0)) {
				return lastMoment(b, b.Args[0]), nil
			}
			expectTimestamp(b, 0)
			return b.Args[0], nil
		},
	}, {
		Name: "session_end", Hidden: true,
		Bind: func(b *function.Binder) (expr.Expr, error) {
			b.Arity(2, 2)
			if !movesTime(b.Type(1)) {
				b.Expect(1, types.String)
				b.Cast(1, types.CalendarInterval)
			}
			return b.Apply("shift", b.Args...), nil
		},
	}, {
		Name: "time_span", Hidden: true, Infallible: true,
		Bind: func(b *function.Binder) (expr.Expr, error) { return b.Call(spanOf(b.Type(0))), nil },
		Compile: function.Stateless(func(out *columnar.Vector, args []*columnar.Vector) error {
			for i, bound := range args {
				copy(out.Children[i].Slots(), bound.Slots())
			}
			return nil
		}),
	}}
}

func spanOf(t *types.Type) *types.Type {
	return types.Struct(types.Field{Name: "start", Type: t}, types.Field{Name: "end", Type: t})
}

func isSpan(t *types.Type) bool {
	return t.Equal(spanOf(types.Timestamp)) || t.Equal(spanOf(types.TimestampNTZ))
}

func lastMoment(b *function.Binder, span expr.Expr) expr.Expr {
	return b.Apply("shift", &expr.Field{Arg: span, Index: 1}, expr.Int(types.DayTimeInterval, -1))
}

// expectDuration replaces argument i with its microseconds.
func expectDuration(b *function.Binder, i int) int64 {
	if b.Type(i).IsFullInterval() {
		b.Cast(i, types.String)
	} else if b.Type(i).Kind != types.KindDayTimeInterval {
		b.Expect(i, types.String)
	}
	value := b.Constant(i)
	micros := value.Int
	if value.Type.Kind == types.KindString {
		length, err := datetime.ParseCalendar(value.Text)
		var fits bool
		if micros, fits = datetime.MulAdd(int64(length.Days), datetime.MicrosPerDay, length.Micros); err != nil || !fits || length.Months != 0 {
			b.Fail("CANNOT_PARSE_INTERVAL", "%q is not a length of time without months, such as '10 minutes'", value.Text)
		}
	}
	b.Args[i] = expr.Int(types.BigInt, micros)
	return micros
}

func bindTimeWindows(b *function.Binder) (expr.Expr, error) {
	b.Name = "window"
	if len(b.Args) < 2 || len(b.Args) > 4 {
		b.Fail("WRONG_NUM_ARGS.WITHOUT_SUGGESTION", "takes 2 to 4 arguments")
	}
	if len(b.Args) == 2 {
		b.Args = append(b.Args, b.Args[1])
	}
	b.Args = append(b.Args, zeroOf(types.DayTimeInterval))[:4]
	switch duration, slide, offset := expectDuration(b, 1), expectDuration(b, 2), expectDuration(b, 3); {
	case duration <= 0 || slide <= 0:
		b.Fail("DATATYPE_MISMATCH.VALUE_OUT_OF_RANGE", "the duration and the slide must be positive")
	case slide > duration || offset >= slide || offset <= -slide:
		b.Fail("DATATYPE_MISMATCH.PARAMETER_CONSTRAINT_VIOLATION", "the slide must be at most the duration, and longer than the offset")
	case duration/slide > maxOverlap:
		b.Fail(sqlerr.LimitExceeded, "each row would be in more than %d windows", maxOverlap)
	}
	return b.Call(types.Struct(types.Field{Name: "window", Type: spanOf(b.Type(0))})), nil
}
