package plan

import (
	"fmt"
	"slices"

	"github.com/gosql/gosql/catalyst/expr"
	"github.com/gosql/gosql/columnar/types"
)

// Validate checks what every whole plan must satisfy: each column that is used is in scope, none is
// produced or listed twice, and the types of columns are those of their definitions.
func Validate(n Node) error {
	if free := FreeColumns(n); len(free) > 0 {
		return fmt.Errorf("nothing produces %s", expr.Join(free.Sorted()))
	}
	v := validator{produced: expr.Set{}, tables: map[expr.ID][]*expr.Column{}}
	Walk(n, v.check)
	return v.err
}

type validator struct {
	produced expr.Set
	tables   map[expr.ID][]*expr.Column
	err      error
}

func (v *validator) require(holds bool, n Node, problem string) {
	if !holds && v.err == nil {
		v.err = fmt.Errorf("%s in %s", problem, n)
	}
}

func (v *validator) check(n Node) {
	incoming := expr.Set{}
	for _, input := range Inputs(n) {
		for _, column := range input.Output() {
			incoming[column.ID] = column
		}
	}
	output := n.Output()
	v.require(len(expr.SetOf(output)) == len(output), n, "a column is listed twice")
	for _, column := range output {
		if !incoming.Has(column) {
			v.require(!v.produced.Has(column), n, "a column is produced again")
			v.produced[column.ID] = column
		}
	}
	for id, used := range expr.References(Expressions(n)...) {
		v.require(incoming[id] == nil || incoming[id].T.Equal(used.T), n, "a column is used with another type")
	}
	v.checkDefinitions(n)
}

func (v *validator) checkDefinitions(n Node) {
	var rows [][]expr.Expr
	switch n := n.(type) {
	case *Project, *Aggregate:
		rows = append(rows, Expressions(n))
	case *Values:
		rows = n.Rows
	case *Expand:
		rows = n.Projections
	case *With:
		v.tables[n.ID] = n.Def.Output()
	case *Recursive:
		v.tables[n.ID] = n.Columns
		rows = append(rows, expr.List(n.Anchor.Output()), expr.List(n.Step.Output()))
	case *Union, *SetOp:
		for _, input := range Inputs(n) {
			rows = append(rows, expr.List(input.Output()))
		}
	case *Ref:
		var row []expr.Expr
		for _, i := range n.Indexes {
			if i < len(v.tables[n.ID]) {
				row = append(row, v.tables[n.ID][i])
			}
		}
		rows = append(rows, row)
	}
	for _, row := range rows {
		v.require(slices.EqualFunc(expr.Types(row), expr.Types(n.Output()), (*types.Type).Equal), n, "columns do not match their definitions")
	}
}
