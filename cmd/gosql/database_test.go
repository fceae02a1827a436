package main

import (
	"bytes"
	"context"
	"crypto/rand"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gosql/gosql/internal/sqlerr"
	"github.com/gosql/gosql/sql"
)

// A script runs statements in sessions that share a warehouse, after a preamble.
type script struct {
	t        *testing.T
	flags    []string
	preamble string
}

func newScript(t *testing.T) script {
	return script{t: t, flags: []string{"--format", "csv", "--warehouse", t.TempDir(), "--conf", "spark.sql.session.timeZone=UTC"}}
}

func (s script) with(statement string) script {
	s.preamble += statement + ";\n"
	return s
}

// try returns the rows without their header, joined by spaces, and any error.
func (s script) try(statements string) (rows, failure string) {
	var stdout, stderr bytes.Buffer
	run(context.Background(), append([]string{"-e", s.preamble + statements}, s.flags...), strings.NewReader(""), &stdout, &stderr)
	_, rows, _ = strings.Cut(strings.TrimSpace(stdout.String()), "\n")
	return strings.ReplaceAll(rows, "\n", " "), stderr.String()
}

func (s script) must(statements string) string {
	s.t.Helper()
	rows, failure := s.try(statements)
	if failure != "" {
		s.t.Fatalf("%s\n%s", statements, failure)
	}
	return rows
}

func (s script) gives(statements, want string) {
	s.t.Helper()
	if got, failure := s.try(statements); got != want || failure != "" {
		s.t.Errorf("%s\n got %s%s\nwant %s", statements, got, failure, want)
	}
}

func (s script) fails(statements, want string) {
	s.t.Helper()
	if got, failure := s.try(statements); !strings.Contains(failure, want) || strings.Contains(failure, testPassword) {
		s.t.Errorf("%s\n got %s%s\nwant an error with %s and no password", statements, got, failure, want)
	}
}

const testPassword = "test-secret"

// A database is a server under test, with a table name that is free.
type database struct {
	script
	url, table string
}

func newDatabase(t *testing.T, variable string) database {
	url := os.Getenv(variable)
	if variable == "" {
		url = "sqlite:" + filepath.Join(t.TempDir(), "test.db")
	} else if url == "" {
		t.Skip(variable + " names no server")
	}
	d := database{newScript(t), "jdbc:" + url, "t_" + strings.ToLower(rand.Text())}
	if variable == "" {
		d.must("CREATE TABLE first USING jdbc OPTIONS (" + d.options("first") + ") AS SELECT 1 AS x")
	}
	t.Cleanup(func() { d.exec("DROP TABLE IF EXISTS @") })
	return d
}

// options has no password, as a stored table needs.
func (d database) options(table string) string {
	user, rest, _ := strings.Cut(d.url, "@")
	if rest == "" {
		return fmt.Sprintf("url '%s', dbtable '%s'", d.url, table)
	}
	at := strings.LastIndexByte(user, ':')
	d.t.Setenv("GOSQL_TEST_PASSWORD", user[at+1:])
	return fmt.Sprintf("url '%s@%s', passwordEnv 'GOSQL_TEST_PASSWORD', dbtable '%s'", user[:at], rest, table)
}

// exec runs the database's own statements, in which @ is the table.
func (d database) exec(statements ...string) {
	d.t.Helper()
	for _, statement := range statements {
		statement = strings.ReplaceAll(statement, "@", d.table)
		if strings.HasPrefix(d.url, "jdbc:sqlite") {
			statement = "PRAGMA query_only = 0; " + statement
		}
		d.must(fmt.Sprintf("CREATE TEMP VIEW v USING jdbc OPTIONS (url '%s', query 'SELECT 1 AS x', sessionInitStatement %q)", d.url, statement))
	}
}

// view returns a script in which v is the table.
func (d database) view(options string) script {
	return d.with(fmt.Sprintf("CREATE TEMP VIEW v USING jdbc OPTIONS (url '%s', dbtable '%s'%s)", d.url, d.table, options))
}

func eachDatabase(t *testing.T, test func(d database)) {
	for name, variable := range map[string]string{"sqlite": "", "postgres": "GOSQL_TEST_POSTGRES", "mysql": "GOSQL_TEST_MYSQL"} {
		t.Run(name, func(t *testing.T) { test(newDatabase(t, variable)) })
	}
}

