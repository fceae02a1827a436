package command

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/gosql/gosql/catalyst/analyzer"
	"github.com/gosql/gosql/catalyst/ast"
	"github.com/gosql/gosql/catalyst/expr"
	"github.com/gosql/gosql/catalyst/plan"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/internal/fs"
	"github.com/gosql/gosql/internal/sqlerr"
	"github.com/gosql/gosql/sources/files"
	"github.com/gosql/gosql/sql/internal/catalog"
	"github.com/gosql/gosql/sql/internal/dialect"
	"github.com/gosql/gosql/sql/internal/engine"
	"github.com/gosql/gosql/sql/parser"
)

func (r runner) createTable(create *ast.CreateTable) error {
	o, err := r.newStored(create.Name, &catalog.Table{Comment: create.Comment, Properties: propertyMap(create.Properties)})
	if err != nil {
		return err
	}
	vanished := false
	admit := func(old *catalog.Table) (bool, error) {
		switch {
		case old == nil, vanished && !create.IfNotExists && old.Location == o.Location:
			return true, nil
		case create.IfNotExists:
			return false, nil
		case !create.Replace:
			return false, alreadyExists(o)
		case old.View != nil:
			return false, notTable(o)
		case old.Managed && o.Location != "" && r.holds(old, r.Location(o)):
			return false, sqlerr.New("LOCATION_ALREADY_EXISTS", "the files at %s would go with the table that is replaced", r.Location(o))
		}
		return true, nil
	}
	existing, err := r.occupant(o)
	if err != nil {
		return err
	}
	if err := r.placeTable(o, create); err != nil {
		return err
	}
	vanished = existing != nil && create.Query != nil && r.hasVanished(existing.Table, o.Location)
	if ok, err := admit(cmp.Or(existing, &engine.Object{}).Table); !ok || err != nil {
		return err
	}
	switch {
	case o.Format == engine.JDBC:
		err = r.defineDatabaseTable(o, create)
	case create.Query != nil:
		err = r.fillTable(o, create)
	default:
		err = r.declareTable(o, create)
	}
	published := false
	if err == nil {
		err = r.publish(o, func(old *catalog.Table) (bool, error) {
			ok, err := admit(old)
			published = ok
			return ok, err
		})
	}
	if !published && o.Managed {
		r.Context = context.WithoutCancel(r.Context)
		err = cmp.Or(err, r.removeFiles(o))
	}
	return err
}

// hasVanished reports whether table is an external table at a location that has been deleted. It has no
// rows to lose, so a script that clears its output and runs again may create it there anew.
func (r runner) hasVanished(table *catalog.Table, location string) bool {
	if table.Managed || table.View != nil || table.Location != location || fs.CheckRead(r.Context, location) != nil {
		return false
	}
	system, path, err := fs.Resolve(location)
	if err == nil {
		_, err = system.Stat(r.Context, path)
	}
	return errors.Is(err, fs.ErrNotExist)
}

// holds reports whether a location is within the folder of a table.
func (r runner) holds(table *catalog.Table, location string) bool {
	return strings.HasPrefix(location+"/", r.Session.Warehouse.Locate(table.Location)+"/")
}

// placeTable decides the format and the location of a table, and takes the columns of the one that it is LIKE.
func (r runner) placeTable(o *engine.Object, create *ast.CreateTable) (err error) {
	o.Format, o.Options = create.Format, map[string]string{}
	if create.Like != nil {
		if err := r.imitate(o, create.Like); err != nil {
			return err
		}
	}
	o.Format = cmp.Or(o.Format, r.Settings.DefaultFormat)
	if _, err := engine.Format(o.Format); err != nil && o.Format != engine.JDBC {
		return err
	}
	maps.Copy(o.Options, engine.OptionValues(create.Options))
	if o.Location, err = r.takeLocation(o.Options, create.Location); err != nil {
		return err
	}
	o.Managed = o.Location == "" && o.Format != engine.JDBC
	if o.Managed {
		database, err := r.database(o.Database)
		if err != nil {
			return err
		}
		o.Location = database.NewLocation(o.Database, o.Name)
	}
	return nil
}

