package rdd

import (
	"maps"
	"slices"
	"testing"
)

func TestPartitionsLargerThanMemory(t *testing.T) {
	const count = 150_000
	c := smallContext(t, 1<<20)
	numbers := counting(c, 1, count)
	for _, keys := range []int{40, count / 3} {
		groups := collect(t, GroupBy(numbers, func(x int) int { return x % keys }))
		wantEqual(t, len(groups), keys)
		for _, group := range groups {
			if len(group.Value) != count/keys || group.Value[0] != group.Key || !slices.IsSorted(group.Value) {
				t.Fatalf("key %d has %d values, from %d", group.Key, len(group.Value), group.Value[0])
			}
		}
	}
	want := collect(t, numbers)
	slices.SortStableFunc(want, func(a, b int) int { return a%1000 - b%1000 })
	wantEqual(t, collect(t, SortBy(numbers, func(x int) int { return x % 1000 }, Ascending)), want)
	wantEqual(t, must(Distinct(numbers).Count(t.Context())), count)
}

// A small budget takes the join through groups on disk, and a large one through its index.
func TestJoinsDoNotDependOnMemory(t *testing.T) {
	const count = 30_000
	type match = Joined[Optional[int], Optional[int]]
	leftKey := func(x int) int { return x / 2 * 3 }
	for _, repeats := range []int{1, 3} {
		rightKey := func(x int) int { return x % (count / repeats) * 2 }
		lefts, rights := map[int][]Optional[int]{}, map[int][]Optional[int]{}
		for x := range count {
			lefts[leftKey(x)] = append(lefts[leftKey(x)], Optional[int]{x, true})
			rights[rightKey(x)] = append(rights[rightKey(x)], Optional[int]{x, true})
		}
		want := map[Pair[int, match]]int{}
		var inner, onlyLeft, onlyRight int64
		for key := range 2 * count {
			for _, a := range orMissing(lefts[key]) {
				for _, b := range orMissing(rights[key]) {
					switch {
					case a.Valid && b.Valid:
						inner++
					case a.Valid:
						onlyLeft++
					case b.Valid:
						onlyRight++
					default:
						continue
					}
					want[NewPair(key, match{a, b})]++
				}
			}
		}
		for _, budget := range []int64{4 << 20, 1 << 30} {
			sides := func() (left, right *RDD[Pair[int, int]]) {
				numbers := counting(smallContext(t, budget), 1, count)
				return KeyBy(numbers, leftKey), KeyBy(numbers, rightKey)
			}
			got := map[Pair[int, match]]int{}
			for _, pair := range collect(t, FullOuterJoin(sides())) {
				got[pair]++
			}
			if !maps.Equal(got, want) {
				t.Errorf("with %d bytes and %d repeats there are %d different pairs, not %d", budget, repeats, len(got), len(want))
			}
			wantEqual(t, must(Join(sides()).Count(t.Context())), inner)
			wantEqual(t, must(LeftOuterJoin(sides()).Count(t.Context())), inner+onlyLeft)
			wantEqual(t, must(RightOuterJoin(sides()).Count(t.Context())), inner+onlyRight)
		}
	}
}

func orMissing(values []Optional[int]) []Optional[int] {
	if len(values) == 0 {
		return make([]Optional[int], 1)
	}
	return values
}
