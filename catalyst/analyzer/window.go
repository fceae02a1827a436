package analyzer

import (
	"slices"

	"github.com/gosql/gosql/catalyst"
	"github.com/gosql/gosql/catalyst/ast"
	"github.com/gosql/gosql/catalyst/expr"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/internal/sqlerr"
)

// window binds a call with OVER.
func (s *scope) window(c *ast.Call, kind catalyst.FunctionKind) expr.Expr {
	if class := s.clause.noWindows; class != "" {
		fail(c.Pos, class, "a window function is not allowed in %s", s.clause.name)
	}
	inner := *s
	inner.noAliases = "UNSUPPORTED_FEATURE.LATERAL_COLUMN_ALIAS_IN_WINDOW"
	if inner.clause == inPipeSelect {
		inner.clause = inSelect
	}
	over := s.namedWindow(c.Over)
	call := inner.invocation(c)
	spec := expr.Window{Partition: inner.bindAll(over.PartitionBy), Order: inner.sortKeys(over.OrderBy)}
	for i, key := range spec.Order {
		spec.Order[i] = s.rowKey(key, over.OrderBy[i])
	}
	for i, key := range spec.Partition {
		if isRagged(key) {
			spec.Partition[i] = s.unpadded(key, c.Pos)
		}
		if key.Type().Contains(types.KindVariant, types.KindMap) {
			fail(over.PartitionBy[i].Position(), "EXPRESSION_TYPE_IS_NOT_ORDERABLE", "cannot partition by a value of type %s", key.Type().SQL())
		}
	}
	// The operands may have aggregates of the groups that the window runs over.
	grouped := map[expr.Expr]bool{}
	for _, operand := range slices.Concat(call.Args, expr.SortExprs(call.WithinGroup)) {
		expr.Walk(operand, func(e expr.Expr) { grouped[e] = true })
	}
	function := s.invoke(call)
	s.frame(&spec, over)
	checkWindow(c, kind, &spec, over.Frame != nil)
	var wrap func(expr.Expr) expr.Expr
	wrap = func(e expr.Expr) expr.Expr {
		if grouped[e] {
			return e
		}
		aggregate, ok := e.(*expr.Aggregate)
		if !ok {
			return expr.MapChildren(e, wrap)
		}
		w := spec
		w.Func = aggregate
		if s.outer != nil && s.outer.outside().Covers(aggregate) {
			s.refuseOuterReferences(aggregate, "a window function without a column of the subquery", c.Pos)
		}
		if slices.ContainsFunc(s.lambdas, expr.References(&w).Has) {
			fail(c.Pos, misplaced, "a window function cannot use the parameter of a lambda")
		}
		return &w
	}
	return wrap(function)
}

// namedWindow follows references to the WINDOW clause.
func (s *scope) namedWindow(w *ast.Window) *ast.Window {
	for steps := 0; w.Ref != ""; steps++ {
		at := slices.IndexFunc(s.windows, func(named ast.NamedWindow) bool { return s.sameName(named.Name, w.Ref) })
		if at < 0 || steps > len(s.windows) {
			fail(w.Pos, "MISSING_WINDOW_SPECIFICATION", "no WINDOW clause defines %s", w.Ref)
		}
		w = s.windows[at].Window
	}
	return w
}

// checkWindow refuses a function over a window that it has no meaning on.
func checkWindow(c *ast.Call, kind catalyst.FunctionKind, w *expr.Window, framed bool) {
	start, end := w.Frame.Start.Kind, w.Frame.End.Kind
	whole := start == expr.UnboundedPreceding && end == expr.UnboundedFollowing
	running := start == expr.UnboundedPreceding && end == expr.CurrentRow && w.Frame.Range == (c.Name == "cume_dist")
	switch {
	case c.Distinct:
		fail(c.Pos, "DISTINCT_WINDOW_FUNCTION_UNSUPPORTED", "a window function cannot have DISTINCT")
	case c.Filter != nil:
		fail(c.Pos, sqlerr.Unsupported, "a window function cannot have FILTER; use CASE in its argument")
	case (c.WithinGroup != nil && c.Name != "mode" || c.Name == "median") && (len(w.Order) > 0 || !whole):
		fail(c.Pos, "INVALID_WINDOW_SPEC_FOR_AGGREGATION_FUNC", "the window of %s cannot have an order or a frame", c.Name)
	case kind != catalyst.WindowFunction:
	case len(w.Order) == 0:
		fail(c.Pos, "WINDOW_FUNCTION_FRAME_NOT_ORDERED", "the window of %s needs an ORDER BY", c.Name)
	case framed && c.Name != "nth_value" && (!running || c.Name == "lag" || c.Name == "lead"):
		fail(c.Pos, "WINDOW_FUNCTION_AND_FRAME_MISMATCH", "the window of %s cannot have this frame", c.Name)
	}
}