func (r runner) imitate(o *engine.Object, name ast.Name) error {
	model, err := r.Lookup(name)
	if err != nil {
		return err
	}
	if o.Columns, err = r.columns(model); err != nil {
		return err
	}
	o.PartitionBy = model.PartitionBy
	if o.Format == "" || o.Format == model.Format {
		o.Format = model.Format
		maps.Copy(o.Options, model.Options)
	}
	return nil
}

func evolves(view *catalog.View) bool {
	return view.Schema == ast.SchemaEvolution || view.Schema == ast.SchemaTypeEvolution
}

// columns returns the columns of an object as they are now.
func (r runner) columns(o *engine.Object) ([]catalog.Column, error) {
	if o.View == nil && o.Kind == engine.Stored || o.View != nil && !evolves(o.View) {
		return slices.Clone(o.Columns), nil
	}
	query, err := r.Read(o)
	if err != nil {
		return nil, err
	}
	if len(o.Columns) == len(query.Schema()) && o.View == nil {
		return slices.Clone(o.Columns), nil
	}
	return catalog.ColumnsOf(query.Schema()), nil
}

// declareTable gives a table the columns that create lists, or else those of its files.
func (r runner) declareTable(o *engine.Object, create *ast.CreateTable) error {
	for _, definition := range slices.Concat(create.Columns, create.PartitionedBy) {
		if definition.Type == nil {
			continue
		}
		column, err := r.column(definition)
		if err != nil {
			return err
		}
		o.Columns = append(o.Columns, column)
	}
	if o.Columns == nil && o.Managed {
		return sqlerr.New("UNABLE_TO_INFER_SCHEMA", "the table %s needs columns, a query or a location", o)
	}
	if !o.Managed && (o.Columns == nil || create.PartitionedBy == nil && o.PartitionBy == nil) {
		if err := r.inferColumns(o); err != nil {
			return err
		}
	}
	if err := r.partitionBy(o, create.PartitionedBy); err != nil {
		return err
	}
	target, err := r.Target(o, r.ValueSchema(o.Schema()), nil)
	if err != nil {
		return err
	}
	if o.Managed {
		return target.Check(r.Context)
	}
	_, err = r.Open(o, nil)
	return err
}

// inferColumns adds the columns of a table's files, or if it has its own, only those of their folders.
func (r runner) inferColumns(o *engine.Object) error {
	loose := *o
	loose.Kind = engine.Files
	opened, err := r.Open(&loose, nil)
	if o.Columns != nil && sqlerr.ClassOf(err) == "PATH_NOT_FOUND" {
		return nil
	}
	if err != nil {
		return err
	}
	o.Columns = append(o.Columns, catalog.ColumnsOf(opened.Relation.Schema()[len(o.Columns):])...)
	o.PartitionBy = opened.PartitionBy
	return nil
}

