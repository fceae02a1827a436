// Package xorshift draws the same random numbers from a seed as Spark does.
package xorshift

import (
	"math"
	"math/bits"

	"github.com/gosql/gosql/internal/murmur3"
)

// A Source is a stream of random numbers.
type Source struct {
	state uint64
	// spare is the second of a pair of normal numbers.
	spare    float64
	hasSpare bool
}

// New returns the stream for seed. A task adds its partition's number to the query's seed.
func New(seed int64) *Source {
	const hashSeed = 0x3c074a61
	bigEndian := bits.ReverseBytes64(uint64(seed))
	low := murmur3.Uint64(bigEndian, hashSeed)
	return &Source{state: uint64(murmur3.Uint64(bigEndian, low))<<32 | uint64(low)}
}

// Bits returns n random bits, at most 32.
func (s *Source) Bits(n int) uint64 {
	x := s.state
	x ^= x << 21
	x ^= x >> 35
	x ^= x << 4
	s.state = x
	return x & (1<<n - 1)
}

// Float64 returns a number that is uniform in [0, 1).
func (s *Source) Float64() float64 {
	return float64(int64(s.Bits(26)<<27|s.Bits(27))) / (1 << 53)
}

// Normal returns a number from the standard normal distribution, by the polar method.
func (s *Source) Normal() float64 {
	if s.hasSpare {
		s.hasSpare = false
		return s.spare
	}
	for {
		x := 2*s.Float64() - 1
		y := 2*s.Float64() - 1
		if square := float64(x*x) + float64(y*y); square < 1 && square != 0 {
			factor := math.Sqrt(-2 * math.Log(square) / square)
			s.spare, s.hasSpare = y*factor, true
			return x * factor
		}
	}
}
