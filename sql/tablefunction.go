package sql

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/gosql/gosql/catalyst/analyzer"
	"github.com/gosql/gosql/catalyst/ast"
	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/exec/operator"
	"github.com/gosql/gosql/internal/sqlerr"
	"github.com/gosql/gosql/rdd"
	"github.com/gosql/gosql/sql/internal/engine"
	"github.com/gosql/gosql/sql/internal/native"
)

// A Param is a parameter of a [TableFunction]. A call gives it by position, or as name => value.
type Param struct {
	declared analyzer.Parameter
}

// TableParam takes TABLE t, TABLE(t) or TABLE (SELECT ...).
func TableParam(name string) Param {
	return Param{analyzer.Parameter{Name: name, Kind: analyzer.TableParameter}}
}

// NameParam takes a bare name, such as a model's, or a string. Its value is a string.
func NameParam(name string) Param {
	return Param{analyzer.Parameter{Name: name, Kind: analyzer.NameParameter}}
}

// ConstantParam takes a constant that is not NULL, and casts it to t unless that is nil.
func ConstantParam(name string, t *types.Type) Param {
	return Param{analyzer.Parameter{Name: name, Type: t}}
}

// Optional returns a parameter that a call may leave out.
func (p Param) Optional() Param {
	p.declared.Optional = true
	return p
}

// A TableFunction is a function in FROM that makes a DataFrame of DataFrames and constants.
type TableFunction struct {
	Name   string
	Params []Param
	// Plan returns the rows of a call. It is called whenever a statement is analyzed, if only to be
	// described or explained, so it must run no action. It may ask for schemas, add lazy steps to
	// its tables, and put an algorithm in [Session.Defer].
	Plan func(ctx context.Context, call *TableCall) (*DataFrame, error)
}

// A TableCall has the arguments of one call of a [TableFunction], by the names of their parameters.
type TableCall struct {
	Session *Session
	Tables  map[string]*DataFrame
	// Values has the names and constants that were given, with the Go types of a [Row].
	// While a prepared statement is described, it lacks those that depend on placeholders, even if they are required.
	Values map[string]any

	statement *engine.Statement
}

// RegisterTableFunction adds a function to the SQL of every session. It is for a package's
// initialization, and panics if the name is taken. A function made by CREATE FUNCTION hides its namesake.
func RegisterTableFunction(f TableFunction) {
	function := &engine.TableFunction{Bind: f.bind}
	for _, param := range f.Params {
		function.Parameters = append(function.Parameters, param.declared)
	}
	name := strings.ToLower(f.Name)
	err := engine.Linked.Update(func(library *engine.Library) error {
		if library.TableFunctions[name] != nil || f.Plan == nil {
			return fmt.Errorf("the table function %s is registered twice, or has no Plan", name)
		}
		library.TableFunctions = library.TableFunctions.With(name, function)
		return nil
	})
	if err != nil {
		panic(err)
	}
}

func (f TableFunction) bind(statement *engine.Statement, arguments analyzer.TableArguments) (result *analyzer.Result, err error) {
	call := &TableCall{Session: sessionOf(statement), Tables: map[string]*DataFrame{}, Values: map[string]any{}, statement: statement}
	for name, table := range arguments.Tables {
		call.Tables[name] = call.Session.frameOf(statement, statement.Query(table), f.Name)
	}
	for name, value := range arguments.Values {
		cells, err := goValues(types.Field{Name: name, Type: value.Type}, []columnar.Value{value}, native.Options{Zone: statement.Settings.Zone})
		if err != nil {
			return nil, err
		}
		call.Values[name] = cells[0]
	}
	df, err := f.Plan(statement.Context, call)
	if err == nil {
		err = attempt(func() {
			result = (&builder{resolver: newResolver(statement), statement: statement}).result(df, ast.At{})
		})
	}
	return result, libraryError(f.Name, err)
}

// sessionOf returns the session that a statement runs in.
func sessionOf(statement *engine.Statement) *Session {
	return &Session{inner: statement.Session, child: true}
}

// libraryError gives a class to an error that has none. One that points into a library's Go
// source loses its place, so that it gets that of the SQL.
func libraryError(name string, err error) error {
	known, ok := errors.AsType[*Error](err)
	switch {
	case err == nil:
		return nil
	case !ok:
		return sqlerr.New("FAILED_FUNCTION_CALL", "%s failed: %w", name, err)
	case known.Pos.Known() && known.Pos.Source.Text == "":
		unplaced := *known
		unplaced.Pos = sqlerr.Pos{}
		return &unplaced
	}
	return err
}

// goValues returns values of a field as a [Row] would have them.
func goValues(field types.Field, values []columnar.Value, options native.Options) ([]any, error) {
	decode, err := native.NewCellDecoder[any](types.Schema{field}, options)
	if err != nil {
		return nil, err
	}
	batch := columnar.NewBatch([]*types.Type{field.Type})
	cells := make([]any, len(values))
	for _, value := range values {
		batch.Columns[0].AppendValue(value)
		batch.Rows++
	}
	return cells, decode(batch, cells)
}

// Defer returns a DataFrame whose columns are known now, and whose rows are those of what compute
// returns. Each action that reads the rows calls compute, which may run actions of its own. Asking
// for the schema or the plan does not. Plans show name.
func (s *Session) Defer(name string, columns types.Schema, compute func(context.Context) (*DataFrame, error)) *DataFrame {
	rowsOf := func(ctx context.Context) (*operator.Rows, error) {
		df, err := compute(ctx)
		if err != nil {
			return nil, err
		}
		query, err := df.query(ctx)
		if err != nil {
			return nil, err
		}
		same := func(a, b types.Field) bool { return a.Name == b.Name && a.Type.Equal(b.Type) }
		if !slices.EqualFunc(query.Schema(), columns, same) || df.session.inner.Engine != s.inner.Engine {
			return nil, sqlerr.New(invalidArgument, "%s computed other columns than it declared, or computed them in an unrelated session", name)
		}
		rows, err := query.Lasting(ctx)
		if err != nil {
			return nil, err
		}
		return rdd.Map(rows, (*columnar.Batch).Clone), nil
	}
	return s.scan(name, &engine.Computed{Columns: columns, Estimate: unknownRows, Compute: rowsOf})
}
