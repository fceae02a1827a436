package pgwire_test

import (
	"bytes"
	"errors"
	"fmt"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgproto3"
)

func TestSimpleQueries(t *testing.T) {
	start(t).connect().run(`
		SELECT 'a;b'; SELECT 2; -- note => 2
		SELECT true, 1.50, DATE '2024-02-29', CAST(1e20 AS float8), array('a b', NULL), NULL => t|1.50|2024-02-29|1e+20|{"a b",NULL}|NULL
		SELECT named_struct('a', map('k', 1)) => {"a":{"k":1}}
		SELEC 1 => 42601
		SELECT * FROM absent => 42P01
		SELECT absent => 42703
		SELECT 1 / 0 => 22012
		CREATE TABLE t AS SELECT id FROM range(5) => SELECT 5
		INSERT INTO t SELECT id FROM range(3) => INSERT 0 3
		PREPARE below (bigint) AS SELECT count(*) FROM t WHERE id < $1 => PREPARE
		EXECUTE below (1 + 1) => 4
		EXECUTE below => 42601
		PREPARE below AS SELECT 1 => 42P05
		DEALLOCATE below; EXECUTE below (1) => 26000
		SET gosql.dialect = spark; COPY (SELECT 'it\'s )') TO STDOUT => COPY 1`)
}

func TestErrorPositionCountsCharacters(t *testing.T) {
	_, err := answer(start(t).connect().Conn, "SELECT 'é'; SELECT absent")
	if failure, ok := errors.AsType[*pgconn.PgError](err); !ok || failure.Position != 20 {
		t.Errorf("got %#v", err)
	}
}

func TestSettings(t *testing.T) {
	f := start(t)
	c, other := f.connect(), f.connect()
	c.run(`SET application_name TO 'it''s'; SHOW application_name => it's
		SET TIME ZONE 'Asia/Kolkata'; SELECT timestamp_seconds(0) => 1970-01-01 05:30:00+05:30
		SET TimeZone = 'GMT+2'; SELECT timestamp_seconds(0) => 1969-12-31 22:00:00-02
		SET TIME ZONE 2; SELECT timestamp_seconds(0) => 1970-01-01 02:00:00+02
		BEGIN; SET LOCAL application_name = x; SHOW application_name => x
		COMMIT; SHOW application_name => it's
		BEGIN; SET application_name = y; ROLLBACK; SHOW application_name => it's
		SET client_encoding = 'LATIN1' => 22023
		SET server_version = '9' => 55P02
		SHOW no_such_thing => 42704
		SHOW TRANSACTION ISOLATION LEVEL => read committed
		BEGIN ISOLATION LEVEL SERIALIZABLE => 0A000
		CREATE SCHEMA s; CREATE TABLE s.a AS SELECT 1 AS x; CREATE TABLE b AS SELECT 2 AS y => SELECT 1
		SET search_path = s, public; SELECT * FROM a, b => 1|2
		SET statement_timeout = 20; ` + endless + ` => 57014
		CREATE TEMPORARY VIEW v AS SELECT 7 / 2 AS n; SET gosql.dialect = spark; SELECT n, 7 / 2 FROM v => 3|3.5`)
	if got := c.PgConn().ParameterStatus("application_name"); got != "it's" {
		t.Errorf("the client was told %q", got)
	}
	other.run(`SELECT * FROM v => 42P01
		SHOW TimeZone => UTC`)
	c.run(`DISCARD ALL; SELECT 7 / 2 FROM b => 3
		SELECT * FROM v => 42P01`)
	started, err := f.dial("ann", "sslmode=disable&options=-c%20statement_timeout%3D5s&max_protocol_version=3.2")
	must(t, err)
	client{started, t}.run("RESET ALL; SHOW statement_timeout => 5s")
}

func TestParametersRoundTrip(t *testing.T) {
	c := start(t).connect()
	c.run("CREATE TABLE t (a int, b bigint, c float8, d text, e boolean, f timestamp, g bytea, h int[]) => CREATE TABLE")
	row := []any{int32(-7), int64(1) << 60, -0.1, `it's \ ☃`, true, time.Date(1969, 12, 31, 1, 2, 3, 4000, time.UTC), []byte{0, 255}, []int32{1, -2}}
	for _, mode := range []pgx.QueryExecMode{pgx.QueryExecModeCacheStatement, pgx.QueryExecModeDescribeExec, pgx.QueryExecModeExec} {
		_, err := c.Exec(t.Context(), "INSERT INTO t VALUES ($1, $2, $3, $4, $5, $6, $7, $8)", append([]any{mode}, row...)...)
		must(t, err)
		targets := make([]any, len(row))
		for i := range row {
			targets[i] = reflect.New(reflect.TypeOf(row[i])).Interface()
		}
		must(t, c.QueryRow(t.Context(), "SELECT * FROM t WHERE a = $1 LIMIT $2", mode, -7, 1).Scan(targets...))
		for i, target := range targets {
			if got := reflect.ValueOf(target).Elem().Interface(); !reflect.DeepEqual(got, row[i]) {
				t.Errorf("%v: got %v, want %v", mode, got, row[i])
			}
		}
		c.run("TRUNCATE t => TRUNCATE TABLE")
	}
}

