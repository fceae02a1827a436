package engine

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/gosql/gosql/catalyst"
	"github.com/gosql/gosql/catalyst/ast"
	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/internal/sqlerr"
	"github.com/gosql/gosql/sql/internal/catalog"
)

// NotFound is the class of the error for an unknown table or view.
const NotFound = "TABLE_OR_VIEW_NOT_FOUND"

// SplitName returns the database and the object that a name refers to, in lower case.
func SplitName(name ast.Name, current string) (database, object string, err error) {
	if len(name) > 2 && strings.EqualFold(name[0], catalog.Name) {
		name = name[1:]
	}
	switch len(name) {
	case 1:
		return current, strings.ToLower(name[0]), nil
	case 2:
		return strings.ToLower(name[0]), strings.ToLower(name[1]), nil
	}
	return "", "", sqlerr.New("REQUIRES_SINGLE_PART_NAMESPACE", "%s has too many parts; the form is database.name", name)
}

// Find returns the table or view with a name, or nil if there is none.
func (s *Statement) Find(name ast.Name, from catalyst.Origin) (*Object, error) {
	database, table, err := SplitName(name, cmp.Or(from.Database, s.Database))
	if err != nil {
		return nil, err
	}
	if view := s.Views[table]; view != nil && len(name) == 1 && !from.Stored {
		return view, nil
	}
	if database == catalog.GlobalTemporary && !from.Stored {
		if s.globals != nil {
			return (*s.globals)[table], nil
		}
		return s.Session.Globals.Load()[table], nil
	}
	current, err := s.Catalog()
	if err != nil {
		return nil, err
	}
	if db := current.Databases[database]; db != nil && db.Tables[table] != nil {
		return &Object{Table: db.Tables[table], Database: database, Name: table}, nil
	}
	return s.findElsewhere(database, table, len(name) > 1, from)
}

// Lookup is like Find for a name in the statement itself, which must exist.
func (s *Statement) Lookup(name ast.Name) (*Object, error) {
	object, err := s.Find(name, catalyst.Origin{})
	if object == nil && err == nil {
		err = s.notFound(name)
	}
	return object, err
}

func (s *Statement) notFound(name ast.Name) error {
	candidates := slices.Sorted(maps.Keys(s.Views))
	if database, _, _ := SplitName(name, s.Database); s.catalog != nil && s.catalog.Databases[database] != nil {
		candidates = append(candidates, slices.Sorted(maps.Keys(s.catalog.Databases[database].Tables))...)
	}
	hint := sqlerr.DidYouMean(name.Last(), candidates)
	if FormatOf(name.String()) != "" {
		hint = "To read a file, put its path in single quotes."
	}
	return sqlerr.New(NotFound, "there is no table or view named %s", name).WithHint(hint)
}

// Readable is like Lookup, and also takes files as in parquet.`path`.
func (s *Statement) Readable(name ast.Name) (*Object, error) {
	return s.readable(name, catalyst.Origin{})
}

func (s *Statement) readable(name ast.Name, from catalyst.Origin) (*Object, error) {
	object, err := s.Find(name, from)
	if object != nil || err != nil {
		return object, err
	}
	if format := strings.ToLower(name[0]); len(name) == 2 && formats[format] != nil {
		return FilesAt(format, name[1]), nil
	}
	return nil, s.notFound(name)
}

// Table implements [catalyst.Catalog].
func (s *Statement) Table(name ast.Name, options []ast.Property, from catalyst.Origin) (*catalyst.Table, error) {
	object, err := s.readable(name, from)
	if err != nil && sqlerr.ClassOf(err) == NotFound && len(options) == 0 {
		if table, err := s.systemTable(name); table != nil || err != nil {
			return table, err
		}
	}
	if err != nil {
		return nil, err
	}
	return s.resolve(object, options)
}

// File implements [catalyst.Catalog].
func (s *Statement) File(path string, options []ast.Property) (*catalyst.Table, error) {
	format, err := s.formatAt(path)
	if err != nil {
		return nil, err
	}
	return s.resolve(FilesAt(format, path), options)
}

func (s *Statement) resolve(o *Object, options []ast.Property) (*catalyst.Table, error) {
	if o.Kind != Files {
		s.Uses[o.Key()] = true
	}
	if o.Kind == Temporary || o.Kind == Global {
		s.Temporary = cmp.Or(s.Temporary, "view "+o.String())
	}
	if o.View != nil && len(options) > 0 {
		return nil, sqlerr.New(sqlerr.Unsupported, "%s is a view, which takes no options", o)
	}
	if len(options) == 0 {
		if cached, err := s.cached(o); cached != nil || err != nil {
			return &catalyst.Table{Name: o.Qualified(), Relation: cached, Declared: o.Schema()}, err
		}
	}
	if o.View != nil {
		view, err := s.view(o)
		return &catalyst.Table{Name: o.Qualified(), View: view}, err
	}
	values := OptionValues(options)
	if o.Kind == Files && o.Columns == nil {
		schema, err := s.TakeSchema(values)
		if err != nil {
			return nil, err
		}
		if schema != nil {
			o.Columns = catalog.ColumnsOf(schema) // the object is this query's own
		}
	}
	relation, err := s.Relation(o, values)
	if err != nil {
		return nil, err
	}
	table := &catalyst.Table{Name: o.Qualified(), Relation: relation, Declared: o.Schema()}
	if o.Format == JDBC {
		return table, nil
	}
	opened, err := s.Open(o, values) // the statement has kept it
	table.WithPaths = func() catalyst.Relation { return opened.WithPaths() }
	return table, err
}

