package engine

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/gosql/gosql/catalyst/ast"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/internal/fs"
	"github.com/gosql/gosql/internal/sqlerr"
	"github.com/gosql/gosql/sources"
	"github.com/gosql/gosql/sources/csv"
	"github.com/gosql/gosql/sources/files"
	"github.com/gosql/gosql/sources/json"
	"github.com/gosql/gosql/sources/parquet"
	"github.com/gosql/gosql/sources/text"
	"github.com/gosql/gosql/sql/internal/catalog"
	"github.com/gosql/gosql/sql/parser"
)

// formats has the file formats by the name that USING takes.
var formats = map[string]sources.FileFormat{
	"csv":     csv.Format,
	"parquet": parquet.Format,
	"text":    text.Format,
	"json":    json.Format,
}

// extensions has the format that the name of a file implies.
var extensions = map[string]string{
	".parquet": "parquet", ".parq": "parquet", ".pq": "parquet",
	".csv": "csv", ".tsv": "csv",
	".json": "json", ".jsonl": "json", ".ndjson": "json",
	".txt": "text", ".log": "text",
}

// Format returns the file format with a lower-case name.
func Format(name string) (sources.FileFormat, error) {
	if format := formats[name]; format != nil {
		return format, nil
	}
	if name == JDBC {
		return nil, sqlerr.New(sqlerr.Unsupported, "this is for files, and a jdbc table has none")
	}
	return nil, sqlerr.New("DATA_SOURCE_NOT_FOUND", "there is no format named %s", name).
		WithHint("The formats are " + strings.Join(slices.Sorted(maps.Keys(formats)), ", ") + " and jdbc.")
}

// FormatOf returns the name of the format that a file's extension implies, before any of compression, or "".
func FormatOf(file string) string {
	if file == "-" || file == fs.StandardInput {
		return "csv"
	}
	name := strings.TrimSuffix(strings.TrimSuffix(strings.TrimSuffix(strings.ToLower(file), ".gz"), ".zst"), ".bz2")
	return extensions[path.Ext(strings.TrimSuffix(name, "/"))]
}

// UnknownFormat returns the error for a location that implies no format.
func UnknownFormat(location, hint string) error {
	return sqlerr.New("DATA_SOURCE_NOT_FOUND", "the name %s does not tell its format", location).WithHint(hint)
}

// formatAt is like [FormatOf]. If the name of a folder or a pattern implies nothing, those of its files must agree.
func (s *Statement) formatAt(location string) (string, error) {
	if format := FormatOf(location); format != "" {
		return format, nil
	}
	scheme, _, _ := strings.Cut(location, ":")
	if slices.Contains([]string{JDBC, "postgres", "postgresql", "mysql", "mariadb", "sqlite"}, scheme) {
		return "", UnknownFormat(location, "For a database, write CREATE TEMP VIEW name USING jdbc OPTIONS (url '...', dbtable '...').")
	}
	if slices.Contains([]string{".xls", ".xlsx", ".ods"}, strings.ToLower(path.Ext(location))) {
		return "", UnknownFormat(location, "gosql reads no workbooks. Save the sheet as CSV.")
	}
	if err := s.checkRead(s.Locate(location)); err != nil {
		return "", err
	}
	implied, err := files.Implied(s.Context, s.Locate(location), FormatOf)
	if err == nil && implied == "" {
		err = UnknownFormat(location, "Name the format, as in csv.`"+location+"` or json.`"+location+"`.")
	}
	return implied, err
}

// TakeSchema removes the option schema, and returns its columns, or nil if it is not given.
func (s *Statement) TakeSchema(options map[string]string) (types.Schema, error) {
	text, given := options["schema"]
	if !given {
		return nil, nil
	}
	delete(options, "schema")
	return parser.Schema(text, s.Settings.Parser)
}

// OptionValues returns options by their lower-case names.
func OptionValues(options []ast.Property) map[string]string {
	values := make(map[string]string, len(options))
	for _, option := range options {
		values[strings.ToLower(option.Key)] = option.Value
	}
	return values
}

