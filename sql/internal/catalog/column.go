package catalog

import (
	"encoding/json"

	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/internal/sqlerr"
	"github.com/gosql/gosql/sql/parser"
)

// A Column is a column of a table or a view.
type Column struct {
	Name    string `json:"name"`
	Type    Type   `json:"type"`
	Comment string `json:"comment,omitempty"`
	NotNull bool   `json:"notNull,omitempty"`
	// Default is an SQL expression, or empty for NULL.
	Default string `json:"default,omitempty"`
}

// A storedColumn has the domain of its type, which the text of that lacks.
type storedColumn struct {
	columnFields
	Domain string `json:"domain,omitempty"`
}

// fullIntervals is stored as the domain of a column whose calendar intervals are [types.FullInterval].
const fullIntervals = "interval"

// columnFields is a Column without its methods.
type columnFields Column

// MarshalJSON implements [json.Marshaler].
func (c Column) MarshalJSON() ([]byte, error) {
	domain := c.Type.Innermost().Domain
	if c.Type.HasFullInterval() {
		domain = fullIntervals
	}
	return json.Marshal(storedColumn{columnFields(c), domain})
}

// UnmarshalJSON implements [json.Unmarshaler].
func (c *Column) UnmarshalJSON(data []byte) error {
	var stored storedColumn
	if err := json.Unmarshal(data, &stored); err != nil {
		return err
	}
	*c = Column(stored.columnFields)
	switch {
	case stored.Domain == "" || c.Type.Type == nil:
	case stored.Domain == fullIntervals:
		c.Type.Type = c.Type.WithFullIntervals()
	default:
		c.Type.Type = c.Type.WithDomain(stored.Domain)
	}
	return nil
}

// ColumnsOf returns the columns of a schema.
func ColumnsOf(schema types.Schema) []Column {
	columns := make([]Column, len(schema))
	for i, field := range schema {
		columns[i] = Column{Name: field.Name, Type: Type{field.Type}}
	}
	return columns
}

// A Type is stored as its SQL text.
type Type struct {
	*types.Type
}

// MarshalText implements [encoding.TextMarshaler]. It refuses a type that would not read back.
func (t Type) MarshalText() ([]byte, error) {
	if back, err := parser.Type(t.SQL(), parser.Options{}); err != nil || !back.WithFullIntervals().Equal(t.WithFullIntervals()) {
		return nil, sqlerr.New(sqlerr.Unsupported, "the type %s cannot be stored in a catalog", t.SQL())
	}
	return []byte(t.SQL()), nil
}

// UnmarshalText implements [encoding.TextUnmarshaler].
func (t *Type) UnmarshalText(text []byte) (err error) {
	t.Type, err = parser.Type(string(text), parser.Options{})
	return err
}
