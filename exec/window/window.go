// Package window computes window functions.
package window

import (
	"github.com/gosql/gosql/exec/operator"
	"github.com/gosql/gosql/internal/sqlerr"
	"github.com/gosql/gosql/physical"
)

// Compute carries out n and the exchange below it, on the rows that enter that exchange.
func Compute(*operator.Query, *physical.Window, *operator.Rows) (*operator.Rows, error) {
	return nil, sqlerr.New(sqlerr.Unsupported, "window")
}
