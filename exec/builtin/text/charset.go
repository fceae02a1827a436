package text

import (
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/gosql/gosql/catalyst/expr"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/exec/function"
	"github.com/gosql/gosql/internal/sqlerr"
)

const charsetNames = "US-ASCII, ISO-8859-1, UTF-8, UTF-16, UTF-16BE, UTF-16LE and UTF-32"

func charsetFunctions() []function.Def {
	validate := function.Def{
		Name: "validate_utf8", Usage: "validate_utf8(str)",
		Doc:      "Returns str, or fails if it is not valid UTF-8.",
		Examples: function.Shows("validate_utf8(x'c3a9')", "é"),
		Bind:     signature(types.String, 1, types.String),
		Compile: building(func(dst []byte, r row) ([]byte, error) {
			if !utf8.Valid(r.bytes(0)) {
				return nil, sqlerr.New("INVALID_UTF8_STRING", "%q is not valid UTF-8", r.text(0))
			}
			return append(dst, r.bytes(0)...), nil
		}),
	}
	return []function.Def{validate, function.TryForm(validate, "try_validate_utf8(x'c3')"), {
		Name: "is_valid_utf8", Usage: "is_valid_utf8(str)", Infallible: true,
		Doc:      "Tests whether str is valid UTF-8.",
		Examples: function.Shows("is_valid_utf8(x'c3')", "false"),
		Bind:     signature(types.Boolean, 1, types.String),
		Compile:  computing(func(r row) bool { return utf8.Valid(r.bytes(0)) }),
	}, {
		Name: "make_valid_utf8", Usage: "make_valid_utf8(str)", Infallible: true,
		Doc:      "Replaces each sequence in str that is not valid UTF-8 with U+FFFD.",
		Examples: function.Shows("make_valid_utf8(x'41e28242')", "A\ufffdB"),
		Bind:     signature(types.String, 1, types.String),
		Compile:  building(func(dst []byte, r row) ([]byte, error) { return appendValid(dst, r.text(0)), nil }),
	}, {
		Name: "encode", Usage: "encode(str, charset)",
		Doc:      "Returns the bytes of str in a character set: one of " + charsetNames + ".",
		Examples: function.Shows("hex(encode('é', 'UTF-16LE'))", "E900"),
		Bind:     signature(types.Binary, 2, types.String, types.String), Compile: recoding(charset.encode),
	}, {
		Name: "decode", Usage: "decode(binary, charset) or decode(value, search, result, ...[, default])",
		Doc: "With two arguments, returns the string that binary is in a character set, as for encode. With more, returns " +
			"the result after the first search that equals value, where NULL equals NULL, or else the default.",
		Examples: []function.Example{{SQL: "decode(x'e9', 'ISO-8859-1')", Want: "é"}, {SQL: "decode(2, 1, 'one', 2, 'two', 'many')", Want: "two"}},
		Bind: func(b *function.Binder) (expr.Expr, error) {
			if len(b.Args) > 2 {
				return b.Apply("decode_case", b.Args...), nil
			}
			return signature(types.String, 2, types.Binary, types.String)(b)
		},
		Compile: recoding(charset.decode),
	}}
}

// appendValid writes one U+FFFD for the longest start of a valid sequence, as Unicode recommends.
func appendValid(dst []byte, text string) []byte {
	if utf8.ValidString(text) {
		return append(dst, text...)
	}
	for text != "" {
		c, size := utf8.DecodeRuneInString(text)
		for c == utf8.RuneError && size < len(text) && !utf8.FullRuneInString(text[:size+1]) {
			size++
		}
		dst = utf8.AppendRune(dst, c)
		text = text[size:]
	}
	return dst
}

// A charset writes each character, up to limit, as one code unit of width bytes, or as two if that is 2. UTF-8 has no width.
type charset struct {
	name   string
	width  int
	limit  rune
	little bool
	// marked is set if a byte order mark may come first.
	marked bool
}

var charsets = [...]charset{
	{name: "UTF-8"},
	{name: "US-ASCII", width: 1, limit: unicode.MaxASCII},
	{name: "ISO-8859-1", width: 1, limit: unicode.MaxLatin1},
	{name: "UTF-16", width: 2, limit: unicode.MaxRune, marked: true},
	{name: "UTF-16BE", width: 2, limit: unicode.MaxRune},
	{name: "UTF-16LE", width: 2, limit: unicode.MaxRune, little: true},
	{name: "UTF-32", width: 4, limit: unicode.MaxRune, marked: true},
}

const byteOrderMark = 0xfeff

func recoding(recode func(c charset, dst []byte, text string) ([]byte, bool)) func(*function.Site) (function.Kernel, error) {
	return building(func(dst []byte, r row) ([]byte, error) {
		for _, c := range charsets {
			if !strings.EqualFold(c.name, r.text(1)) {
				continue
			}
			if dst, ok := recode(c, dst, r.text(0)); ok {
				return dst, nil
			}
			return nil, sqlerr.New("MALFORMED_CHARACTER_CODING", "%q has a character that is not valid in %s", r.text(0), c.name)
		}
		return nil, sqlerr.New("INVALID_PARAMETER_VALUE.CHARSET", "%q is not one of the character sets %s", r.text(1), charsetNames)
	})
}

// shift returns the place, in a code unit, of its k-th byte.
func (c charset) shift(k int) int {
	if c.little {
		return 8 * k
	}
	return 8 * (c.width - 1 - k)
}

func (c charset) appendUnit(dst []byte, unit rune) []byte {
	for k := range c.width {
		dst = append(dst, byte(unit>>c.shift(k)))
	}
	return dst
}

func (c charset) unitAt(text string) (unit rune) {
	for k := range c.width {
		unit |= rune(text[k]) << c.shift(k)
	}
	return unit
}

func (c charset) encode(dst []byte, text string) ([]byte, bool) {
	if c.width == 0 {
		return appendValid(dst, text), true
	}
	if c.marked && c.width == 2 && text != "" {
		dst = c.appendUnit(dst, byteOrderMark)
	}
	for _, char := range text {
		if char > c.limit {
			return nil, false
		}
		if c.width == 2 && utf16.RuneLen(char) == 2 {
			var high rune
			high, char = utf16.EncodeRune(char)
			dst = c.appendUnit(dst, high)
		}
		dst = c.appendUnit(dst, char)
	}
	return dst, true
}

func (c charset) decode(dst []byte, text string) ([]byte, bool) {
	if c.width == 0 {
		return append(dst, text...), utf8.ValidString(text)
	}
	if len(text)%c.width != 0 {
		return nil, false
	}
	if c.marked && text != "" {
		c.little = text[0] == 0xff
		if c.unitAt(text) == byteOrderMark {
			text = text[c.width:]
		} else {
			c.little = false
		}
	}
	for ; text != ""; text = text[c.width:] {
		char := c.unitAt(text)
		if c.width == 2 && utf16.IsSurrogate(char) && len(text) >= 4 {
			text = text[2:]
			char = utf16.DecodeRune(char, c.unitAt(text))
			if char == utf8.RuneError {
				return nil, false
			}
		}
		if char > c.limit || !utf8.ValidRune(char) {
			return nil, false
		}
		dst = utf8.AppendRune(dst, char)
	}
	return dst, true
}
