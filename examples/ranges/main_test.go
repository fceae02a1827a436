package main

import (
	"regexp"
	"slices"
	"strings"
	"testing"
)

func TestRanges(t *testing.T) {
	var out strings.Builder
	if err := run(t.Context(), &out); err != nil {
		t.Fatal(err)
	}
	got := regexp.MustCompile(`\d+`).FindAllString(out.String(), -1)
	want := strings.Fields("0 2 4 6 8 10 12 14 16 18 100 200 300 400 500 600 700 800 900")
	slices.Sort(got)
	slices.Sort(want)
	if !slices.Equal(got, want) {
		t.Errorf("got\n%s", &out)
	}
}
