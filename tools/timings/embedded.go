package main

import (
	"context"
	stdsql "database/sql"
	"errors"

	"github.com/gosql/gosql/sql"
	"github.com/gosql/gosql/sql/driver"
)

// inSession times work in a new session, with its opening and closing.
func (t *trial) inSession(work func(*sql.Session) (answer, error)) (answer, error) {
	return t.timed(func() (answer, error) {
		session, err := sql.NewSession(sql.WithWarehouse(t.warehouse()), sql.WithConfig("spark.sql.session.timeZone", "UTC"))
		if err != nil {
			return answer{}, err
		}
		got, err := work(session)
		return got, errors.Join(err, session.Close())
	})
}

func throughDataFrame(ctx context.Context, t *trial) (answer, error) {
	if t.feature.frame == nil {
		return answer{}, errNoSuchFeature
	}
	return t.inSession(func(session *sql.Session) (got answer, err error) {
		result, err := t.feature.frame(job{ctx, t, session})
		if err != nil {
			return got, err
		}
		for row, err := range sql.All[sql.Row](ctx, result) {
			if err != nil {
				return got, err
			}
			got.add(row[0].(int64))
		}
		return got, nil
	})
}

func throughRDD(ctx context.Context, t *trial) (answer, error) {
	if t.feature.rdd == nil {
		return answer{}, errNoSuchFeature
	}
	return t.inSession(func(session *sql.Session) (answer, error) {
		return t.feature.rdd(job{ctx, t, session})
	})
}

func throughDriver(ctx context.Context, t *trial) (answer, error) {
	return t.inSession(func(session *sql.Session) (got answer, err error) {
		db := stdsql.OpenDB(driver.NewConnector(session))
		defer func() { err = errors.Join(err, db.Close()) }()
		if t.feature.driver != nil {
			return t.feature.driver(ctx, db, t.shape.scans())
		}
		for _, statement := range t.expand(t.feature.sql) {
			if got, err = scan(ctx, db, statement); err != nil {
				break
			}
		}
		return got, err
	})
}

func scan(ctx context.Context, db *stdsql.DB, statement string) (got answer, err error) {
	rows, err := db.QueryContext(ctx, statement)
	if err != nil {
		return got, err
	}
	defer func() { err = errors.Join(err, rows.Close()) }()
	names, err := rows.Columns()
	if err != nil {
		return got, err
	}
	values := make([]any, len(names))
	targets := make([]any, len(names))
	for i := range targets {
		targets[i] = &values[i]
	}
	for rows.Next() {
		if err := rows.Scan(targets...); err != nil {
			return got, err
		}
		if text, isText := values[0].(string); isText {
			got.add(int64(len(text)))
		} else {
			got.add(values[0].(int64))
		}
	}
	return got, rows.Err()
}

// A job is what a feature that is written in Go has to work with.
type job struct {
	ctx context.Context
	*trial
	session *sql.Session
}

func (j job) parcels() *sql.DataFrame {
	return j.session.Read().Parquet(j.input("parquet"))
}
