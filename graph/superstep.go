package graph

import (
	"github.com/gosql/gosql/rdd"
)

// An algorithm is a series of steps over RDDs that have one element in each partition: the graph's,
// which stays, and a state, which each step replaces. Steps are plain values and the RDDs come from
// recipes, so all of it runs on a cluster.

// A superstep has each partition post letters with a body of type T, and then make its next state
// of those that it was sent. Neither half may change what it is given.
type superstep[G, S, T, N any] interface {
	send(graph G, state S, post func(to int, body T) error) error
	receive(graph G, state S, in inbox[T]) (N, error)
}

// A mapping changes an element with no help from other partitions.
type mapping[S, N any] interface {
	apply(state S) (N, error)
}

// A letter is what one partition sends another: flat arrays, with many vertices or edges each.
type letter[T any] struct {
	from int
	body T
}

// An inbox has the letters to one partition, in the order of their senders.
type inbox[T any] struct {
	task    *rdd.Task
	letters rdd.Input[letter[T]]
}

func (in inbox[T]) each(read func(from int, body T) error) error {
	return in.letters(func(l letter[T]) error { return read(l.from, l.body) })
}

// addressed is the partitioner of keys that are the numbers of partitions.
type addressed int

func (a addressed) NumPartitions() int   { return int(a) }
func (a addressed) Partition(to int) int { return to }

// mail shuffles what send posts for each element of r. Letters go to disk when memory is short.
func mail[S, T any](r *rdd.RDD[S], parts int, send func(element S, post func(to int, body T) error) error) *rdd.RDD[letter[T]] {
	posted := rdd.PipeIndexed(r, "Send", func(_ *rdd.Task, from int, in rdd.Input[S], emit func(rdd.Pair[int, letter[T]]) error) error {
		return in(func(element S) error {
			return send(element, func(to int, body T) error { return emit(rdd.NewPair(to, letter[T]{from, body})) })
		})
	})
	return rdd.Values(rdd.PartitionBy[int](posted, addressed(parts)))
}

// both is the graph and the state of one partition.
type both[G, S any] struct {
	graph G
	state S
}

type zipRecipe[G, S any] struct {
	graphs *rdd.RDD[G]
	states *rdd.RDD[S]
}

func (z zipRecipe[G, S]) Build() *rdd.RDD[both[G, S]] {
	return rdd.ZipPartitions(z.graphs, z.states, "Zip", func(_ *rdd.Task, graphs rdd.Input[G], states rdd.Input[S], emit func(both[G, S]) error) error {
		return graphs(func(graph G) error {
			return states(func(state S) error { return emit(both[G, S]{graph, state}) })
		})
	})
}

func zip[G, S any](graphs *rdd.RDD[G], states *rdd.RDD[S]) *rdd.RDD[both[G, S]] {
	return rdd.Build[both[G, S]](zipRecipe[G, S]{graphs, states})
}

type superstepRecipe[G, S, T, N any] struct {
	before *rdd.RDD[both[G, S]]
	step   superstep[G, S, T, N]
}

func (r superstepRecipe[G, S, T, N]) Build() *rdd.RDD[N] {
	letters := mail(r.before, r.before.NumPartitions(), func(b both[G, S], post func(int, T) error) error {
		return r.step.send(b.graph, b.state, post)
	})
	return rdd.ZipPartitions(r.before, letters, "Receive", func(t *rdd.Task, before rdd.Input[both[G, S]], letters rdd.Input[letter[T]], emit func(N) error) error {
		return before(func(b both[G, S]) error {
			next, err := r.step.receive(b.graph, b.state, inbox[T]{t, letters})
			if err != nil {
				return err
			}
			return emit(next)
		})
	})
}

type mappingRecipe[S, N any] struct {
	before *rdd.RDD[S]
	step   mapping[S, N]
}

func (r mappingRecipe[S, N]) Build() *rdd.RDD[N] {
	return rdd.Pipe(r.before, "Map", func(_ *rdd.Task, in rdd.Input[S], emit func(N) error) error {
		return in(func(state S) error {
			next, err := r.step.apply(state)
			if err != nil {
				return err
			}
			return emit(next)
		})
	})
}

// mapped returns the RDD of what step makes of each element.
func mapped[S, N any](before *rdd.RDD[S], step mapping[S, N]) *rdd.RDD[N] {
	return rdd.Build[N](mappingRecipe[S, N]{before, step})
}
