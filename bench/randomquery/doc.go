// Package randomquery makes seeded random tables and queries that mean the same in Spark SQL and in DuckDB,
// and that have one right answer. Its test runs them in gosql under several settings, and in DuckDB:
//
//	GOSQL=/path/to/gosql go test ./randomquery -seed 1 -queries 100000 -timeout 0
//
// Two corners in which Spark and DuckDB disagree are left out: an IN subquery whose NULL can be told from
// false, and grouping sets that include the empty set over no rows.
package randomquery
