package optimizer_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/gosql/gosql/internal/sqlerr"
)

var randomQueries = flag.Int("queries", 300, "how many random queries TestRandomQueries runs")

// TestRandomQueries checks that the optional rules change no answer.
func TestRandomQueries(t *testing.T) {
	f := newFixture(t)
	refused := 0
	for seed := range *randomQueries {
		sql := randomQuery(seed)
		if _, err := f.tryAnalyze(sql); strings.HasPrefix(string(sqlerr.ClassOf(err)), "UNSUPPORTED_SUBQUERY") {
			refused++ // as Spark does, for an outer column in some places
			continue
		}
		f.checkAnswers(t, sql, f.analyze(t, sql))
		if t.Failed() {
			t.Fatalf("with seed %d", seed)
		}
	}
	if refused > *randomQueries/2 {
		t.Errorf("the analyzer refused %d of %d queries", refused, *randomQueries)
	}
}

func randomQuery(seed int) string {
	g := &generator{Rand: rand.New(rand.NewPCG(uint64(seed), 1))}
	return g.query(1+seed%3, nil)
}

// A generator writes queries that cannot fail, whose two integer columns are named p and q.
type generator struct {
	*rand.Rand
	aliases int
}

func (g *generator) oneOf(choices ...string) string {
	return choices[g.IntN(len(choices))]
}

func (g *generator) alias() (name string, columns []string) {
	g.aliases++
	name = fmt.Sprint("r", g.aliases)
	return name, []string{name + ".p", name + ".q"}
}

func (g *generator) table(depth int, outer []string) (text string, columns []string) {
	name, columns := g.alias()
	if depth > 0 && g.IntN(3) == 0 {
		return fmt.Sprintf("(%s) %s", g.query(depth-1, outer), name), columns
	}
	return fmt.Sprintf("(SELECT %s) %s", g.oneOf("a p, b q FROM t", "x p, y q FROM u", "buyer p, units q FROM sale", "person_id p, town q FROM person"), name), columns
}

func (g *generator) from(depth int, outer []string) (text string, columns []string) {
	text, columns = g.table(depth, outer)
	for range g.IntN(min(depth, 2) + 1) {
		kind := g.oneOf("JOIN", "JOIN", "LEFT JOIN", "RIGHT JOIN", "FULL JOIN", "SEMI JOIN", "ANTI JOIN", "JOIN LATERAL", "LEFT JOIN LATERAL")
		right, added := g.table(depth, outer)
		if strings.HasSuffix(kind, "LATERAL") {
			right, added = g.alias()
			right = fmt.Sprintf("(%s) %s", g.query(depth-1, columns), right)
		}
		text += fmt.Sprintf(" %s %s ON %s = %s", kind, right, g.oneOf(columns...), added[0])
		if g.IntN(3) == 0 {
			text += " AND " + g.condition(0, slices.Concat(columns, added), nil)
		}
		if kind != "SEMI JOIN" && kind != "ANTI JOIN" {
			columns = append(columns, added...)
		}
	}
	return text, columns
}

func (g *generator) value(depth int, columns, outer []string) string {
	column := g.oneOf(columns...)
	switch choice := g.IntN(8); {
	case choice == 0:
		return fmt.Sprintf("coalesce(%s, %d)", column, g.IntN(3))
	case choice == 1:
		return fmt.Sprintf("%s + %s", column, g.oneOf(slices.Concat(outer, []string{"1"})...))
	case choice == 2 && depth > 0:
		from, inner := g.from(depth-1, columns)
		return fmt.Sprintf("(SELECT %s(%s) FROM %s WHERE %s)", g.oneOf("count", "min", "sum"), g.oneOf(inner...), from, g.condition(depth-1, inner, columns))
	}
	return column
}

func (g *generator) condition(depth int, columns, outer []string) string {
	switch choice := g.IntN(10); {
	case choice < 2:
		return fmt.Sprintf("(%s %s %s)", g.condition(depth, columns, outer), g.oneOf("AND", "OR"), g.condition(0, columns, outer))
	case choice < 3:
		return g.oneOf(columns...) + g.oneOf(" IS NULL", " IS NOT NULL", " NOT IN (1, 10)")
	case choice < 5 && depth > 0:
		test := g.oneOf("EXISTS", "NOT EXISTS", g.oneOf(columns...)+" IN", g.oneOf(columns...)+" NOT IN")
		return fmt.Sprintf("%s (SELECT p FROM (%s) s)", test, g.query(depth-1, columns))
	}
	others := outer
	if len(outer) == 0 || g.IntN(4) == 0 {
		others = slices.Concat(columns, []string{"1", "3", "10"})
	}
	return fmt.Sprintf("(%s %s %s)", g.value(depth, columns, nil), g.oneOf("=", "=", "<", ">=", "<>", "IS NOT DISTINCT FROM"), g.oneOf(others...))
}

func (g *generator) query(depth int, outer []string) string {
	from, columns := g.from(depth, outer)
	if g.IntN(4) > 0 {
		from += " WHERE " + g.condition(depth, columns, outer)
	}
	a, b := g.oneOf(columns...), g.oneOf(columns...)
	plain := func() string {
		return fmt.Sprintf("SELECT %s p, %s q FROM %s", g.value(depth, columns, outer), g.value(depth, columns, outer), from)
	}
	switch choice := g.IntN(12); {
	case choice < 2:
		return fmt.Sprintf("SELECT %s p, %s(%s) q FROM %s GROUP BY %[1]s", a, g.oneOf("count", "sum", "max"), b, from)
	case choice == 2:
		return fmt.Sprintf("SELECT count(%s%s) p, max(%s) q FROM %s", g.oneOf("", "DISTINCT "), a, b, from)
	case choice == 3:
		return fmt.Sprintf("SELECT %s p, sum(%s) OVER (PARTITION BY %[1]s) q FROM %[3]s", a, b, from)
	case choice == 4:
		return plain() + " ORDER BY 1 NULLS FIRST, 2 DESC NULLS LAST LIMIT 2" + g.oneOf("", " OFFSET 1")
	case choice == 5 && depth > 0:
		return fmt.Sprintf("(%s) %s (%s)", plain(), g.oneOf("UNION", "UNION ALL", "EXCEPT", "INTERSECT ALL", "EXCEPT ALL"), g.query(depth-1, outer))
	case choice == 6 && len(outer) == 0:
		return fmt.Sprintf("SELECT %s p, count(*) + max(%s) q FROM %s GROUP BY %s (%[1]s, %[5]s)", a, b, from, g.oneOf("ROLLUP", "CUBE"), g.oneOf(columns...))
	case choice == 7:
		return fmt.Sprintf("SELECT sum(CASE WHEN %s > 1 THEN %s END) p, sum(%[2]s) FILTER (WHERE %[1]s < 3) q FROM %[3]s", a, b, from)
	case choice == 8:
		name, _ := g.alias()
		return fmt.Sprintf("SELECT * FROM (WITH %s AS (%s) SELECT l.p, r.q FROM %[1]s l JOIN %[1]s r ON l.p = r.p WHERE l.q > 1 AND r.q < 30) s", name, plain())
	}
	return plain()
}
