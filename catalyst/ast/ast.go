// Package ast is the unresolved tree that every front end builds: the SQL dialects and the DataFrame API.
//
// Names are as the user wrote them and only literals have types. A front end lowers its own
// spellings, so that nothing here says which dialect a tree came from. Trees are never changed
// once built, and may share subtrees. Nodes are used by pointer.
//
// There are three families: an [Expr] yields a value, a [Query] yields rows, and a [Statement]
// is something that a session runs.
package ast

import (
	"strings"

	"github.com/gosql/gosql/internal/sqlerr"
)

// A Node is any part of a tree.
type Node interface {
	// Position returns the text, or the Go call site, that the node came from.
	Position() sqlerr.Pos
}

// At is embedded in every node to give it a position.
type At struct {
	Pos sqlerr.Pos
}

// Position returns the text, or the Go call site, that the node came from.
func (a At) Position() sqlerr.Pos {
	return a.Pos
}

// A Name is a dotted name, such as db.t, without its quotes and in the case that the user wrote.
type Name []string

// String joins the parts with dots.
func (n Name) String() string {
	return strings.Join(n, ".")
}

// Last returns the final part.
func (n Name) Last() string {
	return n[len(n)-1]
}

// A Property is one entry of OPTIONS, TBLPROPERTIES or the like.
type Property struct {
	At
	Key, Value string
}
