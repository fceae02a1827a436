package temporal

import (
	"math"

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
		return nil, sqlerr.New(sqlerr.Unsupported, "%s must be a whole key of GROUP BY; other expressions can then use the column %[1]s", b.Name)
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
			if b.Arity(1, 1); !isSpan(b.Type(0)) {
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
			if b.Arity(2, 2); !movesTime(b.Type(1)) {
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
	if b.Type(i).Kind != types.KindDayTimeInterval {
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

func generateTimeWindows(site *function.Site) (function.Generator, error) {
	length := func(i int) int64 {
		value, _ := site.Constant(i)
		return value.Int
	}
	duration, slide, offset := length(1), length(2), length(3)
	spans := columnar.NewVector(site.T.Fields[0].Type, 0)
	var parents []int32
	var starts []int64
	return func(_ int, args []*columnar.Vector, emit func([]int32, []*columnar.Vector) error) error {
		flush := func() error {
			if len(parents) == 0 {
				return nil
			}
			spans.Reset(spans.Type, len(parents))
			copy(columnar.Values[int64](spans.Children[0]), starts)
			ends := columnar.Values[int64](spans.Children[1])
			for i, start := range starts {
				ends[i] = start + duration
			}
			err := emit(parents, []*columnar.Vector{spans})
			parents, starts = parents[:0], starts[:0]
			return err
		}
		for i, t := range columnar.Values[int64](args[0]) {
			if args[0].IsNull(i) {
				continue
			}
			if t < math.MinInt64+duration || t > math.MaxInt64-duration {
				return sqlerr.New("DATETIME_OVERFLOW", "a window reaches outside the range of a timestamp")
			}
			for start := t - datetime.FloorMod(t-offset, slide); ; start -= slide {
				parents, starts = append(parents, int32(i)), append(starts, start)
				if len(parents) == columnar.BatchSize {
					if err := flush(); err != nil {
						return err
					}
				}
				if t-start >= duration-slide {
					break
				}
			}
		}
		return flush()
	}, nil
}
