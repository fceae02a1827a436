package pgfunction

import (
	"encoding/base64"
	"encoding/hex"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/gosql/gosql/catalyst/expr"
	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/exec/function"
	"github.com/gosql/gosql/internal/sqlerr"
	"github.com/gosql/gosql/sql/internal/dialect"
)

func texts() []function.Def {
	return []function.Def{
		Lowered("concat", 1, function.Many, func(b *function.Binder) expr.Expr {
			return b.Apply("concat_ws", slices.Insert(outputForms(b), 0, expr.Expr(expr.Text("")))...)
		}),
		Lowered("concat_ws", 2, function.Many, func(b *function.Binder) expr.Expr { return b.Apply("concat_ws", outputForms(b)...) }),
		trim("ltrim"), trim("rtrim"),
		Lowered("substring", 2, 3, substring),
		Lowered("substr", 2, 3, func(b *function.Binder) expr.Expr {
			adopt(b, 1, types.Int)
			return substring(b)
		}),
		Lowered("left", 2, 2, func(b *function.Binder) expr.Expr { return oneEnd(b, "left") }),
		Lowered("right", 2, 2, func(b *function.Binder) expr.Expr { return oneEnd(b, "right") }),
		Lowered("overlay", 3, 4, overlay),
		dialect.LetterByLetter("upper", unicode.ToUpper), dialect.LetterByLetter("lower", unicode.ToLower),
		renamed("strpos", "instr", 2, 2),
		renamed("starts_with", "startswith", 2, 2),
		renamed("gen_random_uuid", "uuid", 0, 0),
		Lowered("to_hex", 1, 1, func(b *function.Binder) expr.Expr {
			if b.Expect(0, types.BigInt, types.Int).Kind == types.KindInt {
				b.Args[0] = b.Apply("&", b.Args[0], expr.Int(types.BigInt, 1<<32-1))
			}
			return b.Apply("lower", b.Apply("hex", b.Args[0]))
		}),
		ByRow("chr", function.Takes(types.Int), 0, types.String, func(args []columnar.Value) (columnar.Value, error) {
			if r := rune(args[0].Int); r > 0 && utf8.ValidRune(r) {
				return columnar.StringValue(string(r)), nil
			}
			return null, sqlerr.New(invalidArgument, "%d is not the code of a character", args[0].Int)
		}),
		mapText("initcap", initcap), mapText("quote_ident", QuoteName),
		quoting("quote_literal", expr.Null(types.String)), quoting("quote_nullable", expr.Text("NULL")),
		mapText("quote text", quoteText),
		handlingNulls(withRows(Lowered("format", 1, function.Many, func(b *function.Binder) expr.Expr {
			b.Args = outputForms(b)
			return b.Call(types.String)
		}), format)),
		handlingNulls(ByRow("string_to_array", stringParams(3), 1, types.Array(types.String), splitText)),
		handlingNulls(ByRow("string_to_table", stringParams(3), 1, types.Array(types.String), splitText)),
		ByRow("encode", function.Takes(types.Binary, types.String), 0, types.String, encode),
		ByRow("decode", stringParams(2), 0, types.Binary, decode),
		Lowered("sha256", 1, 1, func(b *function.Binder) expr.Expr { return b.Apply("unhex", b.Apply("sha2", b.Args[0], integer(256))) }),
	}
}

func outputForms(b *function.Binder) []expr.Expr {
	forms := make([]expr.Expr, len(b.Args))
	for i, arg := range b.Args {
		forms[i] = outputForm(b, arg)
	}
	return forms
}

func mapText(name string, f func(string) string) function.Def {
	return ByRow(name, stringParams(1), 0, types.String, func(args []columnar.Value) (columnar.Value, error) {
		return columnar.StringValue(f(args[0].Text)), nil
	})
}

// trim declares a function whose arguments Spark takes the other way round.
func trim(name string) function.Def {
	return Lowered(name, 1, 2, func(b *function.Binder) expr.Expr {
		slices.Reverse(b.Args)
		return b.Apply(name, b.Args...)
	})
}

