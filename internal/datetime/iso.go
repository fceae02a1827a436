package datetime

// AppendOffset writes a zone's offset, which is in microseconds, as +HH:mm and any seconds.
func AppendOffset(dst []byte, offset int64) []byte {
	return appendOffset(dst, int(offset/MicrosPerSecond), offsetStyle{colon: true, minutes: true, seconds: true})
}

// AppendISO writes a date and the microseconds since its midnight as yyyy-MM-ddTHH:mm:ss.SSS,
// with three more digits if they are not zero.
func AppendISO(dst []byte, days int32, micros int64) []byte {
	fraction := int(micros % MicrosPerSecond)
	dst = AppendTime(append(AppendDate(dst, days), 'T'), micros-int64(fraction))
	dst = appendTwo(appendTwo(appendTwo(append(dst, '.'), fraction/10000), fraction/100%100), fraction%100)
	if fraction%MicrosPerMilli == 0 {
		return dst[:len(dst)-3]
	}
	return dst
}
