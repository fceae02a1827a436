package catalyst

import (
	"time"

	"github.com/gosql/gosql/catalyst/coerce"
	"github.com/gosql/gosql/catalyst/expr"
	"github.com/gosql/gosql/columnar/types"
)

// A Session is the state of a session that binding one statement depends on.
type Session struct {
	expr.Settings
	CaseSensitive bool
	// These turn off a way of naming an item of the select list.
	NoGroupByAliases, NoGroupByOrdinals, NoOrderByOrdinals bool
	// KeepDecimalScale makes decimal arithmetic overflow where it would otherwise round.
	KeepDecimalScale bool
	// KeepPlaces is [coerce.Rules.KeepPlaces], which holds for sums and differences too.
	KeepPlaces bool
	// LastKeyWins lets a map be made with a key twice, and keeps the later value.
	LastKeyWins bool
	// These make the result of concat and of elt a string even if all arguments are binary.
	ConcatAsString, EltAsString bool
	// Timestamp is what the type name TIMESTAMP means: types.Timestamp or types.TimestampNTZ.
	Timestamp *types.Type
	// Now is when the statement began.
	Now                     time.Time
	Catalog, Database, User string
	// ParseType reads a data type, or a list of columns as a struct.
	ParseType func(text string) (*types.Type, error)
	// CastsNull, if not nil, is told of each NULL literal that is given a type.
	CastsNull func(null *expr.Literal, to *types.Type)
	// Statement is for the functions that describe the catalog. It is opaque to the planner.
	Statement any
}

// Coercion returns the session's rules for casts.
func (s *Session) Coercion() coerce.Rules {
	return coerce.Rules{Settings: s.Settings, CaseSensitive: s.CaseSensitive, KeepPlaces: s.KeepPlaces, Now: s.Now, CastsNull: s.CastsNull}
}
