package jdbc

import (
	"context"
	"crypto/rand"
	"slices"
	"strings"

	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/internal/datetime"
	"github.com/gosql/gosql/internal/sqlerr"
	"github.com/gosql/gosql/sources"
)

// StagingPrefix starts the name of [Load.Staging].
const StagingPrefix = "gosql_staging_"

// A Mode says what a write does if the table exists. If it does not, every mode makes it.
type Mode uint8

// The modes.
const (
	ErrorIfExists Mode = iota
	Ignore
	Append
	Overwrite     // makes the table anew, unless the option truncate is set
	OverwriteRows // keeps the table's definition
)

// Write writes, in one transaction, the flat batches that produce emits. Columns are matched by name.
func (t *Table) Write(ctx context.Context, schema types.Schema, mode Mode, produce func(emit func(*columnar.Batch) error) error) error {
	if t.source.Name == nil {
		return sqlerr.New(sqlerr.Unsupported, "a query cannot be written to; name a table in the option dbtable")
	}
	ctx, cancel := t.limited(ctx)
	defer cancel()
	conn, err := t.connect(ctx, true)
	if err != nil {
		return err
	}
	defer func() { _ = conn.Close() }() // the transaction has ended, or ends with this
	load, err := t.planLoad(ctx, conn, schema, mode)
	if load == nil || err != nil {
		return t.failure(ctx, "UNCLASSIFIED", "write", err)
	}
	load.Produce = func(emit func(*columnar.Batch) error) error {
		return produce(func(batch *columnar.Batch) error {
			if err := checkTicks(load.Columns, batch); err != nil {
				return err
			}
			if err := load.checkKeys(batch); err != nil {
				return err
			}
			return emit(batch)
		})
	}
	return t.failure(ctx, "UNCLASSIFIED", "write", conn.Load(ctx, load))
}

// planLoad returns nil if there is nothing to do.
func (t *Table) planLoad(ctx context.Context, conn Conn, schema types.Schema, mode Mode) (*Load, error) {
	exists, err := conn.Exists(ctx, t.source.SQL)
	if err != nil {
		return nil, err
	}
	last := len(t.source.Name) - 1
	staging := append(slices.Clone(t.source.Name[:last]), StagingPrefix+strings.ToLower(rand.Text()))
	load := &Load{Table: t.source.SQL, Staging: quoteName(staging, t.driver), Name: t.source.Name, BatchRows: t.batchRows}
	switch {
	case !exists:
		load.Action = CreateTable
	case mode == ErrorIfExists:
		return nil, sqlerr.New("TABLE_OR_VIEW_ALREADY_EXISTS", "%s exists already in %s", t.name(), t.address).
			WithHint("CREATE OR REPLACE TABLE replaces it. To add rows, define the table without AS, and INSERT. In Go, set the Mode.")
	case mode == Ignore:
		return nil, nil
	case mode == OverwriteRows || mode == Overwrite && t.truncate:
		load.Action = ReplaceRows
	case mode == Overwrite:
		load.Action = ReplaceTable
	}
	if load.Keys, err = t.keyPositions(schema); err != nil {
		return nil, err
	}
	if load.Creates() {
		err = t.define(ctx, conn, load, schema)
	} else {
		err = t.adopt(ctx, conn, load, schema)
	}
	if err != nil {
		return nil, err
	}
	names := make([]string, len(schema))
	for i, c := range load.Columns {
		if t.driver.TypeName(c.Type) == "" {
			return nil, sqlerr.New("UNSUPPORTED_DATA_TYPE_FOR_DATASOURCE", "column %s is %s, which %s cannot store", c.Name, c.Type.SQL(), t.address.URL.Scheme)
		}
		names[i] = t.driver.Quote(c.Name)
	}
	load.Names = strings.Join(names, ", ")
	return load, nil
}

// define gives load the columns of a new table.
func (t *Table) define(ctx context.Context, conn Conn, load *Load, schema types.Schema) (err error) {
	stored := slices.Clone(schema)
	for i, at := range sources.MatchFields(t.columnTypes, schema) {
		if at < 0 {
			return sqlerr.New("INVALID_OPTIONS", "option createTableColumnTypes names %s, which is not written", t.columnTypes[i].Name)
		}
		stored[at].Type = t.columnTypes[i].Type
	}
	definitions := make([]string, len(schema))
	for i, field := range schema {
		native := t.driver.TypeName(stored[i].Type)
		if typer, special := conn.(KeyTyper); special && slices.Contains(load.Keys, i) {
			if native, err = typer.KeyTypeName(ctx, stored[i].Type, len(load.Keys)); err != nil {
				return err
			}
		}
		if native == "" {
			field.Type = stored[i].Type
		}
		definitions[i] = t.driver.Quote(field.Name) + " " + native
		load.Columns = append(load.Columns, Column{Name: field.Name, Native: native, Type: field.Type, Zone: t.zone, Wall: stored[i].Type.Kind == types.KindTimestampNTZ})
	}
	if load.Keys != nil {
		definitions = append(definitions, "PRIMARY KEY ("+load.KeyNames(t.driver)+")")
	}
	load.Definition = "(" + strings.Join(definitions, ", ") + ") " + t.tableOptions
	return nil
}

// adopt gives load those columns of the existing table that schema names.
func (t *Table) adopt(ctx context.Context, conn Conn, load *Load, schema types.Schema) error {
	columns, _, err := t.describe(ctx, conn)
	if err != nil {
		return err
	}
	positions, err := t.match(schema, columns)
	if err != nil {
		return err
	}
	for i, at := range positions {
		c, from := columns[at], schema[i].Type
		if c.Type.IsIntegral() && (from.IsFloating() || from.Scale > 0) || c.Type.Kind == types.KindDate && from.IsDatetime() && from.Kind != types.KindDate {
			return sqlerr.New("INCOMPATIBLE_DATA_FOR_TABLE.CANNOT_SAFELY_CAST", "the %s column %s cannot hold %s values", c.Native, c.Name, from.SQL()).
				WithHint("Cast them first.")
		}
		c.Type = from
		load.Columns = append(load.Columns, c)
	}
	return nil
}

// checkTicks refuses a timestamp that its column would round.
func checkTicks(columns []Column, batch *columnar.Batch) error {
	for k := range columns {
		c, v := &columns[k], batch.Columns[k]
		if c.Tick <= 1 || !c.Type.IsDatetime() || c.Type.Kind == types.KindDate {
			continue
		}
		for i, micros := range columnar.Values[int64](v) {
			if micros%c.Tick != 0 && !v.IsNull(i) {
				value, _ := Plain(v, i, datetime.NewClock(c.Zone))
				return c.Unwritable(value)
			}
		}
	}
	return nil
}
