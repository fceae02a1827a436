package text

import (
	"encoding/binary"
	"math"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/gosql/gosql/catalyst/expr"
	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/exec/function"
	"github.com/gosql/gosql/internal/simd"
)

func editFunctions() []function.Def {
	return []function.Def{{
		Name: "replace", Usage: "replace(str, old[, new])",
		Doc:      "Replaces each old in str with new, or removes it.",
		Examples: function.Shows("replace('1-2-3', '-', ' + ')", "1 + 2 + 3"),
		Bind:     signature(types.String, 2, types.String, types.String, types.String), Compile: building(replace),
	}, {
		Name: "translate", Usage: "translate(str, from, to)", Infallible: true,
		Doc:      "Replaces each character that is in from with the one at the same position in to, or removes it if there is none.",
		Examples: function.Shows("translate('1.234,5', ',.', '.')", "1234.5"),
		Bind:     signature(types.String, 3, types.String, types.String, types.String), Compile: compileTranslate,
	}, {
		Name: "overlay", Usage: "overlay(value PLACING new FROM pos[ FOR len])",
		Doc:      "Puts new in place of len characters or bytes from position pos. By default len is the length of new.",
		Examples: function.Shows("overlay('abcdef' PLACING '--' FROM 2 FOR 3)", "a--ef"),
		Bind: func(b *function.Binder) (expr.Expr, error) {
			b.Arity(3, 4)
			if first, second := b.Type(0).Kind, b.Type(1).Kind; (first == types.KindBinary) != (second == types.KindBinary) {
				b.Fail("DATATYPE_MISMATCH.DATA_DIFF_TYPES", "the first two arguments must both be strings, or both be binary")
			}
			return signature(subject, 3, subject, subject, types.Int, types.Int)(b)
		},
		Compile: building(overlay),
	}, {
		Name: "reverse", Usage: "reverse(value)", Infallible: true,
		Doc:      "Returns the characters of a string, or the elements of an array, from the last to the first.",
		Examples: function.Shows("reverse('été!')", "!été"),
		Bind: func(b *function.Binder) (expr.Expr, error) {
			b.Arity(1, 1)
			if b.Type(0).Kind == types.KindArray {
				return b.Apply("array_reverse", b.Args...), nil
			}
			return b.Call(b.Expect(0, types.String)), nil
		},
		Compile: building(reverse),
	}, {
		Name: "char", Aliases: []string{"chr"}, Usage: "char(n)", Infallible: true,
		Doc:      "Returns the character whose code point is n modulo 256, or the empty string if n is negative.",
		Examples: function.Shows("char(233)", "é"),
		Bind:     signature(types.String, 1, types.BigInt),
		Compile: building(func(dst []byte, r row) ([]byte, error) {
			if n := columnar.Values[int64](r.args[0])[r.i]; n >= 0 {
				dst = utf8.AppendRune(dst, rune(n&0xff))
			}
			return dst, nil
		}),
	}, {
		Name: "quote", Usage: "quote(str)",
		Doc:      "Returns str between single quotes, with a backslash before each single quote in it.",
		Examples: function.Shows(`quote("o'clock")`, `'o\'clock'`),
		Bind:     signature(types.String, 1, types.String),
		Compile: building(func(dst []byte, r row) ([]byte, error) {
			return append(appendReplaced(append(dst, '\''), r.text(0), "'", `\'`), '\''), nil
		}),
	}, {
		Name: "soundex", Usage: "soundex(str)", Infallible: true,
		Doc:      "Returns the four-character Soundex code of an English name, or str if that starts with no ASCII letter.",
		Examples: function.Shows("soundex('Ashcraft')", "A261"),
		Bind:     signature(types.String, 1, types.String), Compile: building(soundex),
	}}
}

func appendReplaced(dst []byte, text, old, replacement string) []byte {
	for old != "" {
		before, after, found := strings.Cut(text, old)
		if !found {
			break
		}
		dst = append(append(dst, before...), replacement...)
		text = after
	}
	return append(dst, text...)
}

func replace(dst []byte, r row) ([]byte, error) {
	text := r.text(0)
	old := r.text(1)
	replacement := r.textOr(2, "")
	if old != "" && len(text)*len(replacement) > columnar.MaxLength {
		size := len(text) + strings.Count(text, old)*(len(replacement)-len(old))
		if err := columnar.CheckLength(int64(size)); err != nil {
			return nil, err
		}
	}
	if len(old) == 1 && len(replacement) <= 8 && len(text) <= shortText {
		return appendByteReplaced(dst, text, old[0], replacement), nil
	}
	return appendReplaced(dst, text, old, replacement), nil
}

