package checkpoint

import (
	"slices"
	"strings"

	"github.com/gosql/gosql/internal/sqlerr"
	"github.com/gosql/gosql/sql/streaming/internal/connector"
)

// An Identity is what must stay the same for a query to go on from a checkpoint.
type Identity struct {
	ID string `json:"id"`
	// Created is in microseconds since 1970.
	Created int64    `json:"created"`
	Mode    string   `json:"mode"`
	Sources []Source `json:"sources"`
	// Operators describes each table of state.
	Operators []Operator `json:"operators"`
	// Marks is the number of WATERMARK clauses.
	Marks int `json:"marks"`
	// Output has the format and the columns of a sink of files, and is empty for any other.
	Output string `json:"output"`
}

// A Source is one source of a stream.
type Source struct {
	// Name and Place are those of its [connector.Input].
	Name  string `json:"name"`
	Place string `json:"place,omitempty"`
	// Given is the schema that the query gave, if any, and Schema the one that it had, with what was inferred.
	Given  string           `json:"given,omitempty"`
	Schema string           `json:"schema"`
	Start  connector.Offset `json:"start"`
}

// Is reports whether both read the same data.
func (s Source) Is(other Source) bool {
	return s.Name == other.Name || s.Place != "" && s.Place == other.Place
}

// An Operator describes a table of state: what it is for, and the meanings and the types of its columns.
type Operator struct {
	Kind   string `json:"kind"`
	Keys   string `json:"keys"`
	Values string `json:"values"`
}

// start returns what stands for the commit before the first batch.
func (i *Identity) start() Commit {
	c := Commit{Plan: Plan{Batch: NoBatch}, Marks: make([]int64, i.Marks), Written: NoBatch, Snapshot: NoBatch}
	for _, source := range i.Sources {
		c.Ends = append(c.Ends, source.Start)
	}
	return c
}

// Admit returns an error unless a query with the given identity can go on from the checkpoint.
func (s *Store) Admit(now *Identity) error {
	const another = "STREAMING_STATEFUL_OPERATOR_NOT_MATCH_IN_STATE_METADATA"
	refuse := func(class sqlerr.Class, what string, then, now any) error {
		return sqlerr.New(class, "the checkpoint %s is from another query: it has %s [%v], and this one [%v]", s.folder, what, then, now).
			WithHint("Run the query that made it, or name a new checkpoint and a new output.")
	}
	then := s.Identity
	switch {
	case !slices.EqualFunc(then.Sources, now.Sources, Source.Is):
		return refuse(another, "the sources", then.sourceNames(), now.sourceNames())
	case then.Mode != now.Mode:
		return refuse(another, "the output mode", then.Mode, now.Mode)
	case then.kinds() != now.kinds():
		return refuse(another, "the stateful operators", then.kinds(), now.kinds())
	case then.Marks != now.Marks:
		return refuse(another, "this many watermarks", then.Marks, now.Marks)
	}
	for i, operator := range then.Operators {
		if other := now.Operators[i]; operator.Keys != other.Keys {
			return refuse("STATE_STORE_KEY_SCHEMA_NOT_COMPATIBLE", "the keys", operator.Keys, other.Keys)
		} else if operator.Values != other.Values {
			return refuse("STATE_STORE_VALUE_SCHEMA_NOT_COMPATIBLE", "the state", operator.Values, other.Values)
		}
	}
	if then.Output != now.Output {
		return refuse(another, "the output", then.Output, now.Output)
	}
	return nil
}

func (i *Identity) sourceNames() string {
	var names []string
	for _, source := range i.Sources {
		names = append(names, source.Name)
	}
	return strings.Join(names, ", ")
}

func (i *Identity) kinds() string {
	var kinds []string
	for _, operator := range i.Operators {
		kinds = append(kinds, operator.Kind)
	}
	return strings.Join(kinds, ", ")
}
