package grid

// Escape returns text as it is safe to show on a terminal: with its control characters, other than
// the line feed, spelled out.
func Escape(text string) string {
	return newCell(text).text
}

// Width returns how many columns of a terminal a line takes.
func Width(line string) int {
	return width(line)
}
