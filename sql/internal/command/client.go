package command

import (
	"slices"
	"strings"

	"github.com/gosql/gosql/catalyst"
	"github.com/gosql/gosql/catalyst/ast"
	"github.com/gosql/gosql/internal/fs"
	"github.com/gosql/gosql/internal/sqlerr"
	"github.com/gosql/gosql/sql/internal/catalog"
	"github.com/gosql/gosql/sql/internal/engine"
)

// Stageable reports whether t can undo a statement. Any that is not listed here is taken to be one that it cannot.
func Stageable(node ast.Statement, t *engine.Transaction) bool {
	switch node := node.(type) {
	case *ast.QueryStatement, *ast.Explain, *ast.DescribeQuery, *ast.Summarize, *ast.Show, *ast.Describe, *ast.Refresh,
		*ast.Set, *ast.Reset, *ast.SetTimeZone, *ast.Use, *ast.DeclareVariable, *ast.SetVariable,
		*ast.CreateDatabase, *ast.CreateFunction, *ast.ShowStreams, *ast.ShowModels, *ast.DescribeModel:
		return true
	case *ast.Cache, *ast.Uncache, *ast.ClearCache:
		return !t.Changed()
	case *ast.CreateView:
		return !node.Global
	case *ast.Drop:
		return !isGlobal(node.Name)
	case *ast.CreateTable:
		return node.Query == nil || node.Location == "" && engine.OptionValues(node.Options)["path"] == ""
	case *ast.Insert:
		return !node.Overwrite
	case *ast.MultiInsert:
		return !slices.ContainsFunc(node.Inserts, func(insert *ast.Insert) bool { return insert.Overwrite })
	case *ast.Truncate:
		return node.Partition == nil
	case *ast.Alter:
		switch node.Action {
		case ast.AlterSetLocation, ast.AlterAddPartitions, ast.AlterDropPartitions:
			return false
		case ast.AlterColumnType, ast.AlterAddColumns: // which look at the committed files alone
			return !t.HasRows()
		}
		return !isGlobal(node.Name)
	}
	return false
}

func isGlobal(name ast.Name) bool {
	return len(name) > 1 && strings.EqualFold(name[len(name)-2], catalog.GlobalTemporary)
}

// admit refuses a statement that the session's transaction or its client must not run.
func (r runner) admit(node ast.Statement) error {
	if t := r.Session.Transaction; t != nil && !Stageable(node, t) {
		return engine.CannotStage()
	}
	if r.Session.Client == nil {
		return nil
	}
	switch node := node.(type) {
	case *ast.CreateDatabase:
		if node.Location != "" {
			return errLocation()
		}
	case *ast.Alter:
		if node.Action == ast.AlterSetLocation {
			return errLocation()
		}
		return r.checkNotServed(node.Object, node.Name)
	case *ast.Drop:
		return r.checkNotServed(node.Object, node.Name)
	case *ast.Insert:
		return r.checkNotServed(ast.ObjectTable, node.Table)
	case *ast.Truncate:
		return r.checkNotServed(ast.ObjectTable, node.Table)
	}
	return nil
}

// errLocation is for a location whose files a later DROP would remove.
func errLocation() error {
	return sqlerr.New(fs.Denied, "clients cannot choose where a database or an existing table keeps its files")
}

func (r runner) checkNotServed(kind ast.ObjectKind, name ast.Name) error {
	if kind != ast.ObjectTable && kind != ast.ObjectView {
		return nil
	}
	if o, _ := r.Find(name, catalyst.Origin{}); o != nil && o.Kind == engine.Served {
		return sqlerr.New(fs.Denied, "%s is a file of the served folder, which clients cannot change", o.Name).
			WithHint("CREATE TABLE ... AS SELECT makes a copy that they can.")
	}
	return nil
}

// replaceFolder empties a table by giving it a new folder, which a transaction can undo.
func (r runner) replaceFolder(o *engine.Object) error {
	database, err := r.database(o.Database)
	if err != nil {
		return err
	}
	return r.change(o, func(table *catalog.Table) error {
		table.Location = database.NewLocation(o.Database, o.Name)
		return nil
	})
}
