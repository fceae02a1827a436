package text

import (
	"bytes"
	"encoding/binary"
	"errors"
	"math"
	"strconv"

	"github.com/gosql/gosql/internal/memory"
)

// Trim drops the spaces and ASCII control characters around b, as CAST does before it reads an integer or a boolean.
func Trim(b []byte) []byte {
	for len(b) > 0 && (b[0] <= ' ' || b[0] == 0x7F) {
		b = b[1:]
	}
	for len(b) > 0 && (b[len(b)-1] <= ' ' || b[len(b)-1] == 0x7F) {
		b = b[:len(b)-1]
	}
	return b
}

// TrimSpace is like [Trim] but keeps DEL, as Java's trim does.
func TrimSpace(b []byte) []byte {
	for len(b) > 0 && b[0] <= ' ' {
		b = b[1:]
	}
	for len(b) > 0 && b[len(b)-1] <= ' ' {
		b = b[:len(b)-1]
	}
	return b
}

func cutSign(b []byte) (rest []byte, negative bool) {
	if len(b) > 0 && (b[0] == '-' || b[0] == '+') {
		return b[1:], b[0] == '-'
	}
	return b, false
}

// maxDigits is the most digits that always fit a uint64.
const maxDigits = 19

// readDigits appends the digits at the start of b to x, wrapping around, and returns what follows them.
func readDigits(x uint64, b []byte) (uint64, []byte) {
	const each = 0x0101010101010101
	for len(b) >= 8 {
		word := binary.LittleEndian.Uint64(b) - '0'*each
		if (word|(word+0x76*each))&(0x80*each) != 0 {
			break
		}
		// Neighbouring digits are joined into pairs, fours and then the eight.
		word = (word*10 + word>>8) & 0x00FF00FF00FF00FF
		word = (word*100 + word>>16) & 0x0000FFFF0000FFFF
		x, b = x*1e8+(word*10000+word>>32)&0xFFFFFFFF, b[8:]
	}
	for i, c := range b {
		if c-'0' > 9 {
			return x, b[i:]
		}
		x = x*10 + uint64(c-'0')
	}
	return x, nil
}

// ParseInt reads an optional sign and digits, and nothing else. It reports false if they do not fit.
func ParseInt(b []byte) (int64, bool) {
	digits, negative := cutSign(b)
	for len(digits) > maxDigits && digits[0] == '0' {
		digits = digits[1:]
	}
	x, rest := readDigits(0, digits)
	ok := len(rest) == 0 && len(digits) > 0 && len(digits) <= maxDigits
	if negative {
		return -int64(x), ok && x <= 1<<63
	}
	return int64(x), ok && x < 1<<63
}

// ParseTruncatedInt is like [ParseInt], but drops a fraction, as CAST does with ANSI mode off.
func ParseTruncatedInt(b []byte) (int64, bool) {
	whole, fraction, found := bytes.Cut(b, []byte("."))
	if _, rest := readDigits(0, fraction); len(rest) > 0 {
		return 0, false
	}
	if digits, _ := cutSign(whole); found && len(digits) == 0 {
		return 0, true
	}
	return ParseInt(whole)
}

// ParseBool reads true, t, yes, y or 1, or false, f, no, n or 0, in any letter case.
func ParseBool(b []byte) (value, ok bool) {
	var buffer [8]byte
	switch string(lower(&buffer, b)) {
	case "true", "t", "yes", "y", "1":
		return true, true
	case "false", "f", "no", "n", "0":
		return false, true
	}
	return false, false
}

// lower returns b with its ASCII letters in lower case, or nil if it is longer than the buffer.
func lower(buffer *[8]byte, b []byte) []byte {
	if len(b) > len(buffer) {
		return nil
	}
	for i, c := range b {
		if c-'A' < 26 {
			c += 'a' - 'A'
		}
		buffer[i] = c
	}
	return buffer[:len(b)]
}

// exactPowers are the powers of ten that a double holds exactly.
var exactPowers = [...]float64{
	1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19,
}

// readPlain reads digits with an optional sign and point, if there are few enough to fit.
func readPlain(b []byte) (digits uint64, scale int, sign float64, ok bool) {
	b, negative := cutSign(b)
	digits, rest := readDigits(0, b)
	count := len(b) - len(rest)
	if len(rest) > 0 && rest[0] == '.' {
		scale = len(rest) - 1
		digits, rest = readDigits(digits, rest[1:])
	}
	sign = 1
	if negative {
		sign = -1
	}
	return digits, scale, sign, len(rest) == 0 && count+scale > 0 && count+scale <= maxDigits
}

// ParseDouble returns the double nearest to b. It takes what CAST does: Java's forms, with their
// d or f suffix and any white space around them, and NaN, Inf and Infinity in any letter case.
func ParseDouble(b []byte) (float64, bool) {
	// One division of two exact numbers rounds correctly.
	if digits, scale, sign, ok := readPlain(b); ok && digits <= 1<<53 {
		return sign * float64(int64(digits)) / exactPowers[scale], true
	}
	return parseFloating(b, 64)
}

// ParseFloat is like [ParseDouble].
func ParseFloat(b []byte) (float32, bool) {
	if digits, scale, sign, ok := readPlain(b); ok && digits <= 1<<24 && scale <= 10 {
		return float32(sign) * float32(int64(digits)) / float32(exactPowers[scale]), true
	}
	x, ok := parseFloating(b, 32)
	return float32(x), ok
}

func parseFloating(b []byte, bits int) (float64, bool) {
	b = TrimSpace(b)
	body, negative := cutSign(b)
	if len(body) == 0 {
		return 0, false
	}
	if body[0]-'0' > 9 && body[0] != '.' {
		return parseSpecial(body, negative, len(body) < len(b))
	}
	if last := b[len(b)-1] | 0x20; last == 'd' || last == 'f' {
		b = b[:len(b)-1]
	}
	if bytes.IndexByte(b, '_') >= 0 { // Go takes these, and Java does not
		return 0, false
	}
	x, err := strconv.ParseFloat(memory.String(b), bits)
	return x, err == nil || errors.Is(err, strconv.ErrRange)
}

func parseSpecial(word []byte, negative, signed bool) (float64, bool) {
	var buffer [8]byte
	switch string(lower(&buffer, word)) {
	case "nan":
		return math.NaN(), !signed || string(word) == "NaN"
	case "inf", "infinity":
		if negative {
			return math.Inf(-1), true
		}
		return math.Inf(1), true
	}
	return 0, false
}
