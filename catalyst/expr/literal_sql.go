package expr

import (
	"fmt"

	"github.com/gosql/gosql/columnar"
)

// literalSQL returns x as an SQL literal.
func literalSQL(x columnar.Value) string {
	return fmt.Sprint(x.Null, x.Int, x.Float, x.Decimal.Lo, x.Text)
}
