//go:build !amd64 || purego

package snappy

func decodeBlocks(_, _ []byte) bool {
	return false
}