func TestDatabaseRoundTrip(t *testing.T) {
	const rows = "SELECT * FROM VALUES" +
		` (true, -128Y, 7S, -2147483648, 9223372036854775807, 0.1F, 1e-300, 12.34, -12345678901234567890.123456789012345678,` +
		` 'a\tb\\N''"\n😀', X'00FF5C', DATE'0001-01-01', TIMESTAMP'2024-02-29 01:02:03.000004', TIMESTAMP_NTZ'9999-12-31 23:59:59.999999'),` +
		` (false, 0Y, 0S, 0, 0, 0F, 0D, 0, 0, '', X'', DATE'2000-01-01', TIMESTAMP'2000-01-01', TIMESTAMP_NTZ'1500-01-01'),` +
		` (NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL)` +
		" t(b, y, s, i, l, f, d, n, w, `it's \"a\" ``name`, x, day, ts, ntz)"
	eachDatabase(t, func(d database) {
		s := d.with("SET TIME ZONE 'Asia/Kolkata'")
		s.must("CREATE TABLE copy USING jdbc OPTIONS (" + d.options(d.table) + ") AS " + rows)
		s.gives("SELECT count(*) FROM copy", "3")
		s.gives("SELECT count(*) FROM ("+rows+" INTERSECT SELECT * FROM copy)", "3")
	})
}

func TestDatabasePushDownChangesNoAnswer(t *testing.T) {
	eachDatabase(t, func(d database) {
		collation := map[byte]string{'s': "COLLATE NOCASE", 'p': `COLLATE "und-x-icu"`, 'm': "COLLATE utf8mb4_general_ci"}[d.url[len("jdbc:")]]
		d.exec("CREATE TABLE @ (i INT, w VARCHAR(9) "+collation+", n DECIMAL(15, 2), f FLOAT4, day DATE, ts TIMESTAMP(6) NULL)",
			"INSERT INTO @ VALUES (1, 'a', 1.10, 0.1, '2020-01-01', '2020-11-01 01:30:00'), (2, 'B', 9999999999999.99, 2, '2020-06-01', NULL),"+
				" (-50, 'b', NULL, NULL, NULL, '2020-01-01 00:00:00.5'), (99, 'b ', -3, -1, '2021-01-01', NULL), (NULL, 'é', 1.1, 0, NULL, NULL), (3, NULL, 0, 0, NULL, NULL)")
		var queries []string
		for _, filter := range []string{
			"true", "w < 'b'", "w = 'b'", "w <> 'b'", "w IN ('é', 'A', '''; --')", "w LIKE 'b%'", "w = ''", "w IS NULL", "i > 1 AND n <= 1.1", "i IN (1, 99)",
			"n = 9999999999999.99", "f = 0.1F", "f < double('NaN')", "day >= '2020-06-01'", "day < DATE'+12345-01-01'", "ts > '2020-01-01'", "i < 0 AND i > 0",
		} {
			queries = append(queries, "SELECT * FROM v WHERE "+filter+" ORDER BY ALL", "SELECT count(*) FROM (SELECT i FROM v WHERE "+filter+" LIMIT 2)",
				"SELECT count(*), count(n), sum(i), sum(n), min(n), max(day) FROM v WHERE "+filter)
		}
		queries = append(queries, "SELECT w, count(*), min(w) FROM v GROUP BY w ORDER BY w", "SELECT min(w), max(w), min(ts) FROM v", "SELECT DISTINCT n FROM v ORDER BY n",
			"SELECT a.i FROM v a JOIN v b ON a.w = b.w WHERE b.i = 2")
		all := "SET TIME ZONE 'America/New_York';" + strings.Join(queries, ";\n")
		want := d.view(", pushDownPredicate false, pushDownLimit false, pushDownAggregate false").must(all)
		d.view("").gives(all, want)
		d.view("").gives("SELECT w FROM v WHERE w < 'b' ORDER BY w", "B a")
		for _, partitions := range []string{"'i', lowerBound 0, upperBound 4", "'day', lowerBound '2020-02-01', upperBound '2020-12-01'", "'TS', lowerBound '2020-01-01', upperBound '2021-01-01'"} {
			d.view(", numPartitions 4, partitionColumn "+partitions).gives("SELECT i FROM v ORDER BY i", " -50 1 2 3 99")
		}
		if plan := d.view("").must("EXPLAIN SELECT w FROM v WHERE i = 2"); !strings.Contains(plan, " IN (") || strings.Contains(plan, testPassword) {
			d.t.Errorf("the plan should show the filter and no password: %s", plan)
		}
	})
}

