// Package display draws results for a terminal: tables that fit it, charts and a progress bar.
package display

import (
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/mattn/go-runewidth"

	"github.com/gosql/gosql/columnar/grid"
)

// A Style is the parameters of a terminal's escape sequence. The empty one is plain text.
type Style string

// The styles use the terminal's own palette, so they suit a light theme as well as a dark one.
const (
	Bold    Style = "1"
	Dim     Style = "2"
	Red     Style = "31"
	Green   Style = "32"
	Yellow  Style = "33"
	Blue    Style = "34"
	Magenta Style = "35"
	Cyan    Style = "36"
)

// A Screen is where something is drawn.
type Screen struct {
	Width int
	Color bool
}

// Paint returns text in a style, if the screen has them.
func (s Screen) Paint(style Style, text string) string {
	if !s.Color || style == "" || text == "" {
		return text
	}
	return "\x1b[" + string(style) + "m" + text + "\x1b[0m"
}

// pad returns line, cut or padded to width.
func pad(line string, width int, right bool) string {
	if grid.Width(line) > width {
		line = runewidth.Truncate(line, width, "…")
	}
	padding := strings.Repeat(" ", max(0, width-grid.Width(line)))
	if right {
		return padding + line
	}
	return line + padding
}

// oneLine returns text that is safe to show on a single line.
func oneLine(text string) string {
	return strings.ReplaceAll(grid.Escape(text), "\n", `\n`)
}

// wrap returns the lines of text, none wider than width. It breaks them at a space where it can.
func wrap(text string, width int) (lines []string) {
	for line := range strings.SplitSeq(grid.Escape(text), "\n") {
		start, used := 0, 0
		for at, r := range line {
			if used+runewidth.RuneWidth(r) > width && at > start {
				end := at
				if space := strings.LastIndexByte(line[start:at], ' '); space > (at-start)/2 {
					end = start + space + 1
				}
				lines = append(lines, line[start:end])
				start = end
				used = grid.Width(line[end:at])
			}
			used += runewidth.RuneWidth(r)
		}
		lines = append(lines, line[start:])
	}
	return lines
}

func plural(n int64, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return humanize.Comma(n) + " " + noun
}
