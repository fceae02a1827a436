package remotetest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/gosql/gosql/internal/sqlerr"
	"github.com/gosql/gosql/rdd"
	"github.com/gosql/gosql/rdd/cluster"
)

func TestMain(m *testing.M) {
	cluster.Init()
	m.Run()
}

func open(t testing.TB, master string) *rdd.Context {
	t.Helper()
	c := must(rdd.NewContext(rdd.Config{Master: master}))
	t.Cleanup(func() {
		if err := c.Close(); err != nil {
			t.Error(err)
		}
	})
	return c
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func want(t *testing.T, got, wanted any) {
	t.Helper()
	if !reflect.DeepEqual(got, wanted) {
		t.Errorf("got  %.300s\nwant %.300s", fmt.Sprint(got), fmt.Sprint(wanted))
	}
}

type pair = rdd.Pair[string, int64]

func keyed(x int64) pair {
	return rdd.NewPair(strconv.FormatInt(x%97, 10), x)
}

func add(a, b int64) int64 {
	return a + b
}

// answers runs every kind of transformation and action.
func answers(ctx context.Context, c *rdd.Context, folder string) []any {
	numbers := rdd.Union(rdd.Range(c, 0, 3000, 1, 3), rdd.Parallelize(c, []int64{-1, -2, 5}, 2))
	pairs := rdd.Map(numbers, keyed).Persist(rdd.DiskOnly)
	sums := rdd.ReduceByKey(pairs, add).Cache()
	few := pairs.Sample(0.02, 1).Coalesce(2).Filter(func(p pair) bool { return p.Value%3 != 0 })
	lengths := rdd.AggregateByKey(pairs, func() int64 { return 0 }, func(n, _ int64) int64 { return n + 1 }, add, rdd.RangePartitioner("3", "6"))
	if err := rdd.Keys(sums).SaveAsTextFile(ctx, folder); err != nil {
		panic(err)
	}
	var streamed []int64
	for x, err := range numbers.Repartition(4).All(ctx) {
		streamed = append(streamed, must(x, err))
	}
	return []any{
		streamed,
		must(rdd.ZipWithIndex(rdd.SortByKey(rdd.FullOuterJoin(sums, few), rdd.Descending)).Collect(ctx)),
		must(rdd.GroupByKey(few.SampleWithReplacement(2, 7)).Collect(ctx)),
		must(rdd.Values(lengths).SortFunc(cmp.Compare).Take(ctx, 40)),
		must(rdd.Distinct(rdd.FlatMapSeq(rdd.TextFile(c, folder), rdd.Words)).Count(ctx)),
		must(must(sums.Checkpoint(ctx)).Count(ctx)),
		must(rdd.CountByKey(ctx, few)),
		must(numbers.Reduce(ctx, add)),
		must(numbers.Fold(ctx, 0, add)),
		must(rdd.Sum(ctx, numbers)),
		must(rdd.Stats(ctx, numbers)),
		sums.CacheStatus().InMemory,
		pairs.CacheStatus().OnDisk,
	}
}

func TestExecutorsGiveLocalAnswers(t *testing.T) {
	t.Parallel()
	local := answers(t.Context(), open(t, "local[2]"), t.TempDir())
	for i, got := range answers(t.Context(), open(t, "local-cluster[2,1]"), t.TempDir()) {
		want(t, got, local[i])
	}
}

var errOdd = errors.New("odd")

func TestErrorsCrossWhole(t *testing.T) {
	t.Parallel()
	c := open(t, "local-cluster[2,1]")
	numbers := rdd.Range(c, 0, 10, 1, 2)
	err := numbers.ForEach(t.Context(), func(int64) error { return fmt.Errorf("seen: %w", errOdd) })
	want(t, errors.Is(err, errOdd) && err.Error() == "seen: odd", true)

	_, err = rdd.Map(numbers, func(x int64) int64 { return 1 / (x - 3) }).Count(t.Context())
	want(t, sqlerr.ClassOf(err) == "TASK_FAILED" && strings.Contains(err.Error(), "remote_test.go"), true)

	limit := int64(len(t.Name()))
	_, err = numbers.Filter(func(x int64) bool { return x < limit }).Count(t.Context())
	want(t, sqlerr.ClassOf(err), sqlerr.Class("TASK_NOT_SERIALIZABLE"))
	want(t, sqlerr.ClassOf(numbers.ForEach(t.Context(), func(int64) error { return errors.New(t.Name()) })), sqlerr.Class("TASK_NOT_SERIALIZABLE"))
	want(t, must(numbers.Count(t.Context())), int64(10))
}

// A witness records, as files, each time that a partition is computed, and in which process.
type witness struct {
	folder string
	seen   *rdd.Accumulator[int]
	names  *rdd.Broadcast[[]string]
}

func (w witness) pass(t *rdd.Task, items iter.Seq[int64], emit func(pair) error) error {
	if _, err := os.MkdirTemp(w.folder, fmt.Sprintf("%d-%d-", os.Getpid(), t.Partition())); err != nil {
		return err
	}
	for x := range items {
		w.seen.Add(t, 1)
		if err := emit(rdd.NewPair(w.names.Value()[x%2], x)); err != nil {
			return err
		}
	}
	return nil
}

// runs returns the number of partitions that each process has computed.
func (w witness) runs() (byProcess map[int]int, total int) {
	byProcess = map[int]int{}
	for _, entry := range must(os.ReadDir(w.folder)) {
		byProcess[must(strconv.Atoi(strings.Split(entry.Name(), "-")[0]))]++
		total++
	}
	return byProcess, total
}

func TestOnlyWhatALostExecutorHeldIsComputedAgain(t *testing.T) {
	for _, kept := range []string{"shuffle", "cache"} {
		t.Run(kept, func(t *testing.T) {
			t.Parallel()
			c := open(t, "local-cluster[2,1]")
			w := witness{t.TempDir(), rdd.NewCounter[int](), rdd.NewBroadcast([]string{"even", "odd"})}
			pairs := rdd.MapPartitionsWith(rdd.Range(c, 0, 800, 1, 8), w, func(t *rdd.Task, w witness, items iter.Seq[int64], emit func(pair) error) error {
				return w.pass(t, items, emit)
			})
			if kept == "cache" {
				pairs.Cache()
			} else {
				pairs = rdd.ReduceByKey(pairs, add)
			}
			first := must(pairs.Collect(t.Context()))
			want(t, must(pairs.Coalesce(1).Collect(t.Context())), first) // one task reads from both executors
			before, total := w.runs()
			want(t, total, 8)

			var lost int
			for process, count := range before {
				want(t, must(os.FindProcess(process)).Kill(), nil)
				lost = count
				break
			}
			want(t, must(pairs.Collect(t.Context())), first)
			_, total = w.runs()
			want(t, total, 8+lost)
			want(t, w.seen.Value(), 800)
			want(t, slices.ContainsFunc(c.Executors(), func(e rdd.ExecutorStatus) bool { return !e.Alive }), true)
		})
	}
}

func TestAStragglerRunsAgainElsewhere(t *testing.T) {
	t.Parallel()
	c := open(t, "local-cluster[2,1]")
	// The first run of the last partition never ends.
	stuck := rdd.MapWith(rdd.Range(c, 0, 4, 1, 4), filepath.Join(t.TempDir(), "taken"), func(t *rdd.Task, mark string, x int64) (int64, error) {
		if x == 3 && os.Mkdir(mark, 0o777) == nil {
			<-t.Context().Done()
		}
		return x, nil
	})
	ctx, cancel := context.WithTimeout(t.Context(), 5*time.Minute)
	defer cancel()
	want(t, must(rdd.Sum(ctx, stuck.Repartition(2))), int64(6))
}

func TestAResultTooLargeToHoldStreams(t *testing.T) {
	t.Parallel()
	c := open(t, "local-cluster[2,1]")
	endless := rdd.Map(rdd.Range(c, 0, 1<<40, 1, 3), func(x int64) [512]int64 { return [512]int64{x} })
	var next int64
	for item, err := range endless.All(t.Context()) {
		want(t, must(item, err)[0], next)
		next++
		if next == 40_000 {
			break
		}
	}
	want(t, next, int64(40_000))
}
