package command

import (
	"slices"
	"strconv"
	"strings"

	"github.com/gosql/gosql/catalyst/ast"
	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/internal/sqlerr"
	"github.com/gosql/gosql/sql/internal/engine"
)

// variableName returns the lower-case name of a variable, which may follow session or system.session.
func variableName(name ast.Name) (string, error) {
	switch strings.ToLower(name[:len(name)-1].String()) {
	case "", "session", "system.session":
		return strings.ToLower(name.Last()), nil
	}
	return "", sqlerr.New("UNRESOLVED_VARIABLE", "%s is not in system.session, where variables are", name)
}

func variableNames(names []ast.Name, duplicate sqlerr.Class) ([]string, error) {
	var keys []string
	for _, name := range names {
		key, err := variableName(name)
		if err != nil {
			return nil, err
		}
		if slices.Contains(keys, key) {
			return nil, sqlerr.New(duplicate, "the variable %s is named twice", key)
		}
		keys = append(keys, key)
	}
	return keys, nil
}

func (r runner) declare(declare *ast.DeclareVariable) error {
	names, err := variableNames(declare.Names, "DUPLICATE_VARIABLE_NAME_INSIDE_DECLARE")
	if err != nil {
		return err
	}
	variable := engine.Variable{Default: declare.Default}
	initial := declare.Default
	if initial == nil {
		initial = ast.NullLiteral(declare.At)
	}
	if declare.Type != nil {
		initial = &ast.Cast{At: ast.At{Pos: initial.Position()}, Expr: initial, Type: declare.Type}
	}
	if variable.Value, err = r.Analyzer.Value(initial, nil); err != nil {
		return err
	}
	return r.updateVariables(names, func(_ int, old engine.Variable, exists bool) (engine.Variable, error) {
		if exists && !declare.Replace {
			return old, sqlerr.New("VARIABLE_ALREADY_EXISTS", "the variable exists already").WithHint("Use DECLARE OR REPLACE.")
		}
		return variable, nil
	})
}

func (r runner) updateVariables(names []string, update func(i int, old engine.Variable, exists bool) (engine.Variable, error)) error {
	err := r.Session.State.Update(func(state *engine.State) error {
		for i, name := range names {
			old, exists := state.Variables[name]
			variable, err := update(i, old, exists)
			if err != nil {
				return err
			}
			state.Variables = state.Variables.With(name, variable)
		}
		return nil
	})
	for _, name := range names {
		r.Session.Cache.Invalidate(engine.VariableKey(name))
	}
	return err
}

func (r runner) setVariables(set *ast.SetVariable) error {
	names, err := variableNames(set.Names, "DUPLICATE_ASSIGNMENTS")
	if err != nil {
		return err
	}
	var wanted []*types.Type
	for _, name := range names {
		variable, exists := r.Variables[name]
		if !exists {
			return sqlerr.New("UNRESOLVED_VARIABLE", "there is no variable named %s", name).WithHint("Make it with DECLARE.")
		}
		wanted = append(wanted, variable.Value.Type)
	}
	source := set.Query
	if source == nil {
		items := slices.Clone(set.Values)
		for i, item := range items {
			if column, ok := item.(*ast.Column); ok && strings.EqualFold(column.Position().Text(), "default") {
				items[i] = r.Variables[names[i]].Default
				if items[i] == nil {
					items[i] = ast.NullLiteral(column.At)
				}
			}
		}
		source = &ast.Select{At: set.At, Items: items}
	}
	values, err := r.oneRow(source, wanted)
	if err != nil {
		return err
	}
	return r.updateVariables(names, func(i int, old engine.Variable, _ bool) (engine.Variable, error) {
		old.Value = values[i]
		return old, nil
	})
}

// oneRow returns the row of a query, cast to the wanted types. Without a row the values are NULL.
func (r runner) oneRow(source ast.Query, wanted []*types.Type) ([]columnar.Value, error) {
	query, err := r.Analyze(source)
	if err != nil {
		return nil, err
	}
	output := query.Plan.Output()
	if len(output) != len(wanted) {
		return nil, sqlerr.New("ASSIGNMENT_ARITY_MISMATCH", "there are %d variables and %d values", len(wanted), len(output))
	}
	at := ast.At{Pos: source.Position()}
	numbered := &ast.Aliased{At: at, Input: &ast.ResolvedQuery{At: at, Plan: query.Result}, Name: "source"}
	casts := &ast.Select{At: at, From: numbered}
	values := make([]columnar.Value, len(wanted))
	for i := range output {
		numbered.Columns = append(numbered.Columns, strconv.Itoa(i))
		casts.Items = append(casts.Items, &ast.Cast{At: at, Expr: &ast.Column{At: at, Name: numbered.Columns[i:]}, Type: wanted[i]})
		values[i] = columnar.NullValue(wanted[i])
	}
	if query, err = r.Analyze(casts); err != nil {
		return nil, err
	}
	rows := 0
	return values, query.Batches(r.Context, func(batch *columnar.Batch) error {
		rows += batch.Rows
		if rows > 1 {
			return sqlerr.New("ROW_SUBQUERY_TOO_MANY_ROWS", "the query has more than one row")
		}
		for i, column := range batch.Columns {
			values[i] = column.Value(0)
		}
		return nil
	})
}

func (r runner) dropVariable(drop *ast.Drop) error {
	name, err := variableName(drop.Name)
	if err != nil {
		return err
	}
	defer r.Session.Cache.Invalidate(engine.VariableKey(name))
	return r.Session.State.Update(func(state *engine.State) error {
		if _, exists := state.Variables[name]; !exists && !drop.IfExists {
			return sqlerr.New("VARIABLE_NOT_FOUND", "there is no variable named %s", name)
		}
		state.Variables = state.Variables.Without(name)
		return nil
	})
}
