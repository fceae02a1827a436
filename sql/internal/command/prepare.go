package command

import (
	"cmp"
	"slices"

	"github.com/gosql/gosql/catalyst/analyzer"
	"github.com/gosql/gosql/catalyst/ast"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/internal/sqlerr"
	"github.com/gosql/gosql/sql/internal/engine"
)

// A Signature is what a statement takes and gives.
type Signature struct {
	// Parameters has the type of each positional parameter. A DECIMAL stands for any exact number:
	// a value is to be passed with its own digits, not rounded to this type.
	Parameters []*types.Type
	// Columns is empty for a statement that reports nothing.
	Columns types.Schema
}

// Prepare describes a statement without running it. given has the types that the caller has chosen
// for the first parameters, with nil for any that it leaves open. Those take their types from where
// they stand, and are strings if that does not tell.
func Prepare(statement *engine.Statement, node ast.Statement, given []*types.Type) (signature Signature, err error) {
	defer func() { err = sqlerr.Locate(err, node.Position()) }()
	defer sqlerr.Recover(&err)
	inference := &analyzer.Inference{Types: slices.Clone(given)}
	describing := *statement
	describing.Analyzer = statement.Analyzer.Describing(inference)
	r := runner{&describing}
	signature.Columns, err = r.columnsOf(node)
	// A parameter has no type where it is first met, so the columns may differ now that it has one.
	if !slices.Equal(inference.Types, given) || slices.Contains(given, nil) {
		for i, t := range inference.Types {
			inference.Types[i] = cmp.Or(t, types.String)
		}
		signature.Columns, err = r.columnsOf(node)
	}
	for _, t := range inference.Types {
		signature.Parameters = append(signature.Parameters, cmp.Or(t, types.String))
	}
	return signature, err
}

// columnsOf analyzes the query within a statement, and returns the columns of the statement's result.
func (r runner) columnsOf(node ast.Statement) (types.Schema, error) {
	var inner ast.Query
	switch node := node.(type) {
	case *ast.QueryStatement, *ast.DescribeQuery, *ast.Summarize, *ast.Show, *ast.Describe, *ast.ShowStreams, *ast.ShowModels, *ast.DescribeModel:
		return schemaOf(Run(r.Statement, node))
	case *ast.Set:
		if !node.HasValue {
			return r.showSettings(node).Schema(), nil
		}
	case *ast.Explain:
		_, err := r.columnsOf(node.Statement)
		return newReport("plan").schema, err
	case *ast.Insert:
		return nil, r.analyzeInsert(node)
	case *ast.MultiInsert:
		for _, insert := range node.Inserts {
			if err := r.analyzeInsert(insert); err != nil {
				return nil, err
			}
		}
	case *ast.CreateTable:
		inner = node.Query
	case *ast.InsertDirectory:
		inner = node.Query
	case *ast.CreateModel:
		inner = node.Query
	case *ast.CopyTo:
		inner = node.Query
	}
	if inner == nil {
		return nil, nil
	}
	_, err := r.Analyze(inner)
	return nil, err
}

func schemaOf(query *engine.Query, err error) (types.Schema, error) {
	if err != nil {
		return nil, err
	}
	return query.Schema(), nil
}

func (r runner) analyzeInsert(insert *ast.Insert) error {
	o, err := r.writable(insert.Table)
	if err != nil {
		return err
	}
	target, err := insertTarget(o)
	if err == nil {
		_, _, err = r.Analyzer.Insert(insert, target)
	}
	return err
}
