package analyzer

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"

	"github.com/gosql/gosql/catalyst"
	"github.com/gosql/gosql/catalyst/ast"
	"github.com/gosql/gosql/catalyst/expr"
	"github.com/gosql/gosql/catalyst/plan"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/internal/sqlerr"
)

// query binds anything that yields rows.
func (e *env) query(q ast.Query) *relation {
	e.grow(q.Position())
	switch q := q.(type) {
	case *ast.Select:
		return e.selectBlock(q)
	case *ast.Sort:
		return e.sort(q)
	case *ast.Limit:
		return e.limit(q)
	case *ast.Repartition:
		return e.repartitioned(e.query(q.Input), q)
	case *ast.With:
		return e.with(q)
	case *ast.SetOp:
		return e.setOp(q)
	case *ast.Values:
		return e.values(q)
	case *ast.Table:
		return e.namedTable(q)
	case *ast.File:
		table, err := e.Catalog.File(q.Path, q.Options)
		check(err, q.Pos)
		return e.table(table, q.Path, q.Pos)
	case *ast.TableFunction:
		return e.tableFunction(q.Call)
	case *ast.Aliased:
		return e.aliased(q)
	case *ast.Join:
		return e.join(q)
	case *ast.LateralView:
		return e.lateralView(q)
	case *ast.Pivot:
		return e.pivot(q)
	case *ast.Unpivot:
		return e.unpivot(q)
	case *ast.Sample:
		return e.sample(q)
	case *ast.PipeAggregate:
		return e.pipeAggregate(q)
	case *ast.SetColumns:
		return e.setColumns(q)
	case *ast.DropColumns:
		return e.dropColumns(q)
	case *ast.Stream:
		return e.stream(q)
	case *ast.Watermark:
		return e.watermark(q)
	case *ast.Deduplicate:
		return e.deduplicate(q)
	case *ast.ResolvedQuery:
		return e.resolved(q)
	}
	panic(fmt.Sprintf("unknown query %T", q))
}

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
		rel, _ = e.copied(e.resultOf(resolved).bound(), pos)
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
		to[i] = plainType(column.Type)
		if now := attrs[i].column.T; !e.rules.Castable(now, to[i]) || view.Schema == ast.SchemaBinding && !e.widens(now, to[i]) {
			fail(pos, "CANNOT_UP_CAST_DATATYPE", "column %s of the view %s was %s, and is now %s", column.Name, name, to[i].SQL(), attrs[i].column.T.SQL())
		}
	}
	node := e.converted(&relation{node: rel.node, attrs: attrs}, to, pos)
	e.keepCharLengths(attrs, node.Output())
	return relationOf(node, nil)
}

// widens reports whether every value of type from is kept by a cast to the type to.
func (s *statement) widens(from, to *types.Type) bool {
	if from.IsNested() {
		return from.Kind == to.Kind && slices.EqualFunc(from.Children(), to.Children(), s.widens)
	}
	common, ok := s.losslessCommon(from, to)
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
		positions, nth := e.named(rel, column), taken[e.fold(column)]
		if nth >= len(positions) {
			fail(pos, changed, "the query of the view %s no longer has the column %s", name, column)
		}
		taken[e.fold(column)]++
		attrs = append(attrs, rel.attrs[positions[nth]])
	}
	return attrs
}

// as returns r under a new qualifier, and new column names unless names is nil.
func (r *relation) as(qualifier ast.Name, names []string) *relation {
	attrs := slices.Clone(r.attrs)
	for i := range attrs {
		attrs[i].qualifier = qualifier
		if names != nil {
			attrs[i].name, attrs[i].repeat = names[i], false
		}
	}
	return &relation{node: r.node, attrs: attrs}
}

// qualifierOf returns the qualifier for an alias, which may be empty.
func qualifierOf(alias string) ast.Name {
	if alias == "" {
		return nil
	}
	return ast.Name{alias}
}

const aliasArity sqlerr.Class = "ASSIGNMENT_ARITY_MISMATCH"

