// Package command runs statements. A query is only analyzed; anything else takes effect at once.
package command

import (
	"strings"

	"github.com/gosql/gosql/catalyst/ast"
	"github.com/gosql/gosql/internal/sqlerr"
	"github.com/gosql/gosql/sql/internal/engine"
)

// A runner runs one statement.
type runner struct {
	*engine.Statement
}

// Run runs a statement, and returns its result. One that reports nothing has a result with no columns.
func Run(statement *engine.Statement, node ast.Statement) (result *engine.Query, err error) {
	defer func() { err = sqlerr.Locate(err, node.Position()) }()
	defer sqlerr.Recover(&err)
	r := runner{statement}
	switch node := node.(type) {
	case *ast.QueryStatement:
		return r.Analyze(node.Query)
	case *ast.Explain:
		return r.explain(node)
	case *ast.DescribeQuery:
		return r.reporting(r.describeQuery(node))
	case *ast.Summarize:
		return r.summarize(node)
	case *ast.Show:
		return r.reporting(r.show(node))
	case *ast.Describe:
		return r.reporting(r.describe(node))
	case *ast.CreateStream, *ast.ShowStreams, *ast.StopStream:
		if err := r.admit(node); err != nil {
			return nil, err
		}
		return r.RunStreaming(node)
	case *ast.CreateModel, *ast.DropModel, *ast.ShowModels, *ast.DescribeModel:
		return r.reporting(r.model(node))
	case *ast.Set:
		if !node.HasValue {
			return r.showSettings(node), nil
		}
	}
	if err := r.perform(node); err != nil {
		return nil, err
	}
	return r.Rows(nil, nil), nil
}

// perform runs a statement that reports nothing.
func (r runner) perform(node ast.Statement) error {
	if err := r.admit(node); err != nil {
		return err
	}
	switch node := node.(type) {
	case *ast.Set:
		if _, isVariable := r.Variables[strings.ToLower(node.Key)]; isVariable {
			return sqlerr.New(sqlerr.Unsupported+".SET_VARIABLE_USING_SET", "%s is a variable", node.Key).WithHint("Use SET VARIABLE.")
		}
		return r.set(node.Key, node.Value)
	case *ast.Reset:
		return r.reset(node.Key)
	case *ast.SetTimeZone:
		return r.setTimeZone(node)
	case *ast.CreateView:
		return r.createView(node)
	case *ast.CreateTable:
		return r.createTable(node)
	case *ast.CreateDatabase:
		return r.createDatabase(node)
	case *ast.CreateFunction:
		return r.createFunction(node)
	case *ast.Drop:
		return r.drop(node)
	case *ast.Alter:
		return r.alter(node)
	case *ast.Truncate:
		return r.truncate(node)
	case *ast.Insert:
		return r.insert(node)
	case *ast.MultiInsert:
		return r.insert(node.Inserts...)
	case *ast.InsertDirectory:
		return r.insertDirectory(node)
	case *ast.CopyTo:
		return r.copyTo(node)
	case *ast.Use:
		return r.use(node)
	case *ast.DeclareVariable:
		return r.declare(node)
	case *ast.SetVariable:
		return r.setVariables(node)
	case *ast.Cache:
		return r.cache(node)
	case *ast.Uncache:
		return r.uncache(node)
	case *ast.ClearCache:
		r.Session.Cache.Clear()
		return nil
	case *ast.Refresh:
		return r.refresh(node)
	}
	return sqlerr.New(sqlerr.Unsupported, "this statement is not supported")
}
