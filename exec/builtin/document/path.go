package document

import (
	"strconv"
	"strings"
)

// A pathStep goes into an object by a key, or into an array by an index.
type pathStep struct {
	key string
	// index is a position, or one of the constants below.
	index int
}

const (
	byKey        = -1
	everyElement = -2
)

// parsePath reads $ and then any of .key, ['key'], ["key"], [1] and [*].
// It skips the characters of blanks after a dot, before an index or ['key'], and at the end unless they are part of a key.
func parsePath(path, blanks string) (steps []pathStep, ok bool) {
	rest, ok := strings.CutPrefix(path, "$")
	for ok && strings.TrimLeft(rest, blanks) != "" {
		if next := strings.TrimLeft(rest, blanks); strings.HasPrefix(next, "['") {
			rest = next
		}
		step := pathStep{index: byKey}
		switch {
		case rest[0] == '.':
			rest = strings.TrimLeft(rest[1:], blanks)
			end := strings.IndexAny(rest+".", ".[")
			step.key, rest, ok = rest[:end], rest[end:], end > 0
		case strings.HasPrefix(rest, "['") || strings.HasPrefix(rest, `["`):
			step.key, rest, ok = strings.Cut(rest[2:], rest[1:2]+"]")
		case strings.HasPrefix(rest, "[*]"):
			step.index, rest = everyElement, rest[3:]
		case rest[0] == '[':
			var digits string
			digits, rest, ok = strings.Cut(rest[1:], "]")
			index, err := strconv.ParseUint(strings.TrimLeft(digits, blanks), 10, 31)
			step.index, ok = int(index), ok && err == nil
		default:
			ok = false
		}
		steps = append(steps, step)
	}
	return steps, ok
}

// A pathCache parses a path again only when it differs from the last.
type pathCache struct {
	text       string
	steps      []pathStep
	ok, filled bool
}

func (c *pathCache) parse(text string, parse func(string) ([]pathStep, bool)) ([]pathStep, bool) {
	if !c.filled || text != c.text {
		c.text = strings.Clone(text)
		c.filled = true
		c.steps, c.ok = parse(c.text)
	}
	return c.steps, c.ok
}