// requireNames fails unless names is nil or has one name for each column of r.
func requireNames(r *relation, names []string, class sqlerr.Class, pos sqlerr.Pos) {
	if names != nil && len(names) != len(r.attrs) {
		fail(pos, class, "there are %d column names for %d columns", len(names), len(r.attrs))
	}
}

func (e *env) aliased(q *ast.Aliased) *relation {
	input := e.query(q.Input)
	class := aliasArity
	switch q.Input.(type) {
	case *ast.Values:
		if !strings.HasPrefix(q.Pos.Text(), "(") {
			class = raggedValues
		}
	case *ast.TableFunction:
		class = "NUM_TABLE_VALUE_ALIASES_MISMATCH"
	}
	if q.FirstColumns && q.Columns != nil && len(q.Columns) < len(input.attrs) {
		q = edited(q, func(q *ast.Aliased) { q.Columns = slices.Concat(q.Columns, input.names()[len(q.Columns):]) })
	}
	requireNames(input, q.Columns, class, q.Pos)
	rel := input.as(qualifierOf(q.Name), q.Columns)
	if q.Columns != nil && slices.ContainsFunc(input.attrs, func(attr attribute) bool { return attr.repeat }) {
		return rel.separated()
	}
	return rel
}

const (
	raggedValues        sqlerr.Class = "INVALID_INLINE_TABLE.NUM_COLUMNS_MISMATCH"
	notConstantInValues sqlerr.Class = "INVALID_INLINE_TABLE.CANNOT_EVALUATE_EXPRESSION_IN_INLINE_TABLE"
)

func (e *env) values(q *ast.Values) *relation {
	s := e.scope(unit(), inValues)
	values := &plan.Values{Rows: make([][]expr.Expr, len(q.Rows))}
	for i, row := range q.Rows {
		if len(row) != len(q.Rows[0]) {
			fail(row[0].Position(), raggedValues, "row %d has %d values, but the first has %d", i+1, len(row), len(q.Rows[0]))
		}
		values.Rows[i] = s.bindAll(row)
		for k, value := range values.Rows[i] {
			if !foldable(value) {
				fail(row[k].Position(), notConstantInValues, "VALUES takes only constants; use SELECT")
			}
			values.Rows[i][k] = e.inlineValue(value, row[k].Position())
		}
	}
	e.readColumns(values.Rows, q.Pos)
	for k := range q.Rows[0] {
		t := types.Null
		for i, row := range values.Rows {
			common, ok := e.losslessCommon(t, row[k].Type())
			if !ok {
				fail(q.Rows[i][k].Position(), "INVALID_INLINE_TABLE.INCOMPATIBLE_TYPES_IN_INLINE_TABLE", "column %d has both %s and %s", k+1, t.SQL(), row[k].Type().SQL())
			}
			t = common
		}
		for _, row := range values.Rows {
			row[k] = e.rules.Cast(row[k], t, q.Pos)
		}
		values.Columns = append(values.Columns, expr.NewColumn("col"+strconv.Itoa(k+1), t))
	}
	return relationOf(values, nil)
}

// inlineValue evaluates one item of VALUES.
func (s *statement) inlineValue(e expr.Expr, pos sqlerr.Pos) expr.Expr {
	if is[*expr.Literal](e) {
		return e
	}
	value, err := s.Evaluator.Evaluate(e)
	if cause, ok := errors.AsType[*sqlerr.Error](err); ok {
		failure := sqlerr.New("INVALID_INLINE_TABLE.FAILED_SQL_EXPRESSION_EVALUATION", "[%s] %s", cause.Class, cause.Msg)
		failure.Cause = cause
		panic(failure.At(pos).WithHint(cause.Hint))
	}
	check(err, pos)
	return expr.Constant(value)
}

// losslessCommon returns the common type of a and b, unless only one of them is text.
func (s *statement) losslessCommon(a, b *types.Type) (*types.Type, bool) {
	if a.Equal(b) {
		return a, true
	}
	legacy := s.rules
	legacy.Mode = expr.Legacy
	return legacy.CommonWithoutStrings(a, b)
}

