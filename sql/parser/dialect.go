package parser

import (
	"strings"

	"github.com/gosql/gosql/catalyst/ast"
	"github.com/gosql/gosql/columnar/types"
)

// Options are the settings that change how text is read. The zero value is Spark's default.
//
// The rest of the package asks the methods in this file how to read quotes, operators and
// NULL order. Another spelling of SQL is one more option that they consult.
type Options struct {
	// EscapedStringLiterals is spark.sql.parser.escapedStringLiterals: backslashes stay in strings.
	EscapedStringLiterals bool
	// DoubleQuotedIdentifiers is spark.sql.ansi.doubleQuotedIdentifiers: "a" is a name.
	DoubleQuotedIdentifiers bool
	// TimestampNTZ is spark.sql.timestampType=TIMESTAMP_NTZ: the type TIMESTAMP has no zone.
	TimestampNTZ bool
	// Postgres reads PostgreSQL's spelling where it differs from Spark's. The trees then call
	// functions that package postgres declares.
	Postgres bool
	// OwnFunction, with Postgres, reports whether that dialect has its own function of a name.
	OwnFunction func(name string) bool
	// Constant evaluates a string that is needed while parsing: the argument of IDENTIFIER(), or a
	// parameter in place of a path or a comment. If it is nil, only literals and || will do there.
	Constant func(ast.Expr) (string, error)
	// Variable, if not nil, gives the text that replaces ${name} before a statement is parsed.
	Variable func(name string) (string, bool)
}

// quotedKind says what a quote character encloses.
func (o Options) quotedKind(quote byte) tokenKind {
	if quote == '`' || quote == '"' && (o.DoubleQuotedIdentifiers || o.Postgres) {
		return tokenQuotedName
	}
	return tokenString
}

// stringValue decodes a string token, given with its quotes.
func (o Options) stringValue(text string) string {
	if text[0] == 'r' || text[0] == 'R' {
		return text[2 : len(text)-1]
	}
	if o.EscapedStringLiterals {
		return undouble(text)
	}
	return unescape(text[1:len(text)-1], text[0])
}

// undouble strips the quotes around text, and halves the doubled ones inside it.
func undouble(text string) string {
	quote := text[:1]
	return strings.ReplaceAll(text[1:len(text)-1], quote+quote, quote)
}

// nullsFirst is the NULL order of a sort key that names none.
func (o Options) nullsFirst(descending bool) bool {
	return descending == o.Postgres
}

// timestampType is what the type name TIMESTAMP means.
func (o Options) timestampType() *types.Type {
	if o.TimestampNTZ {
		return types.TimestampNTZ
	}
	return types.Timestamp
}

// A precedence orders the infix operators, from the loosest.
type precedence uint8

const (
	notInfix precedence = iota
	comparing
	bitOr
	bitXor
	bitAnd
	shifting
	adding
	multiplying
)

// An infix is a binary operator and the call that it lowers to.
type infix struct {
	precedence precedence
	name       string
	negated    bool
}

// infix looks up the operator that is spelled word.
func (Options) infix(word string) infix {
	switch word {
	case "=", "<=>", "<", "<=", ">", ">=":
		return infix{precedence: comparing, name: word}
	case "==":
		return infix{precedence: comparing, name: "="}
	case "<>", "!=":
		return infix{precedence: comparing, name: "=", negated: true}
	case "!>":
		return infix{precedence: comparing, name: "<="}
	case "!<":
		return infix{precedence: comparing, name: ">="}
	case "|":
		return infix{precedence: bitOr, name: word}
	case "^":
		return infix{precedence: bitXor, name: word}
	case "&":
		return infix{precedence: bitAnd, name: word}
	case "<<", ">>", ">>>":
		return infix{precedence: shifting, name: word}
	case "+", "-":
		return infix{precedence: adding, name: word}
	case "||":
		return infix{precedence: adding, name: "concat"}
	case "*", "/", "%":
		return infix{precedence: multiplying, name: word}
	case "DIV":
		return infix{precedence: multiplying, name: "div"}
	}
	return infix{}
}

// own returns the name of one of the postgres dialect's functions, or "" in another dialect.
func (o Options) own(name string) string {
	if o.Postgres {
		return PostgresPrefix + name
	}
	return ""
}
