//go:build !amd64 || purego

package zstd

func decodeFrame(_, _ []byte) bool {
	return false
}
