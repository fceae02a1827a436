package csv

import (
	"bytes"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/internal/datetime"
	"github.com/gosql/gosql/sources"
	"github.com/gosql/gosql/sources/internal/sourcetest"
)

func write(t *testing.T, schema types.Schema, batch *columnar.Batch, options *sources.Options) sources.File {
	writing, err := Format.Writing(schema, options)
	if err != nil {
		t.Fatal(err)
	}
	var out bytes.Buffer
	writer, err := writing.NewWriter(&out)
	if err != nil {
		t.Fatal(err)
	}
	if err := batch.Split(64, writer.Write); err != nil {
		t.Fatal(err)
	}
	if err := writer.Close(); err != nil {
		t.Fatal(err)
	}
	return sourcetest.File("out"+writing.Extension, out.Bytes())
}

func randomValue(random *rand.Rand, t *types.Type) columnar.Value {
	x := int64(random.Uint64()) >> random.IntN(64)
	switch {
	case random.IntN(5) == 0:
		return columnar.NullValue(t)
	case t.Kind == types.KindString || t.Kind == types.KindBinary:
		pieces := []string{" ", ",", ";", "|", "\t", `"`, `\`, "\n", "\r", "#", "NA", "é", "007", "x", "a longer piece of text, to pass a chunk"}
		value := columnar.Value{Type: t}
		for range random.IntN(4) {
			value.Text += pieces[random.IntN(len(pieces))]
		}
		return value
	case t.Kind == types.KindDouble:
		choices := []float64{math.Float64frombits(random.Uint64() &^ (1 << 52)), float64(x%1e9) / 1000, math.Inf(-1), math.Copysign(0, -1)}
		return columnar.DoubleValue(choices[random.IntN(len(choices))])
	case t.Kind == types.KindBoolean:
		return columnar.BoolValue(x&1 == 0)
	case t.Kind == types.KindInt || t.Kind == types.KindDate:
		return columnar.IntValue(t, x%1e8)
	case t.Kind == types.KindBigInt:
		return columnar.IntValue(t, x)
	default:
		return columnar.IntValue(t, x%1e18)
	}
}

func TestRoundTrip(t *testing.T) {
	all := []*types.Type{
		types.String, types.String, types.Binary, types.Boolean, types.Int, types.BigInt, types.Double, types.Decimal(18, 3), types.Decimal(30, 12),
		types.Date, types.Timestamp, types.TimestampNTZ, types.DayTimeInterval,
	}
	dialects := []map[string]string{
		nil, {"sep": "."}, {"sep": "||"}, {"escape": `\`}, {"quote": "'"}, {"nullValue": "NA"}, {"comment": "#"}, {"lineSep": "\r\n"},
		{"lineSep": "\r"}, {"header": "false"}, {"decimalSeparator": ","}, {"encoding": "UTF-16"}, {"encoding": "ISO-8859-1"},
	}
	zone, _ := datetime.Zone("America/New_York")
	random := rand.New(rand.NewPCG(2, 3))
	for round := range 600 {
		var schema types.Schema
		for i := range 1 + random.IntN(4) {
			schema = append(schema, types.Field{Name: []string{"a;b", " 1", "c,\"", "NA"}[i], Type: all[random.IntN(len(all))]})
		}
		batch := columnar.NewBatch(schema.Types())
		batch.Rows = random.IntN(150)
		for _, v := range batch.Columns {
			for range batch.Rows {
				v.AppendValue(randomValue(random, v.Type))
			}
		}
		values := dialects[round%len(dialects)]
		options := sources.NewOptions(values)
		options.Zone, options.Stored = zone, round%5 == 0 || values["header"] != ""
		file := write(t, schema, batch, options)
		if got, want := show(read([]sources.File{file}, schema, options)), show(schema, batch, nil); got != want {
			t.Fatalf("round %d, with %v:\n%.600s\nwant:\n%.600s", round, values, got, want)
		}
	}
}

// TestRoundTripWithoutOptions checks that nothing that is detected mistakes what the writer wrote.
func TestRoundTripWithoutOptions(t *testing.T) {
	random := rand.New(rand.NewPCG(4, 5))
	names := []string{"a", "2024", "b;c", " d", "true", "sep=;", "e\tf", "#"}
	for round := range 3000 {
		var schema types.Schema
		for _, at := range random.Perm(len(names))[:1+random.IntN(3)] {
			schema = append(schema, types.Field{Name: names[at], Type: types.String})
		}
		batch := columnar.NewBatch(schema.Types())
		batch.Rows = random.IntN(6)
		for _, v := range batch.Columns {
			for range batch.Rows {
				v.AppendValue(randomValue(random, v.Type))
			}
		}
		file := write(t, schema, batch, sources.NewOptions(map[string]string{"compression": []string{"none", "gzip", "zstd"}[max(round%100-97, 0)]}))
		if got, want := show(read([]sources.File{file}, nil, sources.NewOptions(nil))), show(schema, batch, nil); got != want {
			t.Fatalf("round %d:\n%s\nwant:\n%s", round, got, want)
		}
	}
}
