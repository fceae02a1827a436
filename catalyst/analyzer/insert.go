package analyzer

import (
	"slices"
	"strings"
	"sync"

	"github.com/gosql/gosql/catalyst/ast"
	"github.com/gosql/gosql/catalyst/coerce"
	"github.com/gosql/gosql/catalyst/expr"
	"github.com/gosql/gosql/catalyst/plan"
	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/internal/sqlerr"
)

// A Target is the table of an INSERT.
type Target struct {
	Name string
	// Columns has the declared types, CHAR and VARCHAR included.
	Columns types.Schema
	// Partitions names the partition columns.
	Partitions []string
	// Defaults, if not nil, has the default of each column, or nil for NULL.
	Defaults []ast.Expr
	// NotNull, if not nil, says which columns refuse NULL.
	NotNull []bool
	// ToDomain names the function that checks a value for a column of text with a domain, in any dialect.
	ToDomain string
	// Quotient names the function whose results are rounded already, so that a column of decimals with a domain may round them further.
	Quotient string
}

// An insertion matches the query of an INSERT with the columns of its table.
type insertion struct {
	*env
	*ast.Insert
	Target
	static map[int]columnar.Value
	// quotients returns the columns of the query that are computed from a call of Quotient.
	quotients func() expr.Set
}

// Insert analyzes the query of an INSERT. The plan yields the target's columns in order, those of
// static partitions included. static has the value of each static partition column, by its position.
func (a *Analyzer) Insert(insert *ast.Insert, target Target) (rows plan.Node, static map[int]columnar.Value, err error) {
	defer sqlerr.Recover(&err)
	in := &insertion{env: a.newEnv(), Insert: insert, Target: target, static: map[int]columnar.Value{}}
	in.bindPartitions()
	var positions []int
	var rel *relation
	if insert.ByName {
		rel = in.query(insert.Query)
		positions = in.positionsOf(rel.names(), "INCOMPATIBLE_DATA_FOR_TABLE.EXTRA_COLUMNS")
	} else {
		positions = in.listedPositions()
		rel = in.query(in.withDefaults(insert.Query, positions))
		if insert.FirstColumns && insert.Columns == nil {
			positions = positions[:min(len(positions), len(rel.attrs))]
		}
		in.requireArity(len(rel.attrs), positions)
	}
	in.quotients = sync.OnceValue(func() expr.Set { return plan.DerivedFrom(rel.node, target.Quotient) })
	values := make([]expr.Expr, len(target.Columns))
	for i, at := range positions {
		values[at] = rel.attrs[i].column
	}
	items := make([]expr.Named, len(values))
	for at, column := range target.Columns {
		items[at] = expr.Name(column.Name, in.value(at, values[at]))
	}
	return in.finish(relationOf(&plan.Project{Input: rel.node, Items: items}, nil)), in.static, nil
}

// value returns what is stored in a column, given what the query has for it, if anything.
func (in *insertion) value(at int, given expr.Expr) expr.Expr {
	if value, ok := in.static[at]; ok {
		given = expr.Constant(value)
	} else if given == nil {
		given = in.scope(unit(), inConstant).bind(in.defaultAt(at))
	}
	column := in.Target.Columns[at]
	if to := plainType(column.Type); in.Converter != "" && (!to.IsNested() || to.Innermost().Domain != "") && in.rules.Assignable(given.Type(), to) {
		args := []expr.Expr{given, expr.Null(to)}
		if to.Domain != "" && given.Type().Scale > to.Scale && expr.Uses(given, in.quotients()) {
			args = append(args, expr.Constant(columnar.BoolValue(true)))
		}
		given = in.apply(in.Converter, in.Pos, args...)
	}
	stored := in.requireFields(in.store(given, column, in.ByName, in.Pos), column.Type, column.Name+".", in.Pos)
	if t := column.Type.Innermost(); t.Kind == types.KindString && t.Domain != "" {
		stored = in.apply(in.ToDomain, in.Pos, stored, expr.Null(column.Type))
	}
	if in.NotNull != nil && in.NotNull[at] {
		return in.notNull(stored, column.Name, in.Pos)
	}
	return stored
}

func (in *insertion) defaultAt(at int) ast.Expr {
	if in.Defaults != nil && in.Defaults[at] != nil && in.Converter != "" {
		// A default is converted by Spark's rules, whoever inserts it.
		return &ast.Cast{At: in.At, Expr: in.Defaults[at], Type: in.Target.Columns[at].Type}
	}
	if in.Defaults != nil && in.Defaults[at] != nil {
		return in.Defaults[at]
	}
	return ast.NullLiteral(in.At)
}

func (in *insertion) position(name string) int {
	return slices.IndexFunc(in.Target.Columns, func(column types.Field) bool { return in.sameName(column.Name, name) })
}

func (in *insertion) bindPartitions() {
	for _, partition := range in.Partition {
		if !slices.ContainsFunc(in.Partitions, func(name string) bool { return in.sameName(name, partition.Column) }) {
			fail(partition.Pos, "NON_PARTITION_COLUMN", "%s is not partitioned by %s", in.Name, partition.Column)
		}
		if partition.Value == nil {
			continue
		}
		at := in.position(partition.Column)
		column, value := in.Target.Columns[at], in.scope(unit(), inConstant).bind(partition.Value)
		if _, twice := in.static[at]; twice || !foldable(value) {
			fail(partition.Pos, "INVALID_PARTITION_VALUE", "the partition column %s needs one constant value", partition.Column)
		}
		// A partition's value is text, whichever way it is written.
		text := in.rules.Cast(value, types.String, partition.Pos)
		converted := explicitCast(in.strictRules(), text, plainType(column.Type), partition.Pos)
		in.static[at] = in.evaluate(in.store(converted, column, false, partition.Pos), partition.Pos)
	}
}

