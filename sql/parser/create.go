package parser

import (
	"strings"

	"github.com/gosql/gosql/catalyst/ast"
	"github.com/gosql/gosql/internal/sqlerr"
)

// A createHeader is what all CREATE statements start with.
type createHeader struct {
	at                                      ast.At
	name                                    ast.Name
	replace, global, temporary, ifNotExists bool
}

func (p *parser) create(at ast.At) ast.Statement {
	h := createHeader{at: at, replace: p.accept("OR", "REPLACE"), global: p.accept("GLOBAL")}
	h.temporary = p.acceptAny("TEMPORARY", "TEMP") != ""
	if p.accept("STREAMING", "TABLE") {
		return p.createStream(h)
	}
	external := p.accept("EXTERNAL")
	if p.at("INDEX") || p.at("UNIQUE", "INDEX") {
		panic(p.unsupported("INDEX").WithHint("Scans skip data by statistics and partitions instead. In pandas, call to_sql with index=False."))
	}
	p.refuse("ROLE", "MATERIALIZED VIEW", "FLOW", "PROCEDURE")
	object := p.objectKind("TABLE", "VIEW", "FUNCTION", "DATABASE", "SCHEMA", "NAMESPACE")
	h.ifNotExists = p.accept("IF", "NOT", "EXISTS")
	switch {
	case h.global && (!h.temporary || object != ast.ObjectView):
		panic(p.errorSince(at.Pos, classSyntax, "GLOBAL goes only before TEMPORARY VIEW"))
	case external && object != ast.ObjectTable:
		panic(p.errorSince(at.Pos, classSyntax, "EXTERNAL goes only before TABLE"))
	case object == ast.ObjectDatabase && (h.replace || h.temporary):
		panic(p.errorSince(at.Pos, classSyntax, "a database can be neither replaced nor temporary"))
	case h.replace && h.ifNotExists:
		panic(p.errorSince(at.Pos, classInvalid, "OR REPLACE and IF NOT EXISTS cannot both be given"))
	case object == ast.ObjectTable && h.temporary:
		panic(p.errorSince(at.Pos, sqlerr.Unsupported, "CREATE TEMPORARY TABLE is not supported").WithHint("Use CREATE TEMPORARY VIEW."))
	}
	h.name = p.name()
	switch object {
	case ast.ObjectView:
		return p.createView(h)
	case ast.ObjectFunction:
		return p.createFunction(h)
	case ast.ObjectDatabase:
		return p.createDatabase(h)
	}
	table := p.createTable(h)
	if external && table.Location == "" && table.Options == nil {
		panic(sqlerr.New(classInvalid, "an EXTERNAL table needs a LOCATION").At(at.Pos))
	}
	return table
}

// objectKind reads one of words, each of which names a kind of object.
func (p *parser) objectKind(words ...string) ast.ObjectKind {
	switch p.expectAny(words...) {
	case "TABLE":
		return ast.ObjectTable
	case "VIEW":
		return ast.ObjectView
	case "FUNCTION":
		return ast.ObjectFunction
	case "VARIABLE", "VAR":
		return ast.ObjectVariable
	}
	return ast.ObjectDatabase
}

// clauses reads clauses in any order, each at most once. read is called after a clause's first word.
func (p *parser) clauses(words []string, read func(word string)) {
	seen := map[string]bool{}
	for {
		start := p.here()
		word := p.acceptAny(words...)
		if word == "" {
			return
		}
		p.once(seen, start, "DUPLICATE_CLAUSES", word)
		read(word)
	}
}

func (p *parser) createDatabase(h createHeader) *ast.CreateDatabase {
	database := &ast.CreateDatabase{At: h.at, Name: h.name, IfNotExists: h.ifNotExists}
	p.clauses([]string{"COMMENT", "LOCATION", "WITH"}, func(word string) {
		switch word {
		case "COMMENT":
			database.Comment = p.stringValue()
		case "LOCATION":
			database.Location = p.location()
		case "WITH":
			p.expectAny("DBPROPERTIES", "PROPERTIES")
			database.Properties = p.properties()
		}
	})
	p.refuse("DEFAULT COLLATION")
	return database
}

func (p *parser) location() string {
	start := p.here()
	location := p.stringValue()
	if location == "" {
		panic(p.errorSince(start, "INVALID_EMPTY_LOCATION", "a location cannot be empty"))
	}
	return location
}

