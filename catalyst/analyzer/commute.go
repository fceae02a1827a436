package analyzer

import (
	"slices"

	"github.com/gosql/gosql/catalyst/expr"
)

func isCommutative(call *expr.Call) bool {
	return slices.Contains([]string{"+", "*", "&", "|", "^", expr.OpAnd, expr.OpOr}, call.Name)
}

// A chain sums up a run of one commutative operator in a way that ignores the order of its operands.
type chain struct {
	operator string
	// sum adds up the ids of the columns and the values of the integers among the operands.
	sum int64
}

func chainOf(call *expr.Call) chain {
	c := chain{operator: call.Name}
	if !isCommutative(call) {
		return c
	}
	for _, operand := range chainOperands(nil, call, call) {
		switch operand := operand.(type) {
		case *expr.Column:
			c.sum += int64(operand.ID) << 32
		case *expr.Literal:
			c.sum += operand.Value.Int
		}
	}
	return c
}

// chainOperands appends the operands of e, and of the calls within it that are just like the call like.
func chainOperands(operands []expr.Expr, like *expr.Call, e expr.Expr) []expr.Expr {
	call, ok := expr.AsCall(e, like.Name)
	if !ok || call.Settings != like.Settings || !call.T.Equal(like.T) {
		return append(operands, e)
	}
	for _, arg := range call.Args {
		operands = chainOperands(operands, like, arg)
	}
	return operands
}

// sameOperands reports whether a is b in some order. It uses b up.
func sameOperands(a, b []expr.Expr) bool {
	for _, operand := range a {
		at := slices.IndexFunc(b, func(other expr.Expr) bool { return expr.Equal(operand, other) })
		if at < 0 {
			return false
		}
		b = slices.Delete(b, at, at+1)
	}
	return len(b) == 0
}
