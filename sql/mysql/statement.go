package mysql

import (
	"slices"
	"strings"

	"github.com/gosql/gosql/catalyst/ast"
	"github.com/gosql/gosql/internal/sqlerr"
	"github.com/gosql/gosql/sql/parser"
)

const classSyntax sqlerr.Class = "PARSE_SYNTAX_ERROR"

// unsupported returns the error that refuses a construct. Errors unwind by panic, as in package parser.
func unsupported(pos sqlerr.Pos, what string) *sqlerr.Error {
	return sqlerr.New(sqlerr.Unsupported, "%s is not supported in the MySQL dialect", what).At(pos)
}

// parseStatement reads a query as MySQL does. Any other statement is gosql's, but for the query in it.
func parseStatement(list tokens, options parser.Options) ast.Statement {
	checkTokens(list)
	if list[0].is("SELECT", "WITH", "VALUES", "TABLE", "(") {
		return &ast.QueryStatement{At: ast.At{Pos: list.span()}, Query: parseQuery(list)}
	}
	refuseForeignStatement(list)
	text := list.withoutComments()
	inner := innerQuery(list)
	var query ast.Query
	if inner != nil {
		query = parseQuery(inner)
		// gosql's parser is shown the shortest of queries in place of MySQL's.
		const standIn = "SELECT*"
		hole := text[inner[0].Start-list[0].Start : inner.span().End-list[0].Start]
		copy(hole, standIn+strings.Repeat(" ", len(hole)))
	}
	options.DoubleQuotedIdentifiers, options.EscapedStringLiterals = false, false
	statement, err := parser.StatementAs(list.span(), string(text), options)
	if err != nil {
		panic(err)
	}
	adopt(statement, query, inner)
	return statement
}

// checkTokens refuses what TiDB's parser would misread, or follow too deep.
func checkTokens(list tokens) {
	// Its tree can be as deep as the statement has operators, and it walks that tree recursively.
	const maxWords = 1_000_000
	depth, words := 0, 0
	for i, t := range list {
		switch first := t.Text()[0]; {
		case t.kind == tokenUnclosed && first == '/':
			panic(sqlerr.New("UNCLOSED_BRACKETED_COMMENT", "the comment is not closed").At(t.Pos))
		case t.kind == tokenUnclosed:
			panic(sqlerr.New(classSyntax, "the quote is not closed").At(t.Pos))
		case t.kind == tokenDirective:
			panic(unsupported(t.Pos, "a comment that runs SQL or changes a setting"))
		case first == '(':
			depth++
		case first == ')':
			depth--
		case t.kind == tokenQuoted || first == ',' || first == '.' || '0' <= first && first <= '9':
		case t.is("FULL", "SEMI", "ANTI", "ASOF", "POSITIONAL") && list.at(i+1).is("JOIN", "OUTER", "LEFT", "INNER") &&
			!list.at(i-1).is("AS", "FROM", "JOIN", ".", ",", "("):
			panic(unsupported(t.Pos, strings.ToUpper(t.Text())+" JOIN").
				WithHint("MySQL has no such join, and would take the word for an alias. Use the spark dialect, or AS before an alias."))
		default:
			words++
		}
		if depth > parser.MaxDepth {
			panic(tooDeep(t.Pos))
		}
		if words > maxWords {
			panic(sqlerr.New(sqlerr.LimitExceeded, "the statement has more than %d words and operators", maxWords).At(t.Pos))
		}
	}
}

func tooDeep(pos sqlerr.Pos) *sqlerr.Error {
	return sqlerr.New(sqlerr.LimitExceeded, "the statement nests more than %d levels deep, or chains more than %d operators or joins",
		parser.MaxDepth, parser.MaxChain).At(pos)
}

// refuseForeignStatement names the statements of MySQL's that gosql's parser would take for something else.
func refuseForeignStatement(list tokens) {
	switch {
	case list[0].is("REPLACE"):
		panic(unsupported(list[0].Pos, "REPLACE"))
	case list[0].is("INSERT") && list.at(1).is("IGNORE"):
		panic(unsupported(list[1].Pos, "INSERT IGNORE"))
	case list[0].is("SET") && (list.at(1).is("@", "NAMES", "SESSION", "GLOBAL") || list.at(2).is("=", ":")):
		panic(unsupported(list.span(), "setting a MySQL variable").WithHint("SET -v lists gosql's settings."))
	}
	for i, t := range list {
		if t.is("ON") && list.at(i+1).is("DUPLICATE") && list.at(i+2).is("KEY") {
			panic(unsupported(t.Pos, "ON DUPLICATE KEY UPDATE"))
		}
	}
}

