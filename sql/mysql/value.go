package mysql

import (
	"math"
	"slices"
	"strconv"
	"strings"

	tidb "github.com/pingcap/tidb/pkg/parser/ast"
	"github.com/pingcap/tidb/pkg/parser/charset"
	tidbtypes "github.com/pingcap/tidb/pkg/parser/mysql"
	"github.com/pingcap/tidb/pkg/parser/opcode"

	"github.com/gosql/gosql/catalyst/ast"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/internal/decimal"
	"github.com/gosql/gosql/internal/sqlerr"
)

// value lowers an expression whose value is wanted. A test is 1, 0 or NULL.
func (l *lowering) value(node tidb.ExprNode) ast.Expr {
	node = bare(node)
	cost := nested
	if _, isOperator := node.(*tidb.BinaryOperationExpr); isOperator {
		cost = chained
	}
	defer l.leave(l.enter(node, cost))
	at := l.at(node)
	if predicate := l.predicate(node); predicate != nil {
		return &ast.Cast{At: at, Expr: predicate, Type: types.Int}
	}
	switch e := node.(type) {
	case tidb.ValueExpr:
		return l.literal(e)
	case *tidb.ColumnNameExpr:
		if item := l.block.aliases[e.Name.Name.L]; item != nil && e.Name.Table.O == "" {
			return item
		}
		return &ast.Column{At: at, Name: dotted(e.Name.Schema, e.Name.Table, e.Name.Name)}
	case *tidb.BinaryOperationExpr:
		return own(at, arithmeticName(e.Op), l.value(e.L), l.value(e.R))
	case *tidb.UnaryOperationExpr:
		return l.unary(e)
	case *tidb.CaseExpr:
		return l.caseExpr(e)
	case *tidb.SubqueryExpr:
		return &ast.Subquery{At: l.start(e), Query: l.query(e)}
	case *tidb.FuncCallExpr:
		return l.call(e)
	case *tidb.AggregateFuncExpr:
		return l.aggregate(e)
	case *tidb.WindowFuncExpr:
		return l.windowCall(e)
	case *tidb.FuncCastExpr:
		return l.cast(e)
	case *tidb.TimeUnitExpr:
		return ast.StringLiteral(at, e.Unit.String())
	case *tidb.TrimDirectionExpr:
		return ast.StringLiteral(at, e.Direction.String())
	case *tidb.SetCollationExpr:
		if !slices.Contains([]string{"binary", "utf8mb4_0900_bin"}, strings.ToLower(e.Collate)) {
			panic(l.refuse(e, "the collation "+e.Collate).WithHint("Strings compare byte by byte, as in utf8mb4_0900_bin. LOWER() makes letter case not count, and RTRIM() trailing spaces."))
		}
		return l.value(e.Expr)
	}
	panic(l.refuse(node, describe(node)))
}

// describe names an expression that is refused.
func describe(node tidb.ExprNode) string {
	switch node.(type) {
	case *tidb.VariableExpr:
		return "a variable"
	case *tidb.MatchAgainst:
		return "MATCH ... AGAINST"
	case *tidb.RowExpr:
		return "a row as a single value"
	case *tidb.DefaultExpr:
		return "DEFAULT"
	case *tidb.ValuesExpr:
		return "VALUES()"
	case *tidb.PositionExpr:
		return "a position in a window"
	}
	return "this kind of expression"
}

func (l *lowering) values(nodes []tidb.ExprNode) []ast.Expr {
	list := make([]ast.Expr, len(nodes))
	for i, node := range nodes {
		list[i] = l.value(node)
	}
	return list
}

func arithmeticName(op opcode.Op) string {
	var name strings.Builder
	op.Format(&name)
	return strings.ToLower(strings.TrimSpace(name.String()))
}

func (l *lowering) unary(e *tidb.UnaryOperationExpr) ast.Expr {
	at := l.at(e)
	if e.Op == opcode.BitNeg {
		return own(at, "~", l.value(e.V))
	}
	switch n := literalOf(e.V).(type) {
	case int64:
		return ast.IntLiteral(at, -n)
	case uint64:
		if n == -math.MinInt64 {
			return ast.IntLiteral(at, math.MinInt64)
		}
	}
	return own(at, "unary minus", l.value(e.V))
}

// notLiteral is what literalOf returns for any other expression.
type notLiteral struct{}

// literalOf returns the value of a literal, as the parser's driver holds it.
func literalOf(node tidb.ExprNode) any {
	if literal, ok := node.(tidb.ValueExpr); ok {
		return literal.GetValue()
	}
	return notLiteral{}
}