// listedPositions returns the column that each column of the query goes to.
func (in *insertion) listedPositions() []int {
	if in.Insert.Columns != nil {
		return in.positionsOf(in.Insert.Columns, "UNRESOLVED_COLUMN.WITH_SUGGESTION")
	}
	var positions []int
	for at := range in.Target.Columns {
		if _, static := in.static[at]; !static {
			positions = append(positions, at)
		}
	}
	return positions
}

// positionsOf returns the position of each name, or fails with the class unknown.
func (in *insertion) positionsOf(names []string, unknown sqlerr.Class) []int {
	if name, repeated := in.repeatedName(names); repeated {
		fail(in.Pos, "COLUMN_ALREADY_EXISTS", "the column %s is given twice", name)
	}
	positions := make([]int, len(names))
	for i, name := range names {
		positions[i] = in.position(name)
		if positions[i] < 0 {
			hint := strings.TrimSpace(sqlerr.DidYouMean(name, fieldNames(in.Target.Columns)) + " ALTER TABLE ... ADD COLUMN adds a new one.")
			panic(sqlerr.New(unknown, "%s has no column named %s", in.Name, name).At(in.Pos).WithHint(hint))
		}
		if _, static := in.static[positions[i]]; static {
			fail(in.Pos, "STATIC_PARTITION_COLUMN_IN_INSERT_COLUMN_LIST", "the column %s already has its value from PARTITION", name)
		}
	}
	return positions
}

func (in *insertion) requireArity(given int, positions []int) {
	wanted := len(positions)
	if given == wanted {
		return
	}
	class := sqlerr.Class("INSERT_COLUMN_ARITY_MISMATCH.NOT_ENOUGH_DATA_COLUMNS")
	if given > wanted {
		class = "INSERT_COLUMN_ARITY_MISMATCH.TOO_MANY_DATA_COLUMNS"
	}
	names := make([]string, wanted)
	for i, at := range positions {
		names[i] = types.QuoteIfNeeded(in.Target.Columns[at].Name)
	}
	panic(sqlerr.New(class, "this gives %d columns, but the INSERT into %s takes %d", given, in.Name, wanted).
		At(in.Query.Position()).WithHint("It takes, by position: " + firstFew(names)))
}

// withDefaults replaces the keyword DEFAULT among the values or the select list of q.
func (in *insertion) withDefaults(q ast.Query, positions []int) ast.Query {
	replace := func(row []ast.Expr) []ast.Expr {
		row = slices.Clone(row)
		for i, value := range row[:min(len(row), len(positions))] {
			if c, ok := value.(*ast.Column); ok && len(c.Name) == 1 && strings.EqualFold(c.Name[0], "default") && !strings.HasPrefix(c.Pos.Text(), "`") {
				row[i] = in.defaultAt(positions[i])
			}
			row[i] = in.typedFor(row[i], positions[i])
		}
		return row
	}
	switch q := q.(type) {
	case *ast.Values:
		values := &ast.Values{At: q.At}
		for _, row := range q.Rows {
			values.Rows = append(values.Rows, in.convertedNumbers(replace(row), positions))
		}
		return values
	case *ast.Select:
		if q.Items != nil && !slices.ContainsFunc(q.Items, isStar) {
			return edited(q, func(q *ast.Select) { q.Items = replace(q.Items) })
		}
	case *ast.Aliased:
		return edited(q, func(q *ast.Aliased) { q.Input = in.withDefaults(q.Input, positions) })
	case *ast.SetOp:
		if in.Converter != "" && q.All && q.Kind == ast.Union {
			union := edited(q, func(q *ast.SetOp) { q.Inputs = slices.Clone(q.Inputs) })
			for i, input := range q.Inputs {
				union.Inputs[i] = in.withDefaults(input, positions)
			}
			return union
		}
	case *ast.With:
		return edited(q, func(q *ast.With) { q.Body = in.withDefaults(q.Body, positions) })
	}
	return q
}

// strictRules are those of storing a value, which never bends it whatever the session's mode.
func (s *statement) strictRules() coerce.Rules {
	rules := s.rules
	rules.Mode = expr.ANSI
	return rules
}

// store converts value for a column. With byName, fields of structs are matched by name.
func (s *statement) store(value expr.Expr, column types.Field, byName bool, pos sqlerr.Pos) expr.Expr {
	rules := s.strictRules()
	to := plainType(column.Type)
	if byName {
		value = s.reordered(value, to, pos)
	}
	if !rules.Assignable(value.Type(), to) {
		err := sqlerr.New("INCOMPATIBLE_DATA_FOR_TABLE.CANNOT_SAFELY_CAST", "%s is %s, and cannot take a %s without a CAST", column.Name, column.Type.SQL(), value.Type().SQL())
		if to.Kind == types.KindString && value.Type().IsNested() {
			err = err.WithHint("to_json gives its text as JSON, which CAST does not.")
		}
		panic(err.At(pos))
	}
	converted := rules.Cast(value, to, pos)
	if cast, ok := converted.(*expr.Cast); ok && converted != value {
		converted = edited(cast, func(cast *expr.Cast) { cast.Target = column.Name })
	}
	return rules.Cast(rules.Cast(converted, column.Type, pos), to, pos)
}
