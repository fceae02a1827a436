package streaming_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/gosql/gosql/sql"
	"github.com/gosql/gosql/sql/streaming"
)

// create returns the statement that writes a query to the table out, with what is available.
func create(options, query string) string {
	return "CREATE STREAMING TABLE IF NOT EXISTS out USING parquet LOCATION '$TMP/out' " +
		"OPTIONS (trigger 'available-now', checkpoint '$TMP/ckpt'" + options + ") AS " + query
}

const (
	events = " FROM STREAM json.`$TMP/in` WITH (maxFilesPerTrigger 1)"
	whole  = ", outputMode 'complete'"
)

func TestTableResumes(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	copying := create("", "SELECT n, substring_index(input_file_name(), '/', -1) AS file"+events)
	s.put("in/b.json", `{"n": 1}`)
	s.put("in/empty.json", "")
	s.run(copying)
	s.run(copying)
	s.refuse(strings.Replace(copying, "IF NOT EXISTS", "", 1), "TABLE_OR_VIEW_ALREADY_EXISTS")
	s.refuse(strings.Replace(copying, "$TMP/ckpt", "$TMP/other", 1), "PATH_ALREADY_EXISTS")
	s.run("INSERT INTO out VALUES (0, 'insert')")

	// A file that is moved in keeps its old time. The columns stay those of the first run.
	s.put("in/a.json", `{"m": "more", "n": 2}`)
	check(t, os.Chtimes(s.path("in/a.json"), time.Time{}, time.Now().AddDate(-1, 0, 0)))
	s.put("in/empty.json", `{"n": 3}`)
	s = siteAt(t, s.folder)
	s.run(copying)
	s.expect("SELECT * FROM out", "0 insert; 1 b.json; 2 a.json; 3 empty.json")

	s.put("in/b.json", `{"n": 1}`+"\n"+`{"n": 4}`)
	s.refuse(copying, "STREAMING_SOURCE_FILE_CHANGED", "b.json")
	s.run(strings.Replace(copying, "WITH (", "WITH (ignoreChanges true, ", 1))
	s.expect("SELECT count(*) FROM out", "4")
}

func TestOverwrittenSourceStopsTheStream(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	copying := create("", "SELECT n FROM STREAM t WITH (maxFilesPerTrigger 1)")
	s.run("CREATE TABLE t PARTITIONED BY (p) AS SELECT 0 AS n, 1 AS p")
	s.run("INSERT OVERWRITE t VALUES (1, 1)")
	s.run(copying)
	s.run("INSERT INTO t VALUES (0, 2)")
	s.run("INSERT OVERWRITE t PARTITION (p = 2) VALUES (2)")
	s.run(copying)
	s.run("TRUNCATE TABLE t")
	s.run("INSERT INTO t VALUES (3, 1)")
	s.run(copying)
	s.expect("SELECT * FROM out", "1; 2; 3")

	s.run("INSERT OVERWRITE t SELECT * FROM t")
	s.refuse(copying, "STREAMING_SOURCE_FILE_CHANGED", "overwritten")
	s.expect("SELECT * FROM out", "1; 2; 3")
	s.run(strings.Replace(copying, "WITH (", "WITH (ignoreChanges true, ", 1))
	s.expect("SELECT * FROM out", "1; 2; 3; 3")
}

func TestReplacedSourceStopsTheStream(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	copying := create("", "SELECT n FROM STREAM t")
	s.run("CREATE TABLE t AS SELECT 1 AS n")
	s.run(copying)
	s.run("CREATE OR REPLACE TABLE t AS SELECT * FROM t")
	s.refuse(copying, "STREAMING_SOURCE_FILE_CHANGED", "overwritten")
	s.expect("SELECT * FROM out", "1")
}

func TestMalformedRecordStopsTheStream(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	summing := create(whole, "SELECT sum(n) AS total"+events)
	s.put("in/1.json", `{"n": 1}`)
	s.run(summing)
	s.put("in/2.json", `{"n": 10}`+"\n"+`{"n": oops}`)
	s.put("in/3.json", `{"n": 100}`)
	for range 2 {
		s.refuse(summing, "MALFORMED_RECORD_IN_PARSING", "2.json", "line 2")
		s.expect("SELECT * FROM out", "1")
	}
	s.put("in/2.json", `{"n": 10}`+"\n"+`{"n": 20}`)
	s.run(summing)
	s.expect("SELECT * FROM out", "131")

	s.put("in/4.json", `{"n": "five"}`)
	s.put("in/5.json", `{"n": 1000}`)
	s.refuse(summing, "MALFORMED_RECORD_IN_PARSING", "4.json")
	check(t, os.Remove(s.path("in/4.json")))
	s.run(summing)
	s.expect("SELECT * FROM out", "1131")
}

