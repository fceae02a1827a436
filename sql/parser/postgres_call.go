package parser

import (
	"strconv"
	"strings"

	"github.com/gosql/gosql/catalyst/ast"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/internal/sqlerr"
)

// returnsSet reports whether a function yields rows. The dialect's function of that name returns them as an array.
func returnsSet(name string) bool {
	return oneOf(name, "generate_series", "generate_subscripts", "unnest", "regexp_split_to_table", "string_to_table",
		"regexp_matches", "json_array_elements", "json_array_elements_text", "json_object_keys", "json_each", "json_each_text",
		"pg_get_keywords", "pg_partition_ancestors", "_pg_expandarray")
}

// withoutSystemSchema drops the schema from the name of a built-in function.
func withoutSystemSchema(name ast.Name) ast.Name {
	if len(name) == 2 && oneOf(name[0], "pg_catalog", "information_schema") {
		return name[1:]
	}
	return name
}

// postgresArguments reads the arguments of a call, and the ORDER BY among them.
func (p *parser) postgresArguments(call *ast.Call) {
	outer := p.postgres
	p.postgres.bracketed = false
	p.postgres.lambdas = oneOf(call.Name, "transform", "transform_keys", "transform_values", "filter", "map_filter",
		"exists", "forall", "aggregate", "reduce", "zip_with", "map_zip_with", "array_sort")
	switch call.Name {
	case "trim":
		p.postgresTrim(call)
	case "substring", "substr":
		p.arguments(call)
		if len(call.Args) == 1 && p.at("FOR") {
			call.Args = append(call.Args, ast.IntLiteral(p.since(p.here()), 1))
		}
		p.keywordArgument(call, 1, "FROM")
		p.keywordArgument(call, 2, "FOR")
	default:
		p.builtinArguments(call)
	}
	if p.accept("ORDER", "BY") {
		call.WithinGroup = commaList(p, p.sortItem)
	}
	p.postgres.bracketed, p.postgres.lambdas = outer.bracketed, outer.lambdas
}

// postgresTrim reads the arguments of trim as those of btrim, ltrim or rtrim.
func (p *parser) postgresTrim(call *ast.Call) {
	call.Name = "btrim"
	if side := p.acceptAny("BOTH", "LEADING", "TRAILING"); side == "LEADING" {
		call.Name = "ltrim"
	} else if side == "TRAILING" {
		call.Name = "rtrim"
	}
	p.accept("FROM")
	call.Args = commaList(p, p.expr)
	if p.keywordArgument(call, 1, "FROM") {
		call.Args[0], call.Args[1] = call.Args[1], call.Args[0]
	}
}

// lowerCall gives a call PostgreSQL's meaning, and its column PostgreSQL's name.
func (p *parser) lowerCall(call *ast.Call) ast.Expr {
	name := call.Name
	if call.Qualifier != nil {
		return p.labelled(call, name)
	}
	if oneOf(name, "concat", "concat_ws", "format", "quote_ident", "quote_literal") {
		for i, arg := range call.Args {
			call.Args[i] = p.asText(arg)
		}
	}
	if name == "string_agg" && call.Distinct && call.WithinGroup == nil {
		call.WithinGroup = []ast.SortItem{{Expr: call.Args[0]}}
	}
	call.Unpadded = takesText(name) || name == "count" && call.Distinct
	if oneOf(name, "row_to_json", "to_json", "json_agg", "json_build_array", "json_build_object", "json_object_agg") {
		allowRows(call.Args)
	}
	if call.Over != nil {
		p.lowerWindowCall(call)
	}
	if p.opts.OwnFunction != nil && p.opts.OwnFunction(name) {
		call.Name = PostgresPrefix + name
	}
	switch {
	case oneOf(name, "lag", "lead") && len(call.Args) == 3 && call.Nulls == ast.NullsUnspecified:
		call.Name = PostgresPrefix + name + " with default"
	case returnsSet(name):
		return p.labelled(p.setColumn(call), name)
	case oneOf(name, "random", "gen_random_uuid"):
		p.postgres.varying++
	case name == "grouping" && len(call.Args) > 0:
		return p.labelled(p.groupingBits(call), name)
	case oneOf(name, "row_number", "rank", "dense_rank"):
		return p.labelled(&ast.Cast{At: call.At, Expr: call, Type: types.BigInt}, name)
	case oneOf(name, "to_regclass", "to_regtype", "to_regnamespace"):
		p.postgres.shown[call] = p.own(call.Pos, name[len("to_"):]+"out", call)
	}
	return p.labelled(call, name)
}

