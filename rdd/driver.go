package rdd

import (
	"context"
	"errors"
	"runtime"
	"sync"
	"sync/atomic"
	"weak"

	"github.com/gosql/gosql/internal/sqlerr"
	"github.com/gosql/gosql/rdd/internal/link"
)

// A driver is the part of a context that has tasks run by executors, and answers their questions.
type driver struct {
	context     *Context
	application link.Application
	pool        pool
	// runIDs numbers the runs of tasks, and so the map outputs that they leave.
	runIDs atomic.Int64

	// nodes has a weak pointer to each node that executors may ask for, and shared the [sharedValue]
	// of each broadcast and accumulator, by id.
	nodes, shared sync.Map

	mu   sync.Mutex
	runs map[int64]*run
}

// A sharedValue is a broadcast or an accumulator that executors know of.
type sharedValue struct {
	// own is a weak pointer to it.
	own    any
	packed []byte
}

// startDriver launches the executors of c.
func startDriver(c *Context) (err error) {
	if link.Launch == nil {
		return sqlerr.New("INVALID_MASTER", "master %q needs this program to be able to act as its executors", c.config.Master).
			WithHint(`Call cluster.Init(), of "github.com/gosql/gosql/rdd/cluster", first in main.`)
	}
	d := &driver{context: c, runs: map[int64]*run{}}
	c.driver = d
	d.application, err = link.Launch(link.Driver{
		Master:   c.config.Master,
		AppName:  c.config.AppName,
		Settings: c.config.Settings,
		LocalDir: c.config.LocalDir,
		Handle:   c.handle,
		Joined:   d.join,
		Failed:   d.pool.fail,
	})
	if err == nil {
		c.parallelism.Store(int64(max(1, d.application.Cores())))
	}
	return err
}

func (d *driver) join(executor *link.Executor) {
	m := d.pool.add(executor)
	go func() {
		m.passReleases(d.context)
		d.forget(m)
		d.pool.remove(m)
	}()
}

// forget drops the map outputs of an executor that is gone. Its cached partitions no longer count as it is.
func (d *driver) forget(m *member) {
	for _, pointer := range d.nodes.Range {
		if n := pointer.(weak.Pointer[node]).Value(); n != nil && n.shuffle != nil {
			n.shuffle.dropRemote(func(o *remoteOutput) bool { return o.holder == m })
		}
	}
}

// offerUnit lets executors fetch u, until it is unreachable.
func (d *driver) offerUnit(u *unit, packed []byte) {
	u.mu.Lock()
	defer u.mu.Unlock()
	if u.packed != nil {
		return
	}
	u.packed = packed
	ids := make([]int, len(u.nodes))
	for i, n := range u.nodes {
		ids[i] = n.id
		d.nodes.Store(n.id, weak.Make(n))
	}
	runtime.AddCleanup(u, func(ids []int) {
		for _, id := range ids {
			d.nodes.Delete(id)
		}
		d.pool.releaseEverywhere(release{units: ids[:1]})
	}, ids)
}

var errEnded = errors.New("an executor asked for part of a job that has ended")

func (d *driver) node(id int) (*node, error) {
	if pointer, ok := d.nodes.Load(id); ok {
		if n := pointer.(weak.Pointer[node]).Value(); n != nil {
			return n, nil
		}
	}
	return nil, errEnded
}

func (d *driver) shares(id int64) bool {
	_, shared := d.shared.Load(id)
	return shared
}

func offerShared[S any](d *driver, id int64, own *S, packed []byte) {
	d.shared.Store(id, sharedValue{weak.Make(own), packed})
	runtime.AddCleanup(own, func(id int64) { d.shared.Delete(id) }, id)
}

func findShared[S any](d *driver, id int64) *S {
	if shared, ok := d.shared.Load(id); ok {
		return shared.(sharedValue).own.(weak.Pointer[S]).Value()
	}
	return nil
}

// A unitRequest asks for the [blueprint] of the unit whose root has this id.
type unitRequest int

func (id unitRequest) serve(_ context.Context, c *Context, out *reply) error {
	n, err := c.driver.node(int(id))
	if err != nil {
		return err
	}
	n.unit.mu.Lock()
	packed := n.unit.packed
	n.unit.mu.Unlock()
	return out.send(packed)
}

// A broadcastRequest asks for the value of the broadcast with this id.
type broadcastRequest int64

func (id broadcastRequest) serve(_ context.Context, c *Context, out *reply) error {
	shared, ok := c.driver.shared.Load(int64(id))
	if !ok {
		return errEnded
	}
	return out.send(shared.(sharedValue).packed)
}

// A locationRequest asks where each map output of the shuffle with this id lies.
type locationRequest int

// A location is the address of an executor, and the run that left a map output there.
type location struct {
	address string
	run     int64
}

func (id locationRequest) serve(ctx context.Context, c *Context, out *reply) error {
	n, err := c.driver.node(int(id))
	if err != nil {
		return err
	}
	outputs, complete := n.shuffle.snapshot()
	if !complete {
		return &lostError{remote: &loss{shuffle: n.id}}
	}
	locations := make([]location, len(outputs))
	for i, output := range outputs {
		locations[i] = location{output.remote.holder.Address, output.remote.run}
	}
	return sendEach(ctx, out, func(emit func([]location) error) error { return emit(locations) })
}

// A localPartition asks, for a run, for the elements of an RDD that [Local] made.
type localPartition struct {
	run             int64
	node, partition int
}

func (p localPartition) serve(ctx context.Context, c *Context, out *reply) error {
	n, err := c.driver.node(p.node)
	if err != nil {
		return err
	}
	c.driver.mu.Lock()
	r := c.driver.runs[p.run]
	if r != nil {
		r.group.Add(1)
	}
	c.driver.mu.Unlock()
	if r == nil {
		return errEnded
	}
	defer r.group.Done()
	// The work is the job's, and so has the values of its context.
	within, cancel := context.WithCancel(c.party(r.ctx))
	defer cancel()
	defer context.AfterFunc(ctx, cancel)()
	t := &Task{ctx: within, job: r.task.job, partition: r.task.partition, attempt: r.task.attempt}
	return n.scope(t, p.partition, func(scoped *Task) error { return n.unit.root.send(scoped, p.partition, out) })
}
