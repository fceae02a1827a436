package randomquery

import (
	"fmt"
	"slices"
	"strings"
)

// maxRows bounds the size of a join, so that every query is quick.
const maxRows = 4000

// A Query is the text of a SELECT statement.
type Query struct {
	SQL string
	// Ordered says that the order of the rows is part of the answer.
	Ordered bool
}

// relation is a query, or a part of a FROM clause.
type relation struct {
	sql     string
	columns scope
	rows    int // at most
}

// Next returns another query.
func (g *Generator) Next() Query {
	g.visible = slices.Clone(g.Tables)
	g.aliases = 0
	with := ""
	if g.chance(15) {
		body := g.query(g.shape(), 1)
		shared := Table{Name: "w", columns: body.columns, rows: body.rows}
		g.visible = append(g.visible, shared, shared, shared, shared)
		with = "WITH w AS (" + body.sql + ") "
	}
	body := g.query(g.shape(), pick(g, 1, 1, 2))
	if g.chance(25) {
		return Query{SQL: with + g.sorted(body, pick(g, "", " LIMIT 5")).sql, Ordered: true}
	}
	return Query{SQL: with + body.sql}
}

// shape returns the kinds of a query's columns.
func (g *Generator) shape() []kind {
	return append([]kind{integer}, some(g, 0, 3, func() kind { return pick(g, kinds...) })...)
}

// query returns a query whose columns have the kinds, and are named c0, c1 and so on.
func (g *Generator) query(shape []kind, depth int) relation {
	switch {
	case depth > 0 && g.chance(15):
		left, right := g.query(shape, depth-1), g.query(shape, depth-1)
		operator := pick(g, "UNION", "UNION ALL", "UNION ALL", "INTERSECT", "INTERSECT ALL", "EXCEPT", "EXCEPT ALL")
		return relation{fmt.Sprintf("(%s) %s (%s)", left.sql, operator, right.sql), left.columns, left.rows + right.rows}
	case g.chance(6):
		return g.limited(g.query(shape, depth))
	}
	from := g.from(depth)
	from.sql += g.where(from.columns, depth)
	if g.chance(35) {
		return g.grouped(from, shape)
	}
	windowed := g.chance(22)
	apart := g.random.IntN(len(shape) + 1)
	return g.selectFrom(from, shape, func(i int, k kind) string {
		switch {
		case windowed && (i == apart || g.chance(40)):
			return g.window(from.columns, k, i == apart)
		case depth > 0 && !windowed && g.chance(10):
			return g.scalarSubquery(from.columns, k, depth-1)
		case depth > 0 && !windowed && k == boolean && g.chance(30):
			return g.exists(from.columns, depth-1)
		}
		return g.expression(from.columns, k, 2)
	})
}

func (g *Generator) selectFrom(from relation, shape []kind, item func(int, kind) string) relation {
	var items []string
	var columns scope
	for i, k := range shape {
		columns = append(columns, column{fmt.Sprint("c", i), k})
		items = append(items, item(i, k)+" AS "+columns[i].name)
	}
	distinct := pick(g, "", "", "", "", "", "", "DISTINCT ")
	return relation{"SELECT " + distinct + list(items) + " FROM " + from.sql, columns, from.rows}
}

func (g *Generator) grouped(from relation, shape []kind) relation {
	var keys scope
	for _, key := range some(g, 0, 3, func() column { return pick(g, from.columns...) }) {
		if !slices.Contains(keys, key) {
			keys = append(keys, key)
		}
	}
	results := slices.Clone(keys)
	for _, k := range shape {
		results = append(results, column{g.aggregate(from.columns, k, ""), k})
	}
	var having []string
	if g.chance(25) {
		having = append(having, g.predicate(results, 1))
	}
	switch {
	case len(keys) == 0:
		from.rows = 1
	case g.chance(20):
		from.sql += " GROUP BY " + pick(g, "ROLLUP", "CUBE") + " (" + list(keys.names()) + ")"
		from.rows <<= len(keys)
		results = append(results, column{"grouping(" + keys[0].name + ")", integer})
		having = append(having, "count(*) > 0")
	default:
		from.sql += " GROUP BY " + list(keys.names())
	}
	if having != nil {
		from.sql += " HAVING " + strings.Join(having, " AND ")
	}
	return g.selectFrom(from, shape, func(i int, k kind) string {
		if i == 0 { // makes it an aggregation even without keys
			return results[len(keys)].name
		}
		return g.expression(results, k, 1)
	})
}

// sorted orders a query by all of its columns.
func (g *Generator) sorted(r relation, limit string) relation {
	names := r.columns.names()
	g.random.Shuffle(len(names), func(i, j int) { names[i], names[j] = names[j], names[i] })
	r.sql = fmt.Sprintf("SELECT * FROM %s ORDER BY %s%s", g.derived(r).sql, g.sortKeys(names), limit)
	return r
}

func (g *Generator) limited(r relation) relation {
	r.rows = g.random.IntN(9)
	return g.sorted(r, fmt.Sprint(" LIMIT ", r.rows, pick(g, "", "", " OFFSET 2")))
}

