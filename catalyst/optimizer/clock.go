package optimizer

import (
	"github.com/gosql/gosql/catalyst/expr"
	"github.com/gosql/gosql/catalyst/plan"
	"github.com/gosql/gosql/columnar/types"
)

// readClock gives the whole plan one time, that of this run. The steps of a DataFrame are analyzed
// once, each at a time of its own, and may run long after.
var readClock = rule{"ReadClock", func(o *optimizer, root plan.Node) plan.Node {
	return replaceTime(root, func(expr.Expr) expr.Expr { return expr.Int(types.Timestamp, o.Session.Now.UnixMicro()) })
}}

// KeepTime returns a plan that has the time at which n was analyzed, whenever it runs.
func KeepTime(n plan.Node) plan.Node {
	return replaceTime(n, func(analyzed expr.Expr) expr.Expr { return analyzed })
}

func replaceTime(root plan.Node, by func(analyzed expr.Expr) expr.Expr) plan.Node {
	replace := func(e expr.Expr) expr.Expr {
		if now, ok := expr.AsCall(e, expr.OpNow); ok {
			return by(now.Args[0])
		}
		return e
	}
	return transform(root, func(n plan.Node) plan.Node {
		return plan.MapExpressions(n, func(e expr.Expr) expr.Expr { return expr.Transform(e, replace) })
	})
}
