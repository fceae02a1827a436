package sql

import (
	"context"

	"github.com/gosql/gosql/catalyst/ast"
	"github.com/gosql/gosql/sql/internal/engine"
)

// CreateTempView gives df a name in its session's SQL. It is an error if a temporary view has that name.
// As a view made in SQL does, it reads its tables and files as they are at each query.
func (df *DataFrame) CreateTempView(ctx context.Context, name string) error {
	return df.createView(ctx, name, &ast.CreateView{At: here()})
}

// CreateOrReplaceTempView gives df a name in its session's SQL, in place of any temporary view of that name.
func (df *DataFrame) CreateOrReplaceTempView(ctx context.Context, name string) error {
	return df.createView(ctx, name, &ast.CreateView{At: here(), Replace: true})
}

// CreateOrReplaceGlobalTempView gives df the name global_temp.name in all related sessions.
func (df *DataFrame) CreateOrReplaceGlobalTempView(ctx context.Context, name string) error {
	return df.createView(ctx, name, &ast.CreateView{At: here(), Replace: true, Global: true})
}

func (df *DataFrame) createView(ctx context.Context, name string, create *ast.CreateView) error {
	if err := attempt(func() { create.Name = splitName(name, create.At) }); err != nil {
		return err
	}
	var globals *engine.Views
	if create.Global && df != nil && df.session != nil {
		globals = new(df.session.inner.Globals.Load())
	}
	create.Temporary, create.Schema = true, ast.SchemaEvolution
	create.Query = df.deferredIn(create.At, true, globals)
	_, err := df.run(ctx, create)
	return err
}
