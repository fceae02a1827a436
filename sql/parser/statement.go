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
	start, parameters := p.here(), p.positional+p.named
	result := read()
	if p.positional+p.named > parameters {
		panic(p.errorSince(start, sqlerr.Unsupported+".PARAMETER_MARKER_IN_UNEXPECTED_STATEMENT",
			"the definition of a view, a function or a default cannot use parameters"))
	}
	return result, p.since(start).Pos.Text()
}

func (p *parser) queryOrInsert(at ast.At) ast.Statement {
	with := p.withClause()
	if p.at("FROM") && p.insertFollows() {
		return p.multiInsert(at, with)
	}
	if !p.accept("INSERT") {
		p.refuse("UPDATE", "DELETE", "MERGE")
		return &ast.QueryStatement{At: at, Query: p.attach(with, p.queryBody())}
	}
	p.refuse("WITH SCHEMA EVOLUTION")
	overwrite := p.expectAny("INTO", "OVERWRITE") == "OVERWRITE"
	if overwrite && (p.accept("LOCAL", "DIRECTORY") || p.accept("DIRECTORY")) {
		insert := p.insertDirectory(at)
		insert.Query = p.attach(with, p.query())
		return insert
	}
	insert := p.insertTarget(at, overwrite)
	insert.Query = p.attach(with, p.query())
	return insert
}

// insertFollows reports whether the rest of the statement has an INSERT clause.
func (p *parser) insertFollows() bool {
	for i := p.cursor; i < len(p.tokens); i++ {
		if p.token(i).word == "INSERT" && oneOf(p.token(i+1).word, "INTO", "OVERWRITE") {
			return true
		}
	}
	return false
}

func (p *parser) multiInsert(at ast.At, with *ast.With) *ast.MultiInsert {
	p.expect("FROM")
	from, statement := p.fromClause(), &ast.MultiInsert{At: at}
	for start := p.here(); p.accept("INSERT"); start = p.here() {
		p.refuse("OVERWRITE DIRECTORY", "OVERWRITE LOCAL DIRECTORY")
		insert := p.insertTarget(at, p.expectAny("INTO", "OVERWRITE") == "OVERWRITE")
		insert.Query = p.resultClauses(start, p.selectBlock(from))
		if with != nil {
			own := *with
			insert.Query = p.attach(&own, insert.Query)
		}
		statement.Inserts = append(statement.Inserts, insert)
	}
	return statement
}

// insertTarget reads what comes between INTO or OVERWRITE and the query.
func (p *parser) insertTarget(at ast.At, overwrite bool) *ast.Insert {
	p.accept("TABLE")
	insert := &ast.Insert{At: at, Converter: p.opts.converter(), FirstColumns: p.opts.Postgres, Overwrite: overwrite, Table: p.name(), Options: p.withOptions(), Partition: p.partition()}
	insert.IfNotExists = overwrite && insert.Partition != nil && p.accept("IF", "NOT", "EXISTS")
	if p.at("(") && !p.peek(0).opensQuery {
		insert.Columns = parenList(p, p.newName)
	} else {
		insert.ByName = p.accept("BY", "NAME")
	}
	p.refuse("REPLACE WHERE")
	return insert
}

func (p *parser) insertDirectory(at ast.At) *ast.InsertDirectory {
	insert := &ast.InsertDirectory{At: at}
	if p.atString() {
		insert.Path = p.stringValue()
	}
	p.refuse("ROW FORMAT")
	if !p.accept("STORED", "AS") {
		p.expect("USING")
	}
	insert.Format = p.format()
	if p.accept("OPTIONS") {
		insert.Options = p.properties()
	}
	return insert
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

// properties reads (key [=] value, ...).
func (p *parser) properties() []ast.Property {
	return p.propertyList(func() string {
		p.accept("=")
		return p.propertyValue(false)
	})
}

// propertyList reads keys in parentheses, each followed by what value reads.
func (p *parser) propertyList(value func() string) []ast.Property {
	seen := map[string]bool{}
	return parenList(p, func() ast.Property {
		start := p.here()
		var property ast.Property
		if p.peek(0).kind == tokenString {
			property.Key = p.stringToken()
		} else {
			property.Key = p.name().String()
		}
		p.once(seen, start, "DUPLICATE_KEY", property.Key)
		property.Value = value()
		property.At = p.since(start)
		return property
	})
}

// propertyValue reads a string, a number or a truth value, or if bareWords is set any word.
func (p *parser) propertyValue(bareWords bool) string {
	switch t := p.peek(0); {
	case p.atString():
		return p.stringValue()
	case t.kind == tokenNumber || t.word == "-":
		return p.number().Text
	case t.word == "TRUE" || t.word == "FALSE":
		return strings.ToLower(p.next().word)
	case bareWords && t.isName():
		return p.identifier()
	}
	panic(p.unexpected("a string in quotes, a number, TRUE or FALSE"))
}

func (p *parser) copyTo(at ast.At) *ast.CopyTo {
	statement := &ast.CopyTo{At: at}
	if p.at("(") {
		statement.Query = p.parenQuery()
	} else {
		statement.Query = p.table()
	}
	if p.at("FROM") {
		panic(p.unsupported("COPY ... FROM").WithHint("Use INSERT INTO t SELECT * FROM 'file'."))
	}
	p.expect("TO")
	statement.Path = p.stringValue()
	if p.acceptAny("WITH", "OPTIONS") == "" && !p.at("(") {
		return statement
	}
	options := p.propertyList(func() string {
		if p.at(",") || p.at(")") {
			return "true"
		}
		p.accept("=")
		return p.propertyValue(true)
	})
	for _, option := range options {
		if strings.EqualFold(option.Key, "format") {
			statement.Format = strings.ToLower(option.Value)
		} else {
			statement.Options = append(statement.Options, option)
		}
	}
	return statement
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
