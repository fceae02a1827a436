package graph

import (
	"context"

	"github.com/gosql/gosql/rdd"
)

// stepsPerCheckpoint bounds the lineage of a loop, and so what a lost partition costs.
const stepsPerCheckpoint = 32

// A run carries out the steps of one algorithm, and keeps only the latest state.
// After an error its steps do nothing, so it is enough to look at err in the end.
type run struct {
	ctx context.Context
	err error
	// tally is the sum over the latest state, if that is [tallied], and otherwise 0.
	tally int64
	// steps counts those since the last checkpoint.
	steps  int
	latest *rdd.RDD[box]
}

// A tallied state counts something for the driver, such as the vertices that are still active.
type tallied interface {
	tally() int64
}

type tallying[S any] struct{}

func (tallying[S]) apply(state S) (int64, error) {
	if counted, ok := any(state).(tallied); ok {
		return counted.tally(), nil
	}
	return 0, nil
}

// keep computes and persists state, and frees the shuffles that it came from. The caller unpersists it.
func keep[S any](r *run, state sharded[S]) sharded[S] {
	state.RDD = state.Persist(rdd.MemoryAndDisk)
	r.tally = sum(collect(r, mapped(state, tallying[S]{})))
	state.FreeShuffles()
	return state
}

// settle makes state the latest, and frees the one before.
func settle[S any](r *run, state sharded[S]) sharded[S] {
	state = keep(r, state)
	r.release()
	r.latest = state.RDD
	r.steps++
	return state
}

// exchange runs a superstep.
func exchange[G, S, T, N any](r *run, graphs sharded[G], states sharded[S], step superstep[G, S, T, N]) sharded[N] {
	return settle(r, sharded[N]{rdd.Build[box](superstepRecipe[G, S, T, N]{zip(graphs, states), step})})
}

// shorten returns the latest state, without its lineage if that has grown long. A loop calls it once a round.
func shorten[S any](r *run, state sharded[S]) sharded[S] {
	if r.steps < stepsPerCheckpoint {
		return state
	}
	state = checkpoint(r, state)
	r.release()
	r.steps = 0
	return state
}

func checkpoint[S any](r *run, state sharded[S]) sharded[S] {
	if r.err != nil {
		return state
	}
	saved, err := state.Checkpoint(r.ctx)
	if err != nil {
		r.tally, r.err = 0, err
		return state
	}
	return sharded[S]{saved}
}

func collect[T any](r *run, from sharded[T]) (items []T) {
	if r.err != nil {
		return nil
	}
	var boxes []box
	boxes, r.err = from.Collect(r.ctx)
	for _, b := range boxes {
		items = append(items, b.Value.(T))
	}
	return items
}

// release frees the latest state.
func (r *run) release() {
	if r.latest != nil {
		r.latest.Unpersist()
		r.latest = nil
	}
}

func sum[N int64 | float64](numbers []N) (total N) {
	for _, n := range numbers {
		total += n
	}
	return total
}
