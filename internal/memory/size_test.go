package memory

import "testing"

func TestParseSize(t *testing.T) {
	for size, want := range map[string]int64{"512MB": 512 << 20, "1.5g": 3 << 29, "2 GiB": 2 << 30, "512": 0, "NaN": 0, "-1GB": 0, "lots": 0} {
		if got, err := ParseSize(size); got != want || (err != nil) != (want == 0) {
			t.Errorf("ParseSize(%q) = %d, %v", size, got, err)
		}
	}
}
