package physical

import (
	"slices"

	"github.com/gosql/gosql/catalyst/expr"
	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/sources"
)

// Request returns what s asks of its relation. constants has the values of the subqueries above it.
func (s *Scan) Request(constants map[expr.ID]expr.Expr, batchSize int) *sources.Request {
	request := &sources.Request{Limit: s.Limit, BatchSize: batchSize}
	for i, column := range s.Read {
		request.Columns = append(request.Columns, sources.Column{Index: s.Indexes[i], Type: column.T, NullsOnly: s.NullsOnly.Has(column)})
	}
	for _, filter := range s.Filters {
		operand, predicate, ok := asPredicate(expr.Substitute(filter, constants))
		predicate.Column = s.IndexOf(operand)
		if ok && predicate.Column >= 0 {
			request.Predicates = append(request.Predicates, predicate)
		}
	}
	return request
}

// noteNullsOnly sets NullsOnly, given all the expressions that use the output of s.
func (s *Scan) noteNullsOnly(uses []expr.Expr) {
	valued := expr.Set{}
	var visit func(e expr.Expr)
	visit = func(e expr.Expr) {
		if column, ok := e.(*expr.Column); ok {
			valued[column.ID] = column
		}
		for i, child := range e.Children() {
			if _, bare := child.(*expr.Column); !bare || i > 0 || !asksOnlyNull(e) {
				visit(child)
			}
		}
	}
	for _, e := range slices.Concat(uses, s.Filters) {
		visit(e)
	}
	s.NullsOnly = expr.SetOf(slices.DeleteFunc(slices.Clone(s.Read), valued.Has))
}

// asksOnlyNull reports whether e depends on its first child only by whether that is NULL.
func asksOnlyNull(e expr.Expr) bool {
	switch e := e.(type) {
	case *expr.Call:
		return e.Name == expr.OpIsNull || e.Name == expr.OpIsNotNull
	case *expr.Aggregate:
		return e.Name == "count" && !e.Distinct && len(e.Args) > 0
	default:
		return false
	}
}

// IndexOf returns the position in the relation of e if it is a whole column of a flat type, and otherwise -1.
func (s *Scan) IndexOf(e expr.Expr) int {
	column, ok := e.(*expr.Column)
	if !ok || column.T.IsNested() {
		return -1
	}
	if i := expr.IndexOf(s.Read, column.ID); i >= 0 {
		return s.Indexes[i]
	}
	return -1
}

var comparisonOps = map[string]sources.Op{
	expr.OpEqual:          sources.In,
	expr.OpNullSafeEqual:  sources.In,
	expr.OpNotEqual:       sources.NotEqual,
	expr.OpLess:           sources.Less,
	expr.OpLessOrEqual:    sources.LessOrEqual,
	expr.OpGreater:        sources.Greater,
	expr.OpGreaterOrEqual: sources.GreaterOrEqual,
}

// asPredicate matches a test of one operand against constants.
func asPredicate(e expr.Expr) (expr.Expr, sources.Predicate, bool) {
	if operand, op, constant, ok := expr.AsComparison(e); ok {
		return operand, sources.Predicate{Op: comparisonOps[op], Values: []columnar.Value{constant}}, true
	}
	call, ok := e.(*expr.Call)
	if !ok || len(call.Args) == 0 {
		return nil, sources.Predicate{}, false
	}
	var predicate sources.Predicate
	for _, arg := range call.Args[1:] {
		literal, ok := arg.(*expr.Literal)
		if !ok {
			return nil, predicate, false
		}
		predicate.Values = append(predicate.Values, literal.Value)
	}
	predicate.Values = slices.DeleteFunc(predicate.Values, func(x columnar.Value) bool { return x.Null })
	switch {
	case call.Name == expr.OpIn:
		predicate.Op = sources.In
	case call.Name == expr.OpIsNull:
		predicate.Op = sources.IsNull
	case call.Name == expr.OpIsNotNull:
		predicate.Op = sources.IsNotNull
	case call.Name == "startswith" && len(predicate.Values) == 1:
		predicate.Op = sources.StartsWith
	default:
		return nil, predicate, false
	}
	return call.Args[0], predicate, true
}
