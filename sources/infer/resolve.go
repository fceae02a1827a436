package infer

import "github.com/gosql/gosql/columnar/types"

// Commas says how likely a file is to have decimal commas.
type Commas uint8

// The likelihoods.
const (
	CommasNever    Commas = iota // commas separate its fields
	CommasPossible               // unless a column has decimal points
	CommasUsual                  // semicolons separate its fields
)

// A Column is a decision on how to read a column. The zero value is for one with no values.
type Column struct {
	Marks Marks
	Order DateOrder
	Dress Dress

	// kind is KindDouble for any number.
	kind    types.Kind
	numbers Numbers
}

// Resolve decides how to read the columns of one file, whose spellings speak for each other:
// 31/01/2024 in one settles 01/02/2024 in another. Marks in the notation other than Plain are binding.
func Resolve(profiles []Profile, notation *Notation, commas Commas) []Column {
	var file evidence
	for i := range profiles {
		file.add(&profiles[i])
	}
	columns := make([]Column, len(profiles))
	for i := range profiles {
		p, c := &profiles[i], &columns[i]
		c.Order = file.order(p)
		c.Marks = notation.Marks
		switch {
		case p.Empty():
		case !p.has(notBool):
			c.kind = types.KindBoolean
		case !p.has(notMoment):
			c.kind = momentKind(p, notation)
		default:
			if notation.Marks == Plain {
				c.Marks = file.marks(p, commas)
			}
			c.kind, c.numbers = types.KindDouble, p.point
			if c.Marks == DecimalComma || c.Marks == UnsureMarks {
				c.numbers = p.comma
			}
			if c.Marks == Plain || c.Marks == DecimalPoint && p.has(notPoint) || c.Marks == DecimalComma && p.has(notComma) || !p.dressFits(c.numbers) {
				c.kind = types.KindString
			} else {
				c.Dress = p.dress
			}
		}
	}
	return columns
}

// evidence tells which spellings some column of a file surely has.
type evidence struct {
	point, comma, dayFirst, monthFirst bool
}

func (e *evidence) add(p *Profile) {
	e.point = e.point || p.facts&(notPoint|notComma) == notComma
	e.comma = e.comma || p.facts&(notPoint|notComma|hasComma) == notPoint|hasComma
	e.dayFirst = e.dayFirst || p.facts&(notMoment|notDayFirst|notMonthFirst) == notMonthFirst
	e.monthFirst = e.monthFirst || p.facts&(notMoment|notDayFirst|notMonthFirst) == notDayFirst
}

func (e *evidence) order(p *Profile) DateOrder {
	switch {
	case p.has(notMonthFirst), !p.has(notDayFirst) && e.dayFirst && !e.monthFirst:
		return DayFirst
	case p.has(notDayFirst), e.monthFirst && !e.dayFirst:
		return MonthFirst
	default:
		return UnsureOrder
	}
}

// marks returns Plain for a column that is not of numbers.
func (e *evidence) marks(p *Profile, commas Commas) Marks {
	point := !p.has(notPoint) && (!p.has(hasComma) || p.has(hasGroups) || commas == CommasUsual)
	comma := !p.has(notComma) && (commas == CommasUsual || commas == CommasPossible && !e.point)
	switch {
	case comma && e.comma && (!e.point || !point):
		return DecimalComma
	case p.has(hasComma) && !p.has(notComma) && (comma && e.comma == e.point || !comma && e.comma):
		if point && comma {
			return UnsureMarks
		}
		return Plain
	case point && comma && !e.point && p.has(hasWhole) && p.has(hasPadded):
		return UnsureMarks // whoever writes five as 5 is unlikely to write 1.2 as 1.200
	case point:
		return DecimalPoint
	default:
		return Plain
	}
}

func momentKind(p *Profile, notation *Notation) types.Kind {
	switch spellings := p.facts & (hasDate | hasTimestamp | hasLocal | hasMoment); {
	case spellings == hasDate:
		return types.KindDate
	case spellings == hasTimestamp:
		return types.KindTimestamp
	case spellings == hasLocal:
		return types.KindTimestampNTZ
	case spellings != hasMoment, p.has(notDayFirst) && p.has(notMonthFirst):
	case !p.has(hasTime):
		if notation.Date == nil {
			return types.KindDate
		}
	case !p.has(hasGap):
		if notation.Timestamp == nil {
			return types.KindTimestamp
		}
	case !p.has(hasZone) && notation.Local == nil:
		return types.KindTimestampNTZ
	}
	return types.KindString
}

// Merge widens the type of c to hold the values of other, a column of another file.
// With patterns, a date cannot be read as a timestamp.
func (c *Column) Merge(other *Column, notation *Notation) {
	c.numbers.Merge(other.numbers)
	low, high := min(c.kind, other.kind), max(c.kind, other.kind)
	widens := low == types.KindDate && notation.Date == nil && notation.Timestamp == nil && notation.Local == nil
	c.kind = high
	if low != high && low != types.KindNull && !widens {
		c.kind = types.KindString
	}
	c.Dress.merge(other.Dress)
	if c.Dress.Currency == mixedCurrencies {
		c.kind = types.KindString
	}
}

// Type returns the type that holds every value. A column that has none is STRING.
func (c *Column) Type() *types.Type {
	switch c.kind {
	case types.KindBoolean:
		return types.Boolean
	case types.KindDouble:
		return c.numbers.Type(types.Int)
	case types.KindDate:
		return types.Date
	case types.KindTimestamp:
		return types.Timestamp
	case types.KindTimestampNTZ:
		return types.TimestampNTZ
	default:
		return types.String
	}
}
