// Package cast converts vectors from one type to another.
package cast

import (
	"time"

	"github.com/gosql/gosql/catalyst/expr"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/exec/function"
	"github.com/gosql/gosql/internal/sqlerr"
)

// Compile makes a kernel of one argument that casts it, for one task.
func Compile(from, to *types.Type, mode expr.Mode, zone *time.Location) (function.Kernel, error) {
	return nil, sqlerr.New(sqlerr.Unsupported, "cast from %s to %s (%v, %v)", from, to, mode, zone)
}
