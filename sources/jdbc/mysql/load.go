package mysql

import (
	"context"
	"errors"
	"math"
	"strings"
	"time"

	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/internal/datetime"
	"github.com/gosql/gosql/internal/sqlerr"
	"github.com/gosql/gosql/sources/jdbc"
	"github.com/gosql/gosql/sources/jdbc/internal/stdsql"
)

const maxArguments = 65535

// Load fills a new table under another name, since MySQL cannot undo CREATE TABLE, and then renames it.
func (c conn) Load(ctx context.Context, load *jdbc.Load) error {
	if !load.Creates() {
		if err := c.checkEngine(ctx, load.Name); err != nil {
			return err
		}
		if load.Keys != nil {
			if err := c.checkKey(ctx, load); err != nil {
				return err
			}
		}
		return c.fill(ctx, load.Table, load)
	}
	if err := c.createStaging(ctx, load); err != nil {
		return err
	}
	rename := "RENAME TABLE " + load.Staging + " TO " + load.Table
	if load.Action == jdbc.ReplaceTable {
		aside := strings.TrimSuffix(load.Staging, "`") + "_old`"
		rename = "RENAME TABLE " + load.Table + " TO " + aside + ", " + load.Staging + " TO " + load.Table + ", " + aside + " TO " + load.Staging
	}
	err := c.fill(ctx, load.Staging, load)
	if err == nil && load.Action == jdbc.ReplaceTable {
		err = c.checkUnreferenced(ctx, load.Name)
	}
	if err == nil {
		err = c.Exec(ctx, rename)
	}
	return errors.Join(err, c.Cleanup(ctx, "DROP TABLE IF EXISTS "+load.Staging))
}

func (c conn) fill(ctx context.Context, table string, load *jdbc.Load) error {
	steps := []string{"BEGIN"}
	if load.Action == jdbc.ReplaceRows {
		steps = append(steps, "DELETE FROM "+table)
	}
	if err := c.ExecAll(ctx, steps...); err != nil {
		return err
	}
	if err := c.Insert(ctx, table+" ("+load.Names+")", onDuplicate(load), load, maxArguments, newEncoder); err != nil {
		return err
	}
	return c.Exec(ctx, "COMMIT")
}

// checkEngine refuses a table to which a failed write would leave some rows.
func (c conn) checkEngine(ctx context.Context, table []string) error {
	const query = "SELECT COALESCE(MAX(engine), '') FROM information_schema.tables JOIN information_schema.engines USING (engine)" +
		inSchema + " AND transactions <> 'YES'"
	var engine string
	if err := c.QueryRowContext(ctx, query, schemaKey(table)...).Scan(&engine); err != nil || engine == "" {
		return err
	}
	return sqlerr.New(sqlerr.Unsupported, "%s is a %s table, which has no transactions to make a write all or nothing", table[len(table)-1], engine)
}

// checkUnreferenced refuses to replace a table that foreign keys would follow to its other name.
func (c conn) checkUnreferenced(ctx context.Context, table []string) error {
	const query = "SELECT COALESCE(MAX(table_name), '') FROM information_schema.referential_constraints" +
		" WHERE unique_constraint_schema = COALESCE(?, DATABASE()) AND referenced_table_name = ?"
	var referrer string
	if err := c.QueryRowContext(ctx, query, schemaKey(table)...).Scan(&referrer); err != nil || referrer == "" {
		return err
	}
	return sqlerr.New(sqlerr.Unsupported, "%s cannot be replaced, because a foreign key of %s refers to it", table[len(table)-1], referrer)
}

func newEncoder(c *jdbc.Column) stdsql.Encoder {
	clock := datetime.NewClock(time.UTC)
	if c.Wall {
		clock = datetime.NewClock(c.Zone)
	}
	return func(v *columnar.Vector, i int) (any, error) {
		value, ok := jdbc.Plain(v, i, clock)
		if x, floating := value.(float64); !ok || floating && (math.IsNaN(x) || math.IsInf(x, 0)) {
			return nil, c.Unwritable(value)
		}
		return value, nil
	}
}
