package command

import (
	"fmt"
	"iter"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/gosql/gosql/catalyst/ast"
	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/text"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/internal/sqlerr"
	"github.com/gosql/gosql/sql/internal/catalog"
	"github.com/gosql/gosql/sql/internal/engine"
)

func (r runner) show(show *ast.Show) (*report, error) {
	switch show.Kind {
	case ast.ShowCatalogs:
		return listReport("catalog", matching(slices.Values([]string{catalog.Name}), show.Pattern)), nil
	case ast.ShowCurrentDatabase:
		shown := newReport("catalog", "namespace")
		shown.add(catalog.Name, r.Database)
		return shown, nil
	case ast.ShowDatabases:
		if show.Database != nil && !strings.EqualFold(show.Database.String(), catalog.Name) {
			return nil, sqlerr.New("CATALOG_NOT_FOUND", "there is no catalog named %s", show.Database)
		}
		current, err := r.Catalog()
		if err != nil {
			return nil, err
		}
		return listReport("namespace", matching(maps.Keys(current.Databases), show.Pattern)), nil
	case ast.ShowTables, ast.ShowViews:
		return r.showTables(show)
	case ast.ShowPartitions:
		return r.showPartitions(show)
	case ast.ShowColumns, ast.ShowProperties, ast.ShowCreateTable:
		return r.showTable(show)
	}
	return r.showFunctions(show)
}

func listReport(column string, lines []string) *report {
	shown := newReport(column)
	for _, line := range lines {
		shown.add(line)
	}
	return shown
}

// matching returns the sorted names that match a pattern, in which * is any text and | parts alternatives.
func matching(names iter.Seq[string], pattern *string) []string {
	sorted := slices.Sorted(names)
	if pattern == nil {
		return sorted
	}
	var alternatives []*regexp.Regexp
	for alternative := range strings.SplitSeq(strings.TrimSpace(*pattern), "|") {
		// As in Spark, the rest is a regular expression, and a malformed one matches nothing.
		if compiled, err := regexp.Compile("(?i)^(?:" + strings.ReplaceAll(alternative, "*", ".*") + ")$"); err == nil {
			alternatives = append(alternatives, compiled)
		}
	}
	return slices.DeleteFunc(sorted, func(name string) bool {
		return !slices.ContainsFunc(alternatives, func(alternative *regexp.Regexp) bool { return alternative.MatchString(name) })
	})
}

func (r runner) showTables(show *ast.Show) (*report, error) {
	shown := newReport("namespace", "tableName", "isTemporary")
	shown.schema[2].Type = types.Boolean
	if show.Kind == ast.ShowViews {
		shown.schema[1].Name = "viewName"
	}
	add := func(database, name string, temporary bool) {
		shown.rows = append(shown.rows, []columnar.Value{columnar.StringValue(database), columnar.StringValue(name), columnar.BoolValue(temporary)})
	}
	if name, _ := r.databaseName(show.Database); name == catalog.GlobalTemporary {
		for _, view := range matching(maps.Keys(r.Session.Globals.Load()), show.Pattern) {
			add(name, view, true)
		}
	} else {
		name, database, err := r.lookupDatabase(show.Database)
		if err != nil {
			return nil, err
		}
		for _, table := range matching(maps.Keys(database.Tables), show.Pattern) {
			if show.Kind == ast.ShowTables || database.Tables[table].View != nil {
				add(name, table, false)
			}
		}
		served, err := r.Served()
		if err != nil {
			return nil, err
		}
		for _, o := range served {
			if show.Kind == ast.ShowTables && o.Database == name && matching(slices.Values([]string{o.Name}), show.Pattern) != nil {
				add(name, o.Name, false)
			}
		}
	}
	for _, view := range matching(maps.Keys(r.Views), show.Pattern) {
		add("", view, true)
	}
	return shown, nil
}

