package parser

import (
	"strings"

	"github.com/gosql/gosql/catalyst/ast"
)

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
	from := p.fromClause()
	statement := &ast.MultiInsert{At: at}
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
	insert := &ast.Insert{At: at, Converter: p.opts.own("cast to"), FirstColumns: p.opts.Postgres, Overwrite: overwrite, Table: p.name(), Options: p.withOptions(), Partition: p.partition()}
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
		if p.token(p.cursor-1).word == "PARTITION_BY" {
			panic(p.unsupported("COPY to partitions").WithHint("Use CREATE TABLE name PARTITIONED BY (...) LOCATION 'folder' AS SELECT."))
		}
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
