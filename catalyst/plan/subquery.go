package plan

import (
	"fmt"
	"maps"
	"slices"

	"github.com/gosql/gosql/catalyst/expr"
	"github.com/gosql/gosql/columnar/types"
)

// A SubqueryKind says what a subquery's rows are turned into.
type SubqueryKind uint8

// The kinds of subquery.
const (
	Scalar SubqueryKind = iota // the value of its one column, NULL for no row, an error for two
	Exists
	In // whether Operands equal some row, column by column, in three-valued logic
)

// A Subquery is a query within an expression. After optimization only uncorrelated scalar ones
// remain; each runs once, before the operator that holds it.
type Subquery struct {
	Kind SubqueryKind
	Plan Node
	// Operands are the left side of IN, of the types of the plan's columns.
	Operands []expr.Expr
	// Params are the columns that Plan uses and does not produce, and Args their values for the
	// current row. Args start as those same columns; as children, they show the correlation to any
	// code that walks expressions, and can be substituted without entering Plan.
	Params []*expr.Column
	Args   []expr.Expr
}

// NewSubquery returns a subquery over p, correlated on the columns that p uses and does not produce.
func NewSubquery(kind SubqueryKind, p Node, operands ...expr.Expr) *Subquery {
	params := FreeColumns(p).Sorted()
	return &Subquery{Kind: kind, Plan: p, Operands: operands, Params: params, Args: expr.List(params)}
}

// Type implements [expr.Expr].
func (s *Subquery) Type() *types.Type {
	if s.Kind == Scalar {
		return s.Plan.Output()[0].T
	}
	return types.Boolean
}

// Children implements [expr.Expr].
func (s *Subquery) Children() []expr.Expr {
	return slices.Concat(s.Operands, s.Args)
}

// WithChildren implements [expr.Expr].
func (s *Subquery) WithChildren(children []expr.Expr) expr.Expr {
	changed := *s
	changed.Operands = slices.Clip(children[:len(s.Operands)])
	changed.Args = children[len(s.Operands):]
	return &changed
}

func (s *Subquery) String() string {
	text := fmt.Sprintf("subquery(%s)", expr.Join(s.Args))
	switch s.Kind {
	case Exists:
		return "EXISTS " + text
	case In:
		return fmt.Sprintf("(%s) IN %s", expr.Join(s.Operands), text)
	default:
		return text
	}
}

// Subqueries returns the subqueries in the expressions of n itself.
func Subqueries(n Node) []*Subquery {
	var found []*Subquery
	for _, e := range Expressions(n) {
		expr.Walk(e, func(node expr.Expr) {
			if subquery, ok := node.(*Subquery); ok {
				found = append(found, subquery)
			}
		})
	}
	return found
}

// FreeColumns returns the columns that the tree n uses and does not produce.
func FreeColumns(n Node) expr.Set {
	free := expr.References(Expressions(n)...)
	inputs := Inputs(n)
	for _, input := range inputs {
		maps.Copy(free, FreeColumns(input))
	}
	if len(free) == 0 {
		return free
	}
	for _, input := range inputs {
		for _, column := range input.Output() {
			delete(free, column.ID)
		}
	}
	return free
}
