package json

import (
	"bytes"
	"context"
	"strings"

	"github.com/gosql/gosql/internal/jsontext"
	"github.com/gosql/gosql/internal/sqlerr"
	"github.com/gosql/gosql/sources/internal/textfile"
)

const classMalformed = "MALFORMED_RECORD_IN_PARSING.WITHOUT_SUGGESTION"

// A file is the text of a JSON file, and how its records lie in it.
type file struct {
	*textfile.Text
	// inLines is set if no record spans lines. Any line is then a place to start, or to go on after a fault.
	inLines bool
	// cuts are some places between the records of any other file, if it has been read through.
	cuts []cut
	// surveyed tells that inference has read it all, and found it to be UTF-8.
	surveyed bool
	// recordSize is about how many bytes a record takes.
	recordSize int
}

// A cut is a place right after a record.
type cut struct {
	offset  int64
	inArray bool
}

// A split is a part of a file. Unless the file is in lines, it starts at a cut.
type split struct {
	textfile.Split
	InArray bool
}

func (f *file) splits(index int) (splits []split) {
	size, seekable := f.Size()
	if f.inLines {
		for _, part := range f.Splits(index, 0, textfile.SplitSize) {
			splits = append(splits, split{Split: part})
		}
		return splits
	}
	var from cut
	until := func(to, bytes int64) {
		splits = append(splits, split{textfile.Split{Index: index, From: from.offset, To: to, Bytes: bytes}, from.inArray})
	}
	for i := 0; seekable && i < len(f.cuts); i++ {
		until(f.cuts[i].offset, f.cuts[i].offset-from.offset)
		from = f.cuts[i]
	}
	until(textfile.End, size-from.offset)
	return splits
}

// inspect tells the layout from the start of the text, which is all of it if whole is set.
func (f *file) inspect(head []byte, whole bool, syntax jsontext.Syntax) {
	f.recordSize = 1 + len(head)/(1+bytes.Count(head, []byte("}\n"))+bytes.Count(head, []byte("}\r")))
	s := jsontext.Scanner{Syntax: syntax, Text: head}
	opening := s.Peek()
	start := s.At
	line, _, ended := bytes.Cut(head[start:], []byte("\n"))
	s.Skip(s.Value())
	switch {
	case opening == '[' || string(bytes.TrimSpace(line)) == "{":
	case !whole && (!ended || s.Truncated()):
	case s.Problem == "" && s.At > start+len(line):
	default:
		f.inLines = true
	}
	if opening == '[' {
		f.recordSize = 1 + len(head)/(1+bytes.Count(head, []byte("},")))
	}
}

// records steps through the records of a split: objects at the top level, or in an array that is.
type records struct {
	*readOptions
	shredder jsontext.Shredder
	// anyValue lets a record be something other than an object.
	anyValue bool

	ctx   context.Context
	file  *file
	lines textfile.Lines
	to    int64
	done  bool
	place
	// malformed are the records of the batch that were passed over. In PERMISSIVE mode each has a root
	// token of no kind.
	malformed int
}

// A place says which brackets are open between two records.
type place struct {
	inArray, first bool
}

func (r *records) open(ctx context.Context, f *file, s split) error {
	r.ctx = ctx
	r.file = f
	r.to = s.To
	r.done = false
	r.place = place{inArray: s.InArray}
	syntax := r.syntax
	syntax.OneLine = f.inLines
	r.shredder.SetSyntax(syntax)
	if f.inLines {
		r.shredder.Load(nil)
		return r.lines.Start(ctx, f.Text, s.Split)
	}
	err := r.lines.Open(ctx, f.Text, s.From)
	r.shredder.Load(r.lines.Data)
	return err
}

// offset returns where in the file the shredder is.
func (r *records) offset() int64 {
	return r.lines.Offset + int64(r.shredder.At)
}

// next shreds up to limit records, and returns how many. That is 0 at the end of the split.
func (r *records) next(limit int) (int, error) {
	s := &r.shredder
	s.Clear()
	r.malformed = 0
	for !r.done {
		from := s.At
		if err := r.shred(limit); err != nil {
			return 0, err
		}
		if !s.ASCII() && !r.file.surveyed {
			if err := r.file.CheckUTF8(r.ctx, s.Text[from:s.At], r.lines.Offset+int64(from), '\n'); err != nil {
				return 0, err
			}
		}
		if rows := len(s.Root().Tokens); rows > 0 || r.done {
			return rows, nil
		}
		if err := r.refill(); err != nil {
			return 0, err
		}
	}
	return 0, nil
}

