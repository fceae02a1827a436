package command

import (
	"cmp"
	"slices"

	"github.com/gosql/gosql/catalyst"
	"github.com/gosql/gosql/catalyst/analyzer"
	"github.com/gosql/gosql/catalyst/ast"
	"github.com/gosql/gosql/internal/fs"
	"github.com/gosql/gosql/internal/sqlerr"
	"github.com/gosql/gosql/sources/files"
	"github.com/gosql/gosql/sources/jdbc"
	"github.com/gosql/gosql/sql/internal/catalog"
	"github.com/gosql/gosql/sql/internal/engine"
)

// Load returns the rows of the view that create would make with USING, and of any more paths.
func Load(statement *engine.Statement, create *ast.CreateView, morePaths []string) (*analyzer.Result, error) {
	r := runner{statement}
	o := &engine.Object{Table: &catalog.Table{}, Kind: engine.Temporary, Name: create.Format}
	for _, path := range morePaths {
		absolute, err := fs.Absolute(r.Locate(path))
		if err != nil {
			return nil, err
		}
		o.MorePaths = append(o.MorePaths, absolute)
	}
	if err := r.defineFileView(o, create); err != nil {
		return nil, err
	}
	query, err := r.Read(o)
	if err != nil {
		return nil, err
	}
	return analyzer.Scan(create.Format, query.Relations()[0]), nil
}

// A Save is a DataFrame's write.
type Save struct {
	ast.At
	Query ast.Query
	// Format is in lower case, and empty for the default.
	Format      string
	Mode        files.Mode
	Options     []ast.Property
	PartitionBy []string
}

// ToFolder writes to the folder that the option path names.
func (s *Save) ToFolder(statement *engine.Statement) error {
	r := runner{statement}
	options := engine.OptionValues(s.Options)
	o := engine.FilesAt(cmp.Or(s.Format, r.Settings.DefaultFormat), "")
	var err error
	if o.Location, err = r.takeLocation(options, ""); err != nil {
		return err
	}
	if o.Location == "" {
		return sqlerr.New("INVALID_OPTIONS", "a write needs a path")
	}
	mode, err := r.insertMode(&ast.Insert{Overwrite: true}, options)
	if err != nil {
		return err
	}
	if s.Mode != files.Overwrite || s.PartitionBy == nil {
		mode = s.Mode
	}
	target, err := r.target(o, mode, options)
	if err != nil {
		return err
	}
	query, err := r.storable(s.Query)
	if err != nil {
		return err
	}
	target.Schema = query.Schema()
	for _, name := range s.PartitionBy {
		at := columnIndex(catalog.ColumnsOf(target.Schema), name)
		if at < 0 {
			return sqlerr.New("UNRESOLVED_COLUMN.WITHOUT_SUGGESTION", "there is no column %s to partition by", name)
		}
		target.PartitionBy = append(target.PartitionBy, target.Schema[at].Name)
	}
	return r.Write(query, target)
}

// ToDatabase writes to the table that the options url and dbtable name.
func (s *Save) ToDatabase(statement *engine.Statement) error {
	r := runner{statement}
	o := engine.FilesAt(engine.JDBC, "")
	if s.PartitionBy != nil {
		return sqlerr.New(sqlerr.Unsupported, "a jdbc table has no partitions")
	}
	o.Options = engine.OptionValues(s.Options)
	if err := r.AdmitDatabase(o); err != nil {
		return err
	}
	query, err := r.storable(s.Query)
	if err != nil {
		return err
	}
	modes := map[files.Mode]jdbc.Mode{files.ErrorIfExists: jdbc.ErrorIfExists, files.Ignore: jdbc.Ignore, files.Append: jdbc.Append, files.Overwrite: jdbc.Overwrite}
	return r.WriteDatabase(query, query.Schema(), o, modes[s.Mode], nil)
}

// ToTable makes or replaces a table, or appends to one by the names of its columns.
func (s *Save) ToTable(statement *engine.Statement, name ast.Name) error {
	r := runner{statement}
	// A temporary view of the same name does not hide the table.
	database, table, err := engine.SplitName(name, r.Database)
	if err != nil {
		return err
	}
	name = ast.Name{database, table}
	existing, err := r.Find(name, catalyst.Origin{})
	if err != nil {
		return err
	}
	if existing != nil && s.Mode == files.Append {
		samePartitions := slices.EqualFunc(s.PartitionBy, existing.PartitionBy, func(a, b string) bool { return columnIndex([]catalog.Column{{Name: a}}, b) == 0 })
		if s.Format != "" && s.Format != existing.Format || s.PartitionBy != nil && !samePartitions {
			return sqlerr.New("INVALID_OPTIONS", "the table %s is %s, partitioned by %v, and an append cannot change that", existing, existing.Format, existing.PartitionBy)
		}
		return r.insert(&ast.Insert{At: s.At, Table: name, Options: s.Options, ByName: true, Query: s.Query})
	}
	create := &ast.CreateTable{At: s.At, Name: name, Format: s.Format, Options: s.Options, Query: s.Query}
	create.Replace = s.Mode == files.Overwrite
	create.IfNotExists = s.Mode == files.Ignore
	for _, column := range s.PartitionBy {
		create.PartitionedBy = append(create.PartitionedBy, ast.ColumnDef{At: s.At, Name: column})
	}
	return r.createTable(create)
}
