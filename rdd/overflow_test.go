package rdd

import (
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
