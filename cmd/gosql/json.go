package main

import (
	"context"
	"encoding/base64"
	"fmt"
	"io"
	"time"
	"unicode/utf8"

	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/text"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/sql"
)

// printJSON prints an object a line. Unlike a JSON file that Spark writes, it keeps NULL fields,
// and times have the form that the other formats show.
func printJSON(ctx context.Context, out io.Writer, frame *sql.DataFrame) error {
	l := layout{before: jsonKeys(frame.Schema()), end: "}\n", cell: jsonCell}
	return l.print(ctx, out, frame)
}

// jsonKeys returns the text before each field of an object.
func jsonKeys(fields []types.Field) []string {
	keys := separators(len(fields), "{", ",")
	for i, field := range fields {
		keys[i] += string(appendJSONString(nil, []byte(field.Name))) + ":"
	}
	return keys
}

func jsonCell(t *types.Type, zone *time.Location) text.Appender {
	value := jsonValue(t, zone)
	return func(dst []byte, v *columnar.Vector, i int) []byte {
		switch {
		case v.IsNull(i):
			return append(dst, "null"...)
		case v.Dict != nil:
			return value(dst, v.Dict, int(v.Codes()[i]))
		}
		return value(dst, v, i)
	}
}

// jsonValue returns the appender of a flat row that is not NULL.
func jsonValue(t *types.Type, zone *time.Location) text.Appender {
	switch t.Kind {
	case types.KindArray:
		return jsonList('[', ']', nil, jsonCell(t.Elem, zone))
	case types.KindMap:
		return jsonList('{', '}', jsonQuoted(text.NewAppender(t.Key, text.Cast, zone)), jsonCell(t.Elem, zone))
	case types.KindStruct:
		return jsonObject(t, zone)
	case types.KindBinary:
		return jsonQuoted(func(dst []byte, v *columnar.Vector, i int) []byte {
			return base64.StdEncoding.AppendEncode(dst, v.Bytes(i))
		})
	case types.KindVariant:
		return text.NewAppender(t, text.Hive, zone)
	}
	plain := text.NewAppender(t, text.Cast, zone)
	quoted := jsonQuoted(plain)
	if !t.IsNumeric() && t.Kind != types.KindBoolean {
		return quoted
	}
	return func(dst []byte, v *columnar.Vector, i int) []byte {
		out := plain(dst, v, i)
		if last := out[len(out)-1]; last == 'N' || last == 'y' { // JSON has no NaN or Infinity
			return quoted(dst, v, i)
		}
		return out
	}
}

func jsonQuoted(plain text.Appender) text.Appender {
	var scratch []byte
	return func(dst []byte, v *columnar.Vector, i int) []byte {
		scratch = plain(scratch[:0], v, i)
		return appendJSONString(dst, scratch)
	}
}

// jsonList appends an array, or with key a map.
func jsonList(opening, closing byte, key, element text.Appender) text.Appender {
	return func(dst []byte, v *columnar.Vector, i int) []byte {
		dst = append(dst, opening)
		span := v.Span(i)
		for row := span.Start(); row < span.End(); row++ {
			if row > span.Start() {
				dst = append(dst, ',')
			}
			if key != nil {
				dst = append(key(dst, v.Children[0], row), ':')
			}
			dst = element(dst, v.Children[len(v.Children)-1], row)
		}
		return append(dst, closing)
	}
}

func jsonObject(t *types.Type, zone *time.Location) text.Appender {
	keys, cells := jsonKeys(t.Fields), make([]text.Appender, len(t.Fields))
	for i, field := range t.Fields {
		cells[i] = jsonCell(field.Type, zone)
	}
	return func(dst []byte, v *columnar.Vector, i int) []byte {
		if len(cells) == 0 {
			return append(dst, "{}"...)
		}
		for field, cell := range cells {
			dst = cell(append(dst, keys[field]...), v.Children[field], i)
		}
		return append(dst, '}')
	}
}

func appendJSONString(dst, value []byte) []byte {
	dst = append(dst, '"')
	for _, r := range string(value) {
		switch {
		case r == '"' || r == '\\':
			dst = append(dst, '\\', byte(r))
		case r == '\n':
			dst = append(dst, `\n`...)
		case r < ' ':
			dst = fmt.Appendf(dst, `\u%04x`, r)
		default:
			dst = utf8.AppendRune(dst, r)
		}
	}
	return append(dst, '"')
}
