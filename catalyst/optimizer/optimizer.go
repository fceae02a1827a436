// Package optimizer rewrites a resolved logical plan into a cheaper one with the same rows and columns.
//
// Plans are immutable: a rule returns a replacement, or what it was given to decline. No rule moves
// an expression that can fail to where it meets rows that it would not have met, nor ahead of the
// conditions that guard it. To add a rule, give it a file, list it in batches, and add cases under testdata.
package optimizer

import (
	"github.com/gosql/gosql/catalyst"
	"github.com/gosql/gosql/catalyst/cost"
	"github.com/gosql/gosql/catalyst/expr"
	"github.com/gosql/gosql/catalyst/plan"
	"github.com/gosql/gosql/internal/sqlerr"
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

// A rule rewrites a whole plan, subqueries included, and keeps its columns and their order.
type rule struct {
	name  string
	apply func(o *optimizer, root plan.Node) plan.Node
}

// A batch is a run of rules. Leaving out one that is not required changes no result.
type batch struct {
	name     string
	required bool
	rules    []rule
}

// batches is the whole optimizer, in running order. Each rule finishes its work in one pass.
func batches() []batch {
	return []batch{
		{name: "Time", required: true, rules: []rule{readClock}},
		{name: "File names", required: true, rules: []rule{scanFileNames}},
		{name: "Set operations", required: true, rules: []rule{rewriteSetOps}},
		// A correlation that every branch of an OR repeats must be found before decorrelation.
		{name: "Normalize", rules: []rule{inlineSimpleWith, simplifyExpressions, inToExists}},
		{name: "Subqueries", required: true, rules: []rule{decorrelate}},
		{name: "Push down", rules: []rule{
			removeSorts, pruneColumns, mergeProjects, pushFilters, propagateEmpty, pruneColumns,
		}},
		// Costs need pushed filters.
		{name: "Reuse", rules: []rule{inlineCheapWith, shareAggregates, pushFilters, propagateEmpty, pruneColumns, mergeProjects}},
		{name: "Aggregates", rules: []rule{
			removeDistinct, cascadeGroupingSets, removeDependentKeys, mergeProjects, groupByConditions,
		}},
		{name: "Joins", rules: []rule{simplifyJoins, aggregateBelowJoins, reorderJoins}},
		{name: "Finish", rules: []rule{
			splitDistinct, pruneColumns, mergePercentiles, mergeProjects, simplifyExpressions, pushLimits, screenScans, pruneFields,
		}},
	}
}

// An optimizer is the state of one run.
type optimizer struct {
	Env
	estimator *cost.Estimator
}

// Optimize returns a plan with the rows of n, and its columns in the same order. It has no set
// operation and no lateral join, and its only subqueries are scalar and uncorrelated.
func Optimize(n plan.Node, env Env) (plan.Node, error) {
	var rules []rule
	for _, batch := range batches() {
		if batch.required || !env.RequiredOnly {
			rules = append(rules, batch.rules...)
		}
	}
	return run(n, env, rules)
}

func run(n plan.Node, env Env, rules []rule) (_ plan.Node, err error) {
	defer sqlerr.Recover(&err)
	o := &optimizer{Env: env}
	output := n.Output()
	var printed string
	if env.Trace != nil {
		printed = plan.Format(n)
	}
	for _, rule := range rules {
		rewritten := rule.apply(o, n)
		if env.Trace != nil && rewritten != n {
			before := printed
			printed = plan.Format(rewritten)
			if printed != before {
				env.Trace(rule.name)
			}
		}
		n = rewritten
		if env.Validate {
			validate(rule, n, output)
		}
	}
	return withNames(n, output), nil
}

func validate(after rule, n plan.Node, output []*expr.Column) {
	if err := plan.Validate(n); err != nil {
		panic(sqlerr.New(sqlerr.Internal, "after rule %s: %v\n%s", after.name, err, plan.Format(n)))
	}
	if !sameColumns(n.Output(), output) {
		panic(sqlerr.New(sqlerr.Internal, "rule %s changed the plan's columns\n%s", after.name, plan.Format(n)))
	}
}

// withNames restores the spelling of the result's columns, since rules tell columns apart by id alone.
func withNames(n plan.Node, output []*expr.Column) plan.Node {
	for i, column := range n.Output() {
		if column.Name != output[i].Name {
			return &plan.Project{Input: n, Items: expr.PassThrough(output)}
		}
	}
	return n
}

// bottomUp makes a rule that offers rewrite each node of type T, inputs first.
func bottomUp[T plan.Node](name string, rewrite func(o *optimizer, n T) plan.Node) rule {
	return rule{name, func(o *optimizer, root plan.Node) plan.Node {
		return transform(root, func(n plan.Node) plan.Node {
			if match, ok := n.(T); ok {
				return rewrite(o, match)
			}
			return n
		})
	}}
}

// costed gives a rule an estimator that knows the plan's shared tables.
func costed(r rule) rule {
	return rule{r.name, func(o *optimizer, root plan.Node) plan.Node {
		o.estimator = cost.NewEstimator()
		o.estimator.Declare(root)
		return r.apply(o, root)
	}}
}

// bind binds a call of a built-in function.
func (o *optimizer) bind(name string, args ...expr.Expr) expr.Expr {
	bound, err := o.Functions.Bind(&catalyst.Invocation{Name: name, Args: args, Session: o.Session})
	if err != nil {
		panic(err)
	}
	return bound
}
