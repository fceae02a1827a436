package sources

import "github.com/gosql/gosql/columnar/types"

// A Remote is a [Relation] whose rows a database finds. They may differ each time that a split is
// read, and the database can take over more of a query than a [Request] offers.
type Remote interface {
	Relation
	// Enforce returns just the rows for which all predicates hold, if the database's meaning of them is ours.
	Enforce(predicates []Predicate) (Remote, bool)
	// Aggregate returns the given key columns and then the aggregates of each group, on the same condition.
	Aggregate(keys []int, aggregates []Aggregate) (Remote, bool)
	// Statement returns what the database is asked, for plans.
	Statement(req *Request) string
}

// An Aggregate is a call of an aggregate function on one column.
type Aggregate struct {
	Function string
	// Column is a position in the relation's schema, or -1 for count(*).
	Column int
	// Type is that of the result.
	Type *types.Type
}
