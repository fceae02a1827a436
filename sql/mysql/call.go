package mysql

import (
	"slices"
	"strconv"
	"strings"

	tidb "github.com/pingcap/tidb/pkg/parser/ast"

	"github.com/gosql/gosql/catalyst"
	"github.com/gosql/gosql/catalyst/ast"
	"github.com/gosql/gosql/exec/builtin"
	"github.com/gosql/gosql/internal/sqlerr"
	"github.com/gosql/gosql/sql/internal/dialect"
	"github.com/gosql/gosql/sql/mysql/internal/functions"
)

func (l *lowering) call(e *tidb.FuncCallExpr) ast.Expr {
	at := l.at(e)
	name := e.FnName.L
	args := e.Args
	if e.Schema.O != "" {
		return &ast.Call{At: at, Qualifier: dotted(e.Schema), Name: name, Args: l.values(args)}
	}
	switch {
	case name == tidb.If && len(args) == 3:
		return own(at, "case when", l.condition(args[0]), l.value(args[1]), l.value(args[2]))
	case name == tidb.Grouping:
		return l.grouping(e)
	case name == tidb.Convert && len(args) == 2:
		set, _ := literalOf(args[1]).(string)
		return inCharset(l.value(args[0]), set)
	case name == tidb.CharFunc && len(args) > 1:
		last := len(args) - 1
		codes := own(at, "char", l.values(args[:last])...)
		if set, ok := literalOf(args[last]).(string); ok {
			return inCharset(codes, set)
		}
		return codes
	case name == tidb.Rand && len(args) > 0:
		panic(l.refuse(e, "RAND with a seed"))
	case name == tidb.GetFormat:
		panic(l.refuse(e, "the function GET_FORMAT"))
	case name == tidb.InsertFunc:
		name = "insert"
	case name == tidb.DateLiteral:
		name = "date literal"
	case name == tidb.TimeLiteral:
		name = "time literal"
	case name == tidb.TimestampLiteral:
		name = "timestamp literal"
	case strings.Contains(name, " "):
		panic(l.refuse(e, "a function with a space in its name"))
	case name == tidb.AnyValue:
		if !l.block.grouped && len(args) == 1 {
			return l.value(args[0])
		}
	}
	return l.named(at, name, l.values(args))
}

// named calls one of MySQL's functions, or else one of the user's. It refuses those of gosql's
// that the dialect lacks, since MySQL may mean something else by the same name.
func (l *lowering) named(at ast.At, name string, args []ast.Expr) *ast.Call {
	if dialect.Functions().Lookup(functions.Prefix+name) != nil {
		return own(at, name, args...)
	}
	if _, isBuiltIn := builtin.Registry().Kind(name); isBuiltIn || strings.HasPrefix(name, "json_") {
		panic(unsupported(at.Pos, "the function "+strings.ToUpper(name)))
	}
	return &ast.Call{At: at, Name: name, Args: args}
}

// grouping lowers GROUPING(a, b, ...), which has a bit for each key, the first the highest.
func (l *lowering) grouping(e *tidb.FuncCallExpr) ast.Expr {
	at := l.at(e)
	var bits ast.Expr = ast.IntLiteral(at, 0)
	defer l.leave(l.enter(e, 2*len(e.Args)*chained))
	for _, key := range l.values(e.Args) {
		bits = own(at, "+", own(at, "*", bits, ast.IntLiteral(at, 2)), &ast.Call{At: at, Name: "grouping", Args: []ast.Expr{key}})
	}
	return bits
}

func (l *lowering) aggregate(e *tidb.AggregateFuncExpr) ast.Expr {
	l.block.hasAggregates = true
	call := l.aggregateCall(l.at(e), strings.ToLower(e.F), e.Args, e.Distinct)
	call.WithinGroup = l.sortItems(e.Order, func(key tidb.ExprNode) ast.Expr {
		position, ok := key.(*tidb.PositionExpr)
		if !ok {
			return l.value(key)
		}
		if position.N < 1 || position.N >= len(call.Args) {
			panic(sqlerr.New("ORDER_BY_POS_OUT_OF_RANGE", "GROUP_CONCAT has no argument %d to order by", position.N).At(call.Pos))
		}
		return call.Args[position.N-1]
	})
	return call
}

func (l *lowering) aggregateCall(at ast.At, name string, args []tidb.ExprNode, distinct bool) *ast.Call {
	call := &ast.Call{At: at, Name: name}
	if name != tidb.AggFuncCount {
		call = l.named(at, name, l.values(args))
	} else if _, isNumber := literalOf(args[0]).(int); isNumber && !distinct {
		call.Args = []ast.Expr{&ast.Star{At: at}} // the parser reads COUNT(*) as a count of 1
	} else {
		call.Args = l.values(args)
	}
	call.Distinct = distinct
	return call
}

