package mysql

import (
	"context"
	"errors"
	"strings"

	"github.com/gosql/gosql/sources/jdbc"
)

// A writer holds a lock that is named like its staging table, and the server frees that when the
// connection ends. So a staging table whose lock is free was left by a process that was killed.

// stagingPattern matches the name of a staging table, and no name that a person would choose.
const stagingPattern = "^" + jdbc.StagingPrefix + "[a-z2-7]{26}$"

// createStaging makes the staging table of load, after dropping those that are abandoned in its database.
func (c conn) createStaging(ctx context.Context, load *jdbc.Load) error {
	abandoned, err := c.abandonedStaging(ctx, load.Name)
	if err != nil {
		return err
	}
	for _, table := range abandoned {
		_ = c.Exec(ctx, "DROP TABLE IF EXISTS "+table) // it may be another user's, and this write does not depend on it
	}
	lock := strings.TrimSuffix(load.Staging[strings.LastIndex(load.Staging, jdbc.StagingPrefix):], "`")
	if _, err := c.ExecContext(ctx, "DO GET_LOCK(?, 0)", lock); err != nil {
		return err
	}
	return c.Exec(ctx, "CREATE TABLE "+load.Staging+" "+load.Definition)
}

// abandonedStaging returns the quoted names of the staging tables beside table that have no writer.
func (c conn) abandonedStaging(ctx context.Context, table []string) (names []string, err error) {
	const query = "SELECT table_schema, table_name FROM information_schema.tables WHERE table_schema = COALESCE(?, DATABASE())" +
		" AND CASE WHEN table_name REGEXP ? THEN IS_FREE_LOCK(table_name) END"
	rows, err := c.QueryContext(ctx, query, schemaKey(table)[0], stagingPattern)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, rows.Close()) }()
	for rows.Next() {
		var schema, name string
		if err := rows.Scan(&schema, &name); err != nil {
			return nil, err
		}
		names = append(names, driver{}.Quote(schema)+"."+driver{}.Quote(name))
	}
	return names, rows.Err()
}
