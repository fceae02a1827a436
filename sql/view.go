package sql

import (
	"context"

	"github.com/gosql/gosql/catalyst/ast"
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
// The view keeps the list of files that df has now.
func (df *DataFrame) CreateOrReplaceGlobalTempView(ctx context.Context, name string) error {
	return df.createView(ctx, name, &ast.CreateView{At: here(), Replace: true, Global: true})
}

func (df *DataFrame) createView(ctx context.Context, name string, create *ast.CreateView) error {
	create.Temporary, create.Schema, create.Query = true, ast.SchemaEvolution, df.deferredIn(create.At, true)
	if err := attempt(func() { create.Name = splitName(name, create.At) }); err != nil {
		return err
	}
	if create.Global {
		// Analyzed on use, it could come to refer to itself.
		query, err := df.query(ctx)
		if err != nil {
			return err
		}
		create.Query = &ast.ResolvedQuery{At: create.At, Plan: query.Result}
	}
	_, err := df.run(ctx, create)
	return err
}