func (e *env) sample(q *ast.Sample) *relation {
	input := e.query(q.Input)
	if q.Lower < 0 || q.Upper < q.Lower || q.Upper > 1 && !q.WithReplacement {
		fail(q.Pos, "INVALID_SAMPLE_FRACTION", "the fraction to sample must be between 0 and 1, but is %g", q.Upper-q.Lower)
	}
	seed := rand.Int64()
	if q.Seed != nil {
		seed = *q.Seed
	}
	return input.over(&plan.Sample{Input: input.node, Lower: q.Lower, Upper: q.Upper, Seed: seed, WithReplacement: q.WithReplacement})
}

func (e *env) tableFunction(c *ast.Call) *relation {
	kind, function, ok := e.findFunction(c)
	switch {
	case function != nil:
		return e.tableFunctionBody(function, c)
	case c.Name == "range" && c.Qualifier == nil:
		return e.rangeTable(c)
	case !ok || kind != catalyst.GeneratorFunction:
		if rel := e.libraryTable(c); rel != nil {
			return rel
		}
		refuseLeftOut(c.Name, c.Pos)
		fail(c.Pos, "UNRESOLVABLE_TABLE_VALUED_FUNCTION", "no table function named %s", quoted(functionName(c)))
	}
	input := unit()
	return relationOf(e.scope(input, inFrom).generator(c, nil, "").over(input.node), nil)
}

// rangeTable binds range([start,] end [, step [, partitions]]).
func (e *env) rangeTable(c *ast.Call) *relation {
	if len(c.Args) < 1 || len(c.Args) > 4 {
		fail(c.Pos, "WRONG_NUM_ARGS.WITHOUT_SUGGESTION", "range: got %d arguments; the form is range([start, ]end[, step[, partitions]])", len(c.Args))
	}
	args := []int64{0, 0, 1, 0}
	given := args
	if len(c.Args) == 1 {
		given = args[1:]
	}
	for i, arg := range e.scope(unit(), inFrom).bindAll(c.Args) {
		pos := c.Args[i].Position()
		if !foldable(arg) {
			fail(pos, "NON_FOLDABLE_ARGUMENT", "range: argument %d must be a constant", i+1)
		}
		if !e.rules.Implicit(arg.Type(), types.BigInt) {
			fail(pos, "UNEXPECTED_INPUT_TYPE", "range: argument %d must be a BIGINT, but is %s", i+1, arg.Type().SQL())
		}
		value := e.evaluate(e.rules.Cast(arg, types.BigInt, pos), pos)
		if value.Null {
			fail(pos, "UNEXPECTED_INPUT_TYPE", "range: argument %d must not be NULL", i+1)
		}
		given[i] = value.Int
	}
	if args[2] == 0 || len(c.Args) == 4 && (args[3] < 1 || args[3] > math.MaxInt32) {
		fail(c.Pos, "FAILED_FUNCTION_CALL", "range: the step must not be 0, and the number of partitions must be a positive INT")
	}
	return relationOf(&plan.Range{Column: expr.NewColumn("id", types.BigInt), Start: args[0], End: args[1], Step: args[2], Partitions: int(args[3])}, nil)
}

func (e *env) lateralView(q *ast.LateralView) *relation {
	input := e.from(q.Input)
	if kind, _ := e.lookup(q.Generator); kind != catalyst.GeneratorFunction {
		fail(q.Generator.Pos, "UNSUPPORTED_GENERATOR.NOT_GENERATOR", "LATERAL VIEW needs a generator, such as explode, and %s is not one", q.Generator.Name)
	}
	g := e.scope(input, inFrom).generator(q.Generator, q.Columns, "UDTF_ALIAS_NUMBER_MISMATCH")
	g.outer = g.outer || q.Outer
	attrs := slices.Concat(input.attrs, attributesOf(g.columns, qualifierOf(q.Name)))
	return &relation{node: g.over(input.node), attrs: attrs, hidden: input.hidden}
}