// takesText reports whether PostgreSQL converts a CHAR argument of a function to text, which drops its padding.
func takesText(name string) bool {
	return strings.HasPrefix(name, "regexp_") || oneOf(name, "length", "char_length", "character_length", "bit_length", "upper", "lower",
		"initcap", "reverse", "ltrim", "rtrim", "btrim", "md5", "ascii", "quote_ident", "quote_literal", "quote_nullable", "left", "right",
		"substr", "substring", "lpad", "rpad", "repeat", "split_part", "overlay", "strpos", "position", "replace", "translate",
		"starts_with", "string_to_array", "string_to_table", "text", "to_date", "to_timestamp", "to_number", "string_agg")
}

// allowRows lets each of args be the whole row of a table.
func allowRows(args []ast.Expr) {
	for i, arg := range args {
		if star, ok := arg.(*ast.Star); ok && star.Qualifier != nil && star.Except == nil {
			args[i] = &ast.Column{At: star.At, Name: star.Qualifier, OrRow: true}
		} else if column, ok := arg.(*ast.Column); ok {
			column.OrRow = true
		}
	}
}

// unpadded returns e as text if it is a CHAR.
func (p *parser) unpadded(e ast.Expr) ast.Expr {
	if _, isLiteral := e.(*ast.Literal); isLiteral {
		return e
	}
	call := p.operator(e.Position(), "coalesce", e)
	call.Unpadded = true
	return call
}

// groupingBits returns a bit for each argument of grouping, the first one's being the highest.
func (p *parser) groupingBits(call *ast.Call) (bits ast.Expr) {
	defer p.endChain(p.beginChain())
	for _, key := range call.Args {
		p.link()
		single := *call
		single.Args = []ast.Expr{key}
		var bit ast.Expr = &ast.Cast{At: call.At, Expr: &single, Type: types.Int}
		if bits != nil {
			bit = p.operator(call.Pos, "+", p.operator(call.Pos, "*", bits, ast.IntLiteral(call.At, 2)), bit)
		}
		bits = bit
	}
	return bits
}

// setColumn notes a call that returns a set, and returns the column that holds its values.
func (p *parser) setColumn(call *ast.Call) ast.Expr {
	sets := p.postgres.sets
	if sets == nil {
		panic(sqlerr.New("UNSUPPORTED_GENERATOR.OUTSIDE_SELECT", "%s yields rows, so it must be in a select list or in FROM, and not within another that does",
			strings.TrimPrefix(call.Name, PostgresPrefix)).At(call.Pos))
	}
	*sets = append(*sets, call)
	return &ast.Column{At: call.At, Name: ast.Name{setName(len(*sets))}}
}

func setName(n int) string {
	return "<set " + strconv.Itoa(n) + ">"
}

// postgresCall reads a call within an expression.
func (p *parser) postgresCall(start sqlerr.Pos, name ast.Name) ast.Expr {
	sets := p.postgres.sets
	name = withoutSystemSchema(name)
	if returnsSet(name.Last()) {
		p.postgres.sets = nil
	}
	call := p.call(start, name)
	p.postgres.sets = sets
	return p.lowerCall(call)
}

// postgresTableFunction reads a call in FROM with its alias.
func (p *parser) postgresTableFunction() ast.Query {
	start := p.here()
	call := p.plainCall(start, withoutSystemSchema(p.name()))
	table := &ast.TableFunction{At: call.At, Call: call}
	if call.Qualifier != nil || !returnsSet(call.Name) {
		return p.tableAlias(start, table)
	}
	name := call.Name
	ordinality := p.accept("WITH", "ORDINALITY")
	aliased, ok := p.tableAlias(start, table).(*ast.Aliased)
	if !ok {
		aliased = &ast.Aliased{At: call.At, Input: table, Name: name}
	}
	sets := []ast.Expr{call}
	call.Name = PostgresPrefix + name
	if name == "unnest" && len(call.Args) > 1 {
		sets = call.Args
	} else {
		name = aliased.Name
	}
	args := append([]ast.Expr{ast.StringLiteral(call.At, name), ast.BoolLiteral(call.At, ordinality)}, sets...)
	table.Call = &ast.Call{At: call.At, Name: PostgresPrefix + "rows from", Args: args}
	return aliased
}
