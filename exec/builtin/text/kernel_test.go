package text

import (
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/gosql/gosql/catalyst/expr"
	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/exec/function"
)

func draw(random *rand.Rand, pieces string, most int) string {
	list := strings.Split(pieces, " ")
	var text strings.Builder
	for range random.IntN(most + 1) {
		text.WriteString(list[random.IntN(len(list))])
	}
	return text.String()
}

// randomStrings returns a vector with NULLs, whose spans are in order, sparse or shuffled.
func randomStrings(random *rand.Rand) *columnar.Vector {
	pieces := []string{"a b B", "a b B é É", "a B é Я ⅷ 𐐀"}[random.IntN(3)]
	all := columnar.NewVector(types.String, 0)
	var rows []int32
	for i, step := 0, []int{1, 1, 2, 9}[random.IntN(4)]; i < 150; i++ {
		if random.IntN(10) == 0 {
			all.AppendNull()
		} else {
			all.AppendText(draw(random, pieces, 3+i%40))
		}
		if i%step == 0 {
			rows = append(rows, int32(i))
		}
	}
	if random.IntN(4) == 0 {
		random.Shuffle(len(rows), func(i, j int) { rows[i], rows[j] = rows[j], rows[i] })
	}
	v := new(columnar.Vector)
	v.Take(all, rows)
	return v
}

// check runs a function over in and some constants, and compares each row with want.
func check(t *testing.T, name string, in *columnar.Vector, constants []columnar.Value, want func(string) columnar.Value) {
	t.Helper()
	call := &expr.Call{Name: name, T: want("").Type, Args: []expr.Expr{expr.NewColumn("s", types.String)}}
	args := []*columnar.Vector{in}
	for _, constant := range constants {
		call.Args, args = append(call.Args, expr.Constant(constant)), append(args, constant.Repeat(in.Len()))
	}
	out := columnar.NewVector(call.T, in.Len())
	out.KeepValid(in.Valid)
	for _, def := range Functions() {
		if def.Name != name {
			continue
		}
		kernel, err := def.Compile(&function.Site{Call: call})
		if err == nil {
			err = kernel(out, args)
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	for i := range in.Len() {
		if !in.IsNull(i) && !out.Value(i).Identical(want(in.Text(i))) {
			t.Fatalf("%s of %q is %v, want %v", call, in.Text(i), out.Value(i), want(in.Text(i)))
		}
	}
}

func TestLikeMatchesRegexp(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 1500 {
		pattern := draw(random, "a b ab é % % % _ abaBb", 5)
		re := regexp.MustCompile("^" + strings.NewReplacer("%", ".*", "_", ".").Replace(pattern) + "$")
		check(t, "like", randomStrings(random), []columnar.Value{columnar.StringValue(pattern)},
			func(s string) columnar.Value { return columnar.BoolValue(re.MatchString(s)) })
	}
}

func TestKernelsMatchPlainCode(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	str := columnar.StringValue
	whole := func(n int) columnar.Value { return columnar.IntValue(types.Int, int64(n)) }
	for range 300 {
		in := randomStrings(random)
		part := draw(random, "a b é", 10)
		parts := []columnar.Value{str(part)}
		for name, test := range map[string]func(string, string) bool{
			"contains": strings.Contains, "rlike": strings.Contains, "startswith": strings.HasPrefix, "endswith": strings.HasSuffix,
		} {
			check(t, name, in, parts, func(s string) columnar.Value { return columnar.BoolValue(test(s, part)) })
		}
		check(t, "upper", in, nil, func(s string) columnar.Value { return str(strings.ToUpper(s)) })
		check(t, "lower", in, nil, func(s string) columnar.Value { return str(strings.ToLower(s)) })
		check(t, "length", in, nil, func(s string) columnar.Value { return whole(len([]rune(s))) })
		check(t, "concat", in, parts, func(s string) columnar.Value { return str(s + part) })
		check(t, "replace", in, []columnar.Value{str("a"), str(part)}, func(s string) columnar.Value {
			return str(strings.ReplaceAll(s, "a", part))
		})
		check(t, "reverse", in, nil, func(s string) columnar.Value {
			runes := []rune(s)
			slices.Reverse(runes)
			return str(string(runes))
		})
		pos := 1 + random.IntN(9)
		length := random.IntN(9)
		check(t, "right", in, []columnar.Value{whole(length)}, func(s string) columnar.Value {
			runes := []rune(s)
			return str(string(runes[max(0, len(runes)-length):]))
		})
		check(t, "substring", in, []columnar.Value{whole(pos), whole(length)}, func(s string) columnar.Value {
			runes := []rune(s)
			return str(string(runes[min(pos-1, len(runes)):min(pos-1+length, len(runes))]))
		})
	}
}

// FuzzFormats checks that no format or text makes a parser panic, or lose or invent digits.
func FuzzFormats(f *testing.F) {
	f.Add("S$9,099.99", "-$1,234.5")
	f.Add("#,##0.0#;(#)", "http://u@[::1]:8/p?q#f")
	f.Add("%1$-8.2f %<e", "")
	f.Fuzz(func(t *testing.T, format, text string) {
		number := columnar.DoubleValue(-12.5).Vector()
		if u, ok := parseURI(text); ok {
			if host, _ := u.part("HOST"); !strings.Contains(text, host) {
				t.Errorf("%q has the host %q", text, host)
			}
		}
		if p, err := parseDecimalPattern(format); err == nil && !strings.Contains(string(p.append(nil, new(numeralSpace), number, 0)), "2") {
			t.Errorf("%q loses digits", format)
		}
		if list, err := parsePrintf(format); err == nil && list[len(list)-1].verb != 0 {
			t.Errorf("%q does not end in text", format)
		}
		if p, err := parseNumberFormat(format); err == nil && p.whole+p.scale <= types.MaxPrecision {
			if value, ok := p.read(text); ok && !value.FitsPrecision(p.whole+p.scale) {
				t.Errorf("%q overflows %q", text, format)
			}
			p.write(new(numeralSpace).at(number, 0))
		}
	})
}
