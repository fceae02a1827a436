package cost

import (
	"math"

	"github.com/gosql/gosql/catalyst/expr"
	"github.com/gosql/gosql/catalyst/plan"
	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/types"
)

// An Estimate describes the rows of a plan.
type Estimate struct {
	Rows    float64
	columns map[expr.ID]column
}

// A column describes the values of a column or an expression.
type column struct {
	// distinct is how many values occur. They are drawn from domain values, a number that
	// conditions on other columns do not reduce.
	distinct, domain float64
	// guessed is set when nothing but the number of rows bounds distinct.
	guessed bool
	// nulls is the share of rows that are NULL.
	nulls float64
	// low and high bound the values, if ranged.
	low, high float64
	ranged    bool
	// table identifies the table that the values come from. It has tableRows, of which aliveRows are left.
	table                expr.ID
	tableRows, aliveRows float64
}

func baseColumn(rows float64, table expr.ID) column {
	return column{distinct: rows, domain: rows, guessed: true, table: table, tableRows: rows, aliveRows: rows}
}

func ofScan(scan *plan.Scan) *Estimate {
	statistics := scan.Relation.Statistics(scan.Indexes)
	rows := max(statistics.Rows, 1)
	estimate := &Estimate{Rows: rows, columns: make(map[expr.ID]column, len(scan.Columns))}
	for i, known := range statistics.Columns {
		c := baseColumn(rows, scan.Columns[0].ID)
		c.nulls = min(known.Nulls/rows, 1)
		low, hasLow := position(known.Min)
		high, hasHigh := position(known.Max)
		if hasLow && hasHigh && low <= high {
			c.low, c.high, c.ranged = low, high, true
			if step := spacing(scan.Columns[i].T); step > 0 {
				c.distinct, c.guessed = min(rows, (high-low)/step+1), false
			}
		}
		if known.Distinct > 0 {
			c.distinct, c.guessed = max(min(c.distinct, known.Distinct), 1), false
		}
		c.domain = c.distinct
		estimate.columns[scan.Columns[i].ID] = c
	}
	return estimate
}

// position places a value on the number line.
func position(x columnar.Value) (float64, bool) {
	switch {
	case x.Type == nil || x.Null:
		return 0, false
	case x.Type.IsFloating():
		return x.Float, !math.IsNaN(x.Float) && !math.IsInf(x.Float, 0)
	case x.Type.Kind == types.KindDecimal:
		unscaled, small := x.Decimal.Int64()
		return float64(unscaled) * spacing(x.Type), small
	default:
		return float64(x.Int), spacing(x.Type) > 0
	}
}

// spacing returns the distance between neighbouring values of t, or 0 if they have none.
func spacing(t *types.Type) float64 {
	switch {
	case t.Kind == types.KindDecimal:
		return math.Pow10(-t.Scale)
	case t.IsIntegral(), t.IsDatetime(), t.Kind == types.KindBoolean:
		return 1
	}
	return 0
}

// describe estimates the values of e.
func (s *Estimate) describe(e expr.Expr) column {
	switch e := e.(type) {
	case *expr.Column:
		if c, ok := s.columns[e.ID]; ok {
			return c
		}
		return baseColumn(s.Rows, e.ID)
	case *expr.Cast:
		c := s.describe(e.Arg)
		c.ranged = c.ranged && e.To.IsNumeric() && e.Arg.Type().IsNumeric()
		return c
	case *expr.Case:
		values := s.describe(e.Else()).distinct
		for i := range e.Branches() {
			_, then := e.Branch(i)
			values += s.describe(then).distinct
		}
		return s.computed(values)
	}
	used := expr.References(e).Sorted()
	if len(used) != 1 {
		if !expr.Deterministic(e) {
			return baseColumn(s.Rows, 0)
		}
		return s.computed(s.Distinct(expr.List(used)))
	}
	c := s.describe(used[0])
	if c.ranged && used[0].T.Kind == types.KindDate && e.Type().IsIntegral() {
		// A part of a date, such as its year or month, has far fewer values than there are days.
		c.distinct, c.domain = math.Sqrt(c.distinct), math.Sqrt(c.domain)
	}
	c.ranged, c.guessed = false, true
	return c
}

func (s *Estimate) computed(values float64) column {
	c := baseColumn(s.Rows, 0)
	c.distinct = min(values, s.Rows)
	c.domain = c.distinct
	return c
}

