//go:build !amd64 || purego

package jsontext

func (s *Shredder) predictUsual(from *state) *state {
	return from
}
