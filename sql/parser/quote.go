package parser

import "strings"

// Quote returns the string literal that is read as text under the default [Options].
func Quote(text string) string {
	return "'" + strings.NewReplacer(`\`, `\\`, "'", `\'`).Replace(text) + "'"
}
