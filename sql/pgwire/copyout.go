package pgwire

import (
	"slices"
	"strconv"
	"strings"

	"github.com/jackc/pgx/v5/pgproto3"

	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/text"
	"github.com/gosql/gosql/sql/internal/engine"
)

// The bytes that the text format writes as a backslash and a letter, and those letters.
const (
	controlBytes   = "\b\f\n\r\t\v"
	controlLetters = "bfnrtv"
)

func (c *conn) copyOut(query *engine.Query, f *copyFormat) (*result, error) {
	schema := query.Schema()
	forced, err := chosen(schema, f.forceQuote)
	if err != nil {
		return nil, err
	}
	c.out.send(&pgproto3.CopyOutResponse{OverallFormat: byte(f.values()), ColumnFormatCodes: f.codes(len(schema))})
	if f.binary {
		c.out.send(&pgproto3.CopyData{Data: append([]byte(binarySignature), make([]byte, 8)...)})
	}
	if f.header {
		var line []byte
		for _, column := range schema {
			line = append(f.appendField(line, []byte(column.Name), false), f.delimiter)
		}
		c.out.send(&pgproto3.CopyData{Data: append(line[:max(len(line)-1, 0)], '\n')})
	}
	rows, err := c.stream(query, func() rowEncoder {
		values := valueEncoders(schema, formats{int16(f.values())}, query.Settings.Zone)
		if f.binary {
			return countedRows('d', values)
		}
		return f.lines(values, forced)
	})
	if err != nil {
		return nil, err
	}
	if f.binary {
		c.out.send(&pgproto3.CopyData{Data: []byte{0xff, 0xff}})
	}
	c.out.send(&pgproto3.CopyDone{})
	return &result{tag: "COPY " + strconv.FormatInt(rows, 10)}, nil
}

// lines returns the encoder of rows as text or CSV, a message each.
func (f *copyFormat) lines(values []text.Appender, forced []bool) rowEncoder {
	var value []byte
	return func(dst []byte, columns []*columnar.Vector, from, to int) []byte {
		for row := from; row < to; row++ {
			start := len(dst)
			dst = append(dst, 'd', 0, 0, 0, 0)
			for i, encode := range values {
				if i > 0 {
					dst = append(dst, f.delimiter)
				}
				if columns[i].IsNull(row) {
					dst = append(dst, f.null...)
					continue
				}
				value = encode(value[:0], columns[i], row)
				dst = f.appendField(dst, value, forced[i])
			}
			dst = append(dst, '\n')
			endMessage(dst[start:])
		}
		return dst
	}
}

func (f *copyFormat) appendField(dst, value []byte, forced bool) []byte {
	if !f.csv {
		return f.appendEscaped(dst, value)
	}
	special := func(b byte) bool { return b == f.delimiter || b == f.quote || b == '\n' || b == '\r' }
	if !forced && string(value) != f.null && string(value) != `\.` && !slices.ContainsFunc(value, special) {
		return append(dst, value...)
	}
	dst = append(dst, f.quote)
	for _, b := range value {
		if b == f.quote || b == f.escape {
			dst = append(dst, f.escape)
		}
		dst = append(dst, b)
	}
	return append(dst, f.quote)
}

func (f *copyFormat) appendEscaped(dst, value []byte) []byte {
	for _, b := range value {
		switch {
		case b >= '\b' && b <= '\r':
			dst = append(dst, '\\', controlLetters[strings.IndexByte(controlBytes, b)])
		case b == '\\' || b == f.delimiter:
			dst = append(dst, '\\', b)
		default:
			dst = append(dst, b)
		}
	}
	return dst
}
