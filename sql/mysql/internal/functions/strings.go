package functions

import (
	"encoding/base64"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/gosql/gosql/catalyst/expr"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/exec/function"
	"github.com/gosql/gosql/sql/internal/dialect"
)

func stringFunctions() []function.Def {
	return []function.Def{
		define("concat", "a*", bindConcat), same("ltrim", "u"), same("rtrim", "u"),
		like("upper,ucase", "s", Prefix+"upper letters"), dialect.LetterByLetter(Prefix+"upper letters", unicode.ToUpper),
		like("lower,lcase", "s", Prefix+"lower letters"), dialect.LetterByLetter(Prefix+"lower letters", unicode.ToLower),
		same("left", "si"), same("right", "si"), same("reverse", "s"), same("repeat", "ui"), same("space", "i"),
		same("replace", "uuu"), same("instr", "ss"), same("octet_length,length", "b"),
		same("bit_length", "b"), same("char_length,character_length", "s"), same("unhex", "u"), same("uuid", ""),
		same("md5", "b"), same("sha1,sha", "b"), same("sha2", "bi"), same("crc32", "b"), same("concat_ws", "uu*"),
		like("database,schema", "", "current_database"),
		define("substring,substr,mid", "si|i", bindSubstring),
		define("trim", "u|ua", func(b binder, x []expr.Expr) expr.Expr {
			if len(x) == 1 {
				return b.Apply("trim", x[0])
			}
			return b.own("trim string", append(x, expr.Text("BOTH"))[:3]...)
		}),
		define("elt", "iu*", func(b binder, x []expr.Expr) expr.Expr {
			b.Mode = expr.Legacy // an index out of range gives NULL
			return b.Apply("elt", x...)
		}),
		define("lpad", "si|s", padding("lpad")),
		define("rpad", "si|s", padding("rpad")),
		computed("trim string", "uuu", types.String, trimString),
		computed("substring from", "sl|l", types.String, substring),
		computed("locate,position", "ss|l", types.BigInt, locate),
		computed("find_in_set", "uu", types.BigInt, findInSet),
		computed("insert", "slls", types.String, insert),
		computed("substring_index", "uul", types.String, substringIndex),
		computed("strcmp", "uu", types.BigInt, func(r *row) { r.setLong(int64(strings.Compare(r.text(0), r.text(1)))) }),
		computed("ascii", "b", types.BigInt, func(r *row) { r.setLong(bigEndian(r.text(0)[:min(len(r.text(0)), 1)])) }),
		computed("ord", "s", types.BigInt, func(r *row) { r.setLong(bigEndian(r.text(0)[:offsetOf(r.text(0), 1)])) }),
		define("char", "l*", func(b binder, x []expr.Expr) expr.Expr {
			for i := range x {
				x[i] = expr.Coalesce(b.own("code bytes", x[i]), expr.Text(""))
			}
			return b.Apply("concat", x...)
		}),
		computed("code bytes", "l", types.String, codeBytes),
		define("quote", "u", func(b binder, x []expr.Expr) expr.Expr {
			return expr.Coalesce(b.own("in quotes", x[0]), expr.Text("NULL"))
		}),
		computed("in quotes", "u", types.String, inQuotes),
		computed("to_base64", "b", types.String, toBase64),
		computed("from_base64", "u", types.Binary, func(r *row) {
			decoded, err := base64.StdEncoding.AppendDecode(r.scratch[:0], []byte(strings.Join(strings.Fields(r.text(0)), "")))
			r.setBuilt(decoded)
			if err != nil {
				r.setNull()
			}
		}),
	}
}

// bindConcat gives bytes if a part is bytes, though a hexadecimal literal gives way to a column of text.
func bindConcat(b binder, x []expr.Expr) expr.Expr {
	hasText := slices.ContainsFunc(x, func(e expr.Expr) bool { return e.Type().Kind == types.KindString && expr.Any(e, isColumn) })
	letter := byte('u')
	if slices.ContainsFunc(x, isBinaryString) || slices.ContainsFunc(x, isHexLiteral) && !hasText {
		letter = 'b'
	}
	for i := range x {
		x[i] = b.convert(x[i], letter)
	}
	return b.Apply("concat", x...)
}

// bindSubstring uses the built-in function where it agrees with MySQL: from a positive position.
func bindSubstring(b binder, x []expr.Expr) expr.Expr {
	if from, ok := b.constant(x[1]); ok && from.Int > 0 {
		return b.Apply("substring", x...)
	}
	return b.own("substring from", x...)
}

// offsetOf returns where the first count characters of text end.
func offsetOf(text string, count int64) int {
	for offset := range text {
		if count <= 0 {
			return offset
		}
		count--
	}
	return len(text)
}

