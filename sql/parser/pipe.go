package parser

import (
	"github.com/gosql/gosql/catalyst/ast"
	"github.com/gosql/gosql/internal/sqlerr"
)

const classPipeAggregate = sqlerr.Unsupported + ".PIPE_OPERATOR_AGGREGATE_UNSUPPORTED_CASE"

// pipeOperator reads what follows |> and applies it to input, which began at start.
func (p *parser) pipeOperator(start sqlerr.Pos, input ast.Query) ast.Query {
	word := p.here()
	switch {
	case p.at("SELECT"):
		block := p.selectList()
		block.From = input
		block.Pipe = true
		block.Windows = p.windowClause()
		block.At = p.since(word)
		return block
	case p.accept("EXTEND"):
		items := append([]ast.Expr{&ast.Star{At: p.since(word)}}, commaList(p, p.namedExpr)...)
		for _, item := range items[1:] {
			if star, ok := item.(*ast.Star); ok {
				panic(sqlerr.New("INVALID_USAGE_OF_STAR_OR_REGEX", "|> EXTEND keeps all columns, and cannot add * to them").At(star.Pos))
			}
		}
		return &ast.Select{At: p.since(word), Items: items, From: input, Pipe: true}
	case p.accept("WHERE"):
		condition := p.expr()
		if p.at("WINDOW") {
			panic(sqlerr.New("NOT_ALLOWED_IN_PIPE_OPERATOR_WHERE.WINDOW_CLAUSE", "|> WHERE takes no WINDOW clause").At(p.here()))
		}
		return &ast.Select{At: p.since(word), From: input, Where: condition, Pipe: true}
	case p.accept("SET"):
		columns := commaList(p, p.pipeAssignment)
		return &ast.SetColumns{At: p.since(word), Input: input, Columns: columns}
	case p.accept("DROP"):
		columns := commaList(p, func() *ast.Column {
			return &ast.Column{At: ast.At{Pos: p.here()}, Name: ast.Name{p.newName()}}
		})
		return &ast.DropColumns{At: p.since(word), Input: input, Columns: columns}
	case p.accept("AS"):
		name := p.newName()
		return &ast.Aliased{At: p.since(word), Input: input, Name: name}
	case p.accept("AGGREGATE"):
		return p.pipeAggregate(word, input)
	case p.at("PIVOT"), p.at("UNPIVOT"):
		return p.pipePivot(start, input)
	case p.at("TABLESAMPLE"):
		return p.sample(start, input)
	case p.atJoin():
		return p.join(start, input)
	}
	if operator := p.acceptAny("UNION", "INTERSECT", "EXCEPT", "MINUS"); operator != "" {
		kind, all := p.setOperator(operator)
		inputs := []ast.Query{input, p.queryPrimary()}
		return &ast.SetOp{At: p.since(start), Kind: kind, All: all, Inputs: inputs}
	}
	ordered := p.ordering(start, input)
	limited := p.limit(start, ordered)
	if p.here() == word {
		panic(p.unexpected("a pipe operator"))
	}
	if ordered != input && limited != ordered {
		panic(p.errorSince(word, "MULTIPLE_QUERY_RESULT_CLAUSES_WITH_PIPE_OPERATORS", "one pipe operator cannot both order and limit").
			WithHint("Put |> between the clauses."))
	}
	return limited
}

func (p *parser) pipeAssignment() *ast.Alias {
	start := p.here()
	name := p.name()
	if len(name) > 1 {
		panic(p.errorSince(start, classInvalid, "|> SET assigns whole columns, by names without dots"))
	}
	p.expect("=")
	value := p.expr()
	return &ast.Alias{At: p.since(start), Expr: value, Name: name[0]}
}

func (p *parser) pipePivot(start sqlerr.Pos, input ast.Query) ast.Query {
	first := p.peek(0).word
	query := p.pivotOrUnpivot(start, input)
	if next := p.peek(0).word; next != first && oneOf(next, "PIVOT", "UNPIVOT") {
		panic(sqlerr.New("NOT_ALLOWED_IN_FROM.UNPIVOT_WITH_PIVOT", "one pipe operator cannot both pivot and unpivot").At(p.here()))
	}
	return query
}

func (p *parser) pipeAggregate(start sqlerr.Pos, input ast.Query) ast.Query {
	aggregate := &ast.PipeAggregate{Input: input}
	first := p.cursor
	if !p.at("GROUP", "BY") {
		aggregate.Items = commaList(p, p.namedExpr)
	}
	p.refuseInPipeAggregate(first)
	aggregate.GroupBy = p.groupBy(p.pipeGroupingKey)
	if clause := aggregate.GroupBy; clause != nil {
		plain := !clause.All
		for _, item := range clause.Items {
			plain = plain && item.Kind == ast.GroupKeys
		}
		if !plain {
			panic(sqlerr.New(classPipeAggregate, "|> AGGREGATE groups by plain keys, not by ALL, ROLLUP, CUBE or GROUPING SETS").At(clause.Pos))
		}
	}
	aggregate.At = p.since(start)
	return aggregate
}

func (p *parser) pipeGroupingKey() ast.Expr {
	start := p.here()
	key := p.expr()
	if p.at("GROUPING", "SETS") || p.at("WITH") {
		return key
	}
	if oneOf(p.peek(0).word, "ASC", "DESC") {
		panic(p.unexpected(""))
	}
	return p.alias(start, key)
}

// refuseInPipeAggregate looks for windows and grouping functions from the token first to the
// cursor, outside subqueries.
func (p *parser) refuseInPipeAggregate(first int) {
	for i := first; i < p.cursor; i++ {
		t, next := p.token(i), p.token(i+1)
		switch {
		case t.opensQuery:
			i = t.closer
		case oneOf(t.word, "GROUPING", "GROUPING_ID", "OVER") && next.word == "(":
			panic(sqlerr.New(classPipeAggregate, "|> AGGREGATE cannot use %s", t.word).At(t.pos(p.source)))
		}
	}
}
