//go:build !purego && !race && !asan && !msan

package keys

import "unsafe"

const pageSize = 4096

// stringFingerprints loads 16 bytes of each short string and masks off those past its end, which
// spares a mispredicted branch on every length. A load that stays within one page cannot fault.
//
//go:nocheckptr
func stringFingerprints(keys []string, out []fingerprint) {
	out = out[:len(keys)]
	for i, s := range keys {
		start := unsafe.Pointer(unsafe.StringData(s))
		if uint(len(s)-1) >= maxShort || uintptr(start)%pageSize > pageSize-16 {
			out[i] = stringFingerprint(s)
			continue
		}
		words, mask := (*fingerprint)(start), &shortMasks[len(s)]
		out[i] = fingerprint{words.lo & mask.lo, words.hi&mask.hi | uint64(len(s))<<56}
	}
}

const ones = 1<<64 - 1

// shortMasks[n] keeps the first n bytes.
var shortMasks = [maxShort + 1]fingerprint{
	{}, {ones >> 56, 0}, {ones >> 48, 0}, {ones >> 40, 0},
	{ones >> 32, 0}, {ones >> 24, 0}, {ones >> 16, 0}, {ones >> 8, 0},
	{ones, 0}, {ones, ones >> 56}, {ones, ones >> 48}, {ones, ones >> 40},
	{ones, ones >> 32}, {ones, ones >> 24}, {ones, ones >> 16}, {ones, ones >> 8},
}
