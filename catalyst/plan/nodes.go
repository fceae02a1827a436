// Package plan defines resolved logical plans. A plan is an immutable tree. Its columns are
// identified by id, and no column is produced in two places or listed twice in one output.
package plan

import (
	"github.com/gosql/gosql/catalyst"
	"github.com/gosql/gosql/catalyst/expr"
)

// A Node is a relational operator. Nodes are pointers, so == tells an unchanged node.
type Node interface {
	// Output returns the node's columns, which the caller must not change.
	Output() []*expr.Column
	// String describes the node, without its inputs, on one line.
	String() string
}

// A Scan reads some columns of a relation.
type Scan struct {
	Name     string
	Relation catalyst.Relation
	// WithPaths is that of the [catalyst.Table].
	WithPaths func() catalyst.Relation
	// Columns are the output. The type of one may lack struct fields that the query does not use.
	Columns []*expr.Column
	// Indexes has the position of each column in the relation's schema.
	Indexes []int
}

// Values is a table of constant expressions. It may have no rows, or no columns.
type Values struct {
	Columns []*expr.Column
	Rows    [][]expr.Expr
}

// OnlyLiterals reports whether there is nothing to compute in any row.
func (v *Values) OnlyLiterals() bool {
	for _, row := range v.Rows {
		for _, e := range row {
			if !expr.IsLiteral(e) {
				return false
			}
		}
	}
	return true
}

// A Range yields the BIGINT values from Start up to, and not including, End.
type Range struct {
	Column           *expr.Column
	Start, End, Step int64
	// Partitions is the number of partitions, or 0 for the planner's choice.
	Partitions int
}

// A Project computes its items for each row.
type Project struct {
	Input Node
	Items []expr.Named
}

// A Filter keeps the rows for which Cond is true.
type Filter struct {
	Input Node
	Cond  expr.Expr
}

// A JoinKind says which rows and columns a join yields.
type JoinKind uint8

// The kinds of join.
const (
	Inner JoinKind = iota
	LeftOuter
	RightOuter
	FullOuter
	Semi   // the left rows whose mark is true; see [Join]
	Anti   // the left rows whose mark is false
	Mark   // every left row, and its mark
	Single // as LeftOuter, but a second match is an error: a scalar subquery
)

// A Join pairs the rows of two inputs for which Cond is true.
//
// The mark of a left row is whether it has a match. With a Test, it is the three-valued OR of Test
// over its matches, which is the meaning of IN: so NOT IN is an Anti join with a Test.
type Join struct {
	Kind        JoinKind
	Left, Right Node
	// Cond is nil if every pair matches.
	Cond expr.Expr
	// Test is nil except on some Anti and Mark joins.
	Test expr.Expr
	// Mark is the last column of a Mark join.
	Mark *expr.Column
	// Lateral lets Right use the columns of Left. Decorrelation leaves no such join.
	Lateral bool
}

// An Aggregate yields a row for each group: its keys, then its aggregates. Without keys it yields one row.
type Aggregate struct {
	Input Node
	Keys  []expr.Named
	// Aggregates each define their column as an [*expr.Aggregate].
	Aggregates []expr.Named
}

// An Expand yields, for each input row, one row for each projection. Grouping sets are built on it.
type Expand struct {
	Input       Node
	Columns     []*expr.Column
	Projections [][]expr.Expr
}

// A Window adds columns to its input.
type Window struct {
	Input Node
	// Items each define their column as an [*expr.Window]. All have the same partition keys and order.
	Items []expr.Named
}

// A Generate adds, to each input row, each row that a generator yields for it.
type Generate struct {
	Input Node
	// Generator is a call whose type is the struct of Columns.
	Generator *expr.Call
	Columns   []*expr.Column
	// Outer keeps an input row for which the generator yields nothing, with NULLs.
	Outer bool
}

// A Sort orders its input.
type Sort struct {
	Input Node
	Keys  []expr.SortKey
	// WithinPartitions orders each partition by itself, as SORT BY does.
	WithinPartitions bool
}

// NoLimit is the Count of a [Limit] that only skips rows.
const NoLimit = -1

// A Limit skips Offset rows and keeps the next Count.
type Limit struct {
	Input         Node
	Count, Offset int64
}

// A Union yields all rows of all its inputs, whose columns match its own by position and type.
type Union struct {
	Inputs  []Node
	Columns []*expr.Column
}

// A SetOp is INTERSECT or EXCEPT of two inputs whose columns match its own by position and type.
// The optimizer rewrites it to joins and aggregates.
type SetOp struct {
	Left, Right Node
	Columns     []*expr.Column
	Except, All bool
}

// A Sample keeps the rows that draw a random number below Fraction.
type Sample struct {
	Input    Node
	Fraction float64
	Seed     int64
	// WithReplacement repeats each row a Poisson number of times, with mean Fraction.
	WithReplacement bool
}

// A Repartition spreads rows over partitions: by the hash of Keys, or evenly if there are none.
type Repartition struct {
	Input Node
	Keys  []expr.Expr
	// Partitions is the number of partitions, or 0 for the planner's choice.
	Partitions int
	// Coalesce only merges neighbouring partitions, with no shuffle.
	Coalesce bool
}

// A With yields the rows of Body, in which each [Ref] to ID reads the rows of Def, computed once.
type With struct {
	ID        expr.ID
	Name      string
	Def, Body Node
}

// A Ref reads the rows of the enclosing [With], or the last round's rows of the enclosing [Recursive].
type Ref struct {
	ID      expr.ID
	Name    string
	Columns []*expr.Column
	// Indexes has the position of each column in the output of the definition.
	Indexes []int
}

// A Recursive yields the rows of Anchor, and then those of Step, again and again until it yields none.
// The columns of both match its own by position and type.
type Recursive struct {
	ID           expr.ID
	Name         string
	Anchor, Step Node
	Columns      []*expr.Column
	// MaxLevel is the most rounds that it may take, or 0 for the session's limit.
	MaxLevel int
}

// Extend adds columns to n.
func Extend(n Node, items ...expr.Named) Node {
	if len(items) == 0 {
		return n
	}
	return &Project{Input: n, Items: append(expr.PassThrough(n.Output()), items...)}
}
