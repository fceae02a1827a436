package optimizer_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/cockroachdb/datadriven"

	"github.com/gosql/gosql/catalyst/expr"
	"github.com/gosql/gosql/catalyst/optimizer"
	"github.com/gosql/gosql/catalyst/plan"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/internal/sqlerr"
)

// TestRules runs the cases under testdata; -rewrite refreshes them. "optimize" prints the plan after
// the rules first=(...), the required ones and rule=(...), and "rows" prints the answer. Both fail if the named
// rules, or all rules, change the answer. For the argument lateral, see correlate.
func TestRules(t *testing.T) {
	f := newFixture(t)
	tested := map[string]bool{}
	f.env.Trace = func(rule string) { tested[rule] = true }
	datadriven.Walk(t, "testdata", func(t *testing.T, path string) {
		datadriven.RunTest(t, path, func(t *testing.T, d *datadriven.TestData) string {
			var first, rules []string
			d.MaybeScanArgs(t, "first", &first)
			d.MaybeScanArgs(t, "rule", &rules)
			n := f.analyze(t, d.Input)
			if d.HasArg("lateral") {
				n = correlate(f.analyze(t, "SELECT DISTINCT a FROM t"), n)
			}
			optimized, err := optimizer.Apply(n, f.env, slices.Concat(first, []string{"RewriteSetOps", "Decorrelate"}, rules))
			if sqlerr.ClassOf(err) == sqlerr.Internal {
				t.Fatal(err)
			}
			if err != nil {
				return fmt.Sprintf("error %s", sqlerr.ClassOf(err))
			}
			answer := f.checkAnswers(t, d.Input, n, optimized)
			if d.Cmd == "rows" {
				return answer
			}
			return plan.Format(optimized)
		})
	})
	for _, rule := range optimizer.RuleNames() {
		if !tested[rule] {
			t.Errorf("no case makes %s change a plan", rule)
		}
	}
}

// correlate joins outer laterally with inner, whose literals 777 become outer's column. The analyzer
// refuses a correlation in some places where the rules can remove one.
func correlate(outer, inner plan.Node) plan.Node {
	substitute := func(e expr.Expr) expr.Expr {
		if expr.Equal(e, expr.Int(types.Int, 777)) {
			return outer.Output()[0]
		}
		return e
	}
	return &plan.Join{Left: outer, Lateral: true, Right: plan.Transform(inner, func(n plan.Node) plan.Node {
		return plan.MapExpressions(n, func(e expr.Expr) expr.Expr { return expr.Transform(e, substitute) })
	})}
}

// TestWideJoins checks that many tables, connected by their conditions, are joined without a cross product.
func TestWideJoins(t *testing.T) {
	f := newFixture(t)
	for _, count := range []int{12, 30, 70} {
		tables := []string{"town t0"}
		conds := []string{"true"}
		for i := 1; i < count; i++ {
			tables = append(tables, fmt.Sprintf("town t%d", i))
			column := []string{"town_id", "region"}[i%2]
			conds = append(conds, fmt.Sprintf("t%d.%s = t%d.%s", i, column, i/2, column))
		}
		sql := fmt.Sprintf("SELECT count(*) FROM %s WHERE %s", strings.Join(tables, ", "), strings.Join(conds, " AND "))
		optimized, err := optimizer.Optimize(f.analyze(t, sql), f.env)
		if err != nil {
			t.Fatal(err)
		}
		plan.Walk(optimized, func(n plan.Node) {
			if j, ok := n.(*plan.Join); ok && j.Cond == nil {
				t.Fatalf("%d tables: a cross product in\n%s", count, plan.Format(optimized))
			}
		})
		if got := f.answer(t, optimized); got != "2L\n" {
			t.Errorf("%d tables: got %q", count, got)
		}
	}
}

// TestChainsStaySmall checks the chains in which each step mentions the one before twice.
func TestChainsStaySmall(t *testing.T) {
	const steps = 40
	f := newFixture(t)
	projections, tables := "SELECT a FROM t", "WITH w0 AS (SELECT a FROM t)"
	for i := range steps {
		projections = fmt.Sprintf("SELECT a + a AS a FROM (%s)", projections)
		tables += fmt.Sprintf(", w%d AS (SELECT * FROM w%d UNION ALL SELECT * FROM w%[2]d)", i+1, i)
	}
	for _, sql := range []string{"SELECT * FROM (" + projections + ") WHERE a > 0", fmt.Sprintf("%s SELECT * FROM w%d", tables, steps)} {
		optimized, err := optimizer.Optimize(f.analyze(t, sql), f.env)
		if err != nil {
			t.Fatal(err)
		}
		if size := len(plan.Format(optimized)); size > 1<<20 {
			t.Errorf("the plan has %d bytes for %s", size, sql)
		}
	}
}
