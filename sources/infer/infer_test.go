package infer

import (
	"math/big"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/text"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/internal/cpu"
	"github.com/gosql/gosql/internal/datetime"
)

func cellsOf(values []string) (heap []byte, cells []columnar.Span) {
	heap = []byte{0}
	for _, value := range values {
		cells = append(cells, columnar.MakeSpan(len(heap), len(value)))
		heap = append(heap, value...)
	}
	return heap, cells
}

// inferAndParse returns the values as the type that is inferred for them, and the rows that do not parse.
func inferAndParse(values []string, notation Notation, commas Commas) (*columnar.Vector, []int32) {
	var p Parser
	heap, cells := cellsOf(values)
	profiles := make([]Profile, 1)
	notation.Informal = true
	p.Profile(&profiles[0], &notation, heap, cells)
	column := Resolve(profiles, &notation, commas)[0]
	notation.Marks = column.Marks
	notation.Order = column.Order
	notation.Dress = column.Dress
	out := new(columnar.Vector)
	return out, p.Parse(out, column.Type(), &notation, heap, cells)
}

func TestTypes(t *testing.T) {
	zone, _ := datetime.Zone("Europe/Berlin")
	for values, want := range map[string]string{
		"1|-2147483648| 7 |+3":                  "INT 1|-2147483648|7|3",
		"1|2147483648":                          "BIGINT 1|2147483648",
		"1|9223372036854775808":                 "DECIMAL(19,0) 1|9223372036854775808",
		"0.30000000000000004|1e3|NaN":           "DOUBLE 0.30000000000000004|1000.0|NaN",
		"0.5|9007199254740993":                  "DECIMAL(17,1) 0.5|9007199254740993.0",
		"1|1e400":                               "STRING 1|1e400",
		"1|007":                                 "STRING 1|007",
		"1|+4930123456":                         "STRING 1|+4930123456",
		"1.5|2310009E13":                        "STRING 1.5|2310009E13",
		"1.234,5|2,25|3":                        "DOUBLE 1234.5|2.25|3.0",
		"1,234.5|\u22122":                       "DOUBLE 1234.5|-2.0",
		"10.100.200.100":                        "STRING 10.100.200.100",
		"True|FALSE":                            "BOOLEAN true|false",
		"2024-02-29|1 Mar 2024|March 2, 2024":   "DATE 2024-02-29|2024-03-01|2024-03-02",
		"2024-02-28|2023-02-29":                 "STRING 2024-02-28|2023-02-29",
		"1/2/2024|1/13/2024 12:05 AM":           "TIMESTAMP 2024-01-02 00:00:00|2024-01-13 00:05:00",
		"13/1/2024|1/13/2024":                   "STRING 13/1/2024|1/13/2024",
		"2024-01-01T00:00:00.5Z|2024-01-01":     "TIMESTAMP 2024-01-01 01:00:00.5|2024-01-01 00:00:00",
		"2024-01-01 00:00:00.123456789":         "STRING 2024-01-01 00:00:00.123456789",
		"2024-03-30 02:30|2024-03-31 02:30:00":  "TIMESTAMP_NTZ 2024-03-30 02:30:00|2024-03-31 02:30:00",
		"2024-01-01 00:00|2024-01-01 24:00:00":  "STRING 2024-01-01 00:00|2024-01-01 24:00:00",
		"2024-01-01 00:00|2024-01-01 00:00 CST": "STRING 2024-01-01 00:00|2024-01-01 00:00 CST",
	} {
		out, bad := inferAndParse(strings.Split(values, "|"), Notation{Zone: zone}, CommasUsual)
		var shown []string
		for i := range out.Len() {
			shown = append(shown, text.Format(out.Value(i), text.Cast, zone))
		}
		if got := out.Type.SQL() + " " + strings.Join(shown, "|"); got != want || len(bad) > 0 {
			t.Errorf("%s: got %s with bad rows %v, want %s", values, got, bad, want)
		}
	}
}

