package codec

import (
	"math/big"
	"net/netip"
	"reflect"
	"strings"
	"testing"
	"time"
)

type tree struct {
	label    string
	children []tree
	next     *tree
}

func roundTrip[T any](t *testing.T, items ...T) []T {
	t.Helper()
	c, err := For[T]()
	if err != nil {
		t.Fatal(err)
	}
	data, err := c.Append(nil, items)
	if err != nil {
		t.Fatal(err)
	}
	return c.Decode(data)
}

func survives[T any](t *testing.T, items ...T) {
	t.Helper()
	if got := roundTrip(t, items...); !reflect.DeepEqual(got, items) {
		t.Errorf("got %#v, want %#v", got, items)
	}
}

func TestRoundTrip(t *testing.T) {
	type stamped struct {
		time.Time
		hidden int8
	}
	survives(t, 1.5, -2)
	survives(t, struct{}{}, struct{}{})
	survives(t, "", "a\x00\xff")
	survives(t, nil, []byte{}, []byte{1})
	survives(t, nil, map[string][]int{}, map[string][]int{"a": {1}, "b": nil})
	survives(t, [2]*string{nil, new("x")})
	survives(t, tree{"root", []tree{{label: "leaf"}}, &tree{label: "next"}})
	survives(t, new(big.Int).Lsh(big.NewInt(-3), 200))
	survives(t, stamped{}, stamped{time.Date(-40, 1, 2, 3, 4, 5, 6, time.UTC), 7})
}

func TestTimesKeepTheirZones(t *testing.T) {
	zones := []*time.Location{time.Local, time.FixedZone("", -3600), time.FixedZone("UTC", 60)}
	if paris, err := time.LoadLocation("Europe/Paris"); err == nil {
		zones = append(zones, paris)
	}
	for _, zone := range zones {
		want := time.Date(2024, 1, 1, 0, 0, 0, 1, zone)
		got := roundTrip(t, want)[0]
		if got.String() != want.String() || got.AddDate(0, 6, 0).String() != want.AddDate(0, 6, 0).String() {
			t.Errorf("got %v, want %v", got, want)
		}
	}
}

func TestRefusals(t *testing.T) {
	type holder struct{ callback func() }
	for value, cause := range map[any]string{
		&[]holder{{callback: nil}}: "field callback",
		new(any):                   "interface",
		new(chan int):              "chan int",
		new(map[*int]bool):         "addresses",
		new(netip.Addr):            "address",
	} {
		if err := Check(reflect.TypeOf(value)); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("%T: got %v, want a mention of %s", value, err, cause)
		}
	}
}

func TestCycles(t *testing.T) {
	loop := &tree{children: make([]tree, 2)}
	loop.next, loop.children[0].next, loop.children[1].next = loop, loop, loop
	c, _ := For[*tree]()
	if _, err := c.Append(nil, []*tree{loop}); err == nil {
		t.Error("a cycle was encoded")
	}
	if size := NewSizer[*tree]().Of(&loop); size < 100 || size > 1000 {
		t.Errorf("a cycle of three nodes measures %d bytes", size)
	}
}

func TestSizer(t *testing.T) {
	type row struct {
		name   string
		shared []int64
		extra  map[string]any
	}
	shared := make([]int64, 1000)
	rows := []row{{"abc", shared, nil}, {"", shared, map[string]any{"k": strings.Repeat("x", 500)}}}
	s := NewSizer[row]()
	if first, second := s.Of(&rows[0]), s.Of(&rows[1]); first < 8000 || first > 8100 || second < 500 || second > 800 {
		t.Errorf("got sizes %d and %d", first, second)
	}
}

func TestClonerCopiesWhatCannotBeEncoded(t *testing.T) {
	type record struct {
		fields map[string]any
		done   chan int
	}
	original := &record{map[string]any{"list": []int{1}}, make(chan int)}
	copied := Cloner[*record]()(original)
	if !reflect.DeepEqual(copied, original) {
		t.Fatalf("got %v, want %v", copied, original)
	}
	copied.fields["list"].([]int)[0] = 2
	copied.fields["more"] = true
	if want := map[string]any{"list": []int{1}}; !reflect.DeepEqual(original.fields, want) {
		t.Errorf("the original became %v", original.fields)
	}
}
