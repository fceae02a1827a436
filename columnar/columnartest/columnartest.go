// Package columnartest draws random types, values and vectors for property tests.
package columnartest

import (
	"math"
	"math/rand/v2"
	"strings"

	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/internal/decimal"
)

// Type draws an orderable type, nested at most depth deep.
func Type(random *rand.Rand, depth int) *types.Type {
	flat := []*types.Type{
		types.Boolean, types.Int, types.BigInt, types.Float, types.Double,
		types.String, types.String, types.Decimal(12, 2), types.Decimal(38, 4),
	}
	switch pick := random.IntN(len(flat) + 2*min(depth, 1)); {
	case pick < len(flat):
		return flat[pick]
	case pick == len(flat):
		return types.Array(Type(random, depth-1))
	default:
		return types.Struct(types.Field{Name: "a", Type: Type(random, depth-1)}, types.Field{Name: "b", Type: Type(random, depth-1)})
	}
}

// Value draws one of about spread values of type t, or now and then NULL or an extreme.
func Value(random *rand.Rand, t *types.Type, spread int) columnar.Value {
	if random.IntN(12) == 0 {
		return columnar.NullValue(t)
	}
	small := int64(random.IntN(spread) - spread/2)
	extreme := spread > 100 && random.IntN(20) == 0
	x := columnar.Value{Type: t}
	switch t.Kind {
	case types.KindBoolean:
		x.Int = small & 1
	case types.KindFloat, types.KindDouble:
		x.Float = float64(small) / 4
		if extreme {
			x.Float = []float64{math.NaN(), math.Inf(1), math.Inf(-1), math.Copysign(0, -1)}[random.IntN(4)]
		}
	case types.KindString:
		x.Text = strings.Repeat("a\x00é", int(small&7)) + strings.Repeat(string(rune('a'+small>>3&15)), int(small>>7&3))
	case types.KindDecimal:
		x.Decimal = decimal.FromInt64(small)
		if extreme && t.Precision > 30 {
			x.Decimal.Hi = small % 3
		}
	case types.KindArray:
		for range small & 3 {
			x.Elems = append(x.Elems, Value(random, t.Elem, 3))
		}
	case types.KindStruct:
		for _, field := range t.Fields {
			x.Elems = append(x.Elems, Value(random, field.Type, 3))
		}
	default:
		x.Int = small
		if extreme && t.Kind == types.KindBigInt {
			x.Int = math.MaxInt64 + small&1
		}
	}
	return x
}

// Vector draws n rows of type t, as [Value] does: flat or dictionary-encoded, and sometimes with no NULL.
func Vector(random *rand.Rand, t *types.Type, n, spread int) *columnar.Vector {
	flat := columnar.NewVector(t, 0)
	nullable := random.IntN(2) == 0
	for flat.Len() < n {
		if x := Value(random, t, spread); nullable || !x.Null {
			flat.AppendValue(x)
		}
	}
	if random.IntN(2) == 0 {
		return flat
	}
	encoded := new(columnar.Vector)
	encoded.Encode(flat, Rows(random, n, n))
	return encoded
}

// Rows draws n rows below limit, often in runs.
func Rows(random *rand.Rand, n, limit int) []int32 {
	rows := make([]int32, n)
	run := 1 + random.IntN(4)
	for i := range rows {
		rows[i] = rows[max(i-1, 0)]
		if i%run == 0 {
			rows[i] = random.Int32N(int32(limit))
		}
	}
	return rows
}
