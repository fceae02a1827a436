package command

import (
	"github.com/gosql/gosql/catalyst/analyzer"
	"github.com/gosql/gosql/catalyst/ast"
	"github.com/gosql/gosql/internal/sqlerr"
	"github.com/gosql/gosql/sources/jdbc"
	"github.com/gosql/gosql/sql/internal/catalog"
	"github.com/gosql/gosql/sql/internal/engine"
)

// defineDatabaseView checks a temporary view of a table in another database.
func (r runner) defineDatabaseView(o *engine.Object) error {
	if err := r.AdmitDatabase(o); err != nil {
		return err
	}
	_, err := r.Relation(o, nil)
	return err
}

// defineDatabaseTable gives a table the columns that create lists, or else those that its database has.
// With a query it makes the table there first.
func (r runner) defineDatabaseTable(o *engine.Object, create *ast.CreateTable) error {
	if create.PartitionedBy != nil || o.PartitionBy != nil || create.Query != nil && create.Columns != nil {
		return sqlerr.New(sqlerr.Unsupported, "a jdbc table takes no PARTITIONED BY, and no list of columns beside a query")
	}
	if err := r.AdmitDatabase(o); err != nil {
		return err
	}
	for _, definition := range create.Columns {
		column, err := r.column(definition)
		if err != nil {
			return err
		}
		o.Columns = append(o.Columns, column)
	}
	if create.Query != nil {
		query, err := r.storable(create.Query)
		if err != nil {
			return err
		}
		mode := jdbc.ErrorIfExists
		if create.Replace {
			mode = jdbc.Overwrite
		}
		if err := r.WriteDatabase(query, query.Schema(), o, mode, nil); err != nil {
			return err
		}
	}
	relation, err := r.Relation(o, nil)
	if err == nil && o.Columns == nil {
		o.Columns = catalog.ColumnsOf(relation.Schema())
	}
	return err
}

func (r runner) insertIntoDatabase(insert *ast.Insert, o *engine.Object) error {
	columns, err := insertTarget(o)
	if err != nil {
		return err
	}
	rows, _, err := r.Analyzer.Insert(insert, columns)
	if err != nil {
		return err
	}
	mode := jdbc.Append
	switch {
	case insert.IfNotExists:
		return sqlerr.New(sqlerr.Unsupported, "IF NOT EXISTS is for partitions, and a jdbc table has none")
	case insert.Overwrite:
		mode = jdbc.OverwriteRows
	}
	return r.WriteDatabase(r.Query(&analyzer.Result{Plan: rows}), r.ValueSchema(o.Schema()), o, mode, engine.OptionValues(insert.Options))
}
