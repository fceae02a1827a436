package parser

import (
	"strconv"

	"github.com/gosql/gosql/catalyst/ast"
	"github.com/gosql/gosql/internal/sqlerr"
)

// fromClause reads what follows FROM. As in Spark, a comma binds as tightly as JOIN.
func (p *parser) fromClause() ast.Query {
	start := p.here()
	first, _ := p.joinOperand()
	from := p.joins(start, first)
	for p.accept(",") {
		right, lateral := p.joinOperand()
		p.link()
		if p.opts.Postgres {
			lateral = lateral || callsFunction(right)
			right = p.joins(start, right)
			from = commaJoin(p.since(start), from, right, lateral)
			continue
		}
		from = p.joins(start, &ast.Join{At: p.since(start), Kind: ast.CrossJoin, Left: from, Right: right, Lateral: lateral})
	}
	from = p.lateralViews(start, from)
	if word := p.peek(0).word; oneOf(word, "PIVOT", "UNPIVOT") && p.startsClause(p.cursor) {
		panic(sqlerr.New(sqlerr.Class("NOT_ALLOWED_IN_FROM.LATERAL_WITH_"+word), "%s cannot follow LATERAL VIEW", word).At(p.here()))
	}
	return from
}

// joins reads the joins and pivots that follow left.
func (p *parser) joins(start sqlerr.Pos, left ast.Query) ast.Query {
	for {
		switch {
		case p.atJoin():
			left = p.join(start, left)
		case p.at("PIVOT"), p.at("UNPIVOT"):
			left = p.pivotOrUnpivot(start, left)
		default:
			return left
		}
		p.link()
	}
}

func (p *parser) atJoin() bool {
	return p.at("JOIN") || oneOf(p.peek(0).word, "INNER", "CROSS", "LEFT", "RIGHT", "FULL", "SEMI", "ANTI", "NATURAL")
}

func (p *parser) join(start sqlerr.Pos, left ast.Query) *ast.Join {
	keyword := p.here()
	join := &ast.Join{Left: left, Natural: p.accept("NATURAL"), Kind: p.joinKind()}
	join.Comparer = p.opts.own("as compared")
	join.Converter = p.opts.own("as common")
	p.expect("JOIN")
	join.Right, join.Lateral = p.joinOperand()
	switch {
	case join.Natural:
	case p.accept("ON"):
		join.On = p.expr()
	case p.accept("USING"):
		join.Using = parenList(p, p.newName)
	}
	switch {
	case join.Natural && (join.Lateral || join.Kind == ast.CrossJoin):
		panic(p.errorSince(keyword, "INCOMPATIBLE_JOIN_TYPES", "a NATURAL join cannot be CROSS or LATERAL"))
	case join.Natural && (join.Kind == ast.SemiJoin || join.Kind == ast.AntiJoin):
		panic(p.errorSince(keyword, "INCOMPATIBLE_JOIN_TYPES", "a NATURAL join cannot be SEMI or ANTI"))
	case join.Lateral && join.Using != nil:
		panic(p.errorSince(keyword, sqlerr.Unsupported+".LATERAL_JOIN_USING", "a LATERAL join takes ON, not USING"))
	case join.Lateral && join.Kind != ast.InnerJoin && join.Kind != ast.CrossJoin && join.Kind != ast.LeftJoin:
		panic(p.errorSince(keyword, "INVALID_LATERAL_JOIN_TYPE", "a LATERAL join must be INNER, CROSS or LEFT"))
	}
	if p.opts.Postgres && callsFunction(join.Right) && !join.Natural && join.Using == nil {
		join.Lateral = join.Kind == ast.InnerJoin || join.Kind == ast.CrossJoin || join.Kind == ast.LeftJoin
	}
	join.At = p.since(start)
	return join
}

func (p *parser) joinKind() ast.JoinKind {
	switch {
	case p.accept("CROSS"):
		return ast.CrossJoin
	case p.accept("SEMI"), p.accept("LEFT", "SEMI"):
		return ast.SemiJoin
	case p.accept("ANTI"), p.accept("LEFT", "ANTI"):
		return ast.AntiJoin
	case p.accept("LEFT"):
		p.accept("OUTER")
		return ast.LeftJoin
	case p.accept("RIGHT"):
		p.accept("OUTER")
		return ast.RightJoin
	case p.accept("FULL"):
		p.accept("OUTER")
		return ast.FullJoin
	}
	p.accept("INNER")
	return ast.InnerJoin
}

func (p *parser) joinOperand() (operand ast.Query, lateral bool) {
	lateral = p.accept("LATERAL")
	if lateral && !p.peek(0).opensQuery && !p.atTableFunction() {
		panic(sqlerr.New(classInvalid+".LATERAL_WITHOUT_SUBQUERY_OR_TABLE_VALUED_FUNC",
			"LATERAL goes before a subquery or a table function").At(p.here()))
	}
	return p.relation(), lateral
}

func (p *parser) atTableFunction() bool {
	if p.at("IDENTIFIER", "(") {
		return p.token(p.peek(1).closer+1).word == "("
	}
	ahead := 0
	for p.peek(ahead).isName() && p.peek(ahead+1).word == "." {
		ahead += 2
	}
	return p.peek(ahead).isName() && p.peek(ahead+1).word == "("
}

