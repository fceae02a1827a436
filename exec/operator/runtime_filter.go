package operator

import (
	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/rdd"
	"github.com/gosql/gosql/sources"
)

// A SharedFilter is a filter of which the tasks of each process share one copy.
type SharedFilter = rdd.Broadcast[RuntimeFilter]

// A RuntimeFilter is what a join or a top-N knows about the keys that it will keep. Scans use it to
// drop rows early. It may pass keys that will be dropped, never the reverse. It is safe for concurrent use.
type RuntimeFilter interface {
	// Predicates returns tests that hold, as of now, for every key that will be kept,
	// as tests of the given column of a relation.
	Predicates(column int) []sources.Predicate
	// NewTest returns a test for one task. The test sets a flag for each row of keys, which may be
	// dictionary-encoded, and tells whether the row may be kept.
	NewTest() func(flags []bool, keys *columnar.Vector)
}
