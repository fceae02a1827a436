package expr

import "github.com/gosql/gosql/columnar/types"

// The calls that mark where a plan over a stream needs state. They have no kernels: the planner of
// micro-batches replaces them. They are volatile, so that no rule moves or merges them.
const (
	// OpWatermark is the whole condition of a filter. It takes the event time, and the delay in microseconds.
	OpWatermark = "watermark of"
	// OpFirstSeen is the whole condition of a filter that keeps the first row with each value of its operands.
	OpFirstSeen = "first seen"
	// OpFirstRecently is like OpFirstSeen within the watermark's delay. It takes the number of keys, the
	// keys, and the columns that may be the event time.
	OpFirstRecently = "first recently"
	// OpSession is the session that a row belongs to. It takes the row's time, and its session if it were alone.
	OpSession = "session of"
)

// Marker returns a call of one of those.
func Marker(op string, t *types.Type, args ...Expr) *Call {
	return &Call{Name: op, Args: args, T: t, Volatile: true}
}
