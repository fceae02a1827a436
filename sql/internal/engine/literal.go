package engine

import (
	"slices"

	"github.com/gosql/gosql/catalyst/expr"
	"github.com/gosql/gosql/catalyst/plan"
	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/internal/sqlerr"
)

// literalRows returns the rows of a plan that has nothing to compute, because it only lists a
// few constants or picks among them. It needs no optimizer and no job.
func literalRows(n plan.Node, most int) (rows [][]expr.Expr, ok bool) {
	switch n := n.(type) {
	case *plan.Values:
		return n.Rows, len(n.Rows) <= most && n.OnlyLiterals()
	case *plan.Project:
		below, ok := literalRows(n.Input, most)
		if !ok {
			return nil, false
		}
		rows = make([][]expr.Expr, len(below))
		for i := range rows {
			rows[i] = make([]expr.Expr, 0, len(n.Items))
		}
		input := n.Input.Output()
		for _, item := range n.Items {
			at := -1
			if column, picks := item.Expr.(*expr.Column); picks {
				at = slices.IndexFunc(input, func(c *expr.Column) bool { return c.ID == column.ID })
			}
			if at < 0 && !expr.IsLiteral(item.Expr) {
				return nil, false
			}
			for i, row := range below {
				rows[i] = append(rows[i], item.Expr)
				if at >= 0 {
					rows[i][len(rows[i])-1] = row[at]
				}
			}
		}
		return rows, true
	}
	return nil, false
}

// encodeLiterals encodes rows of literals as one batch, as a task would.
func encodeLiterals[R any](q *Query, rows [][]expr.Expr, newEncoder func() func(*columnar.Batch) (R, error)) (encoded R, err error) {
	defer sqlerr.Recover(&err)
	batch := columnar.NewBatch(expr.Types(q.Plan.Output()))
	batch.Rows = len(rows)
	for _, row := range rows {
		for i, cell := range row {
			batch.Columns[i].AppendValue(cell.(*expr.Literal).Value)
		}
	}
	return newEncoder()(batch)
}