// Options returns the options of one read or write. Later values take the place of earlier ones.
func (s *Statement) Options(values ...map[string]string) *sources.Options {
	merged := map[string]string{}
	for _, list := range values {
		maps.Copy(merged, list)
	}
	options := sources.NewOptions(merged)
	options.Zone, options.Threads = s.Settings.Zone, s.Session.Cluster.Parallelism()
	return options
}

// ValueSchema returns the types that the values of declared columns have. It keeps nil.
func (s *Statement) ValueSchema(declared types.Schema) types.Schema {
	schema := slices.Clone(declared)
	for i := range schema {
		schema[i].Type = s.Analyzer.Type(schema[i].Type)
	}
	return schema
}

// Location returns the path or URL of the files of an object.
func (s *Statement) Location(o *Object) string {
	if o.Kind != Stored {
		return s.Locate(o.Location)
	}
	return s.Session.Warehouse.Locate(o.Location)
}

// LocationKey returns the key in [findings.Uses] of a path or URL.
func LocationKey(location string) string {
	if absolute, err := fs.Absolute(location); err == nil {
		location = absolute
	}
	return "files " + location
}

// Open lists and opens the files of an object. What was learned of them, such as footers
// and inferred types, is kept for as long as they do not change.
func (s *Statement) Open(o *Object, options map[string]string) (*files.Table, error) {
	format, err := Format(o.Format)
	if err != nil {
		return nil, err
	}
	source := files.Source{
		Format:      format,
		Paths:       append([]string{s.Location(o)}, o.MorePaths...),
		Options:     s.Options(o.Options, options),
		Schema:      s.ValueSchema(o.Schema()),
		Stored:      o.Kind == Stored && o.Columns != nil,
		PartitionBy: o.PartitionBy,
	}
	for _, location := range source.Paths {
		s.Uses[LocationKey(location)] = true
	}
	if o.Location == "" && o.Kind != Files {
		source.Paths = nil
	}
	for _, location := range source.Paths {
		if err := s.checkRead(location); err != nil {
			return nil, err
		}
	}
	if err := s.finishAppends(o); err != nil {
		return nil, err
	}
	if source.Staged, err = s.Session.Transaction.staged(s.Context, s.Location(o)); err != nil {
		return nil, err
	}
	key := fmt.Sprintf("%q %q %q %q %q %q %t %q %q", o.Format, source.Paths, o.Options, options,
		types.Struct(source.Schema...).SQL(), o.PartitionBy, source.Stored, s.Settings.Binding.Zone, s.Settings.Storage)
	table := s.files[key]
	switch {
	case table != nil:
	case source.Staged != nil:
		table, err = files.Open(s.Context, source, nil)
	case o.Kind == Files:
		table, err = s.Session.openedPaths.open(s.Context, source, key, mostOpenPaths)
	default:
		table, err = s.Session.opened.open(s.Context, source, key, mostOpenTables)
	}
	s.files[key] = table
	if o.Managed {
		err = cmp.Or(s.checkFresh(), err)
	}
	return table, err
}

// FilesAt returns the object for a path that a query names itself.
func FilesAt(format, location string) *Object {
	return &Object{Kind: Files, Table: &catalog.Table{Format: format, Location: location}}
}

// Paths that queries name are seldom used for long, but a client names each twice: to prepare a statement, and to run it.
const mostOpenTables, mostOpenPaths = 256, 8

// openTables remembers the tables that were opened last.
type openTables struct {
	mu     sync.Mutex
	tables map[string]*files.Table
}

// open opens a source, and remembers it among at most so many.
func (t *openTables) open(ctx context.Context, source files.Source, key string, most int) (*files.Table, error) {
	table, err := files.Open(ctx, source, t.get(key))
	if err == nil {
		t.put(key, table, most)
	}
	return table, err
}

func (t *openTables) get(key string) *files.Table {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.tables[key]
}

func (t *openTables) forget() {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.tables = nil
}

func (t *openTables) put(key string, table *files.Table, most int) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.tables == nil || len(t.tables) == most && t.tables[key] == nil {
		t.tables = map[string]*files.Table{}
	}
	t.tables[key] = table
}

// ForgetFiles makes every table open its files afresh.
func (e *Engine) ForgetFiles() {
	e.opened.forget()
	e.openedPaths.forget()
}

// Relist makes the statement list again the files of the tables that it has opened.
func (s *Statement) Relist() {
	clear(s.files)
}
