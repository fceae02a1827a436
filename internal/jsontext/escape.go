package jsontext

import (
	"bytes"
	"encoding/binary"
	"math/bits"
	"unicode/utf16"
	"unicode/utf8"
)

// unescapes has what each letter stands for after a backslash.
var unescapes = [256]byte{'"': '"', '\\': '\\', '/': '/', 'b': '\b', 'f': '\f', 'n': '\n', 'r': '\r', 't': '\t'}

var escapes = [256]byte{'"': '"', '\\': '\\', '\b': 'b', '\f': 'f', '\n': 'n', '\r': 'r', '\t': 't'}

func isHex(c byte) bool {
	return c-'0' <= 9 || (c|0x20)-'a' < 6
}

const (
	eachByte = 0x0101010101010101
	highBits = 0x80 * eachByte
)

// below sets the high bit of each byte of word that is less than limit, which is at most 128.
func below(word, limit uint64) uint64 {
	return ^(word&^highBits + (0x80-limit)*eachByte | word) & highBits
}

// stops sets the high bit of each byte of word that is a quote, a backslash or a control character.
func stops(word uint64) uint64 {
	// Flipping bit 1 puts the quote right after the control characters.
	return below(word^2*eachByte, ' '+1) | below(word^'\\'*eachByte, 1)
}

// plainPrefix returns how many bytes at the start of b stand for themselves in a string.
func plainPrefix(b []byte) int {
	at := 0
	for ; at+8 <= len(b); at += 8 {
		if found := stops(binary.LittleEndian.Uint64(b[at:])); found != 0 {
			return at + bits.TrailingZeros64(found)/8
		}
	}
	if cap(b)-at >= 8 { // what lies past the end is read, and has no effect
		return min(len(b), at+bits.TrailingZeros64(stops(binary.LittleEndian.Uint64(b[at:at+8])))/8)
	}
	for at < len(b) && b[at] >= ' ' && b[at] != '"' && b[at] != '\\' {
		at++
	}
	return at
}

// AppendQuoted appends text as a JSON string.
func AppendQuoted(dst, text []byte) []byte {
	const digits = "0123456789ABCDEF"
	dst = append(dst, '"')
	for {
		plain := plainPrefix(text)
		dst = append(dst, text[:plain]...)
		if plain == len(text) {
			return append(dst, '"')
		}
		if c := text[plain]; escapes[c] != 0 {
			dst = append(dst, '\\', escapes[c])
		} else {
			dst = append(dst, '\\', 'u', '0', '0', digits[c>>4], digits[c&15])
		}
		text = text[plain+1:]
	}
}

// AppendComma appends the comma before a member of the array or object that dst ends in, unless it is the first.
func AppendComma(dst []byte) []byte {
	if last := dst[len(dst)-1]; last == '[' || last == '{' {
		return dst
	}
	return append(dst, ',')
}

// AppendUnescaped appends the text of a string that a [Scanner] has read. As in Spark, half of a
// surrogate pair, which is no character, becomes a question mark.
func AppendUnescaped(dst, raw []byte) []byte {
	for {
		at := bytes.IndexByte(raw, '\\')
		if at < 0 {
			return append(dst, raw...)
		}
		c := raw[at+1]
		dst = append(dst, raw[:at]...)
		raw = raw[at+2:]
		switch {
		case unescapes[c] != 0:
			dst = append(dst, unescapes[c])
		case c != 'u':
			dst = append(dst, c)
		default:
			var r rune
			r, raw = cutRune(raw)
			dst = utf8.AppendRune(dst, r)
		}
	}
}

// cutRune reads what follows \u, and a second such escape if the two are a pair.
func cutRune(raw []byte) (rune, []byte) {
	r := codeUnit(raw)
	raw = raw[4:]
	if !utf16.IsSurrogate(r) {
		return r, raw
	}
	if bytes.HasPrefix(raw, []byte(`\u`)) {
		r = utf16.DecodeRune(r, codeUnit(raw[2:]))
		if r != utf8.RuneError {
			return r, raw[6:]
		}
	}
	return '?', raw
}

func codeUnit(digits []byte) (r rune) {
	for _, c := range digits[:4] {
		r = r<<4 | rune(c&15+c>>6*9)
	}
	return r
}
