package connector

import (
	"math"
	"strings"
	"time"

	"github.com/gosql/gosql/internal/datetime"
)

// ParseDuration reads a length of time as SQL writes it, such as "5 seconds", or as Go does, such as "500ms".
func ParseDuration(text string) (time.Duration, bool) {
	if duration, err := time.ParseDuration(strings.TrimSpace(text)); err == nil {
		return duration, duration >= 0
	}
	length, err := datetime.ParseCalendar(text)
	micros, fits := datetime.MulAdd(int64(length.Days), datetime.MicrosPerDay, length.Micros)
	return time.Duration(micros) * time.Microsecond, err == nil && fits && length.Months == 0 && micros >= 0 && micros <= math.MaxInt64/1000
}
