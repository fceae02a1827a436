package command

import (
	"cmp"
	"strings"

	"github.com/gosql/gosql/catalyst/analyzer"
	"github.com/gosql/gosql/catalyst/ast"
	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/internal/sqlerr"
	"github.com/gosql/gosql/sources/files"
	"github.com/gosql/gosql/sql/internal/catalog"
	"github.com/gosql/gosql/sql/internal/dialect"
	"github.com/gosql/gosql/sql/internal/engine"
	"github.com/gosql/gosql/sql/parser"
)

// writable returns the table that a name refers to, with its columns known.
func (r runner) writable(name ast.Name) (*engine.Object, error) {
	o, err := r.Lookup(name)
	switch {
	case err != nil:
		return nil, err
	case o.View != nil:
		return nil, notTable(o)
	case o.Kind == engine.Stored:
		return o, nil
	}
	view, table := *o, *o.Table
	view.Table = &table
	if o.Format == engine.JDBC {
		table.Columns, err = r.columns(o)
		return &view, err
	}
	opened, err := r.Open(o, nil)
	if err != nil {
		return nil, err
	}
	table.PartitionBy = opened.PartitionBy
	if len(table.Columns) != len(opened.Relation.Schema()) {
		table.Columns = catalog.ColumnsOf(opened.Relation.Schema())
	}
	return &view, nil
}

func notTable(o *engine.Object) error {
	return sqlerr.New("EXPECT_TABLE_NOT_VIEW.NO_ALTERNATIVE", "%s is a view, and this statement takes a table", o)
}

// target returns the files of a table as a target in the given mode. Call it before the rows' query is analyzed.
func (r runner) target(o *engine.Object, mode files.Mode, options map[string]string) (files.Target, error) {
	target, err := r.Target(o, r.ValueSchema(o.Schema()), options)
	target.Mode = mode
	if err == nil && mode != files.Append {
		target.Seen, err = files.Snapshot(r.Context, target.Path)
	}
	return target, err
}

// An insertion is an INSERT that has been analyzed.
type insertion struct {
	table *engine.Object
	write func() error
}

// insert analyzes all the inserts before it runs any, so that each reads the tables as they were.
func (r runner) insert(inserts ...*ast.Insert) error {
	var prepared []*insertion
	for _, insert := range inserts {
		next, err := r.prepareInsert(insert)
		if err != nil {
			return err
		}
		prepared = append(prepared, next)
	}
	for i, in := range prepared {
		// Files were listed above, so appending to them does not show.
		shows := inserts[i].Overwrite || in.table.Format == engine.JDBC
		if i < len(prepared)-1 && shows && r.Uses[in.table.Key()] {
			return sqlerr.New("UNSUPPORTED_OVERWRITE.TABLE", "the statement reads %s, so only its last INSERT can change that", in.table)
		}
	}
	for _, in := range prepared {
		if err := in.write(); err != nil {
			return err
		}
	}
	return nil
}

func (r runner) prepareInsert(insert *ast.Insert) (*insertion, error) {
	o, err := r.writable(insert.Table)
	if err != nil {
		return nil, err
	}
	if o.Format == engine.JDBC {
		return &insertion{table: o, write: func() error { return r.insertIntoDatabase(insert, o) }}, nil
	}
	options := engine.OptionValues(insert.Options)
	r.WriteOptions = r.WriteOptions || len(options) > 0
	mode, err := r.insertMode(insert, options)
	if err != nil {
		return nil, err
	}
	target, err := r.target(o, mode, options)
	if err != nil {
		return nil, err
	}
	if o.Kind != engine.Stored {
		// Finding the view's columns listed its files, and the query must not see them older than the snapshot.
		r.Relist()
	}
	columns, err := insertTarget(o)
	if err != nil {
		return nil, err
	}
	rows, static, err := r.Analyzer.Insert(insert, columns)
	if err != nil {
		return nil, err
	}
	target.Static = map[string]columnar.Value{}
	for position, value := range static {
		target.Static[o.Columns[position].Name] = value
	}
	if insert.IfNotExists && len(static) < len(o.PartitionBy) {
		return nil, sqlerr.New(sqlerr.Unsupported, "IF NOT EXISTS needs a value for every partition column")
	}
	query := r.Query(&analyzer.Result{Plan: rows})
	return &insertion{table: o, write: func() error { return r.Write(query, target) }}, nil
}

// insertMode takes the option partitionOverwriteMode out of options.
func (r runner) insertMode(insert *ast.Insert, options map[string]string) (mode files.Mode, err error) {
	const option = "partitionOverwriteMode"
	settings := r.Settings
	if value, given := options[strings.ToLower(option)]; given {
		delete(options, strings.ToLower(option))
		if settings, err = settings.With("spark.sql.sources."+option, value); err != nil {
			return mode, err
		}
	}
	switch {
	case insert.IfNotExists:
		return files.Ignore, nil
	case !insert.Overwrite:
		return files.Append, nil
	case settings.DynamicOverwrite:
		return files.OverwritePartitions, nil
	}
	return files.Overwrite, nil
}

func insertTarget(o *engine.Object) (target analyzer.Target, err error) {
	target = analyzer.Target{Name: o.String(), Columns: o.Schema(), Partitions: o.PartitionBy, Defaults: make([]ast.Expr, len(o.Columns))}
	target.Quotient = parser.PostgresPrefix + "decimal quotient"
	for i, column := range o.Columns {
		target.NotNull = append(target.NotNull, column.NotNull)
		if t := column.Type.Innermost(); t.Kind == types.KindString && t.Domain != "" {
			target.ToDomain = parser.PostgresPrefix + "cast to"
			if dialect.Functions().Lookup(target.ToDomain) == nil {
				return target, sqlerr.New(sqlerr.Unsupported, "the %s column %s of %s needs the postgres dialect", t.Domain, column.Name, o).
					WithHint(`Import _ "github.com/gosql/gosql/sql/postgres".`)
			}
		}
		if column.Default == "" {
			continue
		}
		if target.Defaults[i], err = parser.Expr(column.Default, parser.Options{}); err != nil {
			return target, err
		}
	}
	return target, nil
}

func (r runner) insertDirectory(insert *ast.InsertDirectory) error {
	options := engine.OptionValues(insert.Options)
	location, err := r.takeLocation(options, insert.Path)
	if err != nil {
		return err
	}
	o := engine.FilesAt(cmp.Or(insert.Format, r.Settings.DefaultFormat), location)
	target, err := r.target(o, files.Overwrite, options)
	if err != nil {
		return err
	}
	query, err := r.storable(insert.Query)
	if err != nil {
		return err
	}
	target.Schema = query.Schema()
	return r.Write(query, target)
}

// storable analyzes a query whose columns will be found by name.
func (r runner) storable(tree ast.Query) (*engine.Query, error) {
	query, err := r.Analyze(tree)
	if err != nil {
		return nil, err
	}
	return query, r.checkDistinct(catalog.ColumnsOf(query.Schema()))
}

func (r runner) copyTo(copyTo *ast.CopyTo) error {
	query, err := r.storable(copyTo.Query)
	if err != nil {
		return err
	}
	return r.WriteFile(query, copyTo.Path, copyTo.Format, engine.OptionValues(copyTo.Options))
}