// Distinct estimates the number of different combinations of keys. Those of one table have no
// more combinations than it has rows.
func (s *Estimate) Distinct(keys []expr.Expr) float64 {
	var tables []column
	for _, key := range keys {
		c := s.describe(key)
		merged := false
		for i := range tables {
			if t := &tables[i]; t.table == c.table {
				t.distinct = min(t.distinct*c.distinct, max(t.aliveRows, c.aliveRows))
				merged = true
			}
		}
		if !merged {
			tables = append(tables, c)
		}
	}
	combinations := 1.0
	for _, t := range tables {
		combinations = min(combinations*max(t.distinct, 1), s.Rows)
	}
	return combinations
}

func (s *Estimate) project(items []expr.Named) *Estimate {
	projected := &Estimate{Rows: s.Rows, columns: make(map[expr.ID]column, len(items))}
	for _, item := range items {
		projected.columns[item.Column.ID] = s.describe(item.Expr)
	}
	return projected
}

// group estimates an aggregate. A count or a sum is taken to be at most twice its mean, so that a
// HAVING that looks for unusual groups is seen to keep few.
func (s *Estimate) group(a *plan.Aggregate) *Estimate {
	groups := s.project(a.Keys).withRows(s.Distinct(expr.Definitions(a.Keys)))
	for _, item := range a.Aggregates {
		call, c := item.Expr.(*expr.Aggregate), baseColumn(groups.Rows, item.Column.ID)
		switch call.Name {
		case "count":
			c.ranged, c.high = true, 2*s.Rows/groups.Rows
		case "sum":
			summed := s.describe(call.Args[0])
			c.ranged = summed.ranged && summed.low >= 0
			c.high = (summed.low + summed.high) * s.Rows / groups.Rows
		}
		groups.columns[item.Column.ID] = c
	}
	return groups
}

// withRows returns a copy of s with another number of rows, and the same values as far as they fit.
func (s *Estimate) withRows(rows float64) *Estimate {
	changed := &Estimate{Rows: max(rows, 1), columns: make(map[expr.ID]column, len(s.columns))}
	for id, c := range s.columns {
		c.distinct = min(c.distinct, changed.Rows)
		c.aliveRows = min(c.aliveRows, changed.Rows)
		changed.columns[id] = c
	}
	return changed
}

// sample returns the estimate for so many rows, drawn at random.
func (s *Estimate) sample(rows float64) *Estimate {
	sampled := s.withRows(rows)
	if sampled.Rows >= s.Rows {
		return sampled
	}
	missed := math.Log1p(-sampled.Rows / s.Rows)
	surviving := func(values float64) float64 { return max(-values*math.Expm1(missed*s.Rows/values), 1) }
	for id, c := range sampled.columns {
		c.distinct = min(c.distinct, surviving(s.columns[id].distinct))
		c.aliveRows = min(c.aliveRows, surviving(s.columns[id].aliveRows))
		sampled.columns[id] = c
	}
	return sampled
}

// concatenate estimates the rows of all parts, each of which gives values for columns.
func concatenate(columns []*expr.Column, parts []*Estimate, values [][]expr.Expr) *Estimate {
	all := &Estimate{columns: make(map[expr.ID]column, len(columns))}
	for _, part := range parts {
		all.Rows += part.Rows
	}
	for i, output := range columns {
		merged := baseColumn(max(all.Rows, 1), columns[0].ID)
		merged.distinct, merged.domain, merged.guessed = 1, 1, false
		merged.low = math.Inf(1)
		merged.high = math.Inf(-1)
		merged.ranged = len(parts) > 0
		constants := 0.0
		for k, part := range parts {
			c := part.describe(values[k][i])
			if c.domain == 1 {
				constants++
			}
			// Parts mostly draw on the same values, unless they are labelled by constants.
			merged.distinct = max(merged.distinct, c.distinct, constants)
			merged.domain = max(merged.domain, c.domain, constants)
			merged.low, merged.high = min(merged.low, c.low), max(merged.high, c.high)
			merged.ranged = merged.ranged && c.ranged
			merged.guessed = merged.guessed || c.guessed
			merged.nulls += c.nulls * part.Rows / all.Rows
		}
		all.columns[output.ID] = merged
	}
	return all
}
