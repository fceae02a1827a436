package pgfunction

import (
	"encoding/json"
	"slices"
	"strconv"
	"strings"

	"github.com/jackc/pgx/v5/pgtype"

	"github.com/gosql/gosql/catalyst/coerce"
	"github.com/gosql/gosql/catalyst/expr"
	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/exec/function"
	"github.com/gosql/gosql/internal/datetime"
	"github.com/gosql/gosql/internal/decimal"
	"github.com/gosql/gosql/internal/sqlerr"
	"github.com/gosql/gosql/sql/parser"
	"github.com/gosql/gosql/sql/postgres/pgtypes"
)

const invalidInput sqlerr.Class = "CAST_INVALID_INPUT"

// The second argument of a conversion is a NULL of the type that is wanted.
func casts() []function.Def {
	return []function.Def{
		Lowered("cast to", 2, 3, func(b *function.Binder) expr.Expr {
			if len(b.Args) == 3 {
				return Own(b, "quotient as numeric", b.Args[0])
			}
			if isBareText(b.Args[0]) && isText(b.Type(1)) {
				b.Args[0] = marked(b.Args[0], types.String)
			}
			return castTo(b, b.Args[0], b.Type(1))
		}),
		Lowered("read as", 2, 2, func(b *function.Binder) expr.Expr { return readAs(b, b.Args[0], b.Type(1)) }),
		zoned(Lowered("from text", 2, 2, func(b *function.Binder) expr.Expr {
			to := b.Type(1)
			b.Args = b.Args[:1]
			return b.Call(to)
		}), compileInput),
		zoned(Lowered("output form", 1, 1, func(b *function.Binder) expr.Expr { return b.Call(types.String) }), compileOutput),
		withRows(Lowered("float digits", 1, 1, func(b *function.Binder) expr.Expr { return b.Call(types.String) }), floatDigits),
		ByRow("as json", stringParams(1), 0, parser.JSON, func(args []columnar.Value) (columnar.Value, error) {
			if !json.Valid([]byte(args[0].Text)) {
				return null, notJSON(args[0].Text)
			}
			return args[0], nil
		}),
		ByRow("as uuid", stringParams(1), 0, parser.UUID, func(args []columnar.Value) (columnar.Value, error) {
			id, ok := pgtypes.ParseUUID(args[0].Text)
			if !ok {
				return null, sqlerr.New(invalidInput, "%.100q is not a valid uuid", args[0].Text)
			}
			return columnar.StringValue(id), nil
		}),
		{Name: "invalid argument", Overloads: []function.Overload{
			{Params: function.Takes(types.String, types.Boolean), Result: types.Boolean, Kernel: function.EachRow(refuse)},
		}},
		Lowered("pg_typeof", 1, 1, func(b *function.Binder) expr.Expr {
			if b.Type(0).Kind == types.KindNull {
				return expr.Text("unknown")
			}
			if domain, _, _ := strings.Cut(b.Type(0).Domain, "("); domain != "" {
				return expr.Text(domain)
			}
			t, _ := pgtypes.Of(b.Type(0))
			return expr.Text(t.SQL)
		}),
		castFunction("text", types.String), castFunction("date", types.Date), castFunction("int4", types.Int),
		castFunction("int8", types.BigInt), castFunction("float8", types.Double),
	}
}

func castFunction(name string, to *types.Type) function.Def {
	return Lowered(name, 1, 1, func(b *function.Binder) expr.Expr { return castTo(b, b.Args[0], to) })
}

// isJSON reports whether PostgreSQL has no type for t, whose values a client gets as JSON.
func isJSON(t *types.Type) bool {
	reported, _ := pgtypes.Of(t)
	return reported.OID == pgtype.JSONOID
}