func TestDatabaseWriteIsAllOrNothing(t *testing.T) {
	eachDatabase(t, func(d database) {
		d.exec("CREATE TABLE @ (id BIGINT PRIMARY KEY)")
		const total, failing = "SELECT count(*), sum(id) FROM v", "SELECT if(id = 4999, raise_error('late'), id + 9000) AS id FROM range(5000)"
		s := d.view(", partitionColumn 'id', lowerBound 0, upperBound 5000, numPartitions 3")
		s.gives("INSERT INTO v SELECT * FROM range(5000);"+total, "5000,12497500")
		s.fails("INSERT INTO v SELECT 9999 - id FROM range(5001)", "FAILED_JDBC")
		s.fails("INSERT OVERWRITE v "+failing, "late")
		replace := "CREATE OR REPLACE TABLE copy USING jdbc OPTIONS (" + d.options(d.table) + ") AS "
		s.fails(replace+failing, "late")
		s.fails("CREATE TABLE copy USING jdbc OPTIONS ("+d.options(d.table)+") AS SELECT 1 AS id", "TABLE_OR_VIEW_ALREADY_EXISTS")
		s.gives(total, "5000,12497500")
		s.gives("INSERT OVERWRITE v SELECT id + 1 FROM v;"+total, "5000,12502500")
		s.gives(replace+"SELECT id, 'x' AS more FROM v WHERE id < 3; SELECT * FROM copy ORDER BY id", "1,x 2,x")
		s.gives("DROP TABLE copy;"+total, "2,3")
		s.fails("SELECT * FROM v WITH (url = 'jdbc:sqlite:other.db')", "INVALID_OPTIONS")
	})
}

func TestDatabaseSaveModes(t *testing.T) {
	session, err := sql.NewSession(sql.WithWarehouse(t.TempDir()))
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = session.Close() }()
	rows, err := session.SQL(t.Context(), "SELECT * FROM range(3)")
	if err != nil {
		t.Fatal(err)
	}
	eachDatabase(t, func(d database) {
		for _, step := range []struct {
			mode  sql.SaveMode
			class sqlerr.Class
			rows  string
		}{
			{sql.Append, "", "3"}, {sql.ErrorIfExists, "TABLE_OR_VIEW_ALREADY_EXISTS", "3"}, {sql.Append, "", "6"}, {sql.Ignore, "", "6"}, {sql.Overwrite, "", "3"},
		} {
			if err := rows.Write().Mode(step.mode).JDBC(t.Context(), d.url, d.table); sqlerr.ClassOf(err) != step.class {
				d.t.Errorf("mode %d: got %v, want %q", step.mode, err, step.class)
			}
			d.view("").gives("SELECT count(*) FROM v", step.rows)
		}
	})
}

func TestPostgresValues(t *testing.T) {
	d := newDatabase(t, "GOSQL_TEST_POSTGRES")
	d.exec("CREATE TABLE @ (n numeric, long numeric, nan numeric(5), never date, gap timestamp, grid int[], words text[], c char(3), j jsonb, old date, second timestamp(0))",
		`INSERT INTO @ VALUES (-10000.0001, 0.1234567890123456789, 'NaN', 'infinity', '2024-03-10 02:30', '{{1},{2}}', '{"a,b",NULL,"NULL"}', 'a', '{"k":1}', '0044-03-15 BC', NULL)`)
	s := d.view("")
	s.gives("SELECT n, words, c, j, old FROM v WHERE c = 'a  '", `-10000.000100000000000000,"[a,b, null, NULL]",a  ,"{""k"": 1}",-0043-03-15`)
	s.gives("SELECT count(*) FROM v WHERE c = 'a'", "0")
	for column, value := range map[string]string{"long": "0.1234567890123456789", "nan": "NaN", "never": "infinity", "gap": "2024-03-10 02:30", "grid": "2 dimensions"} {
		s.fails("SET TIME ZONE 'America/New_York'; SELECT "+column+" FROM v", value)
	}
	d.view(", customSchema 'long DECIMAL(20, 19), nan DOUBLE, never STRING'").gives("SELECT long, nan, never FROM v", "0.1234567890123456789,NaN,infinity")
	s.gives("INSERT INTO v (words, j, old) SELECT words, j, old FROM v; SELECT count(*) FROM (SELECT DISTINCT words, j, old FROM v)", "1")
	s.fails("INSERT INTO v (second) VALUES (TIMESTAMP'2020-01-01 00:00:00.5')", "VALUE_MISMATCH")
	if plan := s.must("EXPLAIN SELECT old, sum(n) FROM v WHERE n > 1 GROUP BY old"); !strings.Contains(plan, "GROUP BY") {
		t.Errorf("the server should aggregate: %s", plan)
	}
	d.fails("CREATE TEMP VIEW v USING jdbc OPTIONS (url '"+d.url+"', query 'SELECT pg_sleep(60)::text', queryTimeout 1); SELECT * FROM v", "FAILED_JDBC.TIMEOUT")
}

