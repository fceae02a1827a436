package engine

import (
	"fmt"
	"strings"

	"github.com/gosql/gosql/catalyst/ast"
	"github.com/gosql/gosql/sql/internal/catalog"
)

// A Kind says where an object is defined.
type Kind uint8

// The kinds of object.
const (
	Stored    Kind = iota // in the warehouse
	Temporary             // in a session
	Global                // in the engine
	Files                 // by a path in a query
	Served                // by a file of the folder that a server serves
)

// An Object is a table or a view. It is immutable.
type Object struct {
	*catalog.Table
	Kind Kind
	// Database and Name are in lower case. A session's temporary view has no database.
	Database, Name string
	// Query is the query of a temporary view.
	Query ast.Query
	// MorePaths are read after Location, for a DataFrame of several.
	MorePaths []string
}

// Key identifies the object among those of all sessions.
func (o *Object) Key() string {
	if o.Kind == Stored || o.Kind == Served {
		return "table " + o.String()
	}
	return fmt.Sprintf("view %p", o.Table)
}

// Qualified returns the name that qualifies the object's columns.
func (o *Object) Qualified() ast.Name {
	switch o.Kind {
	case Stored, Served:
		return ast.Name{catalog.Name, o.Database, o.Name}
	case Global:
		return ast.Name{o.Database, o.Name}
	case Temporary:
		return ast.Name{o.Name}
	}
	return nil
}

func (o *Object) String() string {
	return strings.TrimPrefix(o.Database+"."+o.Name, ".")
}

// IsView reports whether the object is a view, which every temporary object is.
func (o *Object) IsView() bool {
	return o.View != nil || o.Kind != Stored
}
