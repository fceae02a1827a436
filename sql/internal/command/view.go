package command

import (
	"cmp"
	"slices"
	"strings"

	"github.com/gosql/gosql/catalyst"
	"github.com/gosql/gosql/catalyst/ast"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/internal/fs"
	"github.com/gosql/gosql/internal/sqlerr"
	"github.com/gosql/gosql/sql/internal/catalog"
	"github.com/gosql/gosql/sql/internal/engine"
)

func (r runner) createView(create *ast.CreateView) error {
	object, err := r.newView(create)
	if err != nil {
		return err
	}
	existing, err := r.occupant(object)
	switch {
	case err != nil:
		return err
	case existing != nil && create.IfNotExists:
		return nil
	case create.Format != "":
		err = r.defineFileView(object, create)
	default:
		err = r.defineView(object, create, existing)
	}
	if err != nil {
		return err
	}
	return r.publish(object, func(old *catalog.Table) (bool, error) {
		switch {
		case old == nil:
			return true, nil
		case create.IfNotExists:
			return false, nil
		case object.Kind == engine.Stored && old.View == nil && create.Replace:
			return false, sqlerr.New("EXPECT_VIEW_NOT_TABLE.NO_ALTERNATIVE", "%s is a table, which a view cannot replace", object)
		case !create.Replace:
			return false, alreadyExists(object)
		}
		return true, nil
	})
}

func alreadyExists(o *engine.Object) error {
	if o.Kind != engine.Stored {
		return sqlerr.New("TEMP_TABLE_OR_VIEW_ALREADY_EXISTS", "the temporary view %s exists already", o).WithHint("Use CREATE OR REPLACE.")
	}
	return sqlerr.New("TABLE_OR_VIEW_ALREADY_EXISTS", "%s exists already", o).WithHint("Drop it first, or add OR REPLACE or IF NOT EXISTS.")
}

// newView returns a named object with no definition yet.
func (r runner) newView(create *ast.CreateView) (*engine.Object, error) {
	table := &catalog.Table{Comment: create.Comment, Properties: propertyMap(create.Properties)}
	if !create.Temporary {
		return r.newStored(create.Name, table)
	}
	if len(create.Name) > 1 {
		return nil, sqlerr.New("TEMP_VIEW_NAME_TOO_MANY_NAME_PARTS", "a temporary view's name has one part, unlike %s", create.Name)
	}
	object := &engine.Object{Table: table, Kind: engine.Temporary, Name: strings.ToLower(create.Name[0])}
	if create.Global {
		object.Kind, object.Database = engine.Global, catalog.GlobalTemporary
	}
	return object, nil
}

func (r runner) newStored(name ast.Name, table *catalog.Table) (*engine.Object, error) {
	database, object, err := engine.SplitName(name, r.Database)
	if err == nil {
		err = catalog.CheckName("table or database", object)
	}
	if err == nil {
		_, err = r.database(database)
	}
	return &engine.Object{Table: table, Database: database, Name: object}, err
}

func (r runner) database(name string) (*catalog.Database, error) {
	current, err := r.Catalog()
	if err != nil {
		return nil, err
	}
	return current.Database(name)
}

// occupant returns the object of the same kind that has the name of o, or nil.
func (r runner) occupant(o *engine.Object) (*engine.Object, error) {
	if o.Kind == engine.Temporary {
		return r.Views[o.Name], nil
	}
	return r.Find(o.Qualified(), catalyst.Origin{})
}

func propertyMap(properties []ast.Property) map[string]string {
	values := make(map[string]string, len(properties))
	for _, property := range properties {
		values[property.Key] = property.Value
	}
	return values
}

func (r runner) definition(text string) catalog.Definition {
	return catalog.Definition{Text: text, Database: r.Database, Settings: r.Settings.Captured()}
}

// defineView gives o the query of create. It must not use the object that it replaces.
func (r runner) defineView(o *engine.Object, create *ast.CreateView, replaced *engine.Object) error {
	if len(r.Analyzer.Positional)+len(r.Analyzer.Named) > 0 {
		// The text is what a view keeps, so its query is analyzed without them.
		r.Statement = r.Session.Begin(r.Context, engine.Parameters{})
	}
	query, err := r.Analyze(create.Query)
	if err != nil {
		return err
	}
	if replaced != nil && replaced.IsView() && r.Uses[replaced.Key()] {
		return sqlerr.New("RECURSIVE_VIEW", "the view %s would refer to itself", o)
	}
	if o.Kind == engine.Stored && r.Temporary != "" {
		return sqlerr.New("INVALID_TEMP_OBJ_REFERENCE", "the permanent view %s cannot use the temporary %s", o, r.Temporary)
	}
	schema := query.Schema()
	o.Columns = catalog.ColumnsOf(schema)
	o.View = &catalog.View{Definition: r.definition(create.QueryText), Schema: create.Schema}
	if o.Kind != engine.Stored {
		o.Query = create.Query
	}
	if r.checkDistinct(o.Columns) == nil {
		for _, field := range schema {
			o.View.QueryColumns = append(o.View.QueryColumns, field.Name)
		}
	}
	if create.Columns != nil {
		if create.Schema == ast.SchemaEvolution { // the list fixes the names
			o.View.Schema = ast.SchemaTypeEvolution
		}
		if len(create.Columns) != len(schema) {
			return sqlerr.New("CREATE_VIEW_COLUMN_ARITY_MISMATCH", "the view %s names %d columns, and its query has %d", o, len(create.Columns), len(schema))
		}
		for i, column := range create.Columns {
			o.Columns[i].Name, o.Columns[i].Comment = column.Name, column.Comment
		}
	}
	return r.checkDistinct(o.Columns)
}