func (l *lowering) literal(e tidb.ValueExpr) ast.Expr {
	at := l.at(e)
	introducer := ""
	if e.GetType().GetFlag()&tidbtypes.UnderScoreCharsetFlag != 0 {
		introducer = e.GetType().GetCharset()
	}
	switch value := e.GetValue().(type) {
	case nil:
		return ast.NullLiteral(at)
	case bool:
		if value {
			return ast.IntLiteral(at, 1)
		}
		return ast.IntLiteral(at, 0)
	case int:
		return ast.IntLiteral(at, int64(value))
	case int64:
		return ast.IntLiteral(at, value)
	case uint64:
		if value <= math.MaxInt64 {
			return ast.IntLiteral(at, int64(value))
		}
		return own(at, "as unsigned", decimalLiteral(at, strconv.FormatUint(value, 10)))
	case decimalText:
		return decimalLiteral(at, string(value))
	case float64:
		return &ast.Literal{At: at, Type: types.Double, Text: strconv.FormatFloat(value, 'g', -1, 64)}
	case string:
		return inCharset(ast.StringLiteral(at, value), introducer)
	case byteString:
		if introducer != "" {
			return inCharset(ast.StringLiteral(at, string(value)), introducer)
		}
		return &ast.Literal{At: at, Type: types.Binary, Text: string(value)}
	case markerOffset:
		return &ast.Parameter{At: at, Index: l.markerIndex(l.base + int(value))}
	}
	panic(l.refuse(e, "a literal from another driver of TiDB's parser"))
}

func decimalLiteral(at ast.At, text string) ast.Expr {
	x, precision, scale, err := decimal.ParseExact(text)
	if err != nil || precision > types.MaxPrecision {
		panic(sqlerr.New("DECIMAL_PRECISION_EXCEEDS_MAX_PRECISION", "the number has more than %d digits", types.MaxPrecision).At(at.Pos))
	}
	return &ast.Literal{At: at, Type: types.Decimal(max(precision, scale, 1), scale), Text: decimal.Format(x, scale)}
}

// markerIndex counts the parameters up to the one at offset.
func (l *lowering) markerIndex(offset int) int {
	if l.markers == nil {
		for _, t := range l.tokens {
			if t.is("?") {
				l.markers = append(l.markers, t.Start)
			}
		}
	}
	before, _ := slices.BinarySearch(l.markers, offset)
	return before + 1
}

// inCharset returns the text of value in a character set, which must be UTF-8 or none at all.
func inCharset(value ast.Expr, name string) ast.Expr {
	at := ast.At{Pos: value.Position()}
	switch strings.ToLower(name) {
	case "", charset.CharsetUTF8, charset.CharsetUTF8MB3, charset.CharsetUTF8MB4:
		if literal, ok := value.(*ast.Literal); ok && literal.Type.Kind == types.KindString {
			return value
		}
		return own(at, "as char", value)
	case charset.CharsetBin:
		return own(at, "as binary", value)
	}
	panic(unsupported(at.Pos, "the character set "+name))
}

func (l *lowering) caseExpr(e *tidb.CaseExpr) ast.Expr {
	call := own(l.at(e), "case when")
	lowerTest := l.condition
	if e.Value != nil {
		call = own(l.at(e), "case of", l.value(e.Value))
		lowerTest = l.value
	}
	for _, when := range e.WhenClauses {
		call.Args = append(call.Args, lowerTest(when.Expr), l.value(when.Result))
	}
	var otherwise ast.Expr = ast.NullLiteral(call.At)
	if e.ElseClause != nil {
		otherwise = l.value(e.ElseClause)
	}
	call.Args = append(call.Args, otherwise)
	return call
}

func (l *lowering) cast(e *tidb.FuncCastExpr) ast.Expr {
	at := l.at(e)
	value := l.value(e.Expr)
	to := e.Tp
	length := ast.IntLiteral(at, int64(to.GetFlen()))
	scale := ast.IntLiteral(at, int64(max(to.GetDecimal(), 0)))
	if to.IsArray() {
		panic(l.refuse(e, "CAST to an ARRAY"))
	}
	switch to.GetType() {
	case tidbtypes.TypeLonglong:
		if tidbtypes.HasUnsignedFlag(to.GetFlag()) {
			return own(at, "as unsigned", value)
		}
		return own(at, "as signed", value)
	case tidbtypes.TypeNewDecimal:
		return own(at, "as decimal", value, length, scale)
	case tidbtypes.TypeDouble:
		return own(at, "as double", value)
	case tidbtypes.TypeFloat:
		return &ast.Cast{At: at, Expr: own(at, "as double", value), Type: types.Float}
	case tidbtypes.TypeDate:
		return own(at, "date", value)
	case tidbtypes.TypeYear:
		return own(at, "as year", value)
	case tidbtypes.TypeDatetime:
		return own(at, "as datetime", value, scale)
	case tidbtypes.TypeDuration:
		return own(at, "as time", value, scale)
	case tidbtypes.TypeVarString, tidbtypes.TypeString:
		text := inCharset(value, to.GetCharset())
		if to.GetFlen() < 0 {
			return text
		}
		if to.GetCharset() == charset.CharsetBin {
			panic(l.refuse(e, "CAST to BINARY with a length"))
		}
		return own(at, "left", text, length)
	}
	panic(l.refuse(e, "CAST to "+strings.ToUpper(to.CompactStr())))
}