// castTo returns e converted to the type to, by PostgreSQL's rules.
func castTo(b *function.Binder, e expr.Expr, to *types.Type) expr.Expr {
	if to.Domain == "" && (to.Kind == types.KindDecimal || to.IsIntegral()) {
		e = toBeRounded(b, e, to.Scale)
	}
	toStrings := to.Kind == types.KindArray && to.Innermost().Kind == types.KindString
	switch from := e.Type(); {
	case from.Kind == types.KindNull:
		return b.Converted(e, to)
	case coerce.IsCharacter(to):
		return toCharacter(b, e, to)
	case coerce.IsPadded(from):
		return castTo(b, unpadded(b, e), to)
	case to.Kind == types.KindString && to.Domain != "" && to.Domain != from.Domain:
		return Own(b, "as "+to.Domain, castTo(b, e, types.String))
	case toStrings && from.Kind != types.KindArray && to.Innermost().Domain != "":
		return castElements(b, castTo(b, e, to.WithDomain("")), to.Elem)
	case toStrings && from.Kind == types.KindArray && to.Innermost().Domain != from.Innermost().Domain:
		return castElements(b, e, to.Elem)
	case from.Equal(to):
		return b.Converted(e, to)
	case to.Domain == parser.AnyNumeric.Domain:
		e = checkedNumber(b, e)
	case to.Kind == types.KindString && (from.Kind == types.KindBoolean || from.Kind == types.KindVariant):
	case to.Kind == types.KindString:
		return outputForm(b, e)
	case from.Kind == types.KindString && !to.IsNumeric() && !isJSON(to):
		return fromText(b, e, to)
	case from.IsFloating() && to.IsIntegral():
		e = b.Apply("rint", e)
	case from.IsFloating() && to.Kind == types.KindDecimal:
		e = Own(b, "float digits", e)
	case from.Kind == types.KindDecimal && to.IsIntegral():
		e = b.Apply("round", e)
	case from.Kind == types.KindTimestampNTZ && to.Kind == types.KindTimestamp:
		return Own(b, "timezone", e)
	case from.Kind == types.KindArray && to.Kind == types.KindArray && from.Elem.Kind != types.KindNull:
		return castElements(b, e, to.Elem)
	}
	rules := b.Coercion()
	rules.Mode = expr.ANSI
	converted, err := rules.Explicit(e, to, b.Pos)
	b.Check(err)
	return converted
}

// toCharacter returns e as a varchar or a char, cut or padded if that has a length.
func toCharacter(b *function.Binder, e expr.Expr, to *types.Type) expr.Expr {
	if e.Type().Domain == to.Domain {
		return e
	}
	if !coerce.IsPadded(to) || !coerce.IsPadded(e.Type()) {
		e = castTo(b, e, types.String)
	}
	if length := coerce.PaddedLength(to); length > 0 {
		e = b.Apply("rpad", e, integer(length))
	}
	return marked(e, to)
}

func castElements(b *function.Binder, array expr.Expr, to *types.Type) expr.Expr {
	return b.Apply("transform", array, lambda(func(element expr.Expr) expr.Expr { return castTo(b, element, to) }))
}

// readAs is like castTo, but takes any decimal or interval type to stand for all of its kind.
func readAs(b *function.Binder, e expr.Expr, to *types.Type) expr.Expr {
	from := e.Type()
	_, quoted := quotedText(e)
	switch exact := to.Kind == types.KindDecimal; {
	case (exact || to.IsAnyInterval()) && quoted:
		return decodeConstant(b, e, to, nil)
	case exact && from.Kind == types.KindDecimal, to.IsAnyInterval() && from.IsAnyInterval(),
		to.Kind == types.KindArray && from.Kind == types.KindArray && from.Elem.Kind == to.Elem.Kind:
		return e
	case exact && from.IsIntegral():
		return b.Converted(e, integerDecimal(from))
	case exact && from.IsFloating() && isConstant(b, e):
		return readAs(b, evaluated(b, Own(b, "float digits", e)), to)
	case coerce.IsCharacter(to) && quoted:
		return e
	case coerce.IsPadded(to.Innermost()):
		to = to.WithDomain(coerce.Ragged)
	case exact:
		to = parser.AnyNumeric
	case to.IsAnyInterval():
		to = types.FullInterval
	case to.Kind == types.KindArray && to.Elem.Kind == types.KindDecimal:
		to = types.Array(parser.AnyNumeric)
	}
	return castTo(b, e, to)
}

