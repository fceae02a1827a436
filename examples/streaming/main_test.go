package main

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/gosql/gosql/sql/streaming"
)

func TestDashboardGoesOnAcrossRestarts(t *testing.T) {
	s := settings{master: "local[2]", state: t.TempDir(), folder: t.TempDir(), trigger: streaming.AvailableNow()}
	order := func(at, region string, amount float64) string {
		return fmt.Sprintf(`{"at": "2025-03-01T%s:00Z", "region": %q, "amount": %v}`+"\n", at, region, amount)
	}
	for i, step := range []struct{ orders, want string }{
		{order("09:00", "north", 10) + order("09:01", "south", 2.5) + order("09:01", "north", 1), "north 11.00 11.00 11.00 south 2.50 2.50 2.50"},
		{order("09:15", "north", 100), "north 100.00 101.00 111.00 south 0.00 2.50 2.50"},
		{order("10:00", "south", 7) + order("08:00", "north", 0.25), "north 0.25 0.00 111.25 south 7.00 7.00 9.50"},
	} {
		if err := os.WriteFile(filepath.Join(s.folder, fmt.Sprint(i, ".json")), []byte(step.orders), 0o600); err != nil {
			t.Fatal(err)
		}
		var out strings.Builder
		if err := run(t.Context(), s, &out); err != nil {
			t.Fatal(err)
		}
		got := strings.Join(regexp.MustCompile(`[\w.]+`).FindAllString(out.String(), -1), " ")
		if want := fmt.Sprintf("After batch %d region this_batch last_15_minutes all_time %s", i, step.want); got != want {
			t.Errorf("got\n%swant %s", out.String(), want)
		}
	}
}
