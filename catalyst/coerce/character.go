package coerce

import (
	"strconv"
	"strings"

	"github.com/gosql/gosql/columnar/types"
)

// The domains of strings in a dialect that keeps CHAR and VARCHAR apart from text, as the standard does.
// A CHAR holds its padding, which counts for nothing when it is compared.
const (
	// Ragged is CHAR of any length, so that equal values may differ in their padding. CHAR(n) adds its length to the name.
	Ragged = "character"
	// Varying is VARCHAR.
	Varying = "character varying"
)

// CharacterDomain returns the domain for the strings of a declared type, or "" if they are neither CHAR nor VARCHAR.
func CharacterDomain(declared *types.Type) string {
	switch t := declared.Innermost(); t.Bound {
	case types.Fixed:
		return Ragged + "(" + strconv.Itoa(t.Length) + ")"
	case types.Varying:
		return Varying
	default:
		return ""
	}
}

// IsCharacter reports whether t is in the domain of CHAR or of VARCHAR.
func IsCharacter(t *types.Type) bool {
	return strings.HasPrefix(t.Domain, Ragged)
}

// IsPadded reports whether t is in a domain of CHAR.
func IsPadded(t *types.Type) bool {
	return IsCharacter(t) && t.Domain != Varying
}

// PaddedLength returns n if t is in the domain of CHAR(n), or else 0.
func PaddedLength(t *types.Type) int {
	digits, ok := strings.CutPrefix(t.Domain, Ragged+"(")
	if !ok {
		return 0
	}
	length, _ := strconv.Atoi(strings.TrimSuffix(digits, ")")) // CharacterDomain wrote it
	return length
}

// Storable returns the type in which values of type t are kept. Rows may be added to them, so a CHAR has any length.
func Storable(t *types.Type) *types.Type {
	switch {
	case IsPadded(t.Innermost()):
		return t.WithDomain(Ragged)
	case IsCharacter(t.Innermost()):
		return t.WithDomain("")
	default:
		return t
	}
}