// column checks the definition of a table's column.
func (r runner) column(definition ast.ColumnDef) (catalog.Column, error) {
	column := catalog.Column{Name: definition.Name, Type: catalog.Type{Type: definition.Type}, Comment: definition.Comment, NotNull: definition.NotNull}
	if definition.Default == nil {
		return column, nil
	}
	column.Default = definition.DefaultText
	// The text is read again under the default settings, and in other sessions.
	bare := *r.Analyzer
	bare.Catalog, bare.Named, bare.Positional = emptyCatalog{}, nil, nil
	meant, err := bare.Value(definition.Default, definition.Type)
	if err != nil {
		return column, sqlerr.New("INVALID_DEFAULT_VALUE", "the default of %s is not a constant of its type: %w", column.Name, err).At(definition.Pos)
	}
	if r.Settings.Parser.EscapedStringLiterals && strings.Contains(column.Default, `\`) {
		return column, sqlerr.New(sqlerr.Unsupported, "a default with a backslash needs spark.sql.parser.escapedStringLiterals off")
	}
	if meant.Null && column.NotNull {
		return column, sqlerr.New("INVALID_DEFAULT_VALUE", "%s is NOT NULL, and its default is NULL", column.Name).At(definition.Pos)
	}
	if r.Settings.Dialect != dialect.Spark {
		column.Default, err = inSparkSpelling(bare, definition, meant)
		return column, err
	}
	_, err = parser.Expr(column.Default, parser.Options{})
	return column, err
}

// partitionBy sets the partition columns, if any are named, and moves them to the end.
func (r runner) partitionBy(o *engine.Object, named []ast.ColumnDef) error {
	if err := r.checkDistinct(o.Columns); err != nil {
		return err
	}
	if named != nil {
		o.PartitionBy = nil
		for _, column := range named {
			o.PartitionBy = append(o.PartitionBy, column.Name)
		}
	}
	o.PartitionBy = slices.Clone(o.PartitionBy)
	for i, name := range o.PartitionBy {
		at := columnIndex(o.Columns, name)
		if at < 0 {
			return sqlerr.New("COLUMN_NOT_DEFINED_IN_TABLE", "%s has no column %s to partition by", o, name)
		}
		column := o.Columns[at]
		o.Columns = append(slices.Delete(o.Columns, at, at+1), column)
		o.PartitionBy[i] = column.Name
	}
	return nil
}

// columnIndex finds a column by its exact name, or else in any letter case.
func columnIndex(columns []catalog.Column, name string) int {
	if at := slices.IndexFunc(columns, func(c catalog.Column) bool { return c.Name == name }); at >= 0 {
		return at
	}
	return slices.IndexFunc(columns, func(c catalog.Column) bool { return strings.EqualFold(c.Name, name) })
}

// fillTable writes the rows of CREATE TABLE AS, before the table has its name.
func (r runner) fillTable(o *engine.Object, create *ast.CreateTable) error {
	if create.Columns != nil || slices.ContainsFunc(create.PartitionedBy, func(c ast.ColumnDef) bool { return c.Type != nil }) {
		return sqlerr.New(sqlerr.Unsupported, "CREATE TABLE AS takes its columns from its query, and partition columns by name alone")
	}
	mode := files.ErrorIfExists
	if existing, _ := r.occupant(o); existing != nil && r.Location(existing) == r.Location(o) {
		mode = files.Overwrite
	}
	target, err := r.target(o, mode, nil)
	if err != nil {
		return err
	}
	query, err := r.Analyze(create.Query)
	if err != nil {
		return err
	}
	output := query.Plan.Output()
	unordered := catalog.ColumnsOf(query.Schema())
	for i, declared := range query.Declared {
		if declared != nil {
			unordered[i].Type.Type = declared.Nullable()
		}
	}
	o.Columns = slices.Clone(unordered)
	if err := r.partitionBy(o, create.PartitionedBy); err != nil {
		return err
	}
	if o.PartitionBy != nil {
		var ordered []*expr.Column
		for _, column := range o.Columns {
			ordered = append(ordered, output[columnIndex(unordered, column.Name)])
		}
		query = r.Query(&analyzer.Result{Plan: &plan.Project{Input: query.Plan, Items: expr.PassThrough(ordered)}})
	}
	if _, err := (catalog.Type{Type: types.Struct(o.Schema()...)}).MarshalText(); err != nil {
		return err
	}
	target.Schema = query.Schema()
	target.PartitionBy = o.PartitionBy
	return r.Write(query, target)
}

// storedTable returns the table, not the view, with a name.
func (r runner) storedTable(name ast.Name) (*engine.Object, error) {
	o, err := r.Lookup(name)
	if err == nil && o.IsView() {
		err = notTable(o)
	}
	return o, err
}
