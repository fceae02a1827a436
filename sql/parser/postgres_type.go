package parser

import (
	"strings"

	"github.com/gosql/gosql/catalyst/ast"
	"github.com/gosql/gosql/catalyst/coerce"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/internal/sqlerr"
)

// A postgresType is a type as PostgreSQL names it.
type postgresType struct {
	// name is the one in pg_type, of the elements if this is an array. It is empty for a type of Spark's.
	name   string
	holder *types.Type
	// sized is set if a length or a precision was given.
	sized bool
	// fraction is the digits that a timestamp keeps of a second, if it is sized.
	fraction int
}

// The types of PostgreSQL that are domains of others.
var (
	// AnyNumeric is NUMERIC without a precision.
	AnyNumeric = &types.Type{Kind: types.KindDecimal, Precision: types.MaxPrecision, Scale: 18, Domain: "numeric"}
	// JSON is text that is one valid document.
	JSON = &types.Type{Kind: types.KindString, Domain: "json"}
	// UUID is text in lower case, with hyphens.
	UUID = &types.Type{Kind: types.KindString, Domain: "uuid"}
)

// postgresTypeNamed looks up one word.
func postgresTypeNamed(word string) (name string, holder *types.Type) {
	switch word {
	case "bool", "boolean":
		return "bool", types.Boolean
	case "int2", "smallint":
		return "int2", types.SmallInt
	case "int4", "int", "integer":
		return "int4", types.Int
	case "int8", "bigint":
		return "int8", types.BigInt
	case "float4", "real":
		return "float4", types.Float
	case "float8", "float", "double":
		return "float8", types.Double
	case "numeric", "decimal", "dec":
		return "numeric", AnyNumeric
	case "char", "character", "bpchar":
		return "bpchar", types.Char(1)
	case "json":
		return word, JSON
	case "uuid":
		return word, UUID
	case "text", "name", "varchar", "regproc":
		return word, types.String
	case "oid", "xid", "regclass", "regtype", "regnamespace", "regrole":
		return word, types.BigInt
	case "bytea":
		return word, types.Binary
	case "date":
		return word, types.Date
	case "timestamp":
		return word, types.TimestampNTZ
	case "timestamptz":
		return word, types.Timestamp
	case "interval":
		return word, types.FullInterval
	case "int2vector":
		return word, types.Array(types.SmallInt)
	case "oidvector":
		return word, types.Array(types.BigInt)
	}
	return "", nil
}

// PostgresType parses a type in PostgreSQL's spelling. It also returns the name that pg_type has for
// it, or for its elements if it is an array.
func PostgresType(text string) (name string, holder *types.Type, err error) {
	t, err := parseText(text, Options{Postgres: true}, (*parser).postgresType)
	return t.name, t.holder, err
}

func (p *parser) postgresType() postgresType {
	if p.peek(1).word == "." && p.at("PG_CATALOG") {
		p.skip(2)
	}
	t := p.postgresElementType()
	if p.accept("ARRAY") && !p.at("[") {
		t.holder = types.Array(t.holder)
	}
	depth := p.depth
	for p.at("[", "]") || p.peek(0).word == "[" && p.peek(1).kind == tokenNumber && p.peek(2).word == "]" {
		p.enter()
		p.skip(1)
		if !p.accept("]") {
			p.skip(2) // PostgreSQL does not enforce a size either
		}
		t.holder = types.Array(t.holder)
	}
	p.depth = depth
	return t
}

func (p *parser) postgresElementType() (t postgresType) {
	start := p.here()
	word := strings.ToLower(p.peek(0).word)
	if p.peek(0).kind == tokenQuotedName {
		word = undouble(start.Text())
	}
	t.name, t.holder = postgresTypeNamed(word)
	_, hasFields := intervalField(p.peek(1).word)
	if t.holder == nil || word == "interval" && hasFields {
		return postgresType{holder: p.sparkType()}
	}
	switch quoted := p.next().kind == tokenQuotedName; {
	case word == "double":
		p.accept("PRECISION")
	case word == "char" && quoted:
		t.name, t.holder = "char", types.String
	case word == "bpchar":
		t.holder = types.String.WithDomain(coerce.Ragged)
	case t.name == "bpchar" && p.accept("VARYING"):
		t.name, t.holder = "varchar", types.String
	}
	if p.peek(0).word == "(" && p.peek(1).kind == tokenNumber {
		p.postgresSizes(start, word, &t)
	}
	if word == "timestamp" && !p.accept("WITHOUT", "TIME", "ZONE") && (p.accept("WITH", "TIME", "ZONE") || p.accept("WITH", "LOCAL", "TIME", "ZONE")) {
		t.name, t.holder = "timestamptz", types.Timestamp
	}
	return t
}

