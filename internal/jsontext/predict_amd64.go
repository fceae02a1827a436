//go:build !purego

package jsontext

import "github.com/gosql/gosql/internal/cpu"

// predictUsual is [Shredder.predict] for the usual steps: it also stops at a long literal, at a long
// string and at an escape.
func (s *Shredder) predictUsual(from *state) *state {
	if cpu.Active >= cpu.AVX2 {
		return predictAVX2(s, from)
	}
	return from
}

//go:noescape
func predictAVX2(s *Shredder, from *state) *state
