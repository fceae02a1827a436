package optimizer

import (
	"slices"

	"github.com/gosql/gosql/catalyst/expr"
	"github.com/gosql/gosql/catalyst/plan"
	"github.com/gosql/gosql/columnar/types"
)

// twoSteps computes aggregates from those of parts of their groups.
type twoSteps struct {
	// partials aggregate the rows of a part, merges the columns of partials, and results are computed from merges.
	partials, merges, results []expr.Named
}

// inTwoSteps splits aggregates, whose columns it replaces as below says. It fails for one that cannot be split.
func inTwoSteps(aggregates []expr.Named, below substitution) (*twoSteps, bool) {
	steps := &twoSteps{}
	for _, item := range aggregates {
		call := below.apply(item.Expr).(*expr.Aggregate)
		if !mergeable(call) {
			return nil, false
		}
		steps.addMerge(item.Column, mergeOf(call, steps.partial(call)), call)
	}
	return steps, true
}

func mergeable(call *expr.Aggregate) bool {
	known := call.Name == "count" || call.Name == "min" || call.Name == "max" || call.Name == "sum" && !nullOnOverflow(call)
	return known && !call.Distinct && expr.Deterministic(call)
}

// nullOnOverflow reports whether a sum may be NULL because it is too large. A second sum would skip that.
func nullOnOverflow(sum *expr.Aggregate) bool {
	wraps := sum.Mode == expr.Legacy && sum.T.IsIntegral()
	return sum.Mode != expr.ANSI && !wraps && !sum.T.IsFloating()
}

// mergeOf returns the aggregate that combines parts, which are results of call.
func mergeOf(call *expr.Aggregate, parts expr.Expr) *expr.Aggregate {
	merge := &expr.Aggregate{Name: call.Name, Args: []expr.Expr{parts}, T: call.T, Settings: call.Settings, Pos: call.Pos}
	if call.Name == "count" {
		merge.Name = "sum"
	}
	return merge
}

// partial returns the column of a partial aggregate, which it adds if that is new.
func (s *twoSteps) partial(call *expr.Aggregate) expr.Expr {
	at := slices.IndexFunc(s.partials, func(item expr.Named) bool { return expr.Equal(item.Expr, call) })
	if at < 0 {
		at, s.partials = len(s.partials), append(s.partials, expr.Name(call.Name, call))
	}
	return s.partials[at].Column
}

// addMerge has merge compute column, in place of call.
func (s *twoSteps) addMerge(column *expr.Column, merge, call *expr.Aggregate) {
	merged := expr.Name(merge.Name, merge)
	result := expr.Expr(merged.Column)
	if call.Name == "count" {
		result = expr.Coalesce(result, expr.Int(types.BigInt, 0))
	}
	s.merges = append(s.merges, merged)
	s.results = append(s.results, expr.Named{Column: column, Expr: result})
}

// addConditional splits an aggregate so that the second step applies its FILTER, and chooses among
// the branches of a CASE that is its argument. It adds the columns that those test to tested.
func (s *twoSteps) addConditional(item expr.Named, tested expr.Set) bool {
	call := *item.Expr.(*expr.Aggregate)
	if !mergeable(&call) {
		return false
	}
	filter := call.Filter
	call.Filter = nil
	over := func(value expr.Expr) expr.Expr {
		if isNullLiteral(value) {
			return expr.Null(call.T)
		}
		return s.partial(call.WithChildren([]expr.Expr{value}).(*expr.Aggregate))
	}
	var parts expr.Expr
	if choice, ok := soleArgument(&call).(*expr.Case); ok {
		var args []expr.Expr
		for i := range choice.Branches() {
			when, then := choice.Branch(i)
			tested.AddReferences(when)
			args = append(args, when, over(then))
		}
		parts = &expr.Case{Args: append(args, over(choice.Else()))}
	} else {
		parts = s.partial(&call)
	}
	merge := mergeOf(&call, parts)
	merge.Filter = filter
	tested.AddReferences(filter)
	s.addMerge(item.Column, merge, &call)
	return true
}

// soleArgument returns the argument of an aggregate that has just one, and otherwise nil.
func soleArgument(call *expr.Aggregate) expr.Expr {
	if len(call.Args) != 1 {
		return nil
	}
	return call.Args[0]
}

// finish groups the parts, which have the columns of partials.
func (s *twoSteps) finish(parts plan.Node, keys []expr.Named) plan.Node {
	return &plan.Project{
		Input: &plan.Aggregate{Input: parts, Keys: keys, Aggregates: s.merges},
		Items: append(expr.PassThrough(expr.Defined(keys)), s.results...),
	}
}