func TestCheckpointRefusesAnotherQuery(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.put("in/1.json", `{"k": "x", "j": "y", "n": 1}`)
	s.put("other/1.json", `{"k": "x", "n": 1}`)
	const another = "STREAMING_STATEFUL_OPERATOR_NOT_MATCH_IN_STATE_METADATA"
	summing := create(whole, "SELECT k AS key, sum(n) AS total"+events+" WHERE n > 0 GROUP BY 1")
	s.run(summing)
	for _, change := range [][3]string{
		{"SELECT k", "SELECT j", "STATE_STORE_KEY_SCHEMA_NOT_COMPATIBLE"},
		{"sum(n)", "max(n)", "STATE_STORE_VALUE_SCHEMA_NOT_COMPATIBLE"},
		{"sum(n)", "sum(n + 1)", "STATE_STORE_VALUE_SCHEMA_NOT_COMPATIBLE"},
		{"AS total", "AS other", another},
		{"$TMP/in", "$TMP/other", another},
		{"$TMP/ckpt", "$TMP/other", "STATE_STORE_CHECKPOINT_LOCATION_NOT_EMPTY"},
		{"$TMP/ckpt", "$TMP/in/ckpt", "INVALID_OPTIONS"},
		{"'complete'", "'update'", "STREAMING_OUTPUT_MODE"},
		{"USING parquet", "USING json", "INVALID_OPTIONS"},
	} {
		s.refuse(strings.Replace(summing, change[0], change[1], 1), change[2])
	}
	s.put("in/2.json", `{"k": "x", "n": -5}`)
	s.run(strings.Replace(summing, "n > 0", "n < 9", 1))
	s.expect("SELECT * FROM out", "x -4")
	check(t, os.RemoveAll(s.path("out")))
	s.refuse(summing, "STREAMING_OUTPUT_MISMATCH")
}

func TestDamagedCheckpointIsRefused(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.put("in/1.json", `{"n": 1}`)
	s.put("in/2.json", `{"n": 2}`)
	summing := create(whole, "SELECT sum(n) AS total"+events)
	s.run(summing)
	files, err := filepath.Glob(s.path("ckpt/*"))
	if len(files) != 3 || err != nil {
		t.Fatalf("the checkpoint has %v, %v", files, err)
	}
	refused := func(file, how string) {
		_, err := s.attempt(summing)
		if class := sql.ErrorClass(err); class != "CHECKPOINT_FILE_CHECKSUM_VERIFICATION_FAILED" && class != "UNSUPPORTED_FORMAT_VERSION" && class != "STREAMING_OUTPUT_MISMATCH" {
			t.Errorf("with %s %s, the error is %v", file, how, err)
		}
	}
	for _, file := range files {
		sound, err := os.ReadFile(file)
		check(t, err)
		for at := 0; at < len(sound); at += 29 {
			changed := append([]byte{}, sound...)
			changed[at] ^= 1 << (at % 8)
			check(t, os.WriteFile(file, changed, 0o666))
			refused(file, fmt.Sprint("changed at ", at))
			check(t, os.WriteFile(file, sound[:at], 0o666))
			refused(file, fmt.Sprint("cut at ", at))
		}
		check(t, os.Remove(file))
		refused(file, "removed")
		check(t, os.WriteFile(file, sound, 0o666))
	}
	s.put("in/3.json", `{"n": 4}`)
	s.run(summing)
	s.expect("SELECT * FROM out", "7")
}

func TestBackgroundStreams(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.run("CREATE TABLE source (k STRING, n INT)")
	const (
		copying = "CREATE STREAMING TABLE IF NOT EXISTS copy USING csv PARTITIONED BY (k) AS SELECT * FROM STREAM source"
		summing = "CREATE STREAMING TABLE sums OPTIONS (outputMode 'complete', trigger '2 milliseconds') AS SELECT count(*) AS n FROM STREAM(copy)"
	)
	s.run(copying)
	s.run(summing)
	s.refuse(copying, "CONCURRENT_QUERY")
	siteAt(t, s.folder).refuse(copying, "CONCURRENT_QUERY")
	s.refuse("DROP TABLE copy", "CONCURRENT_QUERY")
	s.refuse("SELECT * FROM STREAM source", "CALL_ON_STREAMING_DATASET_UNSUPPORTED")
	// A query sees whole batches, whenever it runs.
	for round := range 8 {
		s.run(fmt.Sprintf("INSERT INTO source VALUES ('a', %d), ('b', %[1]d)", round))
		for range 4 {
			s.expect("SELECT count(*) % 2 FROM copy", "0")
			s.expect("SELECT count(*) <= 1, nvl(sum(n % 2), 0) FROM sums", "true 0")
		}
	}
	for _, q := range streaming.Streams(s.Session) {
		check(t, q.CatchUp(t.Context()))
	}
	s.expect("SELECT * FROM sums", "16")
	s.run("STOP STREAM default.copy")
	s.run("STOP STREAM IF EXISTS absent")
	s.refuse("STOP STREAM sumz", "STREAM_NOT_FOUND", "sums")
	frame, err := s.frame("SHOW STREAMS")
	check(t, err)
	shown, err := sortedRows(t.Context(), frame.Select("name", "state", "mode", "input_rows", "error"))
	if want := "copy stopped append 16 NULL; sums running complete 16 NULL"; shown != want || err != nil {
		t.Errorf("the streams are %s, %v", shown, err)
	}
}

