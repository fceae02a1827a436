//go:build !amd64 || purego

package csv

func classify(out []masks, text []byte, chars *[4]byte) {
	classifyPortable(out, text, chars)
}

func positions(out []int32, blocks []masks) {
	positionsPortable(out, blocks)
}
