package sql_test

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/cockroachdb/datadriven"

	"github.com/gosql/gosql/columnar/text"
	"github.com/gosql/gosql/internal/sqlerr"
	"github.com/gosql/gosql/rdd/cluster"
	"github.com/gosql/gosql/sql"
)

// configurations must all give the same answers.
var configurations = [][2]string{
	{"gosql.optimizer.validate", "true"},
	{"gosql.optimizer.optionalRules", "false"},
	{"gosql.batchSize", "3"},
	{"gosql.partitions", "1"},
	{"gosql.partitions", "7"},
	{"gosql.forceSpill", "true"},
	{"gosql.injectFaults", "true"},
}

// master is where the cases run their queries. Set GOSQL_TEST_MASTER to local-cluster[2,1] to have executors run them.
var master = cmp.Or(os.Getenv("GOSQL_TEST_MASTER"), "local[2]")

func TestMain(m *testing.M) {
	cluster.Init()
	if !strings.HasPrefix(master, "local[") {
		configurations = append(configurations, [2]string{"spark.sql.autoBroadcastJoinThreshold", "-1"})
	}
	m.Run()
}

// TestCases runs the files under testdata/sql. Each file has one session, and one empty folder,
// for each configuration. go test -rewrite records the answers. The directives are:
//
//	sql [rowsort] [schema]   Runs statements, and shows their rows as spark-sql does, or the class of each error.
//	                         rowsort sorts the lines of each result, and schema puts its columns first.
//	sql once                 Runs them under the first configuration alone, as for a plan.
//	file name=PATH           Writes the text to a file in the folder.
//
// In statements and results, $TMP is that folder and $DATA is testdata.
func TestCases(t *testing.T) {
	data, err := filepath.Abs("../testdata")
	check(t, err)
	datadriven.Walk(t, filepath.Join(data, "sql"), func(t *testing.T, path string) {
		t.Parallel()
		runs := make([]caseRun, len(configurations))
		for i, setting := range configurations {
			folder := t.TempDir()
			session := newSession(t, sql.WithMaster(master), sql.WithWarehouse(filepath.Join(folder, "warehouse")), sql.WithConfig(setting[0], setting[1]))
			runs[i] = caseRun{session: session, folder: folder, data: data}
		}
		datadriven.RunTest(t, path, func(t *testing.T, d *datadriven.TestData) string {
			want := runs[0].run(t, d)
			for i := 1; i < len(runs) && !d.HasArg("once"); i++ {
				if got := runs[i].run(t, d); got != want {
					t.Errorf("%s: with %s the answer is\n%s\nand otherwise\n%s", d.Pos, configurations[i], got, want)
				}
			}
			return want
		})
	})
}

type caseRun struct {
	session      *sql.Session
	folder, data string
}

func (c caseRun) run(t *testing.T, d *datadriven.TestData) string {
	switch d.Cmd {
	case "file":
		var name string
		d.ScanArgs(t, "name", &name)
		writeFile(t, filepath.Join(c.folder, name), d.Input+"\n")
		return ""
	case "sql":
		var out strings.Builder
		for frame, err := range c.session.Script(t.Context(), "", strings.NewReplacer("$TMP", c.folder, "$DATA", c.data).Replace(d.Input)) {
			for _, line := range shown(t, d, frame, err) {
				out.WriteString(line + "\n")
			}
		}
		return strings.NewReplacer(c.folder, "$TMP", c.data, "$DATA").Replace(out.String())
	}
	d.Fatalf(t, "unknown directive %s", d.Cmd)
	return ""
}

// shown returns the lines that a case shows for one statement.
func shown(t *testing.T, d *datadriven.TestData, frame *sql.DataFrame, err error) []string {
	var lines []string
	if err == nil {
		lines, err = linesOf(t.Context(), frame)
	}
	if class := sqlerr.ClassOf(err); err != nil {
		if class == "" || class == sqlerr.Internal {
			t.Errorf("%s: %v", d.Pos, err)
		}
		return []string{"error: " + string(class)}
	}
	if d.HasArg("rowsort") {
		slices.Sort(lines)
	}
	var columns []string
	schema, err := frame.Schema(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	for _, field := range schema {
		columns = append(columns, field.Name+":"+field.Type.String())
	}
	if d.HasArg("schema") && columns != nil {
		lines = slices.Insert(lines, 0, strings.Join(columns, "\t"))
	}
	return lines
}

// linesOf returns the rows as spark-sql prints them.
func linesOf(ctx context.Context, frame *sql.DataFrame) ([]string, error) {
	var lines []string
	for batch, err := range frame.Batches(ctx) {
		if err != nil {
			return nil, err
		}
		for row := range batch.Rows {
			cells := make([]string, len(batch.Columns))
			for i, column := range batch.Columns {
				cells[i] = text.Format(column.Value(row), text.Hive, frame.TimeZone())
			}
			lines = append(lines, strings.Join(cells, "\t"))
		}
	}
	return lines, nil
}

// attempt runs one statement, and returns its lines.
func attempt(ctx context.Context, session *sql.Session, statement string, params ...any) (string, error) {
	frame, err := session.SQL(ctx, statement, params...)
	if err != nil {
		return "", err
	}
	lines, err := linesOf(ctx, frame)
	return strings.Join(lines, "\n"), err
}

func expect(t *testing.T, session *sql.Session, statement, want string, params ...any) {
	t.Helper()
	if got, err := attempt(t.Context(), session, statement, params...); got != want || err != nil {
		t.Errorf("%s\ngot  %q, %v\nwant %q", statement, got, err, want)
	}
}

func expectError(t *testing.T, session *sql.Session, statement string, want sqlerr.Class, params ...any) {
	t.Helper()
	if _, err := attempt(t.Context(), session, statement, params...); sqlerr.ClassOf(err) != want {
		t.Errorf("%s\ngot  %v\nwant %s", statement, err, want)
	}
}

func newSession(t *testing.T, options ...sql.Option) *sql.Session {
	t.Helper()
	usual := []sql.Option{sql.WithMaster("local[2]"), sql.WithWarehouse(t.TempDir()), sql.WithConfig("spark.sql.session.timeZone", "UTC")}
	session, err := sql.NewSession(append(usual, options...)...)
	check(t, err)
	t.Cleanup(func() { check(t, session.Close()) })
	return session
}

func writeFile(t *testing.T, path, content string) {
	t.Helper()
	check(t, os.MkdirAll(filepath.Dir(path), 0o777))
	check(t, os.WriteFile(path, []byte(content), 0o666))
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
