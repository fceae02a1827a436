package datetime

import "strconv"

func appendTwo(dst []byte, n int) []byte {
	return append(dst, byte('0'+uint(n)/10), byte('0'+uint(n)%10))
}

// AppendPadded writes n with zeros before it up to width digits.
func AppendPadded(dst []byte, n uint64, width int) []byte {
	for rest := n / 10; rest > 0; rest /= 10 {
		width--
	}
	for ; width > 1; width-- {
		dst = append(dst, '0')
	}
	return strconv.AppendUint(dst, n, 10)
}

// appendYear writes at least width digits. From a width of 4, a longer year has a plus sign.
func appendYear(dst []byte, year, width int) []byte {
	switch {
	case year < 0:
		return AppendPadded(append(dst, '-'), uint64(-year), width)
	case width == 4 && year < 10000:
		return appendTwo(appendTwo(dst, year/100), year%100)
	case width >= 4 && int64(year) >= powersOfTen[width]:
		dst = append(dst, '+')
	}
	return AppendPadded(dst, uint64(year), width)
}

// AppendDate writes a date as CAST does.
func AppendDate(dst []byte, days int32) []byte {
	year, month, day := Civil(days)
	dst = appendYear(dst, year, 4)
	dst = appendTwo(append(dst, '-'), month)
	return appendTwo(append(dst, '-'), day)
}

// AppendTime writes the microseconds since midnight as HH:mm:ss and any fraction.
func AppendTime(dst []byte, micros int64) []byte {
	second := int(micros / MicrosPerSecond)
	dst = appendTwo(dst, second/3600)
	dst = appendTwo(append(dst, ':'), second/60%60)
	dst = appendTwo(append(dst, ':'), second%60)
	return appendFraction(dst, uint64(micros%MicrosPerSecond))
}

// appendFraction writes a point and the digits of micros up to the last that is not zero, or nothing.
func appendFraction(dst []byte, micros uint64) []byte {
	if micros == 0 {
		return dst
	}
	dst = AppendPadded(append(dst, '.'), micros, 6)
	for dst[len(dst)-1] == '0' {
		dst = dst[:len(dst)-1]
	}
	return dst
}

// AppendLocal writes a TIMESTAMP_NTZ as CAST does.
func AppendLocal(dst []byte, local int64) []byte {
	return AppendTime(append(AppendDate(dst, DateOf(local)), ' '), FloorMod(local, MicrosPerDay))
}

// AppendTimestamp writes an instant as CAST does, in the clock's zone.
func (c *Clock) AppendTimestamp(dst []byte, instant int64) []byte {
	days, micros := c.Split(instant)
	return AppendTime(append(AppendDate(dst, days), ' '), micros)
}
