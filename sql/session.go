package sql

import (
	"cmp"
	"context"
	"errors"
	"io"
	"iter"

	"github.com/gosql/gosql/catalyst/ast"
	"github.com/gosql/gosql/internal/memory"
	"github.com/gosql/gosql/internal/redact"
	"github.com/gosql/gosql/internal/sqlerr"
	"github.com/gosql/gosql/rdd"
	"github.com/gosql/gosql/sql/internal/catalog"
	"github.com/gosql/gosql/sql/internal/command"
	"github.com/gosql/gosql/sql/internal/config"
	"github.com/gosql/gosql/sql/internal/engine"
)

// A Session runs statements. It is safe for concurrent use.
type Session struct {
	inner *engine.Session
	child bool
	// webUI is nil unless the web UI is on.
	webUI webUI
	last  lastParsed
}

// NewSession returns a session with cores, memory and a catalog of its own. Close it when done.
func NewSession(opts ...Option) (session *Session, err error) {
	defer sqlerr.Recover(&err)
	o := options{cluster: rdd.Config{Settings: map[string]string{}}}
	submitted, err := rdd.SubmittedSessionSettings()
	if err != nil {
		return nil, err
	}
	for key, value := range submitted {
		WithConfig(key, value)(&o)
	}
	for _, apply := range opts {
		apply(&o)
	}
	settings := config.Default()
	for _, pair := range o.settings {
		if settings, err = settings.With(pair[0], pair[1]); err != nil {
			return nil, err
		}
	}
	if o.memoryLimit < 0 {
		return nil, sqlerr.New("INVALID_CONF_VALUE", "the memory limit is negative")
	}
	shared := &engine.Engine{Memory: memory.BudgetWithin(cmp.Or(o.memoryLimit, memory.Available()/4*3))}
	if shared.Warehouse, err = catalog.Open(cmp.Or(o.warehouse, "gosql-warehouse")); err != nil {
		return nil, err
	}
	o.cluster.Memory = shared.Memory
	if shared.Cluster, err = rdd.NewContext(o.cluster); err != nil {
		return nil, err
	}
	session = &Session{inner: shared.NewSession(settings)}
	if o.startUI != nil {
		if err := o.startUI(session); err != nil {
			return nil, errors.Join(err, session.Close())
		}
	}
	return session, nil
}

// NewSession returns a session that shares the cores, memory, catalog and cache of s. It has its own
// temporary objects, and its own settings, which start as those of s did.
func (s *Session) NewSession() *Session {
	return &Session{inner: s.inner.NewSession(s.inner.Initial), child: true, webUI: s.webUI}
}

// Close frees what the session has cached. Closing the first session also stops the streams, and cancels the queries, of
// all that were made from it.
func (s *Session) Close() error {
	if !s.child {
		s.inner.Streams.Close()
		defer s.inner.Cache.Clear()
		return errors.Join(s.inner.Cluster.Close(), s.closeUI())
	}
	for _, view := range s.inner.State.Load().Views {
		s.inner.Cache.Remove(view)
	}
	return nil
}

// SQL takes one statement. A query is checked now and runs when its rows are asked for. Any other
// statement runs now, and its DataFrame has no columns unless it reports something.
//
// params are the values of the placeholders ?, in order, or of :name if they are made with [Named].
func (s *Session) SQL(ctx context.Context, text string, params ...any) (*DataFrame, error) {
	parameters, err := bindParameters(params)
	if err != nil {
		return nil, err
	}
	return s.run(ctx, parameters, func(statement *engine.Statement) (ast.Statement, error) {
		if len(params) > 0 {
			return s.last.parse(statement, text)
		}
		return statement.Settings.Dialect.Statement(text, statement.ParserOptions())
	})
}

// Script takes the statements of text in turn, each as [Session.SQL] does, and goes on after one
// that fails. Errors mention name, which may be empty.
func (s *Session) Script(ctx context.Context, name, text string) iter.Seq2[*DataFrame, error] {
	return func(yield func(*DataFrame, error) bool) {
		source := &sqlerr.Source{Name: name, Text: text}
		offset := 0
		for ended := false; !ended; {
			frame, err := s.run(ctx, engine.Parameters{}, func(statement *engine.Statement) (tree ast.Statement, err error) {
				tree, offset, err = statement.Settings.Dialect.Next(source, offset, statement.ParserOptions())
				ended = errors.Is(err, io.EOF)
				return tree, err
			})
			ended = ended || !yield(frame, err) || ctx.Err() != nil
		}
	}
}

// Incomplete reports whether a prompt should wait for more: text stops inside a quote or a comment,
// or its last statement has no semicolon yet.
func (s *Session) Incomplete(text string) bool {
	settings := s.inner.State.Load().Settings
	return settings.Dialect.Incomplete(text, settings.Parser)
}

// Vocabulary returns what a prompt can complete: the names of the tables and views in reach, and of
// the functions, each sorted.
func (s *Session) Vocabulary(ctx context.Context) (tables, functions []string, err error) {
	return s.inner.Vocabulary(ctx)
}

func (s *Session) run(ctx context.Context, parameters engine.Parameters, parse func(*engine.Statement) (ast.Statement, error)) (frame *DataFrame, err error) {
	defer sqlerr.Recover(&err)
	var node ast.Statement
	err = s.inner.Attempt(ctx, parameters, func(statement *engine.Statement) (err error) {
		if node == nil {
			node, err = parse(statement)
		}
		if err = cmp.Or(err, ctx.Err()); err != nil {
			return err
		}
		description := redact.Text(node.Position().Text())
		statement.Context = rdd.WithDescription(statement.Context, description)
		query, err := command.Run(statement, node)
		if err != nil {
			return err
		}
		frame = s.frameOf(statement, query, description)
		if tree, ok := node.(*ast.QueryStatement); ok {
			if engine.Streaming != nil && query.IsStream() {
				frame = s.newFrame(nil) // each micro-batch analyzes it again
			} else {
				frame.analysis.Store(&analysis{result: query.Result})
			}
			frame.build = analyzing(tree.Query, parameters)
			frame.reads = true
		}
		return nil
	})
	return frame, err
}

// frameOf returns the result of a statement.
func (s *Session) frameOf(statement *engine.Statement, result *engine.Query, text string) *DataFrame {
	state := statement.State
	return &DataFrame{session: s, state: &state, fixed: result, text: text, written: statement.Written}
}

// RowsWritten returns the number of rows that the statement of [Session.SQL] wrote, such as an INSERT.
// It is 0 for any other DataFrame.
func (df *DataFrame) RowsWritten() int64 {
	if df == nil {
		return 0
	}
	return df.written
}
