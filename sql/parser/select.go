package parser

import (
	"strings"

	"github.com/gosql/gosql/catalyst/ast"
	"github.com/gosql/gosql/internal/sqlerr"
)

// selectBlock reads SELECT and its clauses. If FROM came first, from is that clause.
func (p *parser) selectBlock(from ast.Query) *ast.Select {
	start := p.here()
	block := p.selectList()
	if from == nil && p.accept("FROM") {
		from = p.fromClause()
	}
	block.From = p.lateralViews(start, from)
	if p.accept("WHERE") {
		block.Where = p.expr()
	}
	block.GroupBy = p.groupBy(p.expr)
	if p.accept("HAVING") {
		block.Having = p.expr()
	}
	block.Windows = p.windowClause()
	if p.accept("QUALIFY") {
		block.Qualify = p.expr()
		if block.Windows == nil {
			block.Windows = p.windowClause()
		}
	}
	block.At = p.since(start)
	generateBeforeGrouping(block)
	return block
}

// selectList reads SELECT with its hints and items.
func (p *parser) selectList() *ast.Select {
	if p.opts.Postgres {
		return p.postgresSelectList()
	}
	p.expect("SELECT")
	block := &ast.Select{Hints: p.hints(), Distinct: p.distinct()}
	if block.Distinct && p.at("ON", "(") {
		panic(p.unexpected("").WithHint("Only the postgres dialect has DISTINCT ON. Use QUALIFY row_number() OVER (PARTITION BY ... ORDER BY ...) = 1."))
	}
	if p.at("TRANSFORM", "(") && oneOf(p.token(p.peek(1).closer+1).word, "USING", "ROW", "RECORDWRITER") {
		panic(p.unsupported("TRANSFORM with a script"))
	}
	block.Items = []ast.Expr{p.namedExpr()}
	for p.accept(",") {
		if p.peek(0).word == "FROM" && p.peek(1).isName() && !oneOf(p.peek(1).word, "AS", "FROM", "IS", "IN") && p.peek(2).word != "FROM" {
			comma := p.token(p.cursor - 1).pos(p.source)
			panic(sqlerr.New("TRAILING_COMMA_IN_SELECT", "the select list ends with a comma").At(comma).WithHint("Remove the comma before FROM."))
		}
		block.Items = append(block.Items, p.namedExpr())
	}
	return block
}

func (p *parser) hints() []ast.Hint {
	var hints []ast.Hint
	for p.accept("/*+") {
		for !p.accept("*/") {
			start := p.here()
			hint := ast.Hint{Name: strings.ToUpper(p.identifier())}
			if p.at("(") {
				hint.Args = optionalParenList(p, p.expr)
			}
			hint.At = p.since(start)
			hints = append(hints, hint)
			p.accept(",")
		}
	}
	return hints
}

// groupBy reads GROUP BY, or returns nil. A plain key is read by key.
func (p *parser) groupBy(key func() ast.Expr) *ast.GroupBy {
	start := p.here()
	if !p.accept("GROUP", "BY") {
		return nil
	}
	var keys []ast.Expr
	items := commaList(p, func() ast.Grouping {
		if sets, ok := p.groupingSets(); ok {
			return sets
		}
		if p.opts.Postgres && p.accept("(", ")") {
			return ast.Grouping{Kind: ast.GroupSets, Items: []ast.Grouping{{}}}
		}
		e := key()
		keys = append(keys, e)
		return ast.Grouping{Keys: []ast.Expr{e}}
	})
	clause := &ast.GroupBy{Items: items, AlwaysTotal: p.opts.Postgres}
	switch {
	case len(keys) < len(items):
	case p.accept("WITH", "ROLLUP"):
		clause.Items = []ast.Grouping{{Kind: ast.GroupRollup, Items: items}}
	case p.accept("WITH", "CUBE"):
		clause.Items = []ast.Grouping{{Kind: ast.GroupCube, Items: items}}
	case p.at("GROUPING", "SETS", "("):
		sets, _ := p.groupingSets()
		sets.Keys = keys
		clause.Items = []ast.Grouping{sets}
	case len(keys) == 1 && isAll(keys[0]):
		clause.All, clause.Items = true, nil
	}
	clause.At = p.since(start)
	return clause
}

// groupingSets reads ROLLUP, CUBE or GROUPING SETS, if one comes next.
func (p *parser) groupingSets() (ast.Grouping, bool) {
	switch {
	case p.at("ROLLUP", "("):
		p.skip(1)
		return ast.Grouping{Kind: ast.GroupRollup, Items: parenList(p, p.nonEmptyKeySet)}, true
	case p.at("CUBE", "("):
		p.skip(1)
		return ast.Grouping{Kind: ast.GroupCube, Items: parenList(p, p.nonEmptyKeySet)}, true
	case p.accept("GROUPING", "SETS"):
		p.enter()
		defer p.leave()
		return ast.Grouping{Kind: ast.GroupSets, Items: parenList(p, p.groupingElement)}, true
	}
	return ast.Grouping{}, false
}

func (p *parser) groupingElement() ast.Grouping {
	if sets, ok := p.groupingSets(); ok {
		return sets
	}
	return p.keySet()
}

// keySet reads one key, or any number in parentheses.
func (p *parser) keySet() ast.Grouping {
	if p.at("(") && !p.peek(0).opensQuery && oneOf(p.afterParentheses().word, ",", ")") {
		return ast.Grouping{Keys: optionalParenList(p, p.expr)}
	}
	return ast.Grouping{Keys: []ast.Expr{p.expr()}}
}

func (p *parser) nonEmptyKeySet() ast.Grouping {
	start := p.here()
	set := p.keySet()
	if len(set.Keys) == 0 {
		panic(p.errorSince(start, classInvalid, "ROLLUP and CUBE cannot hold an empty set"))
	}
	return set
}
