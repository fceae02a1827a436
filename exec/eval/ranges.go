package eval

import (
	"math"

	"github.com/gosql/gosql/catalyst/expr"
	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/types"
)

// A limit is a test that an integer column is at least, or at most, a value.
type limit struct {
	column *expr.Column
	lower  bool
	value  int64
}

// FuseRanges makes one test of each column's lower and upper limit among conjuncts,
// which saves selecting rows in between.
func FuseRanges(conjuncts []expr.Expr) []expr.Expr {
	var fused []expr.Expr
	type place struct {
		limit
		at int
	}
	waiting := map[expr.ID]place{}
	for _, conjunct := range conjuncts {
		if !expr.Deterministic(conjunct) {
			clear(waiting) // it must meet the same rows
		}
		l, ok := asLimit(conjunct)
		if !ok {
			fused = append(fused, conjunct)
			continue
		}
		other, ok := waiting[l.column.ID]
		if !ok || other.lower == l.lower {
			waiting[l.column.ID] = place{l, len(fused)}
			fused = append(fused, conjunct)
			continue
		}
		lo, hi := l.value, other.value
		if other.lower {
			lo, hi = hi, lo
		}
		if lo > hi {
			fused = append(fused, conjunct)
			continue
		}
		delete(waiting, l.column.ID)
		args := []expr.Expr{l.column, expr.Int(l.column.T, lo), expr.Int(l.column.T, hi)}
		fused[other.at] = &expr.Call{Name: "in_range", Args: args, T: types.Boolean, Strict: true, Infallible: true}
	}
	return fused
}

func asLimit(conjunct expr.Expr) (limit, bool) {
	operand, op, constant, ok := expr.AsComparison(conjunct)
	column, isColumn := operand.(*expr.Column)
	if !ok || !isColumn {
		return limit{}, false
	}
	value := constant.Int
	if column.T.Kind == types.KindDecimal {
		value, ok = constant.Decimal.Int64()
	}
	layout := columnar.LayoutOf(column.T)
	if !ok || layout != columnar.LayoutInt32 && layout != columnar.LayoutInt64 || value == math.MinInt64 || value == math.MaxInt64 {
		return limit{}, false
	}
	switch op {
	case expr.OpGreater:
		return limit{column, true, value + 1}, true
	case expr.OpGreaterOrEqual:
		return limit{column, true, value}, true
	case expr.OpLess:
		return limit{column, false, value - 1}, true
	case expr.OpLessOrEqual:
		return limit{column, false, value}, true
	default:
		return limit{}, false
	}
}
