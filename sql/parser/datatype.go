package parser

import (
	"strings"

	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/internal/sqlerr"
)

var commonTypeNames = [...]string{
	"BOOLEAN", "INT", "INTEGER", "BIGINT", "SMALLINT", "TINYINT", "FLOAT", "DOUBLE", "DECIMAL", "STRING",
	"VARCHAR", "BINARY", "DATE", "TIMESTAMP", "TIMESTAMP_NTZ", "INTERVAL", "ARRAY", "MAP", "STRUCT", "VARIANT",
}

func (p *parser) dataType() *types.Type {
	if p.opts.Postgres {
		return p.postgresColumnType()
	}
	return p.sparkType()
}

func (p *parser) sparkType() *types.Type {
	p.enter()
	defer p.leave()
	start := p.here()
	if !p.peek(0).isName() {
		panic(p.unexpected("a data type"))
	}
	word := p.next().word
	switch word {
	case "ARRAY", "MAP", "STRUCT":
		return p.nestedType(start, word)
	case "INTERVAL":
		if _, ok := intervalField(p.peek(0).word); ok {
			return types.Interval(p.intervalRange(classSyntax))
		}
	case "TIMESTAMP":
		if p.accept("WITHOUT", "TIME", "ZONE") {
			return types.TimestampNTZ
		}
		if p.accept("WITH", "LOCAL", "TIME", "ZONE") {
			return types.Timestamp
		}
	case "TIME":
		panic(p.errorSince(start, "UNSUPPORTED_TIME_TYPE", "the type TIME is not supported"))
	}
	var sizes []int
	if p.peek(0).word == "(" && p.peek(1).kind == tokenNumber {
		sizes = parenList(p, p.integer)
	}
	t := p.sizedType(start, word, sizes)
	if t == nil && sizes == nil {
		t = p.plainType(word)
	}
	if t == nil {
		err := p.errorSince(start, "UNSUPPORTED_DATATYPE", "there is no data type %s", p.since(start).Pos.Text())
		if oneOf(word, "JSON", "JSONB") {
			panic(err.WithHint("Use VARIANT and parse_json, or in the postgres dialect json."))
		}
		panic(err.WithHint(sqlerr.DidYouMean(word, commonTypeNames[:])))
	}
	if t.Kind == types.KindString && p.accept("COLLATE") {
		p.binaryCollation()
	}
	return t
}

// binaryCollation reads the name of a collation, which must be the one that all strings have.
func (p *parser) binaryCollation() {
	refusal := p.unsupported("a collation other than UTF8_BINARY")
	if !strings.EqualFold(p.name().Last(), "UTF8_BINARY") {
		panic(refusal)
	}
}

// plainType returns the type that word names alone, or nil.
func (p *parser) plainType(word string) *types.Type {
	switch word {
	case "BOOLEAN":
		return types.Boolean
	case "TINYINT", "BYTE":
		return types.TinyInt
	case "SMALLINT", "SHORT":
		return types.SmallInt
	case "INT", "INTEGER":
		return types.Int
	case "BIGINT", "LONG":
		return types.BigInt
	case "FLOAT", "REAL":
		return types.Float
	case "DOUBLE":
		return types.Double
	case "STRING":
		return types.String
	case "BINARY":
		return types.Binary
	case "DATE":
		return types.Date
	case "TIMESTAMP":
		return p.opts.timestampType()
	case "TIMESTAMP_LTZ":
		return types.Timestamp
	case "TIMESTAMP_NTZ":
		return types.TimestampNTZ
	case "INTERVAL":
		return types.CalendarInterval
	case "VARIANT":
		return types.Variant
	case "VOID":
		return types.Null
	}
	return nil
}

// sizedType returns the decimal or bounded string type that word and sizes name, or nil.
func (p *parser) sizedType(start sqlerr.Pos, word string, sizes []int) *types.Type {
	switch {
	case oneOf(word, "DECIMAL", "DEC", "NUMERIC") && len(sizes) <= 2:
		precision, scale := 10, 0
		if len(sizes) > 0 {
			precision = sizes[0]
		}
		if len(sizes) > 1 {
			scale = sizes[1]
		}
		if precision > types.MaxPrecision {
			panic(tooPrecise(precision).At(p.since(start).Pos))
		}
		if scale > precision {
			panic(p.errorSince(start, classInvalid, "a decimal's scale (%d) cannot exceed its precision (%d)", scale, precision))
		}
		return types.Decimal(precision, scale)
	case !oneOf(word, "CHAR", "CHARACTER", "VARCHAR") || len(sizes) > 1:
		return nil
	case len(sizes) == 0:
		panic(p.errorSince(start, "DATATYPE_MISSING_SIZE", "%s needs a length", word).WithHint("Write " + word + "(10), or STRING for any length."))
	case word == "VARCHAR":
		return types.Varchar(sizes[0])
	}
	return types.Char(sizes[0])
}

// nestedType reads what follows ARRAY, MAP or STRUCT.
func (p *parser) nestedType(start sqlerr.Pos, word string) *types.Type {
	if word == "STRUCT" && p.accept("<>") {
		return types.Struct()
	}
	if !p.accept("<") {
		panic(p.errorSince(start, sqlerr.Class("INCOMPLETE_TYPE_DEFINITION."+word), "%s needs the types that it holds", word).
			WithHint("Write ARRAY<INT>, MAP<STRING, INT> or STRUCT<a: INT>."))
	}
	var t *types.Type
	switch {
	case word == "ARRAY":
		t = types.Array(p.dataType())
	case word == "MAP":
		key := p.dataType()
		p.expect(",")
		t = types.Map(key, p.dataType())
	case strings.HasPrefix(p.peek(0).word, ">"):
		t = types.Struct()
	default:
		t = types.Struct(commaList(p, p.structField)...)
	}
	p.closeAngle()
	return t
}

// closeAngle consumes one >, which may be the start of a longer symbol such as >>.
func (p *parser) closeAngle() {
	if t := p.peek(0); len(t.word) > 1 && t.word[0] == '>' {
		t.word = t.word[1:]
		t.start++
		return
	}
	p.expect(">")
}

// structField reads a name and a type. A type does not record a comment.
func (p *parser) structField() types.Field {
	field := types.Field{Name: p.newName()}
	p.accept(":")
	field.Type = p.dataType()
	field.NotNull = p.accept("NOT", "NULL")
	if p.accept("COMMENT") {
		p.stringValue()
	}
	return field
}
