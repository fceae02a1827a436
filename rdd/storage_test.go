package rdd

import (
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"sync"
	"testing"

	"github.com/gosql/gosql/internal/memory"
)

func smallContext(t *testing.T, limit int64) *Context {
	return newTestContext(t, Config{Master: "local[2]", Memory: memory.NewBudget(limit), LocalDir: t.TempDir()})
}

// damage overwrites the start of an account's file.
func damage(t *testing.T, a *account) {
	t.Helper()
	if err := a.file.Overwrite([]byte("damaged"), 1); err != nil {
		t.Fatal(err)
	}
}

func TestPersist(t *testing.T) {
	// Each partition takes 80,000 bytes, and the cache has room for three.
	for level, want := range map[StorageLevel]CacheStatus{
		MemoryOnly:    {InMemory: 3, MemoryBytes: 240000},
		MemoryAndDisk: {InMemory: 3, OnDisk: 2, MemoryBytes: 240000},
		DiskOnly:      {OnDisk: 5},
	} {
		c := newTestContext(t, Config{Master: "local", Memory: memory.NewBudget(500000)})
		r, runs := spy(Range(c, 0, 50000, 1, 5))
		r.Persist(level)
		must(r.First(t.Context()))
		wantEqual(t, r.CacheStatus(), CacheStatus{})
		first := collect(t, r)
		wantEqual(t, r.CacheStatus(), want)
		runs.Store(0)
		wantEqual(t, collect(t, r), first)
		wantEqual(t, int(runs.Load()), 5-want.InMemory-want.OnDisk)
		r.Unpersist()
		wantEqual(t, c.config.Memory.Used(), 0)
	}
}

func TestLeastRecentlyUsedIsEvicted(t *testing.T) {
	c := smallContext(t, 400000)
	var rs [3]*RDD[int64]
	for i := range rs {
		rs[i] = Range(c, 0, 10000, 1, 1).Persist(MemoryAndDisk)
	}
	for _, i := range []int{0, 1, 0, 2} {
		collect(t, rs[i])
	}
	wantEqual(t, []int{rs[0].CacheStatus().OnDisk, rs[1].CacheStatus().OnDisk, rs[2].CacheStatus().OnDisk}, []int{0, 1, 0})
	wantEqual(t, collect(t, rs[1]), collect(t, rs[0]))
}

func TestCacheSparesItsLineageUntilDamaged(t *testing.T) {
	input, runs := spy(counting(smallContext(t, 1<<20), 2, 100))
	r := input.Repartition(3).Persist(DiskOnly)
	want := collect(t, r)
	r.FreeShuffles()
	wantEqual(t, collect(t, r), want)
	wantEqual(t, runs.Load(), 2)
	damage(t, r.node.cache.Load().account)
	wantEqual(t, collect(t, r), want)
	wantEqual(t, runs.Load(), 4)
}

func TestShuffleSpillsAndSurvivesDamage(t *testing.T) {
	c := smallContext(t, 400000)
	r := Map(counting(c, 3, 20000), strconv.Itoa).Repartition(4)
	want := collect(t, r)
	wantEqual(t, len(slices.Compact(slices.Sorted(slices.Values(want)))), 60000)
	damage(t, shuffleOf(r).account)
	wantEqual(t, collect(t, r), want)
	wantEqual(t, len(must(os.ReadDir(c.config.LocalDir))), 0)
}

func TestWhatCannotFitIsAnError(t *testing.T) {
	c := smallContext(t, 200000)
	numbers := counting(c, 1, 100000)
	for _, r := range []*RDD[int]{
		Keys(GroupBy(numbers, func(int) int { return 0 })),
		Map(Map(numbers, func(x int) any { return x }).Repartition(1), func(any) int { return 0 }),
	} {
		wantClass(t, errorOf(r.Count(t.Context())), "UNABLE_TO_ACQUIRE_MEMORY")
	}
	wantEqual(t, must(Distinct(numbers, HashPartitioner[int](200)).Count(t.Context())), 100000)

	c = newTestContext(t, Config{LocalDir: filepath.Join(t.TempDir(), "missing")})
	wantClass(t, errorOf(counting(c, 1, 1).Persist(DiskOnly).Count(t.Context())), "SPILL_FAILED")
}

