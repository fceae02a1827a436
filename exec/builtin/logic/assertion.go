package logic

import (
	"github.com/gosql/gosql/catalyst/expr"
	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/exec/function"
	"github.com/gosql/gosql/internal/sqlerr"
)

func assertions() []function.Def {
	return []function.Def{
		{
			Name:         "raise_error",
			Usage:        "raise_error(message)",
			Doc:          "Fails the query with the message.",
			Examples:     function.Shows("if(1 < 2, 'fine', raise_error('out of order'))", "fine"),
			HandlesNulls: true,
			Overloads:    []function.Overload{{Params: function.Takes(types.String), Result: types.Null, Kernel: raiseError}},
		},
		{
			Name:         "refuse_null",
			Hidden:       true,
			HandlesNulls: true,
			Overloads:    []function.Overload{{Params: function.Takes(types.String), Result: types.Null, Kernel: refuseNull}},
		},
		{
			Name:     "assert_true",
			Usage:    "assert_true(condition[, message])",
			Doc:      "Returns NULL if the condition is true, and otherwise fails the query.",
			Examples: function.Shows("assert_true(2 > 1, 'out of order')", "NULL"),
			Bind:     bindAssertTrue,
		},
	}
}

func raiseError(out *columnar.Vector, args []*columnar.Vector) error {
	if out.Len() == 0 {
		return nil
	}
	message := "null"
	if !args[0].IsNull(0) {
		message = args[0].Text(0)
	}
	return sqlerr.New("USER_RAISED_EXCEPTION", "%s", message)
}

// refuseNull fails for a NULL in the NOT NULL column that its argument names.
func refuseNull(out *columnar.Vector, args []*columnar.Vector) error {
	if out.Len() == 0 {
		return nil
	}
	return sqlerr.New("NOT_NULL_ASSERT_VIOLATION", "the column %s cannot be NULL", args[0].Text(0))
}

func bindAssertTrue(b *function.Binder) (expr.Expr, error) {
	b.Arity(1, 2)
	var message expr.Expr = expr.Text("'" + b.Args[0].String() + "' is not true!")
	if len(b.Args) == 2 {
		message = b.Args[1]
	}
	return b.Apply("if", b.Args[0], expr.Null(types.Null), b.Apply("raise_error", message)), nil
}
