package command

import (
	"maps"
	"slices"
	"strings"

	"github.com/gosql/gosql/catalyst/ast"
	"github.com/gosql/gosql/internal/fs"
	"github.com/gosql/gosql/internal/sqlerr"
	"github.com/gosql/gosql/sources/files"
	"github.com/gosql/gosql/sql/internal/catalog"
	"github.com/gosql/gosql/sql/internal/engine"
)

const unsupportedOnTable = sqlerr.Unsupported + ".TABLE_OPERATION"

func (r runner) alter(alter *ast.Alter) error {
	if alter.Object == ast.ObjectDatabase {
		return r.alterDatabase(alter)
	}
	o, err := r.Lookup(alter.Name)
	switch {
	case err != nil:
		return err
	case alter.Object == ast.ObjectView && !o.IsView():
		return sqlerr.New("EXPECT_VIEW_NOT_TABLE.USE_ALTER_TABLE", "%s is a table", o).WithHint("Use ALTER TABLE.")
	case alter.Action == ast.AlterRename:
		return r.rename(o, alter.NewName)
	case alter.Action == ast.AlterViewQuery:
		return r.redefineView(o, alter)
	case o.Kind != engine.Stored && alter.Object == ast.ObjectView:
		return sqlerr.New("EXPECT_PERMANENT_VIEW_NOT_TEMP", "%s is a temporary view, which has no properties", o)
	case o.IsView() && alter.Object == ast.ObjectTable && (alter.Action != ast.AlterSetComment || o.Kind != engine.Stored):
		return notTable(o)
	}
	switch alter.Action {
	case ast.AlterViewSchema:
		return r.setSchemaMode(o, alter.Schema)
	case ast.AlterAddPartitions:
		return r.addPartitions(o, alter)
	case ast.AlterDropPartitions:
		return r.dropPartitions(o, alter)
	case ast.AlterDropColumns, ast.AlterRenameColumn:
		return sqlerr.New(unsupportedOnTable, "the columns of %s are found by name in its files, so they cannot be dropped or renamed", o).
			WithHint("Use CREATE OR REPLACE TABLE ... AS SELECT.")
	}
	return r.change(o, func(table *catalog.Table) error { return r.edit(o, table, alter) })
}

// change edits the stored definition of o, in a copy that belongs to edit.
func (r runner) change(o *engine.Object, edit func(*catalog.Table) error) error {
	defer r.Session.Cache.Invalidate(o.Key())
	return r.UpdateCatalog(func(c *catalog.Catalog) error {
		table, err := stillThere(c, o)
		if err != nil {
			return err
		}
		return edit(table)
	})
}

// stillThere returns the definition that c has of o, unless another object has taken its name.
func stillThere(c *catalog.Catalog, o *engine.Object) (*catalog.Table, error) {
	database, err := c.Database(o.Database)
	if err != nil {
		return nil, err
	}
	table := database.Tables[o.Name]
	if table == nil || table.Location != o.Location {
		return nil, vanished(o)
	}
	return table, nil
}

func (r runner) edit(o *engine.Object, table *catalog.Table, alter *ast.Alter) (err error) {
	switch alter.Action {
	case ast.AlterSetProperties, ast.AlterUnsetProperties:
		table.Properties = editProperties(table.Properties, alter)
	case ast.AlterSetComment:
		table.Comment = alter.Text
	case ast.AlterSetLocation:
		if o.Format == engine.JDBC {
			return sqlerr.New(unsupportedOnTable, "%s is in another database, and has no location", o)
		}
		// Neither the old files nor the new are the table's to remove.
		table.Managed, table.Partitions = false, nil
		table.Location, err = fs.Absolute(alter.Text)
	case ast.AlterAddColumns:
		err = r.addColumns(o, table, alter.Columns)
	case ast.AlterColumnType, ast.AlterColumnComment:
		err = editColumn(o, table, alter)
	default:
		err = sqlerr.New(unsupportedOnTable, "%s cannot be altered in this way", o)
	}
	return err
}

func editProperties(properties map[string]string, alter *ast.Alter) map[string]string {
	edited := map[string]string{}
	maps.Copy(edited, properties)
	for _, property := range alter.Properties {
		edited[property.Key] = property.Value
		if alter.Action == ast.AlterUnsetProperties {
			delete(edited, property.Key)
		}
	}
	return edited
}

