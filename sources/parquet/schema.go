package parquet

import (
	"errors"
	"fmt"

	format "github.com/xitongsys/parquet-go/parquet"

	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/internal/sqlerr"
)

// maxNesting is the deepest schema that is read or written, counting the levels that wrap lists.
const maxNesting = 250

// A node is a column or a part of one, with the wrappers of Parquet's lists and maps taken off.
type node struct {
	name string
	// typ is the type that the node has when no other is asked for.
	typ *types.Type
	// storedAs is the struct of the children, where typ is a type that is stored as one.
	storedAs *types.Type
	// children are an array's element, a map's key and value, or the fields of a group.
	children []*node
	// definition is the definition level from which the node is not NULL. An array or a map has an
	// element from one level further.
	definition int32
	// repetition is the number of arrays and maps around the node.
	repetition int32
	// leaves is the number of column chunks that the node has in a row group.
	leaves int

	// The rest is for leaves only.
	index    int // the position among a row group's chunks
	physical format.Type
	width    int // the bytes of a plain value, or 0 if that varies
	logical
}

func (n *node) isLeaf() bool {
	return n.children == nil
}

// firstLeaf returns a leaf whose levels tell the shape of n.
func (n *node) firstLeaf() *node {
	for !n.isLeaf() {
		n = n.children[0]
	}
	return n
}

// A tree is an element with its children, as the file has them.
type tree struct {
	*element
	children []*tree
}

func (t *tree) repeated() bool {
	return t.GetRepetitionType() == format.FieldRepetitionType_REPEATED
}

func (t *tree) is(converted format.ConvertedType) bool {
	return t.ConvertedType != nil && *t.ConvertedType == converted
}

// A schemaParser turns the elements of a footer into nodes.
type schemaParser struct {
	elements []element
	settings settings
	leaves   int
}

var errSchema = errors.New("its schema is malformed")

func parseSchema(elements []element, settings settings) (*node, error) {
	p := schemaParser{elements: elements, settings: settings}
	top, err := p.nextTree(0)
	if err != nil {
		return nil, err
	}
	if len(p.elements) > 0 {
		return nil, errSchema
	}
	return p.group(top, 0, 0)
}

func (p *schemaParser) nextTree(depth int) (*tree, error) {
	if depth > maxNesting {
		return nil, sqlerr.New(sqlerr.LimitExceeded, "its schema is nested more than %d deep", maxNesting)
	}
	if len(p.elements) == 0 {
		return nil, errSchema
	}
	t := &tree{element: &p.elements[0]}
	p.elements = p.elements[1:]
	for range t.GetNumChildren() {
		child, err := p.nextTree(depth + 1)
		if err != nil {
			return nil, err
		}
		t.children = append(t.children, child)
	}
	if depth > 0 && t.children == nil && t.Type == nil {
		return nil, fmt.Errorf("its group %s has no fields", t.Name)
	}
	return t, nil
}

// field returns the node of t, whose parent is present from the given levels.
func (p *schemaParser) field(t *tree, definition, repetition int32) (*node, error) {
	switch t.GetRepetitionType() {
	case format.FieldRepetitionType_REQUIRED:
		return p.value(t, definition, repetition)
	case format.FieldRepetitionType_OPTIONAL:
		return p.value(t, definition+1, repetition)
	case format.FieldRepetitionType_REPEATED: // with no wrapper, an array that is never NULL
		item, err := p.value(t, definition+1, repetition+1)
		return arrayOf(t, item, definition, repetition), err
	default:
		return nil, errSchema
	}
}

