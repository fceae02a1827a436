// Package oracle_test compares streams, batch by batch, with what Spark 4.1 emitted for them.
//
// A case in testdata is a line "stream ARGUMENTS", a query of the views that [defineViews] makes, and
// below "----" what record.py recorded. Its input is the files of testdata/input, one to a batch.
//
//	mode=MODE         the output mode
//	restart=N         run on the first N files, and then again from the checkpoint on the rest
//	unique=(COLUMNS)  drop the query's duplicates
//	within=(COLUMNS)  drop its duplicates within the watermark
package oracle_test

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/cockroachdb/datadriven"

	"github.com/gosql/gosql/internal/sqlerr"
	"github.com/gosql/gosql/rdd/cluster"
	"github.com/gosql/gosql/sql"
	"github.com/gosql/gosql/sql/streaming"
)

func TestMain(m *testing.M) {
	cluster.Init()
	m.Run()
}

func TestStreamsEmitWhatSparkDid(t *testing.T) {
	files, err := filepath.Glob("testdata/*.txt")
	if err != nil || len(files) == 0 {
		t.Fatalf("no cases: %v", err)
	}
	var cases []datadriven.TestData
	for _, file := range files {
		datadriven.RunTest(t, file, func(_ *testing.T, d *datadriven.TestData) string {
			cases = append(cases, *d)
			return d.Expected // which only record.py may rewrite
		})
	}
	for _, d := range cases {
		t.Run(filepath.Base(d.Pos), func(t *testing.T) {
			t.Parallel()
			compare(t, d.Input, replay(t, &d), d.Expected)
		})
	}
}

func compare(t *testing.T, query, got, want string) {
	ours, sparks := strings.Split(got, "batch "), strings.Split(want, "batch ")
	for i := range max(len(ours), len(sparks)) {
		ours, sparks = append(ours, ""), append(sparks, "")
		if ours[i] != sparks[i] {
			t.Fatalf("%s\ngosql: %s\nSpark: %s", query, ours[i], sparks[i])
		}
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func defineViews(t *testing.T, session *sql.Session, folder string) {
	events := streaming.Read(session).Format("json").Schema("id INT, who STRING, kind STRING, amount INT, ts TIMESTAMP").
		Option("maxFilesPerTrigger", 1).Load(folder)
	teams, err := session.SQL(t.Context(), "SELECT * FROM VALUES ('ann', 'red'), ('bob', 'red'), ('bob', 'blue'), ('cy', NULL), (NULL, 'none') t(who, team)")
	must(t, err)
	for name, rows := range map[string]*sql.DataFrame{
		"events": events,
		"timed":  streaming.WithWatermark(events, "ts", 10*time.Second),
		"views":  streaming.WithWatermark(events.Where(sql.Expr("kind = 'view'")), "ts", 10*time.Second),
		"clicks": streaming.WithWatermark(events.Where(sql.Expr("kind = 'click'")), "ts", 5*time.Second),
		"teams":  teams,
	} {
		must(t, rows.CreateOrReplaceTempView(t.Context(), name))
	}
}

// replay returns the lines that record.py would write for gosql.
func replay(t *testing.T, d *datadriven.TestData) (lines string) {
	input, err := filepath.Glob("testdata/input/*")
	must(t, err)
	folder := t.TempDir()
	checkpoint := t.TempDir()
	restart := len(input)
	d.MaybeScanArgs(t, "restart", &restart)
	for position, file := range input {
		content, err := os.ReadFile(file)
		must(t, err)
		copied := filepath.Join(folder, filepath.Base(file))
		modified := time.Unix(1_700_000_000+int64(position), 0)
		must(t, os.WriteFile(copied, content, 0o600))
		must(t, os.Chtimes(copied, modified, modified))
		if delivered := position + 1; delivered == restart || delivered == len(input) {
			lines += drain(t, d, folder, checkpoint)
		}
	}
	return lines
}

// drain runs a stream, in a new session, over the files that are there.
func drain(t *testing.T, d *datadriven.TestData, folder, checkpoint string) (lines string) {
	master := cmp.Or(os.Getenv("GOSQL_TEST_MASTER"), "local[2]")
	session, err := sql.NewSession(sql.WithMaster(master), sql.WithWarehouse(t.TempDir()), sql.WithConfig("spark.sql.session.timeZone", "UTC"))
	must(t, err)
	defer func() { must(t, session.Close()) }()
	defineViews(t, session, folder)
	rows, err := session.SQL(t.Context(), d.Input)
	must(t, err)
	if columns, given := d.Arg("unique"); given {
		var keys []any
		for _, name := range columns.Vals {
			keys = append(keys, name)
		}
		rows = rows.DropDuplicates(keys...)
	}
	if columns, given := d.Arg("within"); given {
		rows = streaming.DropDuplicatesWithinWatermark(rows, columns.Vals...)
	}
	var mode string
	d.ScanArgs(t, "mode", &mode)
	modes := map[string]streaming.OutputMode{"append": streaming.Append, "update": streaming.Update, "complete": streaming.Complete}

	emitted := map[int64][]string{}
	writer := streaming.Write(rows).OutputMode(modes[mode]).Checkpoint(checkpoint).Trigger(streaming.AvailableNow())
	query, err := writer.ForEachBatch(t.Context(), func(ctx context.Context, batch *sql.DataFrame, id int64) (err error) {
		emitted[id], err = sql.Collect[string](ctx, batch.SelectExpr("concat(CAST(struct(*) AS STRING), '\\n')"))
		return err
	})
	if class := sqlerr.ClassOf(err); strings.Contains(string(class), "STREAM") || class == sqlerr.Unsupported {
		t.Log(err)
		return "refused\n"
	}
	must(t, err)
	must(t, query.Wait(t.Context()))
	for _, progress := range query.Status().Recent {
		lines += fmt.Sprint("batch ", progress.Batch)
		if !progress.Watermark.IsZero() {
			lines += progress.Watermark.UTC().Format(" watermark 2006-01-02T15:04:05.000Z")
		}
		lines += "\n" + strings.Join(slices.Sorted(slices.Values(emitted[progress.Batch])), "")
	}
	return lines
}
