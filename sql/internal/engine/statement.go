package engine

import (
	"context"
	"os"
	"strings"
	"time"

	"github.com/gosql/gosql/catalyst/analyzer"
	"github.com/gosql/gosql/catalyst/ast"
	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/internal/fs"
	"github.com/gosql/gosql/internal/sqlerr"
	"github.com/gosql/gosql/sources/files"
	"github.com/gosql/gosql/sql/internal/catalog"
	"github.com/gosql/gosql/sql/internal/config"
	"github.com/gosql/gosql/sql/internal/dialect"
	"github.com/gosql/gosql/sql/parser"
)

// Parameters are the values of a statement's placeholders.
type Parameters struct {
	Positional []columnar.Value
	Named      map[string]columnar.Value
}

// A Statement is the analysis of one statement. It is for one goroutine.
type Statement struct {
	State
	Context  context.Context
	Session  *Session
	Analyzer *analyzer.Analyzer
	// changes is the cache's count when the statement began.
	changes int64
	// WriteOptions tells that the statement has options of its own for what it writes.
	WriteOptions bool

	*findings
}

// findings are what a statement has looked up, in the views that it uses too.
type findings struct {
	catalog *catalog.Catalog
	// published is the count of commits when the catalog was read.
	published int64
	// repeatable tells that the statement is begun again if it sees half of a commit.
	repeatable bool
	// Written counts the rows that the statement wrote.
	Written int64
	// files has each table that was opened, so that all mentions of one see the same rows.
	files map[string]*files.Table
	// globals, if set, are the global views as they were when the one that is being analyzed was made.
	globals *Views
	// Uses has the key of each object, and the location of each set of files, that was looked up.
	Uses map[string]bool
	// Temporary names a temporary object that was used, if any was.
	Temporary string
	// expanding has the keys of the views that are being analyzed apart, outermost first.
	expanding []string
}

// separate returns findings that see the same catalog and files as f, and have used nothing yet.
func (f *findings) separate() *findings {
	return &findings{catalog: f.catalog, published: f.published, files: f.files, globals: f.globals, Uses: map[string]bool{}}
}

// Begin starts a statement.
func (s *Session) Begin(ctx context.Context, parameters Parameters) *Statement {
	if s.Client != nil {
		ctx = fs.WithLimits(ctx, s.Client.Limits)
	}
	st := &Statement{State: s.State.Load(), Context: ctx, Session: s, changes: s.Cache.changes.Load()}
	st.Context = fs.WithSettings(ctx, st.Settings.Storage)
	st.findings = newFindings()
	st.newAnalyzer(time.Now())
	st.Analyzer.Positional, st.Analyzer.Named = parameters.Positional, parameters.Named
	return st
}

func (s *Statement) newAnalyzer(now time.Time) {
	binding := s.Settings.Binding
	binding.Now, binding.Catalog, binding.Database, binding.User = now, catalog.Name, s.Database, s.Session.userName()
	binding.Statement, binding.KeepPlaces = s, s.Settings.Dialect.KeepPlaces
	binding.ParseType = func(text string) (*types.Type, error) { return parser.TypeOrSchema(text, s.Settings.Parser) }
	s.Analyzer = &analyzer.Analyzer{Catalog: s, Parser: storedText{s}, Functions: s.Registry, Evaluator: s.Registry.Evaluator(), Session: &binding}
}

func newFindings() *findings {
	return &findings{files: map[string]*files.Table{}, Uses: map[string]bool{}}
}

// Resumed returns a statement with the state of s, for opening files while a query of s runs under ctx.
func (s *Statement) Resumed(ctx context.Context) *Statement {
	resumed := s.under(s.Settings)
	resumed.Context = fs.WithSettings(ctx, s.Settings.Storage)
	if limits := fs.LimitsOf(s.Context); limits != nil {
		resumed.Context = fs.WithLimits(resumed.Context, limits)
	}
	resumed.findings = newFindings()
	return resumed
}

// under returns a part of s that is analyzed with other settings.
func (s *Statement) under(settings *config.Settings) *Statement {
	part := *s
	part.Settings = settings
	part.newAnalyzer(s.Analyzer.Session.Now)
	return &part
}

func (s *Session) userName() string {
	if s.Client != nil {
		return s.Client.User
	}
	for _, variable := range []string{"SPARK_USER", "USER", "USERNAME", "LOGNAME"} {
		if name := os.Getenv(variable); name != "" {
			return name
		}
	}
	return "gosql"
}

// ParserOptions returns how the statement's text is to be read.
func (s *Statement) ParserOptions() parser.Options {
	options := s.Settings.Parser
	if s.Settings.Substitute && s.Settings.Dialect == dialect.Spark {
		options.Variable = func(name string) (string, bool) {
			if s.Session.Client != nil && config.OfMachine(name[strings.IndexByte(name, ':')+1:]) {
				return "", false
			}
			return s.Settings.Variable(name)
		}
	}
	options.Constant = func(e ast.Expr) (string, error) {
		value, err := s.Analyzer.Value(e, nil)
		switch {
		case err != nil:
		case value.Type.Kind != types.KindString:
			err = sqlerr.New("NOT_A_CONSTANT_STRING.WRONG_TYPE", "a string is needed here, not %s", value.Type.SQL()).At(e.Position())
		case value.Null:
			err = sqlerr.New("NOT_A_CONSTANT_STRING.NULL", "a string is needed here, not NULL").At(e.Position())
		}
		return value.Text, err
	}
	return options
}

// storedText implements [catalyst.Parser].
type storedText struct {
	statement *Statement
}

func (t storedText) Query(text string) (ast.Query, error) {
	return t.statement.Settings.Dialect.Query(text, t.statement.ParserOptions())
}

// Catalog returns the catalog as it was when the statement first asked for it.
func (s *Statement) Catalog() (current *catalog.Catalog, err error) {
	if s.catalog == nil {
		s.published = s.Session.publishing.settled()
		s.catalog, err = s.Session.currentCatalog(s.Context)
	}
	return s.catalog, err
}

// Analyze resolves a query.
func (s *Statement) Analyze(query ast.Query) (*Query, error) {
	result, err := s.Analyzer.Query(query)
	if err != nil {
		return nil, err
	}
	return s.Query(result), nil
}
