package display

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/gosql/gosql/columnar/grid"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/internal/sqlerr"
)

const (
	maxBars     = 200
	chartHeight = 12
	// A line is drawn in Braille characters, which have this many dots each.
	dotsAcross, dotsDown = 2, 4
)

// A point is a row of a chart.
type point struct {
	label, text string
	// A coordinate is NaN for a value that is NULL or not finite.
	x, y float64
}

func cannotChart(format string, args ...any) error {
	return sqlerr.New("INVALID_CHART", format, args...)
}

// Chart draws a numeric column against the first one. kind is "bar", "line", or empty for the one
// that suits; the column is the last numeric one unless it is named.
func (r *Result) Chart(s Screen, kind, name string) (string, error) {
	values := -1
	for i, field := range r.schema {
		if field.Type.IsNumeric() && (name == "" || strings.EqualFold(field.Name, name)) {
			values = i
		}
	}
	switch {
	case values < 0 && name != "":
		return "", cannotChart("the last result has no numeric column named %s", name)
	case values < 0:
		return "", cannotChart("the last result has no numeric column")
	case r.count > KeptRows:
		return "", cannotChart("a chart takes at most %s, and the last result has %d; group them first", plural(KeptRows, "row"), r.count)
	}
	points := r.points(values)
	title := oneLine(r.schema[values].Name)
	if !slices.ContainsFunc(points, point.placed) && kind == "line" || !slices.ContainsFunc(points, func(p point) bool { return !math.IsNaN(p.y) }) {
		return "", cannotChart("the last result has no values of %s to draw", title)
	}
	if values > 0 {
		title += " by " + oneLine(r.schema[0].Name)
	}
	title = s.Paint(Bold, title) + "\n"
	suitsLine := len(points) > 40 || len(points) > 1 && r.schema[0].Type.IsDatetime()
	if kind == "line" || kind == "" && suitsLine && slices.ContainsFunc(points, point.placed) {
		return title + lineChart(s, slices.DeleteFunc(points, func(p point) bool { return !p.placed() })), nil
	}
	if len(points) > maxBars {
		return "", cannotChart("a bar chart takes at most %d rows, and the last result has %d", maxBars, len(points))
	}
	return title + barChart(s, points), nil
}

func (p point) placed() bool {
	return !math.IsNaN(p.x) && !math.IsNaN(p.y)
}

func (r *Result) points(values int) []point {
	number := func(text string) float64 {
		if x, err := strconv.ParseFloat(text, 64); err == nil && !math.IsInf(x, 0) {
			return x
		}
		return math.NaN()
	}
	points := make([]point, len(r.head))
	first := r.schema[0].Type
	for i, at := range r.head {
		label, _ := r.cell(at, 0)
		text, _ := r.cell(at, values)
		p := point{label: oneLine(label), text: text, x: float64(i), y: number(text)}
		switch {
		case values == 0:
			p.label = strconv.Itoa(i + 1)
		case first.IsNumeric() || first.Kind != types.KindString && at.batch.Columns[0].IsNull(at.index):
			p.x = number(label)
		case first.IsDatetime():
			p.x = float64(at.batch.Columns[0].Value(at.index).Int)
		}
		points[i] = p
	}
	return points
}

// scale maps x from between low and high to between 0 and size. The halves keep it from overflowing.
func scale(x, low, high float64, size int) int {
	if low/2 == high/2 {
		return size / 2
	}
	return int(math.Round((x/2 - low/2) / (high/2 - low/2) * float64(size)))
}

func barChart(s Screen, points []point) string {
	var low, high float64
	labels, texts := 0, 0
	for _, p := range points {
		labels = max(labels, min(grid.Width(p.label), s.Width/3))
		texts = max(texts, len(p.text))
		if !math.IsNaN(p.y) {
			low, high = min(low, p.y), max(high, p.y)
		}
	}
	room := max(4, min(s.Width-labels-texts-5, 60))
	zero := scale(0, low, high, room)
	var out strings.Builder
	for _, p := range points {
		bar := ""
		if p.y > 0 {
			eighths := max(1, scale(p.y, low, high, room*8)-zero*8)
			bar = strings.Repeat(" ", zero) + s.Paint(Cyan, strings.Repeat("█", eighths/8)+[]string{"", "▏", "▎", "▍", "▌", "▋", "▊", "▉"}[eighths%8])
		} else if p.y < 0 {
			from := scale(p.y, low, high, room)
			bar = strings.Repeat(" ", from) + s.Paint(Red, strings.Repeat("█", zero-from))
		}
		out.WriteString(pad(p.label, labels, false) + "  " + pad(p.text, texts, true) + s.Paint(Dim, " │") + bar + "\n")
	}
	return out.String()
}

func lineChart(s Screen, points []point) string {
	slices.SortStableFunc(points, func(a, b point) int { return cmp.Compare(a.x, b.x) })
	first, last := points[0], points[len(points)-1]
	byValue := func(a, b point) int { return cmp.Compare(a.y, b.y) }
	lowest := slices.MinFunc(points, byValue)
	highest := slices.MaxFunc(points, byValue)
	top, bottom := axisLabel(highest), axisLabel(lowest)
	axis := max(len(top), len(bottom))
	width := max(4, min(s.Width-axis-3, 100))

	canvas := make([]rune, width*chartHeight)
	locate := func(p point) (x, y int) {
		return scale(p.x, first.x, last.x, width*dotsAcross-1), chartHeight*dotsDown - 1 - scale(p.y, lowest.y, highest.y, chartHeight*dotsDown-1)
	}
	bits := [dotsAcross][dotsDown]rune{{0x01, 0x02, 0x04, 0x40}, {0x08, 0x10, 0x20, 0x80}}
	fromX, fromY := locate(first)
	for _, p := range points {
		toX, toY := locate(p)
		steps := max(1, toX-fromX, toY-fromY, fromY-toY)
		for step := range steps + 1 {
			x, y := fromX+(toX-fromX)*step/steps, fromY+(toY-fromY)*step/steps
			canvas[y/dotsDown*width+x/dotsAcross] |= '\u2800' | bits[x%dotsAcross][y%dotsDown]
		}
		fromX, fromY = toX, toY
	}

	var out strings.Builder
	labels := map[int]string{0: top, chartHeight - 1: bottom}
	for y := range chartHeight {
		dots := strings.TrimRight(strings.ReplaceAll(string(canvas[y*width:][:width]), "\x00", " "), " ")
		out.WriteString(pad(labels[y], axis, true) + s.Paint(Dim, " │") + s.Paint(Cyan, dots) + "\n")
	}
	indent := strings.Repeat(" ", axis)
	out.WriteString(indent + s.Paint(Dim, " └"+strings.Repeat("─", width)) + "\n")
	out.WriteString(indent + "  " + pad(first.label, width/2, false) + pad(last.label, width-width/2, true) + "\n")
	return out.String()
}

func axisLabel(p point) string {
	const longest = 12
	if len(p.text) > longest {
		return strconv.FormatFloat(p.y, 'g', 6, 64)
	}
	return p.text
}
