package jdbc

import (
	"context"
	"slices"
	"strings"

	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/internal/sqlerr"
	"github.com/gosql/gosql/sources"
)

// A KeyTyper is a [Conn] whose usual types do not all suit a primary key.
type KeyTyper interface {
	// KeyTypeName is [Driver.TypeName] for one of the n columns of a key.
	KeyTypeName(ctx context.Context, t *types.Type, n int) (string, error)
}

func readKeys(options *sources.Options) types.Schema {
	list, given := options.Lookup("upsertKeys")
	if !given {
		return nil
	}
	var keys types.Schema
	for name := range strings.SplitSeq(list, ",") {
		name = strings.Trim(name, " \t\r\n`")
		if name == "" {
			options.Reject("upsertKeys", "column names with commas between them")
		}
		keys = append(keys, types.Field{Name: name})
	}
	return keys
}

// keyPositions returns where schema has the columns of the option upsertKeys.
func (t *Table) keyPositions(schema types.Schema) ([]int, error) {
	var positions []int
	for _, key := range t.keys {
		at := sources.MatchFields(types.Schema{key}, schema)[0]
		switch {
		case at < 0:
			return nil, sqlerr.New("INVALID_OPTIONS", "option upsertKeys names %s, which is not written", key.Name)
		case slices.Contains(positions, at):
			return nil, sqlerr.New("INVALID_OPTIONS", "option upsertKeys names %s twice", key.Name)
		}
		positions = append(positions, at)
	}
	return positions, nil
}

// checkKeys refuses a NULL key, which a database would take for a new one each time.
func (l *Load) checkKeys(batch *columnar.Batch) error {
	for _, k := range l.Keys {
		for i := range batch.Rows {
			if batch.Columns[k].IsNull(i) {
				return sqlerr.New("NOT_NULL_ASSERT_VIOLATION", "a row has NULL in %s, which is in upsertKeys", l.Columns[k].Name).
					WithHint("Give such rows a key with coalesce, or filter them out.")
			}
		}
	}
	return nil
}

// KeyNames lists the quoted columns of the key.
func (l *Load) KeyNames(driver Driver) string {
	names := make([]string, len(l.Keys))
	for i, k := range l.Keys {
		names[i] = driver.Quote(l.Columns[k].Name)
	}
	return strings.Join(names, ", ")
}

// Assignments lists "column = incoming(column)" for each quoted column that is not in the key.
func (l *Load) Assignments(driver Driver, incoming func(column string) string) string {
	var list []string
	for i, c := range l.Columns {
		if name := driver.Quote(c.Name); !slices.Contains(l.Keys, i) {
			list = append(list, name+" = "+incoming(name))
		}
	}
	return strings.Join(list, ", ")
}

// OnConflict returns what makes an INSERT an upsert in PostgreSQL and SQLite, or "" if there is no key.
func (l *Load) OnConflict(driver Driver) string {
	if l.Keys == nil {
		return ""
	}
	action := "NOTHING"
	if list := l.Assignments(driver, func(column string) string { return "excluded." + column }); list != "" {
		action = "UPDATE SET " + list
	}
	return " ON CONFLICT (" + l.KeyNames(driver) + ") DO " + action
}
