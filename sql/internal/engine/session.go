// Package engine holds the state of sessions, and takes a query from its tree to its rows.
//
// An [Engine] is what sessions share. A [Session] points at an immutable [State], and a
// [Statement] works with the state and the catalog as they were when it began.
package engine

import (
	"maps"
	"sync"
	"sync/atomic"

	"github.com/gosql/gosql/catalyst/ast"
	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/exec/function"
	"github.com/gosql/gosql/internal/memory"
	"github.com/gosql/gosql/rdd"
	"github.com/gosql/gosql/rdd/ui"
	"github.com/gosql/gosql/sql/internal/catalog"
	"github.com/gosql/gosql/sql/internal/config"
	"github.com/gosql/gosql/sql/internal/dialect"
)

// An Engine is the cores, the memory and the catalog that sessions share.
type Engine struct {
	Cluster   *rdd.Context
	Memory    *memory.Budget
	Warehouse *catalog.Warehouse
	Cache     Cache
	// Globals are the global temporary views.
	Globals Shared[Views]
	Streams Streams
	// Observer is nil unless the web UI is on.
	Observer ui.Observer

	opened, openedPaths openTables
	publishing          publishing
}

// Shared holds an immutable value that is replaced as a whole. It starts as the zero value.
type Shared[T any] struct {
	mu    sync.Mutex
	value atomic.Pointer[T]
}

// Load returns the value. The caller must not change what it refers to.
func (s *Shared[T]) Load() (value T) {
	if current := s.value.Load(); current != nil {
		return *current
	}
	return value
}

// Update replaces the value with what change makes of a shallow copy, unless that fails.
func (s *Shared[T]) Update(change func(*T) error) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	value := s.Load()
	if err := change(&value); err != nil {
		return err
	}
	s.value.Store(&value)
	return nil
}

// Names is an immutable map with lower-case keys.
type Names[T any] map[string]T

// With returns a copy of n in which name is value.
func (n Names[T]) With(name string, value T) Names[T] {
	changed := make(Names[T], len(n)+1)
	maps.Copy(changed, n)
	changed[name] = value
	return changed
}

// Without returns a copy of n that lacks name.
func (n Names[T]) Without(name string) Names[T] {
	changed := maps.Clone(n)
	delete(changed, name)
	return changed
}

// Views are temporary views.
type Views = Names[*Object]

// A Variable is a session variable.
type Variable struct {
	Value columnar.Value
	// Default is nil for NULL.
	Default ast.Expr
}

// A Function is a temporary SQL function.
type Function struct {
	Definition *ast.CreateFunction
	// Settings are those in force when it was made.
	Settings *config.Settings
}

// State is what a session has of its own.
type State struct {
	Settings *config.Settings
	Database string
	// SearchPath has the databases in which a table is looked for after Database.
	SearchPath []string
	Views      Views
	Functions  Names[*Function]
	Variables  Names[Variable]
	// Registry has the functions that are written in Go.
	Registry *function.Registry
}

// A Session runs statements. It is safe for concurrent use.
type Session struct {
	*Engine
	State Shared[State]
	// Initial are the settings that RESET goes back to.
	Initial *config.Settings
	// Client is nil unless the session is a server's. Only such a session has a Transaction.
	Client      *Client
	Transaction *Transaction
}

// NewSession returns a session with the given settings and no temporary objects.
func (e *Engine) NewSession(settings *config.Settings) *Session {
	s := &Session{Engine: e, Initial: settings}
	s.State.value.Store(&State{Settings: settings, Database: catalog.DefaultDatabase, Registry: dialect.Functions()})
	return s
}
