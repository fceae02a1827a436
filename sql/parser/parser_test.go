package parser_test

import (
	"errors"
	"fmt"
	"io"
	"reflect"
	"strings"
	"testing"

	"github.com/cockroachdb/datadriven"

	"github.com/gosql/gosql/catalyst/ast"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/internal/sqlerr"
	"github.com/gosql/gosql/sql/parser"
)

// TestCases runs testdata. "script" parses its whole input and shows errors in full.
// The other commands parse each line apart, and show only an error's class.
func TestCases(t *testing.T) {
	datadriven.Walk(t, "testdata", func(t *testing.T, path string) {
		if strings.Contains(path, "fuzz") {
			return
		}
		datadriven.RunTest(t, path, func(t *testing.T, d *datadriven.TestData) string {
			opts := parser.Options{
				EscapedStringLiterals:   d.HasArg("escaped"),
				DoubleQuotedIdentifiers: d.HasArg("quoted-names"),
				TimestampNTZ:            d.HasArg("ntz"),
			}
			if d.Cmd == "script" {
				return runScript(d.Input, opts)
			}
			var out strings.Builder
			for line := range strings.SplitSeq(d.Input, "\n") {
				result, err := parseAs(t, d.Cmd, line, opts)
				if e, ok := errors.AsType[*sqlerr.Error](err); ok {
					out.WriteString("error " + string(e.Class) + "\n")
					continue
				}
				out.WriteString(show(reflect.ValueOf(result)) + "\n")
			}
			return out.String()
		})
	})
}

func parseAs(t *testing.T, command, text string, opts parser.Options) (any, error) {
	switch command {
	case "expr":
		return parser.Expr(text, opts)
	case "query":
		return parser.Query(text, opts)
	case "statement":
		return parser.Statement(text, opts)
	case "type":
		return parser.TypeOrSchema(text, opts)
	}
	t.Fatalf("unknown command %q", command)
	return nil, nil
}

func runScript(text string, opts parser.Options) string {
	var out strings.Builder
	script := parser.NewScript("test.sql", text)
	for {
		statement, err := script.Next(opts)
		switch {
		case errors.Is(err, io.EOF):
			return out.String()
		case err != nil:
			out.WriteString(err.Error() + "\n")
		default:
			out.WriteString("ok: " + statement.Position().Text() + "\n")
		}
	}
}

// show prints a tree on one line, leaving out positions and zero fields.
func show(v reflect.Value) string {
	switch node := v.Interface().(type) {
	case *types.Type:
		return node.String()
	case ast.Name:
		return strings.Join(node, "·")
	case *ast.Column:
		return show(reflect.ValueOf(node.Name))
	case *ast.Literal:
		return fmt.Sprintf("%s:%s", strings.Trim(fmt.Sprintf("%q", node.Text), `"`), node.Type)
	case *ast.Call:
		if node.Syntax == ast.Operator {
			return "(" + node.Name + " " + showItems(reflect.ValueOf(node.Args)) + ")"
		}
	}
	switch v.Kind() {
	case reflect.Pointer, reflect.Interface:
		return show(v.Elem())
	case reflect.Slice:
		return "[" + showItems(v) + "]"
	case reflect.Struct:
		var fields []string
		for field, value := range v.Fields() {
			if !field.Anonymous && !value.IsZero() {
				fields = append(fields, field.Name+"="+show(value))
			}
		}
		return v.Type().Name() + "{" + strings.Join(fields, " ") + "}"
	}
	return fmt.Sprint(v)
}

func showItems(list reflect.Value) string {
	items := make([]string, list.Len())
	for i := range items {
		items[i] = show(list.Index(i))
	}
	return strings.Join(items, " ")
}

