// Package physical chooses the operators and exchanges that carry out an optimized logical plan.
// Its nodes are plain data, with no run state and no closures, so that they can be sent to executors.
package physical

import (
	"slices"

	"github.com/gosql/gosql/catalyst/expr"
	"github.com/gosql/gosql/catalyst/plan"
	"github.com/gosql/gosql/sources"
)

// A Plan is a tree of operators, and the relations that its scans refer to by position.
type Plan struct {
	Root      Node
	Relations []sources.Relation
}

// A Node is an operator. [plan.Values], [plan.Range] and [plan.Ref] serve as they are.
type Node interface {
	Output() []*expr.Column
	// String describes the node, without its inputs, on one line.
	String() string
}

// A Scan reads a relation and filters its rows, decoding each column as late as it can.
type Scan struct {
	Name     string
	Relation int
	// Read are the columns of the request, and Indexes their positions in the relation.
	Read    []*expr.Column
	Indexes []int
	// NullsOnly has those of Read of which it matters only which values are NULL.
	NullsOnly expr.Set
	// Filters are the conjuncts that rows must pass.
	Filters []expr.Expr
	// RuntimeFilters drop rows that an operator above would drop anyway.
	RuntimeFilters []RuntimeFilter
	// Limit is a number of rows that suffices, or 0 for all.
	Limit int64
	// Offset is how many of those to pass over. It is set only for a [sources.Seeker].
	Offset  int64
	Columns []*expr.Column
	// Number, if not nil, is the first of Columns. It is not read, but has each row's number in a [sources.Seeker].
	Number *expr.Column
	// Scout, if not nil, runs first, and its first column has the numbers of the only rows to read.
	Scout Node
	// Statement is what a database is asked, if the relation is in one.
	Statement string
}

// A RuntimeFilter tests Key against what a join or a top-N has learnt by the time that a scan runs.
type RuntimeFilter struct {
	ID  expr.ID
	Key expr.Expr
}

// A Filter keeps the rows for which Cond is true, and those of their columns that are still needed.
type Filter struct {
	Input   Node
	Cond    expr.Expr
	Columns []*expr.Column
}

// A Project computes its items for each row.
type Project struct {
	Input Node
	Items []expr.Named
}

// A Join indexes all of Build, which every task then shares, and streams Probe past it.
// It is a hash join if it has Keys, else a range join if it has Below or Above, else a nested loop.
type Join struct {
	Kind         plan.JoinKind
	Probe, Build Node
	// BuildLeft tells that Build is the left side of Kind. It is never set with a Test, or for a Single join.
	BuildLeft bool
	Keys      []JoinKey
	// NullAware tells that the one key is the join's test, as in NOT IN.
	NullAware bool
	// Below and Above narrow the candidates of a join without keys to the build rows whose Build
	// expression is at most, or at least, the Probe one. Either may be nil; Residual checks both again.
	Below, Above *JoinKey
	// Residual is the rest of the condition, or nil.
	Residual expr.Expr
	// Test is as in [plan.Join].
	Test    expr.Expr
	Columns []*expr.Column
	// ProbeRows is the planner's estimate, against which the true size of the build side is held.
	ProbeRows float64
}

// A JoinKey is a pair of expressions, one from each side of a join.
type JoinKey struct {
	Probe, Build expr.Expr
	// NullSafe lets NULL match NULL.
	NullSafe bool
	// Filter, if not 0, is the [RuntimeFilter] that the build side's values of this key become.
	Filter expr.ID
}

// A PartialAggregate reduces each partition to rows of keys and partial state. The state's layout is
// private to it and to the [FinalAggregate] across the exchange, so its output lists only the keys.
type PartialAggregate struct {
	Input      Node
	Keys       []expr.Named
	Aggregates []expr.Named
	// InputRows and Groups are the planner's estimates, from which a task judges whether a large table will pay.
	InputRows, Groups float64
	// Limit is a number of groups that suffices, or 0 for all. It is set only where there are no aggregates.
	Limit int64
}

// A FinalAggregate merges partial state. Its input is an [Exchange] of a [PartialAggregate].
type FinalAggregate struct {
	Input   *Exchange
	Columns []*expr.Column
}

// Partial returns the aggregate whose state f merges.
func (f *FinalAggregate) Partial() *PartialAggregate {
	return f.Input.Input.(*PartialAggregate)
}

// A Distribution says which partition an [Exchange] sends a row to.
type Distribution uint8

// The distributions.
const (
	Single     Distribution = iota // all rows to one partition, in order
	Hash                           // rows with equal Keys to one partition
	Ranged                         // rows to partitions that follow each other in Order
	RoundRobin                     // rows evenly
	Coalesced                      // neighbouring partitions merged, within the stage
)

// An Exchange moves rows between partitions. Unless it only coalesces, it ends a stage.
type Exchange struct {
	Input        Node
	Distribution Distribution
	Keys         []expr.Expr
	Order        []expr.SortKey
	// Partitions is the number of partitions, or 0 to fit the cores.
	Partitions int
}

// A Sort orders each partition. Above a Ranged exchange, that orders the whole.
type Sort struct {
	Input Node
	Keys  []expr.SortKey
}

