package rdd

import (
	"context"
	"errors"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"

	"github.com/gosql/gosql/internal/memory"
	"github.com/gosql/gosql/internal/sqlerr"
)

var errFlaky = errors.New("flaky")

func collect[T any](t *testing.T, r *RDD[T]) []T {
	t.Helper()
	items, err := r.Collect(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	return items
}

func wantClass(t *testing.T, err error, class sqlerr.Class) {
	t.Helper()
	if sqlerr.ClassOf(err) != class {
		t.Errorf("got error %v, want class %s", err, class)
	}
}

// spy counts the partitions of r that are computed.
func spy[T any](r *RDD[T]) (*RDD[T], *atomic.Int64) {
	runs := new(atomic.Int64)
	return Pipe(r, "spy", func(_ *Task, in Input[T], emit func(T) error) error {
		runs.Add(1)
		return in(emit)
	}), runs
}

// record returns a function that counts the events of a kind so far.
func record(c *Context) func(EventKind) int {
	var counts [TaskEnd + 1]atomic.Int64
	c.AddListener(func(e Event) { counts[e.Kind].Add(1) })
	return func(kind EventKind) int { return int(counts[kind].Load()) }
}

func shuffleOf[T any](r *RDD[T]) *shuffle {
	return r.node.inputs()[0]
}

func TestMasters(t *testing.T) {
	for master, want := range map[string]int{"local": 1, "local[7]": 7, "": runtime.GOMAXPROCS(0)} {
		if got := newTestContext(t, Config{Master: master}).Parallelism(); got != want {
			t.Errorf("%q has parallelism %d, want %d", master, got, want)
		}
	}
	for _, master := range []string{"local[0]", "local[2,3]", "local[", "yarn", "mesos://m", "spark://s:1", "laptop"} {
		if _, err := NewContext(Config{Master: master}); err == nil || !strings.Contains(err.Error(), master) {
			t.Errorf("%q: got %v", master, err)
		}
	}
}

func TestRetries(t *testing.T) {
	c := newTestContext(t, Config{})
	for _, test := range []struct {
		failures, attempts int
		err                error
	}{
		{3, 4, errFlaky},
		{9, 4, errFlaky},
		{9, 1, sqlerr.New("DIVIDE_BY_ZERO", "no")},
		{9, 1, context.DeadlineExceeded},
	} {
		attempts := 0
		_, err := RunJob(t.Context(), counting(c, 1, 1), func(task *Task, _ Input[int]) (int, error) {
			attempts++
			if task.Attempt() < test.failures {
				return 0, test.err
			}
			return 0, nil
		})
		if attempts != test.attempts || errors.Is(err, test.err) != (test.failures >= attempts) {
			t.Errorf("%+v: got %d attempts and %v", test, attempts, err)
		}
	}
}

func TestPanicsAreErrorsWithTheirStack(t *testing.T) {
	c := newTestContext(t, Config{})
	_, err := Map(counting(c, 4, 1), func(x int) int { return 1 / x }).Repartition(2).Count(t.Context())
	wantClass(t, err, "TASK_FAILED")
	if !strings.Contains(err.Error(), "scheduler_test.go") {
		t.Errorf("no stack in %v", err)
	}
}

// synctest fails a test that deadlocks or leaves a goroutine blocked.
func TestFailureAndCancellationWaitForTasks(t *testing.T) {
	for _, how := range []string{"failure", "cancel", "close"} {
		synctest.Test(t, func(t *testing.T) {
			c := newTestContext(t, Config{Master: "local[3]"})
			events := record(c)
			ctx, cancel := context.WithCancel(t.Context())
			defer cancel()
			fail := make(chan struct{})
			blocked := New(c, "blocked", 9, func(task *Task, p int, _ func(int) error) error {
				select {
				case <-fail:
					if p == 1 {
						return sqlerr.New("BROKEN", "broken")
					}
					<-task.Context().Done()
				case <-task.Context().Done():
				}
				return nil // says nothing of having stopped early
			})
			go func() {
				synctest.Wait()
				map[string]func(){"failure": func() { close(fail) }, "cancel": cancel, "close": func() { _ = c.Close() }}[how]()
			}()
			shuffled := byRemainder(blocked, 2)
			_, err := shuffled.Count(ctx)
			if want := map[string]sqlerr.Class{"failure": "BROKEN", "close": "CONTEXT_CLOSED"}[how]; err == nil || sqlerr.ClassOf(err) != want {
				t.Errorf("%s: got %v", how, err)
			}
			if events(TaskStart) != 3 || events(TaskEnd) != 3 || events(StageEnd) != 1 || events(JobEnd) != 1 || shuffleOf(shuffled).present != 0 {
				t.Errorf("%s: %d tasks started and %d ended", how, events(TaskStart), events(TaskEnd))
			}
		})
	}
}

func TestShuffleOutputIsReusedRestoredAndFreed(t *testing.T) {
	budget := memory.NewBudget(1 << 20)
	c := newTestContext(t, Config{Memory: budget})
	input, runs := spy(counting(c, 4, 10))
	shuffled := byRemainder(input, 3)
	want := collect(t, shuffled)
	check := func(wantRuns int64) {
		t.Helper()
		if got := collect(t, shuffled); !slices.Equal(got, want) || runs.Load() != wantRuns || budget.Used() != 320 {
			t.Errorf("got %v after %d map tasks with %d bytes, want %d tasks", got, runs.Load(), budget.Used(), wantRuns)
		}
	}
	check(4)
	shuffleOf(shuffled).drop(func(p int) bool { return p == 2 })
	check(5)
	shuffled.FreeShuffles()
	if budget.Used() != 0 {
		t.Errorf("%d bytes are left", budget.Used())
	}
	check(9)
}

func TestUnreachableShufflesMakeRoom(t *testing.T) {
	c := newTestContext(t, Config{Memory: memory.NewBudget(1000)})
	for range 5 {
		collect(t, byRemainder(counting(c, 2, 50), 2))
	}
	_, err := byRemainder(counting(c, 2, 100), 2).Count(t.Context())
	wantClass(t, err, "UNABLE_TO_ACQUIRE_MEMORY")
}

func TestNondeterministicStageIsRerunWithItsDependents(t *testing.T) {
	c := newTestContext(t, Config{Master: "local"})
	var next atomic.Int64
	fresh := Map(counting(c, 3, 4), func(int) int { return int(next.Add(1)) }).Nondeterministic()
	first := byRemainder(fresh, 3)
	second := byRemainder(first, 2)
	var once sync.Once
	both := Pipe(Union(second, first), "lose", func(task *Task, in Input[int], emit func(int) error) error {
		if task.Partition() == 3 {
			once.Do(func() { shuffleOf(first).drop(func(p int) bool { return p == 0 }) })
		}
		return in(emit)
	})
	got := collect(t, both)
	slices.Sort(got)
	for i, x := range got {
		if len(got) != 24 || x != 13+i/2 {
			t.Fatalf("got %v, want 13 to 24 twice each", got)
		}
	}
	once = sync.Once{}
	_, err := streamAll(t.Context(), both)
	wantClass(t, err, "SHUFFLE_OUTPUT_LOST")
}

func TestStreamIsBoundedAndSharesItsSlots(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := newTestContext(t, Config{Master: "local[2]"})
		for each, limit := range map[int]int64{1: 2 * lanesPerSlot, 1000: 2 * (laneCapacity + 2)} {
			var produced atomic.Int64
			r := Map(counting(c, 100, each), func(x int) int {
				produced.Add(1)
				return x
			})
			err := Stream(t.Context(), r, forward, func(int) error {
				synctest.Wait()
				if produced.Load() > limit || c.slots.free != 2 {
					t.Errorf("%d elements were produced, and %d slots are free", produced.Load(), c.slots.free)
				}
				collect(t, counting(c, 5, 1))
				return errFlaky
			})
			if !errors.Is(err, errFlaky) {
				t.Errorf("got %v", err)
			}
		}
	})
}

