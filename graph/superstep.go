package graph

import (
	"github.com/gosql/gosql/internal/codec"
	"github.com/gosql/gosql/rdd"
)

// An algorithm is a series of steps over RDDs that have one element in each partition: the graph's,
// which stays, and a state, which each step replaces. Steps are plain values and the RDDs come from
// recipes, so all of it runs on a cluster.

// A box holds an element of any type. The compiler makes all of package rdd again for each type of
// element, which for the many kinds of state here would take minutes.
type box = codec.Box

// A sharded is an RDD of boxes that each hold a T.
type sharded[T any] struct {
	*rdd.RDD[box]
}

// A superstep has each partition post letters with a body of type T, and then make its next state
// of those that it was sent. Neither half may change what it is given.
type superstep[G, S, T, N any] interface {
	Send(graph G, state S, post func(to int, body T) error) error
	Receive(graph G, state S, in inbox[T]) (N, error)
}

// A mapping changes an element with no help from other partitions.
type mapping[S, N any] interface {
	apply(state S) (N, error)
}

// A letter is what one partition sends another: flat arrays, with many vertices or edges each.
type letter struct {
	from int
	body box
}

// An inbox has the letters to one partition, in the order of their senders.
type inbox[T any] struct {
	task    *rdd.Task
	letters rdd.Input[box]
}

func (in inbox[T]) each(read func(from int, body T) error) error {
	return in.letters(func(b box) error {
		l := b.Value.(letter)
		return read(l.from, l.body.Value.(T))
	})
}

// addressed is the partitioner of keys that are the numbers of partitions.
type addressed int

func (a addressed) NumPartitions() int   { return int(a) }
func (a addressed) Partition(to int) int { return to }

// mail shuffles what send posts for each element of r. Letters go to disk when memory is short.
func mail(r *rdd.RDD[box], parts int, send func(element any, post func(to int, body any) error) error) *rdd.RDD[box] {
	posted := rdd.PipeIndexed(r, "Send", func(_ *rdd.Task, from int, in rdd.Input[box], emit func(rdd.Pair[int, box]) error) error {
		return in(func(element box) error {
			return send(element.Value, func(to int, body any) error {
				return emit(rdd.NewPair(to, box{Value: letter{from, box{Value: body}}}))
			})
		})
	})
	return rdd.Values(rdd.PartitionBy[int](posted, addressed(parts)))
}

// both is the graph and the state of one partition.
type both[G, S any] struct {
	graph G
	state S
}

func zip[G, S any](graphs sharded[G], states sharded[S]) sharded[both[G, S]] {
	return sharded[both[G, S]]{rdd.Build[box](zipRecipe[G, S]{graphs, states})}
}

type zipRecipe[G, S any] struct {
	graphs sharded[G]
	states sharded[S]
}

func (z zipRecipe[G, S]) Build() *rdd.RDD[box] {
	return zipBoxes(z.graphs.RDD, z.states.RDD, "Zip", func(_ *rdd.Task, graph any, states rdd.Input[box]) (pair any, err error) {
		err = states(func(state box) error {
			pair = both[G, S]{graph.(G), state.Value.(S)}
			return nil
		})
		return pair, err
	})
}

// zipBoxes returns what combine makes of the one element in each partition of a, and those of b.
func zipBoxes(a, b *rdd.RDD[box], name string, combine func(*rdd.Task, any, rdd.Input[box]) (any, error)) *rdd.RDD[box] {
	return rdd.ZipPartitions(a, b, name, func(t *rdd.Task, a, b rdd.Input[box], emit func(box) error) error {
		return a(func(element box) error {
			combined, err := combine(t, element.Value, b)
			if err != nil {
				return err
			}
			return emit(box{Value: combined})
		})
	})
}

type superstepRecipe[G, S, T, N any] struct {
	before sharded[both[G, S]]
	step   superstep[G, S, T, N]
}

func (r superstepRecipe[G, S, T, N]) Build() *rdd.RDD[box] {
	letters := mail(r.before.RDD, r.before.NumPartitions(), func(element any, post func(int, any) error) error {
		now := element.(both[G, S])
		return r.step.Send(now.graph, now.state, func(to int, body T) error { return post(to, body) })
	})
	return zipBoxes(r.before.RDD, letters, "Receive", func(t *rdd.Task, element any, letters rdd.Input[box]) (any, error) {
		now := element.(both[G, S])
		return r.step.Receive(now.graph, now.state, inbox[T]{t, letters})
	})
}

// mapped returns what step makes of each element.
func mapped[S, N any](before sharded[S], step mapping[S, N]) sharded[N] {
	return sharded[N]{rdd.MapWith[box, boxMapping](before.RDD, typedMapping[S, N]{step}, applyToBox)}
}

type boxMapping interface {
	apply(any) (any, error)
}

type typedMapping[S, N any] struct {
	step mapping[S, N]
}

func (m typedMapping[S, N]) apply(state any) (any, error) {
	return m.step.apply(state.(S))
}

func applyToBox(_ *rdd.Task, step boxMapping, element box) (box, error) {
	next, err := step.apply(element.Value)
	return box{Value: next}, err
}

// A function is a mapping that cannot fail. It must capture nothing, and so cannot be generic.
type function[S, N any] func(S) N

func (f function[S, N]) apply(state S) (N, error) {
	return f(state), nil
}

func mappedBy[S, N any](before sharded[S], f func(S) N) sharded[N] {
	return mapped(before, function[S, N](f))
}
