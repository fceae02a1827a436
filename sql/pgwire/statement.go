package pgwire

import (
	"strconv"
	"unicode/utf8"

	"github.com/gosql/gosql/catalyst/ast"
	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/internal/sqlerr"
	"github.com/gosql/gosql/rdd"
	"github.com/gosql/gosql/sql/internal/command"
	"github.com/gosql/gosql/sql/internal/engine"
)

// A statement is either the engine's, with a node, or one that is about the connection, with run.
// The zero value is the empty statement.
type statement struct {
	node ast.Statement

	run func(c *conn, parameters []columnar.Value) (*result, error)
	// inner is the query within it, which may have parameters.
	inner ast.Statement
	// columns, if not nil, returns the columns that it would have now.
	columns func(c *conn) types.Schema
	// recovers marks a statement that a failed transaction takes.
	recovers bool
}

func (s *statement) isEmpty() bool {
	return s.node == nil && s.run == nil
}

func (s *statement) isQuery() bool {
	_, ok := s.node.(*ast.QueryStatement)
	return ok
}

// acting returns a statement that has an effect and no rows.
func acting(tag string, act func(c *conn) error) *statement {
	return &statement{run: func(c *conn, _ []columnar.Value) (*result, error) { return &result{tag: tag}, act(c) }}
}

// A result is what a statement that was performed has left to send.
type result struct {
	tag string
	// counted marks a tag that the number of rows follows.
	counted bool
	// query is nil if there are no rows. They come through cursor once they are taken a few at a time.
	query  *engine.Query
	cursor *cursor
	// borrowed marks the result of FETCH, whose rows are the next few, as many as remaining, of another's cursor.
	borrowed  bool
	remaining int64
}

func (r *result) schema() types.Schema {
	if r.query == nil {
		return nil
	}
	return r.query.Schema()
}

func checkText(text string) error {
	if !utf8.ValidString(text) {
		return sqlerr.New("INVALID_UTF8_STRING", "the statement is not valid UTF-8")
	}
	return nil
}

// perform runs s, and leaves any rows to be computed. alone tells that nothing else is in its
// transaction, unless one has begun, so that it needs no staging.
func (c *conn) perform(s *statement, parameters []columnar.Value, alone bool) (*result, error) {
	if err := c.checkUsable(s); err != nil {
		return nil, err
	}
	if !alone {
		c.beginImplicit()
	}
	if s.node == nil {
		return s.run(c, parameters)
	}
	return c.runNode(s.node, parameters)
}

func (c *conn) runNode(node ast.Statement, parameters []columnar.Value) (r *result, err error) {
	if t := c.session.Transaction; t != nil && !c.block.open && !t.Changed() && !command.Stageable(node, t) {
		c.session.Transaction = nil
		defer func() { c.session.Transaction = t }()
	}
	err = c.analyzing(parameters, func(s *engine.Statement) error {
		s.Context = rdd.WithDescription(s.Context, node.Position().Text())
		s.Context = sqlerr.WithWarnings(s.Context, func(warning *sqlerr.Error) { c.warn("01000", warning.Error()) })
		query, err := command.Run(s, node)
		if err != nil {
			return err
		}
		columns := len(query.Plan.Output())
		r = resultOf(node, s.Written)
		if columns > 0 || r.counted {
			r.query = query
		}
		if columns > maxFields {
			return sqlerr.New(sqlerr.LimitExceeded, "a result can have %d columns", maxFields)
		}
		return nil
	})
	return r, err
}

// analyzing gives work a statement of the engine, and another if that one saw half of a commit.
func (c *conn) analyzing(parameters []columnar.Value, work func(*engine.Statement) error) error {
	c.session.Client.ReadOnly = c.settings().readOnly
	if err := c.work.Err(); err != nil {
		return err
	}
	return c.session.Attempt(c.work, engine.Parameters{Positional: parameters}, work)
}

var objectNames = [...]string{
	ast.ObjectTable: "TABLE", ast.ObjectView: "VIEW", ast.ObjectDatabase: "SCHEMA", ast.ObjectFunction: "FUNCTION", ast.ObjectVariable: "VARIABLE",
}

// resultOf returns a result with the tag of a statement that wrote some rows.
func resultOf(node ast.Statement, written int64) *result {
	if _, ok := node.(*ast.QueryStatement); ok {
		return &result{tag: "SELECT", counted: true}
	}
	return &result{tag: tagOf(node, strconv.FormatInt(written, 10))}
}

func tagOf(node ast.Statement, written string) string {
	switch node := node.(type) {
	case *ast.Insert, *ast.MultiInsert, *ast.InsertDirectory:
		return "INSERT 0 " + written
	case *ast.CopyTo:
		return "COPY " + written
	case *ast.CreateTable:
		if node.Query != nil {
			return "SELECT " + written
		}
		return "CREATE TABLE"
	case *ast.CreateView:
		return "CREATE VIEW"
	case *ast.CreateDatabase:
		return "CREATE SCHEMA"
	case *ast.CreateFunction:
		return "CREATE FUNCTION"
	case *ast.CreateModel:
		return "CREATE MODEL"
	case *ast.DropModel:
		return "DROP MODEL"
	case *ast.Drop:
		return "DROP " + objectNames[node.Object]
	case *ast.Alter:
		return "ALTER " + objectNames[node.Object]
	case *ast.Truncate:
		return "TRUNCATE TABLE"
	case *ast.Explain:
		return "EXPLAIN"
	case *ast.CreateStream:
		return "CREATE STREAMING TABLE"
	case *ast.StopStream:
		return "STOP STREAM"
	case *ast.Show, *ast.Describe, *ast.DescribeQuery, *ast.ShowStreams, *ast.ShowModels, *ast.DescribeModel:
		return "SHOW"
	case *ast.Set, *ast.SetTimeZone, *ast.SetVariable, *ast.Use:
		return "SET"
	case *ast.Reset:
		return "RESET"
	}
	return "OK"
}
