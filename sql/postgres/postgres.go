// Package postgres adds the postgres dialect, and the schemas pg_catalog and information_schema.
// Import it for that effect, and choose the dialect with the setting gosql.dialect:
//
//	import _ "github.com/gosql/gosql/sql/postgres"
//
// Where PostgreSQL and Spark read the same text differently, the dialect follows PostgreSQL 15.
// The rest of Spark's syntax and functions work as they do in the default dialect.
package postgres

import (
	"slices"
	"sync"

	"github.com/gosql/gosql/catalyst/ast"
	"github.com/gosql/gosql/catalyst/expr"
	"github.com/gosql/gosql/exec/function"
	"github.com/gosql/gosql/internal/sqlerr"
	"github.com/gosql/gosql/sql/internal/dialect"
	"github.com/gosql/gosql/sql/internal/engine"
	"github.com/gosql/gosql/sql/parser"
	"github.com/gosql/gosql/sql/postgres/internal/pgcatalog"
	"github.com/gosql/gosql/sql/postgres/internal/pgfunction"
)

// Name is the value of gosql.dialect that chooses this dialect.
const Name = "postgres"

// recursionLevels stops a recursion that never ends. PostgreSQL has no limit, and series are often made this way.
const recursionLevels = 100_000

func init() {
	dialect.Register(&dialect.Dialect{
		Name: Name,
		Next: func(source *sqlerr.Source, offset int, options parser.Options) (ast.Statement, int, error) {
			return parser.Next(source, offset, spelling(options))
		},
		Incomplete:      func(text string, options parser.Options) bool { return parser.Incomplete(text, spelling(options)) },
		RecursionLevels: recursionLevels,
		KeepPlaces:      true,
		Functions:       functions,
	})
	engine.RegisterSystemTables(pgcatalog.Table)
}

func spelling(options parser.Options) parser.Options {
	options.Postgres, options.OwnFunction = true, isOwn
	return options
}

func isOwn(name string) bool {
	return dialect.Functions().Lookup(parser.PostgresPrefix+name) != nil
}

// functions hides the dialect's functions behind its prefix. Their errors give the names that users wrote.
var functions = sync.OnceValue(func() []function.Def {
	defs := slices.Concat(pgfunction.All(), pgcatalog.Functions())
	for i, def := range defs {
		defs[i].Name, defs[i].Hidden, defs[i].Usage = parser.PostgresPrefix+def.Name, true, "that of PostgreSQL's "+def.Name
		defs[i].Bind = func(b *function.Binder) (expr.Expr, error) {
			if b.Name == defs[i].Name {
				b.Name = def.Name
			}
			if def.Bind == nil {
				return b.Overloaded(), nil
			}
			return def.Bind(b)
		}
	}
	return defs
})