func (l *lowering) windowCall(e *tidb.WindowFuncExpr) ast.Expr {
	l.block.hasWindows = true
	at := l.at(e)
	name := strings.ToLower(e.Name)
	switch {
	case e.FromLast:
		panic(l.refuse(e, "FROM LAST"))
	case e.IgnoreNull:
		panic(l.refuse(e, "IGNORE NULLS"))
	case name == tidb.AggFuncGroupConcat:
		panic(l.refuse(e, "GROUP_CONCAT over a window"))
	}
	window := l.window(&e.Spec, at, 0)
	call := &ast.Call{At: at, Name: name}
	switch name {
	case "row_number", "rank", "dense_rank", "percent_rank", "cume_dist", "ntile":
		call.Args = l.values(e.Args)
		window.Frame = nil // these see the whole partition, whatever its frame
	case "lag", "lead":
		call = own(at, name, l.values(e.Args)...)
		window.Frame = nil
	case "first_value", "last_value", "nth_value":
		call.Args = l.values(e.Args)
	default:
		call = l.aggregateCall(at, name, e.Args, e.Distinct)
	}
	if kind, _ := builtin.Registry().Kind(name); window.OrderBy == nil && (kind == catalyst.WindowFunction || window.Frame != nil && window.Frame.Range) {
		window.OrderBy = []ast.SortItem{{Expr: ast.StringLiteral(at, "")}} // all rows are peers
	}
	call.Over = window
	return call
}

// window lowers spec, with what it inherits from a named window.
func (l *lowering) window(spec *tidb.WindowSpec, at ast.At, steps int) *ast.Window {
	window := &ast.Window{At: at}
	parent := spec.Ref
	if spec.OnlyAlias {
		parent = spec.Name
	}
	if parent.O != "" {
		i := slices.IndexFunc(l.block.windows, func(named tidb.WindowSpec) bool { return named.Name.L == parent.L })
		if i < 0 || steps > len(l.block.windows) {
			panic(sqlerr.New("MISSING_WINDOW_SPECIFICATION", "no WINDOW clause defines %s", parent.O).At(at.Pos))
		}
		window = l.window(&l.block.windows[i], at, steps+1)
		if spec.PartitionBy != nil || spec.OrderBy != nil && window.OrderBy != nil || !spec.OnlyAlias && window.Frame != nil {
			panic(sqlerr.New(classSyntax, "a window can only add an order or a frame to %s", parent.O).At(at.Pos))
		}
	}
	if spec.PartitionBy != nil {
		for _, item := range spec.PartitionBy.Items {
			window.PartitionBy = append(window.PartitionBy, l.value(item.Expr))
		}
	}
	if spec.OrderBy != nil {
		window.OrderBy = l.sortItems(spec.OrderBy, l.value)
	}
	if frame := spec.Frame; frame != nil {
		if frame.Type == tidb.Groups {
			panic(unsupported(at.Pos, "a GROUPS frame"))
		}
		window.Frame = &ast.Frame{Range: frame.Type == tidb.Ranges, Start: l.bound(&frame.Extent.Start, at), End: l.bound(&frame.Extent.End, at)}
	}
	return window
}

func (l *lowering) bound(bound *tidb.FrameBound, at ast.At) ast.Bound {
	switch {
	case bound.Type == tidb.CurrentRow:
		return ast.Bound{Kind: ast.CurrentRow}
	case bound.UnBounded && bound.Type == tidb.Preceding:
		return ast.Bound{Kind: ast.UnboundedPreceding}
	case bound.UnBounded:
		return ast.Bound{Kind: ast.UnboundedFollowing}
	}
	lowered := ast.Bound{Kind: ast.Following, Offset: l.value(bound.Expr)}
	if bound.Type == tidb.Preceding {
		lowered.Kind = ast.Preceding
	}
	if bound.Unit == tidb.TimeUnitInvalid {
		return lowered
	}
	unit := strings.ToLower(bound.Unit.String())
	amount, isLiteral := lowered.Offset.(*ast.Literal)
	if !isLiteral || strings.Contains(unit, "_") {
		panic(unsupported(at.Pos, "this INTERVAL in a frame").WithHint("Write a whole number and a plain unit, as in INTERVAL 7 DAY."))
	}
	n, err := strconv.ParseUint(amount.Text, 10, 62)
	if err != nil {
		panic(unsupported(at.Pos, "an INTERVAL in a frame that is not a whole number"))
	}
	if unit == "quarter" {
		n, unit = 3*n, "month"
	}
	lowered.Offset = &ast.Interval{At: at, Units: []ast.IntervalUnit{{Value: strconv.FormatUint(n, 10), Unit: unit}}}
	return lowered
}
