package rdd

import (
	"fmt"
	"slices"
	"strings"
)

// Lineage describes r and its ancestors, one a line with its ID. The input of a shuffle, and each of
// several inputs, is indented and begins with its number of partitions.
func (r *RDD[T]) Lineage() string {
	var text strings.Builder
	describe(&text, r.node, "", true, map[*node]bool{})
	return text.String()
}

func describe(text *strings.Builder, n *node, indent string, newBranch bool, seen map[*node]bool) {
	for {
		if newBranch {
			fmt.Fprintf(text, "%s(%d) ", indent, n.partitions)
		} else {
			fmt.Fprintf(text, "%s |  ", indent)
		}
		fmt.Fprintf(text, "%s #%d", n.name, n.id)
		if seen[n] {
			text.WriteString(", as above\n")
			return
		}
		seen[n] = true
		if n.shuffle != nil {
			text.WriteString(", shuffled")
		}
		if c := n.cache.Load(); c != nil {
			fmt.Fprintf(text, ", persisted to %v", c.level)
		}
		text.WriteByte('\n')
		if len(n.parents) != 1 || n.shuffle != nil {
			break
		}
		n, newBranch = n.parents[0], false
	}
	for _, parent := range n.parents {
		describe(text, parent, indent+"    ", true, seen)
	}
}

// steps names the RDDs of a stage that ends in n, inputs first. Neighbours of one name count once.
func (n *node) steps() []string {
	var names []string
	n.walk(func(ancestor *node) bool {
		names = append(names, ancestor.name)
		return ancestor.shuffle == nil && !ancestor.whollyCached()
	})
	slices.Reverse(names)
	return slices.Compact(names)
}

// Name returns what r is called in events and in its lineage.
func (r *RDD[T]) Name() string {
	return r.node.name
}