// A TopN yields the first Count rows of its input in the given order, as one partition.
type TopN struct {
	Input Node
	Keys  []expr.SortKey
	Count int64
	// Filter, if not 0, is the [RuntimeFilter] for the values of the first key that can still be among them.
	Filter expr.ID
}

// A Limit skips Offset rows and keeps the next Count, or all for [plan.NoLimit], as one partition.
type Limit struct {
	Input         Node
	Count, Offset int64
}

// A Window orders its input and adds the columns of Items, as in [plan.Window]. Its input is an
// [Exchange]: by the partition keys, or Ranged by the order if there are none, or else Single.
type Window struct {
	Input   *Exchange
	Items   []expr.Named
	Columns []*expr.Column
	// RankLimit, if not 0, lets the window drop rows that have that many rows of their partition strictly ahead of them.
	RankLimit int
}

// An Expand is as in [plan.Expand].
type Expand struct {
	Input       Node
	Columns     []*expr.Column
	Projections [][]expr.Expr
}

// A Generate is as in [plan.Generate]. Its output is Kept, from the input, and then Generated.
type Generate struct {
	Input           Node
	Generator       *expr.Call
	Outer           bool
	Kept, Generated []*expr.Column
}

// A Sample is as in [plan.Sample].
type Sample struct {
	Input           Node
	Fraction        float64
	Seed            int64
	WithReplacement bool
}

// A Union yields the partitions of each input in turn.
type Union struct {
	Inputs  []Node
	Columns []*expr.Column
}

// A With stores the rows of Def for each [plan.Ref] to ID in Body.
type With struct {
	ID        expr.ID
	Name      string
	Def, Body Node
}

// A Recursive is as in [plan.Recursive].
type Recursive struct {
	ID           expr.ID
	Name         string
	Anchor, Step Node
	Columns      []*expr.Column
	// MaxLevels is the query's own limit on the rounds, or 0 for the session's.
	MaxLevels int64
	// Limit is a number of rows that suffices, or 0 for all.
	Limit int64
}

// A Subquery runs Def first. Within Body, Value is then a constant: its one value, or NULL for no row.
type Subquery struct {
	Value     *expr.Column
	Def, Body Node
}

// Inputs returns the inputs of n.
func Inputs(n Node) []Node {
	switch n := n.(type) {
	case *Scan:
		if n.Scout == nil {
			return nil
		}
		return []Node{n.Scout}
	case *Join:
		return []Node{n.Probe, n.Build}
	case *Union:
		return n.Inputs
	case *With:
		return []Node{n.Def, n.Body}
	case *Subquery:
		return []Node{n.Def, n.Body}
	case *Recursive:
		return []Node{n.Anchor, n.Step}
	case *Filter:
		return []Node{n.Input}
	case *Project:
		return []Node{n.Input}
	case *PartialAggregate:
		return []Node{n.Input}
	case *FinalAggregate:
		return []Node{n.Input}
	case *Exchange:
		return []Node{n.Input}
	case *Sort:
		return []Node{n.Input}
	case *TopN:
		return []Node{n.Input}
	case *Limit:
		return []Node{n.Input}
	case *Window:
		return []Node{n.Input}
	case *Expand:
		return []Node{n.Input}
	case *Generate:
		return []Node{n.Input}
	case *Sample:
		return []Node{n.Input}
	default:
		return nil
	}
}

// Output implements [Node].
func (s *Scan) Output() []*expr.Column { return s.Columns }

// Output implements [Node].
func (f *Filter) Output() []*expr.Column { return f.Columns }

// Output implements [Node].
func (p *Project) Output() []*expr.Column { return expr.Defined(p.Items) }

// Output implements [Node].
func (j *Join) Output() []*expr.Column { return j.Columns }

// Output implements [Node].
func (p *PartialAggregate) Output() []*expr.Column { return expr.Defined(p.Keys) }

// Output implements [Node].
func (f *FinalAggregate) Output() []*expr.Column { return f.Columns }

// Output implements [Node].
func (e *Exchange) Output() []*expr.Column { return e.Input.Output() }

// Output implements [Node].
func (s *Sort) Output() []*expr.Column { return s.Input.Output() }

// Output implements [Node].
func (t *TopN) Output() []*expr.Column { return t.Input.Output() }

// Output implements [Node].
func (l *Limit) Output() []*expr.Column { return l.Input.Output() }

// Output implements [Node].
func (w *Window) Output() []*expr.Column { return w.Columns }

// Output implements [Node].
func (e *Expand) Output() []*expr.Column { return e.Columns }

// Output implements [Node].
func (g *Generate) Output() []*expr.Column { return slices.Concat(g.Kept, g.Generated) }

// Output implements [Node].
func (s *Sample) Output() []*expr.Column { return s.Input.Output() }

// Output implements [Node].
func (u *Union) Output() []*expr.Column { return u.Columns }

// Output implements [Node].
func (w *With) Output() []*expr.Column { return w.Body.Output() }

// Output implements [Node].
func (r *Recursive) Output() []*expr.Column { return r.Columns }

// Output implements [Node].
func (s *Subquery) Output() []*expr.Column { return s.Body.Output() }
