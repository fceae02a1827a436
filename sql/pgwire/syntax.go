package pgwire

import (
	"slices"
	"strings"

	"github.com/gosql/gosql/catalyst/ast"
	"github.com/gosql/gosql/internal/sqlerr"
	"github.com/gosql/gosql/sql/internal/engine"
	"github.com/gosql/gosql/sql/parser"
	"github.com/gosql/gosql/sql/postgres"
)

// A reader parses the statements that are about the connection: transactions, cursors, prepared
// statements, settings and COPY. They are the same in every dialect. Its errors unwind by panic.
type reader struct {
	c        *conn
	source   *sqlerr.Source
	spelling parser.Options
	// token is the next one.
	token parser.Token
	// next is where the following statement starts, once that is known.
	next int
}

func (c *conn) newReader(source *sqlerr.Source, offset int) *reader {
	r := &reader{c: c, source: source, spelling: parser.Options{Postgres: true}}
	for r.seek(offset); r.token.Word == ";"; {
		r.advance()
	}
	return r
}

// blankFrom reports whether source has no statement after offset.
func (c *conn) blankFrom(source *sqlerr.Source, offset int) bool {
	return offset == len(source.Text) || c.newReader(source, offset).token.Kind == parser.EndToken
}

// parse returns the statement at offset, and where the next one starts.
func (c *conn) parse(source *sqlerr.Source, offset int) (s *statement, next int, err error) {
	defer sqlerr.Recover(&err)
	r := c.newReader(source, offset)
	s = r.control()
	if s == nil {
		node, next := r.dialectAt(source, offset)
		return &statement{node: node}, next, nil
	}
	if r.next == 0 {
		if r.token.Kind != parser.EndToken {
			r.fail("the end of the statement")
		}
		r.next = r.token.Pos.End
	}
	return s, r.next, nil
}

// control returns nil for a statement that is the dialect's.
func (r *reader) control() *statement {
	switch r.advance().Word {
	case "BEGIN":
		if r.atEnd() || r.at("WORK", "TRANSACTION", "ISOLATION", "READ", "NOT", "DEFERRABLE") {
			r.accept("WORK", "TRANSACTION")
			return r.begin("BEGIN")
		}
	case "START":
		r.expect("TRANSACTION")
		return r.begin("START TRANSACTION")
	case "COMMIT", "END":
		r.accept("WORK", "TRANSACTION")
		return r.finish(true)
	case "ROLLBACK", "ABORT":
		r.accept("WORK", "TRANSACTION")
		if r.accept("TO") {
			return r.rollbackTo()
		}
		return r.finish(false)
	case "SAVEPOINT":
		return r.savepoint()
	case "RELEASE":
		return r.release()
	case "DECLARE":
		return r.declare()
	case "FETCH":
		return r.fetch(false)
	case "MOVE":
		return r.fetch(true)
	case "CLOSE":
		return r.closeCursor()
	case "PREPARE":
		return r.prepareStatement()
	case "EXECUTE":
		if !r.at("IMMEDIATE") {
			return r.executeStatement()
		}
	case "DEALLOCATE":
		return r.deallocate()
	case "SET":
		return r.set()
	case "RESET":
		return r.reset()
	case "SHOW":
		return r.show()
	case "DISCARD":
		return r.discard()
	case "COPY":
		return r.copyStatement()
	}
	return nil
}

// nested has the dialect parse the rest of the statement.
func (r *reader) nested() ast.Statement {
	node, next := r.dialectAt(r.source, r.token.Pos.Start)
	r.next = next
	return node
}

func (r *reader) dialectAt(source *sqlerr.Source, offset int) (ast.Statement, int) {
	s := r.c.session.Begin(r.c.work, engine.Parameters{})
	node, next, err := s.Settings.Dialect.Next(source, offset, s.ParserOptions())
	if err != nil && sqlerr.ClassOf(err) == "" {
		r.fail("a statement")
	}
	if err != nil {
		panic(asKnown(err))
	}
	return node, next
}

func (r *reader) requireQuery(node ast.Statement) ast.Statement {
	if _, ok := node.(*ast.QueryStatement); !ok {
		panic(sqlerr.New(syntaxError, "expected a query").At(node.Position()))
	}
	return node
}

func (r *reader) inPostgres() bool {
	return r.c.session.State.Load().Settings.Dialect.Name == postgres.Name
}

func (r *reader) seek(offset int) {
	r.token = parser.TokenAt(r.source, offset, r.spelling)
}

func (r *reader) advance() parser.Token {
	taken := r.token
	r.seek(taken.Pos.End)
	return taken
}

func (r *reader) atEnd() bool {
	return r.token.Kind == parser.EndToken
}

func (r *reader) at(words ...string) bool {
	return slices.Contains(words, r.token.Word)
}

// accept takes the next token if it is one of the words.
func (r *reader) accept(words ...string) bool {
	found := r.at(words...)
	if found {
		r.advance()
	}
	return found
}

// expect takes the next token, which must be one of the words, and returns that.
func (r *reader) expect(words ...string) string {
	if !r.at(words...) {
		r.fail(strings.Join(words, " or "))
	}
	return r.advance().Word
}

func (r *reader) fail(wanted string) {
	found := r.token.Pos.Text()
	if r.atEnd() {
		found = "the end of the statement"
	}
	panic(sqlerr.New(syntaxError, "expected %s, but found %.40s", wanted, found).At(r.token.Pos))
}

func (r *reader) unsupported(what string) {
	panic(sqlerr.New(sqlerr.Unsupported, "%s is not supported", what).At(r.token.Pos))
}

func (r *reader) name() string {
	if r.token.Kind != parser.NameToken {
		r.fail("a name")
	}
	return r.advance().Value
}

func (r *reader) dottedName() ast.Name {
	name := ast.Name{r.name()}
	for r.accept(".") {
		name = append(name, r.name())
	}
	return name
}

// list takes what is in parentheses, and returns the text between its commas. That text is the dialect's.
func (r *reader) list() []string {
	r.spelling.Postgres = r.inPostgres()
	var items []string
	start := r.token.Pos.End
	r.expect("(")
	for depth := 0; depth >= 0; r.advance() {
		switch {
		case r.atEnd():
			r.fail(")")
		case r.at("(", "["):
			depth++
		case r.at(")", "]"):
			depth--
		}
		if depth < 0 {
			r.spelling.Postgres = true
		}
		if depth < 0 || depth == 0 && r.at(",") {
			items = append(items, r.source.Text[start:r.token.Pos.Start])
			start = r.token.Pos.End
		}
	}
	return items
}