// frame sets the frame of w.
func (s *scope) frame(w *expr.Window, over *ast.Window) {
	f, pos := over.Frame, over.Pos
	if f == nil {
		w.Frame.End.Kind = expr.UnboundedFollowing
		if len(w.Order) > 0 {
			w.Frame.Range, w.Frame.End.Kind = true, expr.CurrentRow
		}
		return
	}
	if f.Start.Kind == ast.UnboundedFollowing || f.End.Kind == ast.UnboundedPreceding {
		fail(pos, "DATATYPE_MISMATCH.SPECIFIED_WINDOW_FRAME_INVALID_BOUND", "the frame ends before it starts")
	}
	unbounded := f.Start.Kind == ast.UnboundedPreceding && f.End.Kind == ast.UnboundedFollowing
	if f.Range && len(w.Order) == 0 && !unbounded {
		fail(pos, "DATATYPE_MISMATCH.RANGE_FRAME_WITHOUT_ORDER", "a RANGE frame needs an ORDER BY")
	}
	w.Frame.Range = f.Range && !unbounded
	var key expr.Expr
	if f.Range && (f.Start.Offset != nil || f.End.Offset != nil) {
		if len(w.Order) > 1 {
			fail(pos, "DATATYPE_MISMATCH.RANGE_FRAME_MULTI_ORDER", "a RANGE frame with an offset needs an ORDER BY of one key")
		}
		key = w.Order[0].Expr
		// One more digit holds any key plus or minus an offset of its type.
		if t := key.Type(); t.Kind == types.KindDecimal && t.Precision < types.MaxPrecision {
			w.Order[0].Expr = s.rules.Cast(key, types.Decimal(t.Precision+1, t.Scale), pos)
		}
	}
	var start, end expr.Expr
	w.Frame.Start, start = s.frameBound(f.Start, key, w.Order)
	w.Frame.End, end = s.frameBound(f.End, key, w.Order)
	if start != nil && end != nil && start.Type().Kind == end.Type().Kind && start.Type().Orderable() &&
		s.evaluate(s.apply(expr.OpGreater, pos, start, end), pos).Int != 0 {
		fail(pos, "DATATYPE_MISMATCH.SPECIFIED_WINDOW_FRAME_WRONG_COMPARISON", "the frame ends before it starts")
	}
}

// frameBound binds one end of a frame, and returns its signed offset too, if it has one.
// key is the sort key of a RANGE frame, and nil for a ROWS frame.
func (s *scope) frameBound(b ast.Bound, key expr.Expr, order []expr.SortKey) (expr.Bound, expr.Expr) {
	bound := expr.Bound{Kind: expr.BoundKind(b.Kind)}
	if b.Offset == nil {
		return bound, nil
	}
	offset := s.bind(b.Offset)
	pos := b.Offset.Position()
	if !foldable(offset) {
		fail(pos, "DATATYPE_MISMATCH.SPECIFIED_WINDOW_FRAME_WITHOUT_FOLDABLE", "the offset of a frame must be a constant")
	}
	if key != nil {
		offset = s.rangeOffset(offset, key.Type(), pos)
	} else if offset.Type().Kind != types.KindInt {
		fail(pos, "DATATYPE_MISMATCH.SPECIFIED_WINDOW_FRAME_UNACCEPTED_TYPE", "the offset of a ROWS frame must be an INT, but is %s", offset.Type().SQL())
	}
	value := s.evaluate(offset, pos)
	if value.Null {
		fail(pos, "DATATYPE_MISMATCH.UNEXPECTED_NULL", "the offset of a frame must not be NULL")
	}
	offset = expr.Constant(value)
	if key == nil {
		bound.Rows = value.Int
	} else {
		op := "+"
		if (b.Kind == ast.Preceding) != order[0].Descending {
			op = "-"
		}
		bound.Value = s.rangeLimit(s.apply(op, pos, key, offset), order[0].Expr.Type(), pos)
	}
	if b.Kind == ast.Preceding {
		offset = s.apply("negative", pos, offset)
	}
	return bound, offset
}

// rangeLimit converts the sum of a key and an offset to t, the type of the sort key. The frames of all later rows
// rest on it, so in no mode may it be rounded, wrap around or become NULL.
func (s *scope) rangeLimit(sum expr.Expr, t *types.Type, pos sqlerr.Pos) expr.Expr {
	call, ok := sum.(*expr.Call)
	if !ok || !t.IsIntegral() && t.Kind != types.KindDecimal {
		return s.rules.Cast(sum, t, pos)
	}
	exact := *call
	exact.T = t
	exact.Mode = expr.ANSI
	exact.Infallible = false
	return &exact
}

// rangeOffset converts the offset of a RANGE frame to what is added to a key of type t.
func (s *scope) rangeOffset(offset expr.Expr, t *types.Type, pos sqlerr.Pos) expr.Expr {
	if t.IsDatetime() || t.IsAnyInterval() {
		offset = s.readAs(offset, types.FullInterval, pos)
	}
	given := offset.Type()
	isInterval := given.IsAnyInterval()
	wholeDays := given.Kind == types.KindInt || given.IsInterval() && given.To <= types.Day ||
		given.IsFullInterval() && s.evaluate(offset, pos).Int == 0
	switch {
	case t.Kind == types.KindDate && wholeDays, t.IsDatetime() && t.Kind != types.KindDate && isInterval:
		return offset
	case t.IsNumeric() && !isInterval && s.rules.Castable(given, t):
		return s.rules.Cast(offset, t, pos)
	case t.IsAnyInterval() && isInterval && s.rules.Assignable(given, t):
		return s.rules.Cast(offset, t, pos)
	}
	panic(sqlerr.New("DATATYPE_MISMATCH.RANGE_FRAME_INVALID_TYPE", "a RANGE frame over %s cannot have an offset of type %s", t.SQL(), given.SQL()).At(pos))
}
