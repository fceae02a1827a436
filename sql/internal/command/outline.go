package command

import (
	"reflect"
	"strings"

	"github.com/gosql/gosql/catalyst/ast"
	"github.com/gosql/gosql/internal/redact"
)

// outline shows an unresolved query: a line for each relation, with the expressions and names that it holds.
func outline(query ast.Query) string {
	var lines strings.Builder
	writeOutline(&lines, query, 0)
	return lines.String()
}

func writeOutline(lines *strings.Builder, query ast.Query, depth int) {
	node := reflect.ValueOf(query).Elem()
	var inputs []ast.Query
	lines.WriteString(strings.Repeat("  ", depth) + node.Type().Name())
	for field, value := range node.Fields() {
		if texts := gather(value, nil, &inputs); len(texts) > 0 {
			lines.WriteString(" " + strings.ToLower(field.Name) + "=[" + strings.Join(texts, ", ") + "]")
		}
	}
	lines.WriteByte('\n')
	for _, input := range inputs {
		writeOutline(lines, input, depth+1)
	}
}

// gather appends the names and expressions within value to texts, and its queries to inputs.
func gather(value reflect.Value, texts []string, inputs *[]ast.Query) []string {
	if value.IsZero() {
		return texts
	}
	switch part := value.Interface().(type) {
	case ast.At:
		return texts
	case *ast.ResolvedQuery:
		return append(texts, "resolved")
	case ast.Query:
		*inputs = append(*inputs, part)
		return texts
	case ast.Expr:
		return append(texts, strings.Join(strings.Fields(part.Position().Text()), " "))
	case ast.Name:
		return append(texts, part.String())
	case ast.Property:
		return append(texts, part.Key, redact.Setting(part.Key, part.Value))
	case string:
		return append(texts, part)
	}
	switch value.Kind() {
	case reflect.Pointer:
		texts = gather(value.Elem(), texts, inputs)
	case reflect.Slice:
		for i := range value.Len() {
			texts = gather(value.Index(i), texts, inputs)
		}
	case reflect.Struct:
		for _, field := range value.Fields() {
			texts = gather(field, texts, inputs)
		}
	}
	return texts
}
