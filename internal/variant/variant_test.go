package variant

import (
	"fmt"
	"strconv"
	"strings"
	"testing"

	"github.com/gosql/gosql/internal/datetime"
	"github.com/gosql/gosql/internal/jsontext"
)

func fromJSON(text string) ([]byte, string) {
	s := &jsontext.Scanner{Text: []byte(text)}
	var b Builder
	b.JSON(s, s.Value())
	return b.Finish(nil), s.Problem
}

func toJSON(encoded []byte) string {
	p := Printer{
		Clock:  datetime.NewClock(nil),
		Float:  func(dst []byte, x float32) []byte { return fmt.Append(dst, x) },
		Double: func(dst []byte, x float64) []byte { return strconv.AppendFloat(dst, x, 'e', -1, 64) },
	}
	return string(p.Append(nil, Open(encoded)))
}

func TestEncoding(t *testing.T) {
	// The metadata has the keys b and a. The object lists a first, and the values stay in their order.
	const want = "\x01\x02\x00\x01\x02ba" + "\x02\x02\x01\x00\x02\x00\x04" + "\x0c\x07" + "\x05x"
	if got, _ := fromJSON(`{"b":7,"a":"x"}`); string(got) != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestRoundTrip(t *testing.T) {
	var wide []string
	for i := range 70_000 {
		wide = append(wide, fmt.Sprintf(`"k%05d":%d`, i, -i*i))
	}
	for _, text := range []string{
		`[null,true,false,-128,128,-9223372036854775808,-0.5,1234567890.5,-99999999999999999999999999999999999999,1.5e+300]`,
		`{"":{},"a":[[],"` + strings.Repeat("é", 40) + `\n"]}`, "{" + strings.Join(wide, ",") + "}",
	} {
		encoded, problem := fromJSON(text)
		if problem != "" || !Valid(encoded) || toJSON(encoded) != text {
			t.Errorf("%.100s became %.100s: %s", text, toJSON(encoded), problem)
		}
	}
	if _, problem := fromJSON(`{"a":1,"b":2,"a":3}`); !strings.Contains(problem, "twice") {
		t.Errorf("a repeated key gave %q", problem)
	}
}

func FuzzValid(f *testing.F) {
	seed, _ := fromJSON(`{"a":[1,2.5,"x",1e3],"b":{"a":null}}`)
	for cut := range len(seed) + 1 {
		f.Add(seed[:cut])
	}
	f.Fuzz(func(t *testing.T, encoded []byte) {
		if !Valid(encoded) {
			return
		}
		var b Builder
		b.Value(Open(encoded))
		if copied := b.Finish(nil); !Valid(copied) || toJSON(copied) != toJSON(encoded) {
			t.Fatalf("%q was copied as %q", encoded, copied)
		}
	})
}
