package cost

import (
	"maps"
	"slices"

	"github.com/gosql/gosql/catalyst/expr"
	"github.com/gosql/gosql/catalyst/plan"
)

// minAntiShare is the least share of its rows that an anti join is taken to keep: one is written
// because some rows have no match.
const minAntiShare = 0.2

// A Key is a pair of expressions that a join equates.
type Key struct {
	Left, Right expr.Expr
}

// KeySelectivity estimates the share of the pairs of rows that agree on all keys. Keys that tie
// the same two tables are taken as one composite key, of which the smaller table has each value once.
func KeySelectivity(left, right *Estimate, keys []Key) float64 {
	type composite struct {
		left, right            expr.ID
		values, most, smallest float64
	}
	var composites []composite
	share := 1.0
	for _, key := range keys {
		a, b := left.describe(key.Left), right.describe(key.Right)
		share *= (1 - a.nulls) * (1 - b.nulls)
		values := commonDomain(a, b)
		at := slices.IndexFunc(composites, func(c composite) bool { return c.left == a.table && c.right == b.table })
		if at < 0 {
			composites = append(composites, composite{a.table, b.table, values, values, min(a.tableRows, b.tableRows)})
			continue
		}
		composites[at].values *= values
		composites[at].most = max(composites[at].most, values)
	}
	for _, c := range composites {
		share /= min(c.values, max(c.most, c.smallest))
	}
	return share
}

// commonDomain estimates from how many values two columns that are compared draw theirs.
func commonDomain(a, b column) float64 {
	if b.domain < a.domain {
		a, b = b, a
	}
	const slack = 1.1
	isKey := a.domain*slack >= a.tableRows
	switch {
	case isKey && (b.guessed || a.ranged && b.ranged && b.high-b.low <= slack*(a.high-a.low)):
		return a.domain // b is a foreign key, whose values were overestimated
	case b.distinct <= a.domain:
		return a.domain // a filter has picked, from many keys, ones that are in use
	default:
		return b.domain
	}
}

// joinKeys separates the equalities between the two sides of j from its other conditions.
func joinKeys(j *plan.Join) (keys []Key, others []expr.Expr) {
	left, right := expr.SetOf(j.Left.Output()), expr.SetOf(j.Right.Output())
	for _, term := range expr.Conjuncts(expr.And(j.Cond, j.Test)) {
		call, ok := term.(*expr.Call)
		switch {
		case !ok || call.Name != expr.OpEqual && call.Name != expr.OpNullSafeEqual:
			others = append(others, term)
		case left.Covers(call.Args[0]) && right.Covers(call.Args[1]):
			keys = append(keys, Key{call.Args[0], call.Args[1]})
		case left.Covers(call.Args[1]) && right.Covers(call.Args[0]):
			keys = append(keys, Key{call.Args[1], call.Args[0]})
		default:
			others = append(others, term)
		}
	}
	return keys, others
}

func ofJoin(j *plan.Join, left, right *Estimate) *Estimate {
	keys, others := joinKeys(j)
	residual := Selectivity(expr.And(others...), left, right)
	perPair := KeySelectivity(left, right, keys)
	pairs := left.Rows * right.Rows * perPair * residual
	var leftKeys, rightKeys []expr.Expr
	for _, key := range keys {
		leftKeys, rightKeys = append(leftKeys, key.Left), append(rightKeys, key.Right)
	}
	leftMatched := min(left.Rows*min(right.Distinct(rightKeys)*perPair, 1), pairs)
	rightMatched := min(right.Rows*min(left.Distinct(leftKeys)*perPair, 1), pairs)
	switch j.Kind {
	case plan.Semi:
		return left.sample(leftMatched).agreeing(keys, left, right)
	case plan.Anti:
		return left.sample(max(left.Rows-leftMatched, minAntiShare*left.Rows))
	case plan.Mark:
		return left
	case plan.Single:
		return beside(left, right, left.Rows)
	case plan.LeftOuter:
		return beside(left, right, pairs+left.Rows-leftMatched)
	case plan.RightOuter:
		return beside(left, right, pairs+right.Rows-rightMatched)
	case plan.FullOuter:
		return beside(left, right, pairs+left.Rows-leftMatched+right.Rows-rightMatched)
	default:
		return beside(left.sample(leftMatched), right.sample(rightMatched), pairs).agreeing(keys, left, right)
	}
}

func beside(left, right *Estimate, rows float64) *Estimate {
	both := &Estimate{columns: make(map[expr.ID]column, len(left.columns)+len(right.columns))}
	maps.Copy(both.columns, left.columns)
	maps.Copy(both.columns, right.columns)
	return both.withRows(rows)
}

// agreeing narrows the key columns of s, a new estimate, to the values that both sides have.
func (s *Estimate) agreeing(keys []Key, left, right *Estimate) *Estimate {
	for _, key := range keys {
		a, b := left.describe(key.Left), right.describe(key.Right)
		for _, side := range []expr.Expr{key.Left, key.Right} {
			bare, isBare := side.(*expr.Column)
			if !isBare {
				continue
			}
			if c, ok := s.columns[bare.ID]; ok {
				c.distinct = min(c.distinct, a.distinct, b.distinct)
				c.domain = min(a.domain, b.domain)
				c.nulls = 0
				s.columns[bare.ID] = c
			}
		}
	}
	return s
}
