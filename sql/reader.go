package sql

import (
	"cmp"
	"reflect"
	"slices"
	"strings"

	"github.com/gosql/gosql/catalyst/ast"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/internal/sqlerr"
	"github.com/gosql/gosql/sql/internal/command"
	"github.com/gosql/gosql/sql/internal/engine"
	"github.com/gosql/gosql/sql/internal/native"
	"github.com/gosql/gosql/sql/parser"
)

// Range returns the BIGINT column id, with start, start+step and so on, up to but without end.
func (s *Session) Range(start, end, step int64) *DataFrame {
	return s.newFrame(func(_ *builder, at ast.At) ast.Query {
		args := []ast.Expr{ast.IntLiteral(at, start), ast.IntLiteral(at, end), ast.IntLiteral(at, step)}
		return &ast.TableFunction{At: at, Call: &ast.Call{At: at, Name: "range", Args: args}}
	})
}

// Table returns the rows of a table or a view. A temporary view is the one that has the name now;
// a table's rows are those that it has at each action.
func (s *Session) Table(name string) *DataFrame {
	df := s.newFrame(func(_ *builder, at ast.At) ast.Query { return &ast.Table{At: at, Name: splitName(name, at)} })
	df.reads = true
	return df
}

// A Reader describes a read of files or of a database. It is immutable: each method returns a changed copy.
// Formats and options are those of USING and OPTIONS in SQL. An unknown option is an error.
type Reader struct {
	session *Session
	format  string
	options engine.Properties
	schema  any
}

// Read starts a read.
func (s *Session) Read() Reader {
	return Reader{session: s}
}

// Format names the format, such as "parquet", "csv", "json", "text" or "jdbc". The default is Parquet.
func (r Reader) Format(name string) Reader {
	r.format = strings.ToLower(name)
	return r
}

// Option sets an option. The value is a string, a number or a bool.
func (r Reader) Option(key string, value any) Reader {
	r.options = r.options.With(key, value)
	return r
}

// Options sets several options.
func (r Reader) Options(options map[string]string) Reader {
	r.options = r.options.WithAll(options)
	return r
}

// Schema gives the columns, which are otherwise inferred: as a string such as "id INT, name STRING",
// or as a [types.Schema], which [SchemaOf] makes of a struct.
func (r Reader) Schema(schema any) Reader {
	if fields, ok := schema.(types.Schema); ok {
		schema = slices.Clone(fields)
	}
	r.schema = schema
	return r
}

// SchemaOf returns the columns that [FromSlice] gives values of T.
func SchemaOf[T any]() (types.Schema, error) {
	encoder, err := native.NewEncoder(reflect.TypeFor[T](), "the value")
	if err != nil {
		return nil, sqlerr.Locate(err, here().Pos)
	}
	return encoder.Schema(), nil
}

// Load returns the rows of the given files, folders or globs. Each action lists them again.
func (r Reader) Load(paths ...string) *DataFrame {
	paths = slices.Clone(paths)
	df := r.session.newFrame(func(b *builder, at ast.At) ast.Query {
		create := &ast.CreateView{At: at, Format: cmp.Or(r.format, b.statement.Settings.DefaultFormat), Options: r.options}
		for _, field := range b.schema(r.schema, at) {
			create.Columns = append(create.Columns, ast.ColumnDef{At: at, Name: field.Name, Type: field.Type})
		}
		if len(paths) > 0 {
			create.Options = withPath(r.options, paths[0], at)
		}
		result, err := command.Load(b.statement, create, paths[min(1, len(paths)):])
		check(err, at)
		return &ast.ResolvedQuery{At: at, Plan: result}
	})
	df.reads = true
	return df
}

func withPath(p engine.Properties, path string, at ast.At) engine.Properties {
	if path == "" || slices.ContainsFunc(p, func(option ast.Property) bool { return strings.EqualFold(option.Key, "path") }) {
		fail(at, "INVALID_OPTIONS", "the path is empty, or is also given as an option")
	}
	return p.With("path", path)
}

func (b *builder) schema(given any, at ast.At) types.Schema {
	if text, ok := given.(string); ok {
		schema, err := parser.Schema(text, b.statement.ParserOptions())
		checkParsed(err, at)
		return schema
	}
	schema, _ := given.(types.Schema)
	if given != nil && (len(schema) == 0 || slices.Contains(schema.Types(), nil)) {
		fail(at, invalidArgument, "a schema is a string, or a types.Schema with a type for each of one or more columns")
	}
	return schema
}

// Parquet reads Parquet files.
func (r Reader) Parquet(paths ...string) *DataFrame {
	return r.Format("parquet").Load(paths...)
}

// CSV reads CSV files.
func (r Reader) CSV(paths ...string) *DataFrame {
	return r.Format("csv").Load(paths...)
}

// JSON reads JSON files.
func (r Reader) JSON(paths ...string) *DataFrame {
	return r.Format("json").Load(paths...)
}

// Text reads the lines of text files, as the column value.
func (r Reader) Text(paths ...string) *DataFrame {
	return r.Format("text").Load(paths...)
}

// JDBC reads a table of a database. The program must import its driver for that effect: a package below
// sources/jdbc, such as sqlite or postgres.
func (r Reader) JDBC(url, table string) *DataFrame {
	return r.Format("jdbc").Option("url", url).Option("dbtable", table).Load()
}
