package text

import (
	"math"
	"math/rand/v2"
	"strconv"
	"testing"

	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/types"
)

func TestAppendDouble(t *testing.T) {
	for want, x := range map[string]float64{
		"0.0": 0, "-0.0": math.Copysign(0, -1), "-3.0": -3, "0.001": 1e-3, "9.9E-4": 9.9e-4, "9999999.5": 9999999.5,
		"1.0E7": 1e7, "-1.25E100": -1.25e100, "4.9E-324": 5e-324, "NaN": math.NaN(), "-Infinity": math.Inf(-1),
	} {
		if got := string(AppendDouble(nil, x)); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
	for want, x := range map[string]float32{"1.1": 1.1, "-2.14748365E9": -1 << 31, "1.0E10": 1e10, "0.001": 1e-3, "1.4E-45": 1e-45, "3.4028235E38": math.MaxFloat32} {
		if got := string(AppendFloat(nil, x)); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestParseDoubleForms(t *testing.T) {
	for input, want := range map[string]float64{" 2.5d\t": 2.5, "1.f": 1, "+.5": 0.5, "0x1p3": 8, "-INF": math.Inf(-1), "1e999": math.Inf(1)} {
		if got, ok := ParseDouble([]byte(input)); !ok || got != want {
			t.Errorf("%q: got %v, %v", input, got, ok)
		}
	}
	for _, input := range []string{"", ".", "-", "1e", "1_0", "0x10", "-nan", "infinityd", "1.2.3", "1 2", "--1", "d"} {
		if got, ok := ParseDouble([]byte(input)); ok {
			t.Errorf("%q: got %v", input, got)
		}
	}
}

// checkNumber compares the parsers with the standard library's.
func checkNumber(t *testing.T, input string) {
	t.Helper()
	want, err := strconv.ParseInt(input, 10, 64)
	if got, ok := ParseInt([]byte(input)); ok != (err == nil) || ok && got != want {
		t.Fatalf("ParseInt(%q) = %v, %v", input, got, ok)
	}
	double, ok := ParseDouble([]byte(input))
	single, singleOK := ParseFloat([]byte(input))
	if _, slowOK := parseFloating([]byte(input), 64); ok != slowOK || singleOK != slowOK {
		t.Fatalf("%q is taken as a double: %v, as a float: %v, by the slow path: %v", input, ok, singleOK, slowOK)
	}
	if want, err := strconv.ParseFloat(input, 64); ok && err == nil && math.Float64bits(double) != math.Float64bits(want) {
		t.Fatalf("ParseDouble(%q) = %v", input, double)
	}
	if want, err := strconv.ParseFloat(input, 32); ok && err == nil && math.Float32bits(single) != math.Float32bits(float32(want)) {
		t.Fatalf("ParseFloat(%q) = %v", input, single)
	}
}

func TestRandomNumbers(t *testing.T) {
	const alphabet = "0123456789012345678901234567890123456789000..-/:e\xb5"
	random := rand.New(rand.NewPCG(3, 4))
	for range 100000 {
		input := make([]byte, random.IntN(23))
		for i := range input {
			input[i] = alphabet[random.IntN(len(alphabet))]
		}
		checkNumber(t, string(input))
		x := math.Float64frombits(random.Uint64())
		if back, ok := ParseDouble(AppendDouble(nil, x)); !ok || columnar.CompareFloats(back, x) != 0 {
			t.Fatalf("%v reads back as %v", x, back)
		}
	}
}

func FuzzNumbers(f *testing.F) {
	for _, seed := range []string{"9223372036854775807", "9223372036854775808", "-9223372036854775808", "000000000000000000000012", "-0.0", "1e5"} {
		f.Add(seed)
	}
	f.Fuzz(checkNumber)
}

func TestStyles(t *testing.T) {
	tiny := types.Decimal(9, 9)
	entries := columnar.Value{Type: types.Map(types.String, tiny), Elems: []columnar.Value{
		columnar.StringValue("z"), columnar.IntValue(tiny, 12), columnar.StringValue("a"), columnar.NullValue(tiny),
	}}
	list := columnar.Value{Type: types.Array(types.Binary), Elems: []columnar.Value{{Type: types.Binary, Text: "JK"}, columnar.NullValue(types.Binary)}}
	row := columnar.Value{
		Type:  types.Struct(types.Field{Name: "m", Type: entries.Type}, types.Field{Name: "l", Type: list.Type}),
		Elems: []columnar.Value{entries, list},
	}
	for style, want := range map[Style]string{
		Cast:       "{{z -> 0.000000012, a -> null}, [JK, null]}",
		LegacyCast: "{{z -> 1.2E-8, a -> null}, [JK, null]}",
		Show:       "{{z -> 0.000000012, a -> NULL}, [[4A 4B], NULL]}",
		Hive:       `{"m":{"a":null,"z":0.000000012},"l":[JK,null]}`,
		CSV:        "{{z -> 1.2E-8, a ->}, [[4A 4B],]}",
	} {
		if got := Format(row, style, nil); got != want {
			t.Errorf("style %d: got %s, want %s", style, got, want)
		}
	}
	if got, want := Literal(row), "NAMED_STRUCT('m', MAP('z', 0.000000012BD, 'a', NULL), 'l', ARRAY(X'4A4B', NULL))"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
