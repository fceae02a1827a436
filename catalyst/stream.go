package catalyst

import "github.com/gosql/gosql/catalyst/ast"

// A Stream is a [Relation] whose rows have not all arrived. A plan that scans one runs only in micro-batches.
type Stream interface {
	Relation
	// Unbounded only marks the type.
	Unbounded()
}

// A StreamCatalog is a [Catalog] that has streams.
type StreamCatalog interface {
	// Stream finds a source, as a table whose relation is a [Stream], or a view that reads one.
	Stream(stream *ast.Stream, from Origin) (*Table, error)
}
