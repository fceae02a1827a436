package parser

import (
	"slices"
	"strings"

	"github.com/gosql/gosql/catalyst/ast"
	"github.com/gosql/gosql/internal/sqlerr"
)

// PostgresPrefix starts the name of each function that the postgres dialect brings along.
const PostgresPrefix = "postgres."

// postgresState is what reading PostgreSQL's spelling has to remember.
type postgresState struct {
	// labels has the column name of each expression that has been lowered to something else.
	labels map[ast.Expr]label
	// shown has the form in which an expression is a result, where that is not its value.
	shown map[ast.Expr]*ast.Call
	// distinctOn has the keys of each DISTINCT ON that its ORDER BY has not met yet.
	distinctOn map[*ast.Select][]ast.Expr
	// sets, while a select list is read, collects its calls that return sets.
	sets *[]ast.Expr
	// windows has those that the WINDOW clause of this SELECT names, once it has been read.
	windows []ast.NamedWindow
	// windowed has the calls over a named window that came before that clause.
	windowed []*ast.Call
	// varying counts the columns, subqueries and random values read so far.
	varying int
	// lambdas is set among the arguments of a function that takes one, where -> is not JSON's.
	lambdas bool
	// bracketed is set within a subscript, where a colon makes a slice.
	bracketed bool
	// compared is set within the query of an IN, whose values are never shown.
	compared bool
}

// The precedences of PostgreSQL's operators below NOT, from the loosest.
const (
	pgTest precedence = iota + 1
	pgComparison
	pgMembership
	pgOther
	pgAddition
	pgMultiplication
	pgPower
	pgZone
)

// postgresInfix looks up the binary operator that is spelled word.
func postgresInfix(word string) infix {
	own := func(level precedence, name string) infix {
		positive, negated := strings.CutPrefix(name, "!")
		return infix{precedence: level, name: PostgresPrefix + positive, negated: negated}
	}
	spark := Options{}.infix(word)
	switch word {
	case "~", "~*", "!~", "!~*", "||", "@>", "<@", "&&", "->", "->>", "#>", "#>>", "<<", ">>":
		return own(pgOther, word)
	case "~~", "!~~":
		return infix{precedence: pgOther, name: "like", negated: word[0] == '!'}
	case "~~*", "!~~*":
		return infix{precedence: pgOther, name: "ilike", negated: word[0] == '!'}
	case "^@":
		return infix{precedence: pgOther, name: "startswith"}
	case "#":
		return infix{precedence: pgOther, name: "^"}
	case "|", "&", ">>>":
		spark.precedence = pgOther
	case "+", "-":
		return own(pgAddition, word)
	case "*", "/", "%":
		return own(pgMultiplication, word)
	case "DIV":
		spark.precedence = pgMultiplication
	case "^":
		return own(pgPower, "power")
	default:
		if spark.precedence == comparing {
			spark.precedence = pgComparison
		}
	}
	return spark
}

// own returns the call of one of the dialect's functions.
func (p *parser) own(start sqlerr.Pos, name string, args ...ast.Expr) *ast.Call {
	return p.operator(start, PostgresPrefix+name, args...)
}

// postgresBinary reads operands joined by operators that bind at least as tightly as loosest.
func (p *parser) postgresBinary(loosest precedence) ast.Expr {
	defer p.endChain(p.beginChain())
	start := p.here()
	left := p.postgresOperand()
	for {
		longer := p.postgresSuffix(start, left, loosest)
		if longer == nil {
			return left
		}
		p.link()
		left = longer
	}
}

func (p *parser) postgresOperand() ast.Expr {
	start := p.here()
	switch word := p.peek(0).word; {
	case word == "NOT" && p.startsOperand(p.cursor+1):
		return p.negation()
	case word == "@":
		p.enter()
		defer p.leave()
		p.skip(1)
		return p.operator(start, "abs", p.postgresBinary(pgAddition))
	}
	return p.unary()
}