func (p *parser) createTable(h createHeader) *ast.CreateTable {
	table := &ast.CreateTable{At: h.at, Name: h.name, Replace: h.replace, IfNotExists: h.ifNotExists}
	if p.accept("LIKE") {
		table.Like = p.name()
	} else if p.at("(") && !p.opensTableQuery() {
		table.Columns = parenList(p, p.typedColumn)
	}
	p.clauses([]string{"USING", "STORED", "OPTIONS", "PARTITIONED", "LOCATION", "COMMENT", "TBLPROPERTIES"}, func(word string) {
		switch word {
		case "USING", "STORED":
			if table.Format != "" {
				panic(sqlerr.New(classInvalid, "USING and STORED AS cannot both be given").At(p.here()))
			}
			if word == "STORED" {
				p.refuse("BY", "AS INPUTFORMAT")
				p.expect("AS")
			}
			table.Format = p.format()
		case "OPTIONS":
			table.Options = p.properties()
		case "PARTITIONED":
			p.expect("BY")
			table.PartitionedBy = parenList(p, p.partitionColumn)
		case "LOCATION":
			table.Location = p.location()
		case "COMMENT":
			table.Comment = p.stringValue()
		case "TBLPROPERTIES":
			table.Properties = p.properties()
		}
	})
	p.refuse("CLUSTERED BY", "CLUSTER BY", "SKEWED BY", "ROW FORMAT", "DEFAULT COLLATION")
	if table.Like == nil && (p.accept("AS") || p.atQuery()) {
		if table.Columns != nil {
			panic(sqlerr.New(classInvalid, "a table made from a query takes its columns from it, and cannot list them").At(table.Columns[0].Pos))
		}
		table.Query = p.query()
	}
	return table
}

// opensTableQuery tells CREATE TABLE t (SELECT ...) from columns whose first is named like a keyword.
func (p *parser) opensTableQuery() bool {
	return p.peek(0).opensQuery && (oneOf(p.peek(1).word, "SELECT", "(") || p.at("(", "WITH") && oneOf(p.peek(3).word, "AS", "("))
}

func (p *parser) partitionColumn() ast.ColumnDef {
	if p.peek(1).word == "(" {
		panic(p.unsupported("partitioning by a transform").WithHint("Select it as a column, as in date(ts) AS day, and partition by that."))
	}
	return p.columnDef(false)
}

func (p *parser) typedColumn() ast.ColumnDef {
	p.refuse("PRIMARY KEY", "FOREIGN KEY", "UNIQUE (", "CHECK (")
	if p.at("CONSTRAINT") && oneOf(p.peek(2).word, "PRIMARY", "FOREIGN", "UNIQUE", "CHECK") {
		panic(p.unsupported("CONSTRAINT"))
	}
	return p.columnDef(true)
}

func (p *parser) columnDef(needsType bool) ast.ColumnDef {
	start := p.here()
	column := ast.ColumnDef{Name: p.newName()}
	if p.at(".") {
		panic(p.unsupported("declaring a field inside a column"))
	}
	if needsType || p.peek(0).isName() && !p.at("COMMENT") {
		column.Type = p.dataType()
	}
	if p.opts.Postgres {
		p.accept("NULL")
	}
	p.clauses([]string{"NOT", "DEFAULT", "COMMENT"}, func(word string) {
		switch word {
		case "NOT":
			p.expect("NULL")
			column.NotNull = true
		case "DEFAULT":
			column.Default, column.DefaultText = kept(p, p.expr)
			if p.opts.Postgres && column.Type != nil {
				column.Default = p.own(start, "cast to", column.Default, nullOf(p.since(start), column.Type))
			}
		case "COMMENT":
			column.Comment = p.stringValue()
		}
	})
	p.refuse("GENERATED", "PRIMARY KEY", "UNIQUE", "REFERENCES", "CHECK", "CONSTRAINT", "FIRST", "AFTER")
	column.At = p.since(start)
	return column
}

