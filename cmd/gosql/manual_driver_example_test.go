package main

import (
	"context"
	"database/sql"
	"errors"
	"fmt"

	gosql "github.com/gosql/gosql/sql"
	_ "github.com/gosql/gosql/sql/driver"
)

func Example_driver() {
	inFixtures(func(ctx context.Context, _ *gosql.Session) error {
		db, err := sql.Open("gosql", "warehouse=tables")
		if err != nil {
			return err
		}
		defer func() { _ = db.Close() }()
		rows, err := db.QueryContext(ctx, "SELECT city FROM 'trips.parquet' WHERE miles < ?", 10)
		var city string
		for err == nil && rows.Next() {
			err = rows.Scan(&city)
			fmt.Println(city)
		}
		return errors.Join(err, rows.Err(), rows.Close())
	})
	// Output: Oslo
}
