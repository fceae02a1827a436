package engine

import (
	"github.com/gosql/gosql/catalyst/analyzer"
	"github.com/gosql/gosql/internal/sqlerr"
)

// A TableFunction is an [analyzer.TableFunction] that is given the statement that calls it.
type TableFunction struct {
	Parameters []analyzer.Parameter
	Bind       func(*Statement, analyzer.TableArguments) (*analyzer.Result, error)
}

// A Trainer fits and explains models, which the engine stores as bytes.
type Trainer struct {
	Fit      func(s *Statement, algorithm string, options map[string]string, rows *Query) ([]byte, error)
	Describe func(model []byte) ([][2]string, error)
}

// A Library is what the packages above sql add to every session when they are imported.
type Library struct {
	TableFunctions Names[*TableFunction]
	// Trainer is nil unless package ml is linked.
	Trainer *Trainer
}

// Linked is the library of this program.
var Linked Shared[Library]

// NotLinked returns the error for a feature of a package that the program does not import.
func NotLinked(feature, folder string) error {
	return sqlerr.New(sqlerr.Unsupported, "%s needs the package %s, which this program does not import", feature, folder).
		WithHint(`Add import _ "github.com/gosql/gosql/` + folder + `".`)
}

// TableFunction implements [analyzer.TableFunctionCatalog].
func (s *Statement) TableFunction(name string) (*analyzer.TableFunction, error) {
	if function := Linked.Load().TableFunctions[name]; function != nil {
		bind := func(arguments analyzer.TableArguments) (*analyzer.Result, error) { return function.Bind(s, arguments) }
		return &analyzer.TableFunction{Parameters: function.Parameters, Bind: bind}, nil
	}
	switch name {
	case "predict", "recommend":
		return nil, NotLinked(name, "ml")
	case "pagerank", "connected_components", "shortest_paths", "triangle_count", "degrees":
		return nil, NotLinked(name, "graph")
	}
	return nil, nil
}
