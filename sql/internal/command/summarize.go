package command

import (
	"fmt"
	"strings"

	"github.com/gosql/gosql/catalyst/ast"
	"github.com/gosql/gosql/columnar/text"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/internal/sqlerr"
	"github.com/gosql/gosql/sql/internal/engine"
	"github.com/gosql/gosql/sql/parser"
)

// summarize returns a query that reads its input once, and yields a row of statistics for each column.
func (r runner) summarize(summarize *ast.Summarize) (*engine.Query, error) {
	input, err := r.Analyze(summarize.Query)
	if err != nil {
		return nil, err
	}
	source := ast.CommonTable{At: summarize.At, Name: "summarized", Query: &ast.ResolvedQuery{At: summarize.At, Plan: input.Result}}
	var rows []string
	for i, field := range input.Schema() {
		source.Columns = append(source.Columns, fmt.Sprint("column", i))
		rows = append(rows, statistics(source.Columns[i], field))
	}
	if len(rows) == 0 {
		return nil, sqlerr.New(sqlerr.Unsupported, "SUMMARIZE needs at least one column")
	}
	text := "SELECT inline(summary) FROM (SELECT array(" + strings.Join(rows, ", ") + ") AS summary FROM summarized)"
	body, err := parser.Query(text, parser.Options{})
	if err != nil {
		return nil, err
	}
	return r.Analyze(&ast.With{At: summarize.At, Tables: []ast.CommonTable{source}, Body: body})
}

// statistics returns the SQL of a struct of aggregates over one column.
func statistics(column string, field types.Field) string {
	fields := []string{"'column_name', " + text.Quote(field.Name), "'column_type', " + text.Quote(field.Type.String())}
	add := func(name, as string, applies bool, value string) {
		if !applies {
			value = "NULL"
		}
		fields = append(fields, fmt.Sprintf("'%s', CAST(%s AS %s)", name, strings.ReplaceAll(value, "$", column), as))
	}
	ordered := field.Type.Orderable()
	numeric := field.Type.IsNumeric()
	add("min", "STRING", ordered, "min($)")
	add("max", "STRING", ordered, "max($)")
	add("approx_unique", "BIGINT", ordered, "least(count($), approx_count_distinct($, 0.01))")
	add("avg", "DOUBLE", numeric, "avg(CAST($ AS DOUBLE))")
	add("std", "DOUBLE", numeric, "stddev(CAST($ AS DOUBLE))")
	for i, name := range []string{"q25", "q50", "q75"} {
		add(name, "STRING", numeric || field.Type.IsDatetime(), fmt.Sprintf("approx_percentile($, array(0.25, 0.5, 0.75), 1000)[%d]", i))
	}
	add("count", "BIGINT", true, "count(*)")
	add("null_percentage", "DECIMAL(5, 2)", true, "try_divide(100 * (count(*) - count($)), count(*))")
	return "named_struct(" + strings.Join(fields, ", ") + ")"
}
