package parser

import "github.com/gosql/gosql/catalyst/ast"

func (p *parser) drop(at ast.At) *ast.Drop {
	drop := &ast.Drop{At: at, Temporary: p.acceptAny("TEMPORARY", "TEMP") != ""}
	p.refuse("INDEX", "ROLE")
	if drop.Temporary {
		drop.Object = p.objectKind("FUNCTION", "VARIABLE", "VAR")
	} else {
		drop.Object = p.objectKind("TABLE", "VIEW", "FUNCTION", "DATABASE", "SCHEMA", "NAMESPACE")
	}
	drop.IfExists = p.accept("IF", "EXISTS")
	drop.Name = p.name()
	if p.opts.Postgres && drop.Object != ast.ObjectDatabase {
		p.refuse("CASCADE", "RESTRICT")
	}
	switch drop.Object {
	case ast.ObjectDatabase:
		drop.Cascade = p.acceptAny("CASCADE", "RESTRICT") == "CASCADE"
	case ast.ObjectTable:
		p.accept("PURGE") // there is no trash, so every drop purges
	}
	return drop
}

func (p *parser) commentOn(at ast.At) *ast.Alter {
	p.expect("ON")
	if p.opts.Postgres && p.accept("COLUMN") {
		return p.commentOnColumn(at)
	}
	alter := &ast.Alter{At: at, Action: ast.AlterSetComment, Object: p.objectKind("TABLE", "DATABASE", "SCHEMA", "NAMESPACE"), Name: p.name()}
	p.expect("IS")
	if !p.accept("NULL") {
		alter.Text = p.stringValue()
	}
	return alter
}

func (p *parser) alter(at ast.At) *ast.Alter {
	alter := &ast.Alter{At: at, Object: p.objectKind("TABLE", "VIEW", "DATABASE", "SCHEMA", "NAMESPACE"), Name: p.name()}
	p.refuse("SET SERDE", "SET SERDEPROPERTIES", "SET FILEFORMAT", "PARTITION", "RECOVER PARTITIONS", "REPLACE COLUMNS",
		"CLUSTER BY", "CLUSTERED BY", "ADD CONSTRAINT", "DROP CONSTRAINT", "DEFAULT COLLATION")
	switch {
	case alter.Object != ast.ObjectView && p.accept("SET", "LOCATION"):
		alter.Action = ast.AlterSetLocation
		alter.Text = p.location()
	case p.accept("SET"):
		p.expectAny("TBLPROPERTIES", "DBPROPERTIES", "PROPERTIES")
		alter.Action = ast.AlterSetProperties
		alter.Properties = p.properties()
	case p.accept("UNSET"):
		p.expectAny("TBLPROPERTIES", "DBPROPERTIES", "PROPERTIES")
		alter.Action = ast.AlterUnsetProperties
		alter.IfExists = p.accept("IF", "EXISTS")
		alter.Properties = p.propertyKeys()
	case alter.Object == ast.ObjectDatabase:
		panic(p.unexpected("SET or UNSET"))
	case p.accept("RENAME", "TO"):
		alter.Action = ast.AlterRename
		alter.NewName = p.name()
	case alter.Object == ast.ObjectView && p.at("WITH", "SCHEMA"):
		p.skip(1)
		alter.Action = ast.AlterViewSchema
		alter.Schema = p.schemaMode()
	case alter.Object == ast.ObjectView:
		p.accept("AS")
		alter.Action = ast.AlterViewQuery
		alter.Query, alter.Text = kept(p, p.query)
	default:
		p.alterTable(alter)
	}
	return alter
}

// alterTable reads a change to a table's columns or partitions.
func (p *parser) alterTable(alter *ast.Alter) {
	switch p.expectAny("ADD", "DROP", "RENAME", "ALTER", "CHANGE") {
	case "ADD":
		if p.acceptAny("COLUMNS", "COLUMN") != "" {
			alter.Action = ast.AlterAddColumns
			alter.Columns = p.alteredColumns(p.typedColumn)
			return
		}
		alter.Action = ast.AlterAddPartitions
		alter.IfExists = p.accept("IF", "NOT", "EXISTS")
		alter.Partitions = p.partitions()
		p.refuse("LOCATION")
	case "DROP":
		if p.acceptAny("COLUMNS", "COLUMN") != "" {
			alter.Action = ast.AlterDropColumns
			alter.IfExists = p.accept("IF", "EXISTS")
			alter.Columns = p.alteredColumns(p.namedColumn)
			return
		}
		alter.Action = ast.AlterDropPartitions
		alter.IfExists = p.accept("IF", "EXISTS")
		alter.Partitions = p.partitions()
		p.accept("PURGE")
	case "RENAME":
		p.expect("COLUMN")
		alter.Action = ast.AlterRenameColumn
		alter.Columns = []ast.ColumnDef{p.namedColumn()}
		p.expect("TO")
		alter.NewName = ast.Name{p.newName()}
	default:
		p.accept("COLUMN")
		column := p.namedColumn()
		p.refuse("SET NOT NULL", "DROP NOT NULL", "SET DEFAULT", "DROP DEFAULT", "FIRST", "AFTER")
		if next := p.peek(0); next.isName() && !oneOf(next.word, "TYPE", "COMMENT") {
			panic(p.unsupported("CHANGE COLUMN with a new name").WithHint("Use ALTER COLUMN ... COMMENT."))
		}
		if p.expectAny("TYPE", "COMMENT") == "TYPE" {
			alter.Action = ast.AlterColumnType
			column.Type = p.dataType()
		} else {
			alter.Action = ast.AlterColumnComment
			column.Comment = p.stringValue()
		}
		alter.Columns = []ast.ColumnDef{column}
	}
}

func (p *parser) alteredColumns(column func() ast.ColumnDef) []ast.ColumnDef {
	if p.at("(") {
		return parenList(p, column)
	}
	return commaList(p, column)
}

func (p *parser) namedColumn() ast.ColumnDef {
	start := p.here()
	name := p.newName()
	if p.at(".") {
		panic(p.unsupported("changing a field inside a column"))
	}
	return ast.ColumnDef{At: p.since(start), Name: name}
}

func (p *parser) partitions() [][]ast.PartitionValue {
	if !p.at("PARTITION") {
		panic(p.unexpected("COLUMN or PARTITION"))
	}
	var partitions [][]ast.PartitionValue
	for p.at("PARTITION") {
		partitions = append(partitions, p.partition())
		p.accept(",")
	}
	return partitions
}
