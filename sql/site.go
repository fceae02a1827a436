package sql

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"runtime"
	"strings"

	"github.com/gosql/gosql/catalyst/ast"
	"github.com/gosql/gosql/internal/sqlerr"
)

// An Error is what a failed statement or action returns, unless its context ended. Find it with
// [errors.As], and match its Class, which is Spark's name for the condition, never its wording.
// Its text has the place, in SQL or in the calling Go file, and often a hint.
// If a user's function returned an error, [errors.Is] finds that too.
type Error = sqlerr.Error

// ErrorClass returns the class of err without any subclass, such as "UNRESOLVED_COLUMN" or
// "DIVIDE_BY_ZERO", or "" if err is not an [Error].
func ErrorClass(err error) string {
	return string(sqlerr.ClassOf(err))
}

// WithWarnings returns a context under which statements and libraries call report, on the caller's
// goroutine, with what the user should know although it is no failure: that a model has not converged, for one.
func WithWarnings(ctx context.Context, report func(*Error)) context.Context {
	return sqlerr.WithWarnings(ctx, report)
}

const invalidArgument sqlerr.Class = "INVALID_PARAMETER_VALUE"

// A site is the top of the stack at a call into this package. It is read only when a query is analyzed.
type site [8]uintptr

func caller() (s site) {
	runtime.Callers(3, s[:])
	return s
}

// at returns the place of the first frame that is the user's.
func (s site) at() ast.At {
	self := reflect.TypeFor[site]().PkgPath()
	for frames := runtime.CallersFrames(s[:]); ; {
		frame, more := frames.Next()
		ours := strings.HasPrefix(frame.Function, self+".") || strings.HasPrefix(frame.Function, self+"/functions.") ||
			strings.HasPrefix(frame.Function, self+"/streaming.")
		if !ours && frame.File != "" {
			return ast.At{Pos: sqlerr.Pos{Source: &sqlerr.Source{Name: fmt.Sprintf("%s:%d", frame.File, frame.Line)}}}
		}
		if !more {
			return ast.At{}
		}
	}
}

// fail abandons the analysis of a DataFrame. Its action returns the error.
func fail(at ast.At, class sqlerr.Class, format string, args ...any) {
	panic(sqlerr.New(class, format, args...).At(at.Pos))
}

// A failure carries an error of any type out of an analysis.
type failure struct {
	err error
}

// check abandons the analysis of a DataFrame if err is not nil.
func check(err error, at ast.At) {
	if err != nil {
		panic(failure{sqlerr.Locate(err, at.Pos)})
	}
}

// attempt returns the error that f is abandoned with.
func attempt(f func()) (err error) {
	defer sqlerr.Recover(&err)
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case failure:
			err = cause.err
		default:
			panic(cause)
		}
	}()
	f()
	return nil
}

// quote names a piece of SQL, which has just been parsed, after the Go call that gave it.
func quote(source *sqlerr.Source, at ast.At) {
	if source != nil && at.Pos.Known() {
		source.Name = "the SQL at " + at.Pos.Source.Name
	}
}

// checkParsed is like check for the error of parsing a piece of SQL.
func checkParsed(err error, at ast.At) {
	if syntax, ok := errors.AsType[*Error](err); ok {
		quote(syntax.Pos.Source, at)
	}
	check(err, at)
}

// here returns the place of the user's call.
func here() ast.At {
	return caller().at()
}
