package functions

import (
	"net/netip"
	"strconv"
	"strings"

	"github.com/gosql/gosql/catalyst/expr"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/exec/function"
)

// bits declares the functions of unsigned 64-bit words.
func bits() []function.Def {
	bitwise := func(name, params, builtIn string) function.Def {
		return define(name, params, func(b binder, x []expr.Expr) expr.Expr { return b.unsigned(b.Apply(builtIn, x...)) })
	}
	return []function.Def{
		bitwise("&", "xx", "&"), bitwise("|", "xx", "|"), bitwise("^", "xx", "^"), bitwise("~", "x", "~"),
		bitwise("<<", "xw", Prefix+"shifted left"), bitwise(">>", "xw", Prefix+"shifted right"),
		computed("shifted left", "ww", types.BigInt, func(r *row) { r.setLong(int64(uint64(r.long(0)) << uint64(r.long(1)))) }),
		computed("shifted right", "ww", types.BigInt, func(r *row) { r.setLong(int64(uint64(r.long(0)) >> uint64(r.long(1)))) }),
		same("bit_count", "x"), inBase("bin", 2), inBase("oct", 8),
		define("conv", "all", func(b binder, x []expr.Expr) expr.Expr {
			if isHexLiteral(x[0]) {
				x[0], x[1] = b.word(x[0]), bigint(10)
			}
			return b.own("change base", x...)
		}),
		computed("change base", "ull", types.String, changeBase),
		define("hex", "a", func(b binder, x []expr.Expr) expr.Expr {
			if t := x[0].Type(); t.IsNumeric() || t.Kind == types.KindBoolean {
				return b.Apply("hex", b.word(x[0]))
			}
			return b.Apply("hex", b.convert(x[0], 'b'))
		}),
		computed("inet_aton", "u", types.BigInt, addressNumber),
		computed("inet_ntoa", "l", types.String, func(r *row) {
			n := r.long(0)
			if n != int64(uint32(n)) {
				r.setNull()
				return
			}
			r.setBuilt(netip.AddrFrom4([4]byte{byte(n >> 24), byte(n >> 16), byte(n >> 8), byte(n)}).AppendTo(r.scratch[:0]))
		}),
	}
}

// addressNumber reads an IPv4 address. In a short form such as 127.1, the last part is the last byte.
func addressNumber(r *row) {
	const size = 4
	parts := strings.SplitN(r.text(0), ".", size)
	var address int64
	for i, part := range parts {
		if part == "" && i < len(parts)-1 {
			continue
		}
		n, err := strconv.ParseUint(part, 10, 8)
		if err != nil {
			r.setNull()
			return
		}
		if i == len(parts)-1 {
			i = size - 1
		}
		address |= int64(n) << (8 * (size - 1 - i))
	}
	r.setLong(address)
}

// inBase declares CONV(x, 10, base), which reads x as text, and so drops a fraction without rounding.
func inBase(name string, base int) function.Def {
	return define(name, "a", func(b binder, x []expr.Expr) expr.Expr { return b.own("conv", x[0], integer(10), integer(base)) })
}

// changeBase reads the digits that text starts with, and writes them in another base. A negative base
// is that of a signed number, and one that needs more than 64 bits is the nearest that does not.
func changeBase(r *row) {
	const alphabet = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ"
	from, to := int(max(r.long(1), -r.long(1))), int(max(r.long(2), -r.long(2)))
	if r.text(0) == "" || min(from, to) < 2 || max(from, to) > len(alphabet) {
		r.setNull()
		return
	}
	text := strings.ToUpper(strings.TrimLeft(r.text(0), spaces))
	start := signEnd(text, 0)
	end := len(text) - len(strings.TrimLeft(text[start:], alphabet[:from]))
	n, err := strconv.ParseUint(text[start:end], from, 64)
	if r.long(1) < 0 {
		signed, _ := strconv.ParseInt(text[:end], from, 64)
		n = uint64(signed)
	} else if err == nil && text[0] == '-' {
		n = -n
	}
	if r.long(2) < 0 {
		r.setText(strings.ToUpper(strconv.FormatInt(int64(n), to)))
	} else {
		r.setText(strings.ToUpper(strconv.FormatUint(n, to)))
	}
}
