package document

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/gosql/gosql/catalyst"
	"github.com/gosql/gosql/catalyst/expr"
	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/exec/cast"
	"github.com/gosql/gosql/exec/function"
	"github.com/gosql/gosql/internal/variant"
	"github.com/gosql/gosql/sources"
)

func variantSchemaFunctions() []function.Def {
	return []function.Def{
		{
			Name:       "schema_of_variant",
			Usage:      "schema_of_variant(v)",
			Doc:        "Returns the type of what a variant holds.",
			Examples:   function.Shows(`schema_of_variant(parse_json('{"a":[1,"x"],"n":0.5}'))`, "OBJECT<a: ARRAY<VARIANT>, n: DECIMAL(1,1)>"),
			Infallible: true,
			Bind:       bindVariant(types.String),
			Compile: func(*function.Site) (function.Kernel, error) {
				return function.EachRow(func(out *columnar.Vector, args []*columnar.Vector, i int) error {
					out.SetAppended(i, appendVariantType(out.Heap(), typeOfVariant(variant.Open(args[0].Bytes(i)))))
					return nil
				}), nil
			},
		},
		{
			Name:     "schema_of_variant_agg",
			Kind:     catalyst.AggregateFunction,
			Usage:    "schema_of_variant_agg(v)",
			Doc:      "Returns the type that covers all the variants of a group.",
			Examples: function.Shows("SELECT schema_of_variant_agg(parse_json(j)) FROM VALUES ('[]'), ('[true]') t(j)", "ARRAY<BOOLEAN>"),
			Bind: func(b *function.Binder) (expr.Expr, error) {
				b.Arity(1, 1)
				expectExactly(b, 0, types.Variant)
				return b.Aggregate(types.String), nil
			},
			Accumulate: func(*expr.Aggregate) (function.Accumulator, error) { return new(schemaMerger), nil },
		},
	}
}

// uuidLength marks the CHAR type that stands for a UUID, which SQL has no type for.
const uuidLength = 36

func typeOfVariant(v variant.Value) *types.Type {
	switch v.Kind() {
	case variant.Array:
		elem := types.Null
		members := v.Members()
		for i := range members.Len {
			elem = mergeTypes(elem, typeOfVariant(members.Value(i)), clashAsVariant)
		}
		return types.Array(elem)
	case variant.Object:
		members := v.Members()
		fields := make([]types.Field, members.Len)
		for i := range fields {
			fields[i] = types.Field{Name: string(members.Key(i)), Type: typeOfVariant(members.Value(i))}
		}
		return sortedStruct(fields)
	case variant.Decimal:
		unscaled, scale := v.Decimal()
		return types.Decimal(max(unscaled.Digits(), scale), scale)
	case variant.UUID:
		return types.Char(uuidLength)
	default:
		return cast.VariantScalar(v).Type
	}
}

func clashAsVariant(_, _ *types.Type) *types.Type {
	return types.Variant
}

func compareNames(a, b types.Field) int {
	return strings.Compare(a.Name, b.Name)
}

func sortedStruct(fields []types.Field) *types.Type {
	slices.SortFunc(fields, compareNames)
	return types.Struct(fields...)
}

// mergeTypes returns the type that covers two inferred ones, whose fields are sorted. clash decides
// for those that have none.
func mergeTypes(a, b *types.Type, clash func(a, b *types.Type) *types.Type) *types.Type {
	if a.Kind > b.Kind {
		a, b = b, a
	}
	switch {
	case a.Kind == types.KindNull || a.Equal(b) || a.Kind == types.KindDate && b.IsDatetime():
		return b
	case a.IsDatetime() && b.IsDatetime():
		return types.Timestamp
	case a.IsIntegral() && b.IsFloating():
		return b
	case a.IsNumeric() && b.IsNumeric():
		wider, _ := sources.Widen(a, b)
		if whole := wider.Precision - wider.Scale; whole < b.Precision-b.Scale || whole < a.Precision-a.Scale || a.IsIntegral() && whole < 20 {
			return types.Double
		}
		return wider
	case a.Kind == types.KindArray && b.Kind == types.KindArray:
		return types.Array(mergeTypes(a.Elem, b.Elem, clash))
	case a.Kind == types.KindStruct && b.Kind == types.KindStruct:
		fields := slices.Clone(a.Fields)
		for _, field := range b.Fields {
			if at, found := slices.BinarySearchFunc(a.Fields, field, compareNames); found {
				fields[at].Type = mergeTypes(fields[at].Type, field.Type, clash)
			} else {
				fields = append(fields, field)
			}
		}
		return sortedStruct(fields)
	}
	return clash(a, b)
}

func appendVariantType(dst []byte, t *types.Type) []byte {
	switch {
	case t.Length == uuidLength:
		return append(dst, "UUID"...)
	case t.Kind == types.KindArray:
		return append(appendVariantType(append(dst, "ARRAY<"...), t.Elem), '>')
	case t.Kind != types.KindStruct:
		return append(dst, t.SQL()...)
	}
	dst = append(dst, "OBJECT<"...)
	for i, field := range t.Fields {
		if i > 0 {
			dst = append(dst, ", "...)
		}
		dst = appendVariantType(append(append(dst, types.QuoteIfNeeded(field.Name)...), ": "...), field.Type)
	}
	return append(dst, '>')
}

// A schemaMerger is the state of schema_of_variant_agg. Its partial state is each type as JSON.
type schemaMerger struct {
	groups []*types.Type
}

func (m *schemaMerger) Resize(groups int) {
	m.groups = m.groups[:min(groups, len(m.groups))]
	for len(m.groups) < groups {
		m.groups = append(m.groups, types.Null)
	}
}

func (m *schemaMerger) add(groups function.Groups, row int, t *types.Type) {
	group := &m.groups[0]
	if groups.Count > 1 {
		group = &m.groups[groups.IDs[row]]
	}
	*group = mergeTypes(*group, t, clashAsVariant)
}

func (m *schemaMerger) Update(groups function.Groups, args []*columnar.Vector) error {
	for i := range args[0].Len() {
		if !args[0].IsNull(i) {
			m.add(groups, i, typeOfVariant(variant.Open(args[0].Bytes(i))))
		}
	}
	return nil
}

func (m *schemaMerger) StateTypes() []*types.Type {
	return []*types.Type{types.Binary}
}

func (m *schemaMerger) State(from int, out []*columnar.Vector) error {
	for i := range out[0].Len() {
		encoded, err := json.Marshal(m.groups[from+i])
		if err != nil {
			return err
		}
		out[0].SetBytes(i, encoded)
	}
	return nil
}

func (m *schemaMerger) Merge(groups function.Groups, state []*columnar.Vector) error {
	for i := range state[0].Len() {
		t := new(types.Type)
		if err := json.Unmarshal(state[0].Bytes(i), t); err != nil {
			return err
		}
		m.add(groups, i, t)
	}
	return nil
}

func (m *schemaMerger) Result(from int, out *columnar.Vector) error {
	for i := range out.Len() {
		out.SetAppended(i, appendVariantType(out.Heap(), m.groups[from+i]))
	}
	return nil
}

func (m *schemaMerger) Size() int64 {
	const usualType = 512
	return int64(len(m.groups)) * usualType
}
