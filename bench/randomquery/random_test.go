package randomquery_test

import (
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/gosql/gosql/bench/randomquery"
)

var (
	firstSeed = flag.Uint64("seed", 1, "the seed of the first round; each later round takes the next")
	total     = flag.Int("queries", 1000, "the number of queries")
)

// roundSize is the number of queries that share a seed, their tables and a gosql process.
const roundSize = 250

// maxUnanswered is the number of queries in a round on which DuckDB may break down.
const maxUnanswered = 2

// An answer is the rows of a query, each as one line, or its error.
type answer struct {
	rows    []string
	failure string
}

func TestRandomQueries(t *testing.T) {
	binary := os.Getenv("GOSQL")
	if binary == "" {
		t.Skip("set GOSQL to the path of a gosql binary")
	}
	for done := 0; done < *total; done += roundSize {
		seed := *firstSeed + uint64(done/roundSize)
		t.Run(fmt.Sprint("seed", seed), func(t *testing.T) { runRound(t, binary, seed, min(roundSize, *total-done)) })
	}
}

// configurations returns the settings to try. The last goes through all combinations as the seed grows.
func configurations(seed uint64) [][]string {
	return [][]string{
		{"gosql.optimizer.validate=true"},
		{"gosql.optimizer.optionalRules=false"},
		{
			fmt.Sprint("gosql.batchSize=", []int{1, 3, 7, 64}[seed%4]),
			fmt.Sprint("gosql.partitions=", []int{1, 2, 7}[seed%3]),
			fmt.Sprint("gosql.forceSpill=", seed%5 == 0),
		},
	}
}

func runRound(t *testing.T, binary string, seed uint64, count int) {
	generator := randomquery.New(seed)
	folder := t.TempDir()
	var tables, views []string
	for i, table := range generator.Tables {
		path := filepath.Join(folder, table.Name+".parquet")
		tables = append(tables, fmt.Sprintf("CREATE TABLE %s AS %s; COPY %[1]s TO '%[3]s'", table.Name, table.Query, path))
		query := table.Query
		if seed>>i&1 == 0 { // files bring statistics, dictionaries and filters in the scan
			query = "SELECT * FROM parquet.`" + path + "`"
		}
		views = append(views, fmt.Sprintf("CREATE TEMPORARY VIEW %s AS %s", table.Name, query))
	}
	reference := openDuckDB(t, tables)
	queries, wanted := make([]randomquery.Query, count), make([]answer, count)
	for i := range queries {
		queries[i] = generator.Next()
		wanted[i] = reference.query(queries[i].SQL)
	}
	unanswered := 0
	for _, settings := range configurations(seed) {
		for i, got := range runGosql(t, binary, settings, views, queries) {
			switch q := queries[i]; {
			case same(got, wanted[i], q.Ordered):
			case same(got, reference.queryAsWritten(q.SQL), q.Ordered):
				t.Logf("query %d: DuckDB agrees with gosql only when its optimizer is off", i)
			case strings.HasPrefix(wanted[i].failure, "INTERNAL Error") && got.failure == "" && unanswered < maxUnanswered:
				t.Logf("query %d: DuckDB has an internal error, so gosql is compared with itself", i)
				wanted[i] = got
				unanswered++
			default:
				t.Errorf("query %d, with %s:\n%s\ngosql:  %s\nDuckDB: %s", i, settings, q.SQL, got, wanted[i])
			}
		}
	}
	if t.Failed() {
		for _, table := range generator.Tables {
			t.Logf("CREATE TEMPORARY VIEW %s AS %s;", table.Name, table.Query)
		}
	}
}

// runGosql answers the queries in one process.
func runGosql(t *testing.T, binary string, settings, setup []string, queries []randomquery.Query) []answer {
	const marker = "end of answer"
	script := strings.Join(setup, ";\n") + ";\n"
	for _, q := range queries {
		script += q.SQL + ";\nSELECT '" + marker + "';\n"
	}
	cmd := exec.CommandContext(t.Context(), binary, "--format", "hive", "--keep-going", "--master", "local[2]")
	for _, setting := range settings {
		cmd.Args = append(cmd.Args, "--conf", setting)
	}
	cmd.Stdin = strings.NewReader(script)
	output, err := cmd.CombinedOutput()
	parts := strings.Split(string(output), marker+"\n")
	if len(parts) != len(queries)+1 {
		t.Fatalf("with %s, gosql stopped at query %d: %v\n%s", settings, len(parts)-1, err, parts[len(parts)-1])
	}
	answers := make([]answer, len(queries))
	for i := range answers {
		if _, message, failed := strings.Cut(parts[i], "Error: "); failed {
			answers[i].failure, _, _ = strings.Cut(message, "\n")
			continue
		}
		for line := range strings.Lines(parts[i]) {
			answers[i].rows = append(answers[i].rows, rowOf(strings.Split(strings.TrimSuffix(line, "\n"), "\t")))
		}
	}
	return answers
}

// rowOf joins cells, spelling every number one way: the engines differ in scales and exponents.
func rowOf(cells []string) string {
	for i, cell := range cells {
		if number, err := strconv.ParseFloat(cell, 64); err == nil && strings.Contains(cell, ".") {
			cells[i] = strconv.FormatFloat(number, 'f', -1, 64)
		}
	}
	return strings.Join(cells, "|")
}

func same(got, want answer, ordered bool) bool {
	if !ordered {
		slices.Sort(got.rows)
		slices.Sort(want.rows)
	}
	return got.failure == "" && want.failure == "" && slices.Equal(got.rows, want.rows)
}

func (a answer) String() string {
	if a.failure != "" {
		return a.failure
	}
	return fmt.Sprintf("%d rows %q", len(a.rows), a.rows[:min(len(a.rows), 20)])
}
