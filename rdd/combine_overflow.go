package rdd

const (
	// A combiner that outgrows its share splits its keys 1<<splitBits ways, at most maxSplits times over.
	splitBits = 6
	maxSplits = 4
)

// combineWhole emits each key once. It starts from the results in seeds, and folds in onto them.
//
// If the results outgrow the task's share, they and the rest of the pairs go to disk, split by key, and
// each split is then combined by itself. So only the values of one key must fit in memory.
func combineWhole[K comparable, V, C any](t *Task, k keying[K], f fold[V, C], depth int,
	seeds Input[Pair[K, C]], in Input[Pair[K, V]], emit func(Pair[K, C]) error,
) error {
	c := newCombiner(t, k, f)
	defer c.reservation.Release()
	resultFormat := formatOf[Pair[K, C]]()
	pairFormat := formatOf[Pair[K, V]]()
	results := newOverflow(t, resultFormat, 1<<splitBits)
	pairs := newOverflow(t, pairFormat, 1<<splitBits)
	defer results.close()
	defer pairs.close()
	splitOf := func(key K) int {
		const odd = 0x9E3779B1 // mixes in the bits that did not choose the partition
		return int(uint32(k.hasher.Partition(key, 1<<30)) * odd << (depth * splitBits) >> (32 - splitBits))
	}
	split := false
	if resultFormat.err == nil && pairFormat.err == nil && depth < maxSplits {
		c.limit, c.overflow = taskShare(t), func(result Pair[K, C]) error {
			split = true
			return results.put(splitOf(result.Key), result)
		}
	}
	err := seeds(func(seed Pair[K, C]) error {
		if split {
			return c.overflow(seed)
		}
		return c.seed(seed)
	})
	if err != nil {
		return err
	}
	err = in(func(pair Pair[K, V]) error {
		if split {
			return pairs.put(splitOf(pair.Key), pair)
		}
		return c.add(pair)
	})
	if err != nil {
		return err
	}
	if err := c.flush(); err != nil {
		return err
	}
	if !split {
		return c.drain(emit)
	}
	resultBlocks, err := results.blocks()
	if err != nil {
		return err
	}
	pairBlocks, err := pairs.blocks()
	for i := 0; i < len(pairBlocks) && err == nil; i++ {
		seeds := func(emit func(Pair[K, C]) error) error { return resultFormat.read(t, resultBlocks[i], emit) }
		in := func(emit func(Pair[K, V]) error) error { return pairFormat.read(t, pairBlocks[i], emit) }
		if resultBlocks[i] != nil || pairBlocks[i] != nil {
			err = combineWhole(t, k, f, depth+1, seeds, in, emit)
		}
	}
	return err
}

// seed adds the result so far of a key that is new.
func (c *combiner[K, V, C]) seed(pair Pair[K, C]) error {
	c.keys[0] = pair.Key
	c.table.Number(c.keys[:1], c.numbers[:1])
	c.results = append(c.results, pair.Value)
	c.measure(nil, len(c.results)-1)
	return c.settle()
}