func length(text string) int64 {
	return int64(utf8.RuneCountInString(text))
}

func substring(r *row) {
	text := r.text(0)
	from := r.long(1)
	if from < 0 {
		from += length(text) + 1
	}
	if from <= 0 {
		r.setText("")
		return
	}
	text = text[offsetOf(text, from-1):]
	if len(r.args) == 3 {
		text = text[:offsetOf(text, r.long(2))]
	}
	r.setText(text)
}

// padding binds LPAD or RPAD, which is NULL for a negative length, and empty if it would pad with nothing.
func padding(builtIn string) binding {
	return func(b binder, x []expr.Expr) expr.Expr {
		return b.onceEach(x, nil, func(x []expr.Expr) expr.Expr {
			padded := b.Apply(builtIn, x...)
			if len(x) == 3 {
				padded = expr.If(expr.And(b.Apply("=", x[2], expr.Text("")), b.Apply(">", x[1], b.Apply("length", x[0]))), expr.Text(""), padded)
			}
			return expr.If(b.Apply("<", x[1], integer(0)), expr.Null(types.String), padded)
		})
	}
}

// substringIndex counts delimiters that do not overlap, as those of the built-in function may.
func substringIndex(r *row) {
	text := r.text(0)
	delimiter := r.text(1)
	count := r.long(2)
	if delimiter == "" || count == 0 {
		r.setText("")
		return
	}
	skipped := count
	if count < 0 {
		skipped += int64(strings.Count(text, delimiter)) + 1
	}
	rest, found := text, true
	for ; skipped > 0 && found; skipped-- {
		_, rest, found = strings.Cut(rest, delimiter)
	}
	switch {
	case count < 0:
		text = rest
	case found:
		text = text[:len(text)-len(rest)-len(delimiter)]
	}
	r.setText(text)
}

// trimString removes repeats of a whole string, where the built-in function takes a set of characters.
func trimString(r *row) {
	text := r.text(0)
	unwanted := r.text(1)
	side := r.text(2)
	for found := unwanted != "" && side != "TRAILING"; found; {
		text, found = strings.CutPrefix(text, unwanted)
	}
	for found := unwanted != "" && side != "LEADING"; found; {
		text, found = strings.CutSuffix(text, unwanted)
	}
	r.setText(text)
}

func locate(r *row) {
	text := r.text(1)
	from := int64(1)
	if len(r.args) == 3 {
		from = r.long(2)
	}
	r.setLong(0)
	if from < 1 || from > 1 && from > length(text)+1 {
		return
	}
	text = text[offsetOf(text, from-1):]
	if at := strings.Index(text, r.text(0)); at >= 0 {
		r.setLong(from + length(text[:at]))
	}
}

func findInSet(r *row) {
	r.setLong(0)
	position := int64(0)
	for item := range strings.SplitSeq(r.text(1), ",") {
		position++
		if item == r.text(0) && r.text(1) != "" {
			r.setLong(position)
			return
		}
	}
}

func insert(r *row) {
	text := r.text(0)
	from := r.long(1)
	count := r.long(2)
	if from < 1 || from > length(text) {
		r.setText(text)
		return
	}
	start := offsetOf(text, from-1)
	end := len(text)
	if count >= 0 {
		end = start + offsetOf(text[start:], count)
	}
	r.setBuilt(append(append(append(r.scratch[:0], text[:start]...), r.text(3)...), text[end:]...))
}

func bigEndian(text string) (n int64) {
	for i := range len(text) {
		n = n<<8 | int64(text[i])
	}
	return n
}

// codeBytes writes the low four bytes of a number, without the zeros before them.
func codeBytes(r *row) {
	code := uint32(r.long(0))
	out := r.scratch[:0]
	for shift := 24; shift >= 0; shift -= 8 {
		if code>>shift != 0 || shift == 0 {
			out = append(out, byte(code>>shift))
		}
	}
	r.setBuilt(out)
}

func inQuotes(r *row) {
	const special, escaped = "\\'\x00\x1a", `\'0Z`
	out := append(r.scratch[:0], '\'')
	for _, c := range []byte(r.text(0)) {
		if at := strings.IndexByte(special, c); at >= 0 {
			out = append(out, '\\')
			c = escaped[at]
		}
		out = append(out, c)
	}
	r.setBuilt(append(out, '\''))
}

func toBase64(r *row) {
	const bytesPerLine = 57
	value := r.args[0].Bytes(r.i)
	out := r.scratch[:0]
	for len(value) > bytesPerLine {
		out = append(base64.StdEncoding.AppendEncode(out, value[:bytesPerLine]), '\n')
		value = value[bytesPerLine:]
	}
	r.setBuilt(base64.StdEncoding.AppendEncode(out, value))
}
