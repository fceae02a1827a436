package mysql

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/internal/sqlerr"
	"github.com/gosql/gosql/sources/jdbc"
)

// keyCharacters is about how much text an InnoDB index takes, with room left for numbers.
const keyCharacters = 700

// KeyTypeName implements [jdbc.KeyTyper].
func (c conn) KeyTypeName(ctx context.Context, t *types.Type, n int) (string, error) {
	switch t.Kind {
	case types.KindBinary:
		return fmt.Sprintf("VARBINARY(%d)", keyCharacters/n), nil
	case types.KindTimestamp: // which without a default may be set to the time of each update
		return "TIMESTAMP(6) NOT NULL DEFAULT CURRENT_TIMESTAMP(6)", nil
	case types.KindString:
		// Other collations would make one key of 'a', 'A' and 'a '. MariaDB has the first name, and MySQL the second.
		const query = "SELECT MAX(collation_name) FROM information_schema.collations WHERE collation_name IN ('utf8mb4_nopad_bin', 'utf8mb4_0900_bin')"
		var collation string
		if err := c.QueryRowContext(ctx, query).Scan(&collation); err != nil {
			return "", fmt.Errorf("found no collation that tells all keys apart: %w", err)
		}
		if t.Bound == types.Unbounded {
			return fmt.Sprintf("VARCHAR(%d) COLLATE %s", keyCharacters/n, collation), nil
		}
		return t.SQL() + " COLLATE " + collation, nil
	}
	return driver{}.TypeName(t), nil
}

// onDuplicate returns what makes an INSERT an upsert, or "" if there is no key.
func onDuplicate(load *jdbc.Load) string {
	if load.Keys == nil {
		return ""
	}
	list := load.Assignments(driver{}, func(column string) string { return "VALUES(" + column + ")" })
	if list == "" {
		key := driver{}.Quote(load.Columns[0].Name)
		list = key + " = " + key
	}
	return " ON DUPLICATE KEY UPDATE " + list
}

// checkKey refuses a table in which an upsert could miss the row with its key, or hit one with another:
// MySQL updates whichever row any unique index finds.
func (c conn) checkKey(ctx context.Context, load *jdbc.Load) error {
	indexes, err := c.uniqueIndexes(ctx, load.Name)
	if err != nil {
		return err
	}
	table, found := load.Name[len(load.Name)-1], false
	for name, parts := range indexes {
		written := func(p indexPart) bool {
			return slices.ContainsFunc(load.Columns, func(c jdbc.Column) bool { return strings.EqualFold(c.Name, p.column) })
		}
		lacks := func(k int) bool {
			return !slices.ContainsFunc(parts, func(p indexPart) bool { return p.whole && strings.EqualFold(p.column, load.Columns[k].Name) })
		}
		switch {
		case !slices.ContainsFunc(load.Keys, lacks):
			found = found || len(parts) == len(load.Keys)
		case !slices.ContainsFunc(parts, func(p indexPart) bool { return p.counter && !written(p) }):
			return sqlerr.New(sqlerr.Unsupported, "the unique index %s of %s is not on upsertKeys, so a row could replace one with another key", name, table)
		}
	}
	if !found {
		return sqlerr.New("INVALID_OPTIONS", "%s has no primary key or unique index on just the columns of upsertKeys", table)
	}
	return nil
}

type indexPart struct {
	column string
	// whole is false for an index of a prefix, and counter true for an AUTO_INCREMENT column.
	whole, counter bool
}

func (c conn) uniqueIndexes(ctx context.Context, table []string) (map[string][]indexPart, error) {
	const query = "SELECT index_name, COALESCE(column_name, ''), sub_part IS NULL, COALESCE(column_name IN (" +
		"SELECT column_name FROM information_schema.columns" + inSchema + " AND extra LIKE '%auto_increment%'), 0)" +
		" FROM information_schema.statistics" + inSchema + " AND non_unique = 0"
	rows, err := c.QueryContext(ctx, query, slices.Repeat(schemaKey(table), 2)...)
	if err != nil {
		return nil, err
	}
	indexes := map[string][]indexPart{}
	for rows.Next() {
		var name string
		var part indexPart
		if err := rows.Scan(&name, &part.column, &part.whole, &part.counter); err != nil {
			return nil, errors.Join(err, rows.Close())
		}
		indexes[name] = append(indexes[name], part)
	}
	return indexes, rows.Err()
}