// innerQuery returns the query that a statement holds, or nil.
func innerQuery(list tokens) tokens {
	if !list[0].is("CREATE", "INSERT", "EXPLAIN", "DESCRIBE", "DESC", "CACHE", "ALTER", "COPY", "SUMMARIZE") {
		return nil
	}
	depth := 0
	for i, t := range list {
		if depth == 0 && !list.at(i-1).is(".") && startsQuery(list[i:]) {
			if list.at(i-1).is("COPY") && t.is("(") {
				return list[i+1 : i+closer(list[i:])]
			}
			return list[i:]
		}
		if t.is("(") {
			depth++
		} else if t.is(")") {
			depth--
		}
	}
	return nil
}

func startsQuery(list tokens) bool {
	i := slices.IndexFunc(list, func(t token) bool { return !t.is("(") })
	first, second := list.at(i), list.at(i+1)
	return first.is("SELECT") || first.is("VALUES") && second.is("(", "ROW") || first.is("WITH") && !second.is("(", "SCHEMA")
}

// closer returns the index of the parenthesis that closes the first token, or the length of list.
func closer(list tokens) int {
	depth := 0
	for i, t := range list {
		if t.is("(") {
			depth++
		} else if t.is(")") {
			depth--
		}
		if depth == 0 {
			return i
		}
	}
	return len(list)
}

// adopt puts query, which was read from inner, in its place in statement. It refuses a statement
// with expressions elsewhere, which would have Spark's meaning.
func adopt(statement ast.Statement, query ast.Query, inner tokens) {
	var place *ast.Query
	var stored *string
	switch s := statement.(type) {
	case *ast.Explain:
		adopt(s.Statement, query, inner)
		return
	case *ast.QueryStatement:
		place = &s.Query
	case *ast.Summarize:
		place = &s.Query
	case *ast.DescribeQuery:
		place = &s.Query
	case *ast.Insert:
		place = &s.Query
	case *ast.InsertDirectory:
		place = &s.Query
	case *ast.CopyTo:
		place = &s.Query
	case *ast.CreateModel:
		place = &s.Query
	case *ast.CreateTable:
		place = &s.Query
		requirePlainDefaults(s.Columns)
	case *ast.CreateView:
		place, stored = &s.Query, &s.QueryText
	case *ast.Cache:
		place, stored = &s.Query, &s.QueryText
	case *ast.Alter:
		place, stored = &s.Query, &s.Text
		requirePlainDefaults(s.Columns)
	case *ast.Show:
		if s.Pattern != nil {
			*s.Pattern = strings.NewReplacer(`\_`, "_", "%", "*", "_", ".").Replace(*s.Pattern)
		}
	case *ast.CreateFunction:
		panic(unsupported(s.Pos, "CREATE FUNCTION").WithHint("Make the function in the spark dialect; this one can call it."))
	case *ast.DeclareVariable, *ast.SetVariable:
		panic(unsupported(s.Position(), "a variable"))
	}
	if place == nil || *place == nil {
		if query != nil {
			panic(sqlerr.New(classSyntax, "a query cannot stand here").At(inner[0].Pos))
		}
		return
	}
	_, isTable := (*place).(*ast.Table)
	standIn, isSelect := (*place).(*ast.Select)
	if query == nil && !isTable || query != nil && (!isSelect || standIn.From != nil) {
		panic(sqlerr.New(classSyntax, "expected a query that starts with SELECT, WITH or VALUES").At((*place).Position()))
	}
	if query == nil {
		return
	}
	*place = query
	if stored != nil {
		if i := slices.IndexFunc(inner, func(t token) bool { return t.is("?") }); i >= 0 {
			panic(sqlerr.New(sqlerr.Unsupported+".PARAMETER_MARKER_IN_UNEXPECTED_STATEMENT", "a view cannot use parameters").At(inner[i].Pos))
		}
		*stored = inner.span().Text()
	}
}

func requirePlainDefaults(columns []ast.ColumnDef) {
	for _, column := range columns {
		switch column.Default.(type) {
		case nil, *ast.Literal, *ast.Column:
		default:
			panic(unsupported(column.Default.Position(), "a DEFAULT that is not a literal"))
		}
	}
}
