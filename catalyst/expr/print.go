package expr

import (
	"fmt"
	"strings"
	"unicode"
)

// Join prints a list with commas between its items.
func Join[T fmt.Stringer](list []T) string {
	return joinWith(list, ", ")
}

// TextIf returns text if cond holds, and otherwise nothing.
func TextIf(cond bool, text string) string {
	if cond {
		return text
	}
	return ""
}

func joinWith[T fmt.Stringer](list []T, separator string) string {
	texts := make([]string, len(list))
	for i, item := range list {
		texts[i] = item.String()
	}
	return strings.Join(texts, separator)
}

func (c *Column) String() string {
	return fmt.Sprintf("%s#%d", c.Name, c.ID)
}

func (l *Literal) String() string {
	return literalSQL(l.Value)
}

func (c *Call) String() string {
	switch {
	case c.Name == OpIn:
		return fmt.Sprintf("(%s IN (%s))", c.Args[0], Join(c.Args[1:]))
	case c.Name == OpAnd, c.Name == OpOr, len(c.Args) == 2 && !unicode.IsLetter(rune(c.Name[0])):
		return "(" + joinWith(c.Args, " "+strings.ToUpper(c.Name)+" ") + ")"
	default:
		return c.Name + "(" + Join(c.Args) + ")"
	}
}

func (c *Cast) String() string {
	if c.Mode == Try {
		return fmt.Sprintf("try_cast(%s AS %s)", c.Arg, c.To)
	}
	return fmt.Sprintf("cast(%s AS %s)", c.Arg, c.To)
}

func (c *Case) String() string {
	var text strings.Builder
	for i := range c.Branches() {
		when, then := c.Branch(i)
		fmt.Fprintf(&text, " WHEN %s THEN %s", when, then)
	}
	return fmt.Sprintf("CASE%s ELSE %s END", text.String(), c.Else())
}

func (f *Field) String() string {
	return f.Arg.String() + "." + f.Arg.Type().Fields[f.Index].Name
}

func (l *Lambda) String() string {
	return fmt.Sprintf("(%s) -> %s", Join(l.Params), l.Body)
}

func (n Named) String() string {
	if column, ok := n.Expr.(*Column); ok && column.ID == n.Column.ID {
		return n.Column.String()
	}
	return fmt.Sprintf("%s AS %s", n.Expr, n.Column)
}

func (k SortKey) String() string {
	text := k.Expr.String()
	if k.Descending {
		text += " DESC"
	}
	switch {
	case k.Descending && k.NullsFirst:
		text += " NULLS FIRST"
	case !k.Descending && !k.NullsFirst:
		text += " NULLS LAST"
	}
	return text
}

func (a *Aggregate) String() string {
	args := Join(a.Args)
	if a.Distinct {
		args = "DISTINCT " + args
	}
	text := a.Name + "(" + args + ")"
	if a.IgnoreNulls {
		text += " IGNORE NULLS"
	}
	if len(a.Order) > 0 {
		text += " WITHIN GROUP (ORDER BY " + Join(a.Order) + ")"
	}
	if a.Filter != nil {
		text += fmt.Sprintf(" FILTER (WHERE %s)", a.Filter)
	}
	return text
}

func (b Bound) String() string {
	text := [...]string{"UNBOUNDED PRECEDING", "PRECEDING", "CURRENT ROW", "FOLLOWING", "UNBOUNDED FOLLOWING"}[b.Kind]
	switch {
	case b.Value != nil:
		return b.Value.String()
	case b.Kind == Preceding, b.Kind == Following:
		return fmt.Sprintf("%d %s", b.Rows, text)
	default:
		return text
	}
}

func (w *Window) String() string {
	clauses := ""
	if len(w.Partition) > 0 {
		clauses += "PARTITION BY " + Join(w.Partition) + " "
	}
	if len(w.Order) > 0 {
		clauses += "ORDER BY " + Join(w.Order) + " "
	}
	unit := "ROWS"
	if w.Frame.Range {
		unit = "RANGE"
	}
	return fmt.Sprintf("%s OVER (%s%s BETWEEN %s AND %s)", w.Func, clauses, unit, w.Frame.Start, w.Frame.End)
}
