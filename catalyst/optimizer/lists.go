package optimizer

import "slices"

func mapSlice[T, U any](list []T, f func(T) U) []U {
	mapped := make([]U, len(list))
	for i, item := range list {
		mapped[i] = f(item)
	}
	return mapped
}

// partition separates the items for which test holds from the others, keeping their order.
func partition[T any](list []T, test func(T) bool) (yes, no []T) {
	for _, item := range list {
		if test(item) {
			yes = append(yes, item)
		} else {
			no = append(no, item)
		}
	}
	return yes, no
}

// where returns the items for which test holds.
func where[T any](list []T, test func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(list), func(item T) bool { return !test(item) })
}

// every reports whether test holds for all items.
func every[T any](list []T, test func(T) bool) bool {
	return !slices.ContainsFunc(list, func(item T) bool { return !test(item) })
}

// pick returns the items at the given positions.
func pick[T any](list []T, positions []int) []T {
	return mapSlice(positions, func(i int) T { return list[i] })
}

// firstPositions returns 0 to n-1.
func firstPositions(n int) []int {
	positions := make([]int, n)
	for i := range positions {
		positions[i] = i
	}
	return positions
}
