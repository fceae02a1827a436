package engine

import (
	"context"

	"github.com/gosql/gosql/catalyst/ast"
)

// Public lets the packages below sql, which import it, see inside its sessions and DataFrames.
// Package sql sets it when it is initialized. Each any is a *sql.Session or a *sql.DataFrame, as its name says.
var Public Bridge

// A Bridge converts between the public API and the engine.
type Bridge interface {
	// Session returns the inside of a session.
	Session(session any) *Session
	// Frame returns a DataFrame whose tree build makes of those of the inputs, which are of the same session.
	Frame(session any, build func(s *Statement, inputs []ast.Query, at ast.At) (ast.Query, error), inputs ...any) (frame any)
	// Result returns the DataFrame of an analyzed query.
	Result(session any, statement *Statement, q *Query) (frame any)
	// Begin starts a statement that uses a DataFrame, and returns the tree that stands for it there.
	Begin(ctx context.Context, frame any) (*Statement, ast.Query, error)
}
