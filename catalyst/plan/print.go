package plan

import (
	"fmt"
	"regexp"
	"strings"
	"sync"

	"github.com/gosql/gosql/catalyst/expr"
)

// Format prints the tree n, a node a line, with inputs and subqueries indented below their node.
func Format(n Node) string {
	var text strings.Builder
	format(&text, n, "")
	return Renumber(text.String())
}

func format(text *strings.Builder, n Node, indent string) {
	fmt.Fprintf(text, "%s%s\n", indent, strings.TrimSpace(n.String()))
	for _, subquery := range Subqueries(n) {
		fmt.Fprintf(text, "%s  Subquery\n", indent)
		format(text, subquery.Plan, indent+"    ")
	}
	for _, input := range Inputs(n) {
		format(text, input, indent+"  ")
	}
}

var quotedOrID = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`'(?:[^'\\\n]|\\.)*'|#[0-9]+`) })

// Renumber numbers the column ids in a printed plan from 1, in order of appearance, so that the
// text does not depend on what ran before. Quoted strings are left alone.
func Renumber(text string) string {
	numbers := map[string]int{}
	return quotedOrID().ReplaceAllStringFunc(text, func(id string) string {
		if id[0] != '#' {
			return id
		}
		if numbers[id] == 0 {
			numbers[id] = len(numbers) + 1
		}
		return fmt.Sprintf("#%d", numbers[id])
	})
}

// when returns text if cond holds.
func formatRows(rows [][]expr.Expr) string {
	const shown = 8
	var text strings.Builder
	for _, row := range rows[:min(len(rows), shown)] {
		fmt.Fprintf(&text, " (%s)", expr.Join(row))
	}
	return text.String() + expr.TextIf(len(rows) > shown, fmt.Sprintf(" and %d more", len(rows)-shown))
}

func (k JoinKind) String() string {
	return [...]string{"Inner", "LeftOuter", "RightOuter", "FullOuter", "Semi", "Anti", "Mark", "Single"}[k]
}

func (s *Scan) String() string {
	text := fmt.Sprintf("Scan %s [%s]", s.Name, expr.Join(s.Columns))
	for i, column := range s.Columns {
		if column.T.IsNested() && !column.T.Equal(s.Relation.Schema()[s.Indexes[i]].Type) {
			text += fmt.Sprintf(" reading %s as %s", column.Name, column.T)
		}
	}
	return text
}

func (v *Values) String() string {
	return fmt.Sprintf("Values [%s]%s", expr.Join(v.Columns), formatRows(v.Rows))
}

func (r *Range) String() string {
	return fmt.Sprintf("Range %s from %d to %d step %d", r.Column, r.Start, r.End, r.Step)
}

func (p *Project) String() string {
	return "Project " + expr.Join(p.Items)
}

func (f *Filter) String() string {
	return "Filter " + f.Cond.String()
}

func (j *Join) String() string {
	text := "Join " + j.Kind.String() + expr.TextIf(j.Lateral, " lateral")
	if j.Mark != nil {
		text += " " + j.Mark.String()
	}
	if j.Cond != nil {
		text += " on " + j.Cond.String()
	}
	if j.Test != nil {
		text += " test " + j.Test.String()
	}
	return text
}

func (a *Aggregate) String() string {
	return fmt.Sprintf("Aggregate by [%s] %s", expr.Join(a.Keys), expr.Join(a.Aggregates))
}

func (e *Expand) String() string {
	return fmt.Sprintf("Expand [%s]%s", expr.Join(e.Columns), formatRows(e.Projections))
}

func (w *Window) String() string {
	return "Window " + expr.Join(w.Items)
}

func (g *Generate) String() string {
	return fmt.Sprintf("Generate %s%s AS [%s]", expr.TextIf(g.Outer, "outer "), g.Generator, expr.Join(g.Columns))
}

func (s *Sort) String() string {
	return "Sort " + expr.Join(s.Keys) + expr.TextIf(s.WithinPartitions, " within partitions")
}

func (l *Limit) String() string {
	return "Limit" + expr.TextIf(l.Count != NoLimit, fmt.Sprint(" ", l.Count)) + expr.TextIf(l.Offset > 0, fmt.Sprint(" offset ", l.Offset))
}

func (u *Union) String() string {
	return fmt.Sprintf("Union [%s]", expr.Join(u.Columns))
}

func (s *SetOp) String() string {
	return fmt.Sprintf("%s%s%s [%s]", expr.TextIf(s.Except, "Except"), expr.TextIf(!s.Except, "Intersect"), expr.TextIf(s.All, " all"), expr.Join(s.Columns))
}

func (s *Sample) String() string {
	return fmt.Sprintf("Sample %g seed %d%s", s.Fraction, s.Seed, expr.TextIf(s.WithReplacement, " with replacement"))
}

func (r *Repartition) String() string {
	return fmt.Sprintf("%s%s %d %s", expr.TextIf(r.Coalesce, "Coalesce"), expr.TextIf(!r.Coalesce, "Repartition"), r.Partitions, expr.Join(r.Keys))
}

func (w *With) String() string {
	return fmt.Sprintf("With %s#%d", w.Name, w.ID)
}

func (r *Ref) String() string {
	return fmt.Sprintf("Ref %s#%d [%s]", r.Name, r.ID, expr.Join(r.Columns))
}

func (r *Recursive) String() string {
	return fmt.Sprintf("Recursive %s#%d [%s]", r.Name, r.ID, expr.Join(r.Columns))
}
