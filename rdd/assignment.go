package rdd

import (
	"context"

	"github.com/gosql/gosql/internal/codec"
	"github.com/gosql/gosql/internal/fs"
)

// An assignment is a task as the driver sends it to an executor.
type assignment struct {
	// id is that of the run.
	id                 int64
	partition, attempt int
	parallelism        int
	// unit is the id of the root of a unit. A map task writes the shuffle of that unit which has the
	// id shuffle. Any other task sends back what its packed [rootAction] makes of the root, or else the
	// root's elements.
	unit, shuffle int
	action        []byte
	view          view
	// caches has the persisted partitions that the task reads.
	caches map[nodePartition]cacheHint
	limits *fs.Limits
}

// A view tells whether two tasks may share what one of them has learnt of where map outputs lie.
type view struct {
	stage             int
	version, restores int64
}

type nodePartition struct {
	node, partition int
}

// A report is what an executor tells of a task, whether or not it succeeded.
type report struct {
	// updates are those of the task itself, and scopes those of each partition that it computed to its end.
	updates []update
	scopes  []scopeReport
	kept    []keptPartition
	// volume is the size of a map task's output.
	volume int64
}

type scopeReport struct {
	nodePartition
	updates []update
}

// assign describes t, and finds the executor that holds most of its input, if any does.
func assign(s *stage, t *Task) (a assignment, preferred *member) {
	a = assignment{
		partition:   t.partition,
		attempt:     t.attempt,
		parallelism: s.node.context.Parallelism(),
		unit:        s.node.id,
		action:      s.action,
		view:        view{s.id, t.version, t.job.restores.Load()},
		caches:      map[nodePartition]cacheHint{},
		limits:      fs.LimitsOf(t.ctx),
	}
	if s.writes != nil {
		a.unit, a.shuffle = s.writes.reader.unit.nodes[0].id, s.writes.reader.id
	}
	held, seen := map[*member]int64{}, map[nodePartition]bool{}
	var visit func(n *node, partition int)
	visit = func(n *node, partition int) {
		key := nodePartition{n.id, partition}
		if seen[key] {
			return
		}
		seen[key] = true
		if c := n.cache.Load(); c != nil {
			hint, holding := c.hint(partition, n.version())
			a.caches[key] = hint
			if holding.executor != nil {
				held[holding.executor] += holding.bytes + 1
				if held[holding.executor] > held[preferred] {
					preferred = holding.executor
				}
				return
			}
		}
		if n.shuffle == nil {
			n.eachSource(partition, visit)
		}
	}
	visit(s.node, t.partition)
	return a, preferred
}

// An assigned is the state of a task in its executor.
type assigned struct {
	*assignment
	report report
}

func (a *assignment) serve(ctx context.Context, c *Context, out *reply) error {
	c.parallelism.Store(int64(a.parallelism))
	var drops []func()
	defer func() {
		for _, drop := range drops {
			drop()
		}
	}()
	ctx = codec.WithDrop(fs.WithLimits(ctx, a.limits), func(drop func()) { drops = append(drops, drop) })
	t := &Task{ctx: ctx, job: &job{context: c}, partition: a.partition, attempt: a.attempt, assigned: &assigned{assignment: a}}
	out.report = &t.assigned.report
	defer func() { out.report.updates = t.updates }()
	u, err := c.worker.unit(ctx, a.unit)
	switch {
	case err != nil:
		return err
	case a.shuffle != 0:
		return c.worker.writeOutput(t, u.shuffle(a.shuffle))
	case a.action == nil:
		return u.root.send(t, a.partition, out)
	}
	action, err := codec.Unpack[rootAction](ctx, a.action)
	if err != nil {
		return err
	}
	result, err := action.Of(t, nil, u.root)
	if err != nil {
		return err
	}
	return sendEach(ctx, out, func(emit func(any) error) error { return emit(result) })
}

func (u *unit) shuffle(id int) *shuffle {
	for _, n := range u.nodes {
		if n.id == id {
			return n.shuffle
		}
	}
	return nil
}
