package graph

import (
	"os"
	"slices"
	"strings"
	"testing"
)

func TestTheManualsSQLRuns(t *testing.T) {
	_, rest, _ := strings.Cut(string(must(os.ReadFile("../docs/graph.md"))), "```sql")
	script, _, _ := strings.Cut(rest, "```")
	var counts []int
	for df, err := range newSession(t).Script(t.Context(), "graph.md", script) {
		counts = append(counts, len(must(must(df, err).Collect(t.Context()))))
	}
	if want := []int{0, 3, 4, 1, 8, 5}; !slices.Equal(counts, want) {
		t.Errorf("the statements gave %v rows, want %v", counts, want)
	}
}
