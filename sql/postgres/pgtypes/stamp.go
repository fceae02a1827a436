package pgtypes

import (
	"strings"
	"time"

	"github.com/gosql/gosql/internal/datetime"
)

// Instant returns the instant of a local time. Unlike Spark, PostgreSQL takes the later of two.
func Instant(clock *datetime.Clock, local int64) int64 {
	offsetAt := func(instant int64) int64 { return clock.Local(instant) - instant }
	if after := offsetAt(local + datetime.MicrosPerDay); offsetAt(local-after) == after {
		return local - after
	}
	return local - offsetAt(local-datetime.MicrosPerDay)
}

// respell writes a date or a timestamp in ISO's form, if it has another that cannot be misread.
// One such as 01/02/2024 can be, and is left to fail.
func respell(written string) string {
	const dateLength = len("2000-01-01")
	if len(written) < dateLength || written[4] != '-' || written[5] > '9' {
		for _, date := range []string{"20060102", "2006/1/2", "2006-Jan-2", "January 2, 2006", "Jan 2, 2006", "January 2 2006", "Jan 2 2006",
			"2 January 2006", "2 Jan 2006", "2-Jan-2006"} {
			words := strings.SplitN(written, " ", strings.Count(date, " ")+2)
			head := strings.Join(words[:min(len(words), strings.Count(date, " ")+1)], " ")
			if day, err := time.Parse(date, head); err == nil {
				written = day.Format(time.DateOnly) + written[len(head):]
				break
			}
		}
	}
	// A zone may follow the minutes.
	if end := strings.IndexByte(written, ':') + len(":00"); end > dateLength && end < len(written) && written[end] != ':' && written[end-len("+00:00")] != '+' {
		return written[:end] + ":00" + written[end:]
	}
	return written
}
