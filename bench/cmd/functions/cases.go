package main

import (
	_ "embed"
	"fmt"
	"slices"
	"strings"
)

//go:embed cases.txt
var casesText string

// A timedCase is one line of cases.txt, with its SQL made into whole queries.
type timedCase struct {
	label     string
	functions []string
	// gosql is empty for a constant, and duckdb also if DuckDB lacks the function.
	gosql, duckdb string
}

func parseCases(text string) ([]timedCase, error) {
	var cases []timedCase
	var gosqlQuery, duckdbQuery string
	for number, line := range strings.Split(text, "\n") {
		if line == "" || strings.HasPrefix(line, "#") {
			continue
		}
		fields := strings.Split(line, "; ")
		if len(fields) < 2 || len(fields) > 3 {
			return nil, fmt.Errorf("cases.txt:%d: want 2 or 3 fields, got %d", number+1, len(fields))
		}
		gosql, duckdb := fields[1], fields[len(fields)-1]
		if fields[0] == "query" {
			gosqlQuery, duckdbQuery = gosql, duckdb
			continue
		}
		names, variant, _ := strings.Cut(fields[0], " [")
		c := timedCase{functions: strings.Fields(names)}
		c.label = c.functions[0]
		if variant != "" {
			c.label += " [" + variant
		}
		if gosql != "constant" {
			c.gosql = strings.Replace(gosqlQuery, "@", gosql, 1)
			if duckdb != "-" {
				c.duckdb = strings.Replace(duckdbQuery, "@", duckdb, 1)
			}
		}
		cases = append(cases, c)
	}
	return cases, nil
}

// uncovered returns those of the functions that no case names.
func uncovered(cases []timedCase, functions []string) []string {
	return slices.DeleteFunc(slices.Clone(functions), func(name string) bool {
		return slices.ContainsFunc(cases, func(c timedCase) bool { return slices.Contains(c.functions, name) })
	})
}

// choose returns the cases to time for the functions, or for all if there are none.
// Those that DuckDB has too come first.
func choose(cases []timedCase, functions []string) []timedCase {
	var compared, alone []timedCase
	for _, c := range cases {
		named := slices.ContainsFunc(c.functions, func(name string) bool { return slices.Contains(functions, name) })
		switch {
		case c.gosql == "" || len(functions) > 0 && !named:
		case c.duckdb != "":
			compared = append(compared, c)
		default:
			alone = append(alone, c)
		}
	}
	return append(compared, alone...)
}
