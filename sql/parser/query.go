package parser

import (
	"strings"

	"github.com/gosql/gosql/catalyst/ast"
	"github.com/gosql/gosql/internal/sqlerr"
)

func (p *parser) query() ast.Query {
	p.enter()
	defer p.leave()
	defer p.endChain(p.beginChain())
	p.postgres.varying++
	outer := p.postgres
	p.postgres.sets, p.postgres.lambdas, p.postgres.bracketed = nil, false, false
	p.postgres.windows = nil
	p.postgres.windowed = nil
	defer func() { p.postgres = outer }()
	with := p.withClause()
	return p.attach(with, p.queryBody())
}

func (p *parser) parenQuery() ast.Query {
	p.expect("(")
	query := p.query()
	p.expect(")")
	return query
}

// withClause reads WITH and its tables, or returns nil.
func (p *parser) withClause() *ast.With {
	start := p.here()
	if !p.accept("WITH") {
		return nil
	}
	with := &ast.With{Recursive: p.peek(1).isName() && p.peek(1).word != "AS" && p.accept("RECURSIVE")}
	with.Tables = commaList(p, p.commonTable)
	seen := make(map[string]bool, len(with.Tables))
	for _, table := range with.Tables {
		key := strings.ToLower(table.Name)
		if seen[key] {
			panic(sqlerr.New("DUPLICATED_CTE_NAMES", "WITH defines %s twice", table.Name).At(table.Pos))
		}
		seen[key] = true
	}
	with.At = p.since(start)
	return with
}

// attach makes body the body of with, which may be nil.
func (p *parser) attach(with *ast.With, body ast.Query) ast.Query {
	if with == nil {
		return body
	}
	with.At = p.since(with.Pos)
	with.Body = body
	return with
}

func (p *parser) commonTable() ast.CommonTable {
	start := p.here()
	table := ast.CommonTable{Name: p.newName()}
	if p.at("(") && !p.peek(0).opensQuery {
		table.Columns = parenList(p, p.newName)
	}
	if p.accept("MAX", "RECURSION", "LEVEL") {
		table.MaxRecursion = p.integer()
		if table.MaxRecursion == 0 {
			panic(p.errorSince(start, classInvalid, "MAX RECURSION LEVEL must be at least 1"))
		}
	}
	// When a common table is computed is the optimizer's choice, and changes no result.
	if p.accept("AS") && p.opts.Postgres && !p.accept("MATERIALIZED") {
		p.accept("NOT", "MATERIALIZED")
	}
	table.Query = p.parenQuery()
	table.At = p.since(start)
	return table
}

// queryBody reads a query after its WITH clause.
func (p *parser) queryBody() ast.Query {
	start := p.here()
	query := p.setOperations(start, p.intersections(), (*parser).intersections, "UNION", "EXCEPT", "MINUS")
	for p.accept("|>") {
		query = p.pipeOperator(start, query)
		p.link()
		query = p.setOperations(start, query, (*parser).intersections, "UNION", "EXCEPT", "MINUS")
	}
	return p.resultClauses(start, query)
}

func (p *parser) intersections() ast.Query {
	start := p.here()
	return p.setOperations(start, p.queryPrimary(), (*parser).queryPrimary, "INTERSECT")
}

// setOperations reads the operators among words that follow left. A run of the same one is one node.
func (p *parser) setOperations(start sqlerr.Pos, left ast.Query, operand func(*parser) ast.Query, words ...string) ast.Query {
	var run *ast.SetOp
	for word := p.acceptAny(words...); word != ""; word = p.acceptAny(words...) {
		kind, all := p.setOperator(word)
		if run == nil || run.Kind != kind || run.All != all {
			p.link()
			run = &ast.SetOp{Kind: kind, All: all, Inputs: []ast.Query{left}, Converter: p.opts.own("as first")}
			if kind == ast.Union {
				run.Converter = p.opts.own("as common")
			}
			left = run
		}
		run.Inputs = append(run.Inputs, operand(p))
		run.At = p.since(start)
	}
	return left
}

// setOperator reads the quantifier after word.
func (p *parser) setOperator(word string) (kind ast.SetKind, all bool) {
	all = p.acceptAny("ALL", "DISTINCT") == "ALL"
	switch word {
	case "UNION":
		return ast.Union, all
	case "INTERSECT":
		return ast.Intersect, all
	}
	return ast.Except, all
}

