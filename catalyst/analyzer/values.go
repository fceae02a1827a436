package analyzer

import (
	"errors"
	"strconv"

	"github.com/gosql/gosql/catalyst/ast"
	"github.com/gosql/gosql/catalyst/coerce"
	"github.com/gosql/gosql/catalyst/expr"
	"github.com/gosql/gosql/catalyst/plan"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/internal/sqlerr"
)

const (
	raggedValues        sqlerr.Class = "INVALID_INLINE_TABLE.NUM_COLUMNS_MISMATCH"
	notConstantInValues sqlerr.Class = "INVALID_INLINE_TABLE.CANNOT_EVALUATE_EXPRESSION_IN_INLINE_TABLE"
)

func (e *env) values(q *ast.Values) *relation {
	s := e.scope(unit(), inValues)
	values := &plan.Values{Rows: make([][]expr.Expr, len(q.Rows))}
	for i, row := range q.Rows {
		if len(row) != len(q.Rows[0]) {
			fail(row[0].Position(), raggedValues, "row %d has %d values, but the first has %d", i+1, len(row), len(q.Rows[0]))
		}
		values.Rows[i] = s.bindAll(row)
		for k, value := range values.Rows[i] {
			if !foldable(value) {
				fail(row[k].Position(), notConstantInValues, "VALUES takes only constants; use SELECT")
			}
			values.Rows[i][k] = e.inlineValue(value, row[k].Position())
		}
	}
	e.readColumns(values.Rows, q.Pos)
	for k := range q.Rows[0] {
		e.convertColumn(q, values.Rows, k)
		t := types.Null
		for i, row := range values.Rows {
			common, ok := losslessCommon(e.rules.Legacy(), t, row[k].Type())
			if !ok {
				fail(q.Rows[i][k].Position(), "INVALID_INLINE_TABLE.INCOMPATIBLE_TYPES_IN_INLINE_TABLE", "column %d has both %s and %s", k+1, t.SQL(), row[k].Type().SQL())
			}
			t = common
		}
		for _, row := range values.Rows {
			row[k] = e.rules.Cast(row[k], t, q.Pos)
		}
		values.Columns = append(values.Columns, expr.NewColumn("col"+strconv.Itoa(k+1), t))
	}
	return relationOf(values, nil)
}

// convertColumn passes column k of rows through the converter of q, if it has one.
func (s *statement) convertColumn(q *ast.Values, rows [][]expr.Expr, k int) {
	if q.Converter == "" {
		return
	}
	column := make([]expr.Expr, len(rows))
	for i, row := range rows {
		column[i] = row[k]
	}
	for i, value := range s.convertAll(q.Converter, column, q.Pos) {
		rows[i][k] = s.inlineValue(value, q.Pos)
	}
}

// inlineValue evaluates one item of VALUES.
func (s *statement) inlineValue(e expr.Expr, pos sqlerr.Pos) expr.Expr {
	if is[*expr.Literal](e) {
		return e
	}
	value, err := s.Evaluator.Evaluate(e)
	if cause, ok := errors.AsType[*sqlerr.Error](err); ok {
		failure := sqlerr.New("INVALID_INLINE_TABLE.FAILED_SQL_EXPRESSION_EVALUATION", "[%s] %s", cause.Class, cause.Msg)
		failure.Cause = cause
		panic(failure.At(pos).WithHint(cause.Hint))
	}
	check(err, pos)
	return expr.Constant(value)
}

// losslessCommon returns the common type of a and b, unless only one of them is text.
func losslessCommon(rules coerce.Rules, a, b *types.Type) (*types.Type, bool) {
	if a.Equal(b) {
		return a, true
	}
	return rules.CommonWithoutStrings(a, b)
}
