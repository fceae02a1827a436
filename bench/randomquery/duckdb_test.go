package randomquery_test

import (
	"strings"
	"testing"
	"unsafe"

	duckdb "github.com/duckdb/duckdb-go-bindings"
)

// database is an in-memory DuckDB that orders NULLs as Spark does.
type database struct {
	t          *testing.T
	setup      []string
	instance   duckdb.Database
	connection duckdb.Connection
}

func openDuckDB(t *testing.T, setup []string) *database {
	db := &database{t: t, setup: setup}
	db.open()
	t.Cleanup(db.close)
	return db
}

func (db *database) open() {
	if duckdb.Open(":memory:", &db.instance) == duckdb.StateError || duckdb.Connect(db.instance, &db.connection) == duckdb.StateError {
		db.t.Fatal("cannot open DuckDB")
	}
	db.run("SET threads = 1; SET default_null_order = 'nulls_first_on_asc_last_on_desc';" + strings.Join(db.setup, ";"))
}

func (db *database) close() {
	duckdb.Disconnect(&db.connection)
	duckdb.Close(&db.instance)
}

// run executes statements that must succeed.
func (db *database) run(sql string) {
	var result duckdb.Result
	defer duckdb.DestroyResult(&result)
	if duckdb.Query(db.connection, sql, &result) == duckdb.StateError {
		db.t.Fatal(duckdb.ResultError(&result))
	}
}

func (db *database) query(sql string) answer {
	var result duckdb.Result
	defer duckdb.DestroyResult(&result)
	if duckdb.Query(db.connection, "SELECT coalesce(CAST(COLUMNS(*) AS VARCHAR), 'NULL') FROM ("+sql+")", &result) == duckdb.StateError {
		failure, _, _ := strings.Cut(duckdb.ResultError(&result), "\n")
		db.close() // after an internal error it would refuse every query
		db.open()
		return answer{failure: failure}
	}
	var a answer
	for chunk := duckdb.FetchChunk(result); chunk.Ptr != nil; chunk = duckdb.FetchChunk(result) {
		rows := duckdb.DataChunkGetSize(chunk)
		cells := make([]string, duckdb.DataChunkGetColumnCount(chunk))
		for row := range rows {
			for i := range cells {
				values := (*duckdb.StringT)(duckdb.VectorGetData(duckdb.DataChunkGetVector(chunk, duckdb.IdxT(i))))
				cells[i] = duckdb.StringTData(&unsafe.Slice(values, rows)[row])
			}
			a.rows = append(a.rows, rowOf(cells))
		}
		duckdb.DestroyDataChunk(&chunk)
	}
	return a
}

// queryAsWritten answers without DuckDB's optimizer, which has faults that random queries find.
func (db *database) queryAsWritten(sql string) answer {
	db.run("PRAGMA disable_optimizer")
	defer db.run("PRAGMA enable_optimizer")
	return db.query(sql)
}
