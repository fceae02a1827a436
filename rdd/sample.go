package rdd

import (
	"encoding/binary"
	"math/rand/v2"
)

// Sample keeps each element with probability fraction. The same seed gives the same sample.
func (r *RDD[T]) Sample(fraction float64, seed int64) *RDD[T] {
	if !(fraction >= 0 && fraction <= 1) {
		return failed(r, "Sample", invalidArgument("the fraction of Sample is %v, not from 0 to 1", fraction))
	}
	return Build(sampled[T]{r: r, seed: seed, mean: fraction})
}

// maxRepeats bounds the mean of [RDD.SampleWithReplacement].
const maxRepeats = 1e6

// SampleWithReplacement repeats each element a Poisson-distributed number of times, with the given
// mean. The same seed gives the same sample.
func (r *RDD[T]) SampleWithReplacement(mean float64, seed int64) *RDD[T] {
	if !(mean >= 0 && mean <= maxRepeats) {
		return failed(r, "Sample", invalidArgument("the mean of SampleWithReplacement is %v, not from 0 to %v", mean, maxRepeats))
	}
	return Build(sampled[T]{r: r, seed: seed, mean: mean, replaces: true})
}

type sampled[T any] struct {
	r        *RDD[T]
	seed     int64
	mean     float64
	replaces bool
}

func (s sampled[T]) Build() *RDD[T] {
	return narrow(s.r, "Sample", func(t *Task, partition int, emit func(T) error) error {
		random := seeded(s.seed, partition)
		return s.r.each(t, partition, func(item T) error {
			for range s.copies(random) {
				if err := emit(item); err != nil {
					return err
				}
			}
			return nil
		})
	}).partitionedBy(s.r.node.partitioner)
}

// copies draws how often one element is in the sample.
func (s sampled[T]) copies(random *rand.Rand) (arrivals int) {
	if !s.replaces {
		if random.Float64() < s.mean {
			return 1
		}
		return 0
	}
	for clock := random.ExpFloat64(); clock < s.mean; clock += random.ExpFloat64() {
		arrivals++
	}
	return arrivals
}

// seeded returns a generator that depends only on seed and partition.
func seeded(seed int64, partition int) *rand.Rand {
	var key [32]byte
	binary.LittleEndian.PutUint64(key[:], uint64(seed))
	binary.LittleEndian.PutUint64(key[8:], uint64(partition))
	return rand.New(rand.NewChaCha8(key))
}
