// Package jsontext reads and writes the syntax of JSON. A [Scanner] steps through one text, and a
// [Shredder] sorts the values of many similar texts by their paths.
package jsontext

// A Kind is a kind of JSON value.
type Kind uint8

// The kinds.
const (
	None Kind = iota // no value: a syntax error, or a key that is absent
	Null
	False
	True
	Integer
	Fraction  // a number with a point and no exponent
	Exponent  // a number with an exponent
	NonFinite // a bare NaN or Infinity
	String
	Escaped // a string with a backslash in it
	Object
	Array
)

// IsNumber reports whether k is a finite number.
func (k Kind) IsNumber() bool {
	return k >= Integer && k <= Exponent
}

// IsString reports whether k is a string.
func (k Kind) IsString() bool {
	return k == String || k == Escaped
}

// Limits on input.
const (
	// MaxDepth is how deeply arrays and objects may nest.
	MaxDepth = 1000
	// maxValue is the most bytes in one string or number.
	maxValue = 1<<28 - 1
	// MaxText is the most bytes in one text.
	MaxText = 1<<31 - 1
)

// A Token is the kind and the place of a value. It covers a string without its quotes, and only
// the opening bracket of an array or an object. Tokens order as their places do.
type Token uint64

func makeToken(kind Kind, start, length int) Token {
	return Token(start)<<32 | Token(length)<<4 | Token(kind)
}

// Kind returns the kind of the value.
func (t Token) Kind() Kind {
	return Kind(t & 15)
}

// Start returns the position of the first byte.
func (t Token) Start() int {
	return int(t >> 32)
}

// Len returns the number of bytes.
func (t Token) Len() int {
	return int(uint32(t) >> 4)
}

// Of returns the bytes of text that t covers.
func (t Token) Of(text []byte) []byte {
	return text[t.Start() : t.Start()+t.Len()]
}
