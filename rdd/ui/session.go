package ui

import (
	"context"
	"time"
)

// A Session supplies what only a SQL session knows. Its methods are called from any goroutine.
type Session interface {
	// Settings returns the settings by key. The server hides the secret ones.
	Settings() map[string]string
	// Cached lists the results that the session keeps.
	Cached() []Cached
	// Streams lists the streaming queries.
	Streams() []Stream
}

// A Cached is an RDD or a result that is kept for later jobs.
type Cached struct {
	Name  string `json:"name"`
	Level string `json:"level"`
	// InMemory and OnDisk count those of the Partitions that are kept.
	Partitions int `json:"partitions"`
	InMemory   int `json:"inMemory"`
	OnDisk     int `json:"onDisk"`
	// Rows is negative if it is not known.
	Rows  int64 `json:"rows"`
	Bytes int64 `json:"bytes"`
}

// An Observer is told of queries. A [Server] is one.
type Observer interface {
	// StartQuery begins a query, whose text is the description that ctx has from package rdd.
	// The query's jobs are those that run under the returned context.
	StartQuery(ctx context.Context) (context.Context, Run)
}

// A Run is one run of a query.
type Run interface {
	// Planned gives the name of a rule for each time that one changed the plan. operators lists the
	// plan, the root first, with what has been measured so far. It is called from any goroutine.
	Planned(rules []string, operators func() []Operator)
	// End is the last call.
	End(err error)
}

// An Operator is a node of a physical plan.
type Operator struct {
	Name   string `json:"name"`
	Detail string `json:"detail"`
	// Inputs are places in the plan's list.
	Inputs []int `json:"inputs"`
	// Rows is how many it yielded, or negative if they are not counted.
	Rows int64 `json:"rows"`
	// Time is what all tasks spent in it, without its inputs.
	Time time.Duration `json:"nanoseconds"`
}
