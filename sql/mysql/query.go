package mysql

import (
	"math"
	"slices"

	tidb "github.com/pingcap/tidb/pkg/parser/ast"

	"github.com/gosql/gosql/catalyst/ast"
	"github.com/gosql/gosql/internal/sqlerr"
	"github.com/gosql/gosql/sql/mysql/internal/functions"
)

func (l *lowering) query(node tidb.Node) ast.Query {
	defer l.leave(l.enter(node, nested))
	outer := l.block
	l.block = &block{}
	defer func() { l.block = outer }()
	switch q := node.(type) {
	case *tidb.SubqueryExpr:
		return l.query(q.Query)
	case *tidb.SelectStmt:
		return l.with(q.With, l.limit(q.Limit, l.selectStatement(q)))
	case *tidb.SetOprStmt:
		return l.with(q.With, l.limit(q.Limit, l.orderBy(q.OrderBy, l.setOperation(q.SelectList.Selects))))
	case *tidb.SetOprSelectList:
		with := q.With
		if only, ok := q.Selects[0].(*tidb.SelectStmt); ok && only.With == with {
			with = nil // the parser notes it twice
		}
		return l.with(with, l.limit(q.Limit, l.orderBy(q.OrderBy, l.setOperation(q.Selects))))
	}
	panic(l.refuse(node, "this kind of query"))
}

func (l *lowering) with(clause *tidb.WithClause, body ast.Query) ast.Query {
	if clause == nil {
		return body
	}
	with := &ast.With{At: ast.At{Pos: body.Position()}, Recursive: clause.IsRecursive, Body: body}
	seen := map[string]bool{}
	for _, table := range clause.CTEs {
		at := l.at(table.Query)
		if seen[table.Name.L] {
			panic(sqlerr.New("DUPLICATED_CTE_NAMES", "WITH defines %s twice", table.Name.O).At(at.Pos))
		}
		seen[table.Name.L] = true
		with.Tables = append(with.Tables, ast.CommonTable{
			At: at, Name: table.Name.O, Columns: originals(table.ColNameList), Query: l.query(table.Query),
		})
	}
	return with
}

func (l *lowering) orderBy(clause *tidb.OrderByClause, input ast.Query) ast.Query {
	if clause == nil {
		return input
	}
	return &ast.Sort{At: ast.At{Pos: input.Position()}, Input: input, Items: l.sortItems(clause, l.key)}
}

// sortItems lowers each key with lower. NULL is the least value.
func (l *lowering) sortItems(clause *tidb.OrderByClause, lower func(tidb.ExprNode) ast.Expr) []ast.SortItem {
	if clause == nil {
		return nil
	}
	items := make([]ast.SortItem, len(clause.Items))
	for i, item := range clause.Items {
		items[i] = ast.SortItem{Expr: lower(item.Expr), Descending: item.Desc, NullsFirst: !item.Desc}
	}
	return items
}

// key lowers an item of ORDER BY or GROUP BY, where only a bare number is a position.
func (l *lowering) key(node tidb.ExprNode) ast.Expr {
	if position, ok := node.(*tidb.PositionExpr); ok {
		return ast.IntLiteral(l.at(node), int64(position.N))
	}
	key := l.value(node)
	if literal, ok := key.(*ast.Literal); ok {
		return &ast.Cast{At: literal.At, Expr: literal, Type: literal.Type}
	}
	return key
}

func (l *lowering) limit(clause *tidb.Limit, input ast.Query) ast.Query {
	if clause == nil {
		return input
	}
	limit := &ast.Limit{At: ast.At{Pos: input.Position()}, Input: input}
	if clause.Offset != nil {
		limit.Offset = l.value(clause.Offset)
	}
	// A huge count is MySQL's way to ask for all the rows after an offset.
	const countless = math.MaxInt64 >> 16
	if count, ok := clause.Count.(tidb.ValueExpr).GetValue().(uint64); !ok || count < countless {
		limit.Count = l.value(clause.Count)
	}
	if limit.Count == nil && limit.Offset == nil {
		return input
	}
	return limit
}

// A setOperand is a query, and the operator before it.
type setOperand struct {
	query ast.Query
	kind  ast.SetKind
	all   bool
}

// setOperation combines the operands, those of INTERSECT first.
func (l *lowering) setOperation(nodes []tidb.Node) ast.Query {
	var terms [][]setOperand
	for i, node := range nodes {
		operand := setOperand{query: l.query(node)}
		if i > 0 {
			operand.kind, operand.all = operatorBefore(node)
		}
		if operand.kind == ast.Intersect {
			terms[len(terms)-1] = append(terms[len(terms)-1], operand)
		} else {
			terms = append(terms, []setOperand{operand})
		}
	}
	operands := make([]setOperand, len(terms))
	for i, term := range terms {
		operands[i] = setOperand{query: l.combine(term), kind: term[0].kind, all: term[0].all}
	}
	return l.combine(operands)
}

func operatorBefore(node tidb.Node) (kind ast.SetKind, all bool) {
	var op tidb.SetOprType
	switch node := node.(type) {
	case *tidb.SelectStmt:
		op = *node.AfterSetOperator
	case *tidb.SetOprSelectList:
		op = *node.AfterSetOperator
	}
	switch op {
	case tidb.Except, tidb.ExceptAll:
		return ast.Except, op == tidb.ExceptAll
	case tidb.Intersect, tidb.IntersectAll:
		return ast.Intersect, op == tidb.IntersectAll
	default:
		return ast.Union, op == tidb.UnionAll
	}
}

