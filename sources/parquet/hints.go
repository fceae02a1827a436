package parquet

import (
	"encoding/json"
	"strings"

	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/types"
)

// Parquet has no annotation for some types. Spark names them in a JSON schema in the footer, and so do we.
const sparkSchemaKey = "org.apache.spark.sql.parquet.row.metadata"

// A sparkType is a type in Spark's JSON: an object, or only a name.
type sparkType struct {
	name string
	sparkObject
}

type sparkObject struct {
	Type              string       `json:"type"`
	Element           *sparkType   `json:"elementType,omitempty"`
	ContainsNull      bool         `json:"containsNull,omitempty"`
	Key               *sparkType   `json:"keyType,omitempty"`
	Value             *sparkType   `json:"valueType,omitempty"`
	ValueContainsNull bool         `json:"valueContainsNull,omitempty"`
	Fields            []sparkField `json:"fields,omitempty"`
}

type sparkField struct {
	Name     string     `json:"name"`
	Type     *sparkType `json:"type"`
	Nullable bool       `json:"nullable"`
	Metadata struct {
		// Calendar marks the fields of a calendar interval. Spark stores none, and reads the struct.
		Calendar bool `json:"interval,omitempty"`
		// Full marks one that has an order.
		Full bool `json:"full,omitempty"`
	} `json:"metadata"`
}

// UnmarshalJSON reads either spelling.
func (t *sparkType) UnmarshalJSON(text []byte) error {
	if text[0] == '"' {
		return json.Unmarshal(text, &t.name)
	}
	return json.Unmarshal(text, &t.sparkObject)
}

// MarshalJSON writes the name if there is one.
func (t *sparkType) MarshalJSON() ([]byte, error) {
	if t.name != "" {
		return json.Marshal(t.name)
	}
	return json.Marshal(t.sparkObject)
}

// hintsFor returns the JSON of a schema, or "" if Parquet's own tells all its types.
func hintsFor(schema types.Schema) (string, error) {
	t := types.Struct(schema...)
	if !t.Contains(types.KindYearMonthInterval, types.KindDayTimeInterval, types.KindCalendarInterval, types.KindVariant) {
		return "", nil
	}
	text, err := json.Marshal(sparkTypeOf(t))
	return string(text), err
}

func sparkTypeOf(t *types.Type) *sparkType {
	switch t.Kind {
	case types.KindArray:
		return &sparkType{sparkObject: sparkObject{Type: "array", Element: sparkTypeOf(t.Elem), ContainsNull: true}}
	case types.KindMap:
		return &sparkType{sparkObject: sparkObject{Type: "map", Key: sparkTypeOf(t.Key), Value: sparkTypeOf(t.Elem), ValueContainsNull: true}}
	case types.KindStruct:
		fields := make([]sparkField, len(t.Fields))
		for i, field := range t.Fields {
			fields[i] = sparkField{Name: field.Name, Type: sparkTypeOf(field.Type), Nullable: true}
		}
		return &sparkType{sparkObject: sparkObject{Type: "struct", Fields: fields}}
	case types.KindCalendarInterval:
		hint := sparkTypeOf(calendarFields)
		hint.Fields[0].Metadata.Calendar = true
		hint.Fields[0].Metadata.Full = t.IsFullInterval()
		return hint
	case types.KindTinyInt:
		return &sparkType{name: "byte"}
	case types.KindSmallInt:
		return &sparkType{name: "short"}
	case types.KindInt:
		return &sparkType{name: "integer"}
	case types.KindBigInt:
		return &sparkType{name: "long"}
	case types.KindString:
		return &sparkType{name: "string"}
	default:
		return &sparkType{name: strings.ToLower(t.SQL())}
	}
}

// typeHints returns the file's JSON schema if it may name a type that Parquet's does not tell.
func (f *file) typeHints() string {
	text, _ := f.property(sparkSchemaKey)
	if strings.Contains(text, `"interval`) || strings.Contains(text, `"variant"`) {
		return text
	}
	return ""
}

// applyHints refines the types of a schema. Hints that do not fit the stored types are left unused.
func applyHints(root *node, text string) {
	var hint sparkType
	if text != "" && json.Unmarshal([]byte(text), &hint) == nil {
		refineFields(root, &hint)
	}
}

func refine(n *node, hint *sparkType) {
	switch {
	case hint == nil:
	case n.isLeaf():
		if t := intervalNamed(hint.name); t != nil && n.convert == nil && n.typ.IsIntegral() && columnar.LayoutOf(t) == columnar.LayoutOf(n.typ) {
			n.typ = t
		}
	case n.typ.Kind == types.KindArray:
		refine(n.children[0], hint.Element)
		n.typ = types.Array(n.children[0].typ)
	case n.typ.Kind == types.KindMap:
		refine(n.children[0], hint.Key)
		refine(n.children[1], hint.Value)
		n.typ = types.Map(n.children[0].typ, n.children[1].typ)
	case hint.name == "variant":
		n.standFor(types.Variant)
	case len(hint.Fields) > 0 && hint.Fields[0].Metadata.Full:
		n.standFor(types.FullInterval)
	case len(hint.Fields) > 0 && hint.Fields[0].Metadata.Calendar:
		n.standFor(types.CalendarInterval)
	default:
		refineFields(n, hint)
	}
}

func refineFields(n *node, hint *sparkType) {
	if n.typ.Kind != types.KindStruct || len(hint.Fields) != len(n.children) {
		return
	}
	for i, child := range n.children {
		refine(child, hint.Fields[i].Type)
		n.typ.Fields[i].Type = child.typ
	}
}

// intervalNamed returns the type of a name such as "interval day to second", or nil.
func intervalNamed(name string) *types.Type {
	for from := types.Year; from <= types.Second; from++ {
		for to := from; to <= types.Second && (from <= types.Month) == (to <= types.Month); to++ {
			if t := types.Interval(from, to); strings.EqualFold(name, t.SQL()) {
				return t
			}
		}
	}
	return nil
}
