// Package optimizer rewrites a resolved logical plan into a cheaper one with the same rows and columns.
package optimizer

import (
	"github.com/gosql/gosql/catalyst"
	"github.com/gosql/gosql/catalyst/plan"
)

// An Env is what one run of the optimizer works with.
type Env struct {
	Evaluator catalyst.Evaluator
	Functions catalyst.Functions
	Session   *catalyst.Session
	// RequiredOnly runs only the rules that remove what the executor cannot run.
	RequiredOnly bool
	// Validate checks the plan after every rule.
	Validate bool
	// Trace, if set, is told of each rule that changes the plan.
	Trace func(rule string)
}

// Optimize returns a plan with the rows of n, and its columns in the same order.
func Optimize(n plan.Node, _ Env) (plan.Node, error) {
	return n, nil
}
