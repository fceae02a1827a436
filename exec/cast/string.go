package cast

import (
	"errors"

	"github.com/gosql/gosql/catalyst/expr"
	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/text"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/internal/datetime"
	"github.com/gosql/gosql/internal/decimal"
	"github.com/gosql/gosql/internal/memory"
	"github.com/gosql/gosql/internal/simd"
)

func (c *caster) toString() converter {
	style := text.Cast
	if c.mode == expr.Legacy {
		style = text.LegacyCast
	}
	write := text.Scalar(c.from, style, c.zone)
	if c.from.IsNested() {
		write = text.NewAppender(c.from, style, c.zone)
	}
	return func(out, in *columnar.Vector) error {
		for i := range in.Len() {
			if !in.IsNull(i) {
				out.SetAppended(i, write(out.Heap(), in, i))
			}
		}
		return nil
	}
}

func (c *caster) fromString() converter {
	switch c.to.Kind {
	case types.KindBoolean:
		return parseRows(c, malformed, func(b []byte) (bool, bool) { return text.ParseBool(text.Trim(b)) })
	case types.KindTinyInt, types.KindSmallInt, types.KindInt:
		return parseIntegers[int32](c)
	case types.KindBigInt:
		return parseIntegers[int64](c)
	case types.KindFloat:
		return parseRows(c, malformed, text.ParseFloat)
	case types.KindDouble:
		return parseRows(c, malformed, text.ParseDouble)
	case types.KindDecimal:
		return c.eachRow(c.parseDecimal)
	case types.KindDate:
		return parseRows(c, malformed, func(b []byte) (int32, bool) { return datetime.ParseDate(memory.String(b)) })
	case types.KindTimestamp:
		clock := datetime.NewClock(c.zone)
		return parseRows(c, malformed, func(b []byte) (int64, bool) { return clock.ParseTimestamp(memory.String(b)) })
	case types.KindTimestampNTZ:
		return parseRows(c, malformed, func(b []byte) (int64, bool) { return datetime.ParseLocal(memory.String(b)) })
	case types.KindYearMonthInterval, types.KindDayTimeInterval:
		return c.parseIntervals
	case types.KindCalendarInterval:
		why := undefined
		if c.to.IsFullInterval() {
			why = malformed
		}
		return parseRows(c, why, func(b []byte) (columnar.CalendarInterval, bool) {
			x, err := datetime.ParseCalendar(memory.String(b))
			return columnar.CalendarInterval(x), err == nil
		})
	default:
		return nil
	}
}

// parseRows returns a converter that parses each string, and rejects for the given reason those that fail.
func parseRows[D columnar.Slot](c *caster, why fault, parse func([]byte) (D, bool)) converter {
	return func(out, in *columnar.Vector) error {
		results := columnar.Values[D](out)
		heap := in.Heap()
		for i, span := range columnar.Values[columnar.Span](in)[:len(results)] {
			if in.IsNull(i) {
				continue
			}
			var ok bool
			if results[i], ok = parse(span.Of(heap)); !ok {
				if err := c.reject(out, in, i, why); err != nil {
					return err
				}
			}
		}
		return nil
	}
}

func parseIntegers[D simd.Integer](c *caster) converter {
	return parseRows(c, malformed, func(b []byte) (D, bool) {
		x, ok := text.ParseInt(text.Trim(b))
		if !ok && c.mode == expr.Legacy {
			x, ok = text.ParseTruncatedInt(text.Trim(b))
		}
		return D(x), ok && wrap(x, c.to) == x
	})
}

func (c *caster) parseDecimal(out, in *columnar.Vector, i int) fault {
	digits := memory.String(text.TrimSpace(in.Bytes(i)))
	x, err := decimal.Parse(digits, c.to.Scale)
	if err == nil {
		return c.storeDecimal(out, i, x, true)
	}
	if errors.Is(err, decimal.ErrSyntax) {
		return malformed
	}
	if _, err := decimal.Parse(digits, 0); err != nil {
		return tooLong
	}
	return outOfRange
}

func (c *caster) parseIntervals(out, in *columnar.Vector) error {
	for i := range in.Len() {
		if in.IsNull(i) {
			continue
		}
		switch x, err := datetime.ParseInterval(in.Text(i), datetime.Field(c.to.From), datetime.Field(c.to.To)); {
		case err == nil:
			out.SetInt64(i, x)
		case c.mode == expr.Try:
			out.SetNull(i)
		default:
			return err
		}
	}
	return nil
}
