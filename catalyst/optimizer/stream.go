package optimizer

import (
	"github.com/gosql/gosql/catalyst/expr"
	"github.com/gosql/gosql/catalyst/plan"
)

// PrepareStream makes the few changes to a plan over streams that decide what its state is: it moves
// conditions into joins and towards the sources, and drops unused columns. The plan is then cut into
// the parts of a micro-batch, and [Optimize] has each of those.
func PrepareStream(n plan.Node, env Env) (plan.Node, error) {
	rules := []rule{scanFileNames, rewriteSetOps, simplifyExpressions}
	// Subqueries are best left to each part, but the rules below cannot see into a lateral join.
	if anyNode(n, isLateral) {
		rules = append(rules, decorrelate)
	}
	return run(n, env, append(rules, pushStreamFilters, pruneColumns))
}

func isLateral(n plan.Node) bool {
	join, ok := n.(*plan.Join)
	return ok && join.Lateral
}

// pushStreamFilters is [pushFilters] for a plan whose aggregates remember earlier batches. A condition
// above one must meet the old groups too, as it may depend on the time.
var pushStreamFilters = rule{"PushStreamFilters", func(o *optimizer, root plan.Node) plan.Node {
	p := &pusher{optimizer: o, wanted: map[expr.ID][]reading{}, aggregatesRemember: true}
	return p.whole(root)
}}

// pushWatermark applies first the conditions that do not use the event time. As in Spark, the rows that
// they drop then do not move the watermark.
func (p *pusher) pushWatermark(f *plan.Filter, conds []expr.Expr) plan.Node {
	time := expr.References(f.Cond)
	down, stay := descend(conds, true, func(cond expr.Expr) bool { return !expr.Uses(cond, time) })
	return filter(withInput(f, p.push(f.Input, down, nil)), stay...)
}
