package expr

import (
	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/types"
)

// The calls whose meaning the planner knows. The operands of a comparison, of In and of Coalesce
// are all of one type. BETWEEN, IF, NULLIF and their kin are bound to these and to [Case].
const (
	OpAnd            = "and" // two or more operands; one is evaluated only for rows that those before it leave open
	OpOr             = "or"  // likewise
	OpNot            = "not"
	OpEqual          = "="
	OpNotEqual       = "!="
	OpLess           = "<"
	OpLessOrEqual    = "<="
	OpGreater        = ">"
	OpGreaterOrEqual = ">="
	OpNullSafeEqual  = "<=>"
	OpIn             = "in" // the value, and then the list
	OpIsNull         = "isnull"
	OpIsNotNull      = "isnotnull"
	OpCoalesce       = "coalesce"        // an operand is evaluated only for rows where those before it are NULL
	OpEncrypt        = "aes_encrypt"     // volatile if it draws its initialization vector, yet allowed in an aggregate
	OpFileName       = "input_file_name" // volatile, so that it is never folded, yet the same wherever one row meets it
)

// The boolean constants.
var (
	True  = Constant(columnar.BoolValue(true))
	False = Constant(columnar.BoolValue(false))
)

// Constant returns the literal for x.
func Constant(x columnar.Value) *Literal {
	return &Literal{Value: x}
}

// Null returns the NULL literal of type t.
func Null(t *types.Type) *Literal {
	return Constant(columnar.NullValue(t))
}

// Int returns the literal of type t whose slot is x.
func Int(t *types.Type, x int64) *Literal {
	return Constant(columnar.IntValue(t, x))
}

// Text returns a string literal.
func Text(s string) *Literal {
	return Constant(columnar.StringValue(s))
}

func predicate(name string, strict bool, args ...Expr) *Call {
	return &Call{Name: name, Args: args, T: types.Boolean, Strict: strict, Infallible: true}
}

// Compare returns the comparison op of two operands of one type.
func Compare(op string, left, right Expr) *Call {
	return predicate(op, op != OpNullSafeEqual, left, right)
}

// In tests whether args[0] equals any of the other args.
func In(args ...Expr) *Call {
	return predicate(OpIn, false, args...)
}

// Not negates e.
func Not(e Expr) *Call {
	return predicate(OpNot, true, e)
}

// IsNull tests whether e is NULL.
func IsNull(e Expr) *Call {
	return predicate(OpIsNull, false, e)
}

// IsNotNull tests whether e is not NULL.
func IsNotNull(e Expr) *Call {
	return predicate(OpIsNotNull, false, e)
}

// Coalesce returns the first of args that is not NULL.
func Coalesce(args ...Expr) *Call {
	return &Call{Name: OpCoalesce, Args: args, T: args[0].Type(), Infallible: true}
}

// If returns then where cond is true, and otherwise the last operand.
func If(cond, then, otherwise Expr) *Case {
	return &Case{Args: []Expr{cond, then, otherwise}}
}

// And joins terms, flattening nested ANDs and skipping nil. It is True for none.
func And(terms ...Expr) Expr {
	return connect(OpAnd, True, terms)
}

// Or joins terms, flattening nested ORs and skipping nil. It is False for none.
func Or(terms ...Expr) Expr {
	return connect(OpOr, False, terms)
}

func connect(op string, identity *Literal, terms []Expr) Expr {
	var flat []Expr
	for _, term := range terms {
		flat = appendTerms(flat, op, identity, term)
	}
	switch len(flat) {
	case 0:
		return identity
	case 1:
		return flat[0]
	default:
		return predicate(op, false, flat...)
	}
}

func appendTerms(terms []Expr, op string, identity *Literal, e Expr) []Expr {
	if e == nil || Equal(e, identity) {
		return terms
	}
	call, ok := AsCall(e, op)
	if !ok {
		return append(terms, e)
	}
	for _, arg := range call.Args {
		terms = appendTerms(terms, op, identity, arg)
	}
	return terms
}

// Conjuncts returns the terms that e joins with AND; none for nil or True.
func Conjuncts(e Expr) []Expr {
	return appendTerms(nil, OpAnd, True, e)
}

// Disjuncts returns the terms that e joins with OR; none for nil or False.
func Disjuncts(e Expr) []Expr {
	return appendTerms(nil, OpOr, False, e)
}

// AsCall returns e if it is a call of the named function.
func AsCall(e Expr, name string) (*Call, bool) {
	call, ok := e.(*Call)
	return call, ok && call.Name == name
}

// Mirror returns the comparison that gives op's result with the operands swapped,
// or false if op is not a comparison.
func Mirror(op string) (string, bool) {
	switch op {
	case OpEqual, OpNotEqual, OpNullSafeEqual:
		return op, true
	case OpLess:
		return OpGreater, true
	case OpLessOrEqual:
		return OpGreaterOrEqual, true
	case OpGreater:
		return OpLess, true
	case OpGreaterOrEqual:
		return OpLessOrEqual, true
	}
	return "", false
}

// AsComparison matches the comparison of an expression with a literal that is not NULL, in either
// order, and returns it with the literal on the right.
func AsComparison(e Expr) (operand Expr, op string, constant columnar.Value, ok bool) {
	call, isCall := e.(*Call)
	if !isCall {
		return nil, "", constant, false
	}
	mirrored, isComparison := Mirror(call.Name)
	if !isComparison {
		return nil, "", constant, false
	}
	if literal, ok := call.Args[1].(*Literal); ok {
		return call.Args[0], call.Name, literal.Value, !literal.Value.Null
	}
	if literal, ok := call.Args[0].(*Literal); ok {
		return call.Args[1], mirrored, literal.Value, !literal.Value.Null
	}
	return nil, "", constant, false
}
