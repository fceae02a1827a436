package command

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/gosql/gosql/catalyst"
	"github.com/gosql/gosql/catalyst/ast"
	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/internal/sqlerr"
	"github.com/gosql/gosql/sql/internal/catalog"
	"github.com/gosql/gosql/sql/internal/engine"
)

func (r runner) createFunction(create *ast.CreateFunction) error {
	database, name, err := r.functionName(create.Name, create.Temporary)
	if err != nil {
		return err
	}
	if _, err := r.Analyzer.Function(&catalyst.SQLFunction{Definition: create}); err != nil {
		return err
	}
	key := engine.FunctionKey(database, name)
	admit := func(exists bool) (bool, error) {
		switch {
		case exists && !create.Replace && !create.IfNotExists:
			return false, sqlerr.New("ROUTINE_ALREADY_EXISTS", "the function %s exists already", name).WithHint("Use CREATE OR REPLACE.")
		case exists && create.Replace && r.Uses[key]:
			return false, sqlerr.New("USER_DEFINED_FUNCTIONS.CYCLIC_FUNCTION_REFERENCE", "the function %s would call itself", name)
		}
		return !exists || create.Replace, nil
	}
	defer r.Session.Cache.Invalidate(key)
	if create.Temporary {
		return r.Session.State.Update(func(state *engine.State) error {
			_, builtIn := state.Registry.Kind(name)
			ok, err := admit(builtIn || state.Functions[name] != nil)
			if ok {
				state.Functions = state.Functions.With(name, &engine.Function{Definition: create, Settings: r.Settings})
			}
			return err
		})
	}
	if r.Temporary != "" {
		return sqlerr.New("INVALID_TEMP_OBJ_REFERENCE", "the permanent function %s cannot use the temporary %s", name, r.Temporary)
	}
	stored := &catalog.Function{Definition: r.definition(create.Pos.Text())}
	if _, err := r.Settings.Dialect.Statement(stored.Text, r.Settings.Parser); err != nil {
		return err
	}
	return r.editFunctions(database, func(functions map[string]*catalog.Function) error {
		if ok, err := admit(functions[name] != nil); !ok {
			return cmp.Or(err, catalog.ErrUnchanged)
		}
		functions[name] = stored
		return nil
	})
}

// functionName returns the database and the name of a function. A temporary one has no database.
func (r runner) functionName(name ast.Name, temporary bool) (database, function string, err error) {
	if !temporary {
		return engine.SplitName(name, r.Database)
	}
	if len(name) > 1 {
		return "", "", sqlerr.New("INVALID_SQL_SYNTAX.MULTI_PART_NAME", "a temporary function's name has one part, unlike %s", name)
	}
	return "", strings.ToLower(name[0]), nil
}

func (r runner) editFunctions(name string, edit func(map[string]*catalog.Function) error) error {
	return r.UpdateCatalog(func(c *catalog.Catalog) error {
		database, err := c.Database(name)
		if err != nil {
			return err
		}
		return edit(database.Functions)
	})
}

func (r runner) dropFunction(drop *ast.Drop) error {
	database, name, err := r.functionName(drop.Name, drop.Temporary)
	if err != nil {
		return err
	}
	var missing error
	if !drop.IfExists {
		missing = sqlerr.New("ROUTINE_NOT_FOUND", "there is no such function named %s to drop", drop.Name)
	}
	defer r.Session.Cache.Invalidate(engine.FunctionKey(database, name))
	if drop.Temporary {
		return r.Session.State.Update(func(state *engine.State) error {
			if state.Functions[name] == nil {
				return missing
			}
			state.Functions = state.Functions.Without(name)
			return nil
		})
	}
	return r.editFunctions(database, func(functions map[string]*catalog.Function) error {
		if functions[name] == nil {
			return cmp.Or(missing, catalog.ErrUnchanged)
		}
		delete(functions, name)
		return nil
	})
}

func (r runner) showFunctions(show *ast.Show) (*report, error) {
	name, database, err := r.lookupDatabase(show.Database)
	if err != nil {
		return nil, err
	}
	var names []string
	if show.Kind != ast.ShowUserFunctions {
		names = r.Registry.Names()
	}
	if show.Kind != ast.ShowSystemFunctions {
		names = slices.AppendSeq(names, maps.Keys(r.Functions))
	}
	names = matching(slices.Values(names), show.Pattern)
	if show.Kind != ast.ShowSystemFunctions {
		for _, function := range matching(maps.Keys(database.Functions), show.Pattern) {
			names = append(names, ast.Name{catalog.Name, name, function}.String())
		}
	}
	slices.Sort(names)
	return listReport("function", slices.Compact(names)), nil
}

func (r runner) describeFunction(describe *ast.Describe) (*report, error) {
	user, err := r.Function(describe.Name, catalyst.Origin{})
	if err != nil {
		return nil, err
	}
	if user != nil {
		return r.describeSQLFunction(user, describe.Extended)
	}
	name := strings.ToLower(describe.Name.String())
	if _, known := r.Registry.Kind(name); !known {
		return nil, sqlerr.New("UNRESOLVED_ROUTINE", "no function named %s", name).WithHint(sqlerr.DidYouMean(name, r.Registry.Names()))
	}
	def := r.Registry.Lookup(name)
	lines := []string{"Function: " + name, "Usage: " + def.Usage + " - " + def.Doc}
	if describe.Extended {
		lines = append(lines, "Examples:")
		for _, example := range def.Examples {
			lines = append(lines, "  > "+example.Query()+";", "  "+strings.ReplaceAll(example.Want, "\n", "\n  "))
		}
	}
	return listReport("function_desc", lines), nil
}

func (r runner) describeSQLFunction(user *catalyst.SQLFunction, extended bool) (*report, error) {
	returns, err := r.Analyzer.Function(user)
	if err != nil {
		return nil, err
	}
	definition := user.Definition
	var inputs, outputs []string
	for _, param := range definition.Params {
		input := param.Name + " " + param.Type.SQL()
		if param.Default != nil {
			input += " DEFAULT " + param.DefaultText
		}
		inputs = append(inputs, input)
	}
	kind := "SCALAR"
	for _, column := range returns {
		outputs = append(outputs, column.Type.SQL())
		if definition.Query != nil {
			kind = "TABLE"
			outputs[len(outputs)-1] = column.Name + " " + column.Type.SQL()
		}
	}
	lines := []string{"Function: " + definition.Name.String(), "Type: " + kind,
		"Input: (" + strings.Join(inputs, ", ") + ")", "Returns: " + strings.Join(outputs, ", ")}
	if extended && definition.Comment != "" {
		lines = append(lines, "Comment: "+definition.Comment)
	}
	if extended {
		lines = append(lines, "Body: "+definition.BodyText)
	}
	return listReport("function_desc", lines), nil
}

// emptyCatalog is the catalog of expressions that must mean the same in every session.
type emptyCatalog struct{}

func (emptyCatalog) Table(name ast.Name, _ []ast.Property, _ catalyst.Origin) (*catalyst.Table, error) {
	return nil, sqlerr.New(engine.NotFound, "%s cannot be read here", name)
}

func (c emptyCatalog) File(path string, _ []ast.Property) (*catalyst.Table, error) {
	return c.Table(ast.Name{path}, nil, catalyst.Origin{})
}

func (emptyCatalog) Function(ast.Name, catalyst.Origin) (*catalyst.SQLFunction, error) {
	return nil, nil
}

func (emptyCatalog) Variable(string) (columnar.Value, bool) {
	return columnar.Value{}, false
}
