package expr

import (
	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/text"
)

// literalSQL returns x as an SQL literal.
func literalSQL(x columnar.Value) string {
	return text.Literal(x)
}
