package javaregex

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/gosql/gosql/internal/sqlerr"
)

// bracketed returns text with each match between angle brackets.
func bracketed(re *Regexp, text string) (string, error) {
	var out string
	re.Reset(text)
	for at := 0; ; {
		if found, err := re.Next(); !found {
			return out + text[at:], err
		}
		from, to := re.Group(0)
		out, at = out+text[at:from]+"<"+text[from:to]+">", to
	}
}

func TestJavaMeaning(t *testing.T) {
	for _, c := range [][2]string{
		{`b*`, "<>a<b><>c<>"},
		{`c$`, "cb<c>\n"},
		{`(?m)^.`, "<a>b\r\n<c>"},
		{`.+`, "<a>\r<b>"},
		{`(?i)k|é`, "<K><é>É\u212a"},
		{`(?iu)é`, "<É>"},
		{`\bé\w\b`, "aéb <éb>"},
		{`[a-z&&[^aeiou]]+`, "a<bc>e"},
		{`[]\d-]+`, "a<]1->"},
		{`\Q.*\E+`, "a<.**>"},
		{`(?x) a \  b # note`, "<a b>"},
		{`(?<c>.)\k<c>\1`, "aa<ééé>"},
		{`(?<!\$)\d++(?!%)`, "$1 20% <3>"},
		{`\p{Punct}\p{IsGreek}\P{L}`, "<!λ1>"},
		{`\x41\u00e9\0142\cI`, "<Aéb\t>"},
		{`(a*)*b`, strings.Repeat("a", 5000) + " <b>"},
	} {
		re, err := Compile(c[0])
		if err != nil {
			t.Fatal(err)
		}
		if got, err := bracketed(re, strings.NewReplacer("<", "", ">", "").Replace(c[1])); got != c[1] || err != nil {
			t.Errorf("%s finds %q, %v; want %q", c[0], got, err, c[1])
		}
	}
}

func TestInvalidPatterns(t *testing.T) {
	for _, pattern := range []string{`(`, `)`, `[a`, `*`, `a{`, `a{2,1}`, `[z-a]`, `\`, `\y`, `\p{Nope}`, `(?z)`, `\k<x>`, strings.Repeat("(", 1e5)} {
		if _, err := Compile(pattern); sqlerr.ClassOf(err) != "INVALID_PARAMETER_VALUE" {
			t.Errorf("%.20s gave %v", pattern, err)
		}
	}
}

// checkEngines compares the backtracker with Go's regexp, from every start.
func checkEngines(t *testing.T, pattern, text string) {
	re, err := Compile(pattern)
	if err != nil || re.quick == nil {
		return
	}
	re.Reset(text)
	for re.from = range text + " " {
		found, settled := re.quick.find(text, re.from)
		quick := fmt.Sprint(re.bounds)
		want, err := re.findLinear()
		if err == nil && settled && (found != want || found && quick != fmt.Sprint(re.bounds)) {
			t.Fatalf("%s in %q from %d: %v %s, want %v %v", pattern, text, re.from, found, quick, want, re.bounds)
		}
		if want && !strings.Contains(text, re.Required) {
			t.Fatalf("%s matches %q, which lacks %q", pattern, text, re.Required)
		}
	}
}

func TestEnginesAgree(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	draw := func(pieces string, n int) (text string) {
		list := strings.Split(pieces, " ")
		for range n {
			text += list[random.IntN(len(list))]
		}
		return text
	}
	for range 8000 {
		pattern := draw(`a b é ab . [^a] [aé] [^é] ( ) (a|ab) (b+) (.*?) | * + ? *? {1,2} ^ $ \b (?i)`, 1+random.IntN(6))
		checkEngines(t, pattern, draw("a a b é A - ü", random.IntN(8)))
	}
}

func FuzzEngines(f *testing.F) {
	f.Add(`(?i)([a-c&&[^b]]+)\.(x|\d{2,})$`, "ac.123")
	f.Fuzz(func(t *testing.T, pattern, text string) {
		checkEngines(t, pattern, strings.ToValidUTF8(text, "?"))
	})
}
