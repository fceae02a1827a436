package main

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

var suggestion = regexp.MustCompile(`(\d+)\D+?(\d+)\D+?(\d\.\d)`)

func TestSuggestsLovedFilms(t *testing.T) {
	var out strings.Builder
	if err := run(t.Context(), nil, &out); err != nil {
		t.Fatal(err)
	}
	first, table, _ := strings.Cut(out.String(), "\n")
	var rmse float64
	if _, err := fmt.Sscanf(first, "error on held-out ratings: %f", &rmse); err != nil || rmse > 0.5 {
		t.Errorf("%s, where guessing the mean gives 0.95", first)
	}
	rows := suggestion.FindAllStringSubmatch(table, -1)
	for _, row := range rows {
		if !strings.HasSuffix(row[2], row[1]) {
			t.Errorf("user %s does not love film %s", row[1], row[2])
		}
	}
	if len(rows) != 9 {
		t.Errorf("got\n%s", table)
	}
}

func TestSuggestsOnlyUnratedFilms(t *testing.T) {
	ratings := "user,film,rating\n"
	for i := 1; i < 200; i++ { // all but user 0's rating of film 0
		ratings += fmt.Sprintf("%d,%d,4\n", i/10, i%10)
	}
	file := filepath.Join(t.TempDir(), "ratings.csv")
	if err := os.WriteFile(file, []byte(ratings), 0o666); err != nil {
		t.Fatal(err)
	}
	var out strings.Builder
	err := run(t.Context(), []string{file}, &out)
	_, table, _ := strings.Cut(out.String(), "\n")
	if rows := suggestion.FindAllStringSubmatch(table, -1); err != nil || len(rows) != 1 || rows[0][1] != "0" || rows[0][2] != "0" {
		t.Errorf("got %v and\n%s", err, &out)
	}
}
