package temporal

import (
	"cmp"

	"github.com/gosql/gosql/catalyst/expr"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/exec/function"
)

func currentFunctions() []function.Def {
	return []function.Def{{
		Name: "current_date", Aliases: []string{"curdate"}, Usage: "current_date()",
		Doc:      "Returns the date, in the session's time zone, on which the statement began.",
		Examples: function.Shows("current_date() = date(now())", "true"),
		Bind:     present(types.Date),
	}, {
		Name: "current_timestamp", Aliases: []string{"now"}, Usage: "current_timestamp()",
		Doc:      "Returns the instant at which the statement began.",
		Examples: function.Shows("current_timestamp() = now()", "true"),
		Bind:     present(types.Timestamp),
	}, {
		Name: "localtimestamp", Usage: "localtimestamp()",
		Doc:      "Returns the local time, in the session's time zone, at which the statement began.",
		Examples: function.Shows("date(localtimestamp()) = current_date()", "true"),
		Bind:     present(types.TimestampNTZ),
	}, {
		Name: expr.OpNow, Hidden: true, Infallible: true,
		Overloads: []function.Overload{function.Unary(types.Timestamp, types.Timestamp, func(out, in []int64) { copy(out, in) })},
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

// present binds a function to the time of the statement, as a value of type t.
func present(t *types.Type) func(*function.Binder) (expr.Expr, error) {
	return func(b *function.Binder) (expr.Expr, error) {
		b.Arity(0, 0)
		return b.Converted(b.Apply(expr.OpNow, expr.Int(types.Timestamp, b.Session.Now.UnixMicro())), t), nil
	}
}
