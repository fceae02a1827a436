package randomquery

import (
	"fmt"
	"strings"
)

// scope lists the columns, or the aggregates, that an expression can be made of.
type scope []column

func (s scope) names() []string {
	names := make([]string, len(s))
	for i, c := range s {
		names[i] = c.name
	}
	return names
}

// column returns a column of the kind, or a literal if there is none.
func (g *Generator) column(s scope, k kind) string {
	var names []string
	for _, c := range s {
		if c.kind == k {
			names = append(names, c.name)
		}
	}
	if names == nil {
		return g.literal(k)
	}
	return pick(g, names...)
}

// expression returns a value of the kind that cannot overflow or fail.
func (g *Generator) expression(s scope, k kind, depth int) string {
	if depth == 0 || g.chance(50) {
		if g.chance(8) {
			return g.literal(k)
		}
		return g.column(s, k)
	}
	same := func() string { return g.expression(s, k, depth-1) }
	switch g.random.IntN(8) {
	case 0:
		return fmt.Sprintf("coalesce(%s, %s)", same(), pick(g, same(), g.literal(k)))
	case 1:
		return fmt.Sprintf("CASE WHEN %s THEN %s%s END", g.predicate(s, depth-1), same(), pick(g, "", " ELSE "+same()))
	case 2:
		return fmt.Sprintf("%s(%s, %s)", pick(g, "nullif", "least", "greatest"), same(), same())
	}
	switch k {
	case integer:
		return g.arithmetic(s, depth-1)
	case text:
		return pick(g, "upper("+same()+")", "("+same()+" || "+same()+")", "substr("+same()+", 1, 2)",
			"CAST("+g.column(s, integer)+" AS STRING)")
	case decimal:
		return fmt.Sprintf("CAST(%s %s %s AS DECIMAL(18, 2))", same(), pick(g, "+", "-"), g.expression(s, pick(g, decimal, integer), depth-1))
	case double:
		return fmt.Sprintf("(%s %s %s)", same(), pick(g, "+", "-"), same())
	case date:
		return fmt.Sprintf("(%s + %d)", same(), g.random.IntN(3))
	}
	return g.predicate(s, depth-1)
}

func (g *Generator) arithmetic(s scope, depth int) string {
	x, y := g.expression(s, integer, depth), g.expression(s, integer, depth)
	return pick(g, "("+x+" + "+y+")", "("+x+" - "+y+")", "("+x+" + 1)", "("+x+" % nullif("+y+", 0))", "abs("+x+")", "(- "+x+")",
		"(CAST("+x+" AS BIGINT) * "+y+" % 7)", "length("+g.column(s, text)+")", "year("+g.column(s, date)+")")
}

func (g *Generator) comparator() string {
	return pick(g, "=", "=", "<>", "<", "<=", ">", ">=", "IS NOT DISTINCT FROM", "IS DISTINCT FROM")
}

// predicate returns a condition without subqueries, in parentheses.
func (g *Generator) predicate(s scope, depth int) string {
	if depth > 0 && g.chance(35) {
		x, y := g.predicate(s, depth-1), g.predicate(s, depth-1)
		return "(" + pick(g, x+" AND "+y, x+" OR "+y, x+" OR "+y, "NOT "+x, x+" IS NOT TRUE") + ")"
	}
	k := pick(g, s...).kind
	x := g.expression(s, k, depth)
	not := pick(g, "", "NOT ")
	switch g.random.IntN(10) {
	case 0, 1:
		return fmt.Sprintf("(%s IS %sNULL)", x, not)
	case 2:
		items := some(g, 1, 4, func() string { return pick(g, g.literal(k), g.literal(k), g.literal(k), g.column(s, k), "NULL") })
		return fmt.Sprintf("(%s %sIN (%s))", x, not, list(items))
	case 3:
		return fmt.Sprintf("(%s %sBETWEEN %s AND %s)", x, not, g.literal(k), g.expression(s, k, 0))
	case 4:
		return fmt.Sprintf("(%s %sLIKE '%s')", g.column(s, text), not, pick(g, "a%", "%b", "%n%o%", "_", "%"))
	case 5, 6:
		return fmt.Sprintf("(%s %s %s)", x, g.comparator(), g.literal(k))
	}
	return fmt.Sprintf("(%s %s %s)", x, g.comparator(), g.expression(s, k, depth))
}

