package pgtypes

import (
	"bytes"

	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/internal/sqlerr"
)

func severalDimensions() error {
	return sqlerr.New(sqlerr.Unsupported, "an array value must have one dimension, and start at 1")
}

func (d *Decoder) textArray(value *columnar.Value, data []byte) error {
	if len(data) < 2 || data[0] != '{' || data[len(data)-1] != '}' {
		return errMalformed
	}
	rest := bytes.TrimSpace(data[1 : len(data)-1])
	for more := len(rest) > 0; more; {
		var item []byte
		var err error
		if item, rest, err = cutElement(bytes.TrimLeft(rest, " \t\r\n")); err != nil {
			return err
		}
		element, err := d.elem.Decode(item)
		if err != nil {
			return err
		}
		value.Elems = append(value.Elems, element)
		if rest, more = bytes.CutPrefix(bytes.TrimSpace(rest), []byte(",")); !more && len(rest) > 0 {
			return errMalformed
		}
	}
	return nil
}

// cutElement returns the first element of an array's text, which is nil for NULL.
func cutElement(data []byte) (item, rest []byte, err error) {
	data, quoted := bytes.CutPrefix(data, []byte(`"`))
	item = []byte{}
	at, escaped := 0, 0
	for ; at < len(data) && data[at] != '"' && (quoted || data[at] != ','); at++ {
		if !quoted && (data[at] == '{' || data[at] == '}') {
			return nil, nil, severalDimensions()
		}
		if data[at] == '\\' && at+1 < len(data) {
			at, escaped = at+1, len(item)+1
		}
		item = append(item, data[at])
	}
	if quoted {
		return item, data[min(at+1, len(data)):], require(at < len(data), errMalformed)
	}
	item = item[:max(escaped, len(bytes.TrimRight(item, " \t\r\n")))]
	if escaped == 0 && bytes.EqualFold(item, []byte("null")) {
		return nil, data[at:], nil
	}
	return item, data[at:], require(len(item) > 0, errMalformed)
}

func (d *Decoder) binaryArray(value *columnar.Value, data []byte) error {
	const header, dimension = 12, 8
	switch {
	case len(data) < header || wire.Uint32(data[8:]) != d.from.Elem:
		return errMalformed
	case wire.Uint32(data) == 0:
		return nil
	case len(data) < header+dimension:
		return errMalformed
	case wire.Uint32(data) != 1 || wire.Uint32(data[header+4:]) != 1:
		return severalDimensions()
	}
	count := wire.Uint32(data[header:])
	rest := data[header+dimension:]
	for range count {
		item, after, ok := cutField(rest)
		if !ok {
			return errMalformed
		}
		element, err := d.elem.Decode(item)
		if err != nil {
			return err
		}
		value.Elems = append(value.Elems, element)
		rest = after
	}
	return require(len(rest) == 0, errMalformed)
}
