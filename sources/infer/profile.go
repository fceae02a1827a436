package infer

import (
	"bytes"

	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/text"
	"github.com/gosql/gosql/internal/datetime"
	"github.com/gosql/gosql/internal/memory"
)

// facts are what has been seen of a column. Each holds once one cell shows it, so that the order and
// the grouping of cells do not matter.
type facts uint32

const (
	hasValue facts = 1 << iota
	notBool
	notPoint // not all are numbers with a decimal point
	notComma
	notMoment
	notDayFirst
	notMonthFirst
	hasComma
	hasGroups    // a comma that is more likely between thousands than between the items of a list
	hasWhole     // a number with no mark; kept only while notComma is not
	hasPadded    // one with a mark that ends in 0; likewise
	hasUndressed // a number with no [Dress]
	hasTime
	hasZone
	hasGap       // a local time that the zone skips
	hasDate      // one in the notation's pattern for dates
	hasTimestamp // one in its pattern for timestamps
	hasLocal     // one in its pattern for local times
	hasMoment    // one in no pattern

	isText = hasValue | notBool | notPoint | notComma | notMoment
)

// A Profile is what the cells of a column have in common. The zero value has seen none.
type Profile struct {
	facts facts
	// point and comma are the numbers, as read with each decimal mark.
	point, comma Numbers
	dress        Dress
}

func (p *Profile) has(some facts) bool {
	return p.facts&some != 0
}

// Empty reports whether every cell was empty or only spaces.
func (p *Profile) Empty() bool {
	return !p.has(hasValue)
}

// HasComma reports whether a cell had a comma, while the column could still be of numbers.
func (p *Profile) HasComma() bool {
	return p.has(hasComma)
}

// Text reports whether the column is STRING whatever else it holds.
func (p *Profile) Text() bool {
	return p.facts&isText == isText
}

// Merge notes all that other has seen.
func (p *Profile) Merge(other *Profile) {
	p.facts |= other.facts
	p.point.Merge(other.point)
	p.comma.Merge(other.comma)
	p.dress.merge(other.dress)
}

// Profile adds cells to a profile. The notation must be informal.
func (p *Parser) Profile(profile *Profile, notation *Notation, heap []byte, cells []columnar.Span) {
	// The first value rules out most types, and so picks the kernel for the rest.
	for p.begin(notation, 0); len(cells) > 0 && profile.Empty(); cells = cells[1:] {
		p.profileCell(profile, cells[0].Of(heap))
	}
	p.begin(notation, len(cells))
	patterns := notation.Date != nil || notation.Timestamp != nil || notation.Local != nil
	switch {
	case profile.Text():
	case !profile.has(notBool):
		p.parseBools(memory.As[bool](memory.Bytes(p.integers)), heap, cells)
	case profile.has(notMoment):
		p.profileNumbers(profile, heap, cells)
	case patterns:
		for i := range cells {
			p.odd = append(p.odd, int32(i))
		}
	default:
		p.profileMoments(profile, heap, cells)
	}
	for _, row := range p.odd {
		if cell := cells[row]; cell.Len() > 0 && !profile.Text() {
			p.profileCell(profile, cell.Of(heap))
		}
	}
}

func (p *Parser) profileNumbers(profile *Profile, heap []byte, cells []columnar.Span) {
	scanNumbers(heap, cells, p.integers, p.shapes)
	// A number within these limits tells nothing new but its number of digits.
	safeWhole, safeDigits := uint8(9), uint8(doubleDigits)
	if profile.point.pastInt || profile.point.fraction {
		safeWhole = maxShortDigits
	}
	if profile.point.pastDouble {
		safeDigits = maxShortDigits
	}
	safeScale := uint8(maxShortDigits)
	if !profile.has(notComma) {
		safeScale = 0
		if !profile.comma.pastInt && !profile.comma.fraction {
			safeWhole = 9
		}
		if !profile.comma.pastDouble {
			safeDigits = doubleDigits
		}
	}
	var whole, scale uint8
	for i, s := range p.shapes {
		if s.whole-1 >= safeWhole || s.scale > safeScale || s.whole+s.scale > safeDigits {
			p.odd = append(p.odd, int32(i))
		} else {
			whole, scale = max(whole, s.whole), max(scale, s.scale)
		}
	}
	if whole > 0 {
		profile.facts |= hasUndressed | hasWhole
	}
	seen := Numbers{whole: int(whole), scale: int(scale), fraction: scale > 0}
	profile.point.Merge(seen)
	profile.comma.Merge(seen)
}

