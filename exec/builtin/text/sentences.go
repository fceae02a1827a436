package text

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/exec/function"
	"github.com/gosql/gosql/internal/sqlerr"
)

func sentenceFunctions() []function.Def {
	str := types.String
	return []function.Def{{
		Name: "sentences", Usage: "sentences(str[, language[, country]])", HandlesNulls: true,
		Doc: "Splits str into sentences, and each into its words, at spaces and punctuation. " +
			"The rules are the same for every language but Thai, which is refused.",
		Examples: function.Shows("sentences('It runs. Is it fast?')", `[["It","runs"],["Is","it","fast"]]`),
		Bind:     signature(types.Array(types.Array(str)), 1, str, str, str), Compile: function.Stateless(function.EachRow(sentences)),
	}}
}

func sentences(out *columnar.Vector, args []*columnar.Vector, i int) error {
	r := row{args, i}
	if r.isNull(0) {
		out.SetNull(i)
		return nil
	}
	if len(args) > 1 && !r.isNull(1) && strings.EqualFold(r.text(1), "th") {
		return sqlerr.New(sqlerr.Unsupported, "sentences has no dictionary of Thai words")
	}
	lists := out.Children[0]
	words, firstList := lists.Children[0], lists.Len()
	for text := r.text(0); text != ""; {
		size := sentenceSize(text)
		firstWord := words.Len()
		for rest := text[:size]; ; {
			start := strings.IndexFunc(rest, isWordCharacter)
			if start < 0 {
				break
			}
			end := start + wordSize(rest[start:])
			if isDigit(rest[end-1]) && strings.HasPrefix(rest[end:], "%") {
				end++
			}
			// Java takes an amount together with the sign before it, and Spark then drops that as no word.
			if start == 0 || !isDigit(rest[start]) || strings.IndexByte("$#.", rest[start-1]) < 0 {
				words.AppendText(rest[start:end])
			}
			rest = rest[end:]
		}
		lists.SetList(lists.Grow(1), firstWord)
		text = text[size:]
	}
	out.SetList(i, firstList)
	return nil
}

// sentenceSize returns the bytes in the first sentence. A full stop ends one only before a space and no small letter or digit.
func sentenceSize(text string) int {
	const stops = ".!?。！？"
	for at := 0; ; {
		skipped := strings.IndexAny(text[at:], stops)
		if skipped < 0 {
			return len(text)
		}
		at += skipped
		closed := strings.TrimLeft(text[at:], stops+`"')]}`)
		rest := strings.TrimLeftFunc(closed, unicode.IsSpace)
		next, _ := utf8.DecodeRuneInString(rest)
		certain := strings.ContainsAny(text[at:len(text)-len(closed)], stops[1:])
		at = len(text) - len(rest)
		if certain || len(rest) < len(closed) && !unicode.IsLower(next) && !unicode.IsDigit(next) {
			return at
		}
	}
}

func isWordCharacter(c rune) bool {
	return unicode.IsLetter(c) || unicode.IsDigit(c)
}

// wordSize returns the bytes in the word that text starts with. Some punctuation joins two letters, and some two digits.
func wordSize(text string) int {
	var previous rune
	for at, c := range text {
		if !isWordCharacter(c) && !unicode.IsMark(c) {
			next, _ := utf8.DecodeRuneInString(text[at+1:])
			joinsLetters := unicode.IsLetter(previous) && unicode.IsLetter(next) && strings.ContainsRune(`-_'".`, c)
			joinsDigits := unicode.IsDigit(previous) && unicode.IsDigit(next) && strings.ContainsRune(`,'".`, c)
			if !joinsLetters && !joinsDigits {
				return at
			}
		}
		previous = c
	}
	return len(text)
}
