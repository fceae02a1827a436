package main

import (
	"regexp"
	"slices"
	"strings"
	"testing"
)

func TestPageRank(t *testing.T) {
	var out strings.Builder
	if err := run(t.Context(), &out, "testdata/links.csv"); err != nil {
		t.Fatal(err)
	}
	// These solve home = 0.15 + 0.85 (docs + 0.3) and docs = 0.15 + 0.85 home.
	want := strings.Fields("home 1.919 docs 1.781 blog 0.15 shop 0.15")
	if got := regexp.MustCompile(`home|docs|blog|shop|\d\.\d+`).FindAllString(out.String(), -1); !slices.Equal(got, want) {
		t.Errorf("got\n%s", &out)
	}
}
