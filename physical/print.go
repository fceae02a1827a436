package physical

import (
	"fmt"
	"strings"

	"github.com/gosql/gosql/catalyst/expr"
	"github.com/gosql/gosql/catalyst/plan"
)

// Format prints the tree n, a node a line. If note is not nil, what it returns ends each line.
func Format(n Node, note func(Node) string) string {
	var text strings.Builder
	var write func(n Node, indent string)
	write = func(n Node, indent string) {
		text.WriteString(indent + strings.TrimSpace(n.String()))
		if note != nil {
			text.WriteString(note(n))
		}
		text.WriteByte('\n')
		for _, input := range Inputs(n) {
			write(input, indent+"  ")
		}
	}
	write(n, "")
	return plan.Renumber(text.String())
}

// FormatStages prints the stages of the tree n in the order in which they run, each as its pipeline of operators.
func FormatStages(n Node) string {
	var stages []string
	var pipeline func(n Node) string
	finish := func(n Node, sink string) string {
		operators := pipeline(n)
		stages = append(stages, fmt.Sprintf("Stage %d: %s -> %s\n", len(stages)+1, operators, sink))
		return fmt.Sprint("stage ", len(stages))
	}
	pipeline = func(n Node) string {
		name, _, _ := strings.Cut(n.String(), " ")
		switch n := n.(type) {
		case *Scan:
			if n.Scout != nil {
				return fmt.Sprintf("%s %s at the rows of %s", name, n.Name, finish(n.Scout, "row numbers"))
			}
			return name + " " + n.Name
		case *Join:
			built := finish(n.Build, "build")
			return fmt.Sprintf("%s -> %s with %s", pipeline(n.Probe), name, built)
		case *With, *Subquery:
			finish(Inputs(n)[0], name)
			return pipeline(Inputs(n)[1])
		case *Recursive:
			return finish(n.Anchor, name) + ", then " + finish(n.Step, name) + " repeatedly"
		case *TopN, *Limit:
			return finish(Inputs(n)[0], name)
		case *Exchange:
			if n.Distribution != Coalesced {
				return finish(n.Input, name)
			}
		}
		var inputs []string
		for _, input := range Inputs(n) {
			inputs = append(inputs, pipeline(input))
		}
		switch len(inputs) {
		case 0:
			return name
		case 1:
			return inputs[0] + " -> " + name
		default:
			return "(" + strings.Join(inputs, "; ") + ") -> " + name
		}
	}
	finish(n, "result")
	return strings.Join(stages, "")
}

// clause prints a labelled list, or nothing for an empty one.
func clause[T fmt.Stringer](label string, list ...T) string {
	if len(list) == 0 {
		return ""
	}
	return " " + label + " [" + expr.Join(list) + "]"
}

func publishes(filter expr.ID) string {
	if filter == 0 {
		return ""
	}
	return fmt.Sprintf(" as filter#%d", filter)
}

func (f RuntimeFilter) String() string {
	return fmt.Sprintf("%s by filter#%d", f.Key, f.ID)
}

func (k JoinKey) String() string {
	op := expr.OpEqual
	if k.NullSafe {
		op = expr.OpNullSafeEqual
	}
	return fmt.Sprintf("%s %s %s%s", k.Probe, op, k.Build, publishes(k.Filter))
}

func (s *Scan) String() string {
	text := fmt.Sprintf("Scan %s [%s]", s.Name, expr.Join(s.Columns)) + clause("where", s.Filters...) + clause("narrowed", s.RuntimeFilters...)
	if s.Offset > 0 {
		text += fmt.Sprint(" after row ", s.Offset)
	}
	if s.Scout != nil {
		text += " at " + s.Scout.Output()[0].String()
	}
	if s.Statement != "" {
		text += " asking {" + s.Statement + "}"
	}
	return text
}

func (f *Filter) String() string {
	return "Filter " + f.Cond.String()
}

func (p *Project) String() string {
	return "Project " + expr.Join(p.Items)
}

func (j *Join) String() string {
	method, side := "NestedLoopJoin", "right"
	switch {
	case j.NullAware:
		method = "NullAwareHashJoin"
	case len(j.Keys) > 0:
		method = "HashJoin"
	case j.Below != nil || j.Above != nil:
		method = "RangeJoin"
	}
	if j.BuildLeft {
		side = "left"
	}
	return fmt.Sprintf("%s %s build %s", method, j.Kind, side) +
		clause("on", j.Keys...) + clause("where", expr.Conjuncts(j.Residual)...) + clause("test", expr.Conjuncts(j.Test)...)
}

func (p *PartialAggregate) String() string {
	if p.Limit > 0 {
		return fmt.Sprintf("PartialAggregate%s up to %d groups", clause("by", p.Keys...), p.Limit)
	}
	return "PartialAggregate" + clause("by", p.Keys...) + " " + expr.Join(p.Aggregates)
}

func (f *FinalAggregate) String() string {
	return fmt.Sprintf("FinalAggregate [%s]", expr.Join(f.Columns))
}

func (e *Exchange) String() string {
	text := "Exchange " + [...]string{"single", "hash", "ranged", "round-robin", "coalesced"}[e.Distribution]
	if e.Partitions > 0 {
		text += fmt.Sprint(" into ", e.Partitions)
	}
	return text + clause("by", e.Keys...) + clause("by", e.Order...)
}

func (s *Sort) String() string {
	return "Sort " + expr.Join(s.Keys)
}

func (t *TopN) String() string {
	return fmt.Sprint("TopN ", t.Count) + clause("by", t.Keys...) + publishes(t.Filter)
}

func (l *Limit) String() string {
	return (&plan.Limit{Count: l.Count, Offset: l.Offset}).String()
}

func (w *Window) String() string {
	if w.RankLimit > 0 {
		return fmt.Sprintf("Window %s up to rank %d", expr.Join(w.Items), w.RankLimit)
	}
	return "Window " + expr.Join(w.Items)
}

func (e *Expand) String() string {
	return (&plan.Expand{Columns: e.Columns, Projections: e.Projections}).String()
}

func (g *Generate) String() string {
	return (&plan.Generate{Generator: g.Generator, Columns: g.Generated, Outer: g.Outer}).String()
}

func (s *Sample) String() string {
	return (&plan.Sample{Fraction: s.Fraction, Seed: s.Seed, WithReplacement: s.WithReplacement}).String()
}

func (u *Union) String() string {
	return fmt.Sprintf("Union [%s]", expr.Join(u.Columns))
}

func (w *With) String() string {
	return fmt.Sprintf("With %s#%d", w.Name, w.ID)
}

func (r *Recursive) String() string {
	return fmt.Sprintf("Recursive %s#%d [%s]", r.Name, r.ID, expr.Join(r.Columns))
}

func (s *Subquery) String() string {
	return "Subquery " + s.Value.String()
}
