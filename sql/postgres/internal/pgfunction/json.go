package pgfunction

import (
	"cmp"
	"encoding/json"
	"slices"
	"strconv"
	"strings"

	"github.com/gosql/gosql/catalyst/expr"
	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/exec/function"
	"github.com/gosql/gosql/internal/sqlerr"
	"github.com/gosql/gosql/sql/parser"
)

// JSON is held as strings, in a domain that keeps them from being quoted again. "json text" puts one there unchecked.
func documents() []function.Def {
	array := types.Array(types.String)
	marker := Lowered("json text", 1, 1, func(b *function.Binder) expr.Expr { return b.Call(parser.JSON) })
	marker.Compile = function.Stateless(func(out *columnar.Vector, args []*columnar.Vector) error {
		out.Alias(args[0])
		return nil
	})
	return []function.Def{
		marker,
		mapText("json string", quoteJSON),
		Lowered("to_json", 1, 1, func(b *function.Binder) expr.Expr {
			return Own(b, "json text", expr.If(expr.IsNull(b.Args[0]), expr.Null(types.String), jsonOf(b, b.Args[0])))
		}),
		Lowered("json_build_array", 0, function.Many, func(b *function.Binder) expr.Expr {
			return enclosed(b, "[", "]", func(i int) (string, expr.Expr) { return ", ", jsonOf(b, b.Args[i]) })
		}),
		Lowered("json_build_object", 0, function.Many, buildObject),
		Lowered("->", 2, 2, func(b *function.Binder) expr.Expr { return Own(b, "json text", member(b)) }),
		Lowered("->>", 2, 2, func(b *function.Binder) expr.Expr { return Own(b, "json scalar", member(b)) }),
		Lowered("#>", 2, 2, func(b *function.Binder) expr.Expr { return Own(b, "json text", atPath(b)) }),
		Lowered("#>>", 2, 2, func(b *function.Binder) expr.Expr { return Own(b, "json scalar", atPath(b)) }),
		Lowered("json_extract_path", 2, function.Many, func(b *function.Binder) expr.Expr {
			return Own(b, "#>", b.Args[0], b.Apply("array", b.Args[1:]...))
		}),
		Lowered("json_extract_path_text", 2, function.Many, func(b *function.Binder) expr.Expr {
			return Own(b, "#>>", b.Args[0], b.Apply("array", b.Args[1:]...))
		}),
		ByRow("json path", function.Takes(types.String, array, types.String), 0, types.String, followPath),
		ByRow("json scalar", stringParams(1), 0, types.String, func(args []columnar.Value) (columnar.Value, error) {
			return scalarOf(args[0].Text), nil
		}),
		ByRow("json_array_elements", stringParams(1), 0, types.Array(parser.JSON), listing('[', func(_, value string) columnar.Value { return columnar.StringValue(value) })),
		ByRow("json_array_elements_text", stringParams(1), 0, array, listing('[', func(_, value string) columnar.Value { return scalarOf(value) })),
		ByRow("json_object_keys", stringParams(1), 0, array, listing('{', func(key, _ string) columnar.Value { return columnar.StringValue(key) })),
		eachMember("json_each", parser.JSON, columnar.StringValue), eachMember("json_each_text", types.String, scalarOf),
		ByRow("json_typeof", stringParams(1), 0, types.String, jsonType),
		Lowered("array_to_json", 1, 1, func(b *function.Binder) expr.Expr {
			expectArray(b, 0)
			return Own(b, "to_json", b.Args[0])
		}),
		Lowered("row_to_json", 1, 1, func(b *function.Binder) expr.Expr {
			if b.Type(0).Kind != types.KindStruct {
				b.Mismatch(0, "a row")
			}
			return Own(b, "to_json", b.Args[0])
		}),
		Lowered("json_array_length", 1, 1, func(b *function.Binder) expr.Expr {
			return b.Apply("array_size", Own(b, "json_array_elements", b.Args[0]))
		}),
	}
}

func notJSON(text string) error {
	return sqlerr.New(invalidInput, "%.100q is not valid JSON", text)
}

func quoteJSON(text string) string {
	var out strings.Builder
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(text) // any string can be written
	return strings.TrimSuffix(out.String(), "\n")
}

// jsonOf returns the JSON of e, which is null for NULL.
func jsonOf(b *function.Binder, e expr.Expr) expr.Expr {
	switch t := e.Type(); {
	case t.Domain == parser.JSON.Domain:
	case t.Kind == types.KindArray:
		items := b.Apply("transform", e, lambda(func(item expr.Expr) expr.Expr { return jsonOf(b, item) }))
		e = b.Apply("concat", expr.Text("["), b.Apply("array_join", items, expr.Text(",")), expr.Text("]"))
	case t.Kind == types.KindStruct:
		e = b.Once(e, func(row expr.Expr) expr.Expr {
			parts := []expr.Expr{expr.Text("{")}
			for i, field := range t.Fields {
				parts = append(parts, expr.Text(expr.TextIf(i > 0, ",")+quoteJSON(field.Name)+":"), jsonOf(b, &expr.Field{Arg: row, Index: i}))
			}
			return expr.If(expr.IsNull(row), expr.Null(types.String), b.Apply("concat", append(parts, expr.Text("}"))...))
		})
	case t.IsFloating():
		text := outputForm(b, e)
		e = expr.If(b.Apply("rlike", text, expr.Text("N|I")), Own(b, "json string", text), text)
	case t.IsNumeric() || t.Kind == types.KindBoolean || isJSON(t):
		e = castTo(b, e, types.String)
	case t.IsDatetime():
		iso := Own(b, "regexp_replace", outputForm(b, e), expr.Text(` (\d)`), expr.Text(`T\1`))
		e = Own(b, "json string", Own(b, "regexp_replace", iso, expr.Text(`(T.*[+-]\d\d)( BC)?$`), expr.Text(`\1:00\2`)))
	default:
		e = Own(b, "json string", outputForm(b, e))
	}
	return expr.Coalesce(e, expr.Text("null"))
}

