package analyzer

import (
	"slices"
	"strings"

	"github.com/gosql/gosql/catalyst/ast"
	"github.com/gosql/gosql/catalyst/expr"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/internal/sqlerr"
)

// A clause is a place where an expression can stand, with what it may hold there.
type clause struct {
	name string
	// noAggregates and noWindows are the classes of the errors for those calls, or empty if they are allowed.
	noAggregates, noWindows sqlerr.Class
}

const misplaced sqlerr.Class = "UNSUPPORTED_EXPR_FOR_OPERATOR"

var (
	inSelect        = &clause{name: "SELECT"}
	inPipeSelect    = &clause{name: "this pipe operator", noAggregates: "PIPE_OPERATOR_CONTAINS_AGGREGATE_FUNCTION"}
	inPipeAggregate = &clause{name: "|> AGGREGATE", noWindows: unsupportedInPipeAggregate}
	inWhere         = &clause{"WHERE", "INVALID_WHERE_CONDITION", misplaced}
	inJoin          = &clause{"a join condition", misplaced, misplaced}
	inGroupBy       = &clause{"GROUP BY", "GROUP_BY_AGGREGATE", misplaced}
	inHaving        = &clause{name: "HAVING", noWindows: misplaced}
	inQualify       = &clause{name: "QUALIFY"}
	inOrderBy       = &clause{name: "ORDER BY", noWindows: misplaced}
	inPivot         = &clause{name: "PIVOT", noWindows: misplaced}
	inFrom          = &clause{"FROM", misplaced, misplaced}
	inConstant      = &clause{"a constant", misplaced, misplaced}
	inValues        = &clause{"VALUES", notConstantInValues, notConstantInValues}
	inAggregate     = &clause{"the arguments of an aggregate function", "NESTED_AGGREGATE_FUNCTION", misplaced}
	inFilter        = &clause{"FILTER", "INVALID_AGGREGATE_FILTER.CONTAINS_AGGREGATE", "INVALID_AGGREGATE_FILTER.CONTAINS_WINDOW_FUNCTION"}
	inFunctionBody  = &clause{"the body of a function", invalidFunctionBody, invalidFunctionBody}
)

// A scope is what an expression can see.
type scope struct {
	*env
	clause *clause
	input  *relation
	// output is the select list, for the clauses that come after it.
	output *relation
	// outputFirst prefers output to input, as ORDER BY does.
	outputFirst bool
	// seesBehind also looks in the inputs of the blocks that made input.
	seesBehind bool
	// group is set in the clauses that come after a GROUP BY.
	group *grouping
	// aliases are the items that a select list has named so far.
	aliases map[string][]*item
	// noAliases, if not empty, is the class of the error for using one.
	noAliases sqlerr.Class
	windows   []ast.NamedWindow
	lambdas   []*expr.Column
	// subqueries, if not nil, has those bound so far by their text, so that GROUP BY can match them.
	subqueries map[string]expr.Expr
}

func (e *env) scope(input *relation, c *clause) *scope {
	return &scope{env: e, clause: c, input: input}
}

// in returns a copy of s for another clause.
func (s *scope) in(c *clause) *scope {
	inner := *s
	inner.clause = c
	return &inner
}

// perRow returns the scope of operands that are evaluated on rows, before they are grouped.
func (s *scope) perRow() *scope {
	inner := s.in(inAggregate)
	inner.output, inner.group = nil, nil
	inner.noAliases = "UNSUPPORTED_FEATURE.LATERAL_COLUMN_ALIAS_IN_AGGREGATE_FUNC"
	return inner
}

// A reference is a resolved name.
type reference struct {
	value expr.Expr
	// at is as in a [match].
	at int
	// qualifier is that of the attribute, if the name is one.
	qualifier ast.Name
}

// niladic are the functions that can be called without parentheses.
var niladic = []string{"current_date", "current_timestamp", "current_user", "session_user", "user"}

// column binds a dotted name.
func (s *scope) column(c *ast.Column) reference {
	ref, ok := s.resolve(c)
	if !ok && c.OrRow {
		if row := s.wholeRow(c); row != nil {
			return reference{value: row}
		}
	}
	if !ok {
		s.failUnresolved(c)
	}
	if ref.at > 0 {
		s.qualifierLength[c] = ref.at
	}
	for _, field := range c.Name[ref.at+1:] {
		ref.value = s.outerLookup(s.field(ref.value, field, c.Pos))
	}
	return ref
}

