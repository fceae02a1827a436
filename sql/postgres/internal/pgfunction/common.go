package pgfunction

import (
	"slices"
	"unicode/utf8"

	"github.com/gosql/gosql/catalyst/coerce"
	"github.com/gosql/gosql/catalyst/expr"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/exec/function"
	"github.com/gosql/gosql/internal/sqlerr"
)

// meetings declares what brings values of several types together. It converts them only where PostgreSQL
// chooses another type than Spark, which is for real and char, and leaves the rest to Spark's rules.
func meetings() []function.Def {
	return []function.Def{
		Lowered("as common", 2, function.Many, func(b *function.Binder) expr.Expr { return toCommon(b, b.Args[1:])(b.Args[0]) }),
		Lowered("as first", 2, function.Many, asFirst),
		Lowered("as compared", 2, 2, func(b *function.Binder) expr.Expr { return beside(b, b.Args[0], b.Args[1]) }),
		unifying("coalesce", 1), unifying("array", 0),
		comparison(expr.OpEqual), comparison("<=>"),
		Lowered(expr.OpIn, 2, function.Many, in),
		Lowered("nullif", 2, 2, nullIf),
	}
}

func unifying(name string, least int) function.Def {
	return Lowered(name, least, function.Many, func(b *function.Binder) expr.Expr { return b.Apply(name, inCommon(b, b.Args)...) })
}

func comparison(op string) function.Def {
	return Lowered(op, 2, 2, func(b *function.Binder) expr.Expr { return compare(b, op, b.Args[0], b.Args[1]) })
}

// inCommon converts values, in place, for a result that may be any of them.
func inCommon(b *function.Binder, values []expr.Expr) []expr.Expr {
	convert := toCommon(b, values)
	for i, value := range values {
		values[i] = convert(value)
	}
	return values
}

// toCommon returns the conversion of each of values. Among strings, the first one that has a type decides.
func toCommon(b *function.Binder, values []expr.Expr) func(expr.Expr) expr.Expr {
	var typed []*types.Type
	quoted := false
	for _, value := range values {
		if t := value.Type().Innermost(); isBareText(value) {
			quoted = true
		} else if t.Kind != types.KindNull {
			typed = append(typed, t)
		}
	}
	all := func(test func(t *types.Type) bool) bool {
		return !slices.ContainsFunc(typed, func(t *types.Type) bool { return !test(t) })
	}
	convert := func(e expr.Expr) expr.Expr { return e }
	switch {
	case slices.ContainsFunc(typed, types.Float.Equal) && all(func(t *types.Type) bool { return t.IsNumeric() && t.Kind != types.KindDouble }):
		convert = func(e expr.Expr) expr.Expr { return castTo(b, e, shapedLike(e.Type(), types.Float)) }
	case slices.ContainsFunc(typed, coerce.IsCharacter) && all(isText):
		common := typed[0]
		if coerce.IsPadded(common) && (quoted || !all(func(t *types.Type) bool { return t.Domain == common.Domain })) {
			common = common.WithDomain(coerce.Ragged)
		}
		convert = func(e expr.Expr) expr.Expr { return castTo(b, e, shapedLike(e.Type(), common)) }
	}
	return func(e expr.Expr) expr.Expr {
		if e.Type().Innermost().Kind == types.KindNull {
			return e
		}
		return convert(e)
	}
}

// shapedLike returns element within as many arrays as t has.
func shapedLike(t, element *types.Type) *types.Type {
	if t.Kind == types.KindArray {
		return types.Array(shapedLike(t.Elem, element))
	}
	return element
}

// asFirst converts a value for INTERSECT or EXCEPT, whose rows come from the first input: each char gets the padding that it has there.
func asFirst(b *function.Binder) expr.Expr {
	value := toCommon(b, b.Args[1:])(b.Args[0])
	if value.Type().Domain != coerce.Ragged {
		return value
	}
	length := coerce.PaddedLength(b.Type(1))
	if text, quoted := quotedText(b.Args[1]); quoted {
		length = utf8.RuneCountInString(text)
	} else if length == 0 {
		panic(sqlerr.New(sqlerr.Unsupported, "INTERSECT and EXCEPT do not support char values of several lengths in their first input").
			WithHint("Cast the column to text, or to char(n)."))
	}
	text := unpadded(b, value)
	return marked(b.Apply("rpad", text, b.Apply("greatest", b.Apply("length", text), integer(length))), types.String.WithDomain(coerce.CharacterDomain(types.Char(length))))
}

