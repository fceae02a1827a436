package optimizer

import (
	"slices"

	"github.com/gosql/gosql/catalyst/expr"
	"github.com/gosql/gosql/catalyst/plan"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/internal/sqlerr"
)

// scanFileNames turns input_file_name() into a column of the scan that the rows come from.
// Where they come from no file, or have been grouped since, the call stays, and is the empty string.
var scanFileNames = bottomUp("ScanFileNames", func(_ *optimizer, n plan.Node) plan.Node {
	if !slices.ContainsFunc(plan.Expressions(n), func(e expr.Expr) bool { return expr.Any(e, isFileName) }) {
		return n
	}
	path := expr.NewColumn(expr.OpFileName, types.String)
	extended := inputsWithPath(n, path)
	if extended == n {
		return n
	}
	var replace func(expr.Expr) expr.Expr
	replace = func(e expr.Expr) expr.Expr {
		if isFileName(e) {
			return path
		}
		return expr.MapChildren(e, replace)
	}
	return &plan.Project{Input: plan.MapExpressions(extended, replace), Items: expr.PassThrough(n.Output())}
})

func isFileName(e expr.Expr) bool {
	_, ok := expr.AsCall(e, expr.OpFileName)
	return ok
}

// withPath returns n with the column path too, or n itself if its rows belong to no file.
func withPath(n plan.Node, path *expr.Column) plan.Node {
	switch n := n.(type) {
	case *plan.Scan:
		if n.WithPaths == nil {
			return n
		}
		scan := *n
		scan.Relation = n.WithPaths()
		scan.Columns = append(slices.Clip(n.Columns), path)
		scan.Indexes = append(slices.Clip(n.Indexes), len(scan.Relation.Schema())-1)
		return &scan
	case *plan.Project:
		if input := withPath(n.Input, path); input != n.Input {
			return &plan.Project{Input: input, Items: append(slices.Clip(n.Items), expr.Named{Column: path, Expr: path})}
		}
		return n
	case *plan.Aggregate, *plan.Expand, *plan.Values, *plan.Range:
		return n
	case *plan.Filter, *plan.Generate, *plan.Join, *plan.Limit, *plan.Repartition, *plan.Sample, *plan.Sort, *plan.Window:
		return inputsWithPath(n, path)
	}
	panic(sqlerr.New(sqlerr.Unsupported, "input_file_name() cannot see through a set operation or a common table").
		WithHint("Call it in the query that reads the files."))
}

func inputsWithPath(n plan.Node, path *expr.Column) plan.Node {
	var found, hidden plan.Node
	if join, ok := n.(*plan.Join); ok && (join.Kind == plan.Semi || join.Kind == plan.Anti) {
		hidden = join.Right
	}
	return plan.MapInputs(n, func(input plan.Node) plan.Node {
		if input == hidden {
			return input
		}
		extended := withPath(input, path)
		if extended != input && found != nil {
			panic(sqlerr.New("MULTI_SOURCES_UNSUPPORTED_FOR_EXPRESSION", "input_file_name() could mean either side of a join").
				WithHint("Call it in a subquery that reads one table."))
		}
		if extended != input {
			found = input
		}
		return extended
	})
}
