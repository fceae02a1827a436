package function

import "github.com/gosql/gosql/catalyst/expr"

// maxRepeatedNodes bounds the size of an operand that is written out more than once, so that
// nested calls do not double the tree at each level.
const maxRepeatedNodes = 64

// Once returns body(value), for a body that uses its operand several times. A value that is volatile
// or large is computed once and passed to the body as a lambda's parameter.
func (b *Binder) Once(value expr.Expr, body func(expr.Expr) expr.Expr) expr.Expr {
	nodes := 0
	large := expr.Any(value, func(expr.Expr) bool {
		nodes++
		return nodes > maxRepeatedNodes
	})
	if !large && expr.Deterministic(value) {
		return body(value)
	}
	param := expr.NewColumn("value", value.Type())
	return b.Apply("let", value, &expr.Lambda{Params: []*expr.Column{param}, Body: body(param)})
}
