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
	Element *sparkType   `json:"elementType"`
	Key     *sparkType   `json:"keyType"`
	Value   *sparkType   `json:"valueType"`
	Fields  []sparkField `json:"fields"`
}

type sparkField struct {
	Type *sparkType `json:"type"`
}

// UnmarshalJSON reads either spelling.
func (t *sparkType) UnmarshalJSON(text []byte) error {
	if text[0] == '"' {
		return json.Unmarshal(text, &t.name)
	}
	return json.Unmarshal(text, &t.sparkObject)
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
		refine(root, &hint)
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
	case n.typ.Kind == types.KindStruct && len(hint.Fields) == len(n.children):
		for i, child := range n.children {
			refine(child, hint.Fields[i].Type)
			n.typ.Fields[i].Type = child.typ
		}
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
