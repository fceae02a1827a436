package main

import (
	"context"
	stdsql "database/sql"

	"github.com/jackc/pgx/v5"
)

// A userInterface is a way to reach the engine.
type userInterface struct {
	name string
	run  func(context.Context, *trial) (answer, error)
}

var interfaces = []userInterface{
	{"DuckDB", throughDuckDB},
	{"command", throughCommand},
	{"wire", throughWire},
	{"DataFrame", throughDataFrame},
	{"RDD", throughRDD},
	{"driver", throughDriver},
}

// A feature is one job, written for each kind of interface that can do it.
type feature struct {
	name string
	// sql and duckdb are scripts, of which the last statement gives the answer.
	sql, duckdb string
	frame       frameJob
	rdd         rddJob
	// wire and driver stand in for sql where a client has rows of its own.
	wire   func(context.Context, *pgx.Conn, []scanned) (answer, error)
	driver func(context.Context, *stdsql.DB, []scanned) (answer, error)
}

// common returns a feature whose SQL both engines take.
func common(name, script string, frame frameJob, rdd rddJob) feature {
	return feature{name: name, sql: script, duckdb: script, frame: frame, rdd: rdd}
}

const (
	byDepot     = "SELECT sum(id) AS ids, depot, avg(weight) AS weight, max(sent) AS sent FROM "
	countOut    = "SELECT count(*) FROM "
	byLastDigit = "SELECT *, id % 10 AS digit FROM $parcels"
)

var features = []feature{
	common("filter", "SELECT count(*) FROM $parcels WHERE weight > 10 AND depot <> 'depot-7'", filterFrame, filterRDD),
	common("fetch", "SELECT * FROM $parcels", fetchFrame, fetchRDD),
	common("csv", byDepot+"'$csv/*.csv' GROUP BY depot", textFrame("csv"), csvRDD),
	common("json", byDepot+"'$json/*.json' GROUP BY depot", textFrame("json"), nil),
	common("group", "SELECT count(*) AS n, receiver, sum(weight) AS weight FROM $parcels GROUP BY receiver", groupFrame, groupRDD),
	common("distinct", "SELECT count(*) FROM (SELECT DISTINCT * FROM $parcels)", distinctFrame, distinctRDD),
	common("join", "SELECT count(*) FROM $parcels a JOIN $parcels b ON a.sender = b.id WHERE a.weight < b.weight", joinFrame, joinRDD),
	common("sort", "SELECT id, note FROM $parcels ORDER BY note, id", sortFrame, sortRDD),
	common("window", `SELECT id FROM (SELECT id, row_number() OVER (PARTITION BY sender ORDER BY sent DESC, id) AS n FROM $parcels)
		WHERE n = 2`, windowFrame, windowRDD),
	common("strings", `SELECT count(*) AS n, upper(regexp_extract(note, '([a-z]+) #', 1)) AS word FROM $parcels GROUP BY word`, stringsFrame, stringsRDD),
	{
		name:   "summarize",
		sql:    "SUMMARIZE $parcels",
		duckdb: "FROM (SUMMARIZE FROM $parcels)",
	},
	{
		name:   "write-parquet",
		sql:    "CREATE TABLE t USING parquet PARTITIONED BY (digit) LOCATION '$out' AS " + byLastDigit + ";" + countOut + "t",
		duckdb: "COPY (" + byLastDigit + ") TO '$out' (FORMAT parquet, PARTITION_BY digit);" + countOut + "'$out/*/*.parquet'",
		frame:  writeParquetFrame,
		rdd:    writeParquetRDD,
	},
	{
		name:   "write-csv",
		sql:    "INSERT OVERWRITE DIRECTORY '$out' USING csv SELECT * FROM $parcels;" + countOut + "$parcels",
		duckdb: "COPY (FROM $parcels) TO '$out' (FORMAT csv);" + countOut + "$parcels",
		frame:  writeCSVFrame,
	},
	{name: "load", frame: loadFrame, rdd: loadRDD, wire: loadWire, driver: loadDriver},
	{
		name:   "cache",
		sql:    "CACHE TABLE c AS SELECT * FROM $parcels;" + countOut + "c WHERE weight > 10",
		duckdb: "CREATE TABLE c AS FROM $parcels;" + countOut + "c WHERE weight > 10",
		frame:  cacheFrame,
		rdd:    cacheRDD,
	},
	{
		name: "stream",
		sql: `CREATE STREAMING TABLE s USING parquet LOCATION '$out' OPTIONS (trigger 'available-now', outputMode 'complete')
			AS SELECT count(*) AS n, depot FROM STREAM parquet.` + "`$parquet`" + ` GROUP BY depot; SELECT * FROM s`,
		frame: streamFrame,
	},
	{
		name: "model",
		sql: `CREATE MODEL m USING linear_regression OPTIONS (labelCol 'weight') AS SELECT weight, sender, receiver FROM $parcels;
			SELECT count(*) FROM predict(m, TABLE (SELECT * FROM $parcels)) WHERE prediction > 1`,
		frame: modelFrame,
	},
	{
		name:  "graph",
		sql:   "SELECT count(DISTINCT component) FROM connected_components(TABLE (SELECT sender AS src, receiver AS dst FROM $parcels))",
		frame: graphFrame,
	},
}
