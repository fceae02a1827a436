package document

import (
	"cmp"
	"encoding/base64"
	"strings"
	"unicode"

	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/text"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/exec/cast"
	"github.com/gosql/gosql/internal/datetime"
	"github.com/gosql/gosql/internal/sqlerr"
	"github.com/gosql/gosql/internal/variant"
	"github.com/gosql/gosql/sources"
)

// An xmlWriter writes values as elements.
type xmlWriter struct {
	xmlNames
	indent, itemTag string
	// escapesText and escapesAttribute keep users' text from being read as markup.
	escapesText, escapesAttribute *strings.Replacer

	appenders map[*types.Type]text.Appender
	scalar    columnar.Vector
	spelled   []byte

	out []byte
	err error
}

func newXMLWriter(o *sources.Options) (*xmlWriter, error) {
	names, err := readXMLNames(o, datetime.FormatPattern)
	if err != nil {
		return nil, err
	}
	if names.notation.Timestamp == nil {
		names.notation.Timestamp, err = datetime.FormatPattern("yyyy-MM-dd'T'HH:mm:ss.SSSXXXXX")
	}
	if names.notation.Local == nil && err == nil {
		names.notation.Local, err = datetime.FormatPattern("yyyy-MM-dd'T'HH:mm:ss.SSS")
	}
	w := &xmlWriter{
		xmlNames:         names,
		appenders:        map[*types.Type]text.Appender{},
		indent:           o.String("indent", "    "),
		itemTag:          o.String("arrayElementName", "item"),
		escapesText:      strings.NewReplacer("<", "&lt;", "&", "&amp;", "]]>", "]]&gt;", "\r", "&#xd;"),
		escapesAttribute: strings.NewReplacer("<", "&lt;", "&", "&amp;", `"`, "&quot;", "\r", "&#xd;", "\n", "&#xa;", "\t", "&#x9;"),
	}
	return w, cmp.Or(err, o.Check())
}

func (w *xmlWriter) appendRow(dst []byte, row columnar.Value) ([]byte, error) {
	w.out, w.err = dst, nil
	w.element(w.rowTag, row, 0)
	if w.indent == "" {
		w.write("\n")
	}
	return w.out, w.err
}

func (w *xmlWriter) write(parts ...string) {
	for _, part := range parts {
		w.out = append(w.out, part...)
	}
}

func (w *xmlWriter) fail(err error) {
	w.err = cmp.Or(w.err, err)
}

func (w *xmlWriter) checked(name string) string {
	valid := name != ""
	for i, r := range name {
		valid = valid && (unicode.IsLetter(r) || r == '_' || r == ':' || i > 0 && (unicode.IsDigit(r) || unicode.IsMark(r) || r == '-' || r == '.'))
	}
	if !valid {
		w.fail(sqlerr.New("INVALID_PARAMETER_VALUE.XML_NAME", "%.100q cannot name an XML element or attribute", name))
	}
	return name
}

func (w *xmlWriter) lineBreak(depth int) {
	if w.indent != "" {
		w.write("\n")
		for range depth {
			w.write(w.indent)
		}
	}
}

// A namedValue is a field of a struct, an entry of a map or an item of an array.
type namedValue struct {
	name  string
	value columnar.Value
}

// appendMembers appends the members of a value, or the value itself as the text of an element.
func (w *xmlWriter) appendMembers(members []namedValue, x columnar.Value) []namedValue {
	switch {
	case x.Null || !x.Type.IsNested():
		return append(members, namedValue{w.valueTag, x})
	case x.Type.Kind == types.KindArray:
		return append(members, namedValue{w.itemTag, x})
	case x.Type.Kind == types.KindMap:
		for k := 0; k < len(x.Elems); k += 2 {
			members = append(members, namedValue{w.text(x.Elems[k]), fromVariant(x.Elems[k+1])})
		}
	}
	for k, field := range x.Type.Fields {
		members = append(members, namedValue{field.Name, fromVariant(x.Elems[k])})
	}
	return members
}

