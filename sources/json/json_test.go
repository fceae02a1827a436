package json

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/cockroachdb/datadriven"
	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/text"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/internal/decimal"
	"github.com/gosql/gosql/internal/memory"
	"github.com/gosql/gosql/internal/sqlerr"
	"github.com/gosql/gosql/sources"
	"github.com/gosql/gosql/sources/internal/sourcetest"
)

func open(content string, schema types.Schema, values map[string]string) (sources.Relation, error) {
	options := sources.NewOptions(values)
	options.Threads = 2
	file := sourcetest.File("t.json", []byte(content))
	relation, err := Format.Open(context.Background(), []sources.File{file}, schema, options)
	if err != nil {
		return nil, err
	}
	return relation, options.Check()
}

// scan reads every column. With oddOnly, it asks only for every second row of each batch.
func scan(relation sources.Relation, batchSize int, oddOnly bool) (all *columnar.Batch, splitCount int, err error) {
	request := &sources.Request{BatchSize: batchSize}
	for i, field := range relation.Schema() {
		request.Columns = append(request.Columns, sources.Column{Index: i, Type: field.Type})
	}
	all = columnar.NewBatch(relation.Schema().Types())
	splits, _ := relation.Splits(context.Background(), request)
	reader, _ := relation.NewReader(request, memory.NewBudget(1<<30))
	defer func() { _ = reader.Close() }()
	for _, split := range splits {
		err = reader.Open(context.Background(), split, nil)
		for rows := 1; err == nil && rows > 0; {
			var picks []int32
			rows, err = reader.Next()
			for row := 1; oddOnly && row < rows; row += 2 {
				picks = append(picks, int32(row))
			}
			for i := 0; err == nil && rows > 0 && (!oddOnly || picks != nil) && i < len(all.Columns); i++ {
				var column *columnar.Vector
				if column, err = reader.Column(i, picks); err == nil {
					all.Columns[i].AppendVector(column)
				}
			}
		}
		if err != nil {
			return nil, 0, err
		}
	}
	all.Rows = all.Columns[0].Len()
	return all, len(splits), nil
}

func lines(batch *columnar.Batch) (lines []string) {
	for row := range batch.Rows {
		var cells []string
		for _, column := range batch.Columns {
			cells = append(cells, text.Format(column.Value(row), text.Hive, nil))
		}
		lines = append(lines, strings.Join(cells, " | "))
	}
	return lines
}

// read returns the schema and the rows, after checking that they do not depend on how they are asked for.
func read(t *testing.T, content string, schema types.Schema, options map[string]string) (string, error) {
	relation, err := open(content, schema, options)
	if err != nil {
		return "", err
	}
	all, _, err := scan(relation, 1<<20, false)
	if err != nil {
		return "", err
	}
	want := lines(all)
	if single, _, err := scan(relation, 1, false); err != nil || !slices.Equal(lines(single), want) {
		t.Fatalf("%q differs a row at a time: %v", content, err)
	}
	odd, _, err := scan(relation, 1<<20, true)
	if err != nil {
		t.Fatal(err)
	}
	for i, line := range lines(odd) {
		if line != want[2*i+1] {
			t.Fatalf("%q: picked row %d is %s, not %s", content, 2*i+1, line, want[2*i+1])
		}
	}
	return types.Struct(relation.Schema()...).SQL() + "\n" + strings.Join(want, "\n"), nil
}

var declared = map[string]types.Schema{
	"numbers": {{Name: "n", Type: types.TinyInt}, {Name: "d", Type: types.Decimal(6, 2)}, {Name: "x", Type: types.Double}},
	"times":   {{Name: "d", Type: types.Date}, {Name: "t", Type: types.Timestamp}, {Name: "l", Type: types.TimestampNTZ}},
	"nested": {
		{Name: "e", Type: types.Int}, {Name: "a", Type: types.Array(types.Int)}, {Name: "m", Type: types.Map(types.String, types.Int)},
		{Name: "_corrupt_record", Type: types.String},
	},
}

func TestRead(t *testing.T) {
	datadriven.RunTest(t, "testdata/read", func(t *testing.T, d *datadriven.TestData) string {
		options := map[string]string{}
		for _, arg := range d.CmdArgs {
			options[arg.Key] = arg.Vals[0]
		}
		schema := declared[options["schema"]]
		delete(options, "schema")
		result, err := read(t, d.Input+"\n", schema, options)
		if err != nil {
			result, _, _ = strings.Cut(err.Error(), "\n")
		}
		return result
	})
}

func TestLargeFilesSplitInEveryLayout(t *testing.T) {
	const count = 90_000
	var records []string
	for i := range count {
		records = append(records, fmt.Sprintf(`{"id":%d,~"s":"},{\n%s"~}`, i, strings.Repeat("é", i%70)))
	}
	records[count-1] = fmt.Sprintf(`{"id":%d.0,"z":true}`, count-1)
	for name, content := range map[string]string{
		"lines":          strings.ReplaceAll(strings.Join(records, "\r\n"), "~", ""),
		"one-line array": strings.ReplaceAll("["+strings.Join(records, ",")+"]", "~", ""),
		"indented array": strings.ReplaceAll("[\n"+strings.Join(records, ",\n")+"\n]\n", "~", "\n"),
		"concatenated":   strings.ReplaceAll(strings.Join(records, "\n"), "~", "\n "),
	} {
		relation, err := open(content, nil, nil)
		if err != nil {
			t.Fatal(name, err)
		}
		all, splits, err := scan(relation, columnar.BatchSize, false)
		if err != nil || splits < 2 || all.Rows != count || types.Struct(relation.Schema()...).SQL() != "STRUCT<id: DOUBLE, s: STRING, z: BOOLEAN>" {
			t.Fatalf("%s: %d splits, schema %v, error %v", name, splits, relation.Schema(), err)
		}
		for i, id := range columnar.Values[float64](all.Columns[0])[:count-1] {
			if id != float64(i) || all.Columns[1].Span(i).Len() != 4+i%70*2 {
				t.Fatalf("%s: row %d is %v, %q", name, i, id, all.Columns[1].Text(i))
			}
		}
	}
}

