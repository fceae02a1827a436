package physical

import (
	"math"
	"slices"

	"github.com/gosql/gosql/catalyst/expr"
	"github.com/gosql/gosql/catalyst/plan"
)

// markingPenalty is how much smaller a side must be to be built when its rows must then be marked
// as they match, and read again afterwards.
const markingPenalty = 1.5

func (p *planner) join(n *plan.Join, needed expr.Set) Node {
	used := with(needed, n.Cond, n.Test)
	join := &Join{Kind: n.Kind, Probe: p.plan(n.Left, used), Build: p.plan(n.Right, used), Test: n.Test}
	join.Columns = among(n.Output(), needed)
	join.ProbeRows = p.estimator.Rows(n.Left)
	if p.buildsLeft(n) {
		join.ProbeRows = p.estimator.Rows(n.Right)
		join.Probe, join.Build, join.BuildLeft = join.Build, join.Probe, true
	}
	join.splitCondition(n.Cond)
	if !join.KeepsProbeRows() {
		for i, key := range join.Keys {
			if !key.NullSafe {
				join.Keys[i].Filter = offerFilter(join.Probe, key.Probe)
			}
		}
	}
	return join
}

func (p *planner) buildsLeft(n *plan.Join) bool {
	left, right := p.estimator.Rows(n.Left), p.estimator.Rows(n.Right)
	switch {
	case n.Test != nil, n.Kind == plan.Single:
		return false
	case n.Kind == plan.Inner, n.Kind == plan.FullOuter:
		return left < right
	case n.Kind == plan.RightOuter:
		return left < right*markingPenalty
	default:
		return left*markingPenalty < right
	}
}

// CanSwap reports whether j is a hash join that could build on its other side.
func (j *Join) CanSwap() bool {
	return len(j.Keys) > 0 && j.Test == nil && !j.NullAware && j.Kind != plan.Single
}

// Swapped returns j with its sides swapped, once its build rows have been kept as the given values:
// first the stored columns, and with each key at its place in keyAt. The result is final.
func (j *Join) Swapped(stored []*expr.Column, kept []expr.Expr, keyAt []int) *Join {
	columns := slices.Clone(stored)
	for _, e := range kept[len(stored):] {
		columns = append(columns, expr.NewColumn("key", e.Type()))
	}
	swapped := *j
	swapped.Probe, swapped.Build, swapped.BuildLeft = &plan.Values{Columns: columns}, j.Probe, !j.BuildLeft
	swapped.Keys = nil
	swapped.ProbeRows = math.Inf(1)
	for i, key := range j.Keys {
		swapped.Keys = append(swapped.Keys, JoinKey{Probe: columns[keyAt[i]], Build: key.Probe, NullSafe: key.NullSafe})
	}
	return &swapped
}

// KeepsProbeRows reports whether a probe row that has no match can be in the output.
func (j *Join) KeepsProbeRows() bool {
	return keepsUnmatched(j.Kind, !j.BuildLeft)
}

// KeepsBuildRows reports whether a build row that has no match can be in the output.
func (j *Join) KeepsBuildRows() bool {
	return keepsUnmatched(j.Kind, j.BuildLeft)
}

func keepsUnmatched(kind plan.JoinKind, left bool) bool {
	switch kind {
	case plan.Inner, plan.Semi:
		return false
	case plan.FullOuter:
		return true
	case plan.RightOuter:
		return !left
	default:
		return left
	}
}

// splitCondition finds the parts of cond that an index on the build side can answer.
func (j *Join) splitCondition(cond expr.Expr) {
	probe, build := expr.SetOf(j.Probe.Output()), expr.SetOf(j.Build.Output())
	var residual []expr.Expr
	var below, above *JoinKey
	for _, term := range expr.Conjuncts(cond) {
		op, key := acrossSides(term, probe, build)
		switch op {
		case expr.OpEqual, expr.OpNullSafeEqual:
			j.Keys = append(j.Keys, key)
			continue
		case expr.OpLess, expr.OpLessOrEqual:
			below = &key
		case expr.OpGreater, expr.OpGreaterOrEqual:
			above = &key
		}
		residual = append(residual, term)
	}
	if len(residual) > 0 {
		j.Residual = expr.And(residual...)
	}
	if len(j.Keys) > 0 {
		return
	}
	j.Below, j.Above = below, above
	if op, key := acrossSides(j.Test, probe, build); op == expr.OpEqual && j.Residual == nil {
		j.Keys = []JoinKey{key}
		j.NullAware = true
		j.Test = nil
	}
}

// acrossSides matches a comparison of the build side with the probe side, and returns it in that order.
func acrossSides(term expr.Expr, probe, build expr.Set) (string, JoinKey) {
	call, ok := term.(*expr.Call)
	if !ok || !expr.Deterministic(call) {
		return "", JoinKey{}
	}
	mirrored, ok := expr.Mirror(call.Name)
	if !ok {
		return "", JoinKey{}
	}
	a, b := call.Args[0], call.Args[1]
	nullSafe := call.Name == expr.OpNullSafeEqual
	switch {
	case build.Covers(a) && probe.Covers(b):
		return call.Name, JoinKey{Build: a, Probe: b, NullSafe: nullSafe}
	case build.Covers(b) && probe.Covers(a):
		return mirrored, JoinKey{Build: b, Probe: a, NullSafe: nullSafe}
	default:
		return "", JoinKey{}
	}
}
