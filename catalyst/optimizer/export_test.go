package optimizer

import (
	"fmt"
	"slices"

	"github.com/gosql/gosql/catalyst/plan"
)

// Transform rewrites a plan and its subqueries from the leaves up.
var Transform = transform

// RuleNames lists every rule.
func RuleNames() []string {
	return mapSlice(allRules(), func(r rule) string { return r.name })
}

func allRules() []rule {
	return slices.Concat(mapSlice(batches(), func(b batch) []rule { return b.rules })...)
}

// Apply runs the named rules, in the given order.
func Apply(n plan.Node, env Env, names []string) (plan.Node, error) {
	var rules []rule
	for _, name := range names {
		at := slices.Index(RuleNames(), name)
		if at < 0 {
			return nil, fmt.Errorf("no rule named %s", name)
		}
		rules = append(rules, allRules()[at])
	}
	return run(n, env, rules)
}
