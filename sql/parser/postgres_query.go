package parser

import (
	"slices"
	"strconv"
	"strings"

	"github.com/gosql/gosql/catalyst/ast"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/internal/sqlerr"
)

// postgresSelectList reads SELECT with its items. Calls that return sets advance side by side.
func (p *parser) postgresSelectList() *ast.Select {
	start := p.here()
	p.expect("SELECT")
	block := &ast.Select{}
	p.postgres.windows = nil
	p.postgres.windowed = nil
	if p.at("DISTINCT", "ON", "(") {
		p.skip(2)
		p.postgres.distinctOn[block] = parenList(p, p.expr)
	} else {
		block.Distinct = p.distinct()
	}
	if p.at("FROM") && p.cursor >= 3 && p.token(p.cursor-3).word == "EXISTS" {
		block.Items = []ast.Expr{ast.IntLiteral(p.since(start), 1)}
		return block
	}
	var sets []ast.Expr
	p.postgres.sets = &sets
	block.Items = commaList(p, func() ast.Expr {
		if p.at("FROM") {
			panic(p.unexpected("an expression"))
		}
		return p.resultItem(p.namedExpr())
	})
	p.postgres.sets = nil
	if sets != nil {
		at := p.since(start)
		block.Generator = &ast.MultiAlias{At: at, Expr: &ast.Call{At: at, Name: PostgresPrefix + "side by side", Args: sets}}
		for i := range sets {
			block.Generator.Names = append(block.Generator.Names, setName(i+1))
		}
	}
	return block
}

// generateBeforeGrouping moves the sets of a block into its FROM if its rows are grouped by one.
func generateBeforeGrouping(block *ast.Select) {
	if block.Generator == nil || block.GroupBy == nil {
		return
	}
	isSet := func(key ast.Expr) bool {
		column, ok := itemMeant(block, key).(*ast.Column)
		return ok && slices.Contains(block.Generator.Names, column.Name[0])
	}
	if slices.ContainsFunc(block.GroupBy.Items, func(g ast.Grouping) bool { return slices.ContainsFunc(g.Keys, isSet) }) {
		block.From = &ast.LateralView{At: block.At, Input: block.From, Generator: block.Generator.Expr.(*ast.Call), Columns: block.Generator.Names}
		block.Generator = nil
	}
}

// itemMeant returns the item of the select list that key gives the position or the name of, or else key.
func itemMeant(block *ast.Select, key ast.Expr) ast.Expr {
	literal, isLiteral := key.(*ast.Literal)
	column, isColumn := key.(*ast.Column)
	isPosition := isLiteral && literal.Type.Kind == types.KindInt
	for _, unlisted := range block.Unlisted {
		if isColumn && column.Name.Last() == unlisted.Name {
			return unlisted.Expr
		}
	}
	for i, item := range block.Items {
		alias, isAlias := item.(*ast.Alias)
		if _, isStar := item.(*ast.Star); isStar && isPosition {
			panic(sqlerr.New(sqlerr.Unsupported, "a position among the columns of * is not supported here").At(key.Position()).WithHint("Name the column."))
		}
		switch atPosition := isPosition && literal.Text == strconv.Itoa(i+1); {
		case isAlias && (atPosition || isColumn && len(column.Name) == 1 && column.Name[0] == alias.Name):
			return alias.Expr
		case atPosition:
			return item
		}
	}
	if isPosition {
		panic(sqlerr.New("ORDER_BY_POS_OUT_OF_RANGE", "position %s is not in the select list", literal.Text).At(key.Position()))
	}
	return key
}

// keepFirstRows lowers the DISTINCT ON of block, if it has one, to a filter on the rank of each row in the given order.
func (p *parser) keepFirstRows(block *ast.Select, order []ast.SortItem) {
	keys := p.postgres.distinctOn[block]
	if keys == nil {
		return
	}
	delete(p.postgres.distinctOn, block)
	if block.Qualify != nil {
		panic(sqlerr.New(sqlerr.Unsupported, "DISTINCT ON and QUALIFY cannot be combined").At(block.Pos))
	}
	over := &ast.Window{At: block.At}
	for _, key := range keys {
		over.PartitionBy = append(over.PartitionBy, itemMeant(block, key))
	}
	for _, item := range order {
		item.Expr = itemMeant(block, item.Expr)
		over.OrderBy = append(over.OrderBy, item)
	}
	if order == nil {
		over.OrderBy = []ast.SortItem{{Expr: over.PartitionBy[0]}}
	}
	block.Qualify = p.operator(block.Pos, "=", &ast.Call{At: block.At, Name: "row_number", Over: over}, ast.IntLiteral(block.At, 1))
}

