package repl

import (
	"os"

	"golang.org/x/sys/windows"
)

// enableEscapes makes the terminal obey escape sequences, and reports whether it will.
func enableEscapes() bool {
	console := windows.Handle(os.Stdout.Fd())
	var mode uint32
	return windows.GetConsoleMode(console, &mode) == nil && windows.SetConsoleMode(console, mode|windows.ENABLE_VIRTUAL_TERMINAL_PROCESSING) == nil
}
