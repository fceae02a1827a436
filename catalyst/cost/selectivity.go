package cost

import (
	"maps"

	"github.com/gosql/gosql/catalyst/expr"
	"github.com/gosql/gosql/columnar"
)

// The share of rows that a condition is taken to keep when statistics say nothing.
const (
	equalityShare = 0.05
	outlierShare  = 0.01
	patternShare  = 0.1
	rangeShare    = 1.0 / 3
	unknownShare  = 0.25
)

// Selectivity estimates the share of the combinations of the inputs' rows for which cond is true.
func Selectivity(cond expr.Expr, inputs ...*Estimate) float64 {
	pairs := &Estimate{Rows: 1, columns: map[expr.ID]column{}}
	for id := range expr.References(cond) {
		for _, input := range inputs {
			if c, ok := input.columns[id]; ok {
				pairs.columns[id] = c
			}
		}
	}
	for _, input := range inputs {
		pairs.Rows = max(pairs.Rows, input.Rows)
	}
	return pairs.share(cond, map[expr.ID]column{})
}

func (s *Estimate) filter(cond expr.Expr) *Estimate {
	narrowed := map[expr.ID]column{}
	filtered := s.sample(s.Rows * s.share(cond, narrowed))
	for id, c := range narrowed {
		c.distinct = min(c.distinct, filtered.Rows)
		c.aliveRows = min(c.aliveRows, filtered.Rows)
		filtered.columns[id] = c
	}
	return filtered
}

// share estimates the share of rows that meet cond, among those whose columns are as narrowed
// says. It adds to narrowed what cond tells, so that the two ends of a range are taken together.
func (s *Estimate) share(cond expr.Expr, narrowed map[expr.ID]column) float64 {
	if cond == nil || expr.Equal(cond, expr.True) {
		return 1
	}
	call, ok := cond.(*expr.Call)
	if !ok {
		return 0.5
	}
	switch call.Name {
	case expr.OpAnd:
		share := 1.0
		for _, term := range call.Args {
			share *= s.share(term, narrowed)
		}
		return share
	case expr.OpOr:
		missed := 1.0
		for _, term := range call.Args {
			missed *= 1 - s.share(term, maps.Clone(narrowed))
		}
		return 1 - missed
	case expr.OpNot:
		return max(1-s.share(call.Args[0], maps.Clone(narrowed)), equalityShare)
	case expr.OpCoalesce:
		return s.share(call.Args[0], narrowed)
	case expr.OpIsNull:
		return max(s.describe(call.Args[0]).nulls, equalityShare/10)
	case expr.OpIsNotNull:
		return 1 - s.describe(call.Args[0]).nulls
	case expr.OpIn:
		return s.restrict(call.Args[0], narrowed, func(c *column) float64 { return c.keepValues(float64(len(call.Args) - 1)) })
	case "like", "ilike", "rlike", "contains", "startswith", "endswith":
		return patternShare
	}
	if _, compares := expr.Mirror(call.Name); !compares {
		return unknownShare
	}
	return s.comparisonShare(call, narrowed)
}

func (s *Estimate) comparisonShare(call *expr.Call, narrowed map[expr.ID]column) float64 {
	equates := call.Name == expr.OpEqual || call.Name == expr.OpNullSafeEqual
	if operand, op, value, ok := expr.AsComparison(call); ok && op != expr.OpNotEqual {
		return s.restrict(operand, narrowed, func(c *column) float64 {
			if equates {
				return c.keepValues(1)
			}
			return c.keepRange(op, value)
		})
	}
	if !equates && call.Name != expr.OpNotEqual {
		return rangeShare
	}
	a, b := s.describe(call.Args[0]), s.describe(call.Args[1])
	equal := 1 / max(a.distinct, b.distinct, 1)
	if equates {
		return equal
	}
	return max(1-equal, 0.5)
}

// restrict applies keep, which narrows a column and returns the share of its values that are left, to operand.
func (s *Estimate) restrict(operand expr.Expr, narrowed map[expr.ID]column, keep func(*column) float64) float64 {
	c := s.describe(operand)
	bare, isBare := operand.(*expr.Column)
	if isBare {
		if known, ok := narrowed[bare.ID]; ok {
			c = known
		}
	}
	share := keep(&c)
	c.distinct, c.domain = max(c.distinct*share, 1), max(c.domain*share, 1)
	share *= 1 - c.nulls
	c.nulls = 0
	if isBare {
		narrowed[bare.ID] = c
	}
	return share
}

func (c *column) keepValues(count float64) float64 {
	share := count / c.domain
	if c.guessed {
		share = max(share, min(count*equalityShare, 0.5))
		c.distinct, c.domain = min(c.distinct, count/share), min(c.domain, count/share)
	}
	c.guessed = false
	return min(share, 1)
}

func (c *column) keepRange(op string, value columnar.Value) float64 {
	bound, ok := position(value)
	if !ok || !c.ranged {
		return rangeShare
	}
	step := spacing(value.Type)
	before := c.high - c.low + step
	switch op {
	case expr.OpLess:
		c.high = min(c.high, bound-step)
	case expr.OpLessOrEqual:
		c.high = min(c.high, bound)
	case expr.OpGreater:
		c.low = max(c.low, bound+step)
	default:
		c.low = max(c.low, bound)
	}
	if before <= 0 {
		return 1
	}
	least := 1 / c.domain
	if c.guessed {
		least = max(least, outlierShare)
	}
	return min(max((c.high-c.low+step)/before, least), 1)
}
