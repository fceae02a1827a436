package document

import (
	"slices"
	"strconv"
	"strings"

	"github.com/antchfx/xpath"

	"github.com/gosql/gosql/catalyst/expr"
	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/exec/function"
	"github.com/gosql/gosql/internal/datetime"
	"github.com/gosql/gosql/internal/sqlerr"
	"github.com/gosql/gosql/sources"
	"github.com/gosql/gosql/sources/infer"
)

func xmlFunctions() []function.Def {
	return []function.Def{
		{
			Name:     "from_xml",
			Usage:    "from_xml(xml, schema[, options])",
			Doc:      "Parses an XML element as a struct or a variant. The attribute a is the field _a, and the element's own text is _VALUE.",
			Examples: function.Shows(`from_xml('<r id="7"><n>4</n><n>5</n></r>', '_id INT, n ARRAY<INT>')`, `{"_id":7,"n":[4,5]}`),
			UsesZone: true,
			Bind: func(b *function.Binder) (expr.Expr, error) {
				b.Arity(2, 3)
				t := schemaArgument(b, 1)
				options := optionsArgument(b, 2)
				b.Expect(0, types.String)
				if t.Kind != types.KindStruct && t.Kind != types.KindVariant || hasOtherKeys(t) {
					b.Fail("DATATYPE_MISMATCH.INVALID_XML_SCHEMA", "the type must be a variant, or a struct whose maps have STRING keys, not %s", t.SQL())
				}
				_, err := newXMLReader(options)
				return b.Call(t), err
			},
			Compile: func(site *function.Site) (function.Kernel, error) {
				reader, err := newXMLReader(siteOptions(site, 2))
				return func(out *columnar.Vector, args []*columnar.Vector) error { return reader.parse(out, args[0]) }, err
			},
		},
		{
			Name:     "schema_of_xml",
			Usage:    "schema_of_xml(xml[, options])",
			Doc:      "Returns the type of a constant XML text, in the form that from_xml takes.",
			Examples: function.Shows(`schema_of_xml('<r id="7"><n>4</n><n>0.5</n></r>')`, "STRUCT<_id: BIGINT, n: ARRAY<DOUBLE>>"),
			Bind: func(b *function.Binder) (expr.Expr, error) {
				b.Arity(1, 2)
				sample := []byte(sampleArgument(b))
				reader, err := newXMLReader(optionsArgument(b, 1))
				b.Check(err)
				root, err := new(xmlParser).parse(sample)
				if err != nil {
					return nil, malformedXML(sample, err)
				}
				return stringConstant(nullsAsStrings(reader.structOf(root.element())).SQL()), nil
			},
		},
		{
			Name:     "to_xml",
			Usage:    "to_xml(x[, options])",
			Doc:      "Writes a struct or a variant as an XML element, named by the option rowTag.",
			Examples: function.Shows("rtrim('\\n', to_xml(named_struct('_id', 7, 'n', 4), map('indent', '')))", `<ROW id="7"><n>4</n></ROW>`),
			UsesZone: true,
			Bind: func(b *function.Binder) (expr.Expr, error) {
				b.Arity(1, 2)
				_, err := newXMLWriter(optionsArgument(b, 1))
				if kind := b.Type(0).Kind; kind != types.KindStruct && kind != types.KindVariant {
					b.Mismatch(0, "a struct or a variant")
				}
				return b.Call(types.String), err
			},
			Compile: func(site *function.Site) (function.Kernel, error) {
				writer, err := newXMLWriter(siteOptions(site, 1))
				return function.EachRow(func(out *columnar.Vector, args []*columnar.Vector, i int) error {
					written, err := writer.appendRow(out.Heap(), args[0].Value(i))
					out.SetAppended(i, written)
					return err
				}), err
			},
		},
	}
}

// xmlNames are the options that reading and writing share.
type xmlNames struct {
	notation                  infer.Notation
	rowTag                    string
	attributePrefix, valueTag string
	nullValue                 string
	hasNullValue              bool
}