// aliased names a table or a query in parentheses.
func (g *Generator) aliased(sql string, columns scope, rows int) relation {
	g.aliases++
	alias := fmt.Sprint("r", g.aliases)
	r := relation{sql: sql + " AS " + alias, rows: rows}
	for _, c := range columns {
		r.columns = append(r.columns, column{alias + "." + c.name, c.kind})
	}
	return r
}

func (g *Generator) derived(r relation) relation {
	return g.aliased("("+r.sql+")", r.columns, r.rows)
}

func (g *Generator) source(depth int) relation {
	if depth > 0 && g.chance(35) {
		return g.derived(g.query(g.shape(), depth-1))
	}
	t := pick(g, g.visible...)
	if t.rows < 3 { // an almost empty table empties most queries
		t = pick(g, g.visible...)
	}
	return g.aliased(t.Name, t.columns, t.rows)
}

func (g *Generator) from(depth int) relation {
	left := g.source(depth)
	for range pick(g, 0, 0, 1, 1, 1, 2, 3) - min(1, 2-depth)*g.random.IntN(2) {
		right := g.source(depth)
		join := pick(g, "JOIN", "JOIN", "JOIN", "LEFT JOIN", "LEFT JOIN", "RIGHT JOIN", "FULL JOIN", "SEMI JOIN", "ANTI JOIN")
		rows := (left.rows + 1) * (right.rows + 1)
		if rows > maxRows {
			break
		}
		condition := g.link(left.columns, right.columns)
		if g.chance(7) {
			right.sql += " WHERE " + condition
			right = g.lateral(right)
			join = pick(g, "JOIN LATERAL", "LEFT JOIN LATERAL")
			condition = "true"
		}
		left.sql += fmt.Sprintf(" %s %s ON %s", join, right.sql, condition)
		if join != "SEMI JOIN" && join != "ANTI JOIN" {
			left.columns = slices.Concat(left.columns, right.columns)
			left.rows = rows
		}
	}
	return left
}

// lateral makes a derived table of a correlated FROM clause.
func (g *Generator) lateral(from relation) relation {
	aggregated := g.chance(40)
	r := g.selectFrom(from, g.shape(), func(_ int, k kind) string {
		if aggregated {
			return g.aggregate(from.columns, k, "")
		}
		return g.expression(from.columns, k, 1)
	})
	if aggregated { // under DISTINCT, DuckDB loses the row that an aggregation of no rows has
		r.sql = strings.Replace(r.sql, "SELECT DISTINCT ", "SELECT ", 1)
	}
	if g.chance(25) {
		r = g.limited(r)
	}
	return g.derived(r)
}

func (g *Generator) where(s scope, depth int) string {
	terms := some(g, 0, pick(g, 1, 1, 2), func() string {
		if depth == 0 || g.chance(55) {
			return g.predicate(s, 2)
		}
		if g.chance(25) {
			return "(" + g.predicate(s, 0) + " OR " + g.subqueryTest(s, depth-1) + ")"
		}
		return g.subqueryTest(s, depth-1)
	})
	if len(terms) == 0 {
		return ""
	}
	return " WHERE " + strings.Join(terms, " AND ")
}

// correlated returns a FROM clause, most often with a WHERE clause that refers to the outer scope.
func (g *Generator) correlated(outer scope, depth int) relation {
	from := g.source(depth)
	if g.chance(20) {
		from = g.from(depth)
	}
	where := g.where(from.columns, depth)
	switch {
	case g.chance(25):
		from.sql += where
	case where == "":
		from.sql += " WHERE " + g.link(outer, from.columns)
	default:
		from.sql += where + " AND (" + g.link(outer, from.columns) + ")"
	}
	return from
}

func (g *Generator) exists(outer scope, depth int) string {
	from := g.correlated(outer, depth)
	if g.chance(15) {
		from.sql += " GROUP BY " + pick(g, from.columns...).name + " HAVING count(*) > 1"
	}
	return "(" + pick(g, "", "NOT ") + "EXISTS (SELECT 1 FROM " + from.sql + "))"
}

func (g *Generator) scalarSubquery(outer scope, k kind, depth int) string {
	from := g.correlated(outer, depth)
	value := g.aggregate(from.columns, k, "")
	if g.chance(20) {
		value = "coalesce(" + value + ", " + g.literal(k) + ")"
	}
	return "(SELECT " + value + " FROM " + from.sql + ")"
}

func (g *Generator) subqueryTest(outer scope, depth int) string {
	k := pick(g, outer...).kind
	x := g.expression(outer, k, 1)
	switch g.random.IntN(3) {
	case 0:
		return g.exists(outer, depth)
	case 1:
		return fmt.Sprintf("(%s %s %s)", x, g.comparator(), g.scalarSubquery(outer, k, depth))
	}
	from := g.correlated(outer, depth)
	return fmt.Sprintf("(%s %sIN (SELECT %s FROM %s))", x, pick(g, "", "NOT "), g.expression(from.columns, k, 1), from.sql)
}
