package rdd

import (
	"context"
	"errors"

	"github.com/gosql/gosql/internal/codec"
	"github.com/gosql/gosql/internal/memory"
	"github.com/gosql/gosql/rdd/internal/link"
)

// A traveler is one of this package's objects that goes to another process as a reference.
type traveler interface {
	depart(ctx context.Context) (codec.StandIn, error)
}

func init() {
	link.Work = startWorker
	codec.Substitute(func(ctx context.Context, t traveler) (codec.StandIn, error) { return t.depart(ctx) })
	codec.Substitute(func(context.Context, *memory.Budget) (codec.StandIn, error) { return ownBudget{}, nil })
}

type partyKey struct{}

// party returns a context in which c packs and unpacks values.
func (c *Context) party(ctx context.Context) context.Context {
	return context.WithValue(ctx, partyKey{}, c)
}

func partyOf(ctx context.Context) *Context {
	return ctx.Value(partyKey{}).(*Context)
}

// departureOf returns nil unless the driver is packing a recipe or an action.
func departureOf(ctx context.Context) *departure {
	d, _ := ctx.Value(departureKey{}).(*departure)
	return d
}

// ownContext and ownBudget arrive as those of the process that receives them.
type (
	ownContext struct{}
	ownBudget  struct{}
)

func (*Context) depart(context.Context) (codec.StandIn, error) {
	return ownContext{}, nil
}

func (ownContext) Arrive(ctx context.Context) (any, error) {
	return partyOf(ctx), nil
}

func (ownBudget) Arrive(ctx context.Context) (any, error) {
	return partyOf(ctx).store.budget, nil
}

// A proxy stands in for an RDD with what its children need to be built. The executor fetches its
// recipe only if it has to compute a partition.
type proxy[T any] struct {
	id, partitions int
	name           string
	partitioner    any
	local          bool
}

func (r *RDD[T]) depart(ctx context.Context) (codec.StandIn, error) {
	d := departureOf(ctx)
	n := r.node
	if d == nil {
		return nil, errors.New("an RDD cannot be an element or a result")
	}
	return proxy[T]{n.id, n.partitions, n.name, n.partitioner, n.isLocal()}, d.needs(n)
}

func (p proxy[T]) Arrive(ctx context.Context) (any, error) {
	c := partyOf(ctx)
	n := &node{context: c, id: p.id, name: p.name, partitions: p.partitions, partitioner: p.partitioner}
	return &RDD[T]{node: n, compute: func(t *Task, partition int, emit func(T) error) error {
		if p.local {
			return receiveEach(t.ctx, c, c.worker.Driver, localPartition{t.assigned.id, p.id, partition}, emit)
		}
		u, err := c.worker.unit(t.ctx, p.id)
		if err != nil {
			return err
		}
		return u.root.(*RDD[T]).compute(t, partition, emit)
	}}, nil
}

// A broadcastReference stands in for a broadcast, which each executor fetches once.
type broadcastReference[T any] struct {
	id int64
}

func (b *Broadcast[T]) depart(ctx context.Context) (codec.StandIn, error) {
	d := departureOf(ctx)
	if d == nil {
		return nil, nil
	}
	driver := d.context.driver
	if driver != nil && driver.shares(b.id) {
		return broadcastReference[T]{b.id}, nil
	}
	packed, err := codec.Pack(ctx, newFrame(dataFrame), b.value)
	if err == nil && driver != nil {
		offerShared(driver, b.id, b, packed)
	}
	return broadcastReference[T]{b.id}, err
}

func (r broadcastReference[T]) Arrive(ctx context.Context) (any, error) {
	return fetchBroadcast[T](ctx, partyOf(ctx).worker, r.id)
}

// An accumulatorReference stands in for an accumulator. In an executor it arrives as one that only
// adds, and back in the driver as the program's own.
type accumulatorReference[T any] struct {
	id    int64
	adder adder[T]
}

func (a *Accumulator[T]) depart(ctx context.Context) (codec.StandIn, error) {
	if driver := partyOf(ctx).driver; driver != nil && !driver.shares(a.id) {
		offerShared(driver, a.id, a, nil)
	}
	return accumulatorReference[T]{a.id, a.adder}, nil
}

func (r accumulatorReference[T]) Arrive(ctx context.Context) (any, error) {
	if driver := partyOf(ctx).driver; driver != nil {
		if own := findShared[Accumulator[T]](driver, r.id); own != nil {
			return own, nil
		}
	}
	return &Accumulator[T]{id: r.id, adder: r.adder}, nil
}