func (p *parser) createView(h createHeader) *ast.CreateView {
	view := &ast.CreateView{At: h.at, Name: h.name, Replace: h.replace, IfNotExists: h.ifNotExists, Temporary: h.temporary, Global: h.global}
	if h.temporary && len(h.name) > 1 {
		panic(p.errorSince(h.at.Pos, "TEMP_VIEW_NAME_TOO_MANY_NAME_PARTS", "a temporary view is in no database, so its name has no dots"))
	}
	if p.at("(") {
		typed := p.afterParentheses().word == "USING"
		view.Columns = parenList(p, func() ast.ColumnDef { return p.viewColumn(typed) })
	}
	if p.at("USING") {
		if !h.temporary {
			panic(p.unexpected("AS").WithHint("Only a temporary view takes USING. To keep it, use CREATE TABLE ... USING."))
		}
		p.skip(1)
		view.Format = p.format()
		if p.accept("OPTIONS") {
			view.Options = p.properties()
		}
		return view
	}
	p.clauses([]string{"COMMENT", "TBLPROPERTIES", "WITH"}, func(word string) {
		switch word {
		case "COMMENT":
			view.Comment = p.stringValue()
		case "TBLPROPERTIES":
			view.Properties = p.properties()
		case "WITH":
			view.Schema = p.schemaMode()
		}
	})
	p.refuse("PARTITIONED ON", "DEFAULT COLLATION")
	p.expect("AS")
	view.Query, view.QueryText = kept(p, p.query)
	return view
}

// schemaMode reads what follows WITH in a view's definition.
func (p *parser) schemaMode() ast.SchemaMode {
	p.expect("SCHEMA")
	switch word := p.expectAny("BINDING", "COMPENSATION", "EVOLUTION", "TYPE"); word {
	case "COMPENSATION":
		return ast.SchemaCompensation
	case "TYPE":
		p.expect("EVOLUTION")
		return ast.SchemaTypeEvolution
	default:
		return ast.SchemaMode(word)
	}
}

func (p *parser) viewColumn(typed bool) ast.ColumnDef {
	column := p.columnDef(typed)
	if !typed && column.Type != nil || column.Default != nil {
		panic(sqlerr.New(classSyntax, "a view's column takes no default, and a type only with USING").At(column.Pos))
	}
	return column
}

func (p *parser) createFunction(h createHeader) *ast.CreateFunction {
	function := &ast.CreateFunction{At: h.at, Name: h.name, Replace: h.replace, IfNotExists: h.ifNotExists, Temporary: h.temporary}
	if p.at("AS") {
		panic(p.unsupported("a function from a JVM class").WithHint("Use CREATE FUNCTION f(x INT) RETURN ..., or register a Go function."))
	}
	function.Params = optionalParenList(p, p.typedColumn)
	seen := map[string]bool{}
	for _, param := range function.Params {
		p.once(seen, param.Pos, "DUPLICATE_ROUTINE_PARAMETER_NAMES", strings.ToLower(param.Name))
	}
	returnsTable := p.accept("RETURNS", "TABLE")
	if returnsTable && p.at("(") {
		function.Columns = parenList(p, p.typedColumn)
	} else if !returnsTable && p.accept("RETURNS") {
		function.Returns = p.dataType()
	}
	p.functionTraits(function)
	p.expect("RETURN")
	start := p.here()
	switch {
	case returnsTable && !p.atQuery():
		panic(sqlerr.New("USER_DEFINED_FUNCTIONS.SQL_TABLE_UDF_BODY_MUST_BE_A_QUERY", "a function that returns a table must return a query").At(start))
	case returnsTable:
		function.Query, function.BodyText = kept(p, p.query)
	case p.startsQuery(p.cursor) && (!p.at("(") || p.continuesQuery(p.peek(0).closer+1)):
		query, text := kept(p, p.query)
		function.Body = &ast.Subquery{At: p.since(start), Query: query}
		function.BodyText = "(" + text + ")"
	default:
		function.Body, function.BodyText = kept(p, p.expr)
	}
	return function
}

// functionTraits reads what comes before RETURN. Determinism follows from the body, which is
// inlined, so declaring it changes nothing.
func (p *parser) functionTraits(function *ast.CreateFunction) {
	p.clauses([]string{"COMMENT", "LANGUAGE", "DETERMINISTIC", "NOT", "CONTAINS", "READS", "CALLED"}, func(word string) {
		switch word {
		case "COMMENT":
			function.Comment = p.stringValue()
		case "LANGUAGE":
			if !p.accept("SQL") {
				panic(p.unsupported("a function in a language other than SQL"))
			}
		case "NOT":
			p.expect("DETERMINISTIC")
		case "CONTAINS":
			p.expect("SQL")
			function.ReadsNoData = true
		case "READS":
			p.expect("SQL", "DATA")
		case "CALLED":
			p.expect("ON", "NULL", "INPUT")
		}
	})
	p.refuse("SPECIFIC", "SQL SECURITY", "NO SQL", "MODIFIES SQL DATA", "RETURNS NULL ON NULL INPUT")
}