func (r *records) refill() error {
	if r.file.inLines {
		lines, err := r.lines.Next()
		r.done = len(lines) == 0
		r.shredder.Load(lines)
		return err
	}
	r.done = r.lines.EOF
	if r.done {
		return nil
	}
	err := r.lines.Advance(r.shredder.At)
	r.shredder.Load(r.lines.Data)
	return err
}

// shred reads the whole records that the window has, up to limit.
func (r *records) shred(limit int) error {
	s, root := &r.shredder, r.shredder.Root()
	inLines := r.file.inLines
	for len(root.Tokens) < limit {
		if !inLines && r.offset() >= r.to {
			r.done = true
			break
		}
		begin, before := s.At, r.place
		more := r.step()
		if !inLines && !r.lines.EOF && s.At >= len(s.Text) { // the rest may be in the next window
			s.Undo(begin)
			s.Seek(begin)
			r.place = before
			break
		}
		if s.Problem != "" {
			if err := r.passOver(begin); err != nil {
				return err
			}
		} else if !more {
			break
		}
	}
	return nil
}

// step reads one record, or one bracket or line feed between records. It reports false at the end of the text.
func (r *records) step() bool {
	s := &r.shredder
	c := s.Peek()
	switch {
	case r.inArray:
		r.inArray = s.Element(r.first)
		r.first = false
		if !r.inArray {
			return true
		}
		c = s.Peek()
	case s.At >= len(s.Text):
		return false
	case c == '\n':
		s.At++
		return true
	case c == '[':
		s.At, r.inArray, r.first = s.At+1, true, true
		return true
	}
	if c != '{' && !r.anyValue {
		s.Fail(s.At, "expected a record in braces")
	} else if s.Problem == "" && s.Shred() && s.OneLine && !r.inArray && s.At < len(s.Text) && s.Text[s.At] == '\n' {
		s.At++
	}
	return true
}

// passOver deals with a syntax error in the record from begin.
func (r *records) passOver(begin int) error {
	s := &r.shredder
	if r.mode == failFast || !r.file.inLines {
		return r.syntaxError()
	}
	s.Undo(begin)
	r.malformed++
	if r.mode == permissive {
		s.AddAbsent(begin)
	}
	r.place = place{}
	s.Seek(s.At + len(firstLine(s.Text[min(s.At, len(s.Text)):])))
	return nil
}

func firstLine(text []byte) []byte {
	line, _, _ := bytes.Cut(text, []byte("\n"))
	return line
}

func (r *records) syntaxError() error {
	hint := "In a file of one record a line, the option mode 'PERMISSIVE' or 'DROPMALFORMED' passes over such records, as in FROM 'file.json' WITH (mode 'PERMISSIVE')."
	s := &r.shredder
	before := bytes.TrimSpace(s.Text[:s.At])
	rest := string(s.Text[s.At:min(s.At+2, len(s.Text))])
	switch {
	case rest == "//" || rest == "/*":
		hint = "JSON has no comments. The option allowComments passes over them."
	case rest == "``":
		hint = "Remove the Markdown fence from around the JSON."
	case bytes.HasSuffix(before, []byte(",")) && strings.IndexAny(rest, "]}") == 0:
		hint = "Remove the comma before the closing bracket."
	case r.file.inLines && (strings.HasPrefix(rest, "\n") || rest == "\r\n"):
		hint += " If records span lines, set the option multiLine."
	}
	return r.errorAt(s.At, s.Explain(), hint)
}

// errorAt returns the error for a problem at a position in the window.
func (r *records) errorAt(at int, problem, hint string) error {
	line, column, err := r.file.Position(r.ctx, r.lines.Offset+int64(at), '\n')
	if err != nil {
		return err
	}
	return sqlerr.New(classMalformed, "%s, line %d, column %d: %s", r.file.Path, line, column, problem).WithHint(hint)
}

// source returns the text of the record that has a root token.
func (r *records) source(s *jsontext.Scanner, root jsontext.Token) []byte {
	if root.Kind() < jsontext.Object {
		return bytes.TrimSuffix(firstLine(s.Text[root.Start():]), []byte("\r"))
	}
	s.Enter(root)
	s.Skip(root)
	return s.Text[root.Start():s.At]
}
