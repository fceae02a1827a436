package builtin

import (
	"context"
	"maps"

	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/internal/sqlerr"
	"github.com/gosql/gosql/sources/jdbc"
	"github.com/gosql/gosql/sql/internal/engine"
	"github.com/gosql/gosql/sql/streaming/internal/connector"
)

// A database writes each batch to a table in one transaction.
type database struct {
	table  *engine.Object
	schema types.Schema
	mode   jdbc.Mode
}

func newDatabase(_ context.Context, spec connector.SinkSpec) (connector.Sink, error) {
	if err := spec.RefuseLocation("jdbc"); err != nil {
		return nil, err
	}
	if _, keyed := spec.Values["upsertkeys"]; spec.Mode == connector.Update && !keyed {
		return nil, sqlerr.New("INVALID_OPTIONS", "in update mode the jdbc sink needs the option upsertKeys, to know which rows to replace")
	}
	d := &database{table: engine.FilesAt(engine.JDBC, ""), schema: spec.Schema, mode: jdbc.Append}
	if spec.Mode == connector.Complete {
		d.mode = jdbc.OverwriteRows
	}
	d.table.Options = maps.Clone(spec.Values)
	for name := range spec.Values {
		spec.Options.Lookup(name) // the write below checks them
	}
	if err := spec.Statement.AdmitDatabase(d.table); err != nil {
		return nil, err
	}
	// Writing no rows makes the table, or finds what is wrong with it, before the first batch.
	return d, spec.Statement.WriteDatabase(nil, d.schema, d.table, jdbc.Append, nil)
}

func (d *database) Write(_ context.Context, batch connector.Batch) (int64, error) {
	before := batch.Statement.Written
	err := batch.Statement.WriteDatabase(batch.Rows, d.schema, d.table, d.mode, nil)
	return batch.Statement.Written - before, err
}

func (d *database) Close() error {
	return nil
}
