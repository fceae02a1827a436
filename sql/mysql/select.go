package mysql

import (
	"slices"
	"strconv"
	"strings"

	tidb "github.com/pingcap/tidb/pkg/parser/ast"
	"github.com/pingcap/tidb/pkg/parser/opcode"

	"github.com/gosql/gosql/catalyst/ast"
	"github.com/gosql/gosql/sql/parser"
)

// selectStatement lowers all of q but WITH and LIMIT.
func (l *lowering) selectStatement(q *tidb.SelectStmt) ast.Query {
	switch {
	case q.SelectIntoOpt != nil:
		panic(l.refuseClause("INTO", "SELECT ... INTO").WithHint("COPY (query) TO 'path' writes a file."))
	case q.LockInfo != nil && q.LockInfo.LockType != tidb.SelectLockNone:
		panic(l.refuseClause("FOR", "locking rows"))
	case q.SelectStmtOpts != nil && q.CalcFoundRows:
		panic(l.refuseClause("SQL_CALC_FOUND_ROWS", "SQL_CALC_FOUND_ROWS"))
	case q.Kind == tidb.SelectStmtKindValues:
		return l.orderBy(q.OrderBy, l.rows(q.Lists))
	case q.Kind == tidb.SelectStmtKindTable:
		return l.orderBy(q.OrderBy, &ast.Select{Items: []ast.Expr{&ast.Star{}}, From: l.from(q.From.TableRefs)})
	}
	s := &ast.Select{At: ast.At{Pos: l.tokenAt(q.Fields.Fields[0].Offset)}, Distinct: q.Distinct}
	l.block.windows, l.block.grouped = q.WindowSpecs, q.GroupBy != nil
	for _, field := range q.Fields.Fields {
		s.Items = append(s.Items, l.item(field))
	}
	if q.From != nil {
		s.From = l.from(q.From.TableRefs)
	}
	if q.Where != nil {
		s.Where = l.condition(q.Where)
	}
	if q.GroupBy != nil {
		s.GroupBy = l.groupBy(q.GroupBy, s.At)
	}
	if q.Having != nil {
		l.having(q.Having.Expr, s)
	}
	if q.OrderBy == nil && q.GroupBy != nil && q.GroupBy.Rollup && !q.Distinct && !l.block.hasWindows {
		return inRollupOrder(s, q)
	}
	if q.OrderBy != nil && q.Distinct {
		return l.orderDistinct(s, q)
	}
	query := l.orderBy(q.OrderBy, s)
	if sort, ok := query.(*ast.Sort); ok {
		parser.ComputeKeys(s, sort.Items)
	}
	return query
}

// rows lowers VALUES ROW(...), ... as a union, whose columns take their types as MySQL's do.
func (l *lowering) rows(rows []*tidb.RowExpr) ast.Query {
	operands := make([]setOperand, len(rows))
	for i, row := range rows {
		if len(row.Values) == 0 {
			panic(l.refuseClause("VALUES", "a row without values"))
		}
		s := &ast.Select{At: l.at(row.Values[0])}
		for k, value := range l.values(row.Values) {
			s.Items = append(s.Items, &ast.Alias{At: s.At, Expr: value, Name: "column_" + strconv.Itoa(k)})
		}
		operands[i] = setOperand{query: s, all: true}
	}
	return l.combine(operands)
}

// item lowers an item of the select list, and names it as MySQL does: by its text.
func (l *lowering) item(field *tidb.SelectField) ast.Expr {
	at := ast.At{Pos: l.tokenAt(field.Offset)}
	if star := field.WildCard; star != nil {
		return &ast.Star{At: at, Qualifier: dotted(star.Schema, star.Table)}
	}
	value := l.value(field.Expr)
	if field.AsName.O != "" {
		return &ast.Alias{At: at, Expr: value, Name: field.AsName.O}
	}
	if _, isColumn := value.(*ast.Column); isColumn {
		return value
	}
	at.Pos.End = at.Pos.Start + len(strings.TrimSpace(field.OriginalText()))
	name := at.Pos.Text()
	if literal, ok := bare(field.Expr).(tidb.ValueExpr); ok {
		switch text := literal.GetValue().(type) {
		case nil:
			name = "NULL"
		case string:
			// Strings side by side are one, which is named after the first.
			i := l.tokenIndex(field.Offset)
			if first, next := l.tokens[i], l.tokens.at(i+1); first.kind == tokenQuoted && next.kind == tokenQuoted && next.Start > first.End {
				text = first.Text()[1 : len(first.Text())-1]
			}
			name = strings.TrimLeft(text, " \t\r\n")
		default:
			name = l.at(literal).Pos.To(at.Pos).Text()
			name = strings.Trim(name, "( )+")
		}
	}
	return &ast.Alias{At: at, Expr: value, Name: name}
}

// bare strips what changes nothing: parentheses and plus signs.
func bare(node tidb.ExprNode) tidb.ExprNode {
	for {
		switch e := node.(type) {
		case *tidb.ParenthesesExpr:
			node = e.Expr
		case *tidb.UnaryOperationExpr:
			if e.Op != opcode.Plus {
				return node
			}
			node = e.V
		default:
			return node
		}
	}
}

