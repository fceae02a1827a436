package optimizer

import (
	"github.com/gosql/gosql/catalyst/expr"
	"github.com/gosql/gosql/catalyst/plan"
)

// inlineSimpleWith puts a shared table's definition in place of its references, if there is just
// one or the definition is a plain scan.
var inlineSimpleWith = inlineWith("InlineSimpleWith", func(_ *optimizer, def plan.Node) bool {
	return !anyNode(def, func(n plan.Node) bool {
		return !is[*plan.Project](n) && !is[*plan.Scan](n) || len(plan.Subqueries(n)) > 0
	})
})

// inlineCheapWith inlines a shared table that has about as many rows as it reads. Storing those
// costs more than computing them again, each time with the reader's own filters.
var inlineCheapWith = costed(inlineWith("InlineCheapWith", func(o *optimizer, def plan.Node) bool {
	const worthStoring = 0.5 // rows stored for each row read
	read := 0.0
	plan.Walk(def, func(n plan.Node) {
		if len(plan.Inputs(n)) == 0 {
			read += o.estimator.Rows(n)
		}
	})
	return o.estimator.Rows(def) > worthStoring*read
}))

// maxInlined bounds the nodes that inlining one table adds. Over a chain of tables that each read
// the one before twice, they would grow exponentially.
const maxInlined = 300

func inlineWith(name string, cheap func(o *optimizer, def plan.Node) bool) rule {
	return bottomUp(name, func(o *optimizer, w *plan.With) plan.Node {
		readers, looped := countReaders(w.Body, w.ID)
		if readers > 1 || looped {
			nodes := 0
			plan.Walk(w.Def, func(plan.Node) { nodes++ })
			if readers*nodes > maxInlined || !repeatable(w.Def) || !cheap(o, w.Def) {
				return w
			}
		}
		return replaceRefs(w.Body, w.ID, func(ref *plan.Ref) plan.Node {
			def := w.Def
			if readers > 1 {
				def = plan.Copy(def)
			}
			return &plan.Project{Input: def, Items: define(ref.Columns, pick(def.Output(), ref.Indexes))}
		})
	})
}

// countReaders counts the references to a table, and reports whether a recursion repeats one.
func countReaders(n plan.Node, id expr.ID) (readers int, looped bool) {
	reads := func(node plan.Node) bool {
		ref, ok := node.(*plan.Ref)
		return ok && ref.ID == id
	}
	plan.Walk(n, func(node plan.Node) {
		if reads(node) {
			readers++
		}
		if recursive, ok := node.(*plan.Recursive); ok && anyNode(recursive.Step, reads) {
			looped = true
		}
	})
	return readers, looped
}

// repeatable reports whether computing n again gives the very same rows. It does not if they depend
// on the order in which rows arrive, as a limit, a window and even a floating-point sum may.
func repeatable(n plan.Node) bool {
	return !anyNode(n, func(node plan.Node) bool {
		switch node := node.(type) {
		case *plan.Limit, *plan.Sample, *plan.Window:
			return true
		case *plan.Aggregate:
			if !every(node.Aggregates, func(item expr.Named) bool { return ignoresOrder(item) && interchangeable(item.Column.T) }) {
				return true
			}
		}
		return volatile(node)
	})
}

func replaceRefs(n plan.Node, id expr.ID, replace func(*plan.Ref) plan.Node) plan.Node {
	return transform(n, func(node plan.Node) plan.Node {
		if ref, ok := node.(*plan.Ref); ok && ref.ID == id {
			return replace(ref)
		}
		return node
	})
}