func TestMySQLValues(t *testing.T) {
	d := newDatabase(t, "GOSQL_TEST_MYSQL")
	d.exec("CREATE TABLE @ (y TINYINT UNSIGNED, l BIGINT UNSIGNED, n DECIMAL(3, 1) UNSIGNED, f FLOAT, zero DATE, flag BOOL, b BIT(1), t TIME) ENGINE MyISAM",
		"INSERT IGNORE INTO @ VALUES (255, 18446744073709551615, 99.9, 1.2345678, '0000-00-00', 2, 1, '-100:00:01')")
	s := d.view("")
	s.gives("SELECT y, l, n, typeof(n), f, b, t FROM v WHERE l > 18446744073709551614", `255,18446744073709551615,99.9,"decimal(3,1)",1.2345678,true,-100:00:01`)
	s.fails("SELECT zero FROM v", "0000-00-00")
	s.fails("SELECT flag FROM v", "VALUE_MISMATCH")
	s.fails("INSERT INTO v (y) VALUES (1)", "no transactions")
	d.url += "?zeroDateTimeBehavior=CONVERT_TO_NULL"
	d.view(", customSchema 'flag INT'").gives("SELECT flag, count(zero) FROM v WHERE zero IS NULL GROUP BY flag", "2,0")
}

func TestSQLiteValues(t *testing.T) {
	d := newDatabase(t, "")
	d.exec("CREATE TABLE @ (i INT, price DECIMAL(5, 2), at DATETIME, mixed, whole, r REAL)",
		"INSERT INTO @ VALUES (5000000000, 1.5, '2020-01-01T10:00:00+02:00', 1, 1, 1), ('n/a', 1.234, 1600000000, '007', 2, 2)")
	s := d.view("")
	s.gives("SELECT i, price, at, typeof(mixed), typeof(whole) FROM v LIMIT 1", "5000000000,1.50,2020-01-01 08:00:00,string,bigint")
	s.gives("SELECT mixed FROM v", "1 007")
	for query, value := range map[string]string{"sum(i)": "n/a", "price": "1.234", "at": "1600000000"} {
		s.fails("SELECT "+query+" FROM v", value)
	}
	s.fails("INSERT INTO v (r) VALUES (double('NaN'))", "VALUE_MISMATCH")
	d.fails("CREATE TEMP VIEW v USING jdbc OPTIONS (url 'jdbc:sqlite:missing.db', dbtable 't')", "no such file")
}

func TestPasswordsAreNotShown(t *testing.T) {
	s := newScript(t)
	for _, options := range []string{
		"url 'jdbc:mysql://h/d', password '%s'", "url 'jdbc:mysql://h/d', 'PASSWORD' = \"%s\"", "url 'jdbc:mysql://h/d', `password` '''%s'",
		"url 'jdbc:postgresql://u:%s@h/d'", "url 'jdbc:postgresql://h/d?password=%s'", "url 'jdbc:postgresql://u:a/%s@h/d'", "url 'jdbc:mysql://u:1#%s@h/d'",
	} {
		s.fails("CREATE TABLE t USING jdbc OPTIONS (\n"+fmt.Sprintf(options, testPassword)+", dbtable 't')", "INVALID_OPTIONS")
		s.fails("CREATE TABLE t USING jdbc OPTIONS (\n"+fmt.Sprintf(options, testPassword)+" oops oops", "PARSE_SYNTAX_ERROR")
	}
	s.gives("SET spark.hadoop.fs.s3a.secret.key = "+testPassword+"; SET spark.hadoop.fs.s3a.secret.key", "spark.hadoop.fs.s3a.secret.key,<hidden>")
}

func TestPostgresPartitionsShareASnapshot(t *testing.T) {
	d := newDatabase(t, "GOSQL_TEST_POSTGRES")
	d.exec("CREATE TABLE @ AS SELECT n AS id, n AS place FROM generate_series(0, 99) n")
	// Each connection moves the rows before it reads.
	moving := fmt.Sprintf(", sessionInitStatement 'UPDATE %s SET place = (place + 10) %% 100'", d.table)
	d.view(moving+", partitionColumn 'place', lowerBound 0, upperBound 100, numPartitions 4, pushDownAggregate false").
		gives("SELECT count(*), count(DISTINCT id) FROM v", "100,100")
}

func TestMySQLDropsAbandonedStagingTables(t *testing.T) {
	d := newDatabase(t, "GOSQL_TEST_MYSQL")
	abandoned := "gosql_staging_" + strings.ToLower(rand.Text())
	d.exec("CREATE TABLE " + abandoned + " (x INT)")
	t.Cleanup(func() { d.exec("DROP TABLE IF EXISTS " + abandoned) })
	d.must("CREATE TABLE made USING jdbc OPTIONS (" + d.options(d.table) + ") AS SELECT 1 AS x")
	d.fails("CREATE TABLE gone USING jdbc OPTIONS ("+d.options(abandoned)+")", "doesn't exist")
}