// showTable shows one aspect of one table or view.
func (r runner) showTable(show *ast.Show) (*report, error) {
	name := show.Table
	if show.Database != nil {
		if len(name) > 1 && !strings.EqualFold(name[len(name)-2], show.Database.Last()) {
			return nil, sqlerr.New("SHOW_COLUMNS_WITH_CONFLICT_NAMESPACE", "%s is not in the database %s", name, show.Database)
		}
		name = append(slices.Clone(show.Database), name.Last())
	}
	o, err := r.Lookup(name)
	if err != nil {
		return nil, err
	}
	switch show.Kind {
	case ast.ShowProperties:
		return showProperties(o, show.Key), nil
	case ast.ShowCreateTable:
		if o.Kind != engine.Stored {
			return nil, sqlerr.New("EXPECT_PERMANENT_VIEW_NOT_TEMP", "%s is a temporary view", o)
		}
		return listReport("createtab_stmt", []string{createStatement(o)}), nil
	}
	columns, err := r.columns(o)
	shown := newReport("col_name")
	for _, column := range columns {
		shown.add(column.Name)
	}
	return shown, err
}

func showProperties(o *engine.Object, only string) *report {
	shown := newReport("key", "value")
	for _, key := range slices.Sorted(maps.Keys(o.Properties)) {
		if only == "" || key == only {
			shown.add(key, o.Properties[key])
		}
	}
	if only != "" && shown.rows == nil {
		shown.add(only, fmt.Sprintf("Table %s does not have property: %s", o, only))
	}
	return shown
}

// createStatement returns a statement that would make a stored object again.
func createStatement(o *engine.Object) string {
	var columns []string
	for _, column := range o.Columns {
		columns = append(columns, columnDefinition(column, o.View == nil))
	}
	name := types.QuoteIfNeeded(o.Database) + "." + types.QuoteIfNeeded(o.Name)
	list := " (\n  " + strings.Join(columns, ",\n  ") + ")"
	lines := []string{"CREATE TABLE " + catalog.Name + "." + name + list, "USING " + o.Format}
	if o.View != nil {
		if o.View.Schema == ast.SchemaEvolution {
			list = ""
		}
		lines = []string{"CREATE VIEW " + name + list}
		if o.View.Schema != ast.SchemaCompensation {
			lines = append(lines, "WITH SCHEMA "+string(o.View.Schema))
		}
	}
	lines = appendProperties(lines, "OPTIONS", o.Options)
	if len(o.PartitionBy) > 0 {
		var names []string
		for _, column := range o.PartitionBy {
			names = append(names, types.QuoteIfNeeded(column))
		}
		lines = append(lines, "PARTITIONED BY ("+strings.Join(names, ", ")+")")
	}
	if o.Comment != "" {
		lines = append(lines, "COMMENT "+text.Quote(o.Comment))
	}
	if o.Location != "" && !o.Managed {
		lines = append(lines, "LOCATION "+text.Quote(o.Location))
	}
	lines = appendProperties(lines, "TBLPROPERTIES", o.Properties)
	if o.View != nil {
		lines = append(lines, "AS "+o.View.Text)
	}
	return strings.Join(lines, "\n")
}

func columnDefinition(column catalog.Column, typed bool) string {
	definition := types.QuoteIfNeeded(column.Name)
	if typed {
		definition += " " + column.Type.SQL()
	}
	if column.NotNull {
		definition += " NOT NULL"
	}
	if column.Default != "" {
		definition += " DEFAULT " + column.Default
	}
	if column.Comment != "" {
		definition += " COMMENT " + text.Quote(column.Comment)
	}
	return definition
}

func appendProperties(lines []string, keyword string, properties map[string]string) []string {
	if len(properties) == 0 {
		return lines
	}
	var pairs []string
	for _, key := range slices.Sorted(maps.Keys(properties)) {
		pairs = append(pairs, text.Quote(key)+" = "+text.Quote(properties[key]))
	}
	return append(lines, keyword+" (\n  "+strings.Join(pairs, ",\n  ")+")")
}