func substring(b *function.Binder) expr.Expr {
	if b.Type(1).Kind == types.KindString && len(b.Args) == 2 {
		return Own(b, "matched part", b.Args...)
	}
	if b.Type(1).Kind == types.KindString && b.Type(2).Kind == types.KindString {
		return Own(b, "matched part", b.Args[0], Own(b, "similar part", b.Args[1:]...))
	}
	b.Expect(1, types.Int)
	start := b.Args[1]
	early := expr.Compare(expr.OpLess, start, integer(1))
	first := expr.If(early, integer(1), start)
	if len(b.Args) == 2 {
		return b.Apply("substring", b.Args[0], first)
	}
	b.Expect(2, types.Int)
	count := required(b, b.Args[2], expr.Compare(expr.OpLess, b.Args[2], integer(0)), "the length of a substring cannot be negative")
	return b.Apply("substring", b.Args[0], first, expr.If(early, b.Apply("-", b.Apply("+", count, start), integer(1)), count))
}

func overlay(b *function.Binder) expr.Expr {
	b.Expect(2, types.Int)
	if len(b.Args) == 3 {
		b.Args = append(b.Args, b.Apply("length", b.Args[1]))
	}
	b.Expect(3, types.Int)
	before := Own(b, "substring", b.Args[0], integer(1), b.Apply("-", b.Args[2], integer(1)))
	after := Own(b, "substring", b.Args[0], b.Apply("+", b.Args[2], b.Args[3]))
	return b.Apply("concat", before, b.Args[1], after)
}

// oneEnd binds left or right, for which a negative count is that of the characters to leave out.
func oneEnd(b *function.Binder, name string) expr.Expr {
	b.Expect(0, types.String, types.Binary)
	b.Expect(1, types.Int)
	text, count := b.Args[0], b.Args[1]
	return b.Apply(name, text, expr.If(expr.Compare(expr.OpLess, count, integer(0)), b.Apply("+", b.Apply("length", text), count), count))
}

func initcap(text string) string {
	inWord := false
	return strings.Map(func(r rune) rune {
		continues := inWord
		inWord = unicode.IsLetter(r) || unicode.IsDigit(r)
		if continues {
			return unicode.ToLower(r)
		}
		return unicode.ToUpper(r)
	}, text)
}

// ReservedWords are the words that PostgreSQL does not take for the name of a column unless they are in quotes.
const ReservedWords = "all analyse analyze and any array as asc asymmetric authorization binary both case cast check " +
	"collate collation column concurrently constraint create cross current_catalog current_date current_role " +
	"current_schema current_time current_timestamp current_user default deferrable desc distinct do else end except " +
	"false fetch for foreign freeze from full grant group having ilike in initially inner intersect into is isnull " +
	"join lateral leading left like limit localtime localtimestamp natural not notnull null offset on only or order " +
	"outer overlaps placing primary references returning right select session_user similar some symmetric table " +
	"tablesample then to trailing true union unique user using variadic verbose when where window with"

// QuoteName returns a name as a statement must write it.
func QuoteName(name string) string {
	plain := name != "" && (name[0] < '0' || name[0] > '9') && strings.Trim(name, "abcdefghijklmnopqrstuvwxyz0123456789_") == ""
	if plain && !strings.Contains(" "+ReservedWords+" ", " "+name+" ") {
		return name
	}
	return `"` + strings.ReplaceAll(name, `"`, `""`) + `"`
}

