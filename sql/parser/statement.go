package parser

import (
	"strings"

	"github.com/gosql/gosql/catalyst/ast"
	"github.com/gosql/gosql/internal/sqlerr"
)

// statement reads any statement. Each one extends to the last token, so its span is known at once.
func (p *parser) statement() ast.Statement {
	if p.peek(0).kind == tokenEnd && p.cursor == 0 {
		panic(sqlerr.New("PARSE_EMPTY_STATEMENT", "the statement is empty").At(p.here()))
	}
	at := ast.At{Pos: p.rest()}
	if p.atQuery() || p.at("INSERT") {
		return p.queryOrInsert(at)
	}
	if command := p.streamCommand(at); command != nil {
		return command
	}
	if statement := p.modelStatement(at); statement != nil {
		return statement
	}
	p.refuse("UPDATE", "DELETE", "MERGE", "ANALYZE", "MSCK REPAIR", "REPAIR TABLE", "LOAD DATA", "ADD", "LIST", "CALL",
		"EXECUTE IMMEDIATE", "REPLACE TABLE", "BEGIN", "START TRANSACTION", "COMMIT", "ROLLBACK", "GRANT", "REVOKE",
		"LOCK", "UNLOCK", "EXPORT TABLE", "IMPORT TABLE", "REFRESH FUNCTION")
	switch p.acceptAny("CREATE", "DROP", "ALTER", "COMMENT", "TRUNCATE", "COPY", "EXPLAIN", "SHOW", "DESCRIBE", "DESC",
		"USE", "SET", "RESET", "DECLARE", "CACHE", "UNCACHE", "CLEAR", "REFRESH", "SUMMARIZE") {
	case "CREATE":
		return p.create(at)
	case "DROP":
		return p.drop(at)
	case "ALTER":
		return p.alter(at)
	case "COMMENT":
		return p.commentOn(at)
	case "TRUNCATE":
		if !p.opts.Postgres || p.at("TABLE") {
			p.expect("TABLE")
		}
		return &ast.Truncate{At: at, Table: p.name(), Partition: p.partition()}
	case "COPY":
		return p.copyTo(at)
	case "EXPLAIN":
		return p.explain(at)
	case "SHOW":
		return p.show(at)
	case "DESCRIBE", "DESC":
		return p.describe(at)
	case "SUMMARIZE":
		if p.startsQuery(p.cursor) {
			return &ast.Summarize{At: at, Query: p.query()}
		}
		return &ast.Summarize{At: at, Query: p.table()}
	case "USE":
		return p.use(at)
	case "SET":
		return p.set(at)
	case "RESET":
		return p.reset(at)
	case "DECLARE":
		return p.declare(at)
	case "CACHE":
		return p.cache(at)
	case "UNCACHE":
		p.expect("TABLE")
		return &ast.Uncache{At: at, IfExists: p.accept("IF", "EXISTS"), Table: p.name()}
	case "CLEAR":
		p.expect("CACHE")
		return &ast.ClearCache{At: at}
	case "REFRESH":
		if p.atString() {
			return &ast.Refresh{At: at, Path: p.stringValue()}
		}
		p.expect("TABLE")
		return &ast.Refresh{At: at, Table: p.name()}
	}
	panic(p.unexpected("a statement"))
}

// rest returns the span of the tokens that are left, which is empty if there are none.
func (p *parser) rest() sqlerr.Pos {
	pos := p.here()
	pos.End = max(pos.Start, p.token(len(p.tokens)-2).end)
	return pos
}

func (p *parser) atQuery() bool {
	return p.at("SELECT") || p.at("WITH") || p.at("FROM") || p.at("VALUES") || p.at("TABLE") || p.at("(")
}

// kept reads something whose text is stored and parsed again later, when no parameter has a value.
func kept[T any](p *parser, read func() T) (T, string) {
	start := p.here()
	parameters := p.positional + p.named
	result := read()
	if p.positional+p.named > parameters {
		panic(p.errorSince(start, sqlerr.Unsupported+".PARAMETER_MARKER_IN_UNEXPECTED_STATEMENT",
			"the definition of a view, a function or a default cannot use parameters"))
	}
	return result, p.since(start).Pos.Text()
}

func (p *parser) format() string {
	return strings.ToLower(p.name().String())
}

// partition reads PARTITION (a = 1, b), or returns nil.
func (p *parser) partition() []ast.PartitionValue {
	if !p.accept("PARTITION") {
		return nil
	}
	seen := map[string]bool{}
	return parenList(p, func() ast.PartitionValue {
		start := p.here()
		value := ast.PartitionValue{Column: p.newName()}
		p.once(seen, start, "DUPLICATE_KEY", strings.ToLower(value.Column))
		if p.accept("=") {
			value.Value = p.value()
		}
		value.At = p.since(start)
		return value
	})
}

// once records key, which began at start, and refuses it if it is in seen already.
func (p *parser) once(seen map[string]bool, start sqlerr.Pos, class sqlerr.Class, key string) {
	if seen[key] {
		panic(p.errorSince(start, class, "%s is given twice", key))
	}
	seen[key] = true
}

func (p *parser) explain(at ast.At) *ast.Explain {
	explain := &ast.Explain{At: at}
	p.refuse("CODEGEN", "LOGICAL")
	switch p.acceptAny("EXTENDED", "FORMATTED", "COST", "ANALYZE") {
	case "EXTENDED":
		explain.Mode = ast.ExplainExtended
	case "FORMATTED":
		explain.Mode = ast.ExplainFormatted
	case "COST":
		explain.Mode = ast.ExplainCost
	case "ANALYZE":
		explain.Mode = ast.ExplainAnalyze
	}
	if p.at("EXPLAIN") {
		panic(p.unsupported("EXPLAIN of EXPLAIN"))
	}
	explain.Statement = p.statement()
	return explain
}

func (p *parser) cache(at ast.At) *ast.Cache {
	cache := &ast.Cache{At: at, Lazy: p.accept("LAZY")}
	p.expect("TABLE")
	cache.Table = p.name()
	if p.accept("OPTIONS") {
		cache.Options = p.properties()
	}
	if p.accept("AS") || p.atQuery() {
		cache.Query, cache.QueryText = kept(p, p.query)
	}
	return cache
}
