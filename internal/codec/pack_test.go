package codec

import (
	"context"
	"errors"
	"io"
	"os"
	"reflect"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"
)

func repacked[T any](t *testing.T, value T) T {
	t.Helper()
	data, err := Pack(t.Context(), nil, value)
	if err == nil {
		value, err = Unpack[T](t.Context(), data)
	}
	if err != nil {
		t.Fatal(err)
	}
	return value
}

type ring struct {
	next, same *ring
	shapes     []any
	byNode     map[*ring]string
	upper      func(string) string
	kind       reflect.Type
	zones      []*time.Location
	numbers    []int64
	latest     atomic.Pointer[ring]
	mu         sync.Mutex
	local      int `travel:"no"`
}

func TestPackKeepsTheShapeOfAGraph(t *testing.T) {
	r := &ring{
		shapes:  []any{nil, 1.5, "text", []byte{1}, errors.New("plain"), struct{}{}},
		upper:   strings.ToUpper,
		kind:    reflect.TypeFor[map[string]ring](),
		zones:   []*time.Location{time.UTC, time.FixedZone("east", 3600)},
		numbers: slices.Repeat([]int64{1, -2, 3}, 100),
		local:   7,
	}
	r.next = &ring{next: r}
	r.same, r.byNode = r.next, map[*ring]string{r: "self"}
	r.latest.Store(r.next)
	r.mu.Lock()
	defer r.mu.Unlock()

	got := repacked(t, r)
	_, offset := time.Unix(0, 0).In(got.zones[1]).Zone()
	for name, holds := range map[string]bool{
		"pointers":   got != r && got.next.next == got && got.same == got.next && got.latest.Load() == got.next && got.byNode[got] == "self",
		"interfaces": reflect.DeepEqual(got.shapes, r.shapes) && got.kind == r.kind,
		"functions":  got.upper("a") == "A" && got.next.upper == nil,
		"zones":      got.zones[0] == time.UTC && offset == 3600,
		"slices":     slices.Equal(got.numbers, r.numbers) && reflect.ValueOf(got.numbers).Pointer()%8 == 0,
		"skipped":    got.local == 0 && got.mu.TryLock(),
	} {
		if !holds {
			t.Errorf("the %s did not come back right", name)
		}
	}
}

func TestPackRefusesWhatBelongsToTheProcess(t *testing.T) {
	name := t.Name()
	var shared sync.Map
	shared.Store(1, 2)
	for cause, value := range map[string]any{
		"captures variables":      func() string { return name },
		"chan int":                make(chan int),
		"belongs to this process": os.Stdin,
		"sync.Map":                &shared,
		"made by reflection":      reflect.Zero(reflect.ArrayOf(12345, reflect.TypeFor[ring]())).Interface(),
	} {
		if _, err := Pack(t.Context(), nil, value); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("packing a %T gave %v, which does not say %q", value, err, cause)
		}
	}
}

func TestAGlobalArrivesAsItself(t *testing.T) {
	global, ok := GlobalOf(io.EOF)
	if !ok || repacked(t, global).Value() != any(io.EOF) {
		t.Error("io.EOF did not arrive as itself")
	}
	if _, ok := GlobalOf(errors.New(t.Name())); ok {
		t.Error("a new error was taken for a package-level one")
	}
}

func TestAPackerTakesEachValueAsItIs(t *testing.T) {
	packer := NewPacker[*int](t.Context(), nil)
	reused := new(int)
	for *reused = range 3 {
		if err := packer.Add(reused); err != nil {
			t.Fatal(err)
		}
	}
	var got []int
	err := UnpackAll(context.Background(), packer.Bytes(), func(n *int) error {
		got = append(got, *n)
		return nil
	})
	if err != nil || !slices.Equal(got, []int{0, 1, 2}) {
		t.Errorf("got %v, %v", got, err)
	}
}