func TestTooManyKeys(t *testing.T) {
	var content strings.Builder
	for i := range 60_000 {
		fmt.Fprintf(&content, "{\"k%d\":1}\n", i)
	}
	if _, err := open(content.String(), nil, nil); sqlerr.ClassOf(err) != sqlerr.LimitExceeded {
		t.Errorf("got %v", err)
	}
}

func TestRoundTrip(t *testing.T) {
	list := func(t *types.Type, elems ...columnar.Value) columnar.Value {
		return columnar.Value{Type: t, Elems: elems}
	}
	var zero float64
	values := []columnar.Value{
		columnar.BoolValue(true), columnar.IntValue(types.TinyInt, -128), columnar.IntValue(types.BigInt, -1<<63),
		columnar.DoubleValue(0.1 + 2e-17), columnar.DoubleValue(-zero), columnar.DoubleValue(-1 / zero), columnar.DoubleValue(5e-324),
		{Type: types.Float, Float: float64(float32(1.1e-20))}, {Type: types.Decimal(38, 30), Decimal: decimal.Int128{Lo: 7, Hi: 1 << 50}},
		columnar.StringValue(""), columnar.StringValue(" \"\\\x00\n\u2028😀"), {Type: types.Binary, Text: "\xff\x00"}, {Type: types.Binary},
		columnar.IntValue(types.Date, -800_000), columnar.IntValue(types.Timestamp, -4e15+1), columnar.IntValue(types.TimestampNTZ, 4e17+1),
		columnar.IntValue(types.DayTimeInterval, -1), columnar.IntValue(types.YearMonthInterval, 14),
		{Type: types.CalendarInterval, Months: 1, Days: -2, Int: 3},
		list(types.Array(types.String), columnar.NullValue(types.String), columnar.StringValue("null")),
		list(types.Map(types.Date, types.Int), columnar.IntValue(types.Date, 3), columnar.NullValue(types.Int)),
		list(types.Map(types.Double, types.Boolean), columnar.DoubleValue(1.5), columnar.BoolValue(false)),
		list(types.Struct(types.Field{Name: "a\"", Type: types.Int}), columnar.NullValue(types.Int)),
	}
	var schema types.Schema
	batch := &columnar.Batch{Rows: 2}
	for i, x := range values {
		schema, batch.Columns = append(schema, types.Field{Name: fmt.Sprint("c", i), Type: x.Type}), append(batch.Columns, x.Vector())
		batch.Columns[i].AppendNull()
	}
	for _, options := range []map[string]string{nil, {"timeZone": "Europe/Amsterdam", "pretty": "true", "ignoreNullFields": "true"}} {
		writing, err := Format.Writing(schema, sources.NewOptions(options))
		if err != nil {
			t.Fatal(err)
		}
		var file strings.Builder
		writer, _ := writing.NewWriter(&file)
		if err := cmp.Or(writer.Write(batch), writer.Close()); err != nil {
			t.Fatal(err)
		}
		relation, err := open(file.String(), schema, nil)
		if err != nil {
			t.Fatal(err)
		}
		all, _, err := scan(relation, 10, false)
		if err != nil {
			t.Fatal(err)
		}
		for i, want := range values {
			if got := all.Columns[i]; !got.Value(0).Identical(want) || !got.IsNull(1) {
				t.Errorf("column %d: got %+v from %s", i, got.Value(0), file.String())
			}
		}
	}
}

// FuzzRead requires that an inferred schema fits every value, and that no schema or mode gives a panic.
func FuzzRead(f *testing.F) {
	f.Add("{\"e\":1,\"a\":[1,2],\"m\":{\"k\":1}}\n{\"E\":1.5,\"a\":[{\"b\":\"\\u0041\"}],\"m\":null}\n{\"a\"")
	f.Add("[\n {\"n\": 12345678901234567890, \"d\": \"2020-01-01\"},\n {\"n\": -0.1e2, \"x\": NaN}\n]")
	f.Fuzz(func(t *testing.T, content string) {
		if _, err := read(t, content, nil, nil); err != nil && strings.Contains(err.Error(), "does not fit") {
			t.Fatal(err)
		}
		for _, schema := range declared {
			for _, mode := range []string{permissive, dropMalformed} {
				if _, err := read(t, content, schema, map[string]string{"mode": mode}); err != nil && sqlerr.ClassOf(err) == "" {
					t.Fatal(err)
				}
			}
			parser, _ := NewParser(types.Struct(schema...), sources.NewOptions(nil))
			var out columnar.Vector
			if err := parser.Parse(&out, columnar.StringValue(content).Repeat(2)); err != nil || !out.Value(0).Identical(out.Value(1)) {
				t.Fatalf("the same string gave %v and %v: %v", out.Value(0), out.Value(1), err)
			}
		}
	})
}
