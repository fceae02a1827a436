package sql

import (
	"context"
	"errors"
	"fmt"

	"github.com/gosql/gosql/catalyst/ast"
	"github.com/gosql/gosql/columnar/text"
	"github.com/gosql/gosql/internal/sqlerr"
	"github.com/gosql/gosql/sql/internal/engine"
	"github.com/gosql/gosql/sql/parser"
)

// AddFile makes a file, a folder or a pattern a temporary view, which it reads as FROM 'path' does.
// It returns the view's name: sales for data/Sales.csv, or sales_2 if a temporary view has that one.
func (s *Session) AddFile(ctx context.Context, path string) (name string, err error) {
	stem := engine.TableNameOf(path)
	taken := s.inner.State.Load().Views
	name = stem
	for n := 2; taken[name] != nil; n++ {
		name = fmt.Sprint(stem, "_", n)
	}
	_, err = s.run(ctx, engine.Parameters{}, func(*engine.Statement) (ast.Statement, error) {
		return parser.Statement("CREATE TEMPORARY VIEW `"+name+"` AS FROM "+text.Quote(path), parser.Options{})
	})
	if known, ok := errors.AsType[*Error](err); ok {
		known.Pos = sqlerr.Pos{} // the caller wrote no statement
	}
	return name, err
}