func quoteText(text string) string {
	quoted := "'" + strings.ReplaceAll(text, "'", "''") + "'"
	if strings.Contains(text, `\`) {
		return "E" + strings.ReplaceAll(quoted, `\`, `\\`)
	}
	return quoted
}

func quoting(name string, ifNull expr.Expr) function.Def {
	return Lowered(name, 1, 1, func(b *function.Binder) expr.Expr {
		return expr.Coalesce(Own(b, "quote text", castTo(b, b.Args[0], types.String)), ifNull)
	})
}

// format fills in %s, %I and %L, each of which may have a position, a minus and a width.
func format(args []columnar.Value) (columnar.Value, error) {
	var out strings.Builder
	for rest, next := args[0].Text, 1; !args[0].Null; next++ {
		before, after, found := strings.Cut(rest, "%")
		out.WriteString(before)
		if !found {
			return columnar.StringValue(out.String()), nil
		}
		end := len(after) - len(strings.TrimLeft(after, "0123456789$-"))
		if end == len(after) || !strings.Contains("sIL%", after[end:end+1]) {
			return null, sqlerr.New(invalidArgument, "format takes %%s, %%I, %%L and %%%%, not %.10q", "%"+after)
		}
		flags, verb := after[:end], after[end]
		rest = after[end+1:]
		if verb == '%' {
			out.WriteByte('%')
			next--
			continue
		}
		if position, tail, ok := strings.Cut(flags, "$"); ok {
			next, _ = strconv.Atoi(position) // a bad position is 0, which is refused below
			flags = tail
		}
		width, err := strconv.ParseInt("0"+strings.TrimPrefix(flags, "-"), 10, 20)
		if next < 1 || next >= len(args) || err != nil || verb == 'I' && args[next].Null {
			return null, sqlerr.New(invalidArgument, "format cannot fill in %q from its arguments", "%"+after[:end+1])
		}
		text := formatted(args[next], verb)
		padding := strings.Repeat(" ", max(int(width)-utf8.RuneCountInString(text), 0))
		if strings.HasPrefix(flags, "-") {
			out.WriteString(text + padding)
		} else {
			out.WriteString(padding + text)
		}
	}
	return null, nil
}

func formatted(value columnar.Value, verb byte) string {
	switch {
	case verb == 'I':
		return QuoteName(value.Text)
	case verb == 'L' && value.Null:
		return "NULL"
	case verb == 'L':
		return quoteText(value.Text)
	}
	return value.Text
}

func splitText(args []columnar.Value) (columnar.Value, error) {
	var parts []string
	switch text, separator := args[0], args[1]; {
	case text.Null:
		return null, nil
	case text.Text == "":
	case !separator.Null && separator.Text == "":
		parts = []string{text.Text}
	default:
		parts = strings.Split(text.Text, separator.Text)
	}
	array := stringArray(parts)
	for i, part := range parts {
		array.Elems[i].Null = len(args) == 3 && !args[2].Null && part == args[2].Text
	}
	return array, nil
}

func unknownEncoding(name string) error {
	return sqlerr.New(invalidArgument, "the encoding must be hex or base64, not %.40q", name)
}

func encode(args []columnar.Value) (columnar.Value, error) {
	const lineLength = 76
	switch data := []byte(args[0].Text); strings.ToLower(args[1].Text) {
	case "hex":
		return columnar.StringValue(hex.EncodeToString(data)), nil
	case "base64":
		var lines []byte
		for line := range slices.Chunk(data, lineLength/4*3) {
			lines = base64.StdEncoding.AppendEncode(lines, line)
			if len(line) == lineLength/4*3 {
				lines = append(lines, '\n')
			}
		}
		return columnar.StringValue(string(lines)), nil
	}
	return null, unknownEncoding(args[1].Text)
}

func decode(args []columnar.Value) (columnar.Value, error) {
	read := hex.DecodeString
	if name := strings.ToLower(args[1].Text); name == "base64" {
		read = base64.StdEncoding.DecodeString
	} else if name != "hex" {
		return null, unknownEncoding(name)
	}
	data, err := read(strings.Join(strings.Fields(args[0].Text), ""))
	if err != nil {
		return null, sqlerr.New(invalidArgument, "%.100q is not valid %s", args[0].Text, args[1].Text)
	}
	return columnar.Value{Type: types.Binary, Text: string(data)}, nil
}
