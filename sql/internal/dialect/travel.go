package dialect

import (
	"context"

	"github.com/gosql/gosql/exec/function"
	"github.com/gosql/gosql/internal/codec"
)

// allFunctions stands in for a session's registry in an executor. What a session adds is only needed
// to bind calls, and a bound call of a user's function brings that function along.
type allFunctions struct{}

func (allFunctions) Arrive(context.Context) (any, error) {
	return Functions(), nil
}

func init() {
	codec.Substitute(func(context.Context, *function.Registry) (codec.StandIn, error) { return allFunctions{}, nil })
}
