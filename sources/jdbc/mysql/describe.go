package mysql

import (
	"bytes"
	"context"
	"database/sql"
	"errors"
	"strconv"
	"strings"
	"time"

	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/sources/jdbc"
)

// wholeTypes has the type that holds every value of each integer type.
var wholeTypes = map[string]*types.Type{
	"TINYINT": types.TinyInt, "UNSIGNED TINYINT": types.SmallInt,
	"SMALLINT": types.SmallInt, "UNSIGNED SMALLINT": types.Int,
	"MEDIUMINT": types.Int, "UNSIGNED MEDIUMINT": types.Int,
	"INT": types.Int, "UNSIGNED INT": types.BigInt,
	"BIGINT": types.BigInt, "UNSIGNED BIGINT": types.Decimal(20, 0),
}

// inSchema picks a table's rows of a view in information_schema, given the arguments of [schemaKey].
const inSchema = " WHERE table_schema = COALESCE(?, DATABASE()) AND table_name = ?"

func schemaKey(name []string) []any {
	if len(name) == 1 {
		return []any{nil, name[0]}
	}
	return []any{name[0], name[1]}
}

func (c conn) Describe(ctx context.Context, source jdbc.Source) ([]jdbc.Column, float64, error) {
	described, err := c.ColumnTypes(ctx, source.SQL)
	if err != nil {
		return nil, 0, err
	}
	columns := make([]jdbc.Column, len(described))
	for i, d := range described {
		columns[i] = describeColumn(d)
	}
	if source.Name == nil {
		return columns, 0, nil
	}
	var rows float64
	err = c.QueryRowContext(ctx, "SELECT COALESCE(MAX(table_rows), 0) FROM information_schema.tables"+inSchema, schemaKey(source.Name)...).Scan(&rows)
	return columns, rows, errors.Join(err, c.refine(ctx, source.Name, columns))
}

func describeColumn(d *sql.ColumnType) jdbc.Column {
	name := driver{}.Quote(d.Name())
	c := jdbc.Column{Name: d.Name(), Native: d.DatabaseTypeName(), Type: wholeTypes[d.DatabaseTypeName()], Select: name, Equal: name, Ordered: name}
	precision, scale, _ := d.DecimalSize()
	switch c.Native {
	case "DECIMAL":
		// The size that the client reports takes one place off for a sign, which an unsigned column lacks.
		c.Type = jdbc.Decimal(int(precision)+1, int(scale))
	case "DATE":
		c.Type, c.Loose = types.Date, true // for the zero date
	case "DATETIME":
		c.Type = types.TimestampNTZ
		c.Loose = true
		c.Tick = jdbc.Tick(int(scale))
		c.Wall = true
	case "TIMESTAMP":
		c.Type = types.Timestamp
		c.Loose = true
		c.Tick = jdbc.Tick(int(scale))
		c.Zone = time.UTC
	case "CHAR", "VARCHAR", "TEXT", "TINYTEXT", "MEDIUMTEXT", "LONGTEXT":
		c.Type, c.Ordered = types.String, "" // every collation makes equal what we do, and most make more
	default:
		if c.Type == nil {
			c.Type = uncomparedType(c.Native)
			c.Equal = ""
			c.Ordered = ""
		}
	}
	return c
}

// uncomparedType returns the type of a column that MySQL compares in its own way.
func uncomparedType(native string) *types.Type {
	switch {
	case native == "FLOAT":
		return types.Float
	case native == "DOUBLE":
		return types.Double
	case native == "YEAR":
		return types.SmallInt
	case native == "BIT" || native == "GEOMETRY" || native == "VECTOR" || strings.HasSuffix(native, "BLOB") || strings.HasSuffix(native, "BINARY"):
		return types.Binary
	}
	return types.String
}

// refine corrects the columns of a table by their declarations, which the client does not show whole.
func (c conn) refine(ctx context.Context, table []string, columns []jdbc.Column) error {
	const query = "SELECT column_name, column_type, COALESCE(numeric_precision, 0), COALESCE(numeric_scale, 0) FROM information_schema.columns"
	rows, err := c.QueryContext(ctx, query+inSchema, schemaKey(table)...)
	if err != nil {
		return err
	}
	byName := make(map[string]*jdbc.Column, len(columns))
	for i := range columns {
		byName[columns[i].Name] = &columns[i]
	}
	for rows.Next() {
		var name, declared string
		var precision, scale int
		if err := rows.Scan(&name, &declared, &precision, &scale); err != nil {
			return errors.Join(err, rows.Close())
		}
		switch column := byName[name]; {
		case column == nil:
		case declared == "bit(1)" || declared == "tinyint(1)":
			column.Type, column.Equal, column.Ordered = types.Boolean, "", ""
		case column.Native == "DECIMAL":
			column.Type = jdbc.Decimal(precision, scale)
		}
	}
	return rows.Err()
}

// adjust makes a number of bits that are not read as bytes, and NULL of the zero date if the user asked for that.
func adjust(c *jdbc.Column, value any, zeroIsNull bool) any {
	raw, ok := value.([]byte)
	switch {
	case !ok:
	case c.Native == "BIT" && c.Type.Kind != types.KindBinary:
		var x uint64
		for _, b := range raw {
			x = x<<8 | uint64(b)
		}
		return strconv.FormatUint(x, 10)
	case zeroIsNull && c.Loose && bytes.HasPrefix(raw, []byte("0000-00-00")):
		return nil
	}
	return value
}
