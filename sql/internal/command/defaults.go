package command

import (
	"time"

	"github.com/gosql/gosql/catalyst/analyzer"
	"github.com/gosql/gosql/catalyst/ast"
	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/text"
	"github.com/gosql/gosql/internal/sqlerr"
	"github.com/gosql/gosql/sql/parser"
)

// inSparkSpelling returns a text that gives the value that a default has in the dialect that it was
// written in, when it is read as Spark's, as all stored defaults are.
func inSparkSpelling(a analyzer.Analyzer, definition ast.ColumnDef, meant columnar.Value) (string, error) {
	agrees := func(e ast.Expr) bool {
		value, err := a.Value(e, definition.Type)
		return err == nil && value.Identical(meant)
	}
	if asSpark, err := parser.Expr(definition.DefaultText, parser.Options{}); err == nil && agrees(asSpark) {
		return definition.DefaultText, nil
	}
	// A later time differs in every field, so a default that depends on the clock shows it.
	later := *a.Session
	later.Now = later.Now.AddDate(1, 1, 2).Add(time.Hour + time.Minute + time.Second)
	a.Session = &later
	if !agrees(definition.Default) {
		return "", sqlerr.New(sqlerr.Unsupported, "the default of %s varies, so it must be written in a way that means the same in Spark SQL", definition.Name).At(definition.Pos)
	}
	return text.Literal(meant), nil
}
