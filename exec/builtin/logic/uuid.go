package logic

import (
	"encoding/binary"
	"encoding/hex"
	"math/rand/v2"

	"github.com/gosql/gosql/catalyst/expr"
	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/exec/function"
)

func bindUUID(b *function.Binder) (expr.Expr, error) {
	b.Arity(0, 1)
	if len(b.Args) == 1 {
		seed, ok := b.Args[0].(*expr.Literal)
		if !ok || !seed.Type().IsIntegral() && !seed.Value.Null {
			b.Fail("SEED_EXPRESSION_IS_UNFOLDABLE", "the seed must be an integer literal")
		}
		b.Args[0] = expr.Int(types.BigInt, seed.Value.Int)
	}
	return b.Call(types.String), nil
}

func compileUUID(site *function.Site) (function.Kernel, error) {
	random := rand.Uint64
	if len(site.Args) == 1 {
		seed, _ := site.Constant(0)
		random = newTwister(seed.Int + int64(site.Partition)).next64
	}
	return function.EachRow(func(out *columnar.Vector, _ []*columnar.Vector, i int) error {
		var id [16]byte
		binary.BigEndian.PutUint64(id[:], random()&^0xF000|0x4000)  // the version
		binary.BigEndian.PutUint64(id[8:], random()&^(1<<62)|1<<63) // the variant
		text := hex.AppendEncode(out.Heap(), id[:4])
		for _, group := range [...][]byte{id[4:6], id[6:8], id[8:10], id[10:]} {
			text = hex.AppendEncode(append(text, '-'), group)
		}
		out.SetAppended(i, text)
		return nil
	}), nil
}

const twisterWords = 624

// A twister is the MT19937 generator, from which Spark draws seeded UUIDs.
type twister struct {
	state [twisterWords]uint32
	at    int
}

// newTwister seeds the generator with the key of two words that seed is, high word first.
func newTwister(seed int64) *twister {
	t := new(twister)
	state, key := &t.state, [2]uint32{uint32(seed >> 32), uint32(seed)}
	previous := func(i int) uint32 { return state[i-1] ^ state[i-1]>>30 }
	state[0] = 19650218
	for i := 1; i < twisterWords; i++ {
		state[i] = 1812433253*previous(i) + uint32(i)
	}
	i := 1
	for step := range 2*twisterWords - 1 {
		if step < twisterWords {
			state[i] = (state[i] ^ previous(i)*1664525) + key[step%2] + uint32(step%2)
		} else {
			state[i] = (state[i] ^ previous(i)*1566083941) - uint32(i)
		}
		if i++; i == twisterWords {
			state[0], i = state[twisterWords-1], 1
		}
	}
	state[0] = 1 << 31
	return t
}

func (t *twister) next32() uint32 {
	following := (t.at + 1) % twisterWords
	joined := t.state[t.at]&(1<<31) | t.state[following]&^(1<<31)
	x := t.state[(t.at+397)%twisterWords] ^ joined>>1 ^ joined&1*0x9908B0DF
	t.state[t.at], t.at = x, following
	x ^= x >> 11
	x ^= x << 7 & 0x9D2C5680
	x ^= x << 15 & 0xEFC60000
	return x ^ x>>18
}

func (t *twister) next64() uint64 {
	high := t.next32()
	return uint64(high)<<32 | uint64(t.next32())
}
