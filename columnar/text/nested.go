package text

import (
	"bytes"
	"slices"

	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/types"
)

// A composer builds the appenders of nested types out of those of their members.
type composer struct {
	style  Style
	scalar func(*types.Type) Appender
}

// value returns the appender of rows that are not NULL.
func (c composer) value(t *types.Type) Appender {
	switch t.Kind {
	case types.KindArray:
		return c.array(t)
	case types.KindMap:
		return c.entries(t)
	case types.KindStruct:
		return c.fields(t)
	default:
		return c.scalar(t)
	}
}

// A member writes an element, a key, a value or a field.
type member struct {
	value       Appender
	null, quote string
	// space is what follows a separator, unless the member is written as nothing.
	space string
}

func (c composer) member(t *types.Type) *member {
	m := &member{value: c.value(t), null: "null", space: " "}
	switch c.style {
	case Show:
		m.null = "NULL"
	case CSV:
		m.null = ""
	case Hive:
		m.space = ""
		if t.Kind == types.KindString {
			m.quote = `"`
		}
	}
	return m
}

// write appends a separator, which is empty before the first member, and row i of v.
func (m *member) write(dst []byte, separator string, v *columnar.Vector, i int) []byte {
	dst = append(dst, separator...)
	null := v.IsNull(i)
	if separator != "" && (!null || m.null != "") {
		dst = append(dst, m.space...)
	}
	if null {
		return append(dst, m.null...)
	}
	return append(m.value(append(dst, m.quote...), v, i), m.quote...)
}

// comma returns the separator before member k.
func comma(k int) string {
	return ","[:min(k, 1)]
}

func (c composer) array(t *types.Type) Appender {
	element := c.member(t.Elem)
	return func(dst []byte, v *columnar.Vector, i int) []byte {
		dst = append(dst, '[')
		span := v.Span(i)
		for k := range span.Len() {
			dst = element.write(dst, comma(k), v.Children[0], span.Start()+k)
		}
		return append(dst, ']')
	}
}

func (c composer) entries(t *types.Type) Appender {
	key, value := c.member(t.Key), c.member(t.Elem)
	if c.style == Hive {
		return sortedEntries(key, value)
	}
	return func(dst []byte, v *columnar.Vector, i int) []byte {
		dst = append(dst, '{')
		span := v.Span(i)
		for k := range span.Len() {
			dst = key.write(dst, comma(k), v.Children[0], span.Start()+k)
			dst = value.write(dst, " ->", v.Children[1], span.Start()+k)
		}
		return append(dst, '}')
	}
}

// sortedEntries writes a map as spark-sql does, with its entries in the order of their text.
func sortedEntries(key, value *member) Appender {
	var heap []byte
	var entries []columnar.Span
	return func(dst []byte, v *columnar.Vector, i int) []byte {
		heap, entries = heap[:0], entries[:0]
		for row := v.Span(i).Start(); row < v.Span(i).End(); row++ {
			start := len(heap)
			heap = value.write(key.write(heap, "", v.Children[0], row), ":", v.Children[1], row)
			if err := columnar.CheckLength(int64(len(heap))); err != nil {
				panic(err)
			}
			entries = append(entries, columnar.MakeSpan(start, len(heap)-start))
		}
		slices.SortFunc(entries, func(a, b columnar.Span) int { return bytes.Compare(a.Of(heap), b.Of(heap)) })
		dst = append(dst, '{')
		for k, entry := range entries {
			dst = append(append(dst, comma(k)...), entry.Of(heap)...)
		}
		return append(dst, '}')
	}
}

func (c composer) fields(t *types.Type) Appender {
	members, labels := make([]*member, len(t.Fields)), make([]string, len(t.Fields))
	for k, field := range t.Fields {
		members[k], labels[k] = c.member(field.Type), comma(k)
		if c.style == Hive {
			labels[k] += `"` + field.Name + `":`
		}
	}
	return func(dst []byte, v *columnar.Vector, i int) []byte {
		dst = append(dst, '{')
		for k, field := range members {
			dst = field.write(dst, labels[k], v.Children[k], i)
		}
		return append(dst, '}')
	}
}