func integerDecimal(t *types.Type) *types.Type {
	if t.Kind == types.KindBigInt {
		return types.Decimal(19, 0)
	}
	return types.Decimal(10, 0)
}

// asArgument returns a binder whose one argument is e.
func asArgument(b *function.Binder, e expr.Expr) *function.Binder {
	inner := *b
	inner.Args = []expr.Expr{e}
	return &inner
}

// isConstant reports whether e is a constant whose value can be had now. An error is left for the rows that meet it.
func isConstant(b *function.Binder, e expr.Expr) (ok bool) {
	evaluate := func() (err error) {
		defer sqlerr.Recover(&err)
		evaluated(b, e)
		return nil
	}
	return asArgument(b, e).Foldable(0) && evaluate() == nil
}

func evaluated(b *function.Binder, e expr.Expr) *expr.Literal {
	return expr.Constant(asArgument(b, e).Constant(0))
}

func fromText(b *function.Binder, e expr.Expr, to *types.Type) expr.Expr {
	text, quoted := quotedText(e)
	switch {
	case !quoted:
		return Own(b, "from text", e, expr.Null(to))
	case to.IsDatetime() && slices.Contains([]string{"now", "today", "tomorrow", "yesterday", "epoch"}, strings.ToLower(text)):
		return b.Converted(e, to)
	}
	return decodeConstant(b, e, to, to)
}

// decodeConstant reads a string literal as a value of the type to, or if that is nil of a type of its family that holds it.
func decodeConstant(b *function.Binder, e expr.Expr, family, to *types.Type) expr.Expr {
	text, _ := quotedText(e)
	zone, err := datetime.Zone(b.Session.Zone)
	b.Check(err)
	from, _ := pgtypes.Of(family)
	value, err := pgtypes.NewDecoder(from, to, pgtypes.Text, zone).Decode([]byte(text))
	b.Check(err)
	return expr.Constant(value)
}

func compileInput(site *function.Site) (function.Kernel, error) {
	from, _ := pgtypes.Of(site.T)
	decoder := pgtypes.NewDecoder(from, site.T, pgtypes.Text, site.Location)
	return RowKernel(func(args []columnar.Value) (columnar.Value, error) {
		return decoder.Decode([]byte(args[0].Text))
	}), nil
}

// outputForm returns e as the text that a client is sent.
func outputForm(b *function.Binder, e expr.Expr) expr.Expr {
	switch t := e.Type(); {
	case t.Kind == types.KindString, t.Kind == types.KindNull, t.IsIntegral():
		return b.Converted(e, types.String)
	default:
		return Own(b, "output form", e)
	}
}

func compileOutput(site *function.Site) (function.Kernel, error) {
	encode := pgtypes.NewTextForm(site.Args[0].Type(), site.Location)
	return function.EachRow(func(out *columnar.Vector, args []*columnar.Vector, i int) (err error) {
		defer sqlerr.Recover(&err)
		out.SetAppended(i, encode(out.Heap(), args[0], i))
		return nil
	}), nil
}

// floatDigits writes the digits of a float that PostgreSQL trusts when it makes a numeric of it.
func floatDigits(args []columnar.Value) (columnar.Value, error) {
	text := strconv.FormatFloat(args[0].Float, 'g', trustedDigits(args[0].Type), 64)
	if exact, _, scale, err := decimal.ParseExact(text); err == nil {
		text = decimal.Format(exact, scale)
	}
	return columnar.StringValue(text), nil
}

// refuse fails with its first argument where the second is true, and is false elsewhere.
func refuse(out *columnar.Vector, args []*columnar.Vector, i int) error {
	if columnar.Values[bool](args[1])[i] {
		return sqlerr.New(invalidArgument, "%s", args[0].Text(i))
	}
	columnar.Values[bool](out)[i] = false
	return nil
}
