package parser

import (
	"strings"
	"unicode"

	"github.com/gosql/gosql/catalyst/ast"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/internal/sqlerr"
)

const classIntervalFormat sqlerr.Class = "INVALID_INTERVAL_FORMAT"

// intervalField looks up a word that can stand on either side of TO.
func intervalField(word string) (types.IntervalField, bool) {
	for field := types.Year; field <= types.Second; field++ {
		if strings.EqualFold(word, field.String()) {
			return field, true
		}
	}
	return 0, false
}

// atIntervalTerm reports whether a signed value and a unit come that many tokens ahead.
func (p *parser) atIntervalTerm(ahead int) bool {
	if oneOf(p.peek(ahead).word, "+", "-") {
		ahead++
	}
	switch value := p.peek(ahead); {
	case value.word == ":":
		ahead++
	case value.kind != tokenNumber && value.kind != tokenString && value.word != "?":
		return false
	}
	return oneOf(strings.TrimSuffix(p.peek(ahead+1).word, "S"),
		"YEAR", "MONTH", "WEEK", "DAY", "HOUR", "MINUTE", "SECOND", "MILLISECOND", "MICROSECOND", "NANOSECOND")
}

// interval reads INTERVAL and one or more terms, or one term with a range of fields.
func (p *parser) interval() *ast.Interval {
	start := p.here()
	p.expect("INTERVAL")
	interval := &ast.Interval{}
	for p.atIntervalTerm(0) {
		negative := p.acceptAny("-", "+") == "-"
		value, quoted := p.intervalValue()
		ranged := p.peek(1).word == "TO"
		if interval.Ranged || ranged && len(interval.Units) > 0 {
			panic(p.errorSince(start, classIntervalFormat, "an interval with TO can have no other terms"))
		}
		if ranged {
			if !quoted {
				panic(p.errorSince(start, classIntervalFormat, "the value of an interval with TO must be a string"))
			}
			interval.Ranged, interval.Text, interval.Negative = true, value, negative
			interval.From, interval.To = p.intervalRange(classIntervalFormat + ".UNSUPPORTED_FROM_TO_EXPRESSION")
			continue
		}
		if strings.ContainsFunc(value, unicode.IsLetter) {
			panic(p.errorSince(start, classIntervalFormat, "the value before an interval's unit must be a plain number, not %q", value))
		}
		if negative {
			value = negate(value)
		}
		unit := strings.ToLower(strings.TrimSuffix(p.next().word, "S"))
		interval.Units = append(interval.Units, ast.IntervalUnit{Value: value, Unit: unit})
	}
	interval.At = p.since(start)
	return interval
}

func (p *parser) intervalValue() (value string, quoted bool) {
	if p.atString() {
		return p.stringValue(), true
	}
	return p.next().pos(p.source).Text(), false
}

func negate(number string) string {
	number = strings.TrimSpace(number)
	if positive, ok := strings.CutPrefix(number, "-"); ok {
		return positive
	}
	return "-" + strings.TrimPrefix(number, "+")
}

// intervalRange reads a field, and TO with a smaller one if that follows.
func (p *parser) intervalRange(badRange sqlerr.Class) (from, to types.IntervalField) {
	start := p.here()
	from = p.intervalField()
	if !p.accept("TO") {
		return from, from
	}
	to = p.intervalField()
	if to <= from || (from <= types.Month) != (to <= types.Month) {
		panic(p.errorSince(start, badRange, "there is no interval from %s to %s", from, to))
	}
	return from, to
}

func (p *parser) intervalField() types.IntervalField {
	field, _ := intervalField(p.expectAny("YEAR", "MONTH", "DAY", "HOUR", "MINUTE", "SECOND"))
	return field
}
