package document

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/exec/cast"
	"github.com/gosql/gosql/internal/datetime"
	"github.com/gosql/gosql/internal/decimal"
	"github.com/gosql/gosql/internal/variant"
)

func (r *xmlReader) parse(out, in *columnar.Vector) error {
	t := out.Type
	out.Reset(t, 0)
	corrupt := slices.IndexFunc(t.Fields, func(f types.Field) bool { return f.Name == r.corruptField && f.Type.Kind == types.KindString })
	var parser xmlParser
	for i := range in.Len() {
		if in.IsNull(i) {
			out.AppendNull()
			continue
		}
		row := emptyValue(t)
		root, err := parser.parse(in.Bytes(i))
		if err == nil && t.Kind == types.KindStruct {
			row, err = r.record(root.element(), t)
		} else if err == nil {
			row, err = r.value(root.element(), t)
		}
		if err != nil && r.failFast {
			return malformedXML(in.Bytes(i), err)
		}
		if err != nil && corrupt >= 0 {
			row.Elems[corrupt] = in.Value(i)
		}
		out.AppendValue(row)
	}
	return nil
}

// emptyValue returns a struct of NULLs, and NULL for any other type.
func emptyValue(t *types.Type) columnar.Value {
	x := columnar.Value{Type: t, Null: t.Kind != types.KindStruct}
	x.Elems = slices.Grow(x.Elems, len(t.Fields))
	for _, field := range t.Fields {
		x.Elems = append(x.Elems, columnar.NullValue(field.Type))
	}
	return x
}

// record reads an element as a struct. As in Spark, it stops at the first member that does not fit,
// and returns those before it.
func (r *xmlReader) record(n *xmlNode, t *types.Type) (columnar.Value, error) {
	row := emptyValue(t)
	for _, member := range r.members(n) {
		at := slices.IndexFunc(t.Fields, func(f types.Field) bool { return f.Name == member.name })
		if at < 0 {
			at = slices.IndexFunc(t.Fields, func(f types.Field) bool { return strings.EqualFold(f.Name, member.name) })
		}
		if at < 0 {
			continue
		}
		field, wanted := &row.Elems[at], t.Fields[at].Type
		if wanted.Kind == types.KindArray {
			wanted = wanted.Elem
		}
		x, err := r.value(member.xmlNode, wanted)
		switch {
		case err != nil:
			return row, err
		case field.Type.Kind == types.KindArray:
			field.Null = false
			field.Elems = append(field.Elems, x)
		default:
			*field = x
		}
	}
	return row, nil
}

func (r *xmlReader) value(n *xmlNode, t *types.Type) (columnar.Value, error) {
	switch t.Kind {
	case types.KindStruct:
		return r.record(n, t)
	case types.KindMap:
		return r.entries(n, t)
	case types.KindVariant:
		var b variant.Builder
		err := r.addToVariant(&b, n)
		return columnar.Value{Type: t, Text: string(b.Finish(nil))}, err
	}
	text, null := r.textOf(n)
	if null {
		return columnar.NullValue(t), nil
	}
	x, ok := r.scalar(text, t)
	if !ok {
		return x, fmt.Errorf("%.100q does not fit %s", text, t.SQL())
	}
	return x, nil
}

func (r *xmlReader) entries(n *xmlNode, t *types.Type) (columnar.Value, error) {
	entries := columnar.Value{Type: t}
	for _, group := range r.groups(n) {
		x, err := r.value(group[len(group)-1].xmlNode, t.Elem)
		if err != nil {
			return entries, err
		}
		entries.Elems = append(entries.Elems, columnar.StringValue(group[0].name), x)
	}
	return entries, nil
}

// groups returns the members of an element by name, in the order in which the names first come.
func (r *xmlReader) groups(n *xmlNode) (groups [][]xmlMember) {
	places := map[string]int{}
	for _, member := range r.members(n) {
		if _, met := places[member.name]; !met {
			places[member.name] = len(groups)
			groups = append(groups, nil)
		}
		groups[places[member.name]] = append(groups[places[member.name]], member)
	}
	return groups
}

func (r *xmlReader) addToVariant(b *variant.Builder, n *xmlNode) error {
	if r.isText(n) {
		text, null := r.textOf(n)
		x := columnar.StringValue(text)
		if t := r.typeOfText(text); null || t.Kind == types.KindNull {
			x.Null = true
		} else if unscaled, _, scale, err := decimal.ParseExact(text); err == nil && t.Kind == types.KindDouble {
			x = columnar.Value{Type: types.Decimal(types.MaxPrecision, scale), Decimal: unscaled}
		} else if t.Kind <= types.KindBigInt {
			x, _ = r.scalar(text, t)
		}
		return cast.AddToVariant(b, x.Vector(), 0)
	}
	object := b.Open()
	for _, group := range r.groups(n) {
		b.Key([]byte(group[0].name))
		array := b.Open()
		for _, member := range group {
			if len(group) > 1 {
				b.Element()
			}
			if err := r.addToVariant(b, member.xmlNode); err != nil {
				return err
			}
		}
		if len(group) > 1 {
			b.CloseArray(array)
		}
	}
	b.CloseObject(object) // each name is one group
	return nil
}

func (r *xmlReader) typeOfText(text string) *types.Type {
	fits := func(t *types.Type) bool {
		_, ok := r.scalar(text, t)
		return ok
	}
	_, isDate := datetime.ParseISODate(text)
	switch {
	case text == "" || r.hasNullValue && text == r.nullValue:
		return types.Null
	case !r.infers:
	case strings.EqualFold(text, "true") || strings.EqualFold(text, "false"):
		return types.Boolean
	case fits(types.BigInt):
		return types.BigInt
	case fits(types.Double) && !strings.ContainsAny(text[len(text)-1:], "dDfF"):
		return types.Double
	case (isDate || r.notation.Date != nil) && fits(types.Date):
		return types.Date
	case fits(types.Timestamp):
		return types.Timestamp
	}
	return types.String
}

func (r *xmlReader) structOf(n *xmlNode) *types.Type {
	var fields []types.Field
	for _, group := range r.groups(n) {
		t := types.Null
		for _, member := range group {
			if r.isText(member.xmlNode) {
				text, _ := r.textOf(member.xmlNode)
				t = mergeTypes(t, r.typeOfText(text), r.clash)
			} else {
				t = mergeTypes(t, r.structOf(member.xmlNode), r.clash)
			}
		}
		if len(group) > 1 {
			t = types.Array(t)
		}
		fields = append(fields, types.Field{Name: group[0].name, Type: t})
	}
	return sortedStruct(fields)
}

// clash merges one element with a repeated one, and text with an element that has members.
func (r *xmlReader) clash(a, b *types.Type) *types.Type {
	switch {
	case a.Kind == types.KindArray:
		return types.Array(mergeTypes(a.Elem, b, r.clash))
	case b.Kind == types.KindArray:
		return r.clash(b, a)
	case b.Kind == types.KindStruct:
		return mergeTypes(types.Struct(types.Field{Name: r.valueTag, Type: a}), b, r.clash)
	}
	return types.String
}

func nullsAsStrings(t *types.Type) *types.Type {
	switch t.Kind {
	case types.KindNull:
		return types.String
	case types.KindArray:
		return types.Array(nullsAsStrings(t.Elem))
	case types.KindStruct:
		fields := slices.Clone(t.Fields)
		for i := range fields {
			fields[i].Type = nullsAsStrings(fields[i].Type)
		}
		return types.Struct(fields...)
	}
	return t
}
