//go:build !windows

package repl

// enableEscapes makes the terminal obey escape sequences, and reports whether it will.
func enableEscapes() bool {
	return true
}
