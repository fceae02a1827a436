package infer

import (
	"bytes"
	"fmt"

	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/text"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/internal/datetime"
)

// Appender returns what writes the dates or timestamps of a flat vector for a [Parser] to read back:
// in the notation's pattern, or else in ISO 8601 with every digit and the offset of the zone.
// It writes decimal commas too, and returns nil for all else.
// A value that the pattern cannot write is reported with fail.
func (n *Notation) Appender(t *types.Type, fail func(error)) text.Appender {
	switch {
	case t.IsNumeric() && n.Marks == DecimalComma:
		plain := text.Scalar(t, text.Cast, nil)
		return func(dst []byte, v *columnar.Vector, i int) []byte {
			written := plain(dst, v, i)
			if point := bytes.IndexByte(written[len(dst):], '.'); point >= 0 {
				written[len(dst)+point] = ','
			}
			return written
		}
	case t.Kind == types.KindDate && n.Date != nil:
		return func(dst []byte, v *columnar.Vector, i int) []byte {
			return n.Date.AppendDate(dst, columnar.Values[int32](v)[i])
		}
	case t.Kind == types.KindTimestamp && n.Timestamp != nil:
		return patternAppender(n.Timestamp, datetime.NewClock(n.Zone), fail)
	case t.Kind == types.KindTimestampNTZ && n.Local != nil:
		return patternAppender(n.Local, datetime.NewClock(nil), fail)
	case t.Kind == types.KindTimestamp || t.Kind == types.KindTimestampNTZ:
		zoned := t.Kind == types.KindTimestamp
		clock := datetime.NewClock(nil)
		if zoned {
			clock = datetime.NewClock(n.Zone)
		}
		return func(dst []byte, v *columnar.Vector, i int) []byte {
			x := columnar.Values[int64](v)[i]
			days, micros := clock.Split(x)
			dst = datetime.AppendTime(append(datetime.AppendDate(dst, days), 'T'), micros)
			if zoned {
				dst = appendOffset(dst, clock.Offset(x)/datetime.MicrosPerSecond)
			}
			return dst
		}
	default:
		return nil
	}
}

func patternAppender(pattern *datetime.Pattern, clock *datetime.Clock, fail func(error)) text.Appender {
	return func(dst []byte, v *columnar.Vector, i int) []byte {
		written, err := pattern.Append(dst, clock, columnar.Values[int64](v)[i])
		if err != nil {
			fail(err)
			return dst
		}
		return written
	}
}

func appendOffset(dst []byte, seconds int64) []byte {
	if seconds == 0 {
		return append(dst, 'Z')
	}
	sign := byte('+')
	if seconds < 0 {
		sign, seconds = '-', -seconds
	}
	hours, minutes := byte(seconds/3600), byte(seconds/60%60)
	dst = append(dst, sign, '0'+hours/10, '0'+hours%10, ':', '0'+minutes/10, '0'+minutes%10)
	if seconds%60 != 0 {
		dst = fmt.Appendf(dst, ":%02d", seconds%60)
	}
	return dst
}
