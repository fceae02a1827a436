package repl

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/reeflective/readline"
)

// lookupLimit is how long completion waits for the columns of tables.
const lookupLimit = 2 * time.Second

// An offer is what may stand in place of the word before the cursor.
type offer struct {
	word       string
	candidates []readline.Completion
	offered    map[string]bool
}

func newOffer(word string) *offer {
	return &offer{word: word, offered: map[string]bool{}}
}

// add offers those of the values that the word begins, and that are safe to show.
func (o *offer) add(kind string, values ...string) {
	for _, value := range values {
		if !o.offered[value] && strings.HasPrefix(strings.ToLower(value), strings.ToLower(o.word)) && !strings.ContainsFunc(value, unicode.IsControl) {
			o.offered[value] = true
			o.candidates = append(o.candidates, readline.Completion{Value: value, Display: value, Tag: kind})
		}
	}
}

func (r *repl) completions(ctx context.Context, before, after string) readline.Completions {
	ctx, cancel := context.WithTimeout(ctx, lookupLimit)
	defer cancel()
	o := r.offer(ctx, before, after)
	// Without a prefix the editor would replace all back to the last space, so the last character serves as one.
	if last, _ := utf8.DecodeLastRuneInString(before); o.word == "" && before != "" && !unicode.IsSpace(last) {
		o.word = string(last)
		for i := range o.candidates {
			o.candidates[i].Value = o.word + o.candidates[i].Value
		}
	}
	completions := readline.CompleteRaw(o.candidates)
	completions.PREFIX = o.word
	return completions
}

// offer takes the text before and after the cursor. A catalog or a file that cannot be read offers nothing.
func (r *repl) offer(ctx context.Context, before, after string) *offer {
	tables, functions, _ := r.Session.Vocabulary(ctx)
	if strings.HasPrefix(strings.TrimSpace(before), `\`) {
		return offerCommand(strings.TrimLeft(before, " \t"), tables, functions)
	}
	o := newOffer("")
	pieces := lexemes(before)
	if len(pieces) > 0 {
		switch last := pieces[len(pieces)-1]; {
		case isString(last):
			return offerPaths(last[1:], last[:1])
		case isComment(last):
			return o
		case isName(last):
			o.word, pieces = last, pieces[:len(pieces)-1]
		}
	}
	previous := ""
	pieces = significant(pieces)
	if len(pieces) > 0 {
		previous = strings.ToUpper(pieces[len(pieces)-1])
	}
	switch previous {
	case "", ";":
		o.addKeywords(strings.Fields("ALTER CACHE CLEAR COPY CREATE DECLARE DESCRIBE DROP EXPLAIN FROM INSERT REFRESH RESET SELECT SET SHOW SUMMARIZE TABLE TRUNCATE UNCACHE USE VALUES WITH"))
		return o
	case "FROM", "JOIN", "TABLE", "INTO", "VIEW", "DESCRIBE", "SUMMARIZE":
		o.add("tables", tables...)
		if len(o.candidates) > 0 || o.word == "" {
			return o
		}
	}
	r.addColumns(ctx, o, significant(lexemes(before+after)), tables)
	if o.word != "" {
		o.add("tables", tables...)
		o.addKeywords(keywords())
		o.add("functions", functions...)
	}
	return o
}

// addKeywords offers them in lower case to one who types so.
func (o *offer) addKeywords(words []string) {
	for _, word := range words {
		if o.word != strings.ToUpper(o.word) {
			word = strings.ToLower(word)
		}
		o.add("keywords", word)
	}
}

// addColumns offers the columns of the tables and files that the statement names.
func (r *repl) addColumns(ctx context.Context, o *offer, pieces, tables []string) {
	qualifier := o.word[:strings.LastIndexByte(o.word, '.')+1]
	for i, piece := range pieces {
		isFile := isString(piece) && i > 0 && (strings.EqualFold(pieces[i-1], "FROM") || strings.EqualFold(pieces[i-1], "JOIN"))
		if !isFile && !slices.Contains(tables, strings.ToLower(strings.ReplaceAll(piece, "`", ""))) {
			continue
		}
		names := pieces[i:min(i+2, len(pieces))]
		if strings.EqualFold(names[len(names)-1], "AS") {
			names = pieces[i:min(i+3, len(pieces))]
		}
		if qualifier != "" && !slices.ContainsFunc(names, func(name string) bool { return strings.EqualFold(name+".", qualifier) }) {
			continue
		}
		frame, err := r.Session.SQL(ctx, "SELECT * FROM "+piece)
		if err != nil {
			continue
		}
		schema, _ := frame.Schema(ctx)
		for _, field := range schema {
			o.add("columns", qualifier+quoteName(field.Name))
		}
	}
}

func offerCommand(line string, tables, functions []string) *offer {
	name, argument, hasArgument := strings.Cut(line, " ")
	if !hasArgument {
		o := newOffer(name)
		for _, c := range commands() {
			o.add("commands", c.name)
		}
		return o
	}
	o := newOffer(strings.TrimLeft(argument, " "))
	switch name {
	case `\i`, `\o`:
		return offerPaths(o.word, "")
	case `\d`, `\dt`:
		o.add("tables", tables...)
	case `\df`:
		o.add("functions", functions...)
	case `\format`:
		o.add("formats", "table", "csv", "json", "markdown", "hive")
	case `\chart`:
		o.add("charts", "bar", "line")
	case `\x`, `\timing`:
		o.add("values", "on", "off")
	}
	return o
}

// offerPaths completes the last part of a path, and ends that of a file with closer.
func offerPaths(path, closer string) *offer {
	folder, base := filepath.Split(path)
	o := newOffer(base)
	entries, _ := os.ReadDir(filepath.Clean(filePath(folder)))
	for _, entry := range entries {
		switch name := entry.Name(); {
		case name[0] == '.' && base == "", closer != "" && strings.ContainsAny(name, closer+`\`):
		case entry.IsDir():
			o.add("files", name+"/")
		default:
			o.add("files", name+closer)
		}
	}
	return o
}

func significant(pieces []string) []string {
	return slices.DeleteFunc(pieces, func(piece string) bool { return isComment(piece) || strings.TrimSpace(piece) == "" })
}

func isWordRune(r rune) bool {
	return r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r)
}

func isName(piece string) bool {
	first, _ := utf8.DecodeRuneInString(piece)
	return first == '`' || isWordRune(first)
}

func quoteName(name string) string {
	if strings.ContainsFunc(name, func(r rune) bool { return r > unicode.MaxASCII || !isWordRune(r) }) {
		return "`" + strings.ReplaceAll(name, "`", "``") + "`"
	}
	return name
}
