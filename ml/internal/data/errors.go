package data

import (
	"math"

	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/internal/sqlerr"
)

// The classes of the errors of training and prediction. Spark has none for them.
const (
	InvalidFeature sqlerr.Class = "ML_INVALID_FEATURE"
	InvalidLabel   sqlerr.Class = "ML_INVALID_LABEL"
	EmptyInput     sqlerr.Class = "ML_EMPTY_INPUT"
	CannotFit      sqlerr.Class = "ML_CANNOT_FIT"
)

// removeMissing is the hint for a value that is missing.
const removeMissing = "Filter such rows out, or fill the values in."

// ErrEmpty is the error for an input with no rows.
var ErrEmpty error = &sqlerr.Error{Class: EmptyInput, Msg: "the input is empty: it has no rows"}

// ErrOverflow is the error for values whose sums or squares are not finite.
var ErrOverflow error = &sqlerr.Error{Class: CannotFit, Msg: "the values are so large that their squares overflow DOUBLE", Hint: "Divide them by a constant."}

// Finite reports whether x is neither NaN nor infinite.
func Finite(x float64) bool {
	return math.Abs(x) <= math.MaxFloat64
}

// AllFinite reports whether all of values are [Finite].
func AllFinite(values []float64) bool {
	const exponent, step = 0x7FF << 52, 1 << 52
	var carried uint64
	for _, x := range values {
		carried |= math.Float64bits(x)&exponent + step
	}
	return carried>>63 == 0
}

// firstFlaw returns what is wrong with the first of the rows [from, to) of a DOUBLE vector that is not a
// finite number, and that row. It returns "" if all are.
func firstFlaw(v *columnar.Vector, from, to int) (flaw string, row int) {
	values := columnar.Values[float64](v)
	if v.Valid == nil && AllFinite(values[from:to]) {
		return "", 0
	}
	for row := from; row < to; row++ {
		switch {
		case v.IsNull(row):
			return "NULL", row
		case math.IsNaN(values[row]):
			return "NaN", row
		case !Finite(values[row]):
			return "an infinite value", row
		}
	}
	return "", 0
}

// Numbers returns the values of a DOUBLE column, which must all be finite.
func Numbers(v *columnar.Vector, column string, class sqlerr.Class) ([]float64, error) {
	if flaw, _ := firstFlaw(v, 0, v.Len()); flaw != "" {
		return nil, Missing(class, column, flaw)
	}
	return columnar.Values[float64](v), nil
}

// Missing returns the error for a column that has a flaw, such as "NULL".
func Missing(class sqlerr.Class, column, flaw string) error {
	return sqlerr.New(class, "the column %s has %s", column, flaw).WithHint(removeMissing)
}

// CheckVectors requires each row of an ARRAY<DOUBLE> column to have width numbers, all finite.
func CheckVectors(v *columnar.Vector, column string, width int) error {
	for row, span := range columnar.Values[columnar.Span](v) {
		if v.IsNull(row) {
			return Missing(InvalidFeature, column, "NULL")
		}
		if span.Len() != width {
			return errWidth(column, span.Len(), width)
		}
		if flaw, at := firstFlaw(v.Children[0], span.Start(), span.End()); flaw != "" {
			return sqlerr.New(InvalidFeature, "the column %s has %s at index %d of a vector", column, flaw, at-span.Start()).WithHint(removeMissing)
		}
	}
	return nil
}

func errWidth(column string, got, want int) error {
	return sqlerr.New(InvalidFeature, "the column %s has a vector of %d features, where %d are expected", column, got, want)
}

// IsNumber reports whether values of type t can be taken as DOUBLE. False and true are 0 and 1.
func IsNumber(t *types.Type) bool {
	return t.IsNumeric() || t.Kind == types.KindBoolean || t.Kind == types.KindNull
}

// IsVector reports whether values of type t can be taken as ARRAY<DOUBLE>.
func IsVector(t *types.Type) bool {
	return t.Kind == types.KindArray && IsNumber(t.Elem)
}

// WrongType returns the error for a column whose type is not the wanted one.
func WrongType(column string, t *types.Type, wanted string) *sqlerr.Error {
	return sqlerr.New("DATATYPE_MISMATCH.UNEXPECTED_INPUT_TYPE", "the column %s must be %s, but is %s", column, wanted, t.SQL())
}

// NotVector returns the error for a column that should hold features.
func NotVector(column string, t *types.Type) error {
	return WrongType(column, t, "an array of numbers").WithHint("Make one with a VectorAssembler, or with array(a, b).")
}
