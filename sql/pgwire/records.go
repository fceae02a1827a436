package pgwire

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/internal/sqlerr"
)

// records cuts the data of COPY FROM into rows and fields.
type records struct {
	in                      *bufio.Reader
	format                  *copyFormat
	schema                  types.Schema
	limit                   int
	forceNotNull, forceNull []bool
	// line counts the rows that were begun, with any header.
	line int

	// raw is a line as it was sent, and data its fields once they are decoded.
	raw, data []byte
	fields    [][]byte
}

func newRecords(in *bufio.Reader, f *copyFormat, schema types.Schema, limit int) (*records, error) {
	notNull, notNullErr := chosen(schema, f.forceNotNull)
	null, nullErr := chosen(schema, f.forceNull)
	return &records{in: in, format: f, schema: schema, limit: limit, forceNotNull: notNull, forceNull: null, data: []byte{}}, cmp.Or(notNullErr, nullErr)
}

func (r *records) malformed(problem string) error {
	return sqlerr.New(badCopyData, "COPY line %d: %s", r.line, problem)
}

func (r *records) tooLong() error {
	return sqlerr.New(sqlerr.LimitExceeded, "COPY line %d is over the limit of %d bytes", r.line, r.limit)
}

// next returns the fields of a row, with nil for NULL, or [io.EOF]. They are good until the next call.
func (r *records) next() ([][]byte, error) {
	if r.line == 0 && r.format.header {
		if err := r.header(); err != nil {
			return nil, err
		}
	}
	err := r.read()
	switch {
	case err != nil:
	case len(r.fields) < len(r.schema):
		err = r.malformed("missing data for column " + r.schema[len(r.fields)].Name)
	case len(r.fields) > len(r.schema):
		err = r.malformed("extra data after last expected column")
	}
	return r.fields, err
}

func (r *records) header() error {
	if err := r.read(); err != nil {
		return err
	}
	if r.format.matchHeader && !slices.EqualFunc(r.fields, r.schema, func(name []byte, column types.Field) bool { return string(name) == column.Name }) {
		return r.malformed("the header does not name the columns in their order")
	}
	return nil
}

func (r *records) read() error {
	r.line++
	r.fields, r.data, r.raw = r.fields[:0], r.data[:0], r.raw[:0]
	if r.format.binary {
		return r.readBinary()
	}
	if err := r.extend(); err != nil {
		return err
	}
	if r.line == 1 {
		r.raw = bytes.TrimPrefix(r.raw, []byte("\uFEFF"))
	}
	if string(bytes.TrimRight(r.raw, "\r\n")) == `\.` {
		return r.end()
	}
	for at, more := 0, true; more && len(r.fields) <= len(r.schema); {
		var err error
		if at, more, err = r.readField(at); err != nil {
			return err
		}
	}
	return nil
}

// end follows the mark that ends the rows. Anything after it would be lost, so it is an error.
func (r *records) end() error {
	if _, err := r.in.Peek(1); err != nil {
		return err
	}
	return r.malformed("data follows the end-of-copy marker")
}

// extend adds the next line to raw, or returns [io.EOF] if there is none.
func (r *records) extend() error {
	for before := len(r.raw); ; {
		part, err := r.in.ReadSlice('\n')
		r.raw = append(r.raw, part...)
		switch {
		case len(r.raw) > r.limit:
			return r.tooLong()
		case errors.Is(err, bufio.ErrBufferFull):
		case errors.Is(err, io.EOF) && len(r.raw) > before:
			return nil
		default:
			return err
		}
	}
}