func (p *Parser) profileMoments(profile *Profile, heap []byte, cells []columnar.Span) {
	_, gapless := p.clock.Fixed()
	if profile.has(hasTime) {
		zoned := profile.has(hasZone) && startsZoned(heap, cells)
		p.calendar.scanLocals(heap, cells, zoned, p.integers)
		gapless = gapless || zoned
	} else {
		p.calendar.scanDates(heap, cells, p.integers)
		gapless = true
	}
	for i, x := range p.integers {
		if x == odd || !gapless && p.skipped(x) {
			p.odd = append(p.odd, int32(i))
		}
	}
}

// skipped reports whether the clocks of the zone jump over a local time.
func (p *Parser) skipped(local int64) bool {
	instant, _ := p.clock.Instant(local)
	return p.clock.Local(instant) != local
}

func (p *Parser) profileCell(profile *Profile, cell []byte) {
	cell = text.TrimSpace(cell)
	if len(cell) == 0 {
		return
	}
	profile.facts |= hasValue
	if _, ok := scanBool(cell, columnar.MakeSpan(0, len(cell))); !ok {
		profile.facts |= notBool
	}
	if !profile.has(notMoment) {
		profile.facts |= p.momentFacts(cell)
	}
	cell, dress := p.undress(cell)
	profile.dress.merge(dress)
	if dress == (Dress{}) {
		profile.facts |= hasUndressed
	}
	if !profile.has(notPoint) && !p.addNumber(&profile.point, cell, DecimalPoint) {
		profile.facts |= notPoint
	}
	if !profile.has(notComma) && !p.addNumber(&profile.comma, cell, DecimalComma) {
		profile.facts |= notComma
	}
	switch {
	case profile.has(notComma):
	case !bytes.ContainsAny(cell, ".,"):
		profile.facts |= hasWhole
	case bytes.HasSuffix(cell, []byte("0")):
		profile.facts |= hasPadded
	}
	if comma := bytes.IndexByte(cell, ','); comma >= 0 {
		profile.facts |= hasComma
		if len(cutSign(cell[:comma])) < 3 || bytes.IndexByte(cell, '.') > comma {
			profile.facts |= hasGroups
		}
	}
}

func (p *Parser) addNumber(numbers *Numbers, cell []byte, marks Marks) (ok bool) {
	switch _, special := p.notation.special(cell); {
	case special, string(cell) == "NaN", string(cutSign(cell)) == "Infinity", string(cutSign(cell)) == "inf":
		numbers.AddSpecial()
		return true
	default:
		p.plain, ok = plainNumber(p.plain[:0], cell, marks)
		return ok && !looksLikeCode(p.plain) && numbers.Add(p.plain)
	}
}

func (p *Parser) momentFacts(cell []byte) facts {
	n := p.notation
	for i, pattern := range [...]*datetime.Pattern{n.Date, n.Timestamp, n.Local} {
		if pattern == nil {
			continue
		}
		spelling := hasDate << i
		if _, zoned, ok := pattern.ParseLocal(memory.String(cell)); ok && (!zoned || spelling != hasLocal) {
			return spelling
		}
	}
	m, ok := parseMoment(cell)
	if !ok || m.zone != "" && p.clock.Named(m.zone) == nil {
		return notMoment
	}
	found := hasMoment
	if m.days[DayFirst] == odd {
		found |= notDayFirst
	}
	if m.days[MonthFirst] == odd {
		found |= notMonthFirst
	}
	if !m.timed {
		return found
	}
	if m.zone != "" {
		return found | hasTime | hasZone
	}
	for _, days := range m.days {
		if days != odd && p.skipped(days*datetime.MicrosPerDay+m.micros) {
			found |= hasGap
		}
	}
	return found | hasTime
}
