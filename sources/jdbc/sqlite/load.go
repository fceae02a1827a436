package sqlite

import (
	"context"
	"math"
	"strconv"
	"strings"

	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/sources/jdbc"
	"github.com/gosql/gosql/sources/jdbc/internal/stdsql"
)

// maxArguments is small because the client binds parameters in quadratic time.
const maxArguments = 100

// Load collects the rows in a temporary table first. They may come from this same file, which
// cannot be read while it is written.
func (c conn) Load(ctx context.Context, load *jdbc.Load) error {
	const collected = "temp.gosql_rows"
	if err := c.ExecAll(ctx, "BEGIN", "CREATE TABLE "+collected+" ("+load.Names+")"); err != nil {
		return err
	}
	if err := c.Insert(ctx, collected, "", load, maxArguments, newEncoder); err != nil {
		return err
	}
	steps := []string{"COMMIT", "BEGIN IMMEDIATE"}
	switch load.Action {
	case jdbc.ReplaceRows:
		steps = append(steps, "DELETE FROM "+load.Table)
	case jdbc.ReplaceTable:
		steps = append(steps, "DROP TABLE "+load.Table)
	}
	if load.Creates() {
		steps = append(steps, "CREATE TABLE "+load.Table+" "+load.Definition)
	}
	// Without WHERE, the ON of an upsert would be read as that of a join.
	insert := "INSERT INTO " + load.Table + " (" + load.Names + ") SELECT * FROM " + collected + " WHERE 1" + load.OnConflict(driver{})
	return c.ExecAll(ctx, append(steps, insert, "COMMIT")...)
}

func newEncoder(c *jdbc.Column) stdsql.Encoder {
	numeric := !keepsText(c.Native) && c.Native != untypedName
	return func(v *columnar.Vector, i int) (any, error) {
		value, ok := jdbc.Plain(v, i, nil)
		switch kind := v.Type.Kind; {
		case !ok:
		case kind == types.KindTimestamp:
			value = value.(string) + "+00:00"
		case v.Type.IsFloating():
			ok = !math.IsNaN(value.(float64)) // which would become NULL
		case kind == types.KindDecimal && numeric:
			if number, exact := asNumber(value.(string)); exact {
				return number, nil
			}
			ok = false
		}
		if !ok {
			return nil, c.Unwritable(value)
		}
		return value, nil
	}
}

// asNumber returns a decimal as an integer or a double, and whether that reads back as the same digits.
func asNumber(text string) (any, bool) {
	if strings.Contains(text, ".") {
		text = strings.TrimSuffix(strings.TrimRight(text, "0"), ".")
	}
	if whole, err := strconv.ParseInt(text, 10, 64); err == nil {
		return whole, true
	}
	x, err := strconv.ParseFloat(text, 64)
	return x, err == nil && strconv.FormatFloat(x, 'f', -1, 64) == text
}
