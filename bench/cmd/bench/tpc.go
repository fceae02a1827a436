package main

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
)

// The texts of the TPC queries belong to others, so they are taken from DuckDB's extensions for each run.

// quotedAlias is a name in double quotes, which Spark would read as a string.
var quotedAlias = regexp.MustCompile(`"[^"]*"`)

// A revision changes the text in one file of a suite.
type revision struct {
	suite, file string
	pattern     string
	replacement string
}

var revisions = []revision{
	// The specification scales this threshold.
	{"tpch", "q11", `0\.0001000000`, "0.0001 / $${scale}"},
	// MySQL's dialect has no column list after the alias of a subquery.
	{"tpch", "q13", `(?s)(count\(o_orderkey\))(.*AS c_orders) \([^)]*\)`, "$1 AS c_count$2"},
	// DuckDB divides in floating point, which rounds some exact halves down; Spark divides decimals.
	{"tpcds", "q78.duckdb", `round\((.*),2\) ratio`, "round(CAST($1 AS DECIMAL(38, 12)),2) ratio"},
}

// extensionQueries returns the texts of a TPC suite, by the names that their files would have.
func extensionQueries(ctx context.Context, cfg config) (map[string]string, error) {
	scratch, err := os.MkdirTemp(cfg.cache, "queries-")
	if err != nil {
		return nil, err
	}
	defer removeScratch(scratch)
	exported := filepath.Join(scratch, "queries.json")
	script := fmt.Sprintf("COPY (SELECT printf('q%%02d', query_nr) AS name, query FROM %s_queries()) TO '%s' (ARRAY)", cfg.suite, exported)
	if err := runScript(ctx, cfg, scratch, script); err != nil {
		return nil, err
	}
	content, err := os.ReadFile(exported)
	if err != nil {
		return nil, err
	}
	var rows []struct{ Name, Query string }
	if err := json.Unmarshal(content, &rows); err != nil {
		return nil, err
	}
	files := map[string]string{}
	for _, row := range rows {
		files[row.Name+".duckdb"] = row.Query
		files[row.Name] = quotedAlias.ReplaceAllStringFunc(row.Query, func(alias string) string {
			return strings.ReplaceAll(alias, `"`, "`")
		})
	}
	return files, revise(files, cfg.suite)
}

// revise applies each revision to its file, and to DuckDB's version of that.
func revise(files map[string]string, suite string) error {
	for _, r := range revisions {
		pattern := regexp.MustCompile(r.pattern)
		for name, text := range files {
			if r.suite != suite || name != r.file && name != r.file+".duckdb" {
				continue
			}
			if !pattern.MatchString(text) {
				return fmt.Errorf("DuckDB's text of %s %s has changed", suite, name)
			}
			files[name] = pattern.ReplaceAllString(text, r.replacement)
		}
	}
	return nil
}
