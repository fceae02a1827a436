package keys

import (
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"
)

func hasherFor[K comparable](t *testing.T) Hasher[K] {
	t.Helper()
	h, err := NewHasher[K]()
	if err != nil {
		t.Fatal(err)
	}
	return h
}

func numbersOf[K comparable](t *testing.T, all []K) ([]uint32, []K) {
	table := NewTable(hasherFor[K](t))
	var numbers []uint32
	for batch := range slices.Chunk(all, BatchSize) {
		out := make([]uint32, len(batch))
		table.Number(batch, out)
		numbers = append(numbers, out...)
	}
	return numbers, table.Keys()
}

func agreesWithMap[K comparable](t *testing.T, draw func(*rand.Rand) K) {
	t.Helper()
	random := rand.New(rand.NewPCG(1, 2))
	all := make([]K, 30000)
	for i := range all {
		all[i] = draw(random)
	}
	numbers, distinct := numbersOf(t, all)
	want := map[K]uint32{}
	for i, key := range all {
		if _, ok := want[key]; !ok {
			want[key] = uint32(len(want))
		}
		if numbers[i] != want[key] || distinct[numbers[i]] != key {
			t.Fatalf("key %v has number %d, want %d", key, numbers[i], want[key])
		}
	}
}

func TestTableAgreesWithMap(t *testing.T) {
	text := strings.Repeat("ab\x00\x00\xffcdefg", 1000)
	substring := func(r *rand.Rand) string { return text[r.IntN(9000):][:r.IntN(40)] }
	type composite struct {
		flag bool
		name string
		pair [2]int16
	}
	agreesWithMap(t, substring)
	agreesWithMap(t, func(r *rand.Rand) string { return strconv.Itoa(r.IntN(20000)) })
	agreesWithMap(t, func(r *rand.Rand) int64 { return r.Int64N(9000)<<32 - 1 })
	agreesWithMap(t, func(r *rand.Rand) int8 { return int8(r.Int()) })
	agreesWithMap(t, func(*rand.Rand) struct{} { return struct{}{} })
	agreesWithMap(t, func(r *rand.Rand) composite {
		return composite{r.IntN(2) == 0, substring(r), [2]int16{1, int16(r.IntN(3))}}
	})
}

func TestFloatKeys(t *testing.T) {
	floats := []float64{0, math.Copysign(0, -1), math.NaN(), -math.NaN(), 1}
	var arrays [][2]float64
	for _, x := range floats {
		arrays = append(arrays, [2]float64{1, x})
	}
	alone, _ := numbersOf(t, floats)
	nested, _ := numbersOf(t, arrays)
	if want := []uint32{0, 0, 1, 1, 2}; !slices.Equal(alone, want) || !slices.Equal(nested, want) {
		t.Errorf("got %v and %v, want %v", alone, nested, want)
	}
}

func TestBatchFingerprintsAgreeWithSingleOnes(t *testing.T) {
	text := strings.Repeat("0123456789\xfe", 800)
	for n := range 20 {
		var all []string
		for start := range len(text) - n {
			all = append(all, text[start:start+n])
		}
		out := make([]fingerprint, len(all))
		stringFingerprints(all, out)
		for i, s := range all {
			if out[i] != stringFingerprint(s) {
				t.Fatalf("%q has two fingerprints", s)
			}
		}
	}
}

// Recorded values show that no hash depends on the process that computes it.
func TestPartitionsAreTheSameInEveryProcess(t *testing.T) {
	type composite struct {
		id   int32
		name string
	}
	const n = 1 << 20
	got := []int{
		hasherFor[int64](t).Partition(42, n),
		hasherFor[string](t).Partition("short", n),
		hasherFor[string](t).Partition("longer than a fingerprint", n),
		hasherFor[composite](t).Partition(composite{7, "x"}, n),
	}
	if want := []int{519937, 845359, 898166, 212599}; !slices.Equal(got, want) {
		t.Errorf("got %#v, want %v", got, want)
	}
}

func TestPartitionsAreEven(t *testing.T) {
	h := hasherFor[int](t)
	for _, stride := range []int{1, 16, 1 << 32} {
		var sizes [16]int
		for i := range 16000 {
			sizes[h.Partition(i*stride, len(sizes))]++
		}
		if slices.Min(sizes[:]) < 850 || slices.Max(sizes[:]) > 1150 {
			t.Errorf("stride %d: %v", stride, sizes)
		}
	}
}

func TestAddressesAreRefused(t *testing.T) {
	_, pointer := NewHasher[*int]()
	_, dynamic := NewHasher[[1]any]()
	_, nested := NewHasher[time.Time]()
	if pointer == nil || dynamic == nil || nested == nil {
		t.Errorf("got %v, %v, %v", pointer, dynamic, nested)
	}
}
