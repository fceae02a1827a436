package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// query is one benchmark case.
type query struct {
	name     string
	spark    string // NAME.sql, for gosql and Spark
	duckdb   string // NAME.duckdb.sql, or the same text
	readBack string // NAME.check.sql: if set, the case writes to ${out} and this yields its answer
}

// queryFiles returns the text of each .sql file of the suite, by its name without that ending.
func queryFiles(ctx context.Context, cfg config) (map[string]string, error) {
	if cfg.queries == "" {
		return extensionQueries(ctx, cfg)
	}
	entries, err := os.ReadDir(cfg.queries)
	if err != nil {
		return nil, err
	}
	files := map[string]string{}
	for _, entry := range entries {
		stem, ok := strings.CutSuffix(entry.Name(), ".sql")
		if !ok {
			continue
		}
		text, err := os.ReadFile(filepath.Join(cfg.queries, entry.Name()))
		if err != nil {
			return nil, err
		}
		files[stem] = string(text)
	}
	return files, nil
}

// loadQueries returns the cases that --only names, or else all.
func loadQueries(ctx context.Context, cfg config) ([]query, error) {
	files, err := queryFiles(ctx, cfg)
	if err != nil {
		return nil, err
	}
	names := slices.DeleteFunc(slices.Sorted(maps.Keys(files)), func(stem string) bool { return strings.Contains(stem, ".") })
	dir := cmp.Or(cfg.queries, cfg.suite)
	only := cfg.only
	if len(names) == 0 {
		return nil, errors.New("no queries in " + dir)
	}
	if len(only) == 0 {
		only = names
	}
	var queries []query
	for _, name := range only {
		if !slices.Contains(names, name) || len(splitStatements(files[name])) == 0 {
			return nil, fmt.Errorf("no query %q in %s", name, dir)
		}
		q := query{name: name, spark: files[name], duckdb: files[name+".duckdb"], readBack: files[name+".check"]}
		if q.duckdb == "" {
			q.duckdb = q.spark
		}
		queries = append(queries, q)
	}
	return queries, nil
}

// declare returns one statement per table that text names; format takes the name and the path.
func declare(format, text string, data dataset) []string {
	var statements []string
	for _, table := range tablesNamed(text, data.tables) {
		statements = append(statements, fmt.Sprintf(format, table, data.path(table)))
	}
	return statements
}

// sparkStatements returns the table declarations and the case's own statements.
func (q query) sparkStatements(data dataset, out string) (setup, body []string) {
	setup = declare("CREATE TEMPORARY VIEW %s USING parquet OPTIONS (path '%s')", q.spark, data)
	return setup, data.statements(q.spark, out)
}

func (q query) gosqlScript(data dataset, out, dialect string) string {
	setup, body := q.sparkStatements(data, out)
	if dialect != "" {
		setup = append(setup, "SET gosql.dialect = "+dialect)
	}
	return joinStatements(slices.Concat(setup, body))
}

func (q query) duckdbScript(data dataset, out string) string {
	setup := declare("CREATE TEMPORARY VIEW %s AS FROM read_parquet('%s')", q.duckdb, data)
	if len(setup) > 0 {
		// Without the cache DuckDB parses a footer for the view and again for each use of it.
		setup = slices.Insert(setup, 0, "SET parquet_metadata_cache = true")
	}
	body := data.statements(q.duckdb, out)
	if q.readBack == "" {
		body = printLast(body)
	}
	return joinStatements(slices.Concat(setup, body))
}

func (q query) readBackScript(out string) string {
	return joinStatements(printLast(splitStatements(expand(q.readBack, "out", out))))
}

// printLast makes DuckDB print the result of the last statement as CSV.
func printLast(statements []string) []string {
	if last := len(statements) - 1; last >= 0 {
		statements[last] = "COPY (\n" + statements[last] + "\n) TO '/dev/stdout' (FORMAT csv, HEADER)"
	}
	return statements
}
