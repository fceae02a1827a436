// Package dialect is the registry of the front ends that read SQL text. Spark's is always there.
// Another registers itself when its package is imported, so that only programs that want it link it.
//
// A dialect ends at its front end: it lowers its meaning to the tree of package ast. Where that
// meaning depends on types, the tree calls functions that the dialect brings along.
package dialect

import (
	"errors"
	"io"
	"strings"
	"sync"

	"github.com/gosql/gosql/catalyst/ast"
	"github.com/gosql/gosql/exec/builtin"
	"github.com/gosql/gosql/exec/eval"
	"github.com/gosql/gosql/exec/function"
	"github.com/gosql/gosql/internal/sqlerr"
	"github.com/gosql/gosql/sql/parser"
)

// A Dialect is one spelling of SQL.
type Dialect struct {
	// Name is the value of gosql.dialect that chooses it, in lower case.
	Name string
	// Next parses the first statement of source at or after offset, skipping empty ones, or returns
	// [io.EOF] if there is none. It returns where the following one starts, after an error too.
	Next func(source *sqlerr.Source, offset int, options parser.Options) (statement ast.Statement, next int, err error)
	// Incomplete is like [parser.Incomplete].
	Incomplete func(text string, options parser.Options) bool
	// RecursionLevels, if not 0, is the default limit on the levels of a recursive query.
	RecursionLevels int64
	// KeepPlaces makes decimals overflow where Spark would round them to a common type, or in a sum.
	KeepPlaces bool
	// Functions, if not nil, returns the functions that its trees call. Each is hidden, and has the
	// dialect's name and a dot before its own, which lets a tree call it all the same.
	Functions func() []function.Def
}

// Spark is the default dialect.
var Spark = &Dialect{Name: "spark", Next: parser.Next, Incomplete: parser.Incomplete}

var registered = []*Dialect{Spark}

// Register adds a dialect. It is for a package's initialization only.
func Register(d *Dialect) {
	registered = append(registered, d)
}

// Names lists the dialects, the default first.
func Names() []string {
	names := make([]string, len(registered))
	for i, d := range registered {
		names[i] = d.Name
	}
	return names
}

// Find returns the dialect with a name in any letter case, or nil.
func Find(name string) *Dialect {
	for _, d := range registered {
		if strings.EqualFold(d.Name, name) {
			return d
		}
	}
	return nil
}

// Functions returns the built-in functions with those of every dialect, since a query in one
// dialect may use a view that was written in another.
func Functions() *function.Registry {
	return functions()
}

var functions = sync.OnceValue(func() *function.Registry {
	return builtin.Registry().WithDialects(ownFunctions, eval.NewEvaluator)
})

func ownFunctions() (defs []function.Def) {
	for _, d := range registered {
		if d.Functions != nil {
			defs = append(defs, d.Functions()...)
		}
	}
	return defs
}

// Statement parses one statement, which may end with semicolons.
func (d *Dialect) Statement(text string, options parser.Options) (ast.Statement, error) {
	if d == Spark {
		return parser.Statement(text, options)
	}
	source := &sqlerr.Source{Text: text}
	statement, next, err := d.Next(source, 0, options)
	if errors.Is(err, io.EOF) {
		return nil, sqlerr.New("PARSE_EMPTY_STATEMENT", "there is no statement")
	}
	if err != nil {
		return nil, err
	}
	if _, end, err := d.Next(source, next, options); !errors.Is(err, io.EOF) {
		return nil, sqlerr.New("PARSE_SYNTAX_ERROR", "expected one statement, but another follows the semicolon").
			At(sqlerr.Pos{Source: source, Start: next, End: end})
	}
	return statement, nil
}

// Query parses one query, such as the stored text of a view.
func (d *Dialect) Query(text string, options parser.Options) (ast.Query, error) {
	if d == Spark {
		return parser.Query(text, options)
	}
	statement, err := d.Statement(text, options)
	if err != nil {
		return nil, err
	}
	query, ok := statement.(*ast.QueryStatement)
	if !ok {
		return nil, sqlerr.New("PARSE_SYNTAX_ERROR", "expected a query").At(statement.Position())
	}
	return query.Query, nil
}
