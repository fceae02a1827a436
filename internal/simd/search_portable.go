//go:build !amd64 || purego

package simd

func probeBlocks([]uint64, []byte, *probes) bool {
	return false
}

func classifyBlocks([]byteClasses, []byte) bool {
	return false
}
