package streaming

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"sync"

	"github.com/gosql/gosql/catalyst"
	"github.com/gosql/gosql/catalyst/ast"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/internal/sqlerr"
	"github.com/gosql/gosql/sql/internal/engine"
	"github.com/gosql/gosql/sql/parser"
	"github.com/gosql/gosql/sql/streaming/internal/checkpoint"
	"github.com/gosql/gosql/sql/streaming/internal/connector"
	"github.com/gosql/gosql/sql/streaming/internal/folder"
)

// A resolution is the sources of one stream. Each batch analyzes the query again, and must find the same ones.
type resolution struct {
	mu sync.Mutex
	// recorded are the sources that the checkpoint has.
	recorded []checkpoint.Source
	byKey    map[string]*resolved
}

// A resolved is a source that a query names.
type resolved struct {
	input *connector.Input
	// given is the text of the schema that the query gave, if any.
	given string
	// folder is the absolute location of a source of files, and empty for any other.
	folder string
}

type resolutionKey struct{}

func (r *resolution) within(ctx context.Context) context.Context {
	return context.WithValue(ctx, resolutionKey{}, r)
}

func (r *resolution) of(input *connector.Input) *resolved {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, source := range r.byKey {
		if source.input == input {
			return source
		}
	}
	return &resolved{input: input}
}

func schemaText(schema types.Schema) string {
	if schema == nil {
		return ""
	}
	return types.Struct(schema...).SQL()
}

// Source finds what STREAM names.
func (extension) Source(s *engine.Statement, stream *ast.Stream, from catalyst.Origin) (*catalyst.Table, error) {
	o, err := objectOf(s, stream, from)
	if err != nil {
		return nil, err
	}
	if o.View != nil {
		return s.Table(stream.Name, stream.Options, from)
	}
	options := engine.OptionValues(stream.Options)
	schema, err := s.TakeSchema(options)
	if err != nil {
		return nil, err
	}
	if schema == nil {
		schema = stream.Schema
	}
	if path, given := options["path"]; given && o.Location == "" {
		o.Location = path
		delete(options, "path")
	}
	r, ok := s.Context.Value(resolutionKey{}).(*resolution)
	if !ok {
		r = &resolution{}
	}
	source, err := r.find(s, o, options, schema)
	if err != nil {
		return nil, err
	}
	table := &catalyst.Table{Name: o.Qualified(), Relation: &connector.Unbounded{Input: source.input}, Declared: o.Schema()}
	if source.folder != "" {
		table.WithPaths = func() catalyst.Relation { return &connector.Unbounded{Input: source.input, Paths: true} }
	}
	return table, nil
}

// objectOf returns the table or the view that a stream names, or else an object for its format and its location.
func objectOf(s *engine.Statement, stream *ast.Stream, from catalyst.Origin) (*engine.Object, error) {
	name := stream.Name
	if name == nil {
		format := cmp.Or(stream.Format, engine.FormatOf(stream.Location))
		if format == "" {
			return nil, engine.UnknownFormat(stream.Location, "Name the format, as in STREAM json.`"+stream.Location+"`.")
		}
		return engine.FilesAt(format, stream.Location), nil
	}
	if o, err := s.Find(name, from); o != nil || err != nil {
		return o, err
	}
	format := strings.ToLower(name[0])
	if _, err := engine.Format(format); len(name) <= 2 && (err == nil || connector.SourceNamed(format) != nil || format == "kafka") {
		return engine.FilesAt(format, strings.Join(name[1:], "")), nil
	}
	_, err := s.Lookup(name)
	return nil, cmp.Or[error](err, sqlerr.New(engine.NotFound, "there is no table named %s", name))
}

func (r *resolution) find(s *engine.Statement, o *engine.Object, options map[string]string, schema types.Schema) (source *resolved, err error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	key := fmt.Sprintf("%q %q %q %q %q", o, o.Format, o.Location, options, schemaText(schema))
	source = r.byKey[key]
	if source != nil {
		return source, nil
	}
	source = &resolved{given: schemaText(schema)}
	if format := connector.SourceNamed(o.Format); format != nil {
		spec := connector.SourceSpec{Statement: s, Location: o.Location, Options: s.Options(options), Schema: schema}
		if source.input, err = format(spec); err == nil {
			err = spec.Options.Check()
		}
	} else {
		err = r.findFiles(s, source, o, options, schema)
	}
	if err != nil {
		return nil, err
	}
	if r.byKey == nil {
		r.byKey = map[string]*resolved{}
	}
	r.byKey[key] = source
	return source, nil
}

func (r *resolution) findFiles(s *engine.Statement, source *resolved, o *engine.Object, options map[string]string, schema types.Schema) error {
	if err := checkFormat(o.Format); err != nil {
		return err
	}
	if o.Location == "" {
		return sqlerr.New("INVALID_OPTIONS", "a stream of %s files needs the folder that they arrive in", o.Format)
	}
	name, place, err := folder.Name(s, o)
	if err != nil {
		return err
	}
	var known types.Schema
	for _, recorded := range r.recorded {
		if recorded.Is(checkpoint.Source{Name: name, Place: place}) && recorded.Given == source.given {
			if known, err = parser.Schema(recorded.Schema, parser.Options{}); err != nil {
				return err
			}
		}
	}
	source.folder = strings.TrimPrefix(place, o.Format+" ")
	source.input, err = folder.NewInput(s, o, options, schema, known)
	return err
}

// checkFormat returns an error unless a format, which no connector has registered, is one of files.
func checkFormat(format string) error {
	if format == "kafka" {
		return sqlerr.New("DATA_SOURCE_NOT_FOUND", "this program has no client for Kafka").
			WithHint(`Add import _ "github.com/gosql/gosql/sql/streaming/kafka".`)
	}
	_, err := engine.Format(format)
	return err
}