// isText reports whether t is text, varchar or char.
func isText(t *types.Type) bool {
	return t.Kind == types.KindString && (t.Domain == "" || coerce.IsCharacter(t))
}

// isBareText reports whether e is a string literal or a parameter that was not cast.
func isBareText(e expr.Expr) bool {
	return e.Type().Kind == types.KindString && e.Type().Domain == "" && untyped(e)
}

func hasPadding(e expr.Expr) bool {
	return coerce.IsPadded(e.Type().Innermost())
}

// marked returns the string e as one of type t, which costs nothing when the query runs.
func marked(e expr.Expr, t *types.Type) expr.Expr {
	return &expr.Cast{Arg: e, To: t}
}

// unpadded returns e as text if it is a char or an array of them, and otherwise e.
func unpadded(b *function.Binder, e expr.Expr) expr.Expr {
	if !hasPadding(e) {
		return e
	}
	return trimmed(b, e)
}

func trimmed(b *function.Binder, e expr.Expr) expr.Expr {
	if e.Type().Kind == types.KindArray {
		return b.Apply("transform", e, lambda(func(element expr.Expr) expr.Expr { return trimmed(b, element) }))
	}
	return b.Apply("rtrim", b.Converted(e, types.String))
}

// beside returns e as it is compared with other. Beside a char, only text keeps the spaces at its end.
func beside(b *function.Binder, e, other expr.Expr) expr.Expr {
	if hasPadding(other) && (isBareText(e) || e.Type().Innermost().Domain == coerce.Varying) {
		return trimmed(b, e)
	}
	return unpadded(b, e)
}

func compare(b *function.Binder, op string, x, y expr.Expr) expr.Expr {
	return b.Apply(op, beside(b, x, y), beside(b, y, x))
}

// in compares a value with each item on its own, except that several constants first get a type in common with it.
func in(b *function.Binder) expr.Expr {
	value := b.Args[0]
	if !slices.ContainsFunc(b.Args, func(e expr.Expr) bool { return hasPadding(e) || e.Type().Kind == types.KindFloat }) {
		return b.Apply(expr.OpIn, b.Args...)
	}
	var terms []expr.Expr
	list := []expr.Expr{value}
	for i, item := range b.Args[1:] {
		if b.Foldable(i + 1) {
			list = append(list, item)
		} else {
			terms = append(terms, compare(b, expr.OpEqual, value, item))
		}
	}
	if len(list) == 2 {
		terms = append(terms, compare(b, expr.OpEqual, value, list[1]))
	} else if len(list) > 2 {
		inCommon(b, list)
		list[0] = beside(b, value, list[0])
		for i, item := range list[1:] {
			list[i+1] = unpadded(b, item)
		}
		terms = append(terms, b.Apply(expr.OpIn, list...))
	}
	return expr.Or(terms...)
}

// nullIf gives its first argument the type that it is compared in.
func nullIf(b *function.Binder) expr.Expr {
	value, marker := b.Args[0], b.Args[1]
	switch from, other := value.Type(), marker.Type(); {
	case from.IsIntegral() && other.Kind == types.KindDecimal:
		value = b.Converted(value, integerDecimal(from))
	case from.IsNumeric() && !from.IsFloating() && other.IsFloating():
		value = b.Converted(value, types.Double)
	case coerce.IsPadded(from) && other.Kind == types.KindString && !coerce.IsCharacter(other) && !isBareText(marker):
		value = unpadded(b, value)
	case coerce.IsPadded(other) && (isBareText(value) || from.Domain == coerce.Varying):
		value = marked(value, other.WithDomain(coerce.Ragged))
	}
	return b.Once(value, func(x expr.Expr) expr.Expr {
		return expr.If(compare(b, expr.OpEqual, x, marker), expr.Null(x.Type()), x)
	})
}
