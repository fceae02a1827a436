package text

import (
	"encoding/base64"
	"encoding/hex"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/gosql/gosql/catalyst/expr"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/exec/function"
	"github.com/gosql/gosql/internal/memory"
	"github.com/gosql/gosql/internal/sqlerr"
)

func binaryFunctions() []function.Def {
	toBinary := function.Def{
		Name: "to_binary", Usage: "to_binary(str[, format])",
		Doc:      "Returns the bytes that str spells in a constant format: 'hex', the default, 'base64' or 'utf-8'.",
		Examples: function.Shows("to_binary('676f')", "go"),
		Bind:     bindToBinary, Compile: building(toBinary),
	}
	return []function.Def{toBinary, function.TryForm(toBinary, "try_to_binary('6z')"), {
		Name: "base64", Usage: "base64(binary)",
		Doc:      "Writes binary in Base64, in lines of 76 characters.",
		Examples: function.Shows("base64('gosql')", "Z29zcWw="),
		Bind:     signature(types.String, 1, types.Binary),
		Compile: building(func(dst []byte, r row) ([]byte, error) {
			const bytesPerLine = 76 / 4 * 3
			lineEnd := ""
			for line := range slices.Chunk(r.bytes(0), bytesPerLine) {
				dst = base64.StdEncoding.AppendEncode(append(dst, lineEnd...), line)
				lineEnd = "\r\n"
			}
			return dst, nil
		}),
	}, {
		Name: "unbase64", Usage: "unbase64(str)",
		Doc:      "Returns the bytes that str spells in Base64. Characters outside that alphabet are skipped.",
		Examples: function.Shows("unbase64('Z29zcWw=')", "gosql"),
		Bind:     signature(types.Binary, 1, types.String),
		Compile:  building(func(dst []byte, r row) ([]byte, error) { return appendUnbase64(dst, r.text(0), false) }),
	}}
}

func bindToBinary(b *function.Binder) (expr.Expr, error) {
	b.Arity(1, 2)
	b.Expect(0, types.String)
	b.Args = append(b.Args, expr.Text("hex"))[:2]
	b.Expect(1, types.String)
	format := b.Constant(1)
	switch name := strings.ToLower(format.Text); {
	case name == "utf-8" || name == "utf8":
		return b.Apply("encode", b.Args[0], expr.Text("UTF-8")), nil
	case name == "hex" || name == "base64":
		b.Args[1] = expr.Text(name)
		return b.Call(types.Binary), nil
	case !format.Null && b.Mode != expr.Try:
		b.Fail("DATATYPE_MISMATCH.INVALID_ARG_VALUE", "the format must be 'hex', 'base64' or 'utf-8', not %q", format.Text)
	}
	return expr.Null(types.Binary), nil
}

func notInFormat(text, format string) error {
	return sqlerr.New("CONVERSION_INVALID_INPUT", "%q is not valid %s", text, format).WithHint("try_to_binary returns NULL instead")
}

func toBinary(dst []byte, r row) ([]byte, error) {
	digits := r.bytes(0)
	if r.text(1) == "base64" {
		return appendUnbase64(dst, r.text(0), true)
	}
	if len(digits)%2 == 1 {
		digits = append([]byte{'0'}, digits...)
	}
	dst, err := hex.AppendDecode(dst, digits)
	if err != nil {
		return nil, notInFormat(r.text(0), "hex")
	}
	return dst, nil
}

// appendUnbase64 takes text with its padding or without. It skips white space, and unless strict any other foreign character.
func appendUnbase64(dst []byte, text string, strict bool) ([]byte, error) {
	if decoded, err := base64.StdEncoding.AppendDecode(dst, memory.StringBytes(text)); err == nil {
		return decoded, nil
	}
	digits := strings.Map(func(c rune) rune {
		inAlphabet := c < utf8.RuneSelf && (unicode.IsLetter(c) || unicode.IsDigit(c) || strings.ContainsRune("+/=", c))
		if inAlphabet || strict && !unicode.IsSpace(c) {
			return c
		}
		return -1
	}, text)
	encoding := base64.RawStdEncoding
	if strings.Contains(digits, "=") {
		encoding = base64.StdEncoding
	}
	dst, err := encoding.AppendDecode(dst, memory.StringBytes(digits))
	if err != nil || strings.HasSuffix(digits, "==") && !strings.Contains(text, "==") {
		return nil, notInFormat(text, "Base64")
	}
	return dst, nil
}
