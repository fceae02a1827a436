package functions

import (
	"github.com/gosql/gosql/catalyst/expr"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/exec/function"
	"github.com/gosql/gosql/internal/decimal"
	"github.com/gosql/gosql/internal/sqlerr"
)

// unsignedType holds a BIGINT UNSIGNED. Only the call that made it tells such a value from a decimal.
var unsignedType = &types.Type{Kind: types.KindDecimal, Precision: 20}

func unsignedNumbers() []function.Def {
	return []function.Def{
		define("as unsigned", "a", func(b binder, x []expr.Expr) expr.Expr {
			if x[0].Type().Kind == types.KindDecimal && !isUnsigned(x[0]) {
				return b.unsigned(b.own("decimal bits", b.Apply("round", unrounded(x[0]))))
			}
			return b.unsigned(b.word(x[0]))
		}),
		fallible(computed("decimal bits", "a", types.BigInt, decimalBits)),
		computed("unsigned bits", "a", unsignedType, func(r *row) {
			r.out.SetDecimal(r.i, decimal.Int128{Lo: uint64(r.long(0))})
		}),
		fallible(computed("unsigned result", "a", unsignedType, func(r *row) {
			x := r.args[0].Decimal(r.i)
			r.out.SetDecimal(r.i, x)
			if x.Hi != 0 {
				r.err = sqlerr.New("ARITHMETIC_OVERFLOW", "%s is outside the range of BIGINT UNSIGNED", decimal.Format(x, 0)).
					WithHint("Cast the operands to SIGNED or to DECIMAL.")
			}
		})),
	}
}

// word is like [binder.whole], but also takes an unsigned value past the greatest BIGINT, for its bits.
func (b binder) word(e expr.Expr) expr.Expr {
	if bits, ok := expr.AsCall(e, Prefix+"unsigned bits"); ok {
		return bits.Args[0]
	}
	if isHexLiteral(e) {
		return b.word(b.number(e))
	}
	if e.Type().Equal(unsignedType) {
		return b.own("decimal bits", e)
	}
	return b.whole(e)
}

// decimalBits gives the bits of a whole decimal.
func decimalBits(r *row) {
	x := r.args[0].Decimal(r.i)
	r.setLong(int64(x.Lo))
	if _, isSigned := x.Int64(); !isSigned && x.Hi != 0 {
		r.err = sqlerr.New("CAST_OVERFLOW", "%s needs more than 64 bits", decimal.Format(x, 0))
	}
}

func (b binder) unsigned(word expr.Expr) expr.Expr {
	return b.own("unsigned bits", word)
}

func isUnsigned(e expr.Expr) bool {
	call, ok := e.(*expr.Call)
	return ok && (call.Name == Prefix+"unsigned bits" || call.Name == Prefix+"unsigned result")
}

// hasUnsignedResult reports whether MySQL refuses a negative result of an operator.
func hasUnsignedResult(op string, x, y expr.Expr) bool {
	if isUnsigned(x) {
		return isUnsigned(y) || y.Type().IsIntegral()
	}
	return x.Type().IsIntegral() && isUnsigned(y) && op != "try_mod"
}
