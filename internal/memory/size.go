package memory

import (
	"errors"
	"math"
	"strconv"
	"strings"
)

// ParseSize reads a size such as 512MB, 1.5g or 2GiB. The units are powers of 1024.
func ParseSize(size string) (int64, error) {
	number := strings.TrimSuffix(strings.TrimSuffix(strings.ToUpper(size), "B"), "I")
	scale := 1.0
	for power, unit := range []string{"K", "M", "G", "T"} {
		if rest, ok := strings.CutSuffix(number, unit); ok {
			number = rest
			scale = math.Pow(1024, float64(power+1))
			break
		}
	}
	count, err := strconv.ParseFloat(strings.TrimSpace(number), 64)
	if bytes := count * scale; err == nil && bytes >= 1<<20 && bytes < 1<<62 {
		return int64(bytes), nil
	}
	return 0, errors.New("it must be a size of at least 1MB, such as 512MB or 4GB")
}