func TestChangedResultTypeIsRefused(t *testing.T) {
	c := start(t).connect()
	c.run("CREATE TABLE t AS SELECT 1 AS a => SELECT 1")
	_, err := c.Prepare(t.Context(), "all", "SELECT * FROM t")
	must(t, err)
	c.run("CREATE OR REPLACE TABLE t AS SELECT CAST(1 AS real) AS a => SELECT 1")
	if err := c.QueryRow(t.Context(), "all").Scan(new(int)); state(err) != "0A000" {
		t.Errorf("got %v", err)
	}
}

// exchange sends messages and a Sync, and returns a word for each reply.
func (c client) exchange(messages ...pgproto3.FrontendMessage) string {
	front := c.PgConn().Frontend()
	for _, message := range append(messages, &pgproto3.Sync{}) {
		front.Send(message)
	}
	must(c.t, front.Flush())
	var words []string
	for {
		reply, err := front.Receive()
		must(c.t, err)
		word := strings.TrimPrefix(fmt.Sprintf("%T", reply), "*pgproto3.")
		switch reply := reply.(type) {
		case *pgproto3.ReadyForQuery:
			return strings.Join(append(words, string(reply.TxStatus)), " ")
		case *pgproto3.DataRow:
			word = string(reply.Values[0])
		case *pgproto3.ErrorResponse:
			word = reply.Code
		}
		words = append(words, word)
	}
}

func TestPortals(t *testing.T) {
	c := start(t).connect()
	check := func(want string, messages ...pgproto3.FrontendMessage) {
		t.Helper()
		if got := c.exchange(messages...); got != want {
			t.Errorf("got  %s\nwant %s", got, want)
		}
	}
	two := &pgproto3.Execute{Portal: "p", MaxRows: 2}
	check("ParseComplete BindComplete NoData EmptyQueryResponse I", &pgproto3.Parse{Query: ";"}, &pgproto3.Bind{}, &pgproto3.Describe{ObjectType: 'P'}, &pgproto3.Execute{})
	check("ParseComplete ParameterDescription RowDescription I", &pgproto3.Parse{Query: endless}, &pgproto3.Describe{ObjectType: 'S'})
	check("42601 I", &pgproto3.Parse{Query: "SELECT 1; SELECT 2"}, &pgproto3.Bind{}, &pgproto3.Execute{})
	c.run("BEGIN => BEGIN")
	check("ParseComplete BindComplete 0 1 PortalSuspended T", &pgproto3.Parse{Query: "SELECT id FROM range(3)"}, &pgproto3.Bind{DestinationPortal: "p"}, two)
	c.run("SELECT 9 => 9")
	check("2 CommandComplete CommandComplete T", two, two)
	c.run("COMMIT => COMMIT")
	check("34000 I", two)
	check("ParseComplete 08P01 I", &pgproto3.Parse{Query: "SELECT $1"}, &pgproto3.Bind{})
}

func TestCursors(t *testing.T) {
	start(t).connect().run(`
		DECLARE k CURSOR FOR SELECT 1 => 25P01
		BEGIN; DECLARE k NO SCROLL CURSOR FOR SELECT id FROM range(1000000000000); FETCH 2 FROM k => 0;1
		MOVE FORWARD 5000 IN k => MOVE 5000
		FETCH NEXT k => 5002
		CREATE TABLE t (a int); INSERT INTO t VALUES (1), (2), (3) => INSERT 0 3
		DECLARE held CURSOR WITH HOLD FOR SELECT a FROM t; COMMIT; FETCH held => 1
		FETCH k => 34000
		FETCH BACKWARD held => 0A000
		FETCH ALL held => 2;3
		CLOSE held; FETCH held => 34000`)
}