func editColumn(o *engine.Object, table *catalog.Table, alter *ast.Alter) error {
	wanted := alter.Columns[0]
	at := columnIndex(table.Columns, wanted.Name)
	switch {
	case at < 0:
		return noColumn(o, wanted.Name)
	case wanted.Type != nil && !wanted.Type.Equal(table.Columns[at].Type.Type):
		return sqlerr.New("NOT_SUPPORTED_CHANGE_COLUMN", "%s is stored as %s, which cannot change", wanted.Name, table.Columns[at].Type.SQL())
	case alter.Action == ast.AlterColumnComment || wanted.Comment != "":
		table.Columns[at].Comment = wanted.Comment
	}
	return nil
}

func noColumn(o *engine.Object, name string) error {
	names := make([]string, len(o.Columns))
	for i, column := range o.Columns {
		names[i] = column.Name
	}
	return sqlerr.New("UNRESOLVED_COLUMN.WITH_SUGGESTION", "%s has no column named %s", o, name).WithHint(sqlerr.DidYouMean(name, names))
}

// addColumns adds columns before the partition columns. They are NULL in the rows that are there.
func (r runner) addColumns(o *engine.Object, table *catalog.Table, definitions []ast.ColumnDef) error {
	for _, definition := range definitions {
		column, err := r.column(definition)
		if err != nil {
			return err
		}
		if column.NotNull || column.Default != "" {
			existing, err := files.Snapshot(r.Context, r.Location(o))
			if err != nil {
				return err
			}
			if len(existing) > 0 {
				return sqlerr.New(unsupportedOnTable, "%s would be NULL in the rows of %s, so it takes neither NOT NULL nor DEFAULT", column.Name, o)
			}
		}
		table.Columns = slices.Insert(table.Columns, len(table.Columns)-len(table.PartitionBy), column)
	}
	if err := r.checkDistinct(table.Columns); err != nil {
		return err
	}
	target, err := r.Target(o, r.ValueSchema(table.Schema()), nil)
	if err != nil {
		return err
	}
	return target.Check(r.Context)
}

// setSchemaMode changes the mode of a view, starting from the columns that it has now.
func (r runner) setSchemaMode(o *engine.Object, mode ast.SchemaMode) error {
	columns, err := r.columns(o)
	if err != nil {
		return err
	}
	return r.change(o, func(table *catalog.Table) error {
		if table.View == nil {
			return vanished(o)
		}
		if table.View.Schema == ast.SchemaEvolution {
			table.View.QueryColumns = nil
			for _, column := range columns {
				table.View.QueryColumns = append(table.View.QueryColumns, column.Name)
			}
		}
		table.Columns, table.View.Schema = columns, mode
		return nil
	})
}

func (r runner) redefineView(o *engine.Object, alter *ast.Alter) error {
	redefined := *o
	redefined.Table = &catalog.Table{Comment: o.Comment, Properties: o.Properties}
	create := &ast.CreateView{Query: alter.Query, QueryText: alter.Text}
	if o.View != nil {
		create.Schema = o.View.Schema
	}
	if err := r.defineView(&redefined, create, o); err != nil {
		return err
	}
	return r.publish(&redefined, func(old *catalog.Table) (bool, error) {
		if old == nil || o.Kind == engine.Stored && old.View == nil {
			return false, vanished(o)
		}
		return true, nil
	})
}

func (r runner) rename(o *engine.Object, name ast.Name) error {
	database, table, err := engine.SplitName(name, o.Database)
	if err != nil {
		return err
	}
	renamed := *o
	renamed.Name = table
	if database != o.Database {
		return sqlerr.New(unsupportedOnTable, "%s cannot move to another database", o)
	}
	move := func(views *engine.Views) error {
		if (*views)[table] != nil {
			return sqlerr.New("TABLE_OR_VIEW_ALREADY_EXISTS", "the temporary view %s exists already", &renamed)
		}
		*views = views.Without(o.Name).With(table, &renamed)
		return nil
	}
	switch o.Kind {
	case engine.Temporary:
		return r.Session.State.Update(func(state *engine.State) error { return move(&state.Views) })
	case engine.Global:
		return r.Session.Globals.Update(move)
	}
	if err := catalog.CheckName("table or database", strings.ToLower(table)); err != nil {
		return err
	}
	err = r.UpdateCatalog(func(c *catalog.Catalog) error {
		definition, err := stillThere(c, o)
		if err != nil {
			return err
		}
		tables := c.Databases[database].Tables
		if tables[table] != nil {
			return alreadyExists(&renamed)
		}
		tables[table] = definition
		delete(tables, o.Name)
		return nil
	})
	if err == nil && r.Session.Cache.Remove(o) {
		r.Session.Cache.Add(&renamed)
	}
	r.Session.Cache.Invalidate(o.Key())
	return err
}