// combine joins operands from the left, with one node for each run of the same operator.
func (l *lowering) combine(operands []setOperand) ast.Query {
	result := operands[0].query
	var run *ast.SetOp
	runs := 0
	for _, operand := range operands[1:] {
		if run == nil || run.Kind != operand.kind || run.All != operand.all {
			run = &ast.SetOp{
				At: ast.At{Pos: operand.query.Position()}, Kind: operand.kind, All: operand.all,
				Inputs: []ast.Query{result}, Converter: functions.Prefix + "as common", WideRecursion: true,
			}
			result, runs = run, runs+1
		}
		run.Inputs = append(run.Inputs, operand.query)
	}
	l.leave(l.enter(&tidb.SetOprStmt{}, runs*chained))
	return result
}

// insertedRows lowers the VALUES of an INSERT, where DEFAULT may stand, and TRUE suits a BOOLEAN column.
func (l *lowering) insertedRows(rows [][]tidb.ExprNode) ast.Query {
	values := &ast.Values{At: ast.At{Pos: l.tokens.span()}}
	for _, row := range rows {
		if len(row) == 0 {
			panic(l.refuseClause("VALUES", "a row without values"))
		}
		lowered := make([]ast.Expr, len(row))
		for i, node := range row {
			if keyword, ok := node.(*tidb.DefaultExpr); ok && keyword.Name == nil {
				lowered[i] = &ast.Column{At: l.at(node), Name: ast.Name{"DEFAULT"}}
			} else if truth, ok := literalOf(node).(bool); ok {
				lowered[i] = ast.BoolLiteral(l.at(node), truth)
			} else {
				lowered[i] = l.value(node)
			}
		}
		values.Rows = append(values.Rows, lowered)
	}
	return values
}

func (l *lowering) from(node tidb.ResultSetNode) ast.Query {
	defer l.leave(l.enter(node, chained))
	switch node := node.(type) {
	case *tidb.Join:
		if node.Right == nil {
			return l.from(node.Left)
		}
		return l.join(node)
	case *tidb.TableSource:
		table, isTable := node.Source.(*tidb.TableName)
		if !isTable {
			input := l.query(node.Source)
			return &ast.Aliased{At: ast.At{Pos: input.Position()}, Input: input, Name: node.AsName.O, Columns: originals(node.ColumnNames)}
		}
		input := l.table(table)
		if node.AsName.O == "" {
			return input
		}
		return &ast.Aliased{At: ast.At{Pos: input.Position()}, Input: input, Name: node.AsName.O}
	}
	panic(l.refuseClause("FROM", "this kind of table"))
}

// table ignores index hints, which are advice that changes no result.
func (l *lowering) table(table *tidb.TableName) ast.Query {
	switch {
	case len(table.PartitionNames) > 0:
		panic(l.refuseClause("PARTITION", "PARTITION (...) after a table"))
	case table.TableSample != nil:
		panic(l.refuseClause("TABLESAMPLE", "TABLESAMPLE"))
	case table.AsOf != nil:
		panic(l.refuseClause("OF", "AS OF TIMESTAMP"))
	}
	at := l.mention(table.Name.O)
	if table.Schema.O == "" && l.files[table.Name.O] {
		return &ast.File{At: at, Path: table.Name.O}
	}
	return &ast.Table{At: at, Name: dotted(table.Schema, table.Name), Unpadded: true}
}

// mention returns where a table's name is first written, which TiDB's parser does not record.
func (l *lowering) mention(name string) ast.At {
	if l.mentions == nil {
		l.mentions = map[string]sqlerr.Pos{}
		for i, t := range slices.Backward(l.tokens) {
			text := t.Text()
			if t.kind == tokenQuoted {
				text = text[1 : len(text)-1]
			}
			if !l.tokens.at(i + 1).is(".") {
				l.mentions[text] = t.Pos
			}
		}
	}
	return ast.At{Pos: l.mentions[name]}
}

func (l *lowering) join(node *tidb.Join) ast.Query {
	join := &ast.Join{Left: l.from(node.Left), Right: l.from(node.Right), Natural: node.NaturalJoin}
	join.Pos = join.Right.Position()
	if source, ok := node.Right.(*tidb.TableSource); ok {
		join.Lateral = source.Lateral
	}
	if node.On != nil {
		join.On = l.condition(node.On.Expr)
	}
	for _, column := range node.Using {
		join.Using = append(join.Using, column.Name.O)
	}
	switch {
	case node.Tp == tidb.LeftJoin:
		join.Kind = ast.LeftJoin
	case node.Tp == tidb.RightJoin && (join.Natural || join.Using != nil):
		// MySQL lists the columns of such a join as if its sides were swapped.
		join.Kind, join.Left, join.Right = ast.LeftJoin, join.Right, join.Left
	case node.Tp == tidb.RightJoin:
		join.Kind = ast.RightJoin
	case join.On == nil && join.Using == nil && !join.Natural:
		join.Kind = ast.CrossJoin
	}
	return join
}