func TestSlowClientHoldsBackItsQueryAlone(t *testing.T) {
	f := start(t)
	c := f.connect()
	rows, err := c.Query(t.Context(), "SELECT id FROM range(1000000000000)")
	must(t, err)
	for want := int64(0); want < 100_000 && rows.Next(); want++ {
		if values, _ := rows.Values(); values[0] != want {
			t.Fatalf("row %d is %v", want, values)
		}
	}
	f.connect().run("SELECT sum(id) FROM range(1000) => 499500")
	if f.reserved() > 64<<20 {
		t.Errorf("%d bytes wait for the client", f.reserved())
	}
	must(t, c.PgConn().CancelRequest(t.Context()))
	rows.Close()
	if state(rows.Err()) != "57014" {
		t.Errorf("got %v", rows.Err())
	}
	must(t, c.PgConn().CancelRequest(t.Context()))
	c.run("SELECT 7 => 7")
}

func TestShortQueryPassesLongOnes(t *testing.T) {
	f := start(t)
	for range 3 {
		f.connect().PgConn().Exec(t.Context(), endless)
	}
	f.connect().run("SELECT count(DISTINCT id % 10) FROM range(1000) => 10")
}

func TestCopyRoundTrip(t *testing.T) {
	c := start(t).connect()
	c.run(`CREATE TABLE t (a int, b text, c numeric(9,2), d date) => CREATE TABLE
		INSERT INTO t VALUES (1, E'a\tb\\N\r\n"c",', -1.5, '2024-02-29'), (2, '', NULL, NULL), (3, NULL, 0, NULL), (4, '\.', 7, NULL) => INSERT 0 4`)
	want, _ := answer(c.Conn, "SELECT * FROM t")
	for _, options := range []string{"", "BINARY", "WITH CSV HEADER", `(FORMAT csv, DELIMITER ';', QUOTE '''', ESCAPE '\', NULL 'nil')`, "(DELIMITER ',', HEADER true)"} {
		var data bytes.Buffer
		_, err := c.PgConn().CopyTo(t.Context(), &data, "COPY t TO STDOUT "+options)
		must(t, err)
		c.run("TRUNCATE t => TRUNCATE TABLE")
		tag, err := c.PgConn().CopyFrom(t.Context(), &data, "COPY t FROM STDIN "+options)
		if got, _ := answer(c.Conn, "SELECT * FROM t"); err != nil || got != want || tag.RowsAffected() != 4 {
			t.Errorf("%s: got %q, %v, %v", options, got, tag, err)
		}
	}
}

func TestDomainsAreChecked(t *testing.T) {
	const id = "A0EEBC99-9C0B-4EF8-BB6D-6BB9BD380A11"
	c := start(t).connect()
	c.run("CREATE TABLE t (id uuid, j json, n numeric) => CREATE TABLE")
	for data, want := range map[string]string{"a0ee,,\n": "22P02", ",{,\n": "22P02", ",,1e-19\n": "22003", id + ",[],1e-18\n": "<nil>"} {
		if _, err := c.PgConn().CopyFrom(t.Context(), strings.NewReader(data), "COPY t FROM STDIN CSV"); state(err) != want {
			t.Errorf("%q: got %v, want %s", data, err, want)
		}
	}
	if _, err := c.Exec(t.Context(), "INSERT INTO t VALUES ($1, $2, $3)", id, "{}", 1.5); err != nil {
		t.Fatal(err)
	}
	found := c.PgConn().ExecParams(t.Context(), "SELECT j FROM t WHERE id = $1", [][]byte{[]byte(id)}, nil, nil, nil).Read()
	if found.Err != nil || len(found.Rows) != 2 {
		t.Errorf("a UUID in upper case found %d rows, %v", len(found.Rows), found.Err)
	}
}

func TestCopyInIsAllOrNothing(t *testing.T) {
	c := start(t).connect()
	c.run("CREATE TABLE t (a int NOT NULL, b varchar(3), c int DEFAULT 9) => CREATE TABLE")
	for data, want := range map[string]string{
		"1,a\nx,b\n": "22P02", "1,a\n2\n": "22P04", "1,a,b\n": "22P04", "1,\"a\n": "22P04", "1,a\n\\.\n2,b\n": "22P04",
		"1,a\n,b\n": "23502", "1,long\n": "22001", "1,\xff\n": "22021", "\uFEFF1,a\r\n2,\"\"": "<nil>",
	} {
		if _, err := c.PgConn().CopyFrom(t.Context(), strings.NewReader(data), "COPY t (a, b) FROM STDIN CSV"); state(err) != want {
			t.Errorf("%q: got %v, want %s", data, err, want)
		}
	}
	c.run(`SELECT * FROM t => 1|a|9;2||9
		COPY t TO STDOUT (FORMAT binary, HEADER) => 22023
		COPY t FROM 'data.csv' => 0A000`)
}
