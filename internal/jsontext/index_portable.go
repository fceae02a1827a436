//go:build !amd64 || purego

package jsontext

func classifyBlocks(_, _ []uint64, _ []byte) bool {
	return false
}
