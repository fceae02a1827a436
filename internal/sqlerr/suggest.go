package sqlerr

import "strings"

// DidYouMean returns a hint that names the candidate closest to word, or "" if none is close.
func DidYouMean(word string, candidates []string) string {
	typed := []rune(strings.ToLower(word))
	best, bestDistance := "", len(typed)/3+2
	for _, candidate := range candidates {
		known := []rune(strings.ToLower(candidate))
		if max(len(known)-len(typed), len(typed)-len(known)) >= bestDistance {
			continue
		}
		if distance := editDistance(typed, known); distance < min(bestDistance, len(typed)) {
			best, bestDistance = candidate, distance
		}
	}
	if best == "" {
		return ""
	}
	return "Did you mean " + best + "?"
}

// editDistance counts the insertions, deletions, substitutions and swaps that turn a into b.
func editDistance(a, b []rune) int {
	older := make([]int, len(b)+1)
	previous := make([]int, len(b)+1)
	row := make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range a {
		older, previous, row = previous, row, older
		row[0] = i + 1
		for j := range b {
			substitution := previous[j]
			if a[i] != b[j] {
				substitution++
			}
			row[j+1] = min(substitution, previous[j+1]+1, row[j]+1)
			if i > 0 && j > 0 && a[i] == b[j-1] && a[i-1] == b[j] {
				row[j+1] = min(row[j+1], older[j-1]+1)
			}
		}
	}
	return row[len(b)]
}
