package rdd

import (
	"cmp"
	"errors"
	"fmt"
	"iter"
	"maps"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"
)

func wantEqual[T any](t *testing.T, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

// must returns value, or panics with err.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func errorOf[T any](_ T, err error) error { return err }

func add(a, b int) int { return a + b }

func sortedText[T any](t *testing.T, r *RDD[T]) string {
	t.Helper()
	texts := collect(t, Map(r, func(item T) string { return fmt.Sprint(item) }))
	slices.Sort(texts)
	return strings.Join(texts, " ")
}

func sizes[T any](t *testing.T, r *RDD[T]) []int64 {
	return must(RunJob(t.Context(), r, count[T]))
}

func TestRange(t *testing.T) {
	c := newTestContext(t, Config{})
	wantEqual(t, collect(t, Range(c, 1, 8, 3, 5)), []int64{1, 4, 7})
	wantEqual(t, collect(t, Range(c, 3, 0, -2, 0)), []int64{3, 1})
	wantEqual(t, collect(t, Range(c, 3, 0, 1, 2)), nil)
	wantEqual(t, collect(t, Range(c, math.MinInt64, math.MaxInt64, math.MaxInt64, 2)), []int64{math.MinInt64, -1, math.MaxInt64 - 1})
	wantEqual(t, must(Range(c, math.MinInt64, math.MaxInt64, 1, 7).First(t.Context())), math.MinInt64)
}

func TestMistakesSurfaceAtActions(t *testing.T) {
	c := newTestContext(t, Config{})
	numbers := counting(c, 2, 2)
	pairs := KeyBy(numbers, func(x int) int { return x })
	for _, r := range []*RDD[int]{
		Union[int](), numbers.Coalesce(0), numbers.Repartition(-1), numbers.Sample(math.NaN(), 0), numbers.Persist(9),
		Parallelize(c, []int{1}, -1), Parallelize(nil, []int{1}, 0), Union(numbers, counting(newTestContext(t, Config{}), 1, 1)),
		Keys(PartitionBy(pairs, nil)), Keys(Join(pairs, pairs, HashPartitioner[int](0))), Keys(PartitionBy(pairs, outOfRange{})),
	} {
		derived := SortBy(Distinct(r.Cache()), func(x int) int { return x }, Ascending)
		wantClass(t, errorOf(ZipWithIndex(derived).Take(t.Context(), 1)), "INVALID_PARAMETER_VALUE")
		wantClass(t, errorOf(CountByValue(t.Context(), r)), "INVALID_PARAMETER_VALUE")
	}
	wantClass(t, errorOf(Distinct(Parallelize(c, []*int{nil}, 1)).Count(t.Context())), "INVALID_KEY_TYPE")
	wantClass(t, errorOf(Parallelize(c, []any{1}, 1).Persist(DiskOnly).Count(t.Context())), "ENCODER_NOT_FOUND")
}

type outOfRange struct{}

func (outOfRange) NumPartitions() int { return 2 }
func (outOfRange) Partition(int) int  { return 2 }

func TestNarrowTransformations(t *testing.T) {
	c := newTestContext(t, Config{})
	lines := Parallelize(c, []string{"a b", "", "c"}, 2)
	wantEqual(t, collect(t, FlatMap(lines, strings.Fields)), []string{"a", "b", "c"})
	wantEqual(t, must(FlatMapSeq(lines, strings.FieldsSeq).First(t.Context())), "a")
	wantEqual(t, collect(t, ZipWithIndex(lines.Filter(func(s string) bool { return s != "" }))), []Pair[string, int64]{{"a b", 0}, {"c", 1}})
	firsts := MapPartitions(counting(c, 3, 5), func(task *Task, items iter.Seq[int], emit func([2]int) error) error {
		for item := range items {
			return emit([2]int{task.Partition(), item})
		}
		return nil
	})
	wantEqual(t, collect(t, firsts.Coalesce(1)), [][2]int{{0, 0}, {1, 5}, {2, 10}})
}

func TestMapPartitionsCannotHideAFailure(t *testing.T) {
	broken := New(newTestContext(t, Config{}), "broken", 1, func(*Task, int, func(int) error) error { return errFlaky })
	lengths := MapPartitions(broken, func(_ *Task, items iter.Seq[int], emit func(int) error) error {
		_ = emit(len(slices.Collect(items)))
		return nil
	})
	if got, err := lengths.First(t.Context()); !errors.Is(err, errFlaky) {
		t.Errorf("got %v, %v", got, err)
	}
}

func TestSample(t *testing.T) {
	numbers := counting(newTestContext(t, Config{}), 4, 2500)
	sample := collect(t, numbers.Sample(0.1, 1))
	wantEqual(t, collect(t, numbers.Sample(0.1, 1)), sample)
	repeated := collect(t, numbers.SampleWithReplacement(2, 1))
	if len(sample) < 900 || len(sample) > 1100 || len(repeated) < 19500 || len(repeated) > 20500 || slices.Equal(sample, collect(t, numbers.Sample(0.1, 2))) {
		t.Errorf("got %d and %d elements", len(sample), len(repeated))
	}
}

func TestSortIsStableAndBalanced(t *testing.T) {
	c := newTestContext(t, Config{})
	key := func(x int) int { return x * 7919 % 1000 }
	want := indexes(8000)
	slices.SortStableFunc(want, func(a, b int) int { return cmp.Compare(key(b), key(a)) })
	sorted := SortBy(counting(c, 4, 2000), key, Descending)
	wantEqual(t, collect(t, sorted), want)
	if got := sizes(t, sorted); slices.Min(got) < 1500 {
		t.Errorf("partitions hold %v", got)
	}
	wantEqual(t, collect(t, counting(c, 3, 0).SortFunc(cmp.Compare)), nil)
	wantEqual(t, sizes(t, counting(c, 2, 6).Repartition(4)), []int64{3, 3, 3, 3})
}

func checkSortByKey[K cmp.Ordered](t *testing.T, c *Context, keys ...K) {
	t.Helper()
	random := rand.New(rand.NewPCG(1, 2))
	pairs := make([]Pair[K, int], 2000)
	for i := range pairs {
		pairs[i] = NewPair(keys[random.IntN(len(keys))], i)
	}
	for order, sign := range map[Order]int{Ascending: 1, Descending: -1} {
		want := slices.SortedStableFunc(slices.Values(pairs), func(a, b Pair[K, int]) int { return sign * cmp.Compare(a.Key, b.Key) })
		got := collect(t, SortByKey(Parallelize(c, pairs, 3), order))
		if !slices.EqualFunc(got, want, func(a, b Pair[K, int]) bool { return a.Value == b.Value }) {
			t.Errorf("keys of %T are out of order", keys)
		}
	}
}

func TestSortByKeyOrdersAsCompareDoes(t *testing.T) {
	type name string
	c := newTestContext(t, Config{})
	checkSortByKey[int8](t, c, math.MinInt8, -1, 0, 1, math.MaxInt8)
	checkSortByKey[uint64](t, c, 0, 1, math.MaxInt64, math.MaxInt64+1, math.MaxUint64)
	checkSortByKey(t, c, math.NaN(), math.Inf(-1), -2.5, -1e-320, math.Copysign(0, -1), 0, 1e-320, 2.5, math.Inf(1))
	checkSortByKey[name](t, c, "", "\x00", "a", "a\x00", "abcdefg", "abcdefgh", "abcdefghijklmnop", "abcdefghijklmnoq", "é", "\xff")
}

// Keys that come again only far apart are passed on unfolded at first.
func TestReduceByKeyKeepsOrderWhenFoldingDoesNotPay(t *testing.T) {
	const keys, rounds = 2 * firstTrial, 8
	c := newTestContext(t, Config{})
	digits := Map(Range(c, 0, keys*rounds, 1, 1), func(i int64) Pair[int64, string] { return NewPair(i%keys, string(rune('0'+i/keys))) })
	joined := ReduceByKey(digits, func(a, b string) string { return a + b })
	wantEqual(t, must(CountByValue(t.Context(), Values(joined))), map[string]int64{"01234567": keys})
}

func TestOperationsByKey(t *testing.T) {
	c := newTestContext(t, Config{})
	left := Parallelize(c, []Pair[string, int]{{"a", 1}, {"b", 2}, {"a", 3}}, 2)
	right := Parallelize(c, []Pair[string, bool]{{"a", true}, {"c", false}}, 3)
	wantEqual(t, sortedText(t, ReduceByKey(left, add)), "{a 4} {b 2}")
	wantEqual(t, sortedText(t, GroupByKey(left)), "{a [1 3]} {b [2]}")
	wantEqual(t, sortedText(t, Distinct(Keys(left))), "a b")
	wantEqual(t, sortedText(t, Cogroup(left, right)), "{a {[1 3] [true]}} {b {[2] []}} {c {[] [false]}}")
	wantEqual(t, sortedText(t, Join(left, right)), "{a {1 true}} {a {3 true}}")
	wantEqual(t, sortedText(t, LeftOuterJoin(left, right)), "{a {1 {true true}}} {a {3 {true true}}} {b {2 {false false}}}")
	wantEqual(t, sortedText(t, RightOuterJoin(left, right)), "{a {{1 true} true}} {a {{3 true} true}} {c {{0 false} false}}")
	wantEqual(t, must(FullOuterJoin(left, right).Count(t.Context())), 4)
	wantEqual(t, must(CountByKey(t.Context(), left)), map[string]int64{"a": 2, "b": 1})
	wantEqual(t, sizes(t, PartitionBy(left, RangePartitioner("c", "a"))), []int64{2, 1, 0})
}

func TestFoldsThatChangeTheirFirstArgumentLeaveInputsAlone(t *testing.T) {
	c := newTestContext(t, Config{})
	merge := func(a, b map[int]int) map[int]int {
		for key, n := range maps.All(b) {
			a[key] += n
		}
		return a
	}
	ones := Map(counting(c, 3, 2), func(int) Pair[int, map[int]int] { return NewPair(0, map[int]int{0: 1}) }).Cache()
	reduced := ReduceByKey(ones, merge)
	aggregated := AggregateByKey(ones, func() map[int]int { return map[int]int{} }, merge, merge)
	for range 2 {
		wantEqual(t, sortedText(t, Union(reduced, aggregated)), "{0 map[0:6]} {0 map[0:6]}")
		wantEqual(t, must(Values(ones).Reduce(t.Context(), merge))[0], 6)
		wantEqual(t, must(Values(ones).Fold(t.Context(), map[int]int{}, merge))[0], 6)
	}
}

func TestOnlyWhatMustMoveIsShuffled(t *testing.T) {
	c := newTestContext(t, Config{})
	pairs := KeyBy(counting(c, 4, 1000), func(x int) int { return x % 10 })
	sums := ReduceByKey(pairs, add, HashPartitioner[int](3))
	placed := MapValues(PartitionBy(pairs, HashPartitioner[int](3)), func(x int) int { return -x })
	collect(t, Union(sums, placed))
	wantEqual(t, shuffleOf(sums).account.reservation.Size(), 4*10*int64(reflect.TypeFor[Pair[int, int]]().Size()))
	events := record(c)
	wantEqual(t, must(GroupByKey(Join(sums, placed)).Count(t.Context())), 10)
	wantEqual(t, events(StageStart), 1)
}

func TestTakeRunsOnlyWhatItNeeds(t *testing.T) {
	c := newTestContext(t, Config{})
	for n, wantRuns := range map[int]int64{0: 0, 10: 1, 11: 2, 30: 3, 999: 20} {
		r, runs := spy(counting(c, 20, 10))
		if got := must(r.Take(t.Context(), n)); !slices.Equal(got, indexes(min(n, 200))) || runs.Load() != wantRuns {
			t.Errorf("Take(%d) gave %d elements from %d partitions", n, len(got), runs.Load())
		}
	}
}

func TestActions(t *testing.T) {
	c := newTestContext(t, Config{})
	ctx := t.Context()
	letters := Parallelize(c, []string{"a", "b", "c"}, 5)
	wantEqual(t, must(letters.Reduce(ctx, func(a, b string) string { return a + b })), "abc")
	length := func(n int, letter string) int { return n + len(letter) }
	wantEqual(t, must(Aggregate(ctx, letters, func() int { return 0 }, length, add)), 3)
	empty := counting(c, 2, 0)
	for _, err := range []error{errorOf(empty.First(ctx)), errorOf(empty.Reduce(ctx, add)), errorOf(Mean(ctx, empty))} {
		wantEqual(t, err, ErrEmpty)
	}
	wantEqual(t, must(Sum(ctx, Parallelize(c, []int8{100, 100, -100}, 1))), 100)
	wantClass(t, errorOf(Sum(ctx, Parallelize(c, []uint8{200, 100}, 2))), "ARITHMETIC_OVERFLOW")
	s := must(Stats(ctx, Parallelize(c, []float64{1e9 + 1, 1e9 + 3, 1e9 + 5, 1e9 + 7}, 3)))
	wantEqual(t, []float64{s.Min, s.Max, s.Mean(), s.Variance()}, []float64{1e9 + 1, 1e9 + 7, 1e9 + 4, 5})
	var streamed []int
	for x, err := range counting(c, 9, 1000).All(ctx) {
		streamed = append(streamed, must(x, err))
		if x == 2999 {
			break
		}
	}
	wantEqual(t, streamed, indexes(3000))
}

func TestCheckPortable(t *testing.T) {
	c := newTestContext(t, Config{})
	type env struct {
		names *Broadcast[map[int]string]
		seen  *Accumulator[int]
	}
	named := MapWith(counting(c, 1, 1).Nondeterministic(), env{names: nil, seen: nil}, func(*Task, env, int) (string, error) { return "", nil })
	wantClass(t, named.CheckPortable(), "TASK_NOT_SERIALIZABLE") // the source is a closure

	words := MapWith(Range(c, 0, 9, 1, 2), env{}, func(_ *Task, e env, x int64) (string, error) { return e.names.Value()[int(x)], nil })
	counts := ReduceByKey(Map(FlatMap(words, strings.Fields), func(w string) Pair[string, int] { return NewPair(w, 1) }), add)
	wantEqual(t, Join(SortByKey(counts, Ascending), counts).CheckPortable(), nil)
	wantEqual(t, ZipWithIndex(words.SortFunc(cmp.Compare).Repartition(2)).CheckPortable(), nil)

	prefix := t.Name()
	err := Distinct(words.Filter(func(w string) bool { return strings.HasPrefix(w, prefix) })).CheckPortable()
	wantClass(t, err, "TASK_NOT_SERIALIZABLE")
	if !strings.Contains(fmt.Sprint(err), "operations_test.go:") {
		t.Errorf("no source line in %v", err)
	}
	wantClass(t, Map(words, func(w string) any { return w }).Repartition(2).CheckPortable(), "ENCODER_NOT_FOUND")
}
