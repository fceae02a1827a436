package parser

import (
	"slices"
	"strings"

	"github.com/gosql/gosql/catalyst/ast"
	"github.com/gosql/gosql/internal/sqlerr"
)

// call reads the arguments of the function name, and the clauses after them.
func (p *parser) call(start sqlerr.Pos, name ast.Name) *ast.Call {
	call := p.plainCall(start, name)
	if call.WithinGroup == nil && p.accept("WITHIN", "GROUP") {
		p.expect("(", "ORDER", "BY")
		call.WithinGroup = commaList(p, p.sortItem)
		p.expect(")")
	}
	if p.accept("FILTER", "(") {
		p.expect("WHERE")
		call.Filter = p.expr()
		p.expect(")")
	}
	p.nullTreatment(call)
	if next := p.peek(1); (next.word == "(" || next.isName() && next.word != "FROM") && p.accept("OVER") {
		call.Over = p.window()
	}
	call.At = p.since(start)
	return call
}

// plainCall reads the parentheses after the function name.
func (p *parser) plainCall(start sqlerr.Pos, name ast.Name) *ast.Call {
	call := &ast.Call{Name: strings.ToLower(name.Last())}
	p.expect("(")
	switch {
	case p.at(")"):
	case len(name) > 1:
		p.arguments(call)
	case p.opts.Postgres:
		p.postgresArguments(call)
	default:
		p.builtinArguments(call)
	}
	p.expect(")")
	if len(name) > 1 {
		call.Qualifier = name[:len(name)-1]
	}
	call.At = p.since(start)
	return call
}

func (p *parser) nullTreatment(call *ast.Call) {
	switch {
	case call.Nulls != ast.NullsUnspecified:
	case p.accept("IGNORE", "NULLS"):
		call.Nulls = ast.IgnoreNulls
	case p.accept("RESPECT", "NULLS"):
		call.Nulls = ast.RespectNulls
	}
}

// distinct reads DISTINCT or ALL before a list, unless that word is itself a column.
func (p *parser) distinct() bool {
	if !p.startsOperand(p.cursor+1) && p.peek(1).word != "*" {
		return false
	}
	return p.acceptAny("DISTINCT", "ALL") == "DISTINCT"
}

func (p *parser) arguments(call *ast.Call) {
	call.Distinct = p.distinct()
	call.Args = commaList(p, p.argument)
}

func (p *parser) argument() ast.Expr {
	start := p.here()
	if !p.peek(0).isName() || p.peek(1).word != "=>" {
		return p.argumentValue()
	}
	name := p.identifier()
	p.skip(1)
	value := p.argumentValue()
	return &ast.NamedArg{At: p.since(start), Name: name, Value: value}
}

func (p *parser) argumentValue() ast.Expr {
	start := p.here()
	if p.peek(0).word != "TABLE" || p.peek(1).word != "(" && !p.startsQuery(p.cursor) {
		return p.expr()
	}
	p.skip(1)
	argument := &ast.TableArg{}
	switch {
	case p.peek(0).opensQuery:
		argument.Query = p.parenQuery()
	case p.accept("("):
		argument.Query = p.table()
		p.expect(")")
	default:
		argument.Query = p.table()
	}
	p.refuse("WITH SINGLE PARTITION", "PARTITION BY", "DISTRIBUTE BY")
	argument.At = p.since(start)
	return argument
}

// builtinArguments reads arguments, lowering the keywords that some functions take among them.
func (p *parser) builtinArguments(call *ast.Call) {
	switch call.Name {
	case "struct":
		call.Args = commaList(p, p.namedExpr)
	case "extract":
		p.extractArguments(call)
	case "trim":
		p.trimArguments(call)
	case "position":
		p.positionArguments(call)
	case "substring", "substr":
		p.arguments(call)
		if p.keywordArgument(call, 1, "FROM") {
			call.Name = "substring"
		}
		p.keywordArgument(call, 2, "FOR")
	case "overlay":
		p.arguments(call)
		if p.keywordArgument(call, 1, "PLACING") {
			p.expect("FROM")
			call.Args = append(call.Args, p.expr())
			p.keywordArgument(call, 3, "FOR")
		}
	case "first", "last", "any_value":
		p.arguments(call)
		p.nullTreatment(call)
	case "timestampadd", "dateadd", "date_add":
		p.unitArguments(call, "timestampadd")
	case "timestampdiff", "datediff", "date_diff", "timediff":
		p.unitArguments(call, "timestampdiff")
	default:
		p.arguments(call)
	}
}

// keywordArgument reads word and the argument after it, if the call has come to that index.
func (p *parser) keywordArgument(call *ast.Call, index int, word string) bool {
	if len(call.Args) != index || !p.accept(word) {
		return false
	}
	call.Args = append(call.Args, p.expr())
	return true
}

func (p *parser) extractArguments(call *ast.Call) {
	if p.peek(1).word != "FROM" {
		p.arguments(call)
		return
	}
	start := p.here()
	var field string
	if p.atString() {
		field = p.stringValue()
	} else {
		field = p.identifier()
	}
	call.Args = []ast.Expr{ast.StringLiteral(p.since(start), field)}
	p.keywordArgument(call, 1, "FROM")
}

func (p *parser) trimArguments(call *ast.Call) {
	side := ""
	if p.startsOperand(p.cursor+1) || p.peek(1).word == "FROM" {
		side = p.acceptAny("BOTH", "LEADING", "TRAILING")
	}
	switch side {
	case "LEADING":
		call.Name = "ltrim"
	case "TRAILING":
		call.Name = "rtrim"
	}
	if p.startsOperand(p.cursor+1) && p.keywordArgument(call, 0, "FROM") {
		return
	}
	p.arguments(call)
	if !p.keywordArgument(call, 1, "FROM") && side != "" {
		panic(p.unexpected("FROM"))
	}
}

func (p *parser) positionArguments(call *ast.Call) {
	p.enter()
	call.Args = []ast.Expr{p.value()}
	p.leave()
	if !p.keywordArgument(call, 1, "IN") && p.accept(",") {
		call.Args = append(call.Args, commaList(p, p.argument)...)
	}
}

var timestampUnits = [...]string{
	"YEAR", "QUARTER", "MONTH", "WEEK", "DAY", "DAYOFYEAR", "HOUR", "MINUTE", "SECOND", "MILLISECOND", "MICROSECOND",
}

// unitArguments lowers a call with three arguments, the first of them a unit, to the function name.
func (p *parser) unitArguments(call *ast.Call, name string) {
	unit := p.peek(0).word
	p.arguments(call)
	if len(call.Args) != 3 {
		return
	}
	pos := call.Args[0].Position()
	if !strings.EqualFold(pos.Text(), unit) || !slices.Contains(timestampUnits[:], unit) {
		err := sqlerr.New("INVALID_PARAMETER_VALUE.DATETIME_UNIT", "the unit of %s is %s, without quotes", call.Name, alternatives(timestampUnits[:]))
		panic(err.At(pos))
	}
	call.Name = name
	call.Args[0] = ast.StringLiteral(ast.At{Pos: pos}, unit)
}
