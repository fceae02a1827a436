package csv

import (
	"context"
	"strings"
	"testing"

	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/text"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/internal/memory"
	"github.com/gosql/gosql/sources"
)

// withSplitSize cuts files into parts of the given size until the test ends.
func withSplitSize(t testing.TB, size int64) {
	usual := splitSize
	splitSize = size
	t.Cleanup(func() { splitSize = usual })
}

// read returns the schema and all rows of some files.
func read(files []sources.File, schema types.Schema, options *sources.Options) (types.Schema, *columnar.Batch, error) {
	ctx := context.Background()
	options.Threads = 2
	relation, err := Format.Open(ctx, files, schema, options)
	if err == nil {
		err = options.Check()
	}
	if err != nil {
		return nil, nil, err
	}
	request := &sources.Request{BatchSize: 100}
	for i, field := range relation.Schema() {
		request.Columns = append(request.Columns, sources.Column{Index: i, Type: field.Type})
	}
	splits, err := relation.Splits(ctx, request)
	if err != nil {
		return nil, nil, err
	}
	reader, err := relation.NewReader(request, memory.NewBudget(1<<30))
	all := columnar.NewBatch(relation.Schema().Types())
	for i := 0; i < len(splits) && err == nil; i++ {
		if err = reader.Open(ctx, splits[i], nil); err == nil {
			err = drain(reader, all)
		}
	}
	if err == nil {
		err = reader.Close()
	}
	return relation.Schema(), all, err
}

func drain(reader sources.Reader, all *columnar.Batch) (err error) {
	for {
		batch := columnar.Batch{Columns: make([]*columnar.Vector, len(all.Columns))}
		if batch.Rows, err = reader.Next(); err != nil || batch.Rows == 0 {
			return err
		}
		for i := range batch.Columns {
			if batch.Columns[i], err = reader.Column(i, nil); err != nil {
				return err
			}
		}
		all.AppendBatch(&batch)
	}
}

// show prints what read returns.
func show(schema types.Schema, rows *columnar.Batch, err error) string {
	if err != nil {
		return err.Error() + "\n"
	}
	lines := []string{types.Struct(schema...).SQL()}
	for row := range rows.Rows {
		var cells []string
		for _, v := range rows.Columns {
			cell := text.Format(v.Value(row), text.Show, nil)
			if v.Type.Kind == types.KindString && !v.IsNull(row) {
				cell = "<" + strings.NewReplacer("\n", `\n`, "\r", `\r`).Replace(cell) + ">"
			}
			cells = append(cells, cell)
		}
		lines = append(lines, strings.Join(cells, " | "))
	}
	return strings.Join(lines, "\n") + "\n"
}