// postgresResult reads LIMIT, OFFSET and FETCH in any order. query is body with its ORDER BY.
func (p *parser) postgresResult(start sqlerr.Pos, body, query ast.Query) ast.Query {
	if block, ok := body.(*ast.Select); ok {
		var order []ast.SortItem
		if sort, ok := query.(*ast.Sort); ok {
			order = sort.Items
		}
		p.keepFirstRows(block, order)
		p.matchKeys(block, order)
		ComputeKeys(block, order)
	}
	limit := &ast.Limit{Input: query, Lenient: true}
	for counted := false; ; {
		switch {
		case !counted && p.accept("LIMIT"):
			counted = true
			if !p.accept("ALL") {
				limit.Count = p.expr()
			}
		case !counted && p.accept("FETCH"):
			counted = true
			limit.Count = p.fetchCount()
		case limit.Offset == nil && p.accept("OFFSET"):
			limit.Offset = p.expr()
			p.acceptAny("ROW", "ROWS")
		case limit.Count == nil && limit.Offset == nil:
			return query
		default:
			limit.At = p.since(start)
			return limit
		}
	}
}

// fetchCount reads what follows FETCH.
func (p *parser) fetchCount() (count ast.Expr) {
	count = ast.IntLiteral(ast.At{Pos: p.here()}, 1)
	p.expectAny("FIRST", "NEXT")
	if p.acceptAny("ROW", "ROWS") == "" {
		count = p.unary()
		p.expectAny("ROW", "ROWS")
	}
	p.refuse("WITH TIES")
	p.expect("ONLY")
	return count
}

// numberedColumns names the columns of VALUES as PostgreSQL does.
func numberedColumns(values *ast.Values, constant bool) ast.Query {
	aliased := &ast.Aliased{At: values.At, Input: values}
	if !constant {
		aliased.Input = selectsOf(values)
	}
	for i := range values.Rows[0] {
		aliased.Columns = append(aliased.Columns, "column"+strconv.Itoa(i+1))
	}
	return aliased
}

// commaJoin joins left with an item of FROM and its own joins, which bind more tightly than the comma.
// Those that cannot tell the difference are joined to left one by one, so that LATERAL sees all before it.
func commaJoin(at ast.At, left, right ast.Query, lateral bool) ast.Query {
	var chain []*ast.Join
	first := right
	for join, ok := first.(*ast.Join); ok; join, ok = first.(*ast.Join) {
		if join.Kind == ast.RightJoin || join.Kind == ast.FullJoin || join.Natural || join.Using != nil {
			break
		}
		chain = append(chain, join)
		first = join.Left
	}
	if !lateral && !slices.ContainsFunc(chain, func(join *ast.Join) bool { return join.Lateral }) {
		chain, first = nil, right
	}
	comma := &ast.Join{At: at, Kind: ast.CrossJoin, Left: left, Right: first, Lateral: lateral}
	if chain == nil {
		return comma
	}
	chain[len(chain)-1].Left = comma
	return right
}

// callsFunction reports whether an item of FROM is a call, which sees the items before it unasked.
func callsFunction(item ast.Query) bool {
	if aliased, ok := item.(*ast.Aliased); ok {
		item = aliased.Input
	}
	_, ok := item.(*ast.TableFunction)
	return ok
}

// arrayOf lowers ARRAY(query) to an aggregate, which is given the query's order.
func (p *parser) arrayOf(start sqlerr.Pos, query ast.Query) ast.Expr {
	at := p.since(start)
	if with, ok := query.(*ast.With); ok {
		with.Body = p.arrayOf(start, with.Body).(*ast.Subquery).Query
		return &ast.Subquery{At: at, Query: with}
	}
	column := func(name string) ast.Expr { return &ast.Column{At: at, Name: ast.Name{name}} }
	rows := &ast.Aliased{At: at, Input: query, Columns: []string{"<element>"}}
	gather := &ast.Call{At: at, Name: PostgresPrefix + "array of", Args: []ast.Expr{column(rows.Columns[0])}}
	limit, limited := query.(*ast.Limit)
	if limited {
		query = limit.Input
	}
	if sort, ok := query.(*ast.Sort); ok {
		block, isSelect := sort.Input.(*ast.Select)
		for i, item := range sort.Items {
			// DISTINCT and set operations can be ordered only by their one column.
			name := rows.Columns[0]
			if isSelect && !block.Distinct {
				name = "<key " + strconv.Itoa(i+1) + ">"
				block.Items = append(block.Items, &ast.Alias{At: at, Expr: itemMeant(block, item.Expr), Name: name})
				rows.Columns = append(rows.Columns, name)
			}
			item.Expr = column(name)
			gather.WithinGroup = append(gather.WithinGroup, item)
		}
		if !limited {
			rows.Input = sort.Input
		}
	}
	return &ast.Subquery{At: at, Query: &ast.Select{At: at, Items: []ast.Expr{gather}, From: rows}}
}

