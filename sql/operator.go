package sql

import (
	"reflect"

	"github.com/gosql/gosql/catalyst/ast"
	"github.com/gosql/gosql/catalyst/expr"
)

func operation(name string, operands ...any) Column {
	args := literals(operands)
	return newColumn(func(b *builder, at ast.At) ast.Expr {
		call := &ast.Call{At: at, Name: name, Syntax: ast.Operator, Args: b.exprs(args)}
		if first, ok := call.Args[0].(*ast.Call); ok && (name == expr.OpAnd || name == expr.OpOr) && first.Name == name && first.Syntax == ast.Operator {
			call.Args = append(first.Args, call.Args[1:]...)
		}
		return call
	})
}

// Eq is c = other, which is NULL if either is.
func (c Column) Eq(other any) Column { return operation("=", c, other) }

// EqNullSafe is c <=> other, for which NULL equals NULL.
func (c Column) EqNullSafe(other any) Column { return operation("<=>", c, other) }

// Ne is c <> other.
func (c Column) Ne(other any) Column { return c.Eq(other).Not() }

// Lt is c < other.
func (c Column) Lt(other any) Column { return operation("<", c, other) }

// Le is c <= other.
func (c Column) Le(other any) Column { return operation("<=", c, other) }

// Gt is c > other.
func (c Column) Gt(other any) Column { return operation(">", c, other) }

// Ge is c >= other.
func (c Column) Ge(other any) Column { return operation(">=", c, other) }

// Between is low <= c AND c <= high.
func (c Column) Between(low, high any) Column { return operation("between", c, low, high) }

// And is c AND other.
func (c Column) And(other any) Column { return operation(expr.OpAnd, c, other) }

// Or is c OR other.
func (c Column) Or(other any) Column { return operation(expr.OpOr, c, other) }

// Not is NOT c.
func (c Column) Not() Column { return operation(expr.OpNot, c) }

// Add is c + other.
func (c Column) Add(other any) Column { return operation("+", c, other) }

// Sub is c - other.
func (c Column) Sub(other any) Column { return operation("-", c, other) }

// Mul is c * other.
func (c Column) Mul(other any) Column { return operation("*", c, other) }

// Div is c / other. Two integers give a DOUBLE.
func (c Column) Div(other any) Column { return operation("/", c, other) }

// IntDiv is c DIV other, which drops the fraction.
func (c Column) IntDiv(other any) Column { return operation("div", c, other) }

// Mod is c % other, which has the sign of c.
func (c Column) Mod(other any) Column { return operation("%", c, other) }

// Neg is -c.
func (c Column) Neg() Column { return operation("negative", c) }

// BitAnd is c & other.
func (c Column) BitAnd(other any) Column { return operation("&", c, other) }

// BitOr is c | other.
func (c Column) BitOr(other any) Column { return operation("|", c, other) }

// BitXor is c ^ other.
func (c Column) BitXor(other any) Column { return operation("^", c, other) }

// BitNot is ~c.
func (c Column) BitNot() Column { return operation("~", c) }

// IsNull is c IS NULL.
func (c Column) IsNull() Column { return operation("isnull", c) }

// IsNotNull is c IS NOT NULL.
func (c Column) IsNotNull() Column { return operation("isnotnull", c) }

// IsNaN reports whether c is NaN.
func (c Column) IsNaN() Column { return operation("isnan", c) }

// Like matches a pattern with % and _.
func (c Column) Like(pattern any) Column { return operation("like", c, pattern) }

// ILike is like [Column.Like], in any letter case.
func (c Column) ILike(pattern any) Column { return operation("ilike", c, pattern) }

// RLike searches for a regular expression, in Java's syntax.
func (c Column) RLike(pattern any) Column { return operation("rlike", c, pattern) }

// Contains reports whether the string c has a part.
func (c Column) Contains(part any) Column { return operation("contains", c, part) }

// StartsWith reports whether the string c has a prefix.
func (c Column) StartsWith(prefix any) Column { return operation("startswith", c, prefix) }

// EndsWith reports whether the string c has a suffix.
func (c Column) EndsWith(suffix any) Column { return operation("endswith", c, suffix) }

// Substr returns length characters of c from start, which counts from 1.
func (c Column) Substr(start, length any) Column { return operation("substring", c, start, length) }

// In reports whether c equals one of the values. One slice stands for its elements, and one
// *DataFrame for the rows of its only column. With no values it is false.
func (c Column) In(values ...any) Column {
	if len(values) == 1 {
		if df, ok := values[0].(*DataFrame); ok {
			return newColumn(func(b *builder, at ast.At) ast.Expr {
				return &ast.InQuery{At: at, Expr: b.unnamed(c), Query: b.input(df, at)}
			})
		}
		if list := reflect.ValueOf(values[0]); list.Kind() == reflect.Slice && list.Type().Elem().Kind() != reflect.Uint8 {
			values = make([]any, list.Len())
			for i := range values {
				values[i] = list.Index(i).Interface()
			}
		}
	}
	list := literals(values)
	return newColumn(func(b *builder, at ast.At) ast.Expr {
		if len(list) == 0 {
			return b.expr(c.IsNull().And(false))
		}
		return &ast.In{At: at, Expr: b.unnamed(c), List: b.exprs(list)}
	})
}
