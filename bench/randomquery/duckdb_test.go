package randomquery_test

import (
	"testing"
	"unsafe"

	duckdb "github.com/duckdb/duckdb-go-bindings"
)

// database is an in-memory DuckDB that orders NULLs as Spark does.
type database struct {
	connection duckdb.Connection
}

func openDuckDB(t *testing.T) database {
	var instance duckdb.Database
	var db database
	if duckdb.Open(":memory:", &instance) == duckdb.StateError || duckdb.Connect(instance, &db.connection) == duckdb.StateError {
		t.Fatal("cannot open DuckDB")
	}
	t.Cleanup(func() {
		duckdb.Disconnect(&db.connection)
		duckdb.Close(&instance)
	})
	if set := db.run("SET threads = 1; SET default_null_order = 'nulls_first_on_asc_last_on_desc'"); set.failure != "" {
		t.Fatal(set.failure)
	}
	return db
}

// run executes statements for their effect.
func (db database) run(sql string) answer {
	var result duckdb.Result
	defer duckdb.DestroyResult(&result)
	if duckdb.Query(db.connection, sql, &result) == duckdb.StateError {
		return answer{failure: duckdb.ResultError(&result)}
	}
	return answer{}
}

func (db database) query(sql string) answer {
	var result duckdb.Result
	defer duckdb.DestroyResult(&result)
	if duckdb.Query(db.connection, "SELECT coalesce(CAST(COLUMNS(*) AS VARCHAR), 'NULL') FROM ("+sql+")", &result) == duckdb.StateError {
		return answer{failure: duckdb.ResultError(&result)}
	}
	var a answer
	for chunk := duckdb.FetchChunk(result); chunk.Ptr != nil; chunk = duckdb.FetchChunk(result) {
		rows, cells := duckdb.DataChunkGetSize(chunk), make([]string, duckdb.DataChunkGetColumnCount(chunk))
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
func (db database) queryAsWritten(sql string) answer {
	db.run("PRAGMA disable_optimizer")
	defer db.run("PRAGMA enable_optimizer")
	return db.query(sql)
}
