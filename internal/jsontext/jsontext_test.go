package jsontext

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/gosql/gosql/internal/cpu"
)

var samples = []string{
	`{"id":1,"name":"a\"b\u00e9\n","ok":true,"x":-0.25,"tags":["p",null,[]],"o":{}}`,
	`{"id":23,"name":"","ok":false,"x":1e-3,"tags":[],"o":{"a key that is longer than sixteen bytes":{"b":[1,2.5]}}}`,
	"[ {\"id\" : 0} ,\n null ]", `"\ud83d\ude00 ` + strings.Repeat("long ", 30) + `"`, "-12.5E+3", "null",
}

// paths lists the tokens of each path below n.
func paths(found map[string][]Token, path string, n *Node) {
	if len(n.Tokens) > 0 {
		found[path] = n.Tokens
	}
	for _, field := range n.Fields {
		paths(found, fmt.Sprintf("%s.%q", path, field.Name), field)
	}
	if n.Elem != nil {
		paths(found, path+"[]", n.Elem)
	}
}

// scanPaths is like paths, with the scanner alone.
func scanPaths(found map[string][]Token, path string, s *Scanner) {
	t := s.Value()
	found[path] = append(found[path], t)
	for first := true; t.Kind() == Array && s.Element(first); first = false {
		scanPaths(found, path+"[]", s)
	}
	for first := true; t.Kind() == Object; first = false {
		key, more := s.Member(first)
		if !more {
			return
		}
		scanPaths(found, fmt.Sprintf("%s.%q", path, s.Bytes(key)), s)
	}
}

// check compares the scanner with the standard library, and the shredder with the scanner.
func check(t *testing.T, shredder *Shredder, text []byte) {
	t.Helper()
	s := &Scanner{Text: text}
	compact := s.AppendCompact(nil, s.Value(), nil)
	wellFormed, end := s.Problem == "", s.At
	s.Peek()
	if valid := wellFormed && s.At == len(text); valid != json.Valid(text) && len(text) < MaxDepth || valid && !json.Valid(compact) {
		t.Fatalf("%q: valid is %t (%s), compacted to %q", text, valid, s.Problem, compact)
	}
	shredder.Load(append(slices.Clone(text), strings.Repeat(`1"}`, Padding)...)[:len(text)])
	if shredder.Shred() != wellFormed || wellFormed && shredder.At != end {
		t.Fatalf("%q: the shredder stops at %d (%s), and the scanner at %d (%s)", text, shredder.At, shredder.Problem, end, s.Problem)
	}
	if !wellFormed {
		return
	}
	got, want := map[string][]Token{}, map[string][]Token{}
	paths(got, "", shredder.Root())
	scanPaths(want, "", &Scanner{Text: text})
	if fmt.Sprint(got) != fmt.Sprint(want) {
		t.Fatalf("%q: got tokens %v, want %v", text, got, want)
	}
}

func TestPredictionAgreesWithScanning(t *testing.T) {
	const alphabet = "{}[],:\"\\ \n\x00\xc3eE.-+0019tfnu"
	cpu.Each(func(cpu.Level) {
		random := rand.New(rand.NewPCG(1, 2))
		shredder := &Shredder{Discover: true}
		for range 4000 {
			text := []byte(samples[random.IntN(len(samples))])
			at := random.IntN(len(text))
			c := alphabet[random.IntN(len(alphabet))]
			switch random.IntN(5) {
			case 0:
				text[at] = c
			case 1:
				text = slices.Insert(text, at, c)
			case 2:
				text = slices.Delete(text, at, at+1)
			case 3:
				text = text[:at]
			}
			check(t, shredder, text)
		}
	})
}

func TestIndex(t *testing.T) {
	cpu.Each(func(level cpu.Level) {
		for c := range 256 {
			text := bytes.Repeat([]byte{'5'}, 128+Padding)[:128]
			at := c % len(text)
			text[at] = byte(c)
			var x index
			x.build(text)
			stop, nonDigit := x.stops[at/64] == 1<<(at%64), x.nonDigits[at/64] == 1<<(at%64)
			if stop != (c < ' ' || c == '"' || c == '\\') || nonDigit != (c < '0' || c > '9') || x.ascii != (c < 128) {
				t.Fatalf("level %d, byte %#x: stop %t, not a digit %t, ASCII %t", level, c, stop, nonDigit, x.ascii)
			}
		}
	})
}

func TestDepthIsLimited(t *testing.T) {
	for depth, want := range map[int]bool{MaxDepth: true, MaxDepth + 1: false, 1 << 20: false} {
		var s Shredder
		s.Load([]byte(strings.Repeat("[", depth) + strings.Repeat("]", depth)))
		if s.Shred() != want {
			t.Errorf("depth %d: %q", depth, s.Problem)
		}
	}
}

func TestSyntaxOptions(t *testing.T) {
	for text, syntax := range map[string]Syntax{
		`{'a':'1'}`: {SingleQuotes: true}, "{/* c */\"a\":\"1\"// d\n}": {Comments: true}, `{a:"1"}`: {UnquotedKeys: true},
		`{"a":"\1"}`: {AnyEscape: true},
	} {
		s := &Scanner{Syntax: syntax, Text: []byte(text)}
		if got := s.AppendCompact(nil, s.Value(), nil); string(got) != `{"a":"1"}` || s.Problem != "" {
			t.Errorf("%s: got %s, %s", text, got, s.Problem)
		}
		s = &Scanner{Text: []byte(text)}
		s.Skip(s.Value())
		if s.Problem == "" {
			t.Errorf("%s is accepted by default", text)
		}
	}
}

func FuzzShredder(f *testing.F) {
	for _, sample := range samples {
		f.Add([]byte(sample), []byte(sample))
	}
	f.Fuzz(func(t *testing.T, earlier, text []byte) {
		if len(earlier)+len(text) > maxIdlePaths {
			t.Skip("the reference is quadratic in the depth")
		}
		shredder := &Shredder{Discover: true}
		check(t, shredder, earlier)
		check(t, shredder, text)
		check(t, shredder, text)
		quoted := AppendQuoted(nil, text)
		var decoded string
		if err := json.Unmarshal(quoted, &decoded); err != nil || utf8.Valid(text) && decoded != string(text) ||
			!bytes.Equal(AppendUnescaped(nil, quoted[1:len(quoted)-1]), text) {
			t.Fatalf("%q is quoted as %s: %v", text, quoted, err)
		}
	})
}
