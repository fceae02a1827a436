package sql_test

import (
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/gosql/gosql/exec/builtin"
	"github.com/gosql/gosql/exec/function"
)

// documented returns the functions of a family that SQL can call, by name.
func documented(family builtin.Family) []function.Def {
	defs := slices.DeleteFunc(slices.Clone(family.Functions), func(def function.Def) bool { return def.Hidden })
	slices.SortFunc(defs, func(a, b function.Def) int { return strings.Compare(a.Name, b.Name) })
	return defs
}

func TestFunctionExamples(t *testing.T) {
	session := newSession(t)
	for _, family := range builtin.Families() {
		for _, def := range documented(family) {
			if def.Usage == "" || def.Doc == "" || len(def.Examples) == 0 {
				t.Errorf("%s needs a usage, a doc and an example", def.Name)
			}
			for _, example := range def.Examples {
				expect(t, session, example.Query(), example.Want)
			}
		}
	}
}

func TestFunctionReferenceIsCurrent(t *testing.T) {
	const path = "../docs/functions.md"
	want := functionReference()
	if flag.Lookup("rewrite").Value.String() == "true" {
		writeFile(t, path, want)
	}
	got, err := os.ReadFile(path)
	check(t, err)
	if string(got) != want {
		t.Errorf("%s is out of date; run go test ./sql -run FunctionReference -rewrite", path)
	}
}

func functionReference() string {
	var page strings.Builder
	page.WriteString("# Built-in functions\n\n" +
		"<!-- Generated from the declarations in exec/builtin by: go test ./sql -run FunctionReference -rewrite -->\n\n" +
		"Every example is run as a test, in UTC. `DESCRIBE FUNCTION EXTENDED name` shows the same text.\n\n")
	for _, family := range builtin.Families() {
		anchor := strings.NewReplacer(",", "", " ", "-").Replace(strings.ToLower(family.Title))
		fmt.Fprintf(&page, "- [%s](#%s)\n", family.Title, anchor)
	}
	for _, family := range builtin.Families() {
		fmt.Fprintf(&page, "\n## %s\n", family.Title)
		for _, def := range documented(family) {
			fmt.Fprintf(&page, "\n### `%s`\n\n`%s`\n\n%s", def.Name, def.Usage, strings.NewReplacer("<", `\<`, "*", `\*`).Replace(def.Doc))
			if len(def.Aliases) > 0 {
				fmt.Fprintf(&page, " Also named `%s`.", strings.Join(def.Aliases, "`, `"))
			}
			page.WriteString("\n\n```sql\n")
			for _, example := range def.Examples {
				fmt.Fprintf(&page, "%s;\n-- %s\n", example.Query(), strings.ReplaceAll(example.Want, "\n", "\n-- "))
			}
			page.WriteString("```\n")
		}
	}
	return page.String()
}
