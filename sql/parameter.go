package sql

import (
	"slices"

	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/internal/sqlerr"
	"github.com/gosql/gosql/sql/internal/engine"
	"github.com/gosql/gosql/sql/internal/native"
)

// A NamedValue is the value of a placeholder such as :name.
type NamedValue struct {
	Name  string
	Value any
}

// Named returns the value of the placeholder :name, for [Session.SQL].
func Named(name string, value any) NamedValue {
	return NamedValue{Name: name, Value: value}
}

func bindParameters(params []any) (engine.Parameters, error) {
	bound := engine.Parameters{Positional: slices.Grow([]columnar.Value(nil), len(params)), Named: map[string]columnar.Value{}}
	for _, param := range params {
		named, isNamed := param.(NamedValue)
		if isNamed {
			param = named.Value
		}
		value, err := native.Value(param, "a parameter")
		switch {
		case err != nil:
			return bound, sqlerr.New("INVALID_SQL_ARG", "%s", err.(*Error).Msg)
		case isNamed:
			bound.Named[named.Name] = value
		default:
			bound.Positional = append(bound.Positional, value)
		}
	}
	return bound, nil
}
