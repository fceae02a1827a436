// Package cast converts vectors from one type to another.
package cast

import (
	"errors"
	"time"

	"github.com/gosql/gosql/catalyst/expr"
	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/text"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/exec/function"
	"github.com/gosql/gosql/internal/sqlerr"
)

// A converter casts the flat vector in. out has been reset to the target type, and is NULL where in is.
type converter func(out, in *columnar.Vector) error

// A caster is one cast in one task.
type caster struct {
	from, to *types.Type
	mode     expr.Mode
	zone     *time.Location
}

// Compile makes a kernel of one argument that casts it, for one task.
func Compile(from, to *types.Type, mode expr.Mode, zone *time.Location) (function.Kernel, error) {
	convert, err := (&caster{from: from, to: to, mode: mode, zone: zone}).compile()
	if err != nil {
		return nil, err
	}
	return func(out *columnar.Vector, args []*columnar.Vector) error { return convert(out, args[0]) }, nil
}

// Storing makes the kernel of a cast blame an overflow on the column that the result is for.
func Storing(kernel function.Kernel, column string) function.Kernel {
	return func(out *columnar.Vector, args []*columnar.Vector) error {
		err := kernel(out, args)
		if cause, ok := errors.AsType[*sqlerr.Error](err); ok && (cause.Class == overflowClass || cause.Class == outOfRangeClass) {
			return sqlerr.New("CAST_OVERFLOW_IN_TABLE_INSERT", "a value does not fit %s: %s", column, cause.Msg).WithHint(cause.Hint)
		}
		return err
	}
}

func (c *caster) compile() (converter, error) {
	if c.from.IsNested() && c.from.Kind == c.to.Kind && !c.from.Equal(c.to) {
		return c.nested()
	}
	if c.to.Bound != types.Unbounded {
		return c.toBounded()
	}
	if convert := c.choose(); convert != nil {
		return convert, nil
	}
	return nil, sqlerr.New(sqlerr.Unsupported, "cannot cast %s to %s", c.from.SQL(), c.to.SQL())
}

// choose returns the converter of a cast that is not member by member, or nil if there is none.
func (c *caster) choose() converter {
	switch from, to := c.from, c.to; {
	case from.Equal(to), isBytes(from) && isBytes(to):
		return c.relabel
	case from.Kind == types.KindNull, from.Kind == types.KindDate && (to.IsNumeric() || to.Kind == types.KindBoolean):
		return allNull
	case from.Kind == types.KindVariant:
		return c.fromVariant()
	case to.Kind == types.KindVariant:
		return c.toVariant()
	case to.Kind == types.KindString:
		return c.toString()
	case from.Kind == types.KindString:
		return c.fromString()
	case from.Kind == types.KindBoolean:
		return c.fromBoolean()
	case to.Kind == types.KindBoolean:
		return c.toBoolean()
	case to.IsIntegral():
		return c.toInteger()
	case to.IsFloating():
		return c.toFloating()
	case to.Kind == types.KindDecimal:
		return c.toDecimal()
	case to.IsDatetime():
		return c.toDatetime()
	case from.IsAnyInterval() && to.IsAnyInterval() && (from.IsFullInterval() || to.IsFullInterval()):
		return c.withFullInterval()
	case to.IsInterval():
		return c.toInterval()
	case to.Kind == types.KindBinary && from.IsIntegral():
		return c.integerToBinary()
	default:
		return nil
	}
}

func isBytes(t *types.Type) bool {
	return t.Kind == types.KindString || t.Kind == types.KindBinary
}

// relabel is the cast that changes no slot.
func (c *caster) relabel(out, in *columnar.Vector) error {
	out.Alias(in)
	out.Type = c.to
	return nil
}

func allNull(out, _ *columnar.Vector) error {
	clear(out.MutableValid())
	return nil
}

// A fault is why a row has no result. An error is made of it only if one is raised.
type fault uint8

const (
	converted  fault = iota
	malformed        // the value means nothing in the target type
	overflow         // it is beyond an integer, a timestamp or an interval
	outOfRange       // it has too many digits for this decimal type
	tooLong          // it has too many digits for any decimal type
	otherParts       // its months, days and time are not those of any value of this interval type
	undefined        // the result is NULL in every mode
)

const (
	overflowClass   sqlerr.Class = "CAST_OVERFLOW"
	outOfRangeClass sqlerr.Class = "NUMERIC_VALUE_OUT_OF_RANGE.WITH_SUGGESTION"
)

// reject deals with row i, which has no result: it returns an error, or makes the row NULL.
func (c *caster) reject(out, in *columnar.Vector, i int, why fault) error {
	// Intervals came after ANSI mode, and have no lenient casts.
	strict := c.mode == expr.ANSI || c.mode == expr.Legacy && (c.from.IsInterval() || c.to.IsInterval())
	if !strict || why == undefined || in.IsNull(i) {
		out.SetNull(i)
		return nil
	}
	class, problem := overflowClass, "is out of range"
	switch why {
	case malformed:
		class, problem = "CAST_INVALID_INPUT", "is malformed"
	case outOfRange:
		class, problem = outOfRangeClass, "has too many digits"
	case otherParts:
		problem = "would not keep its months, days and hours apart; use justify_hours, or the type interval"
	case tooLong:
		class, problem = "NUMERIC_OUT_OF_SUPPORTED_RANGE", "has more than 38 digits"
	}
	return sqlerr.New(class, "cannot cast %.200s from %s to %s: it %s", text.Literal(in.Value(i)), in.Type.SQL(), c.to.SQL(), problem).
		WithHint("try_cast gives NULL instead")
}

// eachRow returns a converter that calls row for each row that is not NULL.
// It is for casts whose work on a row dwarfs the cost of a call, and for rare ones.
func (c *caster) eachRow(row func(out, in *columnar.Vector, i int) fault) converter {
	return func(out, in *columnar.Vector) error {
		for i := range in.Len() {
			if in.IsNull(i) {
				continue
			}
			if why := row(out, in, i); why != converted {
				if err := c.reject(out, in, i, why); err != nil {
					return err
				}
			}
		}
		return nil
	}
}

// unless returns why if ok is false.
func unless(ok bool, why fault) fault {
	if ok {
		return converted
	}
	return why
}