// postgresSuffix reads one operator after left and what it takes, or returns nil.
func (p *parser) postgresSuffix(start sqlerr.Pos, left ast.Expr, loosest precedence) ast.Expr {
	word := p.peek(0).word
	if word == "NOT" {
		word = p.peek(1).word
	}
	switch {
	case loosest <= pgTest && p.accept("ISNULL"):
		return p.operator(start, "isnull", left)
	case loosest <= pgTest && p.accept("NOTNULL"):
		return p.operator(start, "isnotnull", left)
	case p.atFinalWord():
		return nil
	case loosest <= pgTest && p.accept("IS"):
		return p.rowTest(p.isTest(start, left))
	case loosest <= pgMembership && oneOf(word, "BETWEEN", "IN", "LIKE", "ILIKE", "SIMILAR", "RLIKE", "REGEXP"):
		return p.membership(start, left, word)
	case p.at("OVERLAPS", "("), p.at("OVERLAPS", "ROW"):
		return p.overlaps(start, left)
	case loosest <= pgZone && p.accept("AT", "TIME", "ZONE"):
		return p.labelled(p.own(start, "timezone", p.unary(), left), "timezone")
	}
	op, length := p.postgresOperator()
	if op.precedence < loosest {
		return nil
	}
	p.skip(length)
	if p.atQuantifier() {
		return p.quantified(start, op, left)
	}
	right := p.postgresBinary(op.precedence + 1)
	if op.precedence == pgComparison {
		return p.negateIf(op.negated, start, p.compare(start, op.name, left, right))
	}
	if op.name == PostgresPrefix+"||" {
		left, right = p.asText(left), p.asText(right)
	}
	if oneOf(op.name, "like", "ilike", PostgresPrefix+"~", PostgresPrefix+"~*") {
		right = p.unpadded(right)
	}
	call := p.operator(start, op.name, left, right)
	call.Unpadded = op.name == "startswith"
	return p.negateIf(op.negated, start, call)
}

// postgresOperator returns the operator at the cursor, and the number of its tokens.
func (p *parser) postgresOperator() (infix, int) {
	if p.peek(0).word != "OPERATOR" || p.peek(1).word != "(" {
		return postgresInfix(p.peek(0).word), 1
	}
	at := 2
	if p.peek(at).word == "PG_CATALOG" && p.peek(at+1).word == "." {
		at += 2
	}
	op := postgresInfix(p.peek(at).word)
	if op.precedence == notInfix || p.peek(at+1).word != ")" {
		panic(p.unsupported("this operator"))
	}
	op.precedence = pgOther
	return op, at + 2
}

// compare applies a comparison. Rows are compared item by item, so that a NULL among them counts.
func (p *parser) compare(start sqlerr.Pos, op string, left, right ast.Expr) ast.Expr {
	a, isRow := left.(*ast.Row)
	b, bothRows := right.(*ast.Row)
	if !isRow || !bothRows || len(a.Items) != len(b.Items) {
		return p.own(start, op, left, right)
	}
	last := len(a.Items) - 1
	result := p.own(start, op, a.Items[last], b.Items[last])
	for i := last - 1; i >= 0; i-- {
		p.link()
		if op == "=" || op == "<=>" {
			result = p.operator(start, "and", p.own(start, op, a.Items[i], b.Items[i]), result)
			continue
		}
		tied := p.operator(start, "and", p.own(start, "=", a.Items[i], b.Items[i]), result)
		result = p.operator(start, "or", p.own(start, op[:1], a.Items[i], b.Items[i]), tied)
	}
	return result
}

// overlaps reads OVERLAPS and the period after it.
func (p *parser) overlaps(start sqlerr.Pos, left ast.Expr) ast.Expr {
	p.skip(1)
	a, isRow := left.(*ast.Row)
	b, bothRows := p.primary().(*ast.Row)
	if !isRow || !bothRows || len(a.Items) != 2 || len(b.Items) != 2 {
		panic(p.errorSince(start, classSyntax, "each side of OVERLAPS is a pair: a start, and an end or a length"))
	}
	return p.labelled(p.own(start, "overlap of", slices.Concat(a.Items, b.Items)...), "overlaps")
}

