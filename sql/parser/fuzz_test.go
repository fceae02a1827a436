package parser_test

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/gosql/gosql/catalyst/ast"
	"github.com/gosql/gosql/internal/sqlerr"
	"github.com/gosql/gosql/sql/parser"
)

// FuzzScript checks that any text gives trees whose nodes all have places, or errors that have.
func FuzzScript(f *testing.F) {
	for _, line := range caseLines(f) {
		f.Add(line)
	}
	f.Fuzz(checkText)
}

// TestTruncated cuts each case short at every blank, as someone typing does.
func TestTruncated(t *testing.T) {
	for _, line := range caseLines(t) {
		for i, r := range line {
			if r == ' ' {
				checkText(t, line[:i])
			}
		}
	}
}

// caseLines returns the inputs in testdata.
func caseLines(tb testing.TB) []string {
	paths, err := filepath.Glob("testdata/*.txt")
	if err != nil || len(paths) == 0 {
		tb.Fatalf("no cases: %v", err)
	}
	var lines []string
	for _, path := range paths {
		text, err := os.ReadFile(path)
		if err != nil {
			tb.Fatal(err)
		}
		for block := range strings.SplitSeq(string(text), "\n\n") {
			input, _, _ := strings.Cut(block, "\n----")
			lines = append(lines, strings.Split(input, "\n")[1:]...)
		}
	}
	return lines
}

func checkText(t *testing.T, text string) {
	check := func(tree any, err error) {
		if err == nil {
			checkPositions(t, text, reflect.ValueOf(tree))
			return
		}
		e, ok := errors.AsType[*sqlerr.Error](err)
		if !ok || !e.Pos.Known() || strings.HasPrefix(e.Error(), "["+string(sqlerr.Internal)) {
			t.Fatalf("%q: %v", text, err)
		}
	}
	check(parser.Expr(text, parser.Options{}))
	check(parser.TypeOrSchema(text, parser.Options{}))
	script := parser.NewScript("", text)
	for {
		statement, err := script.Next(parser.Options{})
		if errors.Is(err, io.EOF) {
			return
		}
		check(statement, err)
	}
}

func checkPositions(t *testing.T, text string, v reflect.Value) {
	switch v.Kind() {
	case reflect.Pointer, reflect.Interface:
		checkPositions(t, text, v.Elem())
	case reflect.Slice:
		for i := range v.Len() {
			checkPositions(t, text, v.Index(i))
		}
	case reflect.Struct:
		if node, ok := v.Interface().(ast.Node); ok && node.Position().Text() == "" {
			t.Fatalf("%q: a %s has no place", text, v.Type())
		}
		for field, value := range v.Fields() {
			if !field.Anonymous {
				checkPositions(t, text, value)
			}
		}
	}
}