// resolve finds what the start of a name means, in Spark's order of precedence.
func (s *scope) resolve(c *ast.Column) (reference, bool) {
	first := c.Name[0]
	for _, param := range slices.Backward(s.lambdas) {
		if s.sameName(param.Name, first) {
			return reference{value: param}, true
		}
	}
	if ref, ok := s.attribute(c); ok {
		return ref, true
	}
	if name := strings.ToLower(first); len(c.Name) == 1 {
		if name == "grouping__id" {
			return reference{value: s.groupingCall(&ast.Call{At: c.At, Name: "grouping_id"})}, true
		}
		if slices.Contains(niladic, name) {
			return reference{value: s.apply(name, c.Pos)}, true
		}
	}
	if ref, ok := s.alias(c); ok {
		return ref, true
	}
	for outer := s.outer; outer != nil; outer = outer.scope.outer {
		if ref, ok := outer.scope.attribute(c); ok {
			return ref, true
		}
		if !c.AnyLevel {
			break
		}
	}
	if ref, ok := s.parameter(c.Name); ok {
		return ref, true
	}
	return s.variable(c.Name)
}

// attribute looks a name up in the relations of this scope.
func (s *scope) attribute(c *ast.Column) (reference, bool) {
	m := s.find(s.input, c.Name)
	if s.seesBehind {
		for r := s.input; !m.unique() && r.block != nil && r.block.group == nil; r = r.block.input {
			if behind := s.find(r.block.input, c.Name); behind.attrs != nil {
				m = behind
			}
		}
	}
	if s.output != nil {
		m = s.choose(m, s.find(s.output, c.Name))
	}
	if len(m.attrs) > 1 {
		fail(c.Pos, "AMBIGUOUS_REFERENCE", "%s is ambiguous: it could be %s", quoted(c.Name), expr.Join(m.attrs))
	}
	if m.attrs == nil {
		return reference{}, false
	}
	return reference{value: m.attrs[0].column, at: m.at, qualifier: m.attrs[0].qualifier}, true
}

// choose decides between a column of the input and an item of the select list.
func (s *scope) choose(input, output match) match {
	switch {
	case output.attrs == nil:
		return input
	case !input.unique(), s.outputFirst && output.unique():
		return output
	case s.outputFirst, s.group == nil, s.group.isKey(input.attrs[0].column):
		return input
	default:
		return output
	}
}

func (s *scope) alias(c *ast.Column) (reference, bool) {
	items := s.aliases[s.fold(c.Name[0])]
	switch {
	case items == nil, s.clause == inGroupBy && s.Session.NoGroupByAliases:
		return reference{}, false
	case s.clause == inGroupBy:
		return reference{value: items[0].asKey(c.Pos, "GROUP_BY_AGGREGATE")}, true
	case len(items) > 1:
		fail(c.Pos, "AMBIGUOUS_LATERAL_COLUMN_ALIAS", "%d earlier items are named %s", len(items), c.Name[0])
	case s.noAliases != "":
		fail(c.Pos, s.noAliases, "the alias %s cannot be used here; repeat its expression", c.Name[0])
	}
	return reference{value: items[0].column}, true
}

func (s *scope) variable(name ast.Name) (reference, bool) {
	if s.origin.Stored {
		return reference{}, false
	}
	for at := min(len(name)-1, 2); at >= 0; at-- {
		if !s.qualifies(name[:at], ast.Name{"system", "session"}) {
			continue
		}
		if value, ok := s.Catalog.Variable(name[at]); ok {
			return reference{value: expr.Constant(value), at: at}, true
		}
	}
	return reference{}, false
}

func (s *scope) failUnresolved(c *ast.Column) {
	attrs := s.input.attrs
	if s.output != nil {
		attrs = slices.Concat(s.output.attrs, attrs)
	}
	failUnresolved(c.Name, attrs, c.Pos)
}

func failUnresolved(name ast.Name, attrs []attribute, pos sqlerr.Pos) {
	if len(attrs) == 0 {
		fail(pos, "UNRESOLVED_COLUMN.WITHOUT_SUGGESTION", "no column named %s", quoted(name))
	}
	err := sqlerr.New("UNRESOLVED_COLUMN.WITH_SUGGESTION", "no column named %s", quoted(name)).At(pos)
	whole := strings.Join(name, ".")
	var names []string
	for _, attr := range attrs {
		if path := pathTo(attr.column.Type(), whole); path != "" || len(name) > 1 && strings.EqualFold(attr.name, whole) {
			panic(err.WithHint("Did you mean " + types.QuoteIfNeeded(attr.name) + path + "?"))
		}
		if len(name) > 1 {
			names = append(names, attr.String())
		} else {
			names = append(names, types.QuoteIfNeeded(attr.name))
		}
	}
	panic(err.WithHint(suggest(quoted(name), names)))
}

// suggest returns a hint with the name closest to word, or failing that the first few names.
func suggest(word string, names []string) string {
	if hint := sqlerr.DidYouMean(word, names); hint != "" {
		return hint
	}
	return "The names here are " + firstFew(names)
}

func firstFew(names []string) string {
	const shown = 10
	if len(names) > shown {
		names = append(names[:shown:shown], "...")
	}
	return strings.Join(names, ", ")
}