// relation reads one item of FROM with its alias.
func (p *parser) relation() ast.Query {
	start := p.here()
	switch t := p.peek(0); {
	case t.opensQuery:
		query := p.watermark(p.sample(start, p.parenQuery()))
		if aliased := p.tableAlias(start, query); aliased != query {
			return aliased
		}
		return &ast.Aliased{At: p.since(start), Input: query}
	case t.word == "(":
		return p.tableAlias(start, p.sample(start, p.parenRelation()))
	case t.word == "VALUES" && p.startsQuery(p.cursor):
		return p.values()
	case p.atStream():
		return p.tableAlias(start, p.stream())
	case p.atTableFunction() && p.opts.Postgres:
		return p.postgresTableFunction()
	case p.atTableFunction():
		call := p.plainCall(start, p.name())
		return p.tableAlias(start, &ast.TableFunction{At: call.At, Call: call})
	case !t.isName() && !p.atString():
		panic(p.unexpected("a table, a file or a subquery"))
	}
	return p.tableAlias(start, p.sample(start, p.table()))
}

func (p *parser) parenRelation() ast.Query {
	p.enter()
	defer p.leave()
	defer p.endChain(p.beginChain())
	p.expect("(")
	start := p.here()
	first, _ := p.joinOperand()
	relation := p.joins(start, first)
	p.expect(")")
	return relation
}

// table reads the name of a table or the path of a file, and its options.
func (p *parser) table() ast.Query {
	start := p.here()
	if p.atString() {
		path := p.stringValue()
		return &ast.File{At: p.since(start), Path: path, Options: p.withOptions()}
	}
	name := p.name()
	p.refuse("VERSION AS OF", "TIMESTAMP AS OF", "SYSTEM_VERSION AS OF", "SYSTEM_TIME AS OF",
		"FOR VERSION", "FOR TIMESTAMP", "FOR SYSTEM_VERSION", "FOR SYSTEM_TIME")
	return &ast.Table{At: p.since(start), Name: name, Options: p.withOptions(), Characters: p.opts.Postgres}
}

func (p *parser) withOptions() []ast.Property {
	if !p.at("WITH", "(") {
		return nil
	}
	p.skip(1)
	return p.properties()
}

// tableAlias wraps query in the alias that follows, if one does, and in a watermark before or after that.
func (p *parser) tableAlias(start sqlerr.Pos, query ast.Query) ast.Query {
	query = p.watermark(query)
	switch {
	case p.accept("AS"):
		if !p.atTableName() {
			panic(p.unexpected("an alias"))
		}
	case p.atTableName() && !p.startsClause(p.cursor):
		p.bareAlias = p.cursor
	default:
		return query
	}
	aliased := &ast.Aliased{Input: query, Name: p.newName(), FirstColumns: p.opts.Postgres}
	if p.at("(") {
		aliased.Columns = parenList(p, p.newName)
	}
	aliased.At = p.since(start)
	return p.watermark(aliased)
}

func (p *parser) lateralViews(start sqlerr.Pos, input ast.Query) ast.Query {
	for p.accept("LATERAL", "VIEW") {
		view := &ast.LateralView{Input: input, Outer: p.accept("OUTER")}
		view.Generator = p.plainCall(p.here(), p.name())
		// Spark wants a table name here, and takes a lone AS for one.
		if !p.accept("AS") {
			view.Name = p.newName()
			p.accept("AS")
		}
		if p.token(p.cursor-1).word == "AS" || p.atTableName() && !p.startsClause(p.cursor) {
			view.Columns = commaList(p, p.newName)
		}
		view.At = p.since(start)
		input = view
		p.link()
	}
	return input
}

// sample wraps input in the TABLESAMPLE that follows, if one does.
func (p *parser) sample(start sqlerr.Pos, input ast.Query) ast.Query {
	if !p.accept("TABLESAMPLE") {
		return input
	}
	p.expect("(")
	fraction, rows := p.sampleSize()
	p.expect(")")
	var seed *int64
	if p.accept("REPEATABLE", "(") {
		seed = new(int64(p.integer()))
		p.expect(")")
	}
	if rows != nil {
		return &ast.Limit{At: p.since(start), Input: input, Count: rows}
	}
	return &ast.Sample{At: p.since(start), Input: input, Fraction: fraction, Seed: seed}
}

// sampleSize reads a fraction of the rows, or else their number.
func (p *parser) sampleSize() (fraction float64, rows ast.Expr) {
	start := p.here()
	switch {
	case p.peek(1).word == "PERCENT" || p.at("-") && p.peek(2).word == "PERCENT":
		percent, _ := strconv.ParseFloat(p.number().Text, 64) // number has checked the text
		p.expect("PERCENT")
		fraction = percent / 100
	case p.accept("BUCKET"):
		buckets := p.integer()
		p.expect("OUT", "OF")
		fraction = float64(buckets) / float64(p.integer())
		if p.at("ON") {
			panic(p.unsupported("TABLESAMPLE (BUCKET ... ON ...)"))
		}
	default:
		rows = p.expr()
		p.expectAny("ROWS")
	}
	if fraction >= 0 && fraction <= 1 {
		return fraction, rows
	}
	panic(p.errorSince(start, classInvalid, "a sample must be between 0 and 100 percent of the rows"))
}
