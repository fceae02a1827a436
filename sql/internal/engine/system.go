package engine

import (
	"github.com/gosql/gosql/catalyst"
	"github.com/gosql/gosql/catalyst/ast"
)

// SystemTables finds a table that describes the catalog, as a statement sees it. It returns nil for any other name.
type SystemTables func(s *Statement, name ast.Name) (*catalyst.Table, error)

var systemTables []SystemTables

// RegisterSystemTables adds tables for the names that the catalog lacks. It is for a package's initialization only.
func RegisterSystemTables(find SystemTables) {
	systemTables = append(systemTables, find)
}

func (s *Statement) systemTable(name ast.Name) (*catalyst.Table, error) {
	for _, find := range systemTables {
		if table, err := find(s, name); table != nil || err != nil {
			return table, err
		}
	}
	return nil, nil
}
