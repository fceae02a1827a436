// Package folder streams the files that arrive in a folder, and writes a stream to a folder or a table exactly once.
package folder

import (
	"context"
	"maps"
	"path"
	"strings"
	"time"

	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/internal/commit"
	"github.com/gosql/gosql/internal/fs"
	"github.com/gosql/gosql/internal/redact"
	"github.com/gosql/gosql/internal/sqlerr"
	"github.com/gosql/gosql/sources"
	"github.com/gosql/gosql/sources/files"
	"github.com/gosql/gosql/sql/internal/engine"
	"github.com/gosql/gosql/sql/streaming/internal/connector"
)

// A reading says which files a stream reads, and how.
type reading struct {
	// source lacks its options, since those record their use.
	source  files.Source
	options func() *sources.Options
	limits  limits
}

// limits are the options of a stream of files, beside those of their format.
type limits struct {
	// These are 0 for no limit.
	files, bytes int64
	age          time.Duration

	ignoreChanges bool
}

func limitsOf(options *sources.Options) limits {
	positive := func(name string) int64 {
		n := options.Int(name, 0)
		if _, given := options.Lookup(name); given && n <= 0 {
			options.Reject(name, "1 or more")
		}
		return n
	}
	l := limits{files: positive("maxFilesPerTrigger"), bytes: positive("maxBytesPerTrigger"), ignoreChanges: options.Bool("ignoreChanges", false)}
	if text, given := options.Lookup("maxFileAge"); given {
		var ok bool
		if l.age, ok = connector.ParseDuration(text); !ok || l.age <= 0 {
			options.Reject("maxFileAge", "a length of time, such as '7 days'")
		}
	}
	return l
}

// Name returns the [connector.Input] Name and Place of the files of an object.
func Name(s *engine.Statement, o *engine.Object) (name, place string, err error) {
	place, err = fs.Absolute(s.Location(o))
	name = o.Format + " " + o.Location
	if o.Kind != engine.Files {
		name = "table " + o.String()
	}
	return redact.Text(name), redact.Text(o.Format + " " + place), err
}

// NewInput returns the stream of the files of an object. Their columns are those of known, if a checkpoint has
// recorded them. Otherwise they are the object's or the given ones, or are inferred from the files that are there.
func NewInput(s *engine.Statement, o *engine.Object, options map[string]string, given, known types.Schema) (*connector.Input, error) {
	format, err := engine.Format(o.Format)
	if err != nil {
		return nil, err
	}
	input := &connector.Input{}
	if input.Name, input.Place, err = Name(s, o); err != nil {
		return nil, err
	}
	location, _ := fs.Absolute(s.Location(o)) // Name has checked it
	if err := s.CheckRead(location); err != nil {
		return nil, err
	}
	options = maps.Clone(options)
	r := &reading{source: files.Source{Format: format, Paths: []string{location}, PartitionBy: o.PartitionBy, Schema: s.ValueSchema(given)}}
	r.source.Stored = o.Kind == engine.Stored && o.Columns != nil
	r.options = func() *sources.Options {
		all := s.Options(o.Options, options)
		r.limits = limitsOf(all)
		all.Lookup("pathGlobFilter")
		return all
	}
	switch {
	case o.Columns != nil && given != nil:
		return nil, sqlerr.New("INVALID_OPTIONS", "%s has its own columns, so its stream takes no schema", o)
	case o.Columns != nil:
		r.source.Schema = s.ValueSchema(o.Schema())
	case known != nil:
		r.source.Schema = known
	}
	if r.source.Schema, err = r.describe(s.Context); err != nil {
		return nil, err
	}
	input.Schema = r.source.Schema
	input.Open = func(context.Context) (connector.Source, error) { return &Source{reading: r}, nil }
	return input, nil
}

// describe checks the options, and returns all columns, those that folders name too.
func (r *reading) describe(ctx context.Context) (types.Schema, error) {
	listed, err := r.list(ctx)
	switch {
	case err != nil:
		return nil, err
	case r.source.Schema != nil:
		// Files are opened with their batches. A folder's name is all that is needed of one.
		return r.withPartitions(ctx, listed)
	case len(listed) == 0:
		return nil, sqlerr.New("UNABLE_TO_INFER_SCHEMA", "%s holds no data file yet to take the columns from", r.source.Paths[0]).
			WithHint("Give them, as in WITH (schema 'id INT, name STRING').")
	}
	table, err := r.open(ctx, listed)
	if err != nil {
		return nil, err
	}
	return table.Relation.Schema(), nil
}

func (r *reading) withPartitions(ctx context.Context, listed []commit.File) (types.Schema, error) {
	if _, err := r.open(ctx, nil); err != nil {
		return nil, err
	}
	source := r.source
	source.Options = r.options()
	return source.WithPartitions(listed)
}

// list returns the files that are there. An empty one may be about to be written, so it does not count.
func (r *reading) list(ctx context.Context) ([]commit.File, error) {
	source := r.source
	source.Options = r.options()
	listed, err := files.List(ctx, source)
	if sqlerr.ClassOf(err) == "PATH_NOT_FOUND" && strings.ContainsAny(source.Paths[0], "*?[{") {
		return nil, nil
	}
	kept := listed[:0]
	for _, file := range listed {
		if file.Size > 0 {
			kept = append(kept, file)
		}
	}
	return kept, err
}

func (r *reading) open(ctx context.Context, listed []commit.File) (*files.Table, error) {
	source := r.source
	source.Paths, source.Staged, source.Options = nil, listed, r.options()
	source.Options.Lookup("basePath")
	return files.Open(ctx, source, nil)
}

// Shows reports whether a reader of the folder outer would list the files of the folder inner. Both are absolute.
func Shows(outer, inner string) bool {
	rest, inside := strings.CutPrefix(inner+"/", strings.TrimSuffix(outer, "/")+"/")
	for rest = path.Clean(rest); inside && rest != "."; rest = path.Dir(rest) {
		inside = commit.IsData(rest, true)
	}
	return inside
}
