//go:build !amd64 || purego

package jsontext

func classify(stops, nonDigits []uint64, text []byte) bool {
	return classifyWords(stops, nonDigits, text)
}
