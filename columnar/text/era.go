package text

import (
	"bytes"
	"fmt"
	"strconv"

	"github.com/gosql/gosql/columnar"
)

// withYearOfEra makes the Hive style print years as spark-sql does: with no sign, so that -0001, which is
// 2 BC, reads 0002. Every other style keeps the sign.
func withYearOfEra(style Style, signed Appender) Appender {
	if style != Hive {
		return signed
	}
	return func(dst []byte, v *columnar.Vector, i int) []byte {
		start := len(dst)
		dst = signed(dst, v, i)
		end := start + 1 + bytes.IndexByte(dst[start+1:], '-')
		year, err := strconv.Atoi(string(dst[start:end]))
		if err != nil || year >= 1 && year <= 9999 {
			return dst
		}
		return fmt.Appendf(dst[:start], "%04d%s", max(year, 1-year), string(dst[end:]))
	}
}
