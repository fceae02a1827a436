package parquet

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"

	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/internal/cpu"
	"github.com/gosql/gosql/internal/decimal"
	"github.com/gosql/gosql/internal/sqlerr"
	"github.com/gosql/gosql/sources"
)

var scalarTypes = []*types.Type{
	types.Boolean, types.TinyInt, types.SmallInt, types.Int, types.BigInt, types.Float, types.Double,
	types.Decimal(7, 2), types.Decimal(18, 0), types.Decimal(38, 10), types.String, types.Binary, types.Date,
	types.Timestamp, types.TimestampNTZ, types.YearMonthInterval, types.Interval(types.Hour, types.Minute),
	types.CalendarInterval, types.Variant, types.Null,
}

func randomType(random *rand.Rand, depth int) *types.Type {
	switch random.IntN(3 + 2*depth) {
	case 0:
		return types.Array(randomType(random, depth+1))
	case 1:
		return types.Map(types.String, randomType(random, depth+1))
	case 2:
		return types.Struct(types.Field{Name: "a", Type: randomType(random, depth+1)}, types.Field{Name: "b", Type: randomType(random, depth+1)})
	default:
		return scalarTypes[random.IntN(len(scalarTypes))]
	}
}

// A generator makes values with a share of NULLs, from a number of choices.
type generator struct {
	*rand.Rand
	nulls   float64
	choices int64
}

func (g generator) value(t *types.Type) columnar.Value {
	if t.Kind == types.KindNull || g.Float64() < g.nulls {
		return columnar.NullValue(t)
	}
	n := g.Int64N(g.choices) - g.choices/2
	x := columnar.Value{Type: t}
	switch t.Kind {
	case types.KindBoolean:
		x.Int = n & 1
	case types.KindTinyInt, types.KindSmallInt:
		x.Int = int64(int8(n))
	case types.KindFloat, types.KindDouble:
		x.Float = []float64{float64(n) / 4, math.Copysign(0, -1), math.Inf(1)}[max(0, g.IntN(40)-37)]
	case types.KindDecimal:
		x.Decimal = decimal.FromInt64(n)
		if t.Precision > 18 && n%5 == 0 {
			x.Decimal.Hi = n
		}
	case types.KindString, types.KindBinary:
		x.Text = strings.Repeat(strconv.FormatInt(n, 36), int(n&3))
	case types.KindVariant:
		x.Text = "\x01\x01\x00\x01k\x0c" + string([]byte{byte(n)})
	case types.KindCalendarInterval:
		x.Months, x.Days, x.Int = int32(n), int32(-n), n*3
	case types.KindArray, types.KindMap:
		for i := range g.IntN(4) {
			if t.Kind == types.KindMap {
				x.Elems = append(x.Elems, columnar.StringValue(strconv.Itoa(i)))
			}
			x.Elems = append(x.Elems, g.value(t.Elem))
		}
	case types.KindStruct:
		for _, field := range t.Fields {
			x.Elems = append(x.Elems, g.value(field.Type))
		}
	default:
		x.Int = n
	}
	return x
}

func (g generator) vector(t *types.Type, rows int) *columnar.Vector {
	v := columnar.NewVector(t, 0)
	for range rows {
		v.AppendValue(g.value(t))
	}
	if rows == 0 || g.IntN(3) > 0 {
		return v
	}
	codes := make([]int32, rows)
	for i := range codes {
		codes[i] = g.Int32N(int32(rows))
	}
	encoded := new(columnar.Vector)
	encoded.Encode(v, codes)
	return encoded
}

func TestRoundTrip(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	codecs := []string{"snappy", "none", "zstd", "gzip", "lz4", "brotli"}
	for round := range 60 {
		rows := random.IntN(7000) >> random.IntN(9)
		var schema types.Schema
		var columns []*columnar.Vector
		for i, typ := range []*types.Type{scalarTypes[round%len(scalarTypes)], types.String, types.BigInt, randomType(random, 0), randomType(random, 1)} {
			g := generator{random, []float64{0, 0, 0.01, 0.3, 0.99}[random.IntN(5)], 1 << random.IntN(20)}
			schema = append(schema, types.Field{Name: fmt.Sprint("c", i), Type: typ})
			columns = append(columns, g.vector(typ, rows))
		}
		options := map[string]string{"compression": codecs[round%len(codecs)], "rowGroupRows": strconv.Itoa(1 + rows/(1+random.IntN(3)))}
		r := mustOpen(t, write(t, options, 1+rows/(1+random.IntN(20)), schema, columns...))
		if !r.Schema().Equal(schema) {
			t.Fatalf("got %s, want %s", types.Struct(r.Schema()...), types.Struct(schema...))
		}
		cpu.Each(func(cpu.Level) {
			checkScan(t, random, r, rows, func(row, c int) columnar.Value { return columns[c].Value(row) })
		})
	}
}

// No predicate may lose a row, whatever the statistics and the dictionary that were written.
func TestPruningKeepsEveryMatch(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 2))
	for _, typ := range scalarTypes {
		if !typ.Orderable() || typ.Kind == types.KindNull {
			continue
		}
		g := generator{random, 0.3, 12}
		v := g.vector(typ, 120).Clone()
		if typ.IsFloating() {
			v.AppendValue(columnar.Value{Type: typ, Float: math.NaN()})
		}
		r := mustOpen(t, write(t, map[string]string{"rowGroupRows": strconv.Itoa(3 + random.IntN(12))}, 100, types.Schema{{Name: "x", Type: typ}}, v))
		all, err := scanAll(r, everything(r))
		check(t, err)
		for op := sources.In; op <= sources.IsNotNull; op++ {
			if op == sources.StartsWith && typ != types.String {
				continue
			}
			for range 5 {
				p := sources.Predicate{Op: op, Values: []columnar.Value{generator{random, 0, 12}.value(typ)}}
				got, err := scanAll(r, everything(r, p))
				check(t, err)
				if have, want := countMatches(got[0], p), countMatches(all[0], p); have != want {
					t.Fatalf("%s, %+v: %d rows match, want %d", typ, p, have, want)
				}
			}
		}
	}
}

func countMatches(values []columnar.Value, p sources.Predicate) (n int) {
	for _, x := range values {
		if p.Matches(x) {
			n++
		}
	}
	return n
}

func TestWritingRefuses(t *testing.T) {
	x := types.Field{Name: "x", Type: types.Int}
	for class, schema := range map[sqlerr.Class]types.Schema{
		"COLUMN_ALREADY_EXISTS":                     {x, x},
		"EMPTY_SCHEMA_NOT_SUPPORTED_FOR_DATASOURCE": {{Name: "s", Type: types.Array(types.Struct())}},
	} {
		if _, err := Format.Writing(schema, sources.NewOptions(nil)); sqlerr.ClassOf(err) != class {
			t.Errorf("got %v, want %s", err, class)
		}
	}
	if _, err := Format.Writing(types.Schema{x}, sources.NewOptions(map[string]string{"compression": "lzo"})); sqlerr.ClassOf(err) != "INVALID_OPTIONS" {
		t.Errorf("got %v for an unknown codec", err)
	}
}
