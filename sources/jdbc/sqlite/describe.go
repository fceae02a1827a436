package sqlite

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/sources/jdbc"
)

func (c conn) Describe(ctx context.Context, source jdbc.Source) ([]jdbc.Column, float64, error) {
	described, err := c.ColumnTypes(ctx, source.SQL)
	if err != nil {
		return nil, 0, err
	}
	// Only a table applies a column's type to all its values; a view of a union need not.
	var isTable bool
	if source.Name != nil {
		const query = "SELECT count(*) FROM sqlite_schema WHERE type = 'table' AND name = ? COLLATE NOCASE"
		if err := c.QueryRowContext(ctx, query, source.Name[len(source.Name)-1]).Scan(&isTable); err != nil {
			return nil, 0, err
		}
	}
	columns := make([]jdbc.Column, len(described))
	var untyped []*jdbc.Column
	for i, d := range described {
		name := driver{}.Quote(d.Name())
		// The plus hides the declared type from the client, which would parse dates in its own way.
		column := jdbc.Column{Name: d.Name(), Native: d.DatabaseTypeName(), Select: "+" + name, Loose: true}
		column.Type = declaredType(column.Native)
		switch {
		case column.Type == nil:
			untyped = append(untyped, &columns[i])
		case column.Type == types.TimestampNTZ:
			column.Wall = column.Native != "TIMESTAMP_NTZ"
		case !isTable:
		case column.Type == types.BigInt || column.Type == types.Double:
			column.Equal, column.Ordered = name, name
		case column.Type == types.String:
			column.Equal = name
		}
		columns[i] = column
	}
	return columns, 0, c.typeByValues(ctx, source, untyped)
}

func containsAny(text string, words ...string) bool {
	for _, word := range words {
		if strings.Contains(text, word) {
			return true
		}
	}
	return false
}

// declaredType returns the type that a declaration stands for, or nil if it tells none.
func declaredType(declared string) *types.Type {
	name, size, _ := strings.Cut(declared, "(")
	var precision, scale int
	_, _ = fmt.Sscanf(strings.ReplaceAll(size, " ", ""), "%d,%d", &precision, &scale) // either may be missing
	name = strings.TrimSpace(name)
	switch name {
	case "DECIMAL", "NUMERIC", "DECIMAL TEXT":
		if precision > 0 {
			return jdbc.Decimal(precision, scale)
		}
	case "BOOLEAN", "BOOL":
		return types.Boolean
	case "DATE":
		return types.Date
	case "DATETIME", "TIMESTAMP", "TIMESTAMP_NTZ":
		return types.TimestampNTZ
	}
	// The rest are SQLite's rules of affinity. Every integer column takes 64 bits.
	switch {
	case strings.Contains(name, "INT"):
		return types.BigInt
	case keepsText(name):
		return types.String
	case strings.Contains(name, "BLOB"):
		return types.Binary
	case containsAny(name, "REAL", "FLOA", "DOUB"):
		return types.Double
	}
	return nil
}

func keepsText(declared string) bool {
	return containsAny(declared, "CHAR", "CLOB", "TEXT")
}

// typeByValues gives each column the type that holds all its values, in one pass over the source.
func (c conn) typeByValues(ctx context.Context, source jdbc.Source, columns []*jdbc.Column) error {
	if len(columns) == 0 {
		return nil
	}
	list := make([]string, len(columns))
	classes := make([]string, len(columns))
	targets := make([]any, len(columns))
	for i, column := range columns {
		list[i], targets[i] = "coalesce(group_concat(DISTINCT typeof("+column.Select+")), '')", &classes[i]
	}
	if err := c.QueryRowContext(ctx, "SELECT "+strings.Join(list, ", ")+" FROM "+source.SQL).Scan(targets...); err != nil {
		return err
	}
	for i, column := range columns {
		switch found := classes[i]; {
		case strings.Contains(found, "blob"):
			column.Type = types.Binary
		case strings.Contains(found, "text") || !containsAny(found, "real", "integer"):
			column.Type = types.String
		case strings.Contains(found, "real"):
			column.Type = types.Double
		default:
			column.Type = types.BigInt
		}
		column.Native = cmp.Or(column.Native, untypedName)
	}
	return nil
}

// untypedName is the [jdbc.Column.Native] of a column that is declared without a type.
const untypedName = "untyped"
