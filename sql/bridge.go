package sql

import (
	"context"

	"github.com/gosql/gosql/catalyst/ast"
	"github.com/gosql/gosql/sql/internal/engine"
)

func init() {
	engine.Public = bridge{}
}

// bridge implements [engine.Bridge].
type bridge struct{}

func (bridge) Session(session any) *engine.Session {
	return session.(*Session).inner
}

func (bridge) Frame(session any, build func(*engine.Statement, []ast.Query, ast.At) (ast.Query, error), inputs ...any) any {
	df := session.(*Session).newFrame(func(b *builder, at ast.At) ast.Query {
		trees := make([]ast.Query, len(inputs))
		for i, input := range inputs {
			trees[i] = b.input(input.(*DataFrame), at)
		}
		tree, err := build(b.statement, trees, at)
		check(err, at)
		return tree
	})
	df.reads = len(inputs) == 0
	return df
}

func (bridge) Result(session any, statement *engine.Statement, q *engine.Query) any {
	return session.(*Session).frameOf(statement, q, "")
}

func (bridge) Begin(ctx context.Context, frame any) (*engine.Statement, ast.Query, error) {
	df := frame.(*DataFrame)
	statement, err := df.begin(ctx)
	if err != nil {
		return nil, nil, err
	}
	return statement, df.deferred(here()), nil
}
