package sql

import (
	"strconv"
	"sync/atomic"

	"github.com/gosql/gosql/catalyst/ast"
)

var lambdaParams atomic.Int64

// Lambda returns the argument of a function such as transform. f is called once, to build an expression.
func Lambda(f func(x Column) Column) Column {
	return lambda(1, func(params []Column) Column { return f(params[0]) })
}

// Lambda2 is like [Lambda] for two parameters.
func Lambda2(f func(x, y Column) Column) Column {
	return lambda(2, func(params []Column) Column { return f(params[0], params[1]) })
}

// Lambda3 is like [Lambda] for three parameters.
func Lambda3(f func(x, y, z Column) Column) Column {
	return lambda(3, func(params []Column) Column { return f(params[0], params[1], params[2]) })
}

func lambda(arity int, makeBody func([]Column) Column) Column {
	names, params := make([]string, arity), make([]Column, arity)
	for i := range names {
		names[i] = "lambda " + strconv.FormatInt(lambdaParams.Add(1), 10)
		params[i] = Col(names[i])
	}
	body := makeBody(params)
	return newColumn(func(b *builder, at ast.At) ast.Expr { return &ast.Lambda{At: at, Params: names, Body: b.expr(body)} })
}
