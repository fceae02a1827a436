package analyzer

import (
	"slices"
	"strings"

	"github.com/gosql/gosql/catalyst"
	"github.com/gosql/gosql/catalyst/expr"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/internal/sqlerr"
)

// field binds e.name.
func (s *statement) field(e expr.Expr, name string, pos sqlerr.Pos) expr.Expr {
	var key expr.Expr = expr.Text(name)
	if t := e.Type(); t.Kind == types.KindMap && s.rules.Implicit(types.String, t.Key) {
		key = expr.Constant(s.evaluate(s.rules.Cast(key, t.Key, pos), pos))
	}
	return s.subscript(e, key, pos)
}

// subscript binds e[index].
func (s *statement) subscript(e, index expr.Expr, pos sqlerr.Pos) expr.Expr {
	t := e.Type()
	literal, _ := index.(*expr.Literal)
	isName := literal != nil && !literal.Value.Null && index.Type().Kind == types.KindString
	switch {
	case t.Kind == types.KindStruct && isName:
		return &expr.Field{Arg: e, Index: s.fieldIndex(t, literal.Value.Text, pos)}
	case t.Kind == types.KindStruct:
		fail(pos, "INVALID_EXTRACT_FIELD_TYPE", "the name of a field must be a string literal")
	case t.Kind == types.KindArray && t.Elem.Kind == types.KindStruct && isName:
		at := s.fieldIndex(t.Elem, literal.Value.Text, pos)
		return s.apply("get_array_struct_field", pos, e, expr.Int(types.Int, int64(at)))
	case t.Kind == types.KindArray:
		return s.apply("get_array_item", pos, e, index)
	case t.Kind == types.KindMap:
		return s.apply("get_map_value", pos, e, index)
	}
	err := sqlerr.New("INVALID_EXTRACT_BASE_FIELD_TYPE", "only a struct, an array or a map has parts, and this is %s", t.SQL()).At(pos)
	if t.Kind == types.KindString {
		err = err.WithHint("If it holds JSON, as a field of mixed types does, use get_json_object(text, '$.key').")
	}
	panic(err)
}

func (s *statement) fieldIndex(t *types.Type, name string, pos sqlerr.Pos) int {
	matches := func(field types.Field) bool { return s.sameName(field.Name, name) }
	at := slices.IndexFunc(t.Fields, matches)
	if at < 0 {
		panic(sqlerr.New("FIELD_NOT_FOUND", "the struct has no field named %s", name).At(pos).WithHint(suggestField(name, t.Fields)))
	}
	if slices.ContainsFunc(t.Fields[at+1:], matches) {
		fail(pos, "AMBIGUOUS_REFERENCE_TO_FIELDS", "the struct has several fields named %s", name)
	}
	return at
}

// suggestField is like suggest, with the names as they must be written.
func suggestField(word string, fields []types.Field) string {
	names := fieldNames(fields)
	for i, name := range names {
		names[i] = types.QuoteIfNeeded(name)
	}
	return suggest(word, names)
}

// pathTo returns the way from a value of type t to a field with a name at any depth, as in ".a.name", or "".
func pathTo(t *types.Type, name string) string {
	if t.Kind != types.KindStruct {
		return ""
	}
	for _, field := range t.Fields {
		if rest := pathTo(field.Type, name); rest != "" || strings.EqualFold(field.Name, name) {
			return "." + types.QuoteIfNeeded(field.Name) + rest
		}
	}
	return ""
}

func fieldNames(fields []types.Field) []string {
	names := make([]string, len(fields))
	for i, field := range fields {
		names[i] = field.Name
	}
	return names
}

// rebuilt returns the struct of the given fields, or NULL where original is NULL.
func (s *statement) rebuilt(original expr.Expr, names []string, values []expr.Expr, pos sqlerr.Pos) expr.Expr {
	made := s.invoke(&catalyst.Invocation{Name: "struct", Args: values, Labels: names, Pos: pos})
	return expr.If(expr.IsNull(original), expr.Null(made.Type()), made)
}

// reordered puts the fields of the structs in e in the order that those of like have.
func (s *statement) reordered(e expr.Expr, like *types.Type, pos sqlerr.Pos) expr.Expr {
	t := e.Type()
	if t.Kind != like.Kind || t.Equal(like) || !t.Contains(types.KindStruct) {
		return e
	}
	if t.Kind != types.KindStruct {
		return s.mapElements(e, like, pos, func(element expr.Expr, like *types.Type) expr.Expr { return s.reordered(element, like, pos) })
	}
	if len(t.Fields) != len(like.Fields) {
		fail(pos, "INCOMPATIBLE_DATA_FOR_TABLE.STRUCT_MISSING_FIELDS", "the fields of %s do not match those of %s", t.SQL(), like.SQL())
	}
	values := make([]expr.Expr, len(like.Fields))
	for i, field := range like.Fields {
		values[i] = s.reordered(s.field(e, field.Name, pos), field.Type, pos)
	}
	return s.rebuilt(e, fieldNames(like.Fields), values, pos)
}

// mapElements applies f to the elements of an array, or to the keys and values of a map, with their types in like.
func (s *statement) mapElements(e expr.Expr, like *types.Type, pos sqlerr.Pos, f func(expr.Expr, *types.Type) expr.Expr) expr.Expr {
	mapping := func(t *types.Type, at int, names ...string) expr.Expr {
		return lambdaOf(names, func(params []*expr.Column) expr.Expr { return f(params[at], t) })
	}
	if like.Kind == types.KindArray {
		return s.apply("transform", pos, e, mapping(like.Elem, 0, "element"))
	}
	e = s.apply("transform_keys", pos, e, mapping(like.Key, 0, "key", "value"))
	return s.apply("transform_values", pos, e, mapping(like.Elem, 1, "key", "value"))
}

// sortedMaps orders the entries of each map within e by key, so that equal maps are alike.
func (s *statement) sortedMaps(e expr.Expr) expr.Expr {
	var pos sqlerr.Pos
	t := e.Type()
	switch {
	case !t.Contains(types.KindMap):
		return e
	case t.Kind == types.KindStruct:
		return s.mapFields(e, pos, func(field expr.Expr, _ int) expr.Expr { return s.sortedMaps(field) })
	}
	if t.Elem.Contains(types.KindMap) {
		e = s.mapElements(e, t, pos, func(element expr.Expr, _ *types.Type) expr.Expr { return s.sortedMaps(element) })
	}
	if t.Kind == types.KindArray {
		return e
	}
	// Keys are distinct, so no two are tied.
	byKey := lambdaOf([]string{"left", "right"}, func(entries []*expr.Column) expr.Expr {
		less := expr.Compare(expr.OpLess, &expr.Field{Arg: entries[0]}, &expr.Field{Arg: entries[1]})
		return expr.If(less, expr.Int(types.Int, -1), expr.Int(types.Int, 1))
	})
	return s.apply("map_from_entries", pos, s.apply("array_sort", pos, s.apply("map_entries", pos, e), byKey))
}

// mapFields applies f to each field of a struct.
func (s *statement) mapFields(e expr.Expr, pos sqlerr.Pos, f func(field expr.Expr, i int) expr.Expr) expr.Expr {
	fields := e.Type().Fields
	values := make([]expr.Expr, len(fields))
	for i := range fields {
		values[i] = f(&expr.Field{Arg: e, Index: i}, i)
	}
	return s.rebuilt(e, fieldNames(fields), values, pos)
}
