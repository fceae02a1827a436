package ast

import (
	"strconv"

	"github.com/gosql/gosql/columnar/types"
)

// A Literal is a constant, still as text. By the kind of its type, Text holds:
//
//   - NULL: nothing
//   - BOOLEAN: "true" or "false"
//   - an integer, FLOAT or DOUBLE: what strconv reads, sign included, already checked for range
//   - DECIMAL: an optional minus and plain digits with exactly Scale of them after the point
//   - STRING and BINARY: the value's own bytes, with escapes decoded
//   - DATE, TIMESTAMP and TIMESTAMP_NTZ: the string that the user wrote, not yet checked
type Literal struct {
	At
	Type *types.Type
	Text string
	// LocalZone marks TIMESTAMP_LTZ '...', which spark.sql.timestampType does not affect.
	LocalZone bool
	// Reader, if not empty, marks a string that takes the type of what it is compared with, chosen
	// among or stored in. It names the function that reads it, given it and a NULL of that type.
	Reader string
}

// NullLiteral returns NULL.
func NullLiteral(at At) *Literal {
	return &Literal{At: at, Type: types.Null}
}

// StringLiteral returns the literal of a string.
func StringLiteral(at At, text string) *Literal {
	return &Literal{At: at, Type: types.String, Text: text}
}

// IntLiteral returns the literal of an integer: an INT if it fits one, and otherwise a BIGINT.
func IntLiteral(at At, n int64) *Literal {
	literal := &Literal{At: at, Type: types.BigInt, Text: strconv.FormatInt(n, 10)}
	if n == int64(int32(n)) {
		literal.Type = types.Int
	}
	return literal
}

// BoolLiteral returns TRUE or FALSE.
func BoolLiteral(at At, value bool) *Literal {
	return &Literal{At: at, Type: types.Boolean, Text: strconv.FormatBool(value)}
}
