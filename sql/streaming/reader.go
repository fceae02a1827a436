package streaming

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/gosql/gosql/catalyst/analyzer"
	"github.com/gosql/gosql/catalyst/ast"
	"github.com/gosql/gosql/catalyst/expr"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/internal/sqlerr"
	"github.com/gosql/gosql/sql"
	"github.com/gosql/gosql/sql/internal/engine"
	"github.com/gosql/gosql/sql/parser"
)

const invalidArgument sqlerr.Class = "INVALID_PARAMETER_VALUE"

// A Reader describes a source. It is immutable: each method returns a changed copy.
// Formats and options are those of STREAM in SQL. An unknown option is an error.
type Reader struct {
	session *sql.Session
	format  string
	options engine.Properties
	schema  any
}

// Read starts the description of a source.
func Read(session *sql.Session) Reader {
	return Reader{session: session}
}

// Format names a format of files, such as "json", or another source, such as "rate". The default is Parquet.
func (r Reader) Format(name string) Reader {
	r.format = strings.ToLower(name)
	return r
}

// Option sets an option. The value is a string, a number, a bool or a [time.Duration].
func (r Reader) Option(key string, value any) Reader {
	r.options = r.options.With(key, value)
	return r
}

// Options sets several options.
func (r Reader) Options(options map[string]string) Reader {
	r.options = r.options.WithAll(options)
	return r
}

// Schema gives the columns of files, as a string such as "id INT, name STRING" or as a [types.Schema].
// They are otherwise inferred from the files that are there when the checkpoint is made.
func (r Reader) Schema(schema any) Reader {
	if fields, ok := schema.(types.Schema); ok {
		schema = slices.Clone(fields)
	}
	r.schema = schema
	return r
}

// Load returns the stream at a location, such as a folder. Some formats need none.
// The DataFrame has no rows to collect: [Write] runs it.
func (r Reader) Load(location ...string) *sql.DataFrame {
	location = slices.Clone(location)
	return r.frame(func(s *engine.Statement, stream *ast.Stream) error {
		if len(location) > 1 {
			return sqlerr.New(invalidArgument, "a stream has one location; use a glob, or the union of several streams")
		}
		stream.Format = cmp.Or(r.format, s.Settings.DefaultFormat)
		stream.Location = cmp.Or(location...)
		return nil
	})
}

// Table returns the stream of the rows that a table has, and of those that are added to it.
func (r Reader) Table(name string) *sql.DataFrame {
	return r.frame(func(s *engine.Statement, stream *ast.Stream) (err error) {
		if r.format != "" {
			return sqlerr.New("INVALID_OPTIONS", "a table has its own format")
		}
		stream.Name, err = parser.Name(name, s.ParserOptions())
		return err
	})
}

func (r Reader) frame(locate func(*engine.Statement, *ast.Stream) error) *sql.DataFrame {
	return engine.Public.Frame(r.session, func(s *engine.Statement, _ []ast.Query, at ast.At) (ast.Query, error) {
		stream := &ast.Stream{At: at, Options: r.options}
		fields, _ := r.schema.(types.Schema)
		if text, ok := r.schema.(string); ok {
			stream.Options = r.options.With("schema", text)
		} else if stream.Schema = fields; r.schema != nil && (len(fields) == 0 || slices.Contains(fields.Types(), nil)) {
			return nil, sqlerr.New(invalidArgument, "a schema is a string, or a types.Schema with a type for each of one or more columns")
		}
		return stream, locate(s, stream)
	}).(*sql.DataFrame)
}

// then returns the step that build makes of df and some of its columns.
func then(df *sql.DataFrame, names []string, build func(input ast.Query, columns []ast.Expr, at ast.At) ast.Query) *sql.DataFrame {
	names = slices.Clone(names)
	return engine.Public.Frame(df.Session(), func(s *engine.Statement, inputs []ast.Query, at ast.At) (ast.Query, error) {
		var columns []ast.Expr
		for _, text := range names {
			name, err := parser.Name(text, s.ParserOptions())
			if err != nil {
				name = ast.Name{text}
			}
			columns = append(columns, &ast.Column{At: at, Name: name})
		}
		return build(inputs[0], columns, at), nil
	}, df).(*sql.DataFrame)
}

// WithWatermark makes a TIMESTAMP column the event time of a stream. The watermark follows the latest event time
// at the given delay: windows close and state is dropped as it passes, and rows behind it are late.
// A DataFrame that is not a stream is left as it is.
func WithWatermark(df *sql.DataFrame, column string, delay time.Duration) *sql.DataFrame {
	return then(df, []string{column}, func(input ast.Query, columns []ast.Expr, at ast.At) ast.Query {
		interval := analyzer.Constant(expr.Int(types.DayTimeInterval, delay.Microseconds()))
		return &ast.Watermark{At: at, Input: input, Time: columns[0], Delay: &ast.ResolvedExpr{At: at, Value: interval}}
	})
}

// DropDuplicatesWithinWatermark is like [sql.DataFrame.DropDuplicates] for duplicates whose event times may
// differ by up to the watermark's delay. It then forgets the key, so its state stays small.
func DropDuplicatesWithinWatermark(df *sql.DataFrame, columns ...string) *sql.DataFrame {
	return then(df, columns, func(input ast.Query, keys []ast.Expr, at ast.At) ast.Query {
		return &ast.Deduplicate{At: at, Input: input, Keys: keys, WithinWatermark: true}
	})
}
