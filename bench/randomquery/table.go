package randomquery

import (
	"fmt"
	"math/rand/v2"
	"strings"
)

// kind is a family of types whose values can be compared with each other.
type kind int

const (
	integer kind = iota
	text
	decimal
	double
	date
	boolean
)

// kinds is weighted, so that most relations have columns that can be joined.
var kinds = []kind{integer, integer, integer, integer, integer, text, text, decimal, double, date, boolean}

type column struct {
	name string
	kind kind
}

// A Table is a named list of rows.
type Table struct {
	Name string
	// Query yields the rows, in either dialect.
	Query string

	columns []column
	rows    int
}

// A Generator makes the queries of one seed.
type Generator struct {
	// Tables are what the queries read.
	Tables []Table

	random *rand.Rand
	// visible holds the tables and the common table expressions in scope.
	visible []Table
	aliases int
}

// New returns a generator with fresh tables.
func New(seed uint64) *Generator {
	g := &Generator{random: rand.New(rand.NewPCG(seed, 0))}
	for i, rows := range []int{g.random.IntN(3), 4 + g.random.IntN(4), 6 + g.random.IntN(6), 8 + g.random.IntN(8), 20 + g.random.IntN(60)} {
		g.Tables = append(g.Tables, g.table(fmt.Sprint("t", i), rows))
	}
	return g
}

// table makes a table with a unique id, and other columns with few values and their own share of NULLs.
func (g *Generator) table(name string, rows int) Table {
	columns := []column{{"id", integer}, {"a", integer}, {"b", integer}, {"s", text}, {"m", decimal}, {"f", double}, {"d", date}, {"p", boolean}}
	types := []string{"BIGINT", "INT", "BIGINT", "STRING", "DECIMAL(9, 2)", "DOUBLE", "DATE", "BOOLEAN"}
	values := make([][]string, rows+1) // VALUES cannot be empty, so it has a last row that is left out
	var items, names []string
	for i, c := range columns {
		nulls := pick(g, 0, 10, 25, 60)
		for row := range values {
			value := g.literal(c.kind)
			if i == 0 {
				value = fmt.Sprint(row)
			} else if g.chance(nulls) {
				value = "NULL"
			}
			values[row] = append(values[row], value)
		}
		items = append(items, fmt.Sprintf("CAST(%s AS %s) AS %[1]s", c.name, types[i]))
		names = append(names, c.name)
	}
	tuples := make([]string, len(values))
	for row := range values {
		tuples[row] = "(" + list(values[row]) + ")"
	}
	query := fmt.Sprintf("SELECT %s FROM (VALUES %s) AS v(%s) WHERE id < %d", list(items), list(tuples), list(names), rows)
	return Table{Name: name, Query: query, columns: columns, rows: rows}
}

func (g *Generator) literal(k kind) string {
	switch k {
	case integer:
		return pick(g, "0", "1", "1", "2", "2", "3", "4", "5", "7", "(-1)", "(-3)", "1000")
	case text:
		return pick(g, "''", "'a'", "'a'", "'ab'", "'b'", "'B'", "'é'", "'a longer string, one'", "'a longer string, two'")
	case decimal:
		return pick(g, "0.00", "1.00", "1.50", "2.25", "(-0.75)", "99.99")
	case double: // sums of quarters are exact in any order
		return "CAST(" + pick(g, "0", "0.25", "1", "2", "2.5", "-1.75") + " AS DOUBLE)"
	case date:
		return "DATE '" + pick(g, "1969-12-31", "2020-02-29", "2020-03-01", "2021-07-04") + "'"
	}
	return pick(g, "true", "false")
}

// chance is true that many times in a hundred.
func (g *Generator) chance(percent int) bool {
	return g.random.IntN(100) < percent
}

func pick[T any](g *Generator, choices ...T) T {
	return choices[g.random.IntN(len(choices))]
}

// some returns between least and most results of next.
func some[T any](g *Generator, least, most int, next func() T) []T {
	results := make([]T, least+g.random.IntN(most-least+1))
	for i := range results {
		results[i] = next()
	}
	return results
}

func list(items []string) string {
	return strings.Join(items, ", ")
}