// rowTest makes IS NULL and IS NOT NULL of a row a test of all its items.
func (p *parser) rowTest(test ast.Expr) ast.Expr {
	call := test.(*ast.Call)
	row, ok := call.Args[0].(*ast.Row)
	if !ok || !oneOf(call.Name, "isnull", "isnotnull") {
		return test
	}
	terms := make([]ast.Expr, len(row.Items))
	for i, item := range row.Items {
		terms[i] = p.operator(call.Pos, call.Name, item)
	}
	return p.joined(call.Pos, "and", terms)
}

func (p *parser) joined(start sqlerr.Pos, connective string, terms []ast.Expr) ast.Expr {
	if len(terms) == 1 {
		return terms[0]
	}
	return p.operator(start, connective, terms...)
}

// membership reads the test that word, which may follow NOT, starts.
func (p *parser) membership(start sqlerr.Pos, value ast.Expr, word string) ast.Expr {
	negated := p.accept("NOT")
	switch {
	case p.atFinalWord():
		p.skip(1)
		panic(p.unexpected("an expression"))
	case p.accept("SIMILAR", "TO"):
		args := []ast.Expr{value, p.unpadded(p.value())}
		if p.accept("ESCAPE") {
			args = append(args, p.value())
		}
		return p.negateIf(negated, start, p.own(start, "similar to", args...))
	case word == "SIMILAR":
		p.skip(1)
		panic(p.unexpected("TO"))
	case p.accept("BETWEEN", "SYMMETRIC"):
		a := p.value()
		p.expect("AND")
		b := p.value()
		return p.negateIf(negated, start, p.operator(start, "or", p.own(start, "between", value, a, b), p.own(start, "between", value, b, a)))
	case word == "IN" && p.peek(1).opensQuery:
		p.skip(1)
		return p.negateIf(negated, start, p.inQuery(start, value))
	}
	switch test := p.predicate(start, value).(type) {
	case *ast.LikeAny:
		test.Not = negated
		if len(test.Patterns) > 1 {
			return test
		}
		return p.overArray(start, infix{name: strings.ToLower(word), negated: negated}, test.All, value, test.Patterns[0])
	case *ast.In:
		if _, isRow := value.(*ast.Row); !isRow {
			return p.negateIf(negated, start, p.own(start, "in", slices.Insert(test.List, 0, value)...))
		}
		for i, candidate := range test.List {
			test.List[i] = p.compare(start, "=", value, candidate)
		}
		return p.negateIf(negated, start, p.joined(start, "or", test.List))
	default:
		if word == "BETWEEN" {
			between := test.(*ast.Call)
			between.Name = PostgresPrefix + between.Name
		}
		return p.negateIf(negated, start, test)
	}
}

func (p *parser) inQuery(start sqlerr.Pos, value ast.Expr) ast.Expr {
	outer := p.postgres.compared
	p.postgres.compared = true
	query := p.parenQuery()
	p.postgres.compared = outer
	return &ast.InQuery{At: p.since(start), Expr: value, Query: query, ThreeValued: true, Converter: PostgresPrefix + "as compared"}
}

func (p *parser) atQuantifier() bool {
	return oneOf(p.peek(0).word, "ANY", "SOME", "ALL") && p.peek(1).word == "("
}

// quantified reads ANY or ALL, and its array or subquery.
func (p *parser) quantified(start sqlerr.Pos, op infix, value ast.Expr) ast.Expr {
	all := p.next().word == "ALL"
	if !p.peek(0).opensQuery {
		p.expect("(")
		array := p.expr()
		p.expect(")")
		return p.overArray(start, op, all, value, array)
	}
	if op.name == "=" && op.negated == all {
		return p.negateIf(all, start, p.inQuery(start, value))
	}
	return p.overArray(start, op, all, value, p.arrayOf(start, p.parenQuery()))
}

// overArray returns value op ANY (array), or with ALL the denial that the opposite holds for any.
func (p *parser) overArray(start sqlerr.Pos, op infix, all bool, value, array ast.Expr) ast.Expr {
	at := p.since(start)
	return p.negateIf(all, start, p.own(start, "any element", value, array, ast.StringLiteral(at, op.name), ast.BoolLiteral(at, op.negated != all)))
}