func (w *xmlWriter) element(name string, x columnar.Value, depth int) {
	w.write("<", w.checked(name))
	const few = 4 // so many members stay on the stack
	content := make([]namedValue, 0, few)
	for _, member := range w.appendMembers(make([]namedValue, 0, few), fromVariant(x)) {
		attribute, isAttribute := strings.CutPrefix(member.name, w.attributePrefix)
		switch {
		case member.value.Null && !w.hasNullValue:
		case isAttribute && member.name != w.valueTag && w.attributePrefix != "":
			w.write(" ", w.checked(attribute), `="`, w.escapesAttribute.Replace(w.text(member.value)), `"`)
		case member.value.Type.Kind == types.KindArray && !member.value.Null:
			for _, item := range member.value.Elems {
				item = fromVariant(item)
				if !item.Null || w.hasNullValue {
					content = append(content, namedValue{member.name, item})
				}
			}
		default:
			content = append(content, member)
		}
	}
	if len(content) == 0 {
		w.write("/>")
		return
	}
	w.write(">")
	for _, member := range content {
		if member.name == w.valueTag {
			w.writeText(w.text(member.value))
		} else {
			w.lineBreak(depth + 1)
			w.element(member.name, member.value, depth+1)
		}
	}
	if content[len(content)-1].name != w.valueTag {
		w.lineBreak(depth)
	}
	w.write("</", name, ">")
}

func (w *xmlWriter) writeText(plain string) {
	if strings.ContainsAny(plain, "<&>\r") {
		plain = w.escapesText.Replace(plain)
	}
	w.write(plain)
}

// appender returns how values of type t are written.
func (w *xmlWriter) appender(t *types.Type) text.Appender {
	const capacity = 64 // each decimal in a variant has a type of its own
	write := w.appenders[t]
	if write != nil {
		return write
	}
	write = w.notation.Appender(t, w.fail)
	if write == nil {
		write = text.NewAppender(t, text.CSV, w.notation.Zone)
	}
	if len(w.appenders) < capacity {
		w.appenders[t] = write
	}
	return write
}

func (w *xmlWriter) text(x columnar.Value) string {
	if x.Null {
		return w.nullValue
	}
	w.scalar.Reset(x.Type, 0)
	w.scalar.AppendValue(x)
	w.spelled = w.appender(x.Type)(w.spelled[:0], &w.scalar, 0)
	written := string(w.spelled)
	if strings.ContainsFunc(written, func(r rune) bool { return r < ' ' && r != '\t' && r != '\n' && r != '\r' }) {
		w.fail(sqlerr.New("MALFORMED_CHARACTER_CODING", "XML cannot hold the control character in %.100q", written))
	}
	return written
}

// fromVariant turns a variant into an ordinary value whose members may be of any types. Other values stay as they are.
func fromVariant(x columnar.Value) columnar.Value {
	if x.Null || x.Type.Kind != types.KindVariant {
		return x
	}
	return unpack(variant.Open([]byte(x.Text)))
}

func unpack(v variant.Value) columnar.Value {
	switch kind := v.Kind(); kind {
	case variant.Array, variant.Object:
		x := columnar.Value{Type: types.Array(types.Variant)}
		members := v.Members()
		if kind == variant.Object {
			x.Type = types.Map(types.String, types.Variant)
		}
		for i := range members.Len {
			if kind == variant.Object {
				x.Elems = append(x.Elems, columnar.StringValue(string(members.Key(i))))
			}
			x.Elems = append(x.Elems, unpack(members.Value(i)))
		}
		return x
	case variant.UUID:
		return columnar.StringValue(string(variant.AppendUUID(nil, v)))
	case variant.Binary:
		return columnar.StringValue(base64.StdEncoding.EncodeToString(v.Bytes()))
	default:
		return cast.VariantScalar(v)
	}
}
