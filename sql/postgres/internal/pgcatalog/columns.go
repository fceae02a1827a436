package pgcatalog

import (
	"context"
	"slices"

	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/internal/memory"
	"github.com/gosql/gosql/sources"
	"github.com/gosql/gosql/sources/inmemory"
)

// A columnTable is a system table with a row for each column. The columns of a served file are known only once all of
// it has been read, so they are found when the table is scanned, and only for the relations that the query can match.
type columnTable struct {
	schema    types.Schema
	relations int
	rows      func(context.Context, []sources.Predicate) *columnar.Batch
}

func newColumnTable(t *table, now *snapshot) *columnTable {
	columns, defaults := t.layout()
	rows := func(ctx context.Context, predicates []sources.Predicate) *columnar.Batch {
		later := *now
		later.Statement = now.Resumed(ctx)
		batch := columnar.NewBatch(columns.Types())
		for _, r := range now.relations {
			identity := now.identify(r)
			identity["attrelid"] = r.oid
			if !identity.mayMatch(columns, predicates) {
				continue
			}
			for _, described := range t.columnRows(&later, r) {
				for i, value := range described.values(columns, defaults) {
					batch.Columns[i].AppendValue(value)
				}
				batch.Rows++
			}
		}
		return batch
	}
	return &columnTable{schema: columns, relations: len(now.relations), rows: rows}
}

// mayMatch reports whether the cells that r has satisfy the predicates.
func (r row) mayMatch(columns types.Schema, predicates []sources.Predicate) bool {
	return !slices.ContainsFunc(predicates, func(p sources.Predicate) bool {
		cell, known := r[columns[p.Column].Name]
		return known && !p.Matches(valueOf(cell, columns[p.Column].Type))
	})
}

func (t *columnTable) Schema() types.Schema {
	return t.schema
}

// Statistics overstates the rows, so that a join reads its other side first, and this one only for the keys found there.
func (t *columnTable) Statistics(columns []int) columnar.Statistics {
	const columnsPerRelation = 1000
	return columnar.Statistics{Rows: float64(t.relations * columnsPerRelation), Columns: make([]columnar.ColumnStatistics, len(columns))}
}

type describedColumns struct {
	*columnar.Batch
}

func (d describedColumns) Cost() int64 {
	return int64(d.Rows)
}

func (t *columnTable) Splits(ctx context.Context, req *sources.Request) ([]sources.Split, error) {
	batch := t.rows(ctx, req.Predicates)
	return []sources.Split{describedColumns{batch}}, ctx.Err()
}

func (t *columnTable) NewReader(req *sources.Request, _ *memory.Budget) (sources.Reader, error) {
	return columnReader{inmemory.NewReader(req)}, nil
}

type columnReader struct {
	*inmemory.Reader
}

func (r columnReader) Open(_ context.Context, split sources.Split, _ []sources.Predicate) error {
	r.Show(split.(describedColumns).Batch)
	return nil
}