// postgresSizes reads the numbers after the name of a type.
func (p *parser) postgresSizes(start sqlerr.Pos, word string, t *postgresType) {
	const floatBits, doubleBits, microDigits = 24, 53, 6
	sizes := parenList(p, p.integer)
	size, single := sizes[0], len(sizes) == 1
	t.sized = true
	switch {
	case t.name == "numeric" && size > 0 && len(sizes) <= 2:
		t.holder = p.sizedType(start, "NUMERIC", sizes)
	case t.name == "varchar" && single && size > 0:
		t.holder = types.Varchar(size)
	case t.name == "bpchar" && single && size > 0:
		t.holder = types.Char(size)
	case word == "float" && single && size > 0 && size <= floatBits:
		t.name, t.holder = "float4", types.Float
	case word == "float" && single && size > 0 && size <= doubleBits:
	case strings.HasPrefix(word, "timestamp") && single:
		t.sized, t.fraction = size < microDigits, size
	default:
		panic(p.errorSince(start, "UNSUPPORTED_DATATYPE", "there is no data type %s", p.since(start).Pos.Text()))
	}
}

// postgresColumnType reads the type of something that is stored. It refuses those whose rules
// would be lost with their names.
func (p *parser) postgresColumnType() *types.Type {
	start := p.here()
	t := p.postgresType()
	if strings.HasPrefix(t.name, "timestamp") && t.sized || strings.HasPrefix(t.name, "reg") {
		panic(p.errorSince(start, "UNSUPPORTED_DATATYPE", "%s can only be the type of a cast", p.since(start).Pos.Text()))
	}
	return t.holder
}

// atTypedString reports whether the name of a type and a string come next, as in timestamptz '...'.
func (p *parser) atTypedString() bool {
	word := p.peek(0).word
	ahead := 1
	if oneOf(p.peek(1).word, "PRECISION", "VARYING") {
		ahead++
	}
	if word == "TIMESTAMP" && oneOf(p.peek(1).word, "WITH", "WITHOUT") {
		ahead += 3
	}
	if p.peek(ahead).kind != tokenString || word == "INTERVAL" {
		return false
	}
	_, holder := postgresTypeNamed(strings.ToLower(word))
	return holder != nil
}

// postgresCast lowers the cast of value.
func (p *parser) postgresCast(start sqlerr.Pos, value ast.Expr, to postgresType) ast.Expr {
	at := p.since(start)
	name := p.labelOf(value)
	if !name.strong && to.name != "" {
		name = label{name: to.name}
	}
	if to.holder.Kind == types.KindString {
		value = p.asText(value)
	}
	like := nullOf(at, to.holder)
	cast := p.own(start, "cast to", value, like)
	switch isArray := to.holder.Kind == types.KindArray; {
	case isArray && (to.holder.Elem.Bound != types.Unbounded || strings.HasPrefix(to.name, "reg") || to.sized && to.holder.Elem.IsDatetime()):
		panic(p.errorSince(start, sqlerr.Unsupported, "a cast to an array of this type is not supported"))
	case to.name == "numeric" && !to.sized:
		cast = p.own(start, "read as", value, like)
	case isArray:
	case oneOf(to.name, "regclass", "regtype", "regnamespace", "regrole"):
		cast = p.own(start, "as "+to.name, value)
		p.postgres.shown[cast] = p.own(start, to.name+"out", cast)
	case to.name == "regproc":
		cast = p.own(start, "as "+to.name, value)
	case to.name == "char":
		cast = p.operator(start, "left", cast, ast.IntLiteral(at, 1))
	case to.holder.Bound == types.Fixed:
		cast.Args[1] = nullOf(at, types.String.WithDomain(coerce.CharacterDomain(to.holder)))
	case to.name == "varchar" || to.holder.Bound == types.Varying:
		if to.holder.Bound == types.Varying {
			value = p.operator(start, "left", cast, ast.IntLiteral(at, int64(to.holder.Length)))
		}
		cast = p.own(start, "cast to", value, nullOf(at, types.String.WithDomain(coerce.Varying)))
	case to.sized && to.holder.IsDatetime():
		cast = p.own(start, "round timestamp", cast, ast.IntLiteral(at, int64(to.fraction)))
	}
	p.postgres.labels[cast] = name
	return cast
}

// nullOf returns the NULL by which a type is passed to a function.
func nullOf(at ast.At, t *types.Type) *ast.Cast {
	return &ast.Cast{At: at, Expr: ast.NullLiteral(at), Type: t}
}

// asText returns the name of the object that e identifies if it is a regclass or the like, and otherwise e.
func (p *parser) asText(e ast.Expr) ast.Expr {
	if shown := p.postgres.shown[e]; shown != nil {
		return shown
	}
	return e
}

// exactExponent reports whether a number with an exponent is a decimal, as it is in PostgreSQL if one can hold it.
func (p *parser) exactExponent(literal *ast.Literal, sign, digits string) bool {
	decimal := func() (err error) {
		defer sqlerr.Recover(&err)
		makeDecimal(&ast.Literal{At: literal.At}, sign, digits)
		return nil
	}
	return p.opts.Postgres && decimal() == nil
}
