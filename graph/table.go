package graph

import (
	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/rdd"
	"github.com/gosql/gosql/sql"
)

// A table is one partition of a result. Each column is a []int32, []int64, []float64 or []string.
type table struct {
	rows    int
	columns []box
}

func tableOf(rows int, columns ...any) table {
	t := table{rows: rows}
	for _, column := range columns {
		t.columns = append(t.columns, box{Value: column})
	}
	return t
}

// tabulate returns what rows makes of each partition's ids and last state. It no longer depends on the graph or the run.
func tabulate[K id, S, T any](r *run, ids sharded[[]K], last sharded[S], rows mapping[both[[]K, S], T]) sharded[T] {
	return checkpoint(r, mapped(zip(ids, last), rows))
}

// besideIDs makes the table of a state that is one column.
type besideIDs[K id, T any] struct{}

func (besideIDs[K, T]) apply(last both[[]K, []T]) (table, error) {
	return tableOf(len(last.graph), last.graph, last.state), nil
}

// resultColumns returns the column id and the others, of which those without a type hold ids too.
func resultColumns(ids *types.Type, others types.Schema) types.Schema {
	columns := append(types.Schema{{Name: "id"}}, others...)
	for i := range columns {
		if columns[i].Type == nil {
			columns[i].Type = ids
		}
	}
	return columns
}

// result ends a run, whose tables have the given columns after id.
func (t *topology[K, V, E]) result(r *run, others types.Schema, tables sharded[table]) (*sql.DataFrame, error) {
	if err := t.finish(r); err != nil {
		return nil, err
	}
	columns := resultColumns(typeOf[K](), others)
	return sql.FromBatchRDD(t.session, columns, rdd.Build[*columnar.Batch](batching{tables, columns})), nil
}

type batching struct {
	tables  sharded[table]
	columns types.Schema
}

func (b batching) Build() *rdd.RDD[*columnar.Batch] {
	return rdd.Pipe(b.tables.RDD, "Rows", func(_ *rdd.Task, in rdd.Input[box], emit func(*columnar.Batch) error) error {
		return in(func(element box) error { return b.emitAll(element.Value.(table), emit) })
	})
}

func (b batching) emitAll(whole table, emit func(*columnar.Batch) error) error {
	for from := 0; from < whole.rows; from += columnar.BatchSize {
		batch := &columnar.Batch{Rows: min(columnar.BatchSize, whole.rows-from)}
		for i, column := range whole.columns {
			batch.Columns = append(batch.Columns, new(columnar.Vector))
			fill(batch.Columns[i], b.columns[i].Type, column.Value, from, batch.Rows)
		}
		if err := emit(batch); err != nil {
			return err
		}
	}
	return nil
}

// fill sets v to some rows of a column of a [table].
func fill(v *columnar.Vector, t *types.Type, column any, from, rows int) {
	v.Reset(t, rows)
	switch column := column.(type) {
	case []int32:
		copy(columnar.Values[int32](v), column[from:])
	case []int64:
		copy(columnar.Values[int64](v), column[from:])
	case []float64:
		copy(columnar.Values[float64](v), column[from:])
	case []string:
		v.Reset(t, 0)
		for _, text := range column[from : from+rows] {
			v.AppendText(text)
		}
	}
}