func (r runner) checkDistinct(columns []catalog.Column) error {
	seen := make(map[string]bool, len(columns))
	for _, column := range columns {
		name := column.Name
		if !r.Settings.Binding.CaseSensitive {
			name = strings.ToLower(name)
		}
		if seen[name] {
			return sqlerr.New("COLUMN_ALREADY_EXISTS", "there are two columns named %s", types.QuoteIfNeeded(column.Name))
		}
		seen[name] = true
	}
	return nil
}

// defineFileView makes o read the files that create names, and checks that it can.
func (r runner) defineFileView(o *engine.Object, create *ast.CreateView) error {
	if slices.ContainsFunc(create.Columns, func(c ast.ColumnDef) bool { return c.NotNull || c.Default != nil }) {
		return sqlerr.New(sqlerr.Unsupported, "the columns of a view take neither NOT NULL nor DEFAULT")
	}
	for _, column := range create.Columns {
		o.Columns = append(o.Columns, catalog.Column{Name: column.Name, Type: catalog.Type{Type: column.Type}, Comment: column.Comment})
	}
	o.Format, o.Options = create.Format, engine.OptionValues(create.Options)
	if o.Format == engine.JDBC {
		return r.defineDatabaseView(o)
	}
	location, err := r.takeLocation(o.Options, "")
	if _, unknown := engine.Format(o.Format); unknown != nil || err != nil {
		return cmp.Or(unknown, err)
	}
	if location == "" && o.Columns == nil {
		return sqlerr.New("UNABLE_TO_INFER_SCHEMA", "the view %s needs the option path, or columns", o)
	}
	o.Location = location
	if err := r.checkDistinct(o.Columns); err != nil {
		return err
	}
	_, err = r.Open(o, nil)
	return err
}

// takeLocation removes the option path, and returns it or location as an absolute one, or "" without either.
func (r runner) takeLocation(options map[string]string, location string) (string, error) {
	path, given := options["path"]
	delete(options, "path")
	switch {
	case given && location != "":
		return "", sqlerr.New("INVALID_OPTIONS", "the location is given twice: as %s, and in the option path", location)
	case given || location != "":
		return fs.Absolute(r.Locate(cmp.Or(path, location)))
	}
	return "", nil
}

// publish gives the name of o to its definition, or to nothing if that is nil, provided that admit agrees.
// It is shown what has the name now, or nil, and may be asked again if another process comes first.
func (r runner) publish(o *engine.Object, admit func(old *catalog.Table) (bool, error)) error {
	var replaced *engine.Object
	change := func(views *engine.Views) error {
		old := (*views)[o.Name]
		ok, err := admit(cmp.Or(old, &engine.Object{}).Table)
		switch {
		case !ok || err != nil:
			return err
		case o.Table == nil:
			*views = views.Without(o.Name)
		default:
			*views = views.With(o.Name, o)
		}
		replaced = old
		return nil
	}
	var err error
	switch o.Kind {
	case engine.Temporary:
		err = r.Session.State.Update(func(state *engine.State) error { return change(&state.Views) })
	case engine.Global:
		err = r.Session.Globals.Update(change)
	default:
		replaced, err = r.publishStored(o, admit)
	}
	if err != nil || replaced == nil {
		return err
	}
	return r.discard(replaced)
}

func (r runner) publishStored(o *engine.Object, admit func(old *catalog.Table) (bool, error)) (replaced *engine.Object, err error) {
	err = r.UpdateCatalog(func(c *catalog.Catalog) error {
		replaced = nil
		database, err := c.Database(o.Database)
		if err != nil {
			return err
		}
		old := database.Tables[o.Name]
		if ok, err := admit(old); !ok || err != nil {
			return cmp.Or(err, catalog.ErrUnchanged)
		}
		if old != nil {
			replaced = &engine.Object{Table: old, Database: o.Database, Name: o.Name}
		}
		database.Tables[o.Name] = o.Table
		if o.Table == nil {
			delete(database.Tables, o.Name)
		}
		return nil
	})
	return replaced, err
}

// discard frees what belonged to an object that has lost its name: its cached rows, and a managed table's files.
func (r runner) discard(o *engine.Object) error {
	if o.Kind == engine.Stored && r.Session.Transaction != nil {
		return nil // until it commits
	}
	r.Session.Cache.Remove(o)
	r.Session.Cache.Invalidate(o.Key())
	if !o.Managed {
		return nil
	}
	return r.removeFiles(o)
}

func (r runner) removeFiles(o *engine.Object) error {
	system, folder, err := fs.Resolve(r.Location(o))
	if err == nil {
		err = system.RemoveAll(r.Context, folder)
	}
	if err != nil {
		return sqlerr.New("UNABLE_TO_DELETE_FILES", "%s is gone, but not all its files: %w", o, err)
	}
	return nil
}
