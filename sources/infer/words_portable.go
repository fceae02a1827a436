package infer

import "github.com/gosql/gosql/columnar"

func scanNumbersVector([]byte, []columnar.Span, []int64, []shape) int {
	return 0
}