// value is like field, with the levels of t itself.
func (p *schemaParser) value(t *tree, definition, repetition int32) (*node, error) {
	if t.children == nil {
		return p.leaf(t, definition, repetition)
	}
	wraps := len(t.children) == 1 && t.children[0].repeated()
	isMap := t.is(format.ConvertedType_MAP) || t.is(format.ConvertedType_MAP_KEY_VALUE) || t.LogicalType != nil && t.LogicalType.MAP != nil
	isList := t.is(format.ConvertedType_LIST) || t.LogicalType != nil && t.LogicalType.LIST != nil
	switch {
	case wraps && isMap && len(t.children[0].children) == 2:
		return p.mapOf(t, definition, repetition)
	case wraps && (isList || isMap): // a map with no values is an array of its keys
		return p.list(t, definition, repetition)
	}
	n, err := p.group(t, definition, repetition)
	if err == nil && t.newer == logicalVariant {
		n.standFor(types.Variant) // one that is shredded into typed fields stays a struct
	}
	return n, err
}

func (p *schemaParser) list(t *tree, definition, repetition int32) (*node, error) {
	inner := t.children[0]
	// In the lists of older writers, the repeated field is itself the element.
	if len(inner.children) != 1 || inner.children[0].repeated() || inner.Name == "array" || inner.Name == t.Name+"_tuple" {
		item, err := p.value(inner, definition+1, repetition+1)
		return arrayOf(t, item, definition, repetition), err
	}
	item, err := p.field(inner.children[0], definition+1, repetition+1)
	return arrayOf(t, item, definition, repetition), err
}

func arrayOf(t *tree, item *node, definition, repetition int32) *node {
	if item == nil {
		return nil
	}
	return &node{
		name: t.Name, typ: types.Array(item.typ), children: []*node{item},
		definition: definition, repetition: repetition, leaves: item.leaves,
	}
}

func (p *schemaParser) mapOf(t *tree, definition, repetition int32) (*node, error) {
	n, err := p.group(t.children[0], definition+1, repetition+1)
	if err != nil {
		return nil, err
	}
	n.name, n.definition, n.repetition = t.Name, definition, repetition
	n.typ = types.Map(n.children[0].typ, n.children[1].typ)
	return n, nil
}

func (p *schemaParser) group(t *tree, definition, repetition int32) (*node, error) {
	n := &node{name: t.Name, children: []*node{}, definition: definition, repetition: repetition}
	fields := make([]types.Field, len(t.children))
	for i, child := range t.children {
		field, err := p.field(child, definition, repetition)
		if err != nil {
			return nil, err
		}
		fields[i] = types.Field{Name: field.name, Type: field.typ}
		n.children = append(n.children, field)
		n.leaves += field.leaves
	}
	n.typ = types.Struct(fields...)
	return n, nil
}

func (p *schemaParser) leaf(t *tree, definition, repetition int32) (*node, error) {
	n := &node{name: t.Name, definition: definition, repetition: repetition, leaves: 1, index: p.leaves, physical: *t.Type}
	p.leaves++
	n.width = plainWidth(&t.SchemaElement)
	if n.width < 0 {
		return nil, errSchema
	}
	var err error
	if n.typ, n.logical, err = interpret(t.element, n.width, p.settings); err != nil {
		return nil, fmt.Errorf("column %s: %w", t.Name, err)
	}
	if n.physical == format.Type_INT96 && p.settings.julianInt96 ||
		n.physical != format.Type_INT96 && p.settings.julian && (n.typ == types.Date || n.typ == types.Timestamp) {
		n.logical = n.fromJulian()
	}
	return n, nil
}

// plainWidth returns the bytes of a leaf's plain value, 0 if that varies, or -1 if e is malformed.
func plainWidth(e *format.SchemaElement) int {
	switch *e.Type {
	case format.Type_BOOLEAN:
		return 1 // once unpacked
	case format.Type_INT32, format.Type_FLOAT:
		return 4
	case format.Type_INT64, format.Type_DOUBLE:
		return 8
	case format.Type_INT96:
		return 12
	case format.Type_BYTE_ARRAY:
		return 0
	case format.Type_FIXED_LEN_BYTE_ARRAY:
		if width := int(e.GetTypeLength()); width > 0 && width <= columnar.MaxLength {
			return width
		}
	}
	return -1
}