func TestStateCountsAgainstTheBudget(t *testing.T) {
	t.Parallel()
	s := newSite(t, sql.WithMemoryLimit(48<<20))
	s.put("in/1.json", `{"n": 150000}`)
	distinct := create("", "SELECT length(text) AS n FROM (SELECT repeat(id, 40) AS text"+events+
		" LATERAL VIEW explode(sequence(1, n)) AS id) QUALIFY row_number() OVER (PARTITION BY text ORDER BY text) = 1 AND text < '1001'")
	s.refuse(strings.Replace(distinct, " AND text < '1001'", "", 1), "UNABLE_TO_ACQUIRE_MEMORY")
	s.run(distinct)
	s.expect("SELECT count(*) > 0 FROM out", "true")
}

func TestOldFilesAreForgotten(t *testing.T) {
	s := newSite(t)
	copying := create("", "SELECT n FROM STREAM json.`$TMP/in` WITH (maxFileAge '1 day', maxBytesPerTrigger 20)")
	for _, days := range [][]int{{9, 8, 7, 3}, {5, 2}} {
		for _, age := range days {
			name := fmt.Sprintf("in/%d.json", age)
			s.put(name, fmt.Sprintf(`{"n": %d}`, age))
			check(t, os.Chtimes(s.path(name), time.Time{}, time.Now().AddDate(0, 0, -age)))
		}
		s.run(copying)
		copying = strings.Replace(copying, "maxFileAge '1 day',", "", 1)
	}
	s.expect("SELECT * FROM out", "2; 3; 7; 8; 9")
	if last := streaming.Streams(s.Session)[0].Status().Recent[0]; last.Batch != 2 {
		t.Errorf("two files fit in a batch, and the fifth is in %+v", last)
	}
}

// TestCheckpointVersion1 resumes from a checkpoint as the first format wrote it. It has a snapshot, a commit after
// that, and the plan of a batch that failed on 3.json. With GOSQL_WRITE_FIXTURE set it writes a new one there.
func TestCheckpointVersion1(t *testing.T) {
	const query = "CREATE STREAMING TABLE IF NOT EXISTS out LOCATION 'out' OPTIONS (trigger 'available-now') AS " +
		"WITH e AS (SELECT * FROM STREAM json.`in` WITH (maxFilesPerTrigger 1) WATERMARK timestamp_seconds(t) AS ts DELAY OF INTERVAL 1 HOUR " +
		"QUALIFY row_number() OVER (PARTITION BY k, ts ORDER BY k) = 1) " +
		"SELECT l.k, count(*) AS a, sum(r.t) AS b, avg(CAST(l.t AS DECIMAL(9, 2))) AS c, min(r.k) AS d, stddev_pop(l.t) AS e, " +
		"collect_set(l.t) AS f, approx_count_distinct(l.t) AS g, median(l.t) AS h, approx_percentile(l.t, 1) AS i, first(l.t) AS j " +
		"FROM e AS l LEFT JOIN e AS r ON l.k = r.k AND r.ts BETWEEN l.ts AND l.ts + INTERVAL 1 SECOND GROUP BY l.k, window(l.ts, '1 day')"
	fixture, err := filepath.Abs("testdata/checkpoint-v1")
	check(t, err)
	s := newSite(t)
	if to := os.Getenv("GOSQL_WRITE_FIXTURE"); to != "" {
		fixture = to
		s := siteAt(t, to, sql.WithWarehouse(t.TempDir()))
		t.Chdir(to)
		for i := range 34 {
			s.put(fmt.Sprintf("in/0-%02d.json", i), fmt.Sprintf(`{"k": "x", "t": %d}`, 1+i%17/16*2+i/33))
		}
		s.run(query)
		check(t, os.RemoveAll("in"))
		s.put("in/3.json", "{")
		s.refuse(query, "MALFORMED_RECORD_IN_PARSING")
	}
	check(t, os.CopyFS(s.folder, os.DirFS(fixture)))
	t.Chdir(s.folder)
	s.put("in/3.json", `{"k": "x", "t": 1}`+"\n"+`{"k": "x", "t": 5}`+"\n"+`{"k": "y", "t": 999999}`)
	s.run(query)
	s.expect("SELECT k, a, b, c, d, round(e, 3), sort_array(f), g, h, i, j FROM out", "x 6 22 3.333333 x 1.247 [1,3,4,5] 4 3.5 5 1")
}
