package command

import (
	"github.com/gosql/gosql/catalyst/analyzer"
	"github.com/gosql/gosql/catalyst/ast"
	"github.com/gosql/gosql/sql/internal/engine"
)

// RowsFor returns the rows of query as a table stores them, with its columns matched by name.
func RowsFor(statement *engine.Statement, table *engine.Object, query *engine.Query) (*engine.Query, error) {
	columns, err := insertTarget(table)
	if err != nil {
		return nil, err
	}
	rows, _, err := statement.Analyzer.Insert(&ast.Insert{ByName: true, Query: &ast.ResolvedQuery{Plan: query.Result}}, columns)
	return statement.Query(&analyzer.Result{Plan: rows}), err
}

// TakeLocation removes the option path, and returns it or location as an absolute one, or "" without either.
func TakeLocation(statement *engine.Statement, options map[string]string, location string) (string, error) {
	return runner{statement}.takeLocation(options, location)
}

// CheckColumns returns an error if two columns of a query have one name.
func CheckColumns(statement *engine.Statement, query *engine.Query) error {
	_, err := runner{statement}.storable(&ast.ResolvedQuery{Plan: query.Result})
	return err
}
