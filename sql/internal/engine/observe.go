package engine

import (
	"context"
	"strings"

	"github.com/gosql/gosql/catalyst/plan"
	"github.com/gosql/gosql/exec"
	"github.com/gosql/gosql/physical"
	"github.com/gosql/gosql/rdd/ui"
)

// An observation reports one run of a query to the web UI. It is nil, and does nothing, when that is off.
type observation struct {
	run   ui.Run
	rules []string
}

func (e *Engine) observe(ctx context.Context) (context.Context, *observation) {
	if e.Observer == nil {
		return ctx, nil
	}
	ctx, run := e.Observer.StartQuery(ctx)
	return ctx, &observation{run: run}
}

// tracer returns what notes the optimizer's rules, or nil: telling which changed the plan is costly.
func (o *observation) tracer() func(rule string) {
	if o == nil {
		return nil
	}
	return func(rule string) { o.rules = append(o.rules, rule) }
}

func (o *observation) planned(chosen *physical.Plan, execution *exec.Execution) {
	if o != nil {
		execution.Measure()
		o.run.Planned(o.rules, func() []ui.Operator { return operators(chosen.Root, execution) })
	}
}

// literals stands for the plan of a query that needs none.
func (o *observation) literals(rows int) {
	if o != nil {
		o.run.Planned(nil, func() []ui.Operator { return []ui.Operator{{Name: "Values", Rows: int64(rows)}} })
	}
}

func (o *observation) end(err error) {
	if o != nil {
		o.run.End(err)
	}
}

// operators lists the tree root, parents first, with what has been measured so far.
func operators(root physical.Node, execution *exec.Execution) []ui.Operator {
	var all []ui.Operator
	var lines []string
	var add func(n physical.Node) int
	add = func(n physical.Node) int {
		at := len(all)
		rows, elapsed := execution.Reading(n)
		all = append(all, ui.Operator{Rows: rows, Time: elapsed})
		lines = append(lines, strings.ReplaceAll(n.String(), "\x00", `\0`))
		for _, input := range physical.Inputs(n) {
			added := add(input)
			all[at].Inputs = append(all[at].Inputs, added)
		}
		return at
	}
	add(root)
	for i, line := range strings.Split(plan.Renumber(strings.Join(lines, "\x00")), "\x00") {
		all[i].Name, all[i].Detail, _ = strings.Cut(strings.TrimSpace(line), " ")
	}
	return all
}

// ListStreams is set by package streaming, in a program that links it.
var ListStreams func(*Engine) []ui.Stream