func TestOffsetsAreReadAsByTheExactCode(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	values := []string{"2024-01-31 10:20:30+01"}
	for range 20000 {
		ending := randomNumber(random, "00114569", 2) + []string{"", ":"}[random.IntN(2)] + randomNumber(random, "0356a", 2)
		values = append(values, "2024-01-31T10:20:30"+[]string{"", ".5", ".123456"}[random.IntN(3)]+randomNumber(random, "+-Z", 1)+ending)
	}
	var p Parser
	var out columnar.Vector
	heap, cells := cellsOf(values)
	for _, informal := range []bool{false, true} {
		bad := p.Parse(&out, types.Timestamp, &Notation{Zone: time.UTC, Informal: informal}, heap, cells)
		for i, value := range values {
			want, ok := p.timestamp([]byte(value), true)
			if _, refused := slices.BinarySearch(bad, int32(i)); refused == ok || ok && out.Value(i).Int != want {
				t.Fatalf("%s: got %v, refused %v; want %d, %v", value, out.Value(i), refused, want, ok)
			}
		}
	}
}

func randomNumber(random *rand.Rand, alphabet string, longest int) string {
	b := make([]byte, random.IntN(longest+1))
	for i := range b {
		b[i] = alphabet[random.IntN(len(alphabet))]
	}
	return string(b)
}

func TestVectorKernelMatchesItsTwin(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	values := make([]string, 100000)
	for i := range values {
		values[i] = randomNumber(random, "001234567899..--:/\xB0", 10)
	}
	heap, cells := cellsOf(values)
	digits, shapes := make([]int64, len(cells)), make([]shape, len(cells))
	cpu.Each(func(level cpu.Level) {
		scanNumbers(heap, cells, digits, shapes)
		for i, value := range values {
			// With nothing after it, a cell takes the plainest path.
			x, s := scanNumber([]byte(value), columnar.MakeSpan(0, len(value)))
			if x != digits[i] || s != shapes[i] {
				t.Fatalf("level %d: %q is %d %v, want %d %v", level, value, digits[i], shapes[i], x, s)
			}
		}
	})
}

func TestNumbersKeepTheirValues(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for range 3000 {
		whole := random.IntN(22)
		scale := max(random.IntN(30)-10, 0)
		values := make([]string, 1+random.IntN(20))
		for i := range values {
			values[i] = randomNumber(random, "-", 1) + "1" + randomNumber(random, "0123456789", whole)
			if fraction := randomNumber(random, "0123456789", scale); fraction != "" {
				values[i] += "." + fraction
			}
		}
		out, _ := inferAndParse(values, Notation{}, CommasNever)
		for i, value := range values {
			shown := text.Format(out.Value(i), text.Cast, nil)
			want, _ := new(big.Rat).SetString(value)
			if got, ok := new(big.Rat).SetString(shown); !ok || got.Cmp(want) != 0 {
				t.Fatalf("%s became the %s %s", value, out.Type.SQL(), shown)
			}
		}
	}
}

// FuzzInfer checks that every value parses as the type that is inferred, unless it is ambiguous.
func FuzzInfer(f *testing.F) {
	f.Add("1|2.5|1,234|1e9", uint8(0))
	f.Add("0$|(1.50)|5|1.200", uint8(2))
	f.Add("2024-01-02|1/2/2024 3:04 pm|2024-01-02T03:04:05.6+07:00", uint8(2))
	f.Fuzz(func(t *testing.T, joined string, commas uint8) {
		values := strings.Split(joined, "|")
		out, bad := inferAndParse(values, Notation{}, Commas(commas%3))
		unsure := Notation{Informal: true, Marks: UnsureMarks}
		for _, row := range bad {
			if !unsure.Ambiguous(out.Type, []byte(values[row])) {
				t.Fatalf("%q is no %s", values[row], out.Type.SQL())
			}
		}
	})
}
