package command

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/gosql/gosql/catalyst/ast"
	"github.com/gosql/gosql/internal/sqlerr"
	"github.com/gosql/gosql/sql/internal/catalog"
	"github.com/gosql/gosql/sql/internal/engine"
)

func (r runner) describe(describe *ast.Describe) (*report, error) {
	switch describe.Object {
	case ast.ObjectDatabase:
		return r.describeDatabase(describe)
	case ast.ObjectFunction:
		return r.describeFunction(describe)
	}
	o, err := r.Readable(describe.Name)
	if err != nil {
		return nil, err
	}
	columns, err := r.columns(o)
	if err != nil {
		return nil, err
	}
	if describe.Column != nil {
		return describeColumn(o, columns, describe.Column)
	}
	shown := columnReport(columns)
	if len(o.PartitionBy) > 0 {
		shown.add("# Partition Information", "", "")
		shown.add("# col_name", "data_type", "comment")
		shown.rows = append(shown.rows, columnReport(columns[len(columns)-len(o.PartitionBy):]).rows...)
	}
	if describe.Extended && o.Kind == engine.Stored {
		r.addDetails(shown, o)
	}
	return shown, nil
}

func columnReport(columns []catalog.Column) *report {
	shown := newReport("col_name", "data_type", "comment")
	for _, column := range columns {
		cells := []string{column.Name, column.Type.String()}
		if column.Comment != "" {
			cells = append(cells, column.Comment)
		}
		shown.add(cells...)
	}
	return shown
}

func (r runner) describeQuery(describe *ast.DescribeQuery) (*report, error) {
	query, err := r.Analyze(describe.Query)
	if err != nil {
		return nil, err
	}
	return columnReport(catalog.ColumnsOf(query.Schema())), nil
}

func describeColumn(o *engine.Object, columns []catalog.Column, name ast.Name) (*report, error) {
	if len(name) > 1 && !strings.EqualFold(name[len(name)-2], o.Name) {
		return nil, sqlerr.New(sqlerr.Unsupported, "DESCRIBE takes a column, not the field %s", name)
	}
	at := columnIndex(columns, name.Last())
	if at < 0 {
		return nil, noColumn(o, name.Last())
	}
	shown := newReport("info_name", "info_value")
	shown.add("col_name", columns[at].Name)
	shown.add("data_type", columns[at].Type.String())
	shown.add("comment", cmp.Or(columns[at].Comment, "NULL"))
	return shown, nil
}

func (r runner) addDetails(shown *report, o *engine.Object) {
	shown.add("", "", "")
	shown.add("# Detailed Table Information", "", "")
	add := func(name, value string) {
		if value != "" {
			shown.add(name, value, "")
		}
	}
	add("Catalog", catalog.Name)
	add("Database", o.Database)
	add("Table", o.Name)
	switch {
	case o.View != nil:
		add("Type", "VIEW")
		add("View Text", o.View.Text)
	case o.Managed:
		add("Type", "MANAGED")
	default:
		add("Type", "EXTERNAL")
	}
	add("Provider", o.Format)
	add("Comment", o.Comment)
	add("Table Properties", listProperties(o.Properties))
	if o.Location != "" {
		add("Location", r.Location(o))
	}
	add("Storage Properties", listProperties(o.Options))
}

func listProperties(properties map[string]string) string {
	if len(properties) == 0 {
		return ""
	}
	var pairs []string
	for _, key := range slices.Sorted(maps.Keys(properties)) {
		pairs = append(pairs, key+"="+properties[key])
	}
	return "[" + strings.Join(pairs, ", ") + "]"
}

func (r runner) describeDatabase(describe *ast.Describe) (*report, error) {
	name, database, err := r.lookupDatabase(describe.Name)
	if err != nil {
		return nil, err
	}
	shown := newReport("info_name", "info_value")
	shown.add("Catalog Name", catalog.Name)
	shown.add("Namespace Name", name)
	shown.add("Comment", database.Comment)
	shown.add("Location", r.Session.Warehouse.Locate(database.Home(name)))
	if describe.Extended {
		shown.add("Properties", listProperties(database.Properties))
	}
	return shown, nil
}
