package analyzer

import (
	"slices"

	"github.com/gosql/gosql/catalyst"
	"github.com/gosql/gosql/catalyst/ast"
	"github.com/gosql/gosql/catalyst/coerce"
	"github.com/gosql/gosql/catalyst/expr"
	"github.com/gosql/gosql/catalyst/plan"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/internal/sqlerr"
)

func (e *env) namedTable(q *ast.Table) *relation {
	if common := e.findCommon(q.Name); common != nil {
		if len(q.Options) > 0 {
			fail(q.Pos, sqlerr.Unsupported, "the common table %s takes no options", common.name)
		}
		return e.useCommon(common, q.Pos)
	}
	if e.params != nil && e.params.function.ReadsNoData {
		fail(q.Pos, "INVALID_SQL_FUNCTION_DATA_ACCESS", "a function that reads %s must say READS SQL DATA, not CONTAINS SQL", q.Name)
	}
	table, err := e.Catalog.Table(q.Name, q.Options, e.origin)
	check(err, q.Pos)
	return e.table(table, q.Name.String(), q.Pos)
}

func (e *env) table(table *catalyst.Table, name string, pos sqlerr.Pos) *relation {
	if table.View != nil {
		return e.view(table.View, name, pos).as(table.Name, nil)
	}
	schema := table.Relation.Schema()
	scan := &plan.Scan{Name: name, Relation: table.Relation, WithPaths: table.WithPaths}
	for i, field := range schema {
		scan.Columns = append(scan.Columns, expr.NewColumn(field.Name, plainType(field.Type)))
		scan.Indexes = append(scan.Indexes, i)
	}
	if len(table.Declared) == len(schema) {
		schema = table.Declared
	}
	return relationOf(e.padOnRead(scan, schema, pos), table.Name)
}

func (e *env) view(view *catalyst.View, name string, pos sqlerr.Pos) *relation {
	q := view.Query
	if q == nil {
		var err error
		q, err = e.Parser.Query(view.Text)
		check(err, pos)
	}
	var rel *relation
	if resolved, ok := q.(*ast.ResolvedQuery); ok {
		result := e.resultOf(resolved)
		rel, _ = e.copied(result.bound(), pos)
		for i, declared := range result.Declared {
			if declared != nil {
				e.declared[rel.attrs[i].column.ID] = declared
			}
		}
	} else {
		rel = stored(e, view.Origin, pos, func(e *env) *relation { return e.query(q) })
	}
	if view.Columns == nil {
		return rel
	}
	attrs := e.viewAttributes(rel, view, name, pos)
	to := make([]*types.Type, len(attrs))
	for i, column := range view.Columns {
		attrs[i].name, attrs[i].repeat, to[i] = column.Name, false, attrs[i].column.T
		if column.Type == nil || view.Schema == ast.SchemaTypeEvolution {
			continue
		}
		if attrs[i].column.T.Innermost().IsFullInterval() && column.Type.Innermost().IsAnyInterval() {
			continue // the view may have noted a type that does not hold every part
		}
		to[i] = plainType(column.Type)
		if now := attrs[i].column.T; now.Equal(to[i]) && coerce.IsCharacter(now.Innermost()) {
			to[i] = now
		}
		if now := attrs[i].column.T; !e.rules.Castable(now, to[i]) || view.Schema == ast.SchemaBinding && !e.widens(now, to[i]) {
			fail(pos, "CANNOT_UP_CAST_DATATYPE", "column %s of the view %s was %s, and is now %s", column.Name, name, to[i].SQL(), attrs[i].column.T.SQL())
		}
	}
	node := e.converted(&relation{node: rel.node, attrs: attrs}, to, pos)
	e.keepDeclared(attrs, node.Output())
	return relationOf(node, nil)
}

// widens reports whether every value of type from is kept by a cast to the type to.
func (s *statement) widens(from, to *types.Type) bool {
	if from.IsNested() {
		return from.Kind == to.Kind && slices.EqualFunc(from.Children(), to.Children(), s.widens)
	}
	common, ok := losslessCommon(s.rules.Legacy(), from, to)
	return to.Kind == types.KindString || ok && common.Equal(to)
}

// viewAttributes returns the attribute of the view's query for each of the view's columns.
func (e *env) viewAttributes(rel *relation, view *catalyst.View, name string, pos sqlerr.Pos) []attribute {
	const changed = "INCOMPATIBLE_VIEW_SCHEMA_CHANGE"
	if view.QueryColumns == nil {
		if len(rel.attrs) != len(view.Columns) {
			fail(pos, changed, "the view %s has %d columns, but its query now has %d", name, len(view.Columns), len(rel.attrs))
		}
		return slices.Clone(rel.attrs)
	}
	var attrs []attribute
	taken := map[string]int{}
	for _, column := range view.QueryColumns {
		positions := e.named(rel, column)
		nth := taken[e.fold(column)]
		if nth >= len(positions) {
			fail(pos, changed, "the query of the view %s no longer has the column %s", name, column)
		}
		taken[e.fold(column)]++
		attrs = append(attrs, rel.attrs[positions[nth]])
	}
	return attrs
}
