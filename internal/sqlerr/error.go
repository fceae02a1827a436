// Package sqlerr defines the error that every layer reports: a class, a message, a place and a hint.
package sqlerr

import (
	"errors"
	"fmt"
	"runtime/debug"
	"strings"

	"github.com/gosql/gosql/internal/redact"
)

// A Class names a kind of error. It is Spark's condition name wherever Spark has one,
// with any subclass after a dot. Callers and tests match the class, never the wording.
type Class string

// Classes that every layer uses. The others are spelled where they are raised.
const (
	// Internal is a bug in gosql.
	Internal Class = "INTERNAL_ERROR"
	// Unsupported is a valid request that gosql does not carry out.
	Unsupported Class = "UNSUPPORTED_FEATURE"
	// LimitExceeded is input past a documented limit on size or nesting.
	LimitExceeded Class = "LIMIT_EXCEEDED"
)

// An Error says what went wrong, where, and what to try.
type Error struct {
	Class Class
	Msg   string
	Pos   Pos
	Hint  string
	Cause error
}

// New returns an error of the given class. A %w verb in format sets its cause.
// The password of a URL is left out of the message, as it is of a hint.
func New(class Class, format string, args ...any) *Error {
	formatted := fmt.Errorf(format, args...)
	return &Error{Class: class, Msg: redact.URLs(formatted.Error()), Cause: errors.Unwrap(formatted)}
}

// At returns a copy of e that points at pos.
func (e *Error) At(pos Pos) *Error {
	located := *e
	located.Pos = pos
	return &located
}

// WithHint returns a copy of e that suggests a remedy.
func (e *Error) WithHint(hint string) *Error {
	hinted := *e
	hinted.Hint = redact.URLs(hint)
	return &hinted
}

// Error returns "[CLASS] message", then the place and the hint on lines of their own.
func (e *Error) Error() string {
	text := "[" + string(e.Class) + "] " + e.Msg
	if e.Pos.Known() {
		text += "\n" + e.Pos.excerpt()
	}
	if e.Hint != "" {
		text += "\nHint: " + e.Hint
	}
	return text
}

// Unwrap returns the cause, if there is one.
func (e *Error) Unwrap() error {
	return e.Cause
}

// ClassOf returns the class of err without its subclass, or "" if err has none.
func ClassOf(err error) Class {
	e, ok := errors.AsType[*Error](err)
	if !ok {
		return ""
	}
	class, _, _ := strings.Cut(string(e.Class), ".")
	return Class(class)
}

// Locate points err at pos, unless it has a place already.
func Locate(err error, pos Pos) error {
	if e, ok := errors.AsType[*Error](err); ok && !e.Pos.Known() {
		return e.At(pos)
	}
	return err
}

// Recover turns a panic into *err, if deferred. A panic with an [*Error] is how code with
// no error result, such as a vector that outgrows a limit, reports one; any other is a bug.
func Recover(err *error) {
	switch cause := recover().(type) {
	case nil:
	case *Error:
		*err = cause
	default:
		*err = New(Internal, "%v\n%s", cause, debug.Stack())
	}
}
