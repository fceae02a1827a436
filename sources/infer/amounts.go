package infer

import (
	"bytes"
	"unicode"
	"unicode/utf8"
)

// mixedCurrencies stands for the sign of a column that has several, and so is no column of numbers.
const mixedCurrencies = -1

// A Dress is what accounts put around a number.
type Dress struct {
	// Currency is a sign such as $ or €, before or after the digits, or 0.
	Currency rune
	// Debits tells that (3.75) and 3.75- are negative.
	Debits bool
}

func (d *Dress) merge(other Dress) {
	d.Debits = d.Debits || other.Debits
	switch {
	case d.Currency == 0:
		d.Currency = other.Currency
	case other.Currency != 0 && other.Currency != d.Currency:
		d.Currency = mixedCurrencies
	}
}

// admits reports whether a column of d may have a cell of other.
func (d *Dress) admits(other Dress) bool {
	return (other.Currency == 0 || other.Currency == d.Currency) && (d.Debits || !other.Debits)
}

// undress returns the number within an amount such as -$1.50, (3.75) or 2,50 €, and what was around it.
// It returns any other cell as it is.
func (p *Parser) undress(cell []byte) ([]byte, Dress) {
	var dress Dress
	rest, negative := cell, false
	for len(rest) > 0 {
		first, firstSize := utf8.DecodeRune(rest)
		last, lastSize := utf8.DecodeLastRune(rest)
		switch {
		case isDigit(first) && isDigit(last):
			if dress == (Dress{}) {
				return cell, dress
			}
			p.bare = p.bare[:0]
			if negative {
				p.bare = append(p.bare, '-')
			}
			p.bare = append(p.bare, rest...)
			return p.bare, dress
		case dress.Currency == 0 && unicode.Is(unicode.Sc, first):
			dress.Currency = first
			rest = bytes.TrimSpace(rest[firstSize:])
		case dress.Currency == 0 && unicode.Is(unicode.Sc, last):
			dress.Currency = last
			rest = bytes.TrimSpace(rest[:len(rest)-lastSize])
		case negative:
			return cell, Dress{}
		case first == '-' || first == '\u2212':
			negative, rest = true, rest[firstSize:]
		case first == '(' && last == ')':
			negative, dress.Debits, rest = true, true, rest[1:len(rest)-1]
		case last == '-':
			negative, dress.Debits, rest = true, true, rest[:len(rest)-1]
		default:
			return cell, Dress{}
		}
	}
	return cell, Dress{}
}

func isDigit(r rune) bool {
	return '0' <= r && r <= '9'
}

// dressFits reports whether what is around the column's numbers leaves them numbers. Whole numbers
// that are all in parentheses are labels, such as (212).
func (p *Profile) dressFits(numbers Numbers) bool {
	if p.dress.Currency != 0 {
		return p.dress.Currency != mixedCurrencies
	}
	return !p.dress.Debits || numbers.fraction || p.has(hasUndressed|hasComma)
}