func TestLimits(t *testing.T) {
	const many = 2 * parser.MaxChain
	nested := func(open, inner, closing string, depth int) string {
		return strings.Repeat(open, depth) + inner + strings.Repeat(closing, depth)
	}
	for name, text := range map[string]string{
		"parentheses":   "SELECT " + nested("(", "1", ")", many),
		"queries":       nested("(", "SELECT 1", ")", many),
		"subqueries":    nested("SELECT * FROM (", "SELECT 1", ")", many),
		"relations":     "FROM " + nested("(", "t", ")", many),
		"calls":         "SELECT " + nested("position(", "1", ")", many),
		"signs":         "SELECT " + nested("- ", "a", "", many),
		"negations":     "SELECT " + nested("NOT ", "a", "", many),
		"lambdas":       "SELECT " + nested("x -> ", "x", "", many),
		"types":         "SELECT a::" + nested("ARRAY<", "INT", ">", many),
		"grouping sets": "SELECT 1 GROUP BY " + nested("GROUPING SETS (", "a", ")", many),
		"sums":          "SELECT a" + strings.Repeat(" + a", many),
		"nested sums":   "SELECT " + nested("(", "a", strings.Repeat(" + a", 200)+")", 100),
		"subscripts":    "SELECT a" + strings.Repeat("[0]", many),
		"joins":         "FROM t" + strings.Repeat(", t", many),
		"pipes":         "FROM t" + strings.Repeat(" |> LIMIT 1", many),
	} {
		if _, err := parser.Statement(text, parser.Options{}); sqlerr.ClassOf(err) != sqlerr.LimitExceeded {
			t.Errorf("%s: got %.200v, want the limit to be exceeded", name, err)
		}
	}
	for name, text := range map[string]string{
		"columns":         "SELECT a" + strings.Repeat(", a + 1", many),
		"list":            "SELECT a IN (0" + strings.Repeat(", 1", many) + ")",
		"and or":          "SELECT a" + strings.Repeat(" OR a = 1 AND b = 2", many),
		"union":           "SELECT 1" + strings.Repeat(" UNION ALL SELECT a + 1 FROM t, u", many),
		"query or value?": "SELECT " + nested("(", "(SELECT 1)", " + 1)", parser.MaxDepth-10),
	} {
		if _, err := parser.Statement(text, parser.Options{}); err != nil {
			t.Errorf("%s: %.200v", name, err)
		}
	}
}

func TestIncomplete(t *testing.T) {
	for text, want := range map[string]bool{
		"":                      false,
		"-- a note":             false,
		"SELECT 1; -- a note":   false,
		"SELECT (;":             false,
		"SELECT 1":              true,
		"SELECT 1; SELECT":      true,
		"SELECT ';":             true,
		"SELECT `;":             true,
		"SELECT 1 -- ;":         true,
		"SELECT 1; /* /* */ ;":  true,
		"BEGIN SELECT 1;":       true,
		"BEGIN SELECT 1; END ;": false,
	} {
		if got := parser.Incomplete(text, parser.Options{}); got != want {
			t.Errorf("Incomplete(%q) = %v, want %v", text, got, want)
		}
	}
}

func TestNext(t *testing.T) {
	source := &sqlerr.Source{Text: "not read; ; SELECT ';' ;\n-- note"}
	statement, next, err := parser.Next(source, len("not read;"), parser.Options{})
	if err != nil || statement.Position().Text() != "SELECT ';'" || source.Text[next:] != "\n-- note" {
		t.Errorf("got %v, %d, %v", statement, next, err)
	}
}

func TestIdentifierFromParameter(t *testing.T) {
	value := "db.`a; b`"
	opts := parser.Options{Constant: func(ast.Expr) (string, error) { return value, nil }}
	query, err := parser.Query("TABLE IDENTIFIER(:name)", opts)
	if err != nil {
		t.Fatal(err)
	}
	if got := query.(*ast.Table).Name; !reflect.DeepEqual(got, ast.Name{"db", "a; b"}) {
		t.Errorf("got %q", got)
	}
	value = "t UNION SELECT 1"
	if _, err := parser.Query("TABLE IDENTIFIER(:name)", opts); sqlerr.ClassOf(err) != "PARSE_SYNTAX_ERROR" {
		t.Errorf("a value that is not a name gave %v", err)
	}
}
