package temporal

import (
	"cmp"

	"github.com/gosql/gosql/catalyst/expr"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/exec/function"
	"github.com/gosql/gosql/internal/datetime"
)

func currentFunctions() []function.Def {
	return []function.Def{{
		Name: "current_date", Aliases: []string{"curdate"}, Usage: "current_date()",
		Doc:      "Returns the date, in the session's time zone, on which the statement began.",
		Examples: function.Shows("current_date() = date(now())", "true"),
		Bind: present(func(now int64, clock *datetime.Clock) expr.Expr {
			return expr.Int(types.Date, int64(clock.Date(now)))
		}),
	}, {
		Name: "current_timestamp", Aliases: []string{"now"}, Usage: "current_timestamp()",
		Doc:      "Returns the instant at which the statement began.",
		Examples: function.Shows("current_timestamp() = now()", "true"),
		Bind:     present(func(now int64, _ *datetime.Clock) expr.Expr { return expr.Int(types.Timestamp, now) }),
	}, {
		Name: "localtimestamp", Usage: "localtimestamp()",
		Doc:      "Returns the local time, in the session's time zone, at which the statement began.",
		Examples: function.Shows("date(localtimestamp()) = current_date()", "true"),
		Bind: present(func(now int64, clock *datetime.Clock) expr.Expr {
			return expr.Int(types.TimestampNTZ, clock.Local(now))
		}),
	}, {
		Name: "current_timezone", Usage: "current_timezone()",
		Doc:      "Returns the name of the session's time zone.",
		Examples: function.Shows("length(current_timezone()) > 0", "true"),
		Bind: func(b *function.Binder) (expr.Expr, error) {
			b.Arity(0, 0)
			return expr.Text(cmp.Or(b.Session.Zone, "UTC")), nil
		},
	}}
}

// present binds a function to a literal, so that a whole statement sees one time.
func present(literal func(now int64, clock *datetime.Clock) expr.Expr) func(*function.Binder) (expr.Expr, error) {
	return func(b *function.Binder) (expr.Expr, error) {
		b.Arity(0, 0)
		zone, err := datetime.Zone(b.Session.Zone)
		return literal(b.Session.Now.UnixMicro(), datetime.NewClock(zone)), err
	}
}
