package main

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gosql/gosql/catalyst/ast"
	"github.com/gosql/gosql/exec/builtin"
	"github.com/gosql/gosql/sql/parser"
)

func TestConstructorsAreCurrent(t *testing.T) {
	want, err := generate()
	if err != nil {
		t.Fatal(err)
	}
	got, err := os.ReadFile(filepath.Join("..", "..", fileName))
	if err != nil || !bytes.Equal(got, want) {
		t.Fatalf("the constructors are out of date (%v): run go generate ./sql/functions", err)
	}
}

// A signature is read from a function's usage, so it must admit each of the function's own examples.
func TestSignaturesAdmitTheExamples(t *testing.T) {
	registry := builtin.Registry()
	for _, name := range registry.Names() {
		def := registry.Lookup(name)
		required, more := parametersOf(def)
		for _, example := range def.Examples {
			parsed, _ := parser.Expr(strings.TrimPrefix(example.SQL, "SELECT "), parser.Options{})
			if call, ok := parsed.(*ast.Call); ok && call.Name == name && (len(call.Args) < len(required) || len(call.Args) > len(required) && more == "") {
				t.Errorf("%s has the parameters %v %s, which do not admit %s", name, required, more, example.SQL)
			}
		}
	}
}
