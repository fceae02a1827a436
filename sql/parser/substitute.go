package parser

import "strings"

// substitute replaces each ${name} that has a value. Any other is left as it is, so that a string
// which merely looks like one keeps its text. Values are not searched again.
func (o Options) substitute(text string) string {
	const opening = "${"
	if o.Variable == nil || !strings.Contains(text, opening) {
		return text
	}
	parts := strings.Split(text, opening)
	for i, part := range parts[1:] {
		parts[i+1] = opening + part
		if name, rest, closed := strings.Cut(part, "}"); closed {
			if value, ok := o.Variable(name); ok {
				parts[i+1] = value + rest
			}
		}
	}
	return strings.Join(parts, "")
}