func TestStreamRetriesOnlyWhatItHasNotSent(t *testing.T) {
	c := newTestContext(t, Config{Master: "local[4]"})
	var jobErr error
	c.AddListener(func(e Event) {
		if e.Kind == JobEnd {
			jobErr = e.Err
		}
	})
	got, err := streamAll(t.Context(), New(c, "flaky", 4, func(task *Task, p int, emit func(int) error) error {
		if task.Attempt() == 0 {
			return errFlaky
		}
		if err := emit(p); err != nil || p != 2 {
			return err
		}
		return errFlaky
	}))
	if !slices.Equal(got, []int{0, 1, 2}) || !errors.Is(err, errFlaky) || !errors.Is(jobErr, errFlaky) {
		t.Errorf("got %v, %v, and the job ended with %v", got, err, jobErr)
	}
}

func TestTasksMayRunJobs(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := newTestContext(t, Config{Master: "local"})
		counts, err := RunJob(t.Context(), counting(c, 2, 1), func(task *Task, _ Input[int]) (int64, error) {
			ctx := []context.Context{task.Context(), context.Background()}[task.Partition()]
			return byRemainder(counting(c, 3, 2), 2).Count(ctx)
		})
		if err != nil || !slices.Equal(counts, []int64{6, 6}) {
			t.Errorf("got %v, %v", counts, err)
		}
	})
}

// The two inner tasks wait for each other, so the test ends only if both run at once.
func TestJobOfATaskHasEveryCore(t *testing.T) {
	c := newTestContext(t, Config{Master: "local[2]"})
	var started sync.WaitGroup
	started.Add(2)
	counts, err := RunJob(t.Context(), counting(c, 1, 1), func(outer *Task, _ Input[int]) (int, error) {
		inner, err := RunJob(outer.Context(), counting(c, 2, 1), func(*Task, Input[int]) (int, error) {
			started.Done()
			started.Wait()
			return 0, nil
		})
		return len(inner), err
	})
	wantEqual(t, must(counts, err), []int{2})
	wantEqual(t, c.slots.free, 2)
}

func TestJobsShareSlotsFairly(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := newTestContext(t, Config{Master: "local[4]"})
		var running [2]atomic.Int64
		var jobs sync.WaitGroup
		proceed := make(chan struct{})
		for i := range running {
			jobs.Go(func() {
				err := counting(c, 50, 1).ForEach(t.Context(), func(int) error {
					running[i].Add(1)
					<-proceed
					running[i].Add(-1)
					return nil
				})
				if err != nil {
					t.Error(err)
				}
			})
			synctest.Wait()
		}
		for range 4 {
			proceed <- struct{}{}
			synctest.Wait()
		}
		if a, b := running[0].Load(), running[1].Load(); a != 2 || b != 2 {
			t.Errorf("the jobs run %d and %d tasks", a, b)
		}
		close(proceed)
		jobs.Wait()
	})
}

func BenchmarkTrivialJob(b *testing.B) {
	r := counting(newTestContext(b, Config{}), 1, 1)
	for b.Loop() {
		if _, err := r.Count(b.Context()); err != nil {
			b.Fatal(err)
		}
	}
}