func TestCheckpoint(t *testing.T) {
	c := smallContext(t, 1<<20)
	input, runs := spy(Map(counting(c, 3, 100), func(int) int { return rand.Int() }))
	saved := must(input.Checkpoint(t.Context()))
	wantEqual(t, collect(t, saved), collect(t, saved))
	wantEqual(t, len(collect(t, saved)), 300)
	wantEqual(t, runs.Load(), 3)
	wantEqual(t, len(saved.node.parents), 0)
	for a := range c.store.accounts {
		damage(t, a)
	}
	wantClass(t, errorOf(saved.Count(t.Context())), "CHECKPOINT_RDD_BLOCK_ID_NOT_FOUND")
}

// A chaosExecutor fails tasks before or after their work, and loses shuffle output and cached partitions.
type chaosExecutor struct {
	mu     sync.Mutex
	random *rand.Rand
	faults int
}

func (e *chaosExecutor) draw() int {
	e.mu.Lock()
	defer e.mu.Unlock()
	fault := e.random.IntN(16)
	if fault < 5 {
		if e.faults == 0 {
			return -1
		}
		e.faults--
	}
	return fault
}

func (e *chaosExecutor) execute(s *stage, t *Task) error {
	fault := e.draw()
	s.node.walk(func(n *node) bool {
		if n.shuffle != nil && fault == 0 {
			n.shuffle.drop(func(p int) bool { return p == t.partition })
		} else if n.shuffle != nil && fault == 1 {
			n.shuffle.free()
		}
		return true
	})
	if fault == 2 {
		t.job.context.store.evict(nil)
	}
	if fault == 3 && t.attempt < maxAttempts-1 {
		return errFlaky
	}
	err := localExecutor{}.execute(s, t)
	if fault == 4 && t.attempt < maxAttempts-1 && err == nil {
		return errFlaky
	}
	return err
}

func TestAnswersAndAccumulatorsSurviveRandomFaults(t *testing.T) {
	build := func(c *Context, seen *Accumulator[int]) *RDD[Pair[Pair[string, Joined[int, int]], int64]] {
		pairs := MapWith(counting(c, 4, 300), seen, func(task *Task, seen *Accumulator[int], x int) (Pair[string, int], error) {
			seen.Add(task, 1)
			return NewPair(strconv.Itoa(x%97), x), nil
		}).Persist(MemoryAndDisk)
		return ZipWithIndex(SortByKey(Join(ReduceByKey(pairs, add).Cache(), pairs.Repartition(3)), Ascending))
	}
	want := collect(t, build(newTestContext(t, Config{}), NewCounter[int]()))
	for seed := range uint64(40) {
		c := smallContext(t, 1<<20)
		c.executor = &chaosExecutor{random: rand.New(rand.NewPCG(seed, 0)), faults: 12}
		if seed%2 == 0 { // leaves so little room that shuffles and caches go to disk
			hog := c.config.Memory.Reserve("hog")
			hog.TryResize(700 << 10)
			t.Cleanup(hog.Release)
		}
		seen := NewCounter[int]()
		r := build(c, seen)
		var jobs sync.WaitGroup
		for range 2 {
			jobs.Go(func() {
				if got, err := r.Collect(t.Context()); err != nil || !slices.Equal(got, want) {
					t.Errorf("seed %d: got %d elements, %v", seed, len(got), err)
				}
			})
		}
		jobs.Wait()
		wantEqual(t, seen.Value(), 1200)
	}
}

// drop forgets the outputs of the map tasks for which lost is true.
func (s *shuffle) drop(lost func(partition int) bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.dropLocked(lost)
}