// readField adds the field that starts at a position of raw. It returns the next one's, and whether there is one.
func (r *records) readField(at int) (next int, more bool, err error) {
	f, start, begun := r.format, at, len(r.data)
	for ; at < len(r.raw) && r.raw[at] != f.delimiter && r.raw[at] != '\n' && r.raw[at] != '\r' && err == nil; at++ {
		switch b := r.raw[at]; {
		case f.csv && b == f.quote:
			at, err = r.readQuoted(at + 1)
		case !f.csv && b == '\\' && at+1 < len(r.raw):
			at, err = r.readEscape(at + 1)
		default:
			r.data = append(r.data, b)
		}
	}
	if err != nil {
		return 0, false, err
	}
	if rest := r.raw[at:]; len(rest) > 0 && rest[0] == '\r' && len(rest) > 1 && rest[1] != '\n' {
		return 0, false, r.malformed("a carriage return in a value must be quoted or escaped")
	}
	field, column := r.data[begun:], min(len(r.fields), len(r.schema)-1)
	if string(r.raw[start:at]) == f.null && !r.forceNotNull[column] || r.forceNull[column] && string(field) == f.null && at-start > len(field) {
		field = nil
	}
	r.fields = append(r.fields, field)
	return at + 1, at < len(r.raw) && r.raw[at] == f.delimiter, nil
}

// readQuoted decodes what follows an opening quote, and returns the position of the closing one.
func (r *records) readQuoted(at int) (int, error) {
	for f := r.format; ; at++ {
		if at == len(r.raw) {
			if err := r.extend(); errors.Is(err, io.EOF) {
				return 0, r.malformed("a quoted field does not end")
			} else if err != nil {
				return 0, err
			}
		}
		if r.raw[at] == f.escape && at+1 < len(r.raw) && (r.raw[at+1] == f.quote || r.raw[at+1] == f.escape) {
			at++
		} else if r.raw[at] == f.quote {
			return at, nil
		}
		r.data = append(r.data, r.raw[at])
	}
}

// readEscape decodes what follows a backslash, and returns the position of its last byte.
func (r *records) readEscape(at int) (int, error) {
	b := r.raw[at]
	from, base, most := at, 8, 3
	if b == 'x' {
		from, base, most = at+1, 16, 2
	}
	for length := min(most, len(r.raw)-from); length > 0 && (b == 'x' || b >= '0' && b <= '7'); length-- {
		if code, err := strconv.ParseUint(string(r.raw[from:from+length]), base, 16); err == nil {
			r.data = append(r.data, byte(code))
			return from + length - 1, nil
		}
	}
	if b == '\n' {
		if err := r.extend(); err != nil && !errors.Is(err, io.EOF) {
			return 0, err
		}
	}
	if letter := strings.IndexByte(controlLetters, b); letter >= 0 {
		b = controlBytes[letter]
	}
	r.data = append(r.data, b)
	return at, nil
}

func (r *records) readBinary() error {
	if r.line == 1 {
		if err := r.readSignature(); err != nil {
			return err
		}
	}
	if _, err := r.in.Peek(1); err != nil {
		return err
	}
	header, err := r.take(2)
	if err != nil {
		return err
	}
	count := wire.Uint16(header)
	if count == math.MaxUint16 {
		return r.end()
	}
	for range min(int(count), len(r.schema)+1) {
		field, err := r.take(4)
		switch {
		case err != nil:
		case wire.Uint32(field) == math.MaxUint32:
			field = nil
		default:
			field, err = r.take(wire.Uint32(field))
		}
		if err != nil {
			return err
		}
		r.fields = append(r.fields, field)
	}
	return nil
}

func (r *records) readSignature() error {
	const size = len(binarySignature)
	header, err := r.take(uint32(size + 8))
	if err != nil {
		return err
	}
	if string(header[:size]) != binarySignature || wire.Uint16(header[size:]) != 0 {
		return r.malformed("the data does not start as binary COPY does")
	}
	_, err = r.take(wire.Uint32(header[size+4:]))
	return err
}

// take adds the next n bytes to data, and returns them.
func (r *records) take(n uint32) ([]byte, error) {
	start := len(r.data)
	if int64(start)+int64(n) > int64(r.limit) {
		return nil, r.tooLong()
	}
	r.data = slices.Grow(r.data, int(n))[:start+int(n)]
	_, err := io.ReadFull(r.in, r.data[start:])
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		err = r.malformed("the data ends within a row")
	}
	return r.data[start:], err
}
