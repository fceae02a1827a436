package command

import (
	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/sql/internal/engine"
)

// A report is the rows that a statement shows.
type report struct {
	schema types.Schema
	rows   [][]columnar.Value
}

// newReport returns an empty report with columns of strings.
func newReport(columns ...string) *report {
	r := &report{}
	for _, name := range columns {
		r.schema = append(r.schema, types.Field{Name: name, Type: types.String})
	}
	return r
}

// add adds a row. The columns after those given are NULL.
func (r *report) add(cells ...string) {
	row := make([]columnar.Value, len(r.schema))
	for i := range row {
		row[i] = columnar.NullValue(r.schema[i].Type)
		if i < len(cells) {
			row[i] = columnar.StringValue(cells[i])
		}
	}
	r.rows = append(r.rows, row)
}

func (r runner) result(shown *report) *engine.Query {
	return r.Rows(shown.schema, shown.rows)
}

func (r runner) reporting(shown *report, err error) (*engine.Query, error) {
	if err != nil {
		return nil, err
	}
	return r.result(shown), nil
}
