package datetime

// AppendOffset writes a zone's offset, which is in microseconds, as +HH:mm and any seconds.
func AppendOffset(dst []byte, offset int64) []byte {
	return appendOffset(dst, int(offset/MicrosPerSecond), offsetStyle{colon: true, minutes: true, seconds: true})
}
