package plan

import "github.com/gosql/gosql/catalyst"

// HasStream reports whether the tree n, or one of its subqueries, scans a stream.
func HasStream(n Node) (found bool) {
	Walk(n, func(node Node) {
		if scan, ok := node.(*Scan); ok && !found {
			_, found = scan.Relation.(catalyst.Stream)
		}
	})
	return found
}
