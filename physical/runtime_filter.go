package physical

import (
	"slices"

	"github.com/gosql/gosql/catalyst/expr"
	"github.com/gosql/gosql/catalyst/plan"
)

// farthestFilter is the most joins that a filter passes, so that in a long chain not each join visits all the others.
const farthestFilter = 32

// offerFilter tells the scans below n that the operator above n will drop rows by their value of key.
// It returns the id under which that operator must publish its filter, or 0 if no scan can use one.
func offerFilter(n Node, key expr.Expr) expr.ID {
	id := expr.NewID()
	if !pushFilter(n, key, id, farthestFilter) {
		return 0
	}
	return id
}

// pushFilter goes down only where dropping an input row drops just the output rows with that key.
func pushFilter(n Node, key expr.Expr, id expr.ID, joins int) bool {
	column := keyColumn(key)
	if column == nil || expr.IndexOf(n.Output(), column.ID) < 0 {
		return false
	}
	through := func(input Node, items []expr.Named) bool {
		definition := items[expr.IndexOf(expr.Defined(items), column.ID)].Expr
		return !slices.ContainsFunc(items, func(item expr.Named) bool { return !expr.Deterministic(item.Expr) }) &&
			pushFilter(input, expr.Substitute(key, map[expr.ID]expr.Expr{column.ID: definition}), id, joins)
	}
	switch n := n.(type) {
	case *Scan:
		n.RuntimeFilters = append(n.RuntimeFilters, RuntimeFilter{ID: id, Key: key})
		return true
	case *Filter:
		return expr.Deterministic(n.Cond) && pushFilter(n.Input, key, id, joins)
	case *Project:
		return through(n.Input, n.Items)
	case *PartialAggregate:
		return through(n.Input, n.Keys)
	case *FinalAggregate, *Exchange, *Sort, *Generate:
		return pushFilter(Inputs(n)[0], key, id, joins)
	case *Subquery:
		return pushFilter(n.Body, key, id, joins)
	case *With:
		return pushFilter(n.Body, key, id, joins)
	case *Window:
		partitionKey := slices.ContainsFunc(n.Input.Keys, func(e expr.Expr) bool { return expr.Equal(e, column) })
		return partitionKey && pushFilter(n.Input, key, id, joins)
	case *Union:
		pushed := false
		for _, input := range n.Inputs {
			same := input.Output()[expr.IndexOf(n.Columns, column.ID)]
			pushed = pushFilter(input, expr.Substitute(key, map[expr.ID]expr.Expr{column.ID: same}), id, joins) || pushed
		}
		return pushed
	case *Join:
		return joins > 0 && pushFilterIntoJoin(n, key, id, joins-1)
	default:
		return false
	}
}

func pushFilterIntoJoin(j *Join, key expr.Expr, id expr.ID, joins int) bool {
	// Dropping rows of one side would turn the other side's matches into NULL-extended rows.
	pushed := !j.KeepsBuildRows() && pushFilter(j.Probe, key, id, joins)
	pushed = !j.KeepsProbeRows() && pushFilter(j.Build, key, id, joins) || pushed
	if j.Kind != plan.Inner && j.Kind != plan.Semi {
		return pushed
	}
	for _, equal := range j.Keys {
		switch {
		case expr.Equal(equal.Probe, key):
			return pushFilter(j.Build, equal.Build, id, joins) || pushed
		case expr.Equal(equal.Build, key):
			return pushFilter(j.Probe, equal.Probe, id, joins) || pushed
		}
	}
	return pushed
}

// keyColumn returns the column that key is, or safely casts. Other keys are not worth computing twice.
func keyColumn(key expr.Expr) *expr.Column {
	if cast, ok := key.(*expr.Cast); ok && !expr.CanFail(cast) {
		return keyColumn(cast.Arg)
	}
	column, _ := key.(*expr.Column)
	return column
}