func readXMLNames(o *sources.Options, compile func(string) (*datetime.Pattern, error)) (n xmlNames, err error) {
	n.rowTag = o.String("rowTag", "ROW")
	n.attributePrefix = o.String("attributePrefix", "_")
	n.valueTag = o.String("valueTag", "_VALUE")
	n.nullValue, n.hasNullValue = o.Lookup("nullValue")
	n.notation, err = infer.NotationOf(o, compile)
	return n, err
}

// An xmlReader turns elements into values, and infers their types.
type xmlReader struct {
	xmlNames
	failFast, trims, infers, withAttributes, withPrefixes bool
	corruptField                                          string

	cells   infer.Parser
	scratch columnar.Vector
	heap    []byte
}

func newXMLReader(o *sources.Options) (*xmlReader, error) {
	names, err := readXMLNames(o, datetime.ParsePattern)
	if err != nil {
		return nil, err
	}
	mode := o.Choice("mode", "PERMISSIVE", "PERMISSIVE", "FAILFAST", "DROPMALFORMED")
	if mode == "DROPMALFORMED" {
		return nil, sqlerr.New("PARSE_MODE_UNSUPPORTED", "the mode must be PERMISSIVE or FAILFAST: a function cannot drop rows")
	}
	r := &xmlReader{
		xmlNames:       names,
		failFast:       mode == "FAILFAST",
		trims:          o.Bool("ignoreSurroundingSpaces", true),
		infers:         o.Bool("inferSchema", true),
		withAttributes: !o.Bool("excludeAttribute", false),
		withPrefixes:   !o.Bool("ignoreNamespace", false),
		corruptField:   o.String("columnNameOfCorruptRecord", "_corrupt_record"),
	}
	return r, o.Check()
}

// An xmlMember is an attribute, a child element or some text of an element, under its field's name.
type xmlMember struct {
	name string
	*xmlNode
}

func (r *xmlReader) members(n *xmlNode) (members []xmlMember) {
	name := func(n *xmlNode) string {
		if r.withPrefixes {
			return n.name
		}
		return (&navigator{n}).LocalName()
	}
	for i := 0; r.withAttributes && i < len(n.attributes); i++ {
		members = append(members, xmlMember{r.attributePrefix + name(n.attributes[i]), n.attributes[i]})
	}
	var text strings.Builder
	endText := func() {
		if strings.TrimSpace(text.String()) != "" {
			members = append(members, xmlMember{r.valueTag, &xmlNode{kind: xpath.TextNode, text: text.String()}})
		}
		text.Reset()
	}
	if n.kind != xpath.ElementNode {
		text.WriteString(n.text)
	}
	for _, child := range n.children {
		switch child.kind {
		case xpath.TextNode:
			text.WriteString(child.text)
		case xpath.ElementNode:
			endText()
			members = append(members, xmlMember{name(child), child})
		}
	}
	endText()
	return members
}

// isText reports whether a node has nothing but text.
func (r *xmlReader) isText(n *xmlNode) bool {
	return n.element() == nil && (len(n.attributes) == 0 || !r.withAttributes)
}

// textOf returns the text of a node, or the source of its children, and whether that stands for NULL.
func (r *xmlReader) textOf(n *xmlNode) (text string, null bool) {
	if n.element() != nil {
		text = string(n.inner)
	} else {
		text = n.content()
	}
	if r.trims {
		text = strings.TrimSpace(text)
	}
	return text, r.hasNullValue && text == r.nullValue
}

// scalar reads text as a type, and reports whether it is one. Empty text is NULL, but for a string.
func (r *xmlReader) scalar(text string, t *types.Type) (columnar.Value, bool) {
	if t.Kind == types.KindString || t.Kind == types.KindBinary {
		return columnar.Value{Type: t, Text: text}, true
	}
	if t.Kind == types.KindBoolean && (text == "0" || text == "1") { // as XML Schema allows
		text = strconv.FormatBool(text == "1")
	}
	if !infer.Parsable(t) {
		return columnar.NullValue(t), text == ""
	}
	r.heap = append(slices.Grow(r.heap[:0], len(text)+64), text...)
	failed := r.cells.Parse(&r.scratch, t, &r.notation, r.heap, []columnar.Span{columnar.MakeSpan(0, len(text))})
	return r.scratch.Value(0), len(failed) == 0
}
