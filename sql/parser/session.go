package parser

import (
	"strings"

	"github.com/gosql/gosql/catalyst/ast"
	"github.com/gosql/gosql/internal/sqlerr"
)

// acceptBeforeName consumes one of the words if a name follows: otherwise that word is itself the name.
func (p *parser) acceptBeforeName(words ...string) string {
	if !p.peek(1).isName() {
		return ""
	}
	return p.acceptAny(words...)
}

func (p *parser) use(at ast.At) *ast.Use {
	catalog := p.acceptBeforeName("DATABASE", "SCHEMA", "NAMESPACE", "CATALOG") == "CATALOG"
	return &ast.Use{At: at, Catalog: catalog, Name: p.name()}
}

func (p *parser) set(at ast.At) ast.Statement {
	switch {
	case p.peek(0).kind == tokenEnd:
		return &ast.Set{At: at}
	case p.accept("-", "V"):
		return &ast.Set{At: at, Verbose: true}
	case p.accept("TIME", "ZONE"):
		return &ast.SetTimeZone{At: at, Zone: p.timeZone()}
	case p.at("CATALOG") && p.peek(1).kind == tokenString:
		p.skip(1)
		return &ast.Use{At: at, Catalog: true, Name: ast.Name{p.stringValue()}}
	case p.acceptBeforeName("CATALOG") != "":
		return &ast.Use{At: at, Catalog: true, Name: p.name()}
	case p.accept("VARIABLE", "("), p.accept("VAR", "("):
		names := commaList(p, p.name)
		p.expect(")", "=")
		return &ast.SetVariable{At: at, Names: names, Query: p.parenQuery()}
	case p.acceptBeforeName("VARIABLE", "VAR") != "":
		set := &ast.SetVariable{At: at}
		set.Values = commaList(p, func() ast.Expr {
			set.Names = append(set.Names, p.name())
			p.expect("=")
			return p.expr()
		})
		return set
	}
	set := &ast.Set{At: at, Key: p.settingKey()}
	if p.peek(0).kind == tokenEnd || p.opts.Postgres && p.postgresSet(set) {
		return set
	}
	// The value is free text, whose first characters the lexer may have joined to the =.
	value, ok := strings.CutPrefix(p.rest().Text(), "=")
	if !ok {
		panic(sqlerr.New("INVALID_SET_SYNTAX", "expected SET, SET key, or SET key = value").At(p.here()))
	}
	set.Value = strings.TrimSpace(value)
	set.HasValue = true
	if p.peek(1).kind == tokenQuotedName && p.peek(2).kind == tokenEnd {
		set.Value = undouble(p.peek(1).pos(p.source).Text())
	}
	p.skip(len(p.tokens))
	return set
}

// settingKey reads a name in backquotes, or the text up to a blank or an equals sign.
func (p *parser) settingKey() string {
	if p.peek(0).kind == tokenQuotedName {
		return p.identifier()
	}
	if p.peek(0).kind != tokenWord {
		panic(p.unexpected("the name of a setting"))
	}
	start := p.here()
	for end := start.Start; p.peek(0).start == end && p.peek(0).kind != tokenEnd && !strings.HasPrefix(p.peek(0).word, "="); {
		end = p.next().end
	}
	return p.since(start).Pos.Text()
}

func (p *parser) timeZone() ast.Expr {
	switch {
	case p.accept("LOCAL"):
		return nil
	case p.at("INTERVAL") && p.atIntervalTerm(1):
		return p.interval()
	}
	start := p.here()
	zone := p.stringValue()
	return ast.StringLiteral(p.since(start), zone)
}

func (p *parser) reset(at ast.At) *ast.Reset {
	if p.peek(0).kind == tokenEnd {
		return &ast.Reset{At: at}
	}
	return &ast.Reset{At: at, Key: p.settingKey()}
}

func (p *parser) declare(at ast.At) *ast.DeclareVariable {
	declare := &ast.DeclareVariable{At: at, Replace: p.accept("OR", "REPLACE")}
	p.acceptBeforeName("VARIABLE", "VAR")
	declare.Names = commaList(p, p.name)
	if !p.at("DEFAULT") && !p.at("=") {
		if p.peek(0).kind == tokenEnd {
			panic(sqlerr.New(classInvalid+".VARIABLE_TYPE_OR_DEFAULT_REQUIRED", "a variable needs a type or a default").At(at.Pos))
		}
		declare.Type = p.dataType()
	}
	if p.acceptAny("DEFAULT", "=") != "" {
		declare.Default = p.expr()
	}
	return declare
}

