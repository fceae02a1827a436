package parser

import (
	"strings"

	"github.com/gosql/gosql/catalyst/ast"
	"github.com/gosql/gosql/internal/sqlerr"
)

// lowerWindowCall respells the calls over a window that PostgreSQL takes and Spark refuses.
func (p *parser) lowerWindowCall(call *ast.Call) {
	if call.Filter != nil && len(call.Args) > 0 && skipsNulls(call.Name) {
		value := call.Args[0]
		if star, ok := value.(*ast.Star); ok && star.Qualifier == nil && call.Name == "count" {
			value = ast.IntLiteral(call.At, 1)
		}
		call.Args[0] = &ast.Case{At: call.At, Whens: []ast.When{{Cond: call.Filter, Then: value}}}
		call.Filter = nil
	}
	if call.Over.Ref != "" && p.postgres.windows == nil {
		p.postgres.windowed = append(p.postgres.windowed, call)
		return
	}
	p.resolveWindow(call)
}

// skipsNulls reports whether an aggregate leaves out the rows in which its first argument is NULL.
func skipsNulls(name string) bool {
	return strings.HasPrefix(name, "regr_") || oneOf(name, "count", "sum", "avg", "min", "max", "bool_and", "bool_or", "every",
		"bit_and", "bit_or", "bit_xor", "string_agg", "stddev", "stddev_pop", "stddev_samp", "variance", "var_pop", "var_samp",
		"corr", "covar_pop", "covar_samp")
}

// resolveWindow gives a call a window of its own. One that ranks or shifts rows ignores the frame, and needs no order.
func (p *parser) resolveWindow(call *ast.Call) {
	over := *call.Over
	for _, named := range p.postgres.windows {
		if strings.EqualFold(named.Name, call.Over.Ref) {
			over = *extendedWindow(call.Over, named.Window)
		}
	}
	ranks := strings.HasSuffix(call.Name, " with default") ||
		oneOf(call.Name, "row_number", "rank", "dense_rank", "percent_rank", "cume_dist", "ntile", "lag", "lead")
	if ranks {
		over.Frame = nil
	}
	if over.OrderBy == nil && (ranks || call.Name == "nth_value") {
		over.OrderBy = []ast.SortItem{{Expr: ast.BoolLiteral(call.At, true)}}
	}
	call.Over = &over
}

// extendedWindow returns base with the order and the frame that window adds to it, or window if base is nil.
func extendedWindow(window, base *ast.Window) *ast.Window {
	if base == nil {
		return window
	}
	adds := window.OrderBy != nil || window.Frame != nil
	if adds && base.Frame != nil || window.OrderBy != nil && base.OrderBy != nil {
		panic(sqlerr.New(classInvalid, "the order or the frame of the window %s cannot be replaced", window.Ref).At(window.Pos))
	}
	extended := *base
	if window.OrderBy != nil {
		extended.OrderBy = window.OrderBy
	}
	if window.Frame != nil {
		extended.Frame = window.Frame
	}
	return &extended
}