// link returns a condition that relates two scopes.
func (g *Generator) link(left, right scope) string {
	both := append(append(scope{}, left...), right...)
	terms := some(g, 1, pick(g, 1, 1, 2, 3), func() string {
		if g.chance(15) {
			return g.predicate(both, 1)
		}
		k := pick(g, integer, integer, pick(g, right...).kind)
		operator := "="
		if g.chance(30) {
			operator = g.comparator()
		}
		return fmt.Sprintf("(%s %s %s)", g.expression(left, k, pick(g, 0, 0, 1)), operator, g.expression(right, k, pick(g, 0, 0, 1)))
	})
	return strings.Join(terms, pick(g, " AND ", " AND ", " AND ", " OR "))
}

// aggregate returns a call whose result has the kind. Its argument always names a column, and it is followed by over.
func (g *Generator) aggregate(s scope, k kind, over string) string {
	name := pick(g, "min", "max")
	argument := g.expression(s, k, 1)
	switch {
	case k == integer && g.chance(40):
		name = "count"
		argument = pick(g, "*", pick(g, s...).name)
	case k == integer && g.chance(15):
		return fmt.Sprintf("CAST(floor(avg(%s)%s * 4 + 0.0001) AS BIGINT)", argument, over)
	case (k == integer || k == decimal || k == double) && g.chance(60):
		name = "sum"
	case k == boolean:
		name = pick(g, "bool_and", "bool_or", name)
	}
	if over != "" {
		return name + "(" + argument + ")" + over
	}
	if argument != "*" && g.chance(20) {
		argument = "DISTINCT " + argument
	}
	if g.chance(12) {
		return fmt.Sprintf("%s(%s) FILTER (WHERE %s)", name, argument, g.predicate(s, 0))
	}
	return name + "(" + argument + ")"
}

// sortKeys gives each name a direction and a place for NULLs.
func (g *Generator) sortKeys(names []string) string {
	keys := make([]string, len(names))
	for i, name := range names {
		keys[i] = name + pick(g, "", "", " DESC", " NULLS LAST", " DESC NULLS FIRST")
	}
	return list(keys)
}

// window returns a window function. One that tells peers apart is ordered by every column, so its
// peers are equal rows; a select list can have just one, as two could pair their results either way.
func (g *Generator) window(s scope, k kind, tellsPeersApart bool) string {
	over := " OVER ("
	if keys := some(g, 0, 2, func() string { return pick(g, s...).name }); len(keys) > 0 {
		over += "PARTITION BY " + list(keys) + " "
	}
	key := pick(g, s...)
	frame := pick(g, "UNBOUNDED PRECEDING AND CURRENT ROW", "CURRENT ROW AND UNBOUNDED FOLLOWING", "2 PRECEDING AND 1 FOLLOWING",
		"3 PRECEDING AND 1 PRECEDING", "1 FOLLOWING AND 4 FOLLOWING", "UNBOUNDED PRECEDING AND 1 PRECEDING", "1 PRECEDING AND UNBOUNDED FOLLOWING")
	if !tellsPeersApart {
		ordered := over + "ORDER BY " + g.sortKeys([]string{key.name})
		switch {
		case k == integer && g.chance(35):
			return pick(g, "rank()", "dense_rank()") + ordered + ")"
		case key.kind == integer && g.chance(50):
			return g.aggregate(s, k, ordered+" RANGE BETWEEN "+frame+")")
		}
		return g.aggregate(s, k, pick(g, over, ordered)+")")
	}
	over += "ORDER BY " + g.sortKeys(append([]string{key.name}, s.names()...))
	rows := over + " ROWS BETWEEN " + frame + ")"
	x := g.column(s, k)
	if k == decimal { // the default of lead is cast to this type, and must fit
		x = "CAST(" + x + " AS DECIMAL(28, 2))"
	}
	if k == integer && g.chance(40) {
		return pick(g, "row_number()", "row_number()", "ntile(3)") + over + ")"
	}
	return pick(g, "lag("+x+")"+over+")", "lead("+x+", 2, "+g.literal(k)+")"+over+")", "first_value("+x+")"+rows,
		"last_value("+x+")"+rows, "nth_value("+x+", 2)"+rows, g.aggregate(s, k, rows), g.aggregate(s, k, rows))
}
