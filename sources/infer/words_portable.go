//go:build !amd64 || purego

package infer

import "github.com/gosql/gosql/columnar"

func scanShortNumbers([]byte, []columnar.Span, []int64, []shape) (done int, long bool) {
	return 0, false
}
