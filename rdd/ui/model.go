package ui

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"time"

	"github.com/gosql/gosql/internal/redact"
	"github.com/gosql/gosql/internal/sqlerr"
)

// The most bytes that are kept of a query's text, and of any other.
const (
	maxQueryText = 16 << 10
	maxText      = 2 << 10
)

// A text may hold secrets. They are masked when it is first served, so that queries do not pay for that.
type text func() string

func newText(raw string, limit int) text {
	if len(raw) > limit {
		// A secret is known by what stands around it, so the cut leaves no part of a word or a URL.
		raw = raw[:max(0, strings.LastIndexAny(raw[:limit], " \t\n,("))] + " …"
	}
	raw = strings.Clone(raw)
	return sync.OnceValue(func() string { return redact.Text(raw) })
}

// MarshalText implements [encoding.TextMarshaler].
func (t text) MarshalText() ([]byte, error) {
	if t == nil {
		return nil, nil
	}
	return []byte(t()), nil
}

type status string

const (
	running   status = "running"
	succeeded status = "succeeded"
	failed    status = "failed"
	cancelled status = "cancelled"
)

// A span is the life of a query, a job, a stage or a task. Its times are milliseconds since 1970.
type span struct {
	Status status  `json:"status"`
	Start  float64 `json:"start"`
	End    float64 `json:"end,omitempty"`
	Error  text    `json:"error,omitzero"`
}

func milliseconds(t time.Time) float64 {
	return float64(t.UnixMicro()) / 1000
}

func begin(at time.Time) span {
	return span{Status: running, Start: milliseconds(at)}
}

func (s *span) end(at time.Time, err error) {
	s.End = milliseconds(at)
	switch {
	case err == nil:
		s.Status = succeeded
	case errors.Is(err, context.Canceled):
		s.Status = cancelled
	default:
		s.Status = failed
		s.Error = errorText(err)
	}
}

// errorText leaves out an error's excerpt of the query, which may begin in the middle of a secret.
func errorText(err error) text {
	if known, classed := errors.AsType[*sqlerr.Error](err); classed {
		return newText(fmt.Sprintf("[%s] %s", known.Class, known.Msg), maxText)
	}
	return newText(err.Error(), maxText)
}

// A tally sums up tasks.
type tally struct {
	// Tasks counts the partitions to compute; the others count attempts.
	Tasks        int64   `json:"tasks"`
	Running      int64   `json:"runningTasks"`
	Succeeded    int64   `json:"succeededTasks"`
	Failed       int64   `json:"failedTasks"`
	Milliseconds float64 `json:"taskMilliseconds"`
	ShuffleBytes int64   `json:"shuffleBytes"`
	SpillBytes   int64   `json:"spillBytes"`
}

func (t *tally) add(ended *task, spilled int64) {
	t.Running--
	switch ended.Status {
	case succeeded:
		t.Succeeded++
	case failed:
		t.Failed++
	}
	t.Milliseconds += ended.End - ended.Start
	t.ShuffleBytes += ended.ShuffleBytes
	t.SpillBytes += spilled
}

type task struct {
	span
	Partition    int   `json:"partition"`
	Attempt      int   `json:"attempt"`
	ShuffleBytes int64 `json:"shuffleBytes"`
	// Core is a lane of the Executor, which is empty for the driver.
	Executor string `json:"executor,omitempty"`
	Core     int    `json:"core"`
}

type stage struct {
	span
	tally
	ID    int    `json:"id"`
	Job   int    `json:"job"`
	Steps []text `json:"steps"`
	// Inputs are the stages whose shuffles it reads.
	Inputs []int `json:"inputs"`
	// Median is of the tasks that are kept, and Slowest of all, in milliseconds.
	Median  float64 `json:"medianMilliseconds"`
	Slowest float64 `json:"slowestMilliseconds"`
	// Attempts is filled only in the copy that is served.
	Attempts []task `json:"attempts,omitempty"`

	job    *job
	writes int
	kept   []*task
	// failures counts the failed attempts that were kept past the limit.
	failures int
}

type job struct {
	span
	tally
	ID     int   `json:"id"`
	Name   text  `json:"name"`
	Query  int   `json:"query,omitempty"`
	Stages []int `json:"stages"`
}

type query struct {
	span
	ID   int   `json:"id"`
	Text text  `json:"text"`
	Jobs []int `json:"jobs"`
	// Rows is negative until the query has ended.
	Rows int64 `json:"rows"`
	// Planning is how many milliseconds it took to optimize.
	Planning float64 `json:"planningMilliseconds"`

	history *history
	group   int64
	rules   []string
	// measure lists the plan while the query runs. Afterwards plan has it.
	measure func() []Operator
	plan    []operator
}

// An operator is an [Operator] as it is served.
type operator struct {
	Operator
	Detail text `json:"detail"`
}

func served(operators []Operator) []operator {
	plan := make([]operator, len(operators))
	for i, o := range operators {
		plan[i] = operator{Operator{Name: strings.Clone(o.Name), Inputs: o.Inputs, Rows: o.Rows, Time: o.Time}, newText(o.Detail, maxText)}
	}
	return plan
}
