// Package twister is the MT19937 generator, from which Spark draws seeded UUIDs and shuffles.
package twister

const words = 624

// A Twister is one stream of numbers.
type Twister struct {
	state [words]uint32
	at    int
}

// New seeds the generator with the key of two words that seed is, high word first.
func New(seed int64) *Twister {
	t := new(Twister)
	state := &t.state
	key := [2]uint32{uint32(seed >> 32), uint32(seed)}
	previous := func(i int) uint32 { return state[i-1] ^ state[i-1]>>30 }
	state[0] = 19650218
	for i := 1; i < words; i++ {
		state[i] = 1812433253*previous(i) + uint32(i)
	}
	i := 1
	for step := range 2*words - 1 {
		if step < words {
			state[i] = (state[i] ^ previous(i)*1664525) + key[step%2] + uint32(step%2)
		} else {
			state[i] = (state[i] ^ previous(i)*1566083941) - uint32(i)
		}
		i++
		if i == words {
			state[0], i = state[words-1], 1
		}
	}
	state[0] = 1 << 31
	return t
}

func (t *Twister) next32() uint32 {
	following := (t.at + 1) % words
	joined := t.state[t.at]&(1<<31) | t.state[following]&^(1<<31)
	x := t.state[(t.at+397)%words] ^ joined>>1 ^ joined&1*0x9908B0DF
	t.state[t.at], t.at = x, following
	x ^= x >> 11
	x ^= x << 7 & 0x9D2C5680
	x ^= x << 15 & 0xEFC60000
	return x ^ x>>18
}

// Uint64 returns the next 64 bits.
func (t *Twister) Uint64() uint64 {
	high := t.next32()
	return uint64(high)<<32 | uint64(t.next32())
}

// Intn returns a number from 0 up to n, which is positive, drawn as Java draws one.
func (t *Twister) Intn(n int32) int32 {
	for {
		bits := int32(t.next32() >> 1)
		if n&(n-1) == 0 {
			return int32(int64(n) * int64(bits) >> 31)
		}
		if rest := bits % n; bits-rest+(n-1) >= 0 { // overflows in the last, incomplete run of n
			return rest
		}
	}
}