// postgresSet reads what follows the key of SET: TO or =, and one value that may be in quotes.
func (p *parser) postgresSet(set *ast.Set) bool {
	if !oneOf(p.peek(0).word, "TO", "=") || p.peek(0).word == "=" && (p.peek(1).kind != tokenString || p.peek(2).kind != tokenEnd) {
		return false
	}
	p.skip(1)
	set.HasValue = true
	if p.peek(0).kind == tokenString {
		set.Value = p.stringValue()
		return true
	}
	set.Value = p.rest().Text()
	p.skip(len(p.tokens))
	return true
}

// matchKeys replaces each key of ORDER BY that repeats the text of an item with its position.
// After DISTINCT, that is the only way to the value.
func (p *parser) matchKeys(block *ast.Select, order []ast.SortItem) {
	positions, names := map[string]int{}, map[string]bool{}
	afterStar := false
	for i, item := range block.Items {
		_, isStar := item.(*ast.Star)
		afterStar, names[p.labelOf(item).name] = afterStar || isStar, true
		if alias, ok := item.(*ast.Alias); ok && !afterStar && order != nil {
			positions[alias.Expr.Position().Text()] = i + 1
		}
	}
	for i, item := range order {
		at := ast.At{Pos: item.Expr.Position()}
		column, isColumn := item.Expr.(*ast.Column)
		_, isLiteral := item.Expr.(*ast.Literal)
		byName := isColumn && len(column.Name) == 1 && names[column.Name[0]]
		if position := positions[at.Pos.Text()]; position > 0 && !isLiteral && !byName && !strings.Contains(at.Pos.Text(), "?") {
			order[i].Expr = ast.IntLiteral(at, int64(position))
		}
	}
}

// ComputeKeys makes an unlisted item of each key of ORDER BY that is more than a name or a position.
// It then sees the columns of FROM first, and may hold whatever a select list may.
func ComputeKeys(block *ast.Select, order []ast.SortItem) {
	if block.Distinct || block.Generator != nil || block.GroupBy != nil && block.GroupBy.All {
		return
	}
	for i, item := range order {
		switch item.Expr.(type) {
		case *ast.Column, *ast.Literal:
			continue
		}
		at := ast.At{Pos: item.Expr.Position()}
		name := "<" + strconv.Itoa(len(block.Unlisted)) + ">"
		block.Unlisted = append(block.Unlisted, &ast.Alias{At: at, Expr: item.Expr, Name: name})
		order[i].Expr = &ast.Column{At: at, Name: ast.Name{ast.UnlistedQualifier, name}}
	}
}

// selectsOf returns the rows of VALUES as queries, which unlike it can use columns and subqueries.
func selectsOf(values *ast.Values) ast.Query {
	union := &ast.SetOp{At: values.At, Kind: ast.Union, All: true, Converter: values.Converter}
	for _, row := range values.Rows {
		union.Inputs = append(union.Inputs, &ast.Select{At: values.At, Items: row})
	}
	if len(union.Inputs) == 1 {
		return union.Inputs[0]
	}
	return union
}

// commentOnColumn reads what follows COMMENT ON COLUMN.
func (p *parser) commentOnColumn(at ast.At) *ast.Alter {
	name := p.name()
	if len(name) == 1 {
		panic(p.unexpected("a table, a dot and a column"))
	}
	column := ast.ColumnDef{At: at, Name: name.Last()}
	p.expect("IS")
	if !p.accept("NULL") {
		column.Comment = p.stringValue()
	}
	return &ast.Alter{At: at, Action: ast.AlterColumnComment, Object: ast.ObjectTable, Name: name[:len(name)-1], Columns: []ast.ColumnDef{column}}
}
