package rdd

import (
	"context"
	"errors"
	"fmt"

	"github.com/gosql/gosql/internal/codec"
	"github.com/gosql/gosql/internal/sqlerr"
)

// CheckPortable says what, if anything, ties r to this process. Any closure works on a local master.
// To reach another machine a function must capture no variable, so that its place in the program's
// binary is all there is to send; the values that it needs go through [MapWith], [MapPartitionsWith]
// or a [Recipe]. Those values, and the elements that are shuffled, must be encodable.
func (r *RDD[T]) CheckPortable() error {
	return r.node.checkPortable()
}

func (n *node) checkPortable() error {
	if n.err != nil {
		return n.err
	}
	return publish(n.context, func(d *departure) error { return d.needs(n) })
}

// A blueprint is what an executor builds a unit from.
type blueprint struct {
	builder interface{ rebuild() root }
	// ids and partitions are those of the unit's nodes in the driver.
	ids, partitions []int
}

// A departure packs values for executors, and finds the units that they will ask for.
type departure struct {
	context *Context
	ctx     context.Context
	units   []*unit
	seen    map[*unit]bool
}

type departureKey struct{}

// publish calls start, and then packs every unit that it has led to. On a cluster the driver keeps them
// for executors to fetch. They are packed now because what they refer to may change once a job has ended.
func publish(c *Context, start func(*departure) error) error {
	d := &departure{context: c, seen: map[*unit]bool{}}
	d.ctx = context.WithValue(c.party(context.Background()), departureKey{}, d)
	if err := start(d); err != nil {
		return err
	}
	for i := 0; i < len(d.units); i++ {
		if err := d.pack(d.units[i]); err != nil {
			return err
		}
	}
	for _, u := range d.units {
		u.published.Store(c.driver != nil)
	}
	return nil
}

// needs notes that executors may ask for n.
func (d *departure) needs(n *node) error {
	switch u := n.unit; {
	case n.err != nil:
		return n.err
	case n.context != d.context:
		return invalidArgument("%s belongs to another context", n.name)
	case u == nil || u.nodes[0] != n:
		return sqlerr.New("TASK_NOT_SERIALIZABLE", "%s was made inside a recipe, and is not the RDD that the recipe returns", n.name)
	case !u.published.Load() && !d.seen[u]:
		d.seen[u] = true
		d.units = append(d.units, u)
	}
	return nil
}

func (d *departure) pack(u *unit) error {
	plan := blueprint{builder: u.builder}
	for _, n := range u.nodes {
		plan.ids = append(plan.ids, n.id)
		plan.partitions = append(plan.partitions, n.partitions)
		if n.travels == nil {
			continue
		}
		if err := codec.Check(n.travels); err != nil {
			return errUnencodable(n.travels, fmt.Errorf("%s needs it, and %w", n.name, err))
		}
	}
	packed, err := codec.Pack(d.ctx, newFrame(dataFrame), plan)
	if err != nil {
		return errNotPortable(u.nodes[0].name, err)
	}
	if driver := d.context.driver; driver != nil {
		driver.offerUnit(u, packed)
	}
	return nil
}

// errNotPortable explains why what was given to an operation cannot be packed.
func errNotPortable(operation string, err error) error {
	if closure, ok := errors.AsType[*codec.ClosureError](err); ok {
		return sqlerr.New("TASK_NOT_SERIALIZABLE", "function %s, given to %s, captures variables, so it cannot run on another machine", closure.Name, operation).
			At(sqlerr.Pos{Source: &sqlerr.Source{Name: fmt.Sprintf("%s:%d", closure.File, closure.Line)}}).
			WithHint("Make it take the values that it uses as an env parameter, as with MapWith; see docs/rdd.md.")
	}
	if classified, ok := errors.AsType[*sqlerr.Error](err); ok {
		return classified
	}
	return sqlerr.New("ENCODER_NOT_FOUND", "a value that %s needs cannot go to another machine: %w", operation, err)
}
