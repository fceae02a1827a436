package pgtypes

import (
	"strconv"
	"strings"

	"github.com/gosql/gosql/internal/sqlerr"
)

// CheckPlaces returns an error if text is a number that a numeric without a precision, which keeps that many places, would round.
func CheckPlaces(text string, places int) error {
	if (len(text) > places || strings.ContainsAny(text, "eE")) && roundsAt(strings.TrimSpace(text), places) {
		return sqlerr.New("NUMERIC_VALUE_OUT_OF_RANGE", "%.100q has more than the %d places that numeric keeps", text, places).
			WithHint("Cast it to numeric(precision, scale), or to double precision.")
	}
	return nil
}

// roundsAt reports whether text is a number with a digit other than zero after that many places.
func roundsAt(text string, places int) bool {
	digits, power, scientific := strings.Cut(strings.ToLower(text), "e")
	exponent, err := strconv.Atoi(power)
	whole, fraction, _ := strings.Cut(strings.TrimLeft(digits, "+-"), ".")
	significant := strings.TrimRight(whole+fraction, "0")
	isNumber := (err == nil || !scientific) && strings.Trim(significant, "0123456789") == ""
	return isNumber && significant != "" && len(significant)-len(whole)-places > exponent
}