// enclosed joins the JSON of each argument, after the separator that item gives it unless it is the first.
func enclosed(b *function.Binder, open, closing string, item func(i int) (separator string, value expr.Expr)) expr.Expr {
	parts := []expr.Expr{expr.Text(open)}
	for i := range b.Args {
		separator, value := item(i)
		if i > 0 {
			parts = append(parts, expr.Text(separator))
		}
		parts = append(parts, value)
	}
	return Own(b, "json text", b.Apply("concat", append(parts, expr.Text(closing))...))
}

func buildObject(b *function.Binder) expr.Expr {
	if len(b.Args)%2 != 0 {
		b.Fail("WRONG_NUM_ARGS.WITHOUT_SUGGESTION", "takes a value after each key")
	}
	return enclosed(b, "{", "}", func(i int) (string, expr.Expr) {
		if i%2 == 1 {
			return " : ", jsonOf(b, b.Args[i])
		}
		return ", ", jsonKey(b, b.Args[i])
	})
}

func jsonKey(b *function.Binder, e expr.Expr) expr.Expr {
	key := e
	if !hasPadding(e) {
		key = castTo(b, e, types.String)
	}
	return required(b, Own(b, "json string", key), expr.IsNull(key), "the key of a JSON object cannot be NULL")
}

// eachMember declares a function that lists the keys of an object with their values.
func eachMember(name string, t *types.Type, convert func(value string) columnar.Value) function.Def {
	pair := types.Struct(types.Field{Name: "key", Type: types.String}, types.Field{Name: "value", Type: t})
	return ByRow(name, stringParams(1), 0, types.Array(pair), listing('{', func(key, value string) columnar.Value {
		return columnar.Value{Elems: []columnar.Value{columnar.StringValue(key), convert(value)}}
	}))
}

func jsonType(args []columnar.Value) (columnar.Value, error) {
	kind, _, _, err := membersOf(args[0].Text)
	name := map[byte]string{'{': "object", '[': "array", '"': "string", 't': "boolean", 'f': "boolean", 'n': "null"}[kind]
	return columnar.StringValue(cmp.Or(name, "number")), err
}

// document returns the first argument as JSON. A struct, a map or a variant is its JSON.
func document(b *function.Binder) expr.Expr {
	if b.Type(0).Kind == types.KindString || b.Type(0).Kind == types.KindNull {
		return b.Args[0]
	}
	return Own(b, "to_json", b.Args[0])
}

func member(b *function.Binder) expr.Expr {
	container := "{"
	if b.Type(1).IsIntegral() {
		container = "["
	}
	return Own(b, "json path", document(b), b.Apply("array", outputForm(b, b.Args[1])), expr.Text(container))
}

func atPath(b *function.Binder) expr.Expr {
	expectArray(b, 1)
	return Own(b, "json path", document(b), b.Args[1], expr.Text("{["))
}

// membersOf returns the first byte of a document, and the keys and the texts of the values in it.
func membersOf(text string) (kind byte, keys, values []string, err error) {
	if !json.Valid([]byte(text)) {
		return 0, nil, nil, notJSON(text)
	}
	kind = strings.TrimSpace(text)[0]
	decoder := json.NewDecoder(strings.NewReader(text))
	for _, err = decoder.Token(); err == nil && (kind == '{' || kind == '[') && decoder.More(); {
		var key string
		var value json.RawMessage
		if kind == '{' {
			token, _ := decoder.Token() // the text is valid, so this is a key
			key, _ = token.(string)
		}
		err = decoder.Decode(&value)
		keys, values = append(keys, key), append(values, string(value))
	}
	return kind, keys, values, err
}

// followPath takes steps into a document. Its last argument has the brackets of the containers that may be entered.
func followPath(args []columnar.Value) (columnar.Value, error) {
	text := args[0].Text
	for _, step := range args[1].Elems {
		kind, keys, values, err := membersOf(text)
		if err != nil || step.Null || strings.IndexByte(args[2].Text, kind) < 0 {
			return null, err
		}
		// The last of several equal keys counts.
		slices.Reverse(keys)
		at := len(keys) - 1 - slices.Index(keys, step.Text)
		if index, err := strconv.Atoi(step.Text); kind == '[' {
			at = index
			if err != nil {
				return null, nil
			}
			if at < 0 {
				at += len(values)
			}
		}
		if at < 0 || at >= len(values) {
			return null, nil
		}
		text = values[at]
	}
	return columnar.StringValue(text), nil
}

// scalarOf returns a JSON string without its quotes, NULL for null, and any other value as it is.
func scalarOf(text string) columnar.Value {
	var unquoted string
	if text == "null" {
		return null
	}
	if strings.HasPrefix(text, `"`) && json.Unmarshal([]byte(text), &unquoted) == nil {
		text = unquoted
	}
	return columnar.StringValue(text)
}

// listing returns the function that lists the members of the container that opens with a bracket.
func listing(bracket byte, item func(key, value string) columnar.Value) Row {
	return func(args []columnar.Value) (list columnar.Value, err error) {
		kind, keys, values, err := membersOf(args[0].Text)
		if err == nil && kind != bracket {
			err = sqlerr.New(invalidArgument, "%.100q is not JSON that starts with %c", args[0].Text, bracket)
		}
		for i, key := range keys {
			list.Elems = append(list.Elems, item(key, values[i]))
		}
		return list, err
	}
}
