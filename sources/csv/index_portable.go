//go:build !amd64 || purego

package csv

import "github.com/gosql/gosql/columnar"

func classify(out []masks, text []byte, chars *[4]byte) {
	classifyPortable(out, text, chars)
}

func positions(out []int32, blocks []masks) {
	positionsPortable(out, blocks)
}

func hideQuoted(blocks []masks, returns uint64) (stray, doubled uint64) {
	return hideQuotedPortable(blocks, returns)
}

func spans(out []columnar.Span, ends []int32, width int, text []byte, quote byte) bool {
	return spansPortable(out, ends, width, text, quote)
}