func (p *parser) queryPrimary() ast.Query {
	defer p.endChain(p.beginChain())
	switch {
	case p.at("SELECT"):
		return p.selectBlock(nil)
	case p.at("("):
		return p.parenQuery()
	case p.at("VALUES"):
		return p.values()
	case p.accept("TABLE"):
		return p.table()
	case p.accept("FROM"):
		from := p.fromClause()
		if p.at("SELECT") {
			return p.selectBlock(from)
		}
		return from
	}
	p.refuse("MAP", "REDUCE")
	panic(p.unexpected("a query"))
}

func (p *parser) values() ast.Query {
	start := p.here()
	p.expect("VALUES")
	varying := p.postgres.varying
	rows := commaList(p, func() []ast.Expr {
		e := p.expr()
		if row, ok := e.(*ast.Row); ok {
			return row.Items
		}
		if call, ok := e.(*ast.Call); ok && call.Name == "struct" {
			return call.Args
		}
		return []ast.Expr{e}
	})
	values := &ast.Values{At: p.since(start), Rows: rows, Converter: p.opts.own("as common")}
	if p.opts.Postgres {
		return p.tableAlias(start, numberedColumns(values, p.postgres.varying == varying))
	}
	return p.tableAlias(start, values)
}

// resultClauses reads the ordering, WINDOW, LIMIT and OFFSET that end a query.
func (p *parser) resultClauses(start sqlerr.Pos, body ast.Query) ast.Query {
	query := p.ordering(start, body)
	if block, ok := body.(*ast.Select); ok && block.Windows == nil {
		block.Windows = p.windowClause()
	}
	if p.opts.Postgres {
		return p.postgresResult(start, body, query)
	}
	return p.limit(start, query)
}

// ordering reads ORDER BY, CLUSTER BY, or DISTRIBUTE BY and SORT BY.
func (p *parser) ordering(start sqlerr.Pos, query ast.Query) ast.Query {
	switch {
	case p.accept("ORDER", "BY"):
		items := commaList(p, p.sortItem)
		query = &ast.Sort{At: p.since(start), Input: query, Items: items, All: len(items) == 1 && isAll(items[0].Expr)}
	case p.accept("CLUSTER", "BY"):
		keys := commaList(p, p.expr)
		items := make([]ast.SortItem, len(keys))
		for i, key := range keys {
			items[i] = ast.SortItem{Expr: key, NullsFirst: p.opts.nullsFirst(false)}
		}
		query = &ast.Repartition{At: p.since(start), Input: query, Keys: keys}
		query = &ast.Sort{At: p.since(start), Input: query, Items: items, WithinPartitions: true}
	default:
		if p.accept("DISTRIBUTE", "BY") {
			keys := commaList(p, p.expr)
			query = &ast.Repartition{At: p.since(start), Input: query, Keys: keys}
		}
		if p.accept("SORT", "BY") {
			items := commaList(p, p.sortItem)
			query = &ast.Sort{At: p.since(start), Input: query, Items: items, WithinPartitions: true}
		}
		return query
	}
	if oneOf(p.peek(0).word, "CLUSTER", "DISTRIBUTE", "SORT") && p.peek(1).word == "BY" {
		panic(sqlerr.New(sqlerr.Unsupported+".COMBINATION_QUERY_RESULT_CLAUSES",
			"a query takes one of ORDER BY, CLUSTER BY, and DISTRIBUTE BY followed by SORT BY").At(p.here()))
	}
	return query
}

// isAll reports whether e is the word ALL, as in GROUP BY ALL.
func isAll(e ast.Expr) bool {
	column, ok := e.(*ast.Column)
	return ok && len(column.Name) == 1 && strings.EqualFold(column.Name[0], "all")
}

func (p *parser) limit(start sqlerr.Pos, query ast.Query) ast.Query {
	var count, offset ast.Expr
	if p.accept("LIMIT") && !p.accept("ALL") {
		count = p.expr()
	}
	if p.accept("OFFSET") {
		offset = p.expr()
	}
	if count == nil && offset == nil {
		return query
	}
	return &ast.Limit{At: p.since(start), Input: query, Count: count, Offset: offset}
}