func (p *parser) show(at ast.At) *ast.Show {
	show := &ast.Show{At: at}
	p.refuse("TABLE EXTENDED", "PROCEDURES", "COLLATIONS", "GRANT", "ROLES", "LOCKS", "INDEXES")
	switch word := p.expectAny("TABLES", "VIEWS", "DATABASES", "SCHEMAS", "NAMESPACES", "CATALOGS", "CURRENT", "COLUMNS",
		"PARTITIONS", "CREATE", "TBLPROPERTIES", "FUNCTIONS", "USER", "SYSTEM", "ALL"); word {
	case "TABLES":
		p.listing(show, ast.ShowTables)
	case "VIEWS":
		p.listing(show, ast.ShowViews)
	case "DATABASES", "SCHEMAS", "NAMESPACES":
		p.listing(show, ast.ShowDatabases)
	case "CATALOGS":
		p.listing(show, ast.ShowCatalogs)
	case "CURRENT":
		p.expectAny("DATABASE", "SCHEMA", "NAMESPACE")
		show.Kind = ast.ShowCurrentDatabase
	case "COLUMNS":
		p.expectAny("FROM", "IN")
		show.Kind = ast.ShowColumns
		show.Table = p.name()
		show.Database = p.inDatabase()
	case "PARTITIONS":
		show.Kind = ast.ShowPartitions
		show.Table = p.name()
		show.Partition = p.partition()
	case "CREATE":
		p.expect("TABLE")
		show.Kind = ast.ShowCreateTable
		show.Table = p.name()
		p.refuse("AS SERDE")
	case "TBLPROPERTIES":
		show.Kind = ast.ShowProperties
		show.Table = p.name()
		if p.at("(") {
			show.Key = p.onlyPropertyKey()
		}
	default:
		p.showFunctions(show, word)
	}
	return show
}

func (p *parser) propertyKeys() []ast.Property {
	return p.propertyList(func() string { return "" })
}

func (p *parser) onlyPropertyKey() string {
	keys := p.propertyKeys()
	if len(keys) > 1 {
		panic(sqlerr.New(classSyntax, "SHOW TBLPROPERTIES takes at most one key").At(keys[1].Pos))
	}
	return keys[0].Key
}

func (p *parser) inDatabase() ast.Name {
	if p.acceptAny("FROM", "IN") == "" {
		return nil
	}
	return p.name()
}

// listing reads [FROM database] [[LIKE] 'pattern'].
func (p *parser) listing(show *ast.Show, kind ast.ShowKind) {
	show.Kind = kind
	show.Database = p.inDatabase()
	like := p.accept("LIKE")
	switch {
	case kind >= ast.ShowFunctions && p.peek(0).isName():
		name := p.name()
		show.Pattern = new(name.Last())
		if len(name) > 1 {
			show.Database = name[:len(name)-1]
		}
	case like || p.atString():
		show.Pattern = new(p.stringValue())
	}
}

func (p *parser) showFunctions(show *ast.Show, word string) {
	if word != "FUNCTIONS" {
		p.expect("FUNCTIONS")
	}
	switch word {
	case "USER":
		p.listing(show, ast.ShowUserFunctions)
	case "SYSTEM":
		p.listing(show, ast.ShowSystemFunctions)
	default:
		p.listing(show, ast.ShowFunctions)
	}
}

func (p *parser) describe(at ast.At) ast.Statement {
	describe := &ast.Describe{At: at}
	switch {
	case p.peek(1).kind != tokenEnd && p.peek(1).word != "." && p.accept("QUERY"),
		p.peek(0).word != "TABLE" && p.startsQuery(p.cursor):
		return &ast.DescribeQuery{At: at, Query: p.query()}
	case p.peek(1).kind != tokenEnd && p.accept("FUNCTION"):
		describe.Object = ast.ObjectFunction
		describe.Extended = p.peek(1).kind != tokenEnd && p.accept("EXTENDED")
		describe.Name = p.describedFunction()
		return describe
	case p.acceptBeforeName("DATABASE", "SCHEMA", "NAMESPACE") != "":
		describe.Object = ast.ObjectDatabase
		describe.Extended = p.acceptBeforeName("EXTENDED") != ""
		describe.Name = p.name()
		return describe
	case p.peek(0).kind == tokenString:
		return &ast.DescribeQuery{At: at, Query: p.table()}
	}
	p.acceptBeforeName("TABLE")
	describe.Extended = p.acceptBeforeName("EXTENDED", "FORMATTED") != ""
	describe.Name = p.name()
	p.refuse("PARTITION", "AS JSON")
	if p.peek(0).isName() {
		describe.Column = p.name()
	}
	return describe
}

// describedFunction reads a function's name, which may be an operator or a string.
func (p *parser) describedFunction() ast.Name {
	switch p.peek(0).kind {
	case tokenSymbol:
		return ast.Name{p.next().word}
	case tokenString:
		return ast.Name{p.stringValue()}
	}
	return p.name()
}