func (s *Statement) view(o *Object) (*catalyst.View, error) {
	view := &catalyst.View{Query: o.Query, Text: o.View.Text, Origin: catalyst.Origin{Database: o.View.Database, Stored: o.Kind == Stored}}
	view.Schema = o.View.Schema
	if view.Schema != ast.SchemaEvolution {
		view.Columns = s.ValueSchema(o.Schema())
		view.QueryColumns = o.View.QueryColumns
	}
	settings, err := s.Settings.Restore(o.View.Settings)
	if err != nil || settings == s.Settings {
		view.Origin.Session = s.Analyzer.Session // a function that reads the view may have others
		return view, err
	}
	// The view was made under other settings, and keeps the meaning that they gave it.
	if slices.Contains(s.expanding, o.Key()) {
		return nil, sqlerr.New("RECURSIVE_VIEW", "the view %s refers to itself", o)
	}
	s.expanding = append(s.expanding, o.Key())
	defer func() { s.expanding = s.expanding[:len(s.expanding)-1] }()
	query, err := s.under(settings).analyzeTable(&catalyst.Table{Name: o.Qualified(), View: view})
	if err != nil {
		return nil, err
	}
	return &catalyst.View{Query: &ast.ResolvedQuery{Plan: query.Result}}, nil
}

// analyzeTable returns all rows of a table that has been looked up.
func (s *Statement) analyzeTable(table *catalyst.Table) (*Query, error) {
	apart := *s.Analyzer
	apart.Catalog = pinned{s, table}
	result, err := apart.Query(&ast.File{})
	if err != nil {
		return nil, err
	}
	return s.Query(result), nil
}

// pinned is a catalog in which the empty path is one given table.
type pinned struct {
	*Statement
	table *catalyst.Table
}

func (p pinned) File(path string, options []ast.Property) (*catalyst.Table, error) {
	if path == "" {
		return p.table, nil
	}
	return p.Statement.File(path, options)
}

// Read returns all rows of an object.
func (s *Statement) Read(o *Object) (*Query, error) {
	table, err := s.resolve(o, nil)
	if err != nil {
		return nil, err
	}
	return s.analyzeTable(table)
}

// Function implements [catalyst.Catalog].
func (s *Statement) Function(name ast.Name, from catalyst.Origin) (*catalyst.SQLFunction, error) {
	database, function, err := SplitName(name, cmp.Or(from.Database, s.Database))
	if err != nil {
		return nil, err
	}
	if len(name) == 1 {
		if temporary := s.Functions[function]; temporary != nil && !from.Stored {
			s.Temporary = cmp.Or(s.Temporary, "function "+function)
			s.Uses[FunctionKey("", function)] = true
			origin := catalyst.Origin{Session: s.under(temporary.Settings).Analyzer.Session}
			return &catalyst.SQLFunction{Definition: temporary.Definition, Origin: origin}, nil
		}
		if _, builtIn := s.Registry.Kind(function); builtIn {
			return nil, nil
		}
	}
	current, err := s.Catalog()
	if err != nil || current.Databases[database] == nil || current.Databases[database].Functions[function] == nil {
		return nil, err
	}
	s.Uses[FunctionKey(database, function)] = true
	return s.storedFunction(current.Databases[database].Functions[function])
}

// FunctionKey returns the key in [findings.Uses] of a function. A temporary one has no database.
func FunctionKey(database, name string) string {
	return "function " + database + "." + name
}

func (s *Statement) storedFunction(stored *catalog.Function) (*catalyst.SQLFunction, error) {
	settings, err := s.Settings.Restore(stored.Settings)
	if err != nil {
		return nil, err
	}
	statement, err := settings.Dialect.Statement(stored.Text, settings.Parser)
	if err != nil {
		return nil, err
	}
	definition, ok := statement.(*ast.CreateFunction)
	if !ok {
		return nil, sqlerr.New("CORRUPTED_METADATA", "a stored function is not one: %s", stored.Text)
	}
	origin := catalyst.Origin{Database: stored.Database, Stored: true, Session: s.under(settings).Analyzer.Session}
	return &catalyst.SQLFunction{Definition: definition, Origin: origin}, nil
}

// Variable implements [catalyst.Catalog].
func (s *Statement) Variable(name string) (columnar.Value, bool) {
	name = strings.ToLower(name)
	variable, ok := s.Variables[name]
	if ok {
		s.Temporary = cmp.Or(s.Temporary, "variable "+name)
		s.Uses[VariableKey(name)] = true
	}
	return variable.Value, ok
}

// VariableKey returns the key in [findings.Uses] of a variable.
func VariableKey(name string) string {
	return "variable " + name
}