func (l *lowering) groupBy(clause *tidb.GroupByClause, at ast.At) *ast.GroupBy {
	var keys []ast.Grouping
	for _, item := range clause.Items {
		if !item.NullOrder {
			panic(l.refuse(item.Expr, "ASC or DESC in GROUP BY").WithHint("Use ORDER BY."))
		}
		keys = append(keys, ast.Grouping{Keys: []ast.Expr{l.key(item.Expr)}})
	}
	if clause.Rollup {
		keys = []ast.Grouping{{Kind: ast.GroupRollup, Items: keys}}
	}
	return &ast.GroupBy{At: at, Items: keys}
}

// having lowers HAVING. In a query without groups it filters rows, and can use the items' aliases.
func (l *lowering) having(node tidb.ExprNode, s *ast.Select) {
	if s.GroupBy != nil || l.block.hasAggregates || tidb.HasAggFlag(node) {
		s.Having = l.condition(node)
		return
	}
	l.block.aliases = map[string]ast.Expr{}
	for _, item := range slices.Backward(s.Items) {
		if alias, ok := item.(*ast.Alias); ok {
			l.block.aliases[strings.ToLower(alias.Name)] = alias.Expr
		}
	}
	condition := l.condition(node)
	l.block.aliases = nil
	if s.Where != nil {
		condition = operator(s.At, "and", s.Where, condition)
	}
	s.Where = condition
}

// orderDistinct sorts after DISTINCT, where only the items are left. So a key that repeats an item
// stands for it, and so does the old name of a column that an item renames.
func (l *lowering) orderDistinct(s *ast.Select, q *tidb.SelectStmt) ast.Query {
	fields := q.Fields.Fields
	renamed, isAlias := map[string]ast.Expr{}, map[string]bool{}
	for _, field := range fields {
		isAlias[field.AsName.L] = true
		if column, ok := bare(field.Expr).(*tidb.ColumnNameExpr); ok && field.AsName.O != "" {
			renamed[column.Name.Name.L] = &ast.Column{At: l.at(column), Name: ast.Name{field.AsName.O}}
		}
	}
	return &ast.Sort{At: s.At, Input: s, Items: l.sortItems(q.OrderBy, func(key tidb.ExprNode) ast.Expr {
		if column, ok := bare(key).(*tidb.ColumnNameExpr); ok && column.Name.Table.O == "" && isAlias[column.Name.Name.L] {
			return l.key(key)
		}
		for i := 0; i < len(fields) && fields[i].WildCard == nil; i++ {
			if tidb.ExpressionDeepEqual(bare(key), bare(fields[i].Expr)) {
				return ast.IntLiteral(l.at(key), int64(i+1))
			}
		}
		l.block.aliases = renamed
		defer func() { l.block.aliases = nil }()
		return l.key(key)
	})}
}

// inRollupOrder puts each total after the rows that it sums up, as readers of a ROLLUP expect.
func inRollupOrder(s *ast.Select, q *tidb.SelectStmt) ast.Query {
	sort := &ast.Sort{At: s.At, Input: s}
	for _, grouping := range s.GroupBy.Items[0].Items {
		key := selectedKey(grouping.Keys[0], s.Items, q.Fields.Fields)
		sort.Items = append(sort.Items,
			ast.SortItem{Expr: &ast.Call{At: s.At, Name: "grouping", Args: []ast.Expr{key}}},
			ast.SortItem{Expr: key, NullsFirst: true})
	}
	return sort
}

// selectedKey returns the item that a grouping key means by its position or alias, or else the key.
func selectedKey(key ast.Expr, items []ast.Expr, fields []*tidb.SelectField) ast.Expr {
	at := -1
	switch key := key.(type) {
	case *ast.Literal:
		position, _ := strconv.Atoi(key.Text) // the analyzer refuses one that is out of range
		at = position - 1
	case *ast.Column:
		at = slices.IndexFunc(fields, func(field *tidb.SelectField) bool {
			return strings.EqualFold(field.AsName.O, key.Name.String()) && !mentions(field.Expr, field.AsName.L)
		})
	}
	if at < 0 || at >= len(items) {
		return key
	}
	if alias, ok := items[at].(*ast.Alias); ok {
		return alias.Expr
	}
	return items[at]
}

// mentions reports whether node uses a column of the given lower-case name.
func mentions(node tidb.ExprNode, name string) bool {
	finder := &columnFinder{name: name}
	node.Accept(finder)
	return finder.found
}

type columnFinder struct {
	name  string
	found bool
}

func (f *columnFinder) Enter(node tidb.Node) (tidb.Node, bool) {
	if column, ok := node.(*tidb.ColumnName); ok && column.Name.L == f.name {
		f.found = true
	}
	return node, f.found
}

func (f *columnFinder) Leave(node tidb.Node) (tidb.Node, bool) {
	return node, true
}
