package incremental

import (
	"crypto/sha256"
	"fmt"
	"strings"

	"github.com/gosql/gosql/catalyst/expr"
	"github.com/gosql/gosql/catalyst/plan"
)

// A lineage spells each computed column in terms of the sources' columns. A checkpoint stores that for the
// columns of its state, so that a query in which they mean something else is refused.
type lineage map[expr.ID]string

func lineageOf(root plan.Node) lineage {
	l := lineage{}
	plan.Transform(root, func(n plan.Node) plan.Node {
		switch n := n.(type) {
		case *plan.Project:
			l.define(n.Items)
		case *plan.Aggregate:
			l.define(n.Keys)
			l.define(n.Aggregates)
		case *plan.Generate:
			for i, column := range n.Columns {
				l[column.ID] = fmt.Sprintf("%s[%d]", l.spell(n.Generator), i)
			}
		case *plan.Union:
			for i, column := range n.Inputs[0].Output() {
				l[n.Columns[i].ID] = l.spell(column)
			}
		}
		return n
	})
	return l
}

func (l lineage) define(items []expr.Named) {
	for _, item := range items {
		l[item.Column.ID] = l.spell(item.Expr)
	}
}

// spell leaves out what may differ between runs of one query: ids and random seeds. It leaves out casts too,
// so that a stream which one has stopped can go on with try_cast.
func (l lineage) spell(e expr.Expr) string {
	plain := expr.Transform(e, func(node expr.Expr) expr.Expr {
		switch node := node.(type) {
		case *expr.Column:
			name, computed := l[node.ID]
			if !computed {
				name = strings.ToLower(node.Name)
			}
			return &expr.Column{Name: name, T: node.T}
		case *expr.Lambda:
			return node.Body
		case *expr.Cast:
			return &expr.Column{Name: strings.ReplaceAll(node.Arg.String(), "#0", ""), T: node.To}
		case *expr.Call:
			name, _, byUser := strings.Cut(node.Name, "@U")
			if node.Volatile && !byUser && name != expr.OpSession {
				return &expr.Call{Name: name, T: node.T}
			}
			return &expr.Call{Name: name, Args: node.Args, T: node.T}
		case *expr.Aggregate:
			call := *node
			call.Name, _, _ = strings.Cut(node.Name, "@U")
			return &call
		}
		return node
	})
	// Over a chain of projections the text could grow exponentially.
	const longest = 400
	text := strings.ReplaceAll(plain.String(), "#0", "")
	if len(text) > longest {
		text = fmt.Sprintf("%s... %x", text[:longest/2], sha256.Sum256([]byte(text)))
	}
	return strings.ToValidUTF8(text, "?")
}

// list spells each expression with its type.
func (l lineage) list(list []expr.Expr) string {
	texts := make([]string, len(list))
	for i, e := range list {
		texts[i] = l.spell(e) + " " + e.Type().SQL()
	}
	return strings.Join(texts, ", ")
}
