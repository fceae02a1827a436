package main

import (
	"context"
	stdsql "database/sql"
	"errors"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/gosql/gosql/rdd"
	"github.com/gosql/gosql/sql"
)

// The feature "load" stores rows of the client's own in a new table: as many as the shape has, up to maxLoaded.
const (
	maxLoaded   = 1_000_000
	createTable = "CREATE TABLE scans (id BIGINT, depot STRING, weight DOUBLE, seen TIMESTAMP)"
	countTable  = "SELECT count(*) FROM scans"
)

type scanned struct {
	ID     int64
	Depot  string
	Weight float64
	Seen   time.Time
}

func (s scanned) values() []any {
	return []any{s.ID, s.Depot, s.Weight, s.Seen}
}

func (s shape) scans() []scanned {
	scans := make([]scanned, min(s.rows, maxLoaded))
	for i := range scans {
		scans[i] = scanned{int64(i), "depot-" + strconv.Itoa(i%500), float64(i%3000) / 100, time.Unix(int64(i)*31, 0)}
	}
	return scans
}

func (j job) store(scans *sql.DataFrame) (*sql.DataFrame, error) {
	err := scans.Write().SaveAsTable(j.ctx, "scans")
	return j.session.Table("scans").Agg(count()), err
}

func loadFrame(j job) (*sql.DataFrame, error) {
	return j.store(sql.FromSlice(j.session, j.shape.scans()))
}

func loadRDD(j job) (answer, error) {
	c := j.session.RDDContext()
	stored, err := j.store(sql.FromRDD(j.session, rdd.Parallelize(c, j.shape.scans(), c.Parallelism())))
	if err != nil {
		return answer{}, err
	}
	return answerOfCount(sql.First[int64](j.ctx, stored))
}

func loadWire(ctx context.Context, conn *pgx.Conn, scans []scanned) (answer, error) {
	if _, err := conn.Exec(ctx, createTable); err != nil {
		return answer{}, err
	}
	rows := pgx.CopyFromSlice(len(scans), func(i int) ([]any, error) { return scans[i].values(), nil })
	if _, err := conn.Exec(ctx, "SET gosql.dialect = postgres"); err != nil {
		return answer{}, err
	}
	if _, err := conn.CopyFrom(ctx, pgx.Identifier{"scans"}, []string{"id", "depot", "weight", "seen"}, rows); err != nil {
		return answer{}, err
	}
	return fetch(ctx, conn, countTable)
}

// loadDriver inserts a thousand rows a statement, in one transaction.
func loadDriver(ctx context.Context, db *stdsql.DB, scans []scanned) (answer, error) {
	if _, err := db.ExecContext(ctx, createTable); err != nil {
		return answer{}, err
	}
	tx, err := db.BeginTx(ctx, nil)
	if err != nil {
		return answer{}, err
	}
	for some := range slices.Chunk(scans, 1000) {
		var args []any
		for _, s := range some {
			args = append(args, s.values()...)
		}
		insert := "INSERT INTO scans VALUES (?, ?, ?, ?)" + strings.Repeat(", (?, ?, ?, ?)", len(some)-1)
		if _, err := tx.ExecContext(ctx, insert, args...); err != nil {
			return answer{}, errors.Join(err, tx.Rollback())
		}
	}
	if err := tx.Commit(); err != nil {
		return answer{}, err
	}
	return scan(ctx, db, countTable)
}