// shortText is the length up to which a pass without branches beats searching.
const shortText = 128

// appendByteReplaced stores a whole word for each byte, and moves on by as much of it as counts.
func appendByteReplaced(dst []byte, text string, old byte, replacement string) []byte {
	var word uint64
	for i := range len(replacement) {
		word |= uint64(replacement[i]) << (8 * i)
	}
	at := len(dst)
	dst = slices.Grow(dst, 8*len(text))[:at+8*len(text)]
	for i := range len(text) {
		hit := -simd.Bit(text[i] == old)
		binary.LittleEndian.PutUint64(dst[at:at+8], uint64(text[i])&^uint64(hit)|word&uint64(hit))
		at += 1 + (len(replacement)-1)&hit
	}
	return dst[:at]
}

// A translation maps characters to others, or to 0 to remove them.
type translation struct {
	from, to string
	ascii    [utf8.RuneSelf]rune
	others   map[rune]rune
}

const untranslated = -1

func newTranslation(from, to string) *translation {
	t := &translation{from: strings.Clone(from), to: strings.Clone(to), others: map[rune]rune{}}
	simd.Fill(t.ascii[:], untranslated)
	targets := []rune(to)
	for i, c := range slices.Backward([]rune(from)) {
		var target rune
		if i < len(targets) {
			target = targets[i]
		}
		if c < utf8.RuneSelf {
			t.ascii[c] = target
		} else {
			t.others[c] = target
		}
	}
	return t
}

func compileTranslate(site *function.Site) (function.Kernel, error) {
	t := newTranslation("", "")
	return building(func(dst []byte, r row) ([]byte, error) {
		if r.text(1) != t.from || r.text(2) != t.to {
			t = newTranslation(r.text(1), r.text(2))
		}
		for _, c := range r.text(0) {
			target := rune(untranslated)
			if c < utf8.RuneSelf {
				target = t.ascii[c]
			} else if other, ok := t.others[c]; ok {
				target = other
			}
			if target == untranslated {
				dst = utf8.AppendRune(dst, c)
			} else if target != 0 {
				dst = utf8.AppendRune(dst, target)
			}
		}
		return dst, nil
	})(site)
}

func overlay(dst []byte, r row) ([]byte, error) {
	u := r.unit()
	text := r.text(0)
	pos := r.int(2)
	length := r.intOr(3, -1)
	if length < 0 {
		length = u.count(r.text(1))
	}
	from, to := u.substring(text, pos+length, math.MaxInt32)
	dst = append(dst, text[:u.skip(text, pos-1)]...)
	return append(append(dst, r.text(1)...), text[from:to]...), nil
}

func reverse(dst []byte, r row) ([]byte, error) {
	text := r.text(0)
	dst = append(dst, text...)
	if isASCII(text) {
		reversed := dst[len(dst)-len(text):]
		if len(text) < 8 {
			slices.Reverse(reversed)
			return dst, nil
		}
		for at := 0; at < len(text); at += 8 {
			from := min(at, len(text)-8)
			binary.BigEndian.PutUint64(reversed[len(text)-8-from:], wordAt(text, from))
		}
		return dst, nil
	}
	for end := len(dst); text != ""; {
		size := min(charSize(text[0]), len(text))
		end -= copy(dst[end-size:], text[:size])
		text = text[size:]
	}
	return dst, nil
}

func soundex(dst []byte, r row) ([]byte, error) {
	// A vowel, 0, lets a code repeat; H and W, 7, do not.
	const codes = "01230127022455012623017202"
	text := r.text(0)
	if text == "" || text[0]|0x20-'a' >= 26 {
		return append(dst, text...), nil
	}
	result := [4]byte{text[0] &^ 0x20, '0', '0', '0'}
	n := 1
	last := codes[text[0]|0x20-'a']
	for i := 1; i < len(text) && n < len(result); i++ {
		code := byte('0')
		if letter := text[i] | 0x20 - 'a'; letter < 26 {
			code = codes[letter]
		}
		if code == '7' {
			continue
		}
		if code != '0' && code != last {
			result[n] = code
			n++
		}
		last = code
	}
	return append(dst, result[:]...), nil
}
